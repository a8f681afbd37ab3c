"""The helper thread: it takes part, changes no result, and is never waited for."""

import os
import threading

import numpy as np
import pytest

from rabble.demos import rts
from rabble.engine import App, InvalidValueError
from rabble.engine.kernels import lean_kernel
from rabble.systems import helper
from rabble.systems.sharing import GAP, close_gaps, own_thread, shared_range
from rabble.systems.steering import steering_plugin

CHECKS_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK") == "1"  # then kernels offer the helper nothing

STARTS_AND_FORKS = """
import os, threading
from rabble.components import Position, Steering
from rabble.engine import App
from rabble.systems.steering import steering_plugin

def run():
    with App() as app:
        app.add_plugins(steering_plugin)
        units = app.world.spawn_batch(2000, Steering())
        units[Position.xy] = [(0.9 * (i % 50), 0.9 * (i // 50)) for i in range(2000)]
        app.step(20)
        print(app.checksum(), threading.active_count(), flush=True)

run()
if child := os.fork():
    os.waitpid(child, 0)
else:
    run()
"""


@lean_kernel
def visit(stop, step, piece, visits, threads, tails):
    for index in shared_range(stop, step, piece):
        visits[index] += 1
        threads[index] = own_thread()
    tails[own_thread()] += 1
    return visits.sum()


def visited(stop, step=1, piece=64):
    visits, threads, tails = np.zeros(stop, np.int64), np.zeros(stop, np.int64), np.zeros(2, np.int64)
    assert visit(stop, step, piece, visits, threads, tails) == len(range(0, stop, step))
    assert np.flatnonzero(visits).tolist() == list(range(0, stop, step))
    assert tails.tolist() == [1, 0]
    return threads


def helpers():
    return sum(thread.name == "rabble helper" for thread in threading.enumerate())


@pytest.fixture
def two_threads(monkeypatch):
    monkeypatch.setenv("RABBLE_THREADS", "2")
    yield
    helper.dismiss_helper()


@pytest.mark.parametrize("helped", [False, True])
def test_each_turn_of_a_loop_is_taken_once_and_what_follows_it_by_the_caller(two_threads, helped):
    if helped:
        helper.call_helper()
    assert helpers() == helped
    rng = np.random.default_rng(1)
    for stop in (0, 1, 63, 64, 65, 192, *rng.integers(5000, size=200).tolist()):
        step = int(rng.integers(1, 5))
        visited(stop, step, step * int(rng.integers(1, 80)))


@pytest.mark.skipif(CHECKS_BOUNDS, reason="Loops are not shared")
def test_the_helper_takes_its_pieces_from_the_back(two_threads):
    for _ in range(2000):  # it may have to wait for a core
        helper.call_helper()
        if (threads := visited(300_000)).any():
            assert threads[-1] == 1 and (np.diff(threads) >= 0).all()
            return
    pytest.fail("The helper never took a piece")


def test_it_can_be_dismissed_and_called_again(two_threads):
    for _ in range(3):
        helper.call_helper()
        helper.call_helper()
        assert helpers() == 1
        visited(1000)
        helper.dismiss_helper()
        assert helpers() == 0 and not visited(1000).any()


@pytest.mark.long
def test_it_ends_by_itself_once_there_is_no_work(two_threads):
    helper.call_helper()
    helper._thread.join(60)
    assert helpers() == 0


def test_ctrl_c_while_it_starts_leaves_no_second_one(two_threads, monkeypatch):
    start = threading.Thread.start

    def interrupted(thread):
        start(thread)
        helper._thread = None
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(threading.Thread, "start", interrupted)
        helper.call_helper()
    for _ in range(200):
        helper.call_helper()
        visited(3000)
    helper.dismiss_helper()
    for thread in threading.enumerate():
        if thread.name == "rabble helper":
            thread.join(1)
    assert helpers() == 0


@pytest.mark.parametrize(
    ("quota", "threads"), [("100000 100000\n", 1), ("250000 100000\n", 2), ("max 100000\n", 2)]
)
def test_a_container_of_one_core_has_no_helper(two_threads, monkeypatch, tmp_path, quota, threads):
    monkeypatch.delenv("RABBLE_THREADS")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(helper, "_QUOTA_FILE", tmp_path / "cpu.max")
    helper._QUOTA_FILE.write_text(quota)
    helper.call_helper()
    assert helpers() == threads - 1


@pytest.mark.parametrize(("given", "share", "stays"), [("", 0.95, True), ("", 0.6, False), ("2", 0.6, True)])
def test_it_leaves_a_busy_machine_for_a_while_unless_it_was_asked_for(
    two_threads, monkeypatch, given, share, stays
):
    monkeypatch.setenv("RABBLE_THREADS", given)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(helper, "_quota", lambda _: 8)
    monkeypatch.setattr(helper, "_watch", helper._Watch())
    helper.call_helper()
    helper._watch.note(3, 3 * share)
    helper._thread.join(0.1 if stays else 1)
    assert helpers() == stays
    helper.call_helper()
    assert helpers() == stays
    helper._watch.calm_from -= 10
    helper.call_helper()
    assert helpers() == 1


def test_one_thread_may_be_asked_for(monkeypatch):
    monkeypatch.setenv("RABBLE_THREADS", "1")
    helper.call_helper()
    assert helpers() == 0


@pytest.mark.parametrize("text", ["0", "-1", "two", "1.5"])
def test_a_bad_number_of_threads_is_refused(monkeypatch, text):
    monkeypatch.setenv("RABBLE_THREADS", text)
    with (
        pytest.raises(InvalidValueError, match=f"RABBLE_THREADS: expected a whole number.*{text}"),
        App() as app,
    ):
        app.add_plugins(steering_plugin)


def test_gaps_are_closed_in_order():
    listed = np.array([GAP, 7, 0, GAP, GAP, 3, 9], np.uint32)
    assert listed[: close_gaps(listed, 6)].tolist() == [7, 0, 3]


@pytest.mark.long
def test_a_battle_goes_the_same_with_the_helper(monkeypatch, two_threads):
    def fight(threads):
        monkeypatch.setenv("RABBLE_THREADS", str(threads))
        with rts.build(seed=2, units=5000) as app:
            app.step(700)
            assert rts.count_units(app.world) < 4950 and helpers() == threads - 1
            return app.checksum()

    assert fight(1) == fight(2)


@pytest.mark.long
@pytest.mark.skipif(not hasattr(os, "fork"), reason="There is no fork here")
def test_a_forked_child_calls_its_own_and_both_processes_end_cleanly(python, tmp_path):
    (tmp_path / "forks.py").write_text(STARTS_AND_FORKS)
    done = python("forks.py", cwd=tmp_path, env={"RABBLE_THREADS": 2})
    assert (done.returncode, done.stderr) == (0, "")
    parent, child = done.stdout.splitlines()
    assert parent == child and parent.endswith(" 2")
