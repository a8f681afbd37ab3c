"""Jobs in this process and in local ones: results, and each way in which a job can go wrong."""

import os
import signal
import sys
import textwrap
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from rabble.engine import Component, InvalidValueError
from rabble.lab.workers import Workers, WorkersError


@dataclass
class Square:
    of: int
    value: int


def square_or_go_wrong(job):
    match job:
        case "raise":
            raise ValueError("no such unit")
        case "exit":
            sys.exit(3)
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            time.sleep(1000)
        case "unsendable":
            return threading.Lock()
    print("a game may print")
    return Square(job, job * job)


def is_running(pid):
    status = Path(f"/proc/{pid}/status")
    try:
        return "zombie" not in status.read_text()
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def workers():
    with Workers(2) as workers:
        yield workers


def test_values_come_in_the_order_of_the_jobs(workers):
    expected = [Square(job, job**2) for job in range(50)]
    assert workers.map(square_or_go_wrong, range(50)) == expected
    assert Workers(0).map(square_or_go_wrong, range(50)) == expected
    assert workers.map(square_or_go_wrong, []) == []


def test_processes_are_kept_between_calls_and_a_closure_reaches_them(workers):
    def process(job):
        time.sleep(pause)
        return os.getpid()

    pause = 0.01
    found = {pid for _ in range(3) for pid in workers.map(process, range(6))}
    assert len(found) <= 2 and os.getpid() not in found


def test_a_bad_job_loses_no_other(workers):
    jobs = [1, "hang", "raise", 2, "crash", "exit", "unsendable", 3]
    ended = {jobs[done.index]: done for done in workers.run(square_or_go_wrong, jobs, timeout=1)}
    assert [ended[job].value.value for job in (1, 2, 3)] == [1, 4, 9]
    failures = {job: (done.failure.kind, done.failure.message) for job, done in ended.items() if done.failure}
    assert "cannot be sent" in failures.pop("unsendable")[1]
    assert failures == {
        "hang": ("hang", "It was still running after 1 s, and was stopped."),
        "raise": ("error", "ValueError: no such unit"),
        "crash": ("crash", "Its process was ended by SIGKILL."),
        "exit": ("error", "SystemExit: 3"),
    }
    assert "in square_or_go_wrong" in ended["raise"].failure.traceback.splitlines()[1]


def test_an_error_reads_the_same_in_this_process(workers):
    assert list(Workers(0).run(square_or_go_wrong, ["raise"])) == list(
        workers.run(square_or_go_wrong, ["raise"])
    )


def test_compiling_is_not_taken_for_a_hang(workers):
    def compile_slowly(job):
        from numba.core import event

        with event.trigger_event("numba:compile"):
            time.sleep(0.8)
        return job

    assert workers.map(compile_slowly, [7], timeout=0.5) == [7]


def test_map_raises_at_a_failure_and_stops_the_other_jobs(workers):
    with pytest.raises(WorkersError, match=r"Job 1, 'raise', failed\. ValueError: no such unit"):
        workers.map(square_or_go_wrong, ["hang", "raise", "hang", "hang"])
    assert workers.map(square_or_go_wrong, [5]) == [Square(5, 25)]


def test_a_job_has_this_working_directory(workers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("note").write_text("here")
    assert workers.map(Path.read_text, [Path("note")]) == ["here"]


def test_ctrl_c_behind_another_error_is_not_a_failed_job():
    def interrupted(job):
        try:
            raise KeyboardInterrupt
        except KeyboardInterrupt as interrupt:
            raise SystemError("a kernel returned with an error set") from interrupt

    with pytest.raises(KeyboardInterrupt):
        list(Workers(0).run(interrupted, [1]))


def test_what_cannot_be_sent_is_refused_before_any_job(workers):
    class Local(Component):
        pass

    with pytest.raises(WorkersError, match=r"Job 1 cannot be sent .* Workers\(0\)"):
        workers.map(str, [1, threading.Lock()])
    with pytest.raises(WorkersError, match="the component Local is not at the top"):
        workers.map(lambda job: Local, [1])


@pytest.mark.parametrize(
    ("count", "scheduler", "message"),
    [
        (-1, None, "count from 0"),
        (1.5, None, "count from 0"),
        (10**6, None, "count from 0"),
        (None, "", "scheduler's address"),
        (2, "tcp://127.0.0.1:1", "not both"),
    ],
)
def test_bad_settings_are_refused(count, scheduler, message):
    with pytest.raises(InvalidValueError, match=message):
        Workers(count, scheduler=scheduler)


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "5"])
def test_a_bad_timeout_is_refused(timeout):
    with pytest.raises(InvalidValueError, match="timeout of over 0"):
        Workers(0).run(str, [1], timeout=timeout)


def test_closed_workers_take_no_jobs():
    with Workers(1) as workers:
        pass
    with pytest.raises(WorkersError, match="closed"):
        workers.map(str, [1])


SCRIPT = """
    from dataclasses import dataclass
    from rabble.engine import App, Column, Component, column
    from rabble.lab.workers import Workers

    class Gold(Component):
        amount: Column[int] = column(0)

    @dataclass
    class Purse:
        amount: int

    def earn(amount):
        with App() as app:
            return Purse(app.world.get(app.world.spawn(Gold(amount)), Gold).amount)

    def main():
        print(Workers(1).map(earn, [3, 4]) == [Purse(3), Purse(4)])

"""


def test_a_script_sends_its_own_functions_components_and_results(python, tmp_path):
    (tmp_path / "game.py").write_text(textwrap.dedent(SCRIPT) + "if __name__ == '__main__': main()")
    result = python("game.py", cwd=tmp_path)
    assert (result.stdout, result.stderr) == ("True\n", "")


def test_a_script_that_starts_workers_on_import_is_told_how_not_to(python, tmp_path):
    (tmp_path / "game.py").write_text(textwrap.dedent(SCRIPT) + "main()")
    assert 'under `if __name__ == "__main__":`' in python("game.py", cwd=tmp_path).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_that_holds_the_gil_ends_when_its_parent_is_killed(python, tmp_path):
    script = """
        import ctypes, os, pathlib, signal
        from rabble.lab.workers import Workers

        def kill_the_parent_and_hang(job):
            pathlib.Path("pid").write_text(str(os.getpid()))
            library = ctypes.PyDLL(None)
            library.kill(os.getppid(), signal.SIGKILL), library.sleep(1000)

        if __name__ == "__main__":
            Workers(1).map(kill_the_parent_and_hang, [0])
    """
    (tmp_path / "game.py").write_text(textwrap.dedent(script))
    assert python("game.py", cwd=tmp_path).returncode == -signal.SIGKILL
    wait_until(lambda: not is_running((tmp_path / "pid").read_text()))
