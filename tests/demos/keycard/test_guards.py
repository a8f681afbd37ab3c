"""A small scene for each thing that the scout and the grunt do, and for the lockers and the exit."""

import math

import numpy as np
import pytest

from rabble.components import (
    Awareness,
    BTree,
    Covering,
    Directed,
    Doorway,
    Facing,
    Health,
    Landmark,
    PlayerBot,
    Position,
    Sense,
    Steering,
    TopDownPlayer,
    Weapon,
)
from rabble.demos.keycard import GAME
from rabble.demos.keycard.exit import CardReader
from rabble.demos.keycard.lockers import Locker
from rabble.systems.director import DirectorLedger, ResourceDirector, walking_distances
from rabble.systems.perception import line_of_sight
from rabble.systems.rules import archetype, spawn
from rabble.systems.senses import emit_noise
from rabble.systems.standard.plugin import Beats
from rabble.systems.topdown import has_item

LOBBY, CORRIDOR = (3.5, 41.5), (24.5, 12.5)


class Scene:
    """The building, with a player who stands still and a director that can afford no team."""

    def __init__(self, player, orders=None, seed=1):
        self.app = GAME.build(seed=seed, tick_rate=10)
        self.world = world = self.app.world
        (self.player,) = world.query(TopDownPlayer)
        world.remove(self.player, PlayerBot)
        self.health = world.get(self.player, Health)
        self.health.current = self.health.maximum = 1000
        self.put(player)
        director = world.resource(ResourceDirector)
        director.orders = orders or {}
        for recruit in director.recruits.values():
            recruit.cost = 10**6

    def put(self, place):
        self.world.get(self.player, Position).xy = place

    def guard(self, name, x, y=12.5, health=None):
        unit = spawn(self.world, name, Position(x, y), Facing(math.pi), Directed())
        if health:
            self.world.get(unit, Health).current = health
        return unit

    def place(self, unit):
        return self.world.get(unit, Position).xy

    def trail(self, unit, seconds):
        return np.array([self.app.step() or self.place(unit) for _ in range(self.world.ticks(seconds))])

    def until(self, holds, seconds):
        return any(self.app.step() or holds() for _ in range(self.world.ticks(seconds)))


def test_the_scout_is_as_fast_as_the_player_and_weak_and_the_grunt_slow_tough_and_hard_hitting():
    world = Scene(LOBBY).world
    player, scout, grunt = (archetype(world, name) for name in ("player", "scout", "grunt"))
    assert (
        scout.get(Steering).max_speed == player.get(TopDownPlayer).speed > 1.5 * grunt.get(Steering).max_speed
    )
    assert grunt.get(Health).current == player.get(Health).current > 2 * scout.get(Health).current
    assert grunt.get(Weapon).damage > 4 * scout.get(Weapon).damage
    assert BTree in scout.component_types and BTree in grunt.component_types


def test_a_scout_patrols_four_waypoints_that_the_director_assigns():
    scene = Scene(LOBBY)
    scene.world.resource(ResourceDirector).patrol_lasts = 99
    trail = scene.trail(scene.guard("scout", 44.5), 30)
    points = scene.world.resource(Beats).points
    assert len({*map(tuple, points)} & {*map(tuple, scene.world.query(Landmark)[Position.xy])}) == 4
    assert np.linalg.norm(trail[:, None] - points, axis=2).min(axis=0).max() < 1.2


@pytest.mark.parametrize(("player", "seen"), [(CORRIDOR, True), ((28.5, 8.5), False)])
def test_a_scout_reports_only_what_it_sees(player, seen):
    scene = Scene(player)
    scene.guard("scout", 30.5)
    scene.app.step(4)
    reports = [(each.place, each.informant) for each in scene.world.resource(DirectorLedger).sightings]
    assert reports == [(player, "scout")] * seen


@pytest.mark.parametrize("wounded", [True, False])
def test_a_wounded_scout_retreats_a_set_distance_and_tells_a_grunt_who_answers(wounded):
    scene = Scene(CORRIDOR)
    scout, grunt = scene.guard("scout", 28.5, health=10 if wounded else None), scene.guard("grunt", 44.5, 7.5)
    knows = scene.world.get(grunt, Awareness)
    assert scene.until(lambda: knows.sense is Sense.ALERT, 5) == wounded
    if wounded:
        assert 12 <= math.dist(scene.place(scout), CORRIDOR) < 14 and knows.place == CORRIDOR
        assert scene.until(lambda: scene.health.last_attacker == grunt, 12)


def test_a_grunt_guards_a_radius_and_looks_only_into_noises_near_it():
    scene, post = Scene(LOBBY), (44.5, 12.5)
    grunt = scene.guard("grunt", *post)
    scene.app.step()
    emit_noise(scene.world, CORRIDOR, 50, scene.player)
    assert 1 < np.linalg.norm(scene.trail(grunt, 10) - post, axis=1).max() < 4.5
    emit_noise(scene.world, (36.5, 12.5), 50, scene.player)
    assert scene.until(lambda: scene.place(grunt)[0] < 37.5, 6)
    assert scene.until(lambda: math.dist(scene.place(grunt), post) < 4.5, 18)


def test_a_grunt_engages_on_sight():
    scene = Scene(CORRIDOR)
    scene.guard("grunt", 34)
    assert scene.until(lambda: scene.health.current < 1000, 3)


@pytest.mark.parametrize("order", ["go", "flank", None])
def test_a_grunt_answers_the_director(order):
    scene = Scene(CORRIDOR, orders={order: 1} if order else None)
    scene.guard("scout", 28.5)
    grunt = scene.guard("grunt", 44.5)
    assert scene.until(lambda: scene.world.get(grunt, Weapon).last_attack_tick > 0, 14) == bool(order)


def test_a_wounded_grunt_takes_cover_and_comes_back():
    scene = Scene((25.5, 16.5))
    grunt = scene.guard("grunt", 25.5, 20.5, health=30)
    scene.world.get(grunt, Facing).angle = -math.pi / 2
    assert scene.until(lambda: getattr(scene.world.try_get(grunt, Covering), "there", False), 5)
    assert not line_of_sight(scene.world.grid, scene.place(scene.player), scene.place(grunt))
    assert scene.health.current == 1000
    assert scene.until(lambda: scene.health.current < 1000, 10)


def test_the_keycard_is_in_one_of_several_lockers_and_all_can_be_reached():
    hidden = set()
    for seed in range(6):
        world = Scene(LOBBY, seed=seed).world
        lockers = world.query(Locker)
        (place,) = lockers.where(lockers[Locker.has_keycard])[Position.xy].tolist()
        hidden.add(tuple(place))
    assert len(hidden) >= 3
    assert np.isfinite(walking_distances(world, lockers)).all()
    assert np.isfinite(walking_distances(world, world.query(Landmark))).all()


def test_the_exit_opens_only_for_the_keycard_and_after_a_wait():
    scene = Scene((64.5, 28.5))
    world, (reader,), (door,) = scene.world, scene.world.query(CardReader), scene.world.query(Doorway)
    world.get(reader, CardReader).seconds = 2
    assert not scene.until(lambda: world.get(door, Doorway).open, 3)
    lockers = world.query(Locker)
    for holds in (False, True):
        scene.put(tuple(lockers.where(lockers[Locker.has_keycard] == holds)[Position.xy][0]))
        assert scene.until(lambda: has_item(world, "keycard"), 7) == holds
    scene.put((64.5, 28.5))
    assert not scene.until(lambda: world.get(door, Doorway).open, 1.5)
    assert scene.until(lambda: world.get(door, Doorway).open, 1)
