"""In a large crowd those at rest are steered only now and then, and still do all that they must."""

import numpy as np
import pytest

from rabble.components import Agility, Position, Steering, SteerMode
from rabble.engine.testing import assert_survives_save
from rabble.systems.navigation import MoveTo
from rabble.systems.steering import resting
from rabble.systems.steering.scratch import Scratch

TURN = 6  # ticks


def steered(crowd):
    return crowd.world.resource(Scratch).spans[crowd.units.rows] > 0


def steered_in(crowd, ticks):
    """`[tick, unit]`"""
    history = []
    for _ in range(ticks):
        crowd.app.step()
        history.append(steered(crowd))
    return np.array(history)


def door_at(x, height, width):
    costs = np.ones((height, width))
    costs[:, x] = np.inf
    costs[height // 2 - 1 : height // 2 + 1, x] = 1
    return costs


@pytest.fixture
def army(crowd_of, block):
    army = crowd_of(block(40, 25, spacing=1.2))
    army.run(0.5)
    return army


@pytest.fixture
def any_crowd_dozes(monkeypatch):
    monkeypatch.setattr(resting, "CROWD", 0)


def test_a_thousand_idle_units_are_steered_once_in_a_fifth_of_a_second_and_fewer_at_every_tick(army):
    before = army.xy
    assert (steered_in(army, 2 * TURN).sum(axis=0) == 2).all()
    army.world.despawn(army.units.ids[0])
    army.units = army.units.alive()
    assert steered_in(army, TURN).all() and (army.xy == before[1:]).all()


def test_an_order_is_obeyed_in_its_first_tick(army):
    front = army.units.where(army.xy[:, 0] == 0)
    army.app.send(MoveTo(front.ids, (-500, 15)))
    army.app.step()
    assert (front[Position.x] < -0.06).all()


def test_those_that_doze_make_way_for_a_walker(army):
    walker = army.world.spawn(Position(-3, 14.5), Steering(target=(52, 14.5), mode=SteerMode.ARRIVE))
    army.units = army.world.query(Steering)
    shares = []
    for _ in range(int(1.5 * 55 / 2 * 5)):
        shares.append(steered_in(army, TURN).mean())
        assert army.overlap() < 0.25
    assert army.world.get(walker, Position).xy == pytest.approx((52, 14.5), abs=0.01)
    assert np.mean(shares) < 0.3


def test_a_creeping_walker_wakes_the_idle_beside_it(army):
    army.world.spawn(Position(-1.1, 14.4), Steering(target=(52, 14.4), mode=SteerMode.SEEK, pace=0.05))
    army.app.step()
    assert steered_in(army, TURN)[:, 12].all()


def test_units_that_are_put_on_top_of_others_part_and_come_to_rest(army):
    army.world.get(army.units.ids[0], Position).xy = tuple(army.xy[512])
    army.world.spawn(Position(*army.xy[200]), Steering(mode=SteerMode.HOLD))
    army.units = army.world.query(Steering)
    army.app.step()
    assert steered(army)[[0, 200, 512]].all() and steered(army).mean() < 0.3
    army.run(10)
    assert army.overlap() < 0.05 and army.speeds.max() == 0
    assert steered_in(army, TURN).sum(axis=0).max() == 1


@pytest.mark.parametrize("mode", [SteerMode.IDLE, SteerMode.HOLD])
def test_one_that_a_script_moves_pushes_the_dozing_as_it_would_the_waking(monkeypatch, crowd_of, block, mode):
    def closest(least):
        monkeypatch.setattr(resting, "CROWD", least)
        crowd, gaps = crowd_of(block(8, 3, spacing=3)), []
        hero = crowd.world.get(crowd.world.spawn(Position(-4, 3.2), Steering(mode=mode)), Position)
        for _ in range(150):
            hero.x += 5 / 30
            crowd.app.step()
            gaps.append(crowd.distances(hero.xy).min())
        assert steered(crowd).all() == (least > 0)
        return min(gaps)

    assert closest(0) == pytest.approx(closest(10**9), abs=0.02)


def test_a_unit_with_agility_never_dozes(army):
    army.world.add(army.units.ids[:3], Agility())
    assert steered_in(army, TURN).all(axis=0).nonzero()[0].tolist() == [0, 1, 2]


def test_a_queue_at_a_shut_gate_dozes_reports_no_speed_and_goes_on_when_it_opens(
    any_crowd_dozes, crowd_of, block
):
    costs = door_at(30, 30, 70)
    crowd = crowd_of(block(15, 15, corner=(4, 4)), costs)
    gate = crowd.world.spawn(Position(30.5, 15), Steering(radius=0.99, mode=SteerMode.HOLD))
    crowd.set(target=(50, 15), mode=SteerMode.SEEK)
    crowd.run(40)
    assert steered_in(crowd, TURN).mean() < 0.8
    before = crowd.xy
    crowd.app.step()
    assert (crowd.xy - before) * 30 == pytest.approx(np.array(crowd.units[Steering.velocity]), abs=0.01)
    # They know how long they have waited, as if they had been awake.
    assert np.median(crowd.units[Steering.thwarted]) > 20
    crowd.world.despawn(gate)
    crowd.app.send(MoveTo(crowd.units.ids, (55, 15)))
    assert crowd.seconds_to_arrive(150) and crowd.xy[:, 0].min() > 31


def test_a_queue_that_is_stopped_forgets_its_jam_and_obeys_the_next_order_at_once(
    any_crowd_dozes, crowd_of, block
):
    crowd = crowd_of(block(12, 12, corner=(8, 4)), door_at(30, 24, 40))
    crowd.set(target=(39, 3), mode=SteerMode.SEEK)
    crowd.run(20)
    assert not steered(crowd).all()
    crowd.set(mode=SteerMode.IDLE)
    crowd.app.step()
    assert not crowd.units[Steering.thwarted].any()
    crowd.set(target=(1, 12), mode=SteerMode.SEEK)
    assert steered_in(crowd, 1).all()


@pytest.mark.long
def test_a_door_lets_as_many_through(monkeypatch, crowd_of, block):
    def seconds(least):
        monkeypatch.setattr(resting, "CROWD", least)
        crowd = crowd_of(block(20, 25, corner=(4, 4)), door_at(40, 44, 90))
        crowd.app.send(MoveTo(crowd.units.ids, (70, 22)))
        for second in range(400):
            crowd.run(1)
            assert crowd.overlap() < 0.25
            if crowd.xy[:, 0].min() > 41:
                return second
        pytest.fail("Some are not through")

    assert seconds(0) < 1.1 * seconds(10**9)


def test_rest_survives_a_save(any_crowd_dozes, crowd_of, block):
    def build():
        return crowd_of(block(10, 10, corner=(4, 4)), door_at(22, 24, 40))

    crowd = build()
    crowd.units.where(crowd.xy[:, 0] > 8)[Steering.mode] = SteerMode.SEEK
    crowd.set(target=(35, 5))
    crowd.run(12)
    assert 0 < steered(crowd).mean() < 1
    assert_survives_save(crowd.app, lambda: build().app)
