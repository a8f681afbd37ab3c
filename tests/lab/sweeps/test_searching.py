"""The search, on games whose true win rate is known."""

import functools

import numpy as np
import pytest
from scipy.special import expit

from rabble.engine import InvalidValueError, NotFoundError
from rabble.lab.sweeps import search
from rabble.lab.workers import Workers

find = functools.partial(search, workers=Workers(0))


def duel(chance, world=0):
    def trial(seed, values):
        return {
            "winner": "blue" if np.random.default_rng([world, seed]).random() < chance(values["x"]) else "red"
        }

    return trial


@pytest.mark.parametrize(
    ("chance", "target"),
    [
        (lambda x: expit((x - 71) / 2), 0.5),
        (lambda x: 0.1 + 0.6 * expit((20 - x) / 5), 0.5),
        (lambda x: expit((x - 40) / 8), 0.9),
    ],
)
def test_the_true_rate_at_the_answer_is_near_the_target(chance, target):
    answers = [
        find(duel(chance, world), {"x": (0.0, 100)}, "winner=blue", target, seeds=2) for world in range(5)
    ]
    # 400 runs, all at the very place, would have a standard error of 0.025.
    assert np.median([abs(chance(each.values["x"]) - target) for each in answers]) < 0.05


def test_the_answer_is_confirmed_on_seeds_that_it_never_saw_and_resumes(tmp_path):
    def trial(seed, values):
        return {"time": values["x"] * values["y"] + values["z"] + np.random.default_rng(seed).normal(0, 3)}

    again = functools.partial(
        find, trial, {"x": (0, 100), "y": (1.0, 2.0)}, "time", 77, fixed={"z": 2}, store=tmp_path / "runs"
    )
    answer = again()
    assert answer.values == {"x": 50, "y": pytest.approx(1.5, abs=0.01), "z": 2} and answer.reached
    assert [run.values for run in answer.confirmation.runs] == [answer.values] * 100
    assert len({run.seed for run in answer.tried.runs + answer.confirmation.runs}) == 500
    assert answer.estimate.value == pytest.approx(
        np.mean([run.report["time"] for run in answer.confirmation.runs])
    )
    answer.plot(tmp_path / "search.svg")
    assert "groups of 34 runs" in (tmp_path / "search.svg").read_text()
    assert (resumed := again()) == answer and resumed.as_dict()["reused"] == 500


@pytest.mark.parametrize(("chance", "nearest"), [(lambda x: x / 400, 100), (lambda x: x > 30.5, 30.5)])
def test_a_target_out_of_reach_is_said_to_be(chance, nearest):
    answer = find(duel(chance), {"x": (0, 100)}, "winner=blue", 0.5)
    assert not answer.reached and str(answer).startswith("Not reached")
    assert answer.values["x"] == pytest.approx(nearest, abs=3)


def test_values_that_fail_are_reported_and_take_few_of_the_runs():
    def chance(x):
        assert x > 35
        return expit((x - 50) / 3)

    answer = find(duel(chance), {"x": (0, 100)}, "winner=blue", 0.5)
    assert abs(answer.values["x"] - 50) <= 2 and 0 < len(answer.failures) < 50


@pytest.mark.parametrize(
    ("ends", "metric", "target", "words"),
    [
        ((0, 1), "winner=blue", 0.5, "write 1.0"),
        ((3, 3), "winner=blue", 0.5, "two different numbers"),
        ((0, 9), "winner=blue", 50, "between 0 and 1"),
        ((0, 9), "winner", 0.5, "winner=blue, winner=red"),
        ((0, 9), "winer=blue", 0.5, "Did you mean 'winner'"),
    ],
)
def test_a_bad_search_is_refused(ends, metric, target, words):
    with pytest.raises((InvalidValueError, NotFoundError), match=words):
        find(duel(lambda x: 0.5), {"x": ends}, metric, target)


def test_an_answer_that_only_a_wide_interval_lets_through_is_doubted():
    hopeless = find(duel(lambda x: x / 1000), {"x": (1, 3)}, "winner=red", 0.5, runs=48, seeds=3)
    assert hopeless.reached and "leaves the target out" in hopeless.warnings()[-1]
