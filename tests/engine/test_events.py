"""Events and commands."""

import math
from dataclasses import dataclass

import numpy as np
import pytest

from rabble.engine import App, Entity, InvalidValueError, NotFoundError, Phase, Vec2


@dataclass
class Ping:
    number: int


@dataclass
class LoudPing(Ping):
    pass


@dataclass(frozen=True)
class Hit:
    who: Entity
    where: Vec2
    side: str


@dataclass
class Order:
    what: object


@pytest.fixture
def app():
    with App() as app:
        yield app


def listen(app, **options):
    heard = []
    app.add_system(
        lambda world, dt: heard.extend((world.tick, ping.number) for ping in world.events(Ping)), **options
    )
    return heard


def test_each_system_sees_an_event_once_in_this_tick_or_the_next(app):
    own = []

    def sender(world, dt):
        if world.tick < 2:
            world.emit(Ping(world.tick))
        own.extend((world.tick, ping.number) for ping in world.events(Ping))

    earlier = listen(app)
    app.add_system(sender)
    later = listen(app)
    app.step(5)
    assert later == [(0, 0), (1, 1)]
    assert earlier == own == [(1, 0), (2, 1)]


def test_events_come_in_the_order_sent_whoever_sent_them_and_however(app):
    def early(world, dt):
        world.emit(Ping(1))
        world.emit_many(Ping, number=[2, 3])
        world.emit(Ping(4))

    app.add_system(early, phase=Phase.INPUT)
    app.add_system(lambda world, dt: world.emit(Ping(5)), phase=Phase.CLEANUP)
    heard = listen(app)
    app.step()
    app.world.emit(Ping(6))
    app.step()
    assert [number for tick, number in heard if tick == 0] == [1, 2, 3, 4]
    assert [number for tick, number in heard if tick == 1] == [5, 6, 1, 2, 3, 4]


def test_reading_takes_nothing_away_and_old_events_go(app):
    app.add_system(lambda world, dt: world.tick == 0 and world.emit(Ping(1)))
    app.step()
    app.world.events(Ping).clear()
    assert app.world.events(Ping) == [Ping(1)]
    app.step()
    assert app.world.events(Ping) == []


def test_events_are_matched_by_exact_type(app):
    app.world.emit(LoudPing(1))
    assert (app.world.events(Ping), app.world.events(LoudPing)) == ([], [LoudPing(1)])
    with pytest.raises(TypeError, match="got its class"):
        app.world.emit(Ping)
    with pytest.raises(TypeError, match="event class"):
        app.world.events(Ping(1))


def test_objects_and_arrays_are_two_views_of_the_same_events(app):
    world = app.world
    assert world.event_arrays(Hit, "where")[0].shape == (0, 2)
    who = np.array([2, 3])
    world.emit(Hit(1, (0, 1), "red"))
    world.emit_many(Hit, who=who, where=np.float32([(2, 3), (4, 5)]), side=np.array(["red", "blue"]))
    world.emit_many(Hit, who=[], where=[], side=[])
    who[:] = 0
    assert world.events(Hit) == [Hit(1, (0, 1), "red"), Hit(2, (2, 3), "red"), Hit(3, (4, 5), "blue")]
    arrays = [each.tolist() for each in world.event_arrays(Hit, "side", "who", "where")]
    assert arrays == [["red", "red", "blue"], [1, 2, 3], [[0, 1], [2, 3], [4, 5]]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"who": [1, 2]}, "differ in length"),
        ({"who": [1.5]}, "Hit.who"),
        ({"who": ["1"]}, "Hit.who"),
        ({"where": [1]}, "Hit.where"),
        ({"side": "red"}, "Hit.side"),
        ({"whom": [1]}, "Did you mean 'who'"),
    ],
)
def test_emit_many_refuses_arrays_that_do_not_fit(app, change, message):
    with pytest.raises((InvalidValueError, NotFoundError), match=message):
        app.world.emit_many(Hit, **{"who": [1], "where": [(0, 0)], "side": ["red"], **change})
    assert app.world.events(Hit) == []


def test_commands_are_copied_and_apply_in_order_at_the_next_ticks_start(app):
    log = []
    app.add_system(lambda world, dt: log.append("system"), phase=Phase.INPUT)
    app.add_command(Order, lambda world, order: log.append(order.what.tolist()))
    app.add_command(Ping, lambda world, ping: log.append(ping.number))
    ids = np.array([1, 2])
    app.send(Order(ids))
    app.send(Ping(7))
    ids[:] = 0
    assert not log
    app.step(2)
    assert log == [[1, 2], 7, "system", "system"]


def test_a_command_sent_during_a_tick_waits_for_the_next(app):
    log = []

    def handle(world, ping):
        log.append((world.tick, ping.number))
        if ping.number == 1:
            world.send(Ping(2))

    app.add_command(Ping, handle)
    app.add_system(lambda world, dt: world.tick == 0 and app.send(Ping(1)), phase=Phase.INPUT)
    app.step(4)
    assert log == [(1, 1), (2, 2)]


def test_a_bad_command_is_refused_when_sent(app):
    app.add_command(Order, lambda world, order: pytest.fail("a refused command was handled"))
    app.add_command(Ping, lambda world, ping: None)
    with pytest.raises(NotFoundError, match="Nothing handles the command LoudPing"):
        app.send(LoudPing(1))
    with pytest.raises(TypeError, match="got its class"):
        app.send(Order)
    for what, message in (
        ((1, math.nan), r"Order.what\[1\]: expected a number"),
        (np.float32([math.nan]), "got nan"),
        (print, "cannot be part of a game's state"),
        (app.world.query(), "batch.ids"),
    ):
        with pytest.raises(InvalidValueError, match=message):
            app.send(Order(what))
    app.step()


def test_a_command_is_a_dataclass_with_one_handler(app):
    app.add_command(Ping, lambda world, ping: None)
    with pytest.raises(InvalidValueError, match="already handled"):
        app.add_command(Ping, lambda world, ping: None)
    with pytest.raises(TypeError, match="must be a dataclass"):
        app.add_command(str, lambda world, text: None)


def test_a_failing_handler_names_its_command_and_loses_no_other(app):
    log = []
    app.add_command(Ping, lambda world, ping: log.append(6 // ping.number))
    for number in (1, 0, 2):
        app.send(Ping(number))
    with pytest.raises(ZeroDivisionError, match=r"While handling Ping\(number=0\)"):
        app.step()
    app.step()
    assert log == [6, 3]
