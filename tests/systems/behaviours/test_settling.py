import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from rabble.components import Arrive, Facing, Faction, Flee, Position, Pursue, Seek, Steering, SteerMode
from rabble.engine.testing import assert_survives_save
from rabble.systems.navigation import MoveTo

BLOCK = np.mgrid[:5, :6].reshape(2, -1).T * 1.3 + (4, 6.8)
SPOT = (20, 10)


def dead_end():
    costs = np.ones((20, 22))
    costs[:9, 13:] = costs[11:, 13:] = np.inf
    return costs


def assert_at_rest(scene, units, kind):
    angles, walk = units[Facing.angle], scene.record(units, 1)
    assert units[kind.arrived].all() and (walk == walk[0]).all() and (units[Facing.angle] == angles).all()
    assert pdist(walk[0]).min(initial=1) > 0.75


@pytest.mark.parametrize(
    ("kind", "costs", "reach"), [(Seek, None, 5), (Seek, dead_end(), 13), (Arrive, dead_end(), 13)]
)
def test_a_group_comes_to_rest_at_its_point_and_follows_when_that_changes(scene_of, kind, costs, reach):
    scene = scene_of(costs)
    units = scene.crowd(BLOCK, kind(SPOT))
    scene.run(10 if costs is None else 28)
    assert_at_rest(scene, units, kind)
    assert np.hypot(*(scene.at(units) - SPOT).T).max() < reach
    units[kind.point] = (5, 10)
    scene.run(12)
    assert np.hypot(*(scene.at(units) - (5, 10)).T).max() < 5


@pytest.mark.parametrize("count", [1, 30])
def test_seekers_stop_round_a_body_on_their_point_until_it_is_gone(scene_of, count):
    scene = scene_of()
    rock = scene.world.spawn(Position(*SPOT), Steering(1.5, mode=SteerMode.HOLD))
    units = scene.crowd(BLOCK[:count], Seek(SPOT))
    scene.run(14)
    assert_at_rest(scene, units, Seek)
    scene.world.despawn(rock)
    scene.world.despawn(units.ids[1:])
    scene.run(4)
    assert math.dist(scene.at(units.alive())[0], SPOT) < 0.6


@pytest.mark.parametrize(
    ("side", "size", "costs"),
    [("red", 0.5, None), ("blue", 0.5, None), ("red", 2, None), ("red", 0.5, dead_end())],
)
def test_pursuers_come_to_rest_round_an_idle_quarry_and_do_not_shove_it(scene_of, side, size, costs):
    scene = scene_of(costs)
    quarry = scene.world.spawn(Position(*SPOT), Steering(size), Faction(side))
    units = scene.crowd(BLOCK, Pursue(quarry), Faction("blue"))
    scene.run(11 if costs is None else 28)
    assert_at_rest(scene, units, Pursue)
    assert math.dist(scene.at(quarry), SPOT) < 0.01 and (units[Steering.mode] == SteerMode.IDLE).all()
    assert np.hypot(*(scene.at(units) - SPOT).T).min() < size + 1.02


def test_pursuers_at_rest_let_a_friend_out_and_go_after_it(scene_of):
    scene = scene_of()
    quarry = scene.world.spawn(Position(14, 10), Steering())
    units = scene.crowd(BLOCK, Pursue(quarry))
    scene.run(3)
    assert_survives_save(scene.app, lambda: scene_of().app, 30)
    scene.run(4)
    assert_at_rest(scene, units, Pursue)
    scene.app.send(MoveTo([quarry], (-6, 10)))
    scene.run(26)
    assert_at_rest(scene, units, Pursue)
    assert math.dist(scene.at(quarry), (-6, 10)) < 2 and np.hypot(*(scene.at(units) - (-6, 10)).T).max() < 7


def test_pursuers_stacked_beside_their_quarry_part(scene_of):
    scene = scene_of()
    units = scene.crowd([(1.1, 0)] * 8, Pursue(scene.world.spawn(Steering(mode=SteerMode.HOLD))))
    scene.run(5)
    assert_at_rest(scene, units, Pursue)


def test_a_pursuer_keeps_an_even_pace_behind_a_quarry_that_is_moved_by_hand(scene_of):
    scene = scene_of()
    quarry = scene.world.spawn(Position(1.5, 0), Steering())
    hound, places = scene.world.spawn(Pursue(quarry)), []
    for _ in range(90):
        scene.world.get(quarry, Position).x += 0.02
        scene.app.step()
        places.append(scene.at(hound)[0])
    assert np.diff(places)[30:] == pytest.approx(0.02, abs=0.002)


def test_those_scared_out_of_a_file_come_back(scene_of):
    scene = scene_of(dead_end(), tick_rate=15)
    units = scene.crowd(BLOCK, Seek(SPOT))
    scene.run(25)
    scene.world.add(units, Flee(SPOT, range=30))
    scene.run(8)
    scene.world.remove(units, Flee)
    scene.run(30)
    assert np.hypot(*(scene.at(units) - SPOT).T).max() < 13
