import numpy as np
import pytest

from rabble.components import Position, Think
from rabble.engine import App, InvalidValueError
from rabble.systems.thinking import thinking_plugin


def turns(app, units, ticks):
    """`[tick, unit]` is whether the unit was due."""
    history = []
    for _ in range(ticks):
        app.step()
        history.append(np.array(units[Think.due]))
    return np.array(history)


@pytest.fixture
def app():
    with App() as app:
        app.add_plugins(thinking_plugin)
        yield app


@pytest.mark.parametrize(
    ("tick_rate", "interval", "period"),
    [(30, 0, 1), (30, 0.001, 1), (30, 0.1, 3), (30, 0.2, 6), (30, 0.21, 6), (30, 0.22, 7), (60, 0.2, 12)],
)
def test_units_think_once_an_interval_and_share_the_ticks_evenly(tick_rate, interval, period):
    with App(tick_rate=tick_rate) as app:
        app.add_plugins(thinking_plugin)
        due = turns(app, app.world.spawn_batch(10 * period, Think(interval)), 3 * period)
    assert (due.sum(axis=1) == 10).all()
    assert (due[:period].sum(axis=0) == 1).all()
    assert (due[period:] == due[:-period]).all()


def test_each_unit_has_its_own_rate_which_may_change(app):
    units = app.world.spawn_batch(4, Think())
    units[Think.interval] = [0.5, 0, 0.1, 0.5]
    assert turns(app, units, 30).sum(axis=0).tolist() == [2, 30, 10, 2]
    units[Think.interval] = [0, 1, 0.2, 0.2]
    assert turns(app, units, 30).sum(axis=0).tolist() == [30, 1, 5, 5]


def test_units_that_think_together_keep_their_rate_and_share_a_turn_with_the_ids_next_to_theirs(app):
    units = app.world.spawn_batch(300, Think(0.2))
    together = np.random.default_rng(1).choice([1, 5, 32], 30).repeat(10)
    units[Think.group_size] = together
    due = turns(app, units, 12)
    assert (due == ((np.arange(12)[:, None] + units.ids // together) % 6 == 0)).all()
    assert (due.sum(axis=0) == 2).all()


def test_births_and_deaths_do_not_shift_a_units_turn(app):
    others = app.world.spawn_batch(7, Think(0.2))
    units = app.world.spawn_batch(6, Think(0.2))
    before = turns(app, units, 6)
    app.world.despawn(others)
    app.world.spawn_batch(1000, Position())
    assert (turns(app, units, 6) == before).all()


@pytest.mark.parametrize("interval", [-1, np.nan, np.inf])
def test_a_bad_interval_is_refused(interval):
    with pytest.raises(InvalidValueError, match=r"Think\.interval"):
        Think(interval)
