"""A small scene for each clause of the zombies' machine, under the game's own rules."""

import dataclasses
import itertools
import math
import textwrap

import numpy as np
import pytest

from rabble.components import (
    Archetype,
    Awareness,
    BrainFSM,
    Doorway,
    Facing,
    Health,
    PlayerBot,
    Position,
    Sight,
    Steering,
    TopDownPlayer,
    Weapon,
)
from rabble.demos.zombies import GAME
from rabble.systems.collisions import teleport
from rabble.systems.combat import Hit
from rabble.systems.director import Pacing
from rabble.systems.rules import archetype
from rabble.systems.senses import inform
from rabble.systems.topdown import USE

RULES = GAME.folder / "rules.yaml"


class Scene:
    """Zombies face right, and the player stands still. The safe room is added out of the way."""

    def __init__(self, folder, plan):
        rows = textwrap.dedent(plan).split()
        (folder / "level.map").write_text(
            "\n".join([*rows, "#" * len(rows[0]), *["#" * len(rows[0])] * 5, "X".ljust(len(rows[0]), "#")])
        )
        self.app = dataclasses.replace(GAME, folder=folder).build(rules=RULES, tick_rate=10)
        self.world = world = self.app.world
        world.resource(Pacing).kinds = {}
        (self.player,) = world.query(TopDownPlayer)
        world.remove(self.player, PlayerBot)
        self.zombies = sorted(world.query(BrainFSM), key=lambda each: world.get(each, Position).x)
        self.zombie = self.zombies[0]
        self.states, self.places = {each: [] for each in self.zombies}, []

    def run(self, seconds, until=None):
        for _ in range(self.world.ticks(seconds)):
            self.app.step()
            for zombie in self.world.batch(self.zombies).alive():
                if [state := self.get(BrainFSM, zombie).state] != self.states[zombie][-1:]:
                    self.states[zombie].append(state)
            if self.world.exists(self.zombie):
                self.places.append(self.get(Position).xy)
            if until and self.get(BrainFSM).state == until:
                return self
        assert until is None, self.states
        return self

    def get(self, kind, zombie=None):
        return self.world.get(zombie or self.zombie, kind)

    def is_at(self, place, within=0.8):
        return math.dist(self.get(Position).xy, place) <= within

    def move_player(self, place):
        teleport(self.world, self.player, place)

    def shoot(self, health):
        """As if the player had left the first zombie with so much."""
        own = self.get(Health)
        own.current, own.last_attacker, own.last_hit_tick = health, self.player, self.world.tick
        self.world.emit(Hit(self.zombie, self.player, 1, self.get(Position).xy))
        return self

    @property
    def story(self):
        return self.states[self.zombie]

    @property
    def player_health(self):
        return self.world.get(self.player, Health).current


@pytest.fixture
def scene(tmp_path):
    made = []
    yield lambda plan: made.append(Scene(tmp_path, plan)) or made[-1]
    for each in made:
        each.app.close()


def test_the_variants_are_numbers_on_one_machine(scene):
    world = scene("@#z").world
    kinds = [archetype(world, name) for name in ("classic", "agile", "marine")]
    assert [
        (
            each.get(Health).maximum,
            each.get(Weapon).cooldown,
            each.get(Sight).range,
            each.get(Steering).max_speed,
        )
        for each in kinds
    ] == [(200, 2, 20, 1), (60, 1, 40, 3), (100, 1.5, 100, 2)]
    assert [round(math.degrees(each.get(Sight).angle)) for each in kinds] == [70, 140, 220]
    assert {each.get(BrainFSM).machine for each in kinds} == {"zombie"}


def test_it_wanders_to_the_nearest_unvisited_waypoint_and_then_starts_over(scene):
    game = scene("@#w...w.y.....w").run(24)
    waypoints = np.array([2.5, 6.5, 14.5])
    gaps = abs(np.array(game.places)[:, :1] - waypoints)
    standing = np.diff(np.array(game.places)[:, 0], prepend=0) == 0
    visits = [
        each for each, _ in itertools.groupby(waypoints[gaps.argmin(1)][standing & (gaps.min(1) < 0.6)])
    ]
    assert visits[:5] == [6.5, 2.5, 14.5, 6.5, 2.5] and game.story == ["wander"]


def test_only_the_classic_heals_as_it_wanders(scene):
    game = scene("@#z#y#m")
    zombies = game.world.batch(game.zombies)
    zombies[Health.current] = 50
    game.run(3)
    healths = dict(zip(zombies[Archetype.name], zombies[Health.current], strict=True))
    assert healths == {"classic": pytest.approx(80, abs=3), "agile": 50, "marine": 50}


