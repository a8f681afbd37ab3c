import math

import numpy as np
import pytest

from rabble.components import Facing, Position, Steering, SteerMode
from rabble.engine import App, InvalidValueError
from rabble.systems import lanes
from rabble.systems.navigation import MoveTo
from rabble.systems.steering import (
    arrival,
    contacts,
    giants,
    jams,
    limits,
    motion,
    neighbours,
    orca,
    passages,
    plugin,
    queueing,
    resting,
    steering_plugin,
    wishes,
    yielding,
)


@pytest.mark.parametrize("tick_rate", [5, 30, 240])
def test_seek_goes_straight_at_top_speed(crowd_of, tick_rate):
    crowd = crowd_of([(1, 2)], tick_rate=tick_rate, target=(31, 42), mode=SteerMode.SEEK)
    crowd.run(5)
    assert crowd.xy[0] == pytest.approx((7, 10), abs=1e-3)
    assert crowd.units[Steering.velocity][0] == pytest.approx((1.2, 1.6), abs=1e-3)


@pytest.mark.parametrize("speed", [0.5, 2, 100])
def test_arrive_slows_and_stops_on_the_target(crowd_of, speed):
    crowd = crowd_of([(0, 0)], max_speed=speed, target=(2 * speed, 0), mode=SteerMode.ARRIVE)
    speeds = []
    for _ in range(90):
        crowd.app.step()
        speeds.append(crowd.speeds[0] / speed)
        assert crowd.xy[0, 0] <= 2 * speed
    assert speeds[0] == pytest.approx(1)
    assert np.diff(speeds).max() < 1e-4
    assert sum(0.05 < each < 0.95 for each in speeds) >= 4
    assert speeds[-1] == 0
    assert crowd.xy[0] == pytest.approx((2 * speed, 0))


@pytest.mark.parametrize("mode", [SteerMode.SEEK, SteerMode.ARRIVE])
def test_a_strained_unit_on_its_target_stays_there(crowd_of, mode):
    crowd = crowd_of([(3, 3)], target=(3, 3), mode=mode, strain=0.9, swerve=0.5)
    crowd.run(1)
    assert crowd.xy.tolist() == [[3, 3]]


@pytest.mark.parametrize("angle", np.linspace(-3, 3, 9))
def test_facing_turns_the_short_way_at_its_rate(crowd_of, angle):
    target = (100 * math.cos(angle), 100 * math.sin(angle))
    crowd = crowd_of([(0, 0)], target=target, mode=SteerMode.SEEK, turn_rate=3)
    crowd.units[Facing.angle] = 2.5
    crowd.app.step()
    turn = math.copysign(0.1, math.remainder(angle - 2.5, math.tau))
    assert crowd.units[Facing.angle][0] == pytest.approx(2.5 + turn)
    crowd.run(1.1)
    assert crowd.units[Facing.angle][0] == pytest.approx(angle, abs=1e-4)


def test_facing_is_left_alone_when_standing(crowd_of):
    modes = [SteerMode.IDLE, SteerMode.HOLD, SteerMode.ARRIVE]
    crowd = crowd_of([(0, 0), (0.5, 0), (9, 9)], target=(9, 9), mode=modes)
    crowd.units[Facing.angle] = 7.0
    crowd.run(1)
    assert crowd.xy[0, 0] < -0.4
    assert crowd.units[Facing.angle].tolist() == [7, 7, 7]


def test_costly_ground_slows_and_cheap_ground_does_not_hasten(crowd_of):
    costs = np.repeat([0.5, 1, 4], 3)[:, None] * np.ones(20)
    places = np.array([(1, 1.5), (1, 4.5), (1, 7.5)])
    crowd = crowd_of(places, costs, target=places + np.array([18, 0]), mode=SteerMode.SEEK)
    crowd.run(4)
    assert crowd.xy[:, 0] == pytest.approx([9, 9, 3], abs=0.01)


def test_fast_units_do_not_pass_through_each_other(crowd_of):
    crowd = crowd_of([(0, 0), (41, 0.1)], max_speed=40, target=[(99, 0), (-60, 0.1)], mode=SteerMode.SEEK)
    before = crowd.xy[1] - crowd.xy[0]
    for _ in range(40):
        crowd.app.step()
        after = crowd.xy[1] - crowd.xy[0]
        assert np.hypot(*np.linspace(before, after, 50).T).min() > 0.85
        before = after
    assert after[0] < -40


def test_far_flung_groups_do_not_affect_each_other(crowd_of, block):
    home = block(6, 6, 0.8)
    away = np.concatenate([home + corner for corner in [(-999_000, 999_000), (5e4, -3e5), (999_000, 0)]])
    alone, together = crowd_of(home), crowd_of(np.r_[home, away])
    for crowd in (alone, together):
        crowd.app.send(MoveTo(crowd.units.ids[:36], (20, 3)))
        crowd.run(15)
    assert (together.xy[:36] == alone.xy).all()
    assert together.overlap() < 0.2


def test_units_stay_in_the_range_of_position(crowd_of):
    crowd = crowd_of(np.full((20, 2), 1e6), max_speed=50)
    crowd.run(2)
    assert crowd.xy.max() == 1e6
    assert crowd.xy.min() < 1e6 - 2


