import runpy
from pathlib import Path

import numpy as np
import pytest

from rabble.systems.strategy import commander


def test_the_examples_policy_is_used_and_its_fit_climbs_a_reward(monkeypatch):
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "a_learned_policy.py"))
    with example["build"](example["FITTED"], tick_rate=10) as app:
        app.step(2)
        chief = commander(app.world, "blue")
        seen = chief.outlook
        senses = [1, seen["minutes"] / 2 - 1, seen["staffing"] - 0.75, min(seen["danger"], 1)]
        weights = np.exp(example["FITTED"] @ senses)
        assert list(chief.effort.values()) == pytest.approx(weights / weights.sum(), rel=1e-5)
    monkeypatch.setitem(example["fit"].__globals__, "reward", lambda weights, *_: -abs(weights[2, 0] - 2))
    assert example["fit"](generations=6, population=30)[2, 0] == pytest.approx(2, abs=0.2)
