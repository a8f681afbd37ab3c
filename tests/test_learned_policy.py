import runpy
from pathlib import Path

import pytest

from rabble.systems.strategy import commander


def test_the_examples_policy_is_used_and_its_fit_climbs_a_reward(monkeypatch):
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "a_learned_policy.py"))
    with example["build"](example["FITTED"], tick_rate=10) as app:
        app.step(2)
        chief = commander(app.world, "blue")
        weights = example["policy_of"](example["FITTED"])(chief.outlook)
        assert chief.effort["army"] == pytest.approx(weights["army"] / sum(weights.values()))
    monkeypatch.setitem(example["fit"].__globals__, "reward", lambda weights, *_: -abs(weights[2, 0] - 2))
    assert example["fit"](generations=6, population=30)[2, 0] == pytest.approx(2, abs=0.2)