@pytest.mark.parametrize("dozing_from", [0, 10**9])
def test_neither_rows_nor_scratch_affect_the_result(crowd_of, block, monkeypatch, dozing_from):
    monkeypatch.setattr(resting, "CROWD", dozing_from)

    def game(meddle):
        crowd = crowd_of(block(1, 1000), np.ones((30, 40)))
        if meddle:
            crowd.world.despawn(crowd.units.ids)
        crowd.world.spawn_batch(5000, Position())  # enough to have the rows packed
        units = crowd.world.spawn_batch(200, Position(), Steering())
        crowd.world.despawn(crowd.units.ids)
        units[Position.xy] = np.random.default_rng(0).integers(1, 29, (200, 2))
        units[Steering.radius] = np.resize([0.3, 0.4, 0.5, 0.4, 0.9], 200)
        units[Steering.mode] = [SteerMode.HOLD] * 20 + [SteerMode.IDLE] * 180
        crowd.app.send(MoveTo(units.ids[50:120], (35, 15)))
        crowd.app.send(MoveTo(units.ids[120:], (3, 15)))
        for _ in range(300):
            crowd.app.step()
            for array in vars(crowd.world.resource(plugin.Scratch)).values():
                if meddle and isinstance(array, np.ndarray):
                    array.fill(np.nan if array.dtype.kind == "f" else 77)
        return units.rows.tolist(), crowd.app.checksum()

    (rows, checksum), (other_rows, other_checksum) = game(False), game(True)
    assert rows != other_rows
    assert checksum == other_checksum


@pytest.mark.parametrize(
    "column", [Position.xy, Steering.velocity, Steering.target, Steering.radius, Steering.max_speed], ids=str
)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_bad_number_from_a_kernel_is_named(crowd_of, block, column, value):
    crowd = crowd_of(block(2, 2), np.ones((9, 9)), mode=SteerMode.SEEK)
    crowd.world.array(column)[crowd.units.rows[2]] = value
    with pytest.raises(InvalidValueError, match=f"{column} of entity {crowd.units.ids[2]}"):
        crowd.app.step()


def test_without_units_nothing_is_allocated():
    with App() as app:
        app.add_plugins(steering_plugin)
        app.world.spawn(Position())
        app.step()
        assert app.world.resource(plugin.Scratch).capacity == 0


def test_copied_constants_agree():
    from rabble.components.space import FAR

    assert motion.FAR == FAR
    assert motion.NEIGHBOURS == orca.NEIGHBOURS == neighbours.NEIGHBOURS
    assert (queueing.NEIGHBOURS, queueing.CONTACTS) == (orca.NEIGHBOURS, contacts.CONTACTS)
    for name in ("X", "Y", "VX", "VY", "RADIUS", "HASTE"):
        assert getattr(wishes, name) == getattr(orca, name) == getattr(jams, name, getattr(orca, name))
    for name in ("IDLING", "WALKING", "FIXED"):
        assert len({getattr(each, name) for each in (wishes, motion, jams, yielding, resting)}) == 1
    for one, other in (
        (queueing, yielding),
        (queueing, passages),
        (giants, yielding),
        (passages, yielding),
        (arrival, wishes),
        (resting, queueing),
        (limits, queueing),
    ):
        for name in filter(str.isupper, vars(one).keys() & vars(other).keys()):
            assert name.startswith("_") or getattr(one, name) == getattr(other, name)
    assert (queueing.RADIUS, queueing.VEER, queueing.ROOM) == (jams.SIZE, jams.VEER, jams.ROOM)
    assert {each.LANES for each in (lanes, orca, contacts, queueing, jams, wishes)} == {64}
    assert (contacts.X, contacts.Y, contacts.RADIUS) == (motion.X, motion.Y, wishes.SIZE)
    assert (wishes.LOCKED, wishes.DESPAIR) == (yielding.LOCKED, yielding.DESPAIR)
    assert (wishes.BODY_FIELDS, wishes.DISC_FIELDS) == (orca.BODY_FIELDS, contacts.DISC_FIELDS)
    assert (wishes.PASSAGE, wishes.MANNER_FIELDS) == (queueing.PASSAGE, queueing.MANNER_FIELDS)
    for name in ("X", "Y", "WAY_X", "WAY_Y", "MASS", "JAM", "OPPOSED", "STALLED", "VX", "VY"):
        assert getattr(wishes, f"_{name}") == getattr(queueing, name) * lanes.LANES
    assert (wishes._SIZE, wishes._KINDS) == (queueing.RADIUS * lanes.LANES, queueing.KIND * lanes.LANES)


def test_pace_is_the_part_of_top_speed_that_it_walks_at(crowd_of):
    crowd = crowd_of([(0, 0)], target=(100, 0), mode=SteerMode.SEEK, pace=0.25)
    crowd.run(2)
    assert crowd.xy[0] == pytest.approx((1, 0), abs=1e-4)
    assert crowd.units[Steering.strain][0] == pytest.approx(0, abs=1e-3)
