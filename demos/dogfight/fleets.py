"""Setting both fleets out, launching new fighters, and who has won."""

import math

import numpy as np

from rabble.components import Archetype, Facing, Faction, Flight, Health, Position
from rabble.demos.dogfight.state import (
    CONVOY,
    RAIDERS,
    Fleet,
    Floats,
    Freighter,
    Goal,
    Hull,
    Mission,
    Player,
    Shot,
    Task,
    of_side,
)
from rabble.engine import App, Batch, Phase, World
from rabble.systems.combat import Died
from rabble.systems.rules import archetype, spawn, spawn_batch

APART, ABREAST = 150.0, 20.0  # cells between the convoys, and between the freighters of each


def fleets_plugin(app: App) -> None:
    app.add_system(launch_fighters, label="launches")
    app.add_system(tend_player, label="player")
    app.add_system(keep_score, phase=Phase.CLEANUP, after="deaths", label="score")


def begin(world: World, difficulty: str) -> None:
    mission, rng = world.resource(Mission), world.rng("fleets")
    spares = archetype(world, "player").get(Player).spares
    vars(mission).update(vars(Mission(difficulty, mission.bot, spares=spares)))
    for kind in (Hull, Shot, Fleet):
        world.despawn(world.query(kind))
    for side, sign in ((CONVOY, -1), (RAIDERS, 1)):
        fleet, toward = world.get(spawn(world, f"{side}_fleet"), Fleet), math.pi * (sign > 0)
        places = _line(fleet.freighters, sign * APART / 2, ABREAST) + rng.uniform(
            -4, 4, (fleet.freighters, 2)
        )
        _launch(world, f"{side}_freighter", places, toward + rng.uniform(-1, 1, len(places)))
        for rank, (name, count) in enumerate(_complement(world, side, fleet)):
            places = _line(count, sign * (APART / 2 - 22 + 9 * rank), 9) + rng.uniform(-1.5, 1.5, (count, 2))
            _launch(world, name, places, toward)
    _launch_player(world, np.array([[14 - APART / 2, 4]]), 0.0)


def _line(count: int, x: float, gap: float) -> Floats:
    return np.column_stack([np.full(count, x), (np.arange(count) - (count - 1) / 2) * gap])


def _complement(world: World, side: str, fleet: Fleet) -> list[tuple[str, int]]:
    if side == CONVOY:
        return [("wingman", fleet.fighters), ("blue_bomber", fleet.bombers)]
    difficulty = world.resource(Mission).difficulty
    return [(f"{difficulty}_raider", fleet.fighters), (f"{difficulty}_bomber", fleet.bombers)]


def _launch(world: World, name: str, places: Floats, heading: Floats | float) -> Batch:
    ships = spawn_batch(world, name, len(places), {Position.xy: places, Facing.angle: heading})
    ships[Flight.speed] = ships[Flight.cruise_speed]
    if name == "wingman":
        ships[Goal.orders] = world.resource(Mission).wing
    return ships


def _launch_player(world: World, places: Floats, heading: float) -> None:
    _launch(world, "bot" if world.resource(Mission).bot else "player", places, heading)


def _hangar(world: World, side: str) -> tuple[Floats, float] | None:
    """One of the side's freighters, and the way from there to the enemy's."""
    freighters = world.query(Freighter)
    ours = freighters[Faction.name] == side
    if ours.all() or not ours.any():
        return None
    place = world.rng("fleets").choice(freighters[Position.xy][ours])
    x, y = freighters[Position.xy][~ours].mean(axis=0) - place
    return place[None], math.atan2(y, x)


def launch_fighters(world: World, dt: float) -> None:
    flying = world.query(Hull, Archetype)[Archetype.name].tolist()
    for entity in () if world.resource(Mission).outcome else world.query(Fleet):
        fleet, side = world.get(entity, Fleet), world.get(entity, Faction).name
        lacking = [name for name, count in _complement(world, side, fleet) if flying.count(name) < count]
        fleet.waited = fleet.waited + dt if lacking else 0
        if lacking and fleet.waited >= fleet.relaunch and (hangar := _hangar(world, side)):
            fleet.waited = 0
            _launch(world, lacking[world.rng("fleets").integers(len(lacking))], *hangar)


def tend_player(world: World, dt: float) -> None:
    mission, player = world.resource(Mission), world.query(Player)
    left_alone = (world.tick - player[Health.last_hit_tick]) * dt > player[Player.repair_after]
    calm = player.where(left_alone & (player[Health.current] > 0))
    calm[Health.current] = np.minimum(calm[Health.current] + calm[Player.repair] * dt, calm[Health.maximum])
    if mission.lost_at is None or mission.outcome:
        return
    due = (world.tick - mission.lost_at) * dt >= archetype(world, "player").get(Player).relaunch
    if due and (hangar := _hangar(world, CONVOY)):
        mission.lost_at = None
        _launch_player(world, *hangar)


def keep_score(world: World, dt: float) -> None:
    mission, player = world.resource(Mission), world.query(Player)
    if mission.outcome:
        return
    mission.ticks += 1
    mission.kills += sum(death.killer in player for death in world.events(Died))
    if not player and mission.lost_at is None:
        mission.lost_at, mission.spares = world.tick, mission.spares - 1
    freighters = world.query(Freighter)
    if not of_side(freighters, RAIDERS):
        mission.outcome = "won"
    elif mission.spares < 0 or not of_side(freighters, CONVOY):
        mission.outcome = "lost"


def order_wing(world: World, task: Task) -> None:
    world.resource(Mission).wing = task
    pilots = world.query(Goal, Archetype)
    pilots.where(pilots[Archetype.name] == "wingman")[Goal.orders] = task
