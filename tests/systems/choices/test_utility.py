import dataclasses
import math

import numpy as np
import pytest

from rabble.engine import App, Column, Component, InvalidValueError, RabbleError, column
from rabble.systems.choices import (
    Combine,
    Consideration,
    Linear,
    Logistic,
    Option,
    Piecewise,
    Power,
    Step,
    Utility,
)
from rabble.systems.decision import decision_plugin


class Wants(Component):
    food: Column[float] = column(0.5)
    rest: Column[float] = column(0.5)


EAT, SLEEP = Option("eat", [Consideration(Wants.food)]), Option("sleep", [Consideration(Wants.rest)])


def game(count=1):
    app = App(tick_rate=10)
    app.add_plugins(decision_plugin)
    return app, app.world.spawn_batch(count, Wants())


def picks_for(utility, *wants):
    """One unit's pick at each tick."""
    app, unit = game()
    picks = []
    for unit[Wants.food], unit[Wants.rest] in wants:
        picks += utility.choose(app.world, unit).tolist()
        app.step()
    return picks


@pytest.mark.parametrize(
    ("curve", "scores"),
    [
        (Linear(0, 20), [0, 0, 0.25, 0.5, 1]),
        (Linear(zero=10, one=0), [1, 1, 0.5, 0, 0]),
        (Power(0, 20, 3), [0, 0, 1 / 64, 1 / 8, 1]),
        (Logistic(5, math.log(3) / 5), [0, 0.25, 0.5, 0.75, 1]),
        (Logistic(5, -1000), [1, 1, 0.5, 0, 0]),
        (Step(5, before=0.9, after=0.2), [0.9, 0.9, 0.2, 0.2, 0.2]),
        (Piecewise([(0, 0.2), (4, 1), (12, 0)]), [0.2, 0.2, 0.875, 0.25, 0]),
    ],
)
def test_response_curves(curve, scores):
    assert curve([-np.inf, 0, 5, 10, np.inf]) == pytest.approx(scores)
    assert curve(5) == pytest.approx(scores[2])


@pytest.mark.parametrize(
    ("combine", "weight", "score"),
    [
        ("product", 1, 0.8 * 0.5),
        ("product", 3, 0.8 * 0.125),
        ("product", 0, 0.8),
        ("geometric", 3, (0.8 * 0.125) ** 0.25),
        ("mean", 3, (0.8 + 1.5) / 4),
        ("min", 1, 0.5),
        (Combine.MAX, 1, 0.8),
    ],
)
def test_considerations_combine(combine, weight, score):
    option = Option("act", [Consideration("a"), Consideration("b", weight=weight)], weight=2, combine=combine)
    utility = Utility("u", [option, Option("idle", weight=0.1)])
    assert utility.evaluate({"a": [0.8], "b": [0.5]})[0] == pytest.approx([2 * score, 0.1])


def test_noise_makes_it_flicker_only_without_inertia():
    def changes(**inertia):
        """Hunger rises slowly past tiredness, and both are jittered by up to 0.04."""
        app, units = game(50)
        utility, rng, picks = Utility("u", [EAT, SLEEP], **inertia), np.random.default_rng(0), []
        for food in np.linspace(0.2, 0.9, 200):
            units[Wants.food], units[Wants.rest] = rng.uniform(-0.04, 0.04, (2, 50)) + np.array(
                [[food], [0.5]]
            )
            picks.append(utility.choose(app.world, units))
            app.step()
        assert set(picks[0]) == {"sleep"} and set(picks[-1]) == {"eat"}
        return (np.array(picks[1:]) != np.array(picks[:-1])).sum(0)

    assert changes().min() >= 5
    assert set(changes(inertia=0.1)) == {1}
    assert changes(hold=3).max() <= 3


def test_a_rival_must_win_by_more_than_the_inertia():
    utility = Utility("u", [EAT, SLEEP], inertia=0.25)
    wants = (0.5, 0.5), (0.5, 0.75), (0.5, 0.76), (0.9, 0.76)
    assert picks_for(utility, *wants) == ["eat", "eat", "sleep", "sleep"]


def test_a_pick_is_held_for_its_least_time():
    utility = Utility("u", [EAT, SLEEP], hold=0.3)
    wants = [(1, 0.1)] + [(0.1, 1)] * 3 + [(1, 0.1)] * 3
    assert picks_for(utility, *wants) == ["eat"] * 3 + ["sleep"] * 3 + ["eat"]


def test_a_pick_that_scores_nothing_is_given_up_at_once():
    utility = Utility("u", [EAT, SLEEP], inertia=1, hold=60)
    assert picks_for(utility, (1, 0.1), (0, 0.1), (0, 0)) == ["eat", "sleep", "eat"]


