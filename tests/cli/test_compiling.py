"""The second process of a first launch."""

import os
import subprocess
import sys

import numba
import pytest

from rabble.cli.compiling import compile_progress


@pytest.mark.parametrize(("module", "count"), [("navigation.zones", 1), ("thinking", 0)])
def test_a_helper_works_only_while_navigation_is_the_first_to_compile(module, count, monkeypatch, tmp_path):
    helpers, start = [], subprocess.Popen

    def start_a_slow_one(command, **streams):
        assert command[-2:] == ["-m", "rabble.cli.compile_ahead"]
        helpers.append(start([sys.executable, "-c", "import time; time.sleep(300)"], **streams))
        return helpers[-1]

    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(subprocess, "Popen", start_a_slow_one)
    (source := tmp_path / "kernel.py").write_text("def twice(x):\n    return 2 * x\n")
    found = {"__name__": f"rabble.systems.{module}"}
    exec(compile(source.read_text(), source, "exec"), found)
    with compile_progress():
        numba.njit(cache=True)(found["twice"])(1)
        assert [helper.poll() for helper in helpers] == [None] * count
    assert all(helper.returncode for helper in helpers)


def test_the_helper_runs_to_its_end(python, tmp_path):
    done = python("-m", "rabble.cli.compile_ahead", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
