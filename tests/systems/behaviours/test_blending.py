import math
import subprocess
import sys

import numpy as np
import pytest

from rabble.components import (
    Arrive,
    Behaviour,
    Blend,
    Destination,
    Evade,
    Flee,
    Position,
    Seek,
    Steering,
    SteerMode,
    Travel,
    Wander,
)
from rabble.engine import App, Column, InvalidValueError, NotFoundError, Vec2, column
from rabble.systems import default_plugins
from rabble.systems.behaviours import add_behaviour, behaviours_plugin, set_track
from rabble.systems.navigation import MoveTo


class Wind(Behaviour):
    velocity: Column[Vec2] = column((0.0, 0.0))
    urgency: Column[float] = column(1.0)


class Tide(Wind):
    pass


class Slope(Wind):
    pass


def blown(kind):
    return lambda world, units: (units[kind.velocity], units[kind.urgency])


def test_a_behaviours_own_fields_come_first():
    assert Seek((3, 4), 0.5, 7) == Seek(point=(3, 4), weight=0.5, priority=7)
    assert Tide((1, 2)).velocity == (1, 2) and Flee().priority == 1
    assert Arrive((3, 4), 1, 0.5, 7) == Arrive((3, 4), within=1, weight=0.5, priority=7)


def test_the_blend_agrees_with_the_rule_worked_by_hand(scene_of):
    scene, random, kinds = scene_of(), np.random.default_rng(1), (Wind, Tide, Slope)
    units = scene.crowd(np.mgrid[:20, :10].reshape(2, -1).T * 10, Steering())
    for kind in kinds:
        add_behaviour(scene.app, kind, blown(kind))
        some = units.where(random.random(200) < 0.8)
        scene.world.add(some, kind())
        some[kind.velocity] = random.uniform(-2, 2, (len(some), 2))
        some[kind.urgency] = random.choice([0, 0.5, 1], len(some))
        some[kind.weight] = random.choice([0, 0.3, 1, 3], len(some))
        some[kind.priority] = random.integers(-1, 2, len(some))
    scene.app.step()
    for unit in units:
        own = [each for kind in kinds if (each := scene.world.try_get(unit, kind))]
        total, left = np.zeros(2), 1.0
        for priority in (1, 0, -1):
            level = [each for each in own if each.priority == priority and each.weight * each.urgency]
            if claims := [each.weight * each.urgency for each in level]:
                taken = left * min(sum(claims), 1)
                total += taken * np.average([each.velocity for each in level], axis=0, weights=claims)
                left -= taken
        speed = math.hypot(*total)
        expected = total * min(2 / speed, 1) if speed > 0.04 else (0, 0)
        assert scene.world.get(unit, Steering).velocity == pytest.approx(expected, abs=2e-3)
        if own:
            assert scene.world.get(unit, Blend).wish == pytest.approx(expected, abs=1e-5)


def test_a_journey_that_nothing_outranks_is_the_same_to_the_bit(scene_of):
    walks = []
    for extra in ((), (Wander(), Flee((90, 90)))):
        scene = scene_of()
        unit = scene.world.spawn(Steering(), *extra)
        scene.app.send(MoveTo([unit], (9, 4)))
        walks.append(scene.record(unit, 4.8))
    assert (walks[0] == walks[1]).all()
    scene.run(0.3)
    assert scene.world.get(unit, Destination).status == Travel.ARRIVED
    assert np.ptp(scene.record(unit, 10), axis=0).max() > 1


def test_a_traveller_goes_round_a_threat_and_arrives(scene_of):
    scene = scene_of(np.ones((30, 40)))
    wolf = scene.world.spawn(Position(20, 14.5))
    unit = scene.world.spawn(Position(2, 15), Evade(wolf, range=6))
    scene.app.send(MoveTo([unit], (38, 15)))
    walk = scene.record(unit, 40)
    assert np.hypot(*(walk - (20, 14.5)).T).min() > 4.5
    assert math.dist(walk[-1], (38, 15)) < 0.11


def test_a_journey_can_be_ranked_and_weighed(scene_of):
    scene = scene_of()
    steering = {"mode": SteerMode.SEEK, "target": (0, 1e5)}
    first = scene.world.spawn(Steering(**steering), Seek((1e5, 0)), Blend(journey_priority=1))
    mixed = scene.world.spawn(Position(9, 0), Steering(**steering), Seek((1e5, 0)), Blend(journey_weight=3))
    scene.app.step()
    assert scene.world.get(first, Steering).velocity == pytest.approx((0, 2), abs=1e-3)
    assert scene.world.get(mixed, Steering).velocity == pytest.approx((0.5, 1.5), abs=1e-3)