def test_the_answer_stands_for_the_whole_tick():
    asked = []

    def whim(world, units):
        asked.extend(units)
        return world.rng("whim").random(len(units))

    app, units = game(100)
    utility = Utility("u", [Option("go", [Consideration(whim)]), Option("stay", weight=0.5)])
    for _ in range(3):
        asked.clear()
        odd = utility.picks("go")(app.world, units.where(units.ids % 2 == 1))
        go, stay = (utility.picks(name)(app.world, units) for name in utility.names)
        assert (go != stay).all() and (go[::2] == odd).all() and 20 < go.sum() < 80
        assert sorted(asked) == list(units)
        app.step()


def test_picks_go_by_name_through_a_save_and_an_edit(tmp_path):
    app, units = game(2)
    utility = Utility("u", [EAT, SLEEP], inertia=0.5)
    units[Wants.food] = [0.6, 0.4]
    assert utility.choose(app.world, units).tolist() == ["eat", "sleep"]
    units[Wants.food] = [0.4, 0.6]
    app.step()
    app.save(tmp_path / "game.save")

    app, _ = game(0)
    app.load(tmp_path / "game.save")
    world, units = app.world, app.world.query(Wants)
    reordered = dataclasses.replace(utility, options=[Option("play", weight=0.7), SLEEP, EAT])
    assert reordered.choose(world, units).tolist() == ["eat", "sleep"]
    without_eating = dataclasses.replace(utility, options=reordered.options[:2])
    assert without_eating.current(world, units).tolist() == ["", "sleep"]
    assert without_eating.choose(world, units).tolist() == ["play", "sleep"]
    reordered.forget(world, units)
    assert reordered.choose(world, units).tolist() == ["play", "play"]


def test_two_kinds_of_unit_may_use_one_name():
    app, units = game(2)
    cat, dog = units.where([True, False]), units.where([False, True])
    cats = Utility("mood", [SLEEP, Option("purr", weight=0.4)], inertia=0.5)
    dogs = Utility("mood", [EAT, Option("bark", weight=0.4)], inertia=0.5)
    for _ in range(2):
        assert [*cats.choose(app.world, cat), *dogs.choose(app.world, dog)] == ["sleep", "eat"]
        units[Wants.food] = units[Wants.rest] = 0.1
        app.step()


def test_the_dead_are_forgotten():
    app, units = game(200)
    utility, sizes = Utility("u", [EAT, SLEEP]), []
    for _ in range(5):
        utility.choose(app.world, units)
        app.world.despawn(units)
        units = app.world.spawn_batch(200, Wants())
        sizes.append(app.snapshot().nbytes)
    assert len(set(sizes)) == 1


def test_looking_changes_nothing():
    app, units = game(3)
    utility, before = Utility("u", [EAT, SLEEP]), app.checksum()
    assert utility.current(app.world, units).tolist() == [""] * 3
    assert utility.scores(app.world, units).tolist() == [[0.5, 0.5]] * 3
    assert app.checksum() == before


@pytest.mark.gl
def test_drawing_may_not_pick():
    app, units = game()
    app.add_draw(lambda world, canvas: Utility("u", [EAT]).choose(world, units))
    with pytest.raises(RabbleError, match=r"Drawing must not change the game.*current or scores"):
        app.screenshot(size=(16, 16))


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: Utility("u", []), "needs at least one option"),
        (lambda: Utility("u", [EAT, EAT]), "two options are named 'eat'"),
        (lambda: Utility("u", [EAT], hold=-1), "at least 0 as hold, got -1"),
        (lambda: Utility("u", [EAT], inertia=math.nan), "as inertia, got nan"),
        (lambda: Utility("u", [Option("plumless"), Option("buckeroo")]), "could not tell 'plumless' from"),
        (lambda: Option("a", combine="produce"), "Did you mean 'product'"),
        (lambda: Option("a", [Consideration("x", weight=2)], combine="min"), "cannot weigh them"),
        (lambda: Linear(3, 3), "For a jump, use Step"),
        (lambda: Power(exponent=0), "an exponent above 0"),
        (lambda: Step(after=2), "from 0 to 1 as after"),
        (lambda: Piecewise([(1, 0), (0, 1)]), "0 follows 1"),
        (lambda: Piecewise([1, 2]), "two or more points"),
        (lambda: Linear()([0, math.nan]), "NaN at index 1"),
    ],
)
def test_bad_definitions_are_refused(make, problem):
    with pytest.raises(InvalidValueError, match=problem):
        make()