def test_it_chases_what_it_sees_and_then_stops_turns_and_strikes(scene):
    game = scene("...........\n..m.....@..\n...........").run(5, until="attack")
    assert game.story[-2:] == ["chase", "attack"] and game.player_health == 100
    x, y = game.run(0.2).get(Position).xy
    game.move_player((x + 0.1, y - 1))
    game.run(4)
    assert game.is_at((x, y), 0.1) and game.get(Facing).angle == pytest.approx(-1.47, abs=0.15)
    assert game.player_health == 100 - 3 * 14
    game.move_player((x - 5, y))
    game.run(2, until="chase")


def test_a_player_who_circles_it_is_still_struck(scene):
    game = scene(".....\n.....\n..z@.\n.....\n.....")
    for step in range(20):
        x, y = game.get(Position).xy
        game.move_player((x + 1.2 * math.cos(step / 4), y + 1.2 * math.sin(step / 4)))
        game.run(0.1)
    assert game.player_health == 80


HOUSE = """
    .............
    y.......@....
    ##########d##
    .............
    .............
"""


def test_it_searches_the_last_seen_place_and_gives_up_on_arrival(scene):
    game = scene(HOUSE).run(0.5)
    game.move_player((0.5, 4.5))
    game.run(1, until="search").run(6, until="wander")
    assert game.is_at((8.5, 1.5)) and game.get(Awareness).confidence == 0


def test_it_gives_up_after_a_count_when_a_door_has_closed_and_the_way_round_is_long(scene):
    game = scene("""
        z.....d@.....................
        ......######################.
        .............................
    """).run(0.5)
    USE.tap(game.world)
    began = game.run(1.5, until="search").world.tick
    game.run(14, until="wander")
    assert game.world.query(Doorway)[Doorway.shut].all() and game.player_health == 100
    assert (game.world.tick - began) / 10 == pytest.approx(12, abs=0.3) and game.get(Position).x > 8


def test_seeing_the_player_alerts_those_nearby_who_chase_and_search_if_they_cannot_see(scene):
    game = scene("""
        z............@....
        ####.#############
        .m...........#..y.
    """).run(2)
    seer, near, far = (game.states[each] for each in game.zombies)
    assert seer[-1] == "chase" and near[-2:] == ["chase", "search"] and far == ["wander"]
    assert game.run(4).states[game.zombies[1]][-1] in ("chase", "attack")


HALL = """
    w.........y..@..........w
    .........................
    #########################
    ...................z.....
"""


def test_the_wounded_run_to_the_farthest_waypoint_call_for_help_and_heal_on_arrival(scene):
    game = scene(HALL).shoot(29).run(1, until="run")
    assert game.run(1).states[game.zombies[1]][-1] in ("chase", "search")
    assert game.get(Health).current == 29
    game.run(5, until="wander")
    assert game.is_at((0.5, 0.5)) and game.get(Health).current == 60


def test_it_chooses_anew_on_seeing_the_player(scene):
    game = scene(HALL).shoot(29).run(1, until="run").run(0.6)
    game.move_player((2.5, 1.5))
    game.run(10, until="wander")
    assert game.is_at((24.5, 0.5)) and min(x for x, _ in game.places) < 9.5


@pytest.mark.parametrize("plan", ["wy.@......w", "y@"])
def test_cornered_it_strikes_back(scene, plan):
    game = scene(plan)
    game.shoot(29).run(5, until="cornered").run(1.5)
    assert game.story[-1] == "cornered" and game.player_health < 100 and game.get(Health).current == 29


@pytest.mark.parametrize(("letter", "health"), [("z", 1), ("y", 30), ("m", 40)])
def test_the_classic_never_retreats_nor_the_others_above_their_threshold(scene, letter, health):
    game = scene(f"w...{letter}..@")
    inform(game.world, game.world.batch(game.zombies), (7.5, 0.5), game.player)
    assert "run" not in game.shoot(health).run(3, until="attack").story


def test_the_dead_slide_lie_and_are_removed(scene):
    game = scene("......z...@").shoot(0).run(1)
    assert game.story[-1] == "dead" and game.is_at((5.5, 0.5), 0.15)
    assert game.run(4.5).is_at((5.5, 0.5), 0.15) and game.player_health == 100
    assert not game.run(1).world.exists(game.zombie)