def test_steering_is_only_borrowed(scene_of):
    scene = scene_of()
    unit = scene.world.spawn(Steering(pace=0.5, target=(7, 7)), Seek((100, 0)))
    guard = scene.world.spawn(Position(0, 9), Steering(mode=SteerMode.HOLD), Seek((100, 0)))
    scene.run(2)
    steering = scene.world.get(unit, Steering)
    assert (steering.pace, steering.target, steering.mode) == (0.5, (7, 7), SteerMode.IDLE)
    scene.world.remove(unit, Seek)
    scene.run(2)
    assert scene.at(unit) == pytest.approx((2, 0), abs=1e-3) and tuple(scene.at(guard)) == (0, 9)


def test_a_plain_answer_of_zero_is_no_opinion(scene_of):
    scene = scene_of()
    add_behaviour(scene.app, Wind, lambda world, units: units[Wind.velocity])
    calm = scene.world.spawn(Wind(priority=5), Arrive((0, 50)))
    windy = scene.world.spawn(Position(9, 0), Wind((1, 0), priority=5), Arrive((0, 50)))
    scene.run(1)
    assert [*scene.at(calm), *scene.at(windy)] == pytest.approx([0, 2, 10, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, r"Wind: expected <lambda> to return velocities of shape \(1, 2\)"),
        (np.zeros((3, 2)), r"got an array of float64 with shape \(3, 2\)"),
        ((math.nan, 0), r"got \[nan, 0.0\] for entity 1"),
        (((1, 0), 2), "urgencies from 0 to 1, got 2.0 for entity 1"),
    ],
)
def test_a_bad_answer_is_refused(scene_of, answer, message):
    scene = scene_of()
    add_behaviour(scene.app, Wind, lambda world, units: answer)
    scene.world.spawn(Wind())
    with pytest.raises(InvalidValueError, match=message):
        scene.app.step()


def test_a_behaviour_needs_one_function(scene_of):
    scene = scene_of()
    with pytest.raises(TypeError, match="subclass of Behaviour"):
        add_behaviour(scene.app, Position, blown(Wind))
    with pytest.raises(TypeError, match="is a function of"):
        add_behaviour(scene.app, Wind, None)
    add_behaviour(scene.app, Wind, blown(Wind))
    with pytest.raises(InvalidValueError, match="already"):
        add_behaviour(scene.app, Wind, blown(Wind))
    scene.world.spawn(Tide())
    with pytest.raises(NotFoundError, match="Entity 1 has the behaviour Tide, which add_behaviour"):
        scene.app.step()


def test_an_app_and_its_world_are_told_apart(scene_of):
    scene = scene_of()
    with pytest.raises(TypeError, match=r"set_track: expected a World.*got an App\. Give app\.world"):
        set_track(scene.app, "road", [(0, 0)])
    with pytest.raises(TypeError, match=r"add_behaviour: expected an App.*got a World"):
        add_behaviour(scene.world, Wind, blown(Wind))
    with pytest.raises(TypeError, match="behaviours_plugin: expected an App"):
        behaviours_plugin(scene.world)
    with pytest.raises(InvalidValueError, match="True or False as closed"):
        set_track(scene.world, "road", [(0, 0)], closed="no")


def test_a_function_may_replace_a_built_in(scene_of):
    scene = scene_of()
    add_behaviour(scene.app, Seek, lambda world, units: (0, -1))
    unit = scene.world.spawn(Seek((9, 0)))
    scene.run(1)
    assert scene.at(unit) == pytest.approx((0, -1), abs=1e-4)


def test_steering_may_be_left_out():
    with App() as app:
        app.add_plugins(*default_plugins(without="steering"))
        unit = app.world.spawn(Seek((9, 0)))
        app.step()
        assert app.world.get(unit, Blend).wish == (2, 0)


def test_a_game_without_behaviours_imports_none():
    game = (
        "import sys; from rabble.engine import App; from rabble.systems.behaviours import behaviours_plugin;"
        "app = App(); app.add_plugins(behaviours_plugin); app.step(); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", game], check=True)


def test_a_function_with_the_wrong_arguments_is_refused_where_it_is_added():
    with App() as app, pytest.raises(TypeError, match=r"Seek.* of \(world, units\), but .* takes \(units\)"):
        add_behaviour(app, Seek, lambda units: (0, 0))
