import math

import numpy as np
import pytest

from rabble.components import Agility, Destination, Facing, Position, Steering, SteerMode, Travel
from rabble.engine.testing import assert_survives_save
from rabble.systems.navigation import MoveTo, Stop

KINDS = {
    "puck": {"acceleration": 1.5},
    "tank": {"turn_rate": 1.0},
    "ship": {"acceleration": 1.5, "turn_rate": 1.0},
    "cart": {"acceleration": 3.0, "turn_radius": 2.0},
}


def limited(crowd_of, places, costs=None, **agility):
    crowd = crowd_of(places, costs, max_speed=4)
    crowd.world.add(crowd.units, Agility(**agility))
    return crowd


def record(crowd, seconds):
    xy, angles = [crowd.xy], [np.array(crowd.units[Facing.angle])]
    for _ in range(crowd.world.ticks(seconds)):
        crowd.app.step()
        xy.append(crowd.xy)
        angles.append(np.array(crowd.units[Facing.angle]))
    return np.array(xy), np.unwrap(angles, axis=0)


def test_it_gathers_speed_and_loses_it_as_in_school(crowd_of):
    crowd = limited(crowd_of, [(0, 0)], acceleration=2)
    crowd.app.send(MoveTo(crowd.units.ids, (100, 0)))
    crowd.run(1.5)
    assert crowd.speeds[0] == pytest.approx(2 * 1.5, abs=1e-3)
    assert crowd.units[Steering.strain][0] < 0.2
    crowd.run(1.5)
    crowd.app.send(Stop(crowd.units.ids))
    start = crowd.xy[0, 0]
    crowd.run(3)
    assert crowd.xy[0, 0] - start == pytest.approx(4**2 / (2 * 2), abs=4 / 30)
    assert crowd.speeds[0] == 0


@pytest.mark.parametrize("kind", KINDS)
def test_from_any_side_it_arrives_within_its_limits_and_never_orbits(crowd_of, block, kind):
    agility, starts = Agility(**KINDS[kind]), block(8, 4, spacing=40, corner=(-140, -60))
    crowd = limited(crowd_of, starts, **KINDS[kind])
    bearings, distances = np.meshgrid(np.arange(8) * math.tau / 8 + 0.1, [0.4, 1.5, 4, 14])
    ways = (distances * np.array([np.cos(bearings), np.sin(bearings)])).reshape(2, -1).T
    for unit, goal in zip(crowd.units, starts + ways, strict=True):
        crowd.app.send(MoveTo([unit], tuple(goal)))
    xy, angles = record(crowd, 20)

    assert (crowd.units[Destination.status] == Travel.ARRIVED).all()
    assert np.hypot(*(xy[-1] - starts - ways).T).max() <= 0.101 and crowd.speeds.max() == 0
    velocities = np.diff(xy, axis=0) * 30
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=2).max() * 30 <= agility.acceleration + 0.05
    turns = abs(np.diff(angles, axis=0))
    assert turns.sum(axis=0).max() < math.tau
    if kind != "puck":
        assert turns.max() * 30 <= agility.turn_rate + 1e-4
        sideways = velocities[..., 1] * np.cos(angles[1:]) - velocities[..., 0] * np.sin(angles[1:])
        assert abs(sideways).max() < 1e-3
    if kind == "cart":
        assert (turns[1:] * 30 * agility.turn_radius <= np.linalg.norm(velocities[:-1], axis=2) + 1e-2).all()
    else:
        beyond = ((xy - starts - ways) * ways).sum(axis=2) / np.hypot(*ways.T)
        assert beyond.max() < 0.05


def zigzag():
    costs = np.ones((20, 30))
    costs[:15, 8] = costs[5:, 15] = costs[:9, 22] = costs[11:, 22] = np.inf
    return costs


@pytest.mark.parametrize("kind", KINDS)
def test_it_gets_round_corners_and_through_a_door(crowd_of, kind):
    free = crowd_of([(2.5, 2.5)], zigzag(), max_speed=4)
    free.app.send(MoveTo(free.units.ids, (27.5, 17.5)))
    crowd = limited(crowd_of, [(2.5, 2.5)], zigzag(), **KINDS[kind])
    crowd.app.send(MoveTo(crowd.units.ids, (27.5, 17.5)))
    crowd.seconds_to_arrive(3 * free.seconds_to_arrive(30))
    crowd.run(2)
    assert crowd.distances((27.5, 17.5))[0] < 0.2 and crowd.speeds[0] == 0


@pytest.mark.parametrize("kind", KINDS)
def test_a_group_gets_through_and_comes_to_rest(crowd_of, block, kind):
    crowd = limited(crowd_of, block(4, 6, corner=(1.5, 1.5)), zigzag(), **KINDS[kind])
    crowd.app.send(MoveTo(crowd.units.ids, (26.5, 15.5)))
    crowd.seconds_to_arrive(150)
    crowd.run(5)
    xy, angles = record(crowd, 1)
    assert (xy[0] == xy[-1]).all() and (angles[0] == angles[-1]).all()
    assert crowd.xy[:, 0].min() > 22 and crowd.overlap() < 0.25


def test_a_cart_with_its_nose_to_a_wall_gets_away(crowd_of):
    crowd = limited(crowd_of, [(7.5, 0.5)], zigzag(), **KINDS["cart"])
    crowd.units[Facing.angle] = -0.7
    crowd.app.send(MoveTo(crowd.units.ids, (2.5, 10.5)))
    crowd.seconds_to_arrive(20)


@pytest.mark.parametrize("stop", [{"max_speed": 0}, {"mode": SteerMode.HOLD}])
def test_a_stun_and_an_order_to_hold_act_at_once(crowd_of, stop):
    crowd = limited(crowd_of, [(0, 0)], acceleration=2)
    crowd.set(target=(50, 0), mode=SteerMode.SEEK)
    crowd.run(2)
    crowd.set(**stop)
    before = crowd.xy
    crowd.run(1)
    assert (crowd.xy == before).all() and not crowd.units[Agility.velocity].any()


def test_limits_survive_a_save(crowd_of, block):
    crowd = limited(crowd_of, block(3, 3, corner=(1.5, 1.5)), zigzag(), **KINDS["ship"])
    crowd.app.send(MoveTo(crowd.units.ids, (26.5, 15.5)))
    crowd.run(5)
    assert crowd.units[Position.y].max() > 8
    assert_survives_save(crowd.app, lambda: crowd_of([(1, 1)], zigzag()).app, 20)
