"""A bot that plays by the actions, a few times a second."""

import math

import numpy as np

from rabble.components import (
    Ammunition,
    Doorway,
    Firearm,
    Health,
    HitReactions,
    MeleeBlow,
    PlayerBot,
    Position,
    Reaction,
    Steering,
    TopDownPlayer,
)
from rabble.engine import NO_ENTITY, Vec2, World
from rabble.systems.topdown._footwork import Doubles, Ints, best_step, heading
from rabble.systems.topdown.actions import AIM_STICK, FIRE, MELEE, MOVE, USE
from rabble.systems.topdown.charts import Charts, Route
from rabble.systems.topdown.control import REST
from rabble.systems.topdown.doors import door_in_reach
from rabble.systems.topdown.errands import choose_route
from rabble.systems.topdown.sighting import Sighting

# Each is for a skill of 0, and of 1.
_THINKING = (0.24, 0.1)  # seconds between thoughts
_REACTION = (0.9, 0.1)  # seconds from seeing an enemy to shooting
_AIM_ERROR = (0.3, 0.015)  # radians, a standard deviation
_KEEP = (1.0, 6.0)  # cells within which an enemy makes it give ground
_DRIVE = (1.0, 0.35)  # how much its way counts in a fight

_STUCK_SECONDS = 1.5
_NO_SHOTS = np.empty((0, 4))


def play(world: World, dt: float) -> None:
    if bots := world.query(PlayerBot):
        player = bots.ids.item(0)  # there is one set of actions
        bot = world.get(player, PlayerBot)
        if world.tick >= bot.next_thought and world.get(player, Health).current > 0:
            _Thought(world, player, bot).act()


