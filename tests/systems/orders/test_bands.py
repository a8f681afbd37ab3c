import numpy as np
import pytest

from rabble.components import OrderKind, OrderQueue, Position, Steering, SteerMode
from rabble.engine import App, Grid
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.navigation import move_to
from rabble.systems.orders import hold, move_via, patrol, pause_orders

RATE = 15


def build():
    costs = np.ones((30, 44))
    costs[:14, 22] = costs[16:, 22] = np.inf
    app = App(Grid(costs), tick_rate=RATE)
    app.add_plugins(*default_plugins())
    return app


def band(app, across, down):
    units = app.world.spawn_batch(across * down, Steering(max_speed=3))
    units[Position.xy] = np.mgrid[:across, :down].reshape(2, -1).T * 1.2 + (11, 10)
    return units


def crossings(app, units, seconds):
    """How often each has passed the door, and the most by which one was ever ahead of another."""
    counts, lead = np.zeros(len(units), int), 0
    for _ in range(seconds):
        app.step(RATE)
        counts += np.where(counts % 2, units[Position.x] < 21, units[Position.x] > 24)
        lead = max(lead, np.ptp(counts))
    return counts, lead


@pytest.mark.parametrize("points", [[(33, 15), (12, 15)], (32, 8), [(31, 8), (31, 22), (13, 18)]])
def test_every_member_of_a_large_patrol_makes_its_laps_through_a_door(points):
    app = build()
    units = band(app, 7, 9)
    patrol(app.world, units, points)
    counts, lead = crossings(app, units, 110)
    assert counts.min() >= 3 and lead == 1


def test_a_group_that_doubles_back_gathers_first_and_survives_a_save_meanwhile():
    app = build()
    units = band(app, 5, 6)
    move_via(app.world, units, [(30, 15), (12, 15)])
    while not units[OrderQueue.waited].any():
        app.step()
        assert app.world.tick < 10 * RATE
    assert_survives_save(app, build, 30)
    counts, lead = crossings(app, units, 35)
    assert (counts == 2).all() and lead == 1 and (units[OrderQueue.kind] == OrderKind.NONE).all()


@pytest.mark.parametrize("go", [move_to, move_via])
def test_a_group_packs_round_its_point_before_it_holds_and_a_latecomer_joins_it(go):
    app = build()
    units = band(app, 6, 6)
    units.where(units.ids == 1)[Steering.max_speed] = 0.4
    go(app.world, units, (26, 15))
    hold(app.world, units, queue=True)
    app.step(45 * RATE)
    assert (units[Steering.mode] == SteerMode.HOLD).all()
    assert np.hypot(*(units[Position.xy] - (26, 15)).T).max() < 5.5


@pytest.mark.parametrize(("absent", "patience"), [("stunned", 8), ("paused", 0), ("on its own beat", 0)])
def test_a_patrol_does_not_wait_for_good(absent, patience):
    app = build()
    units, points = band(app, 1, 2), [(5, 10), (17, 10)]
    patrol(app.world, units, [points] * 2 if absent == "on its own beat" else points)
    first, second = units.where([True, False]), units.where([False, True])
    second[Steering.max_speed] = 0
    if absent == "paused":
        pause_orders(app.world, second)
    while first[OrderQueue.point][0, 0] == 5 and app.world.tick < 20 * RATE:
        app.step()
    assert app.world.tick / RATE == pytest.approx(2 + patience, abs=0.6)