class _Thought:
    def __init__(self, world: World, player: int, bot: PlayerBot) -> None:
        self.world, self.player, self.bot, self.skill = world, player, bot, bot.skill
        self.place = world.get(player, Position).xy
        self.radius = world.get(player, Steering).radius
        self.gun, self.blow = world.try_get(player, Firearm), world.try_get(player, MeleeBlow)
        if (rounds := world.try_get(player, Ammunition)) and not rounds.current:
            self.gun = None
        self.ticks = max(1, world.ticks(self._by_skill(_THINKING)))

    def _by_skill(self, ends: tuple[float, float]) -> float:
        return ends[0] + (ends[1] - ends[0]) * self.skill

    def act(self) -> None:
        world, bot = self.world, self.bot
        bot.next_thought = world.tick + self.ticks
        world.resource(Charts).follow(world, self.player)
        sighting = Sighting(world, self.player, self.place)
        rows = sighting.enemies()
        enemies = world.array(Position.xy).take(rows, 0).astype(np.float64)
        quarry = self._fight(rows, enemies) if len(rows) else None
        if not len(rows):
            self._stand_easy()
        route = choose_route(world, self.player, self.place, sighting, len(rows) > 0)
        if quarry and (route is None or math.dist(quarry, self.place) < 2.5 + 3 * bool(self.gun)):
            route, enemies = world.resource(Charts).route_to(quarry), enemies[:0]
        dodges = self.skill > 0.3 and world.rng("topdown.bot").random() < self.skill
        self._walk(route, enemies, sighting.shots() if dodges else _NO_SHOTS)

    def _stand_easy(self) -> None:
        world, bot = self.world, self.bot
        if bot.target != NO_ENTITY:
            bot.target = NO_ENTITY
            AIM_STICK.set(world, REST)
            FIRE.set(world, False)
            MELEE.set(world, False)

    def _fight(self, rows: Ints, places: Doubles) -> Vec2 | None:
        """Aim and attack. Returns the target's place if it must get nearer."""
        world, bot, gun, (x, y) = self.world, self.bot, self.gun, self.place
        ids, gaps = world.row_ids.take(rows), np.hypot(places[:, 0] - x, places[:, 1] - y)
        chosen = (gaps - 1.5 * (ids == bot.target)).argmin()
        target, gap, (to_x, to_y) = ids.item(chosen), gaps.item(chosen), places[chosen].tolist()
        if target != bot.target:
            surprise = 1 if bot.target == NO_ENTITY else 0.4
            delay = world.ticks(surprise * self._by_skill(_REACTION))
            # One enemy after another must not keep it from ever shooting.
            if world.tick >= bot.ready_tick + self.ticks:
                bot.ready_tick = world.tick + delay
            bot.target = target
        bot.lead, bot.has_lead, bot.last_contact = (to_x, to_y), True, world.tick
        body = world.try_get(target, Steering)
        dx, dy = to_x - x, to_y - y
        if gun and body:
            ahead = self.skill * (gap / gun.bullet_speed + self.ticks * world.dt / 2)
            dx, dy = dx + body.velocity[0] * ahead, dy + body.velocity[1] * ahead
        angle = math.atan2(dy, dx) + world.rng("topdown.bot").normal() * self._by_skill(_AIM_ERROR)
        AIM_STICK.set(world, (math.cos(angle), math.sin(angle)))
        ready = world.tick >= bot.ready_tick
        blow, apart = self.blow, gap - self.radius - (body.radius if body else 0)
        reeling = world.try_get(target, HitReactions)
        if blow and reeling and reeling.reaction is Reaction.STAGGER and apart < 5 * self.skill:
            FIRE.set(world, False)
            MELEE.set(world, apart <= blow.finishing_reach)
            return to_x, to_y
        in_reach = blow is not None and apart <= blow.reach
        # A good player saves its rounds for what they will hit.
        in_range = gun is not None and gap <= min(
            gun.range, 0.9 / max(gun.spread, 0.01) + 22 - 20 * self.skill
        )
        FIRE.set(world, ready and in_range)
        MELEE.set(world, ready and in_reach and (gun is None or self.skill >= 0.4))
        return None if in_range or in_reach or not (gun or blow) else (to_x, to_y)

    def _walk(self, route: Route | None, enemies: Doubles, shots: Doubles) -> None:
        world, bot, (x, y) = self.world, self.bot, self.place
        if world.tick < bot.detour_until:
            return
        walls, dx, dy = world.resource(Charts).walls, 0.0, 0.0
        if route:
            dx, dy = heading(walls, route.distances, x, y, self.radius, *route.end)
            stride = world.get(self.player, TopDownPlayer).speed * self.ticks * world.dt
            length = max(math.hypot(dx, dy), stride, 1e-9)  # it slows, so as not to overshoot
            dx, dy = dx / length, dy / length
            self._open_door(dx, dy)
        if self._is_stuck(route is not None):
            return
        if len(enemies) or len(shots):
            keep, drive = self._by_skill(_KEEP), self._by_skill(_DRIVE)
            if self.gun is None:
                keep, drive = min(keep, 2.0), 1.0
            gaps = np.hypot(enemies[:, 0] - x, enemies[:, 1] - y)
            if len(shots) or gaps.min() < keep + 1:
                dx, dy = best_step(walls, x, y, self.radius, dx * drive, dy * drive, enemies, keep, shots)
        MOVE.set(world, (round(dx * 32) / 32, round(dy * 32) / 32))  # so that a straight walk sends nothing

    def _open_door(self, dx: float, dy: float) -> None:
        world, (x, y) = self.world, self.place
        if world.grid is None:
            return
        walls, plan = world.grid.walls, world.resource(Charts).walls
        # Along each axis too, as a slanting way may be barred at both sides.
        for ahead_x, ahead_y in ((dx, dy), (dx / 2, dy / 2), (dx, 0), (0, dy)):
            column, row = int(x + ahead_x), int(y + ahead_y)
            on_grid = 0 <= row < walls.shape[0] and 0 <= column < walls.shape[1]
            if on_grid and walls.item(row, column) and not plan.item(row, column):
                door = door_in_reach(world, self.player)
                if door is not None and not world.get(door, Doorway).open:
                    USE.tap(world)
                return

    def _is_stuck(self, is_bound: bool) -> bool:
        """If it has got nowhere for a while it steps off at random, further each time."""
        world, bot = self.world, self.bot
        if not is_bound or math.dist(self.place, bot.spot) > 1:
            if world.tick - bot.detour_until > world.ticks(4 * _STUCK_SECONDS):
                bot.setbacks = 0
            bot.spot, bot.spot_tick = self.place, world.tick
        elif world.tick - bot.spot_tick >= world.ticks(_STUCK_SECONDS):
            rng = world.rng("topdown.bot")
            angle, bot.setbacks = rng.uniform(0, math.tau), min(bot.setbacks + 1, 6)
            bot.detour_until = bot.spot_tick = world.tick + world.ticks(0.25 * bot.setbacks)
            MOVE.set(world, (math.cos(angle), math.sin(angle)))
            return True
        return False
