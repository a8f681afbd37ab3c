"""Worker processes, and the watch over each. Local workers and a cluster's both run their jobs here.

They are plain subprocesses: multiprocessing's pools can't end one hung job, and Dask's workers can't use it.
"""

import contextlib
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from typing import Any

from rabble.lab.workers.outcomes import Failure, WorkersError
from rabble.lab.workers.parcels import Parcel
from rabble.lab.workers.serving import Work, send

LOADING_ALLOWANCE = 600.0  # seconds that a job with a timeout may also spend importing and compiling
_START = "import sys; sys.path[:] = sys.argv[1:]; from rabble.lab.workers.serving import serve; serve()"
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RABBLE_THREADS"), "1"
)


class _Process:
    def __init__(self) -> None:
        self._answers: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()
        self._work: Work | None = None
        # Linux ends the child with the thread that started it, so that thread lasts as long as it does.
        threading.Thread(target=self._start_and_read, daemon=True).start()
        (started,) = self._answers.get()
        if isinstance(started, OSError):
            raise WorkersError(f"Cannot start a worker process: {started}")
        self._child: subprocess.Popen[bytes] = started

    def _start_and_read(self) -> None:
        try:
            child = subprocess.Popen(
                [sys.executable, "-c", _START, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**_ONE_THREAD, **os.environ},
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
        except OSError as error:
            self._answers.put((error,))
            return
        self._answers.put((child,))
        assert child.stdout
        with child.stdout, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._answers.put(pickle.load(child.stdout))
        self._answers.put(("ended", child.wait()))

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def call(self, work: Work, job: Parcel, timeout: float | None) -> Parcel | Failure:
        assert self._child.stdin
        with contextlib.suppress(OSError, ValueError):  # it has ended, as its answer will say
            send(self._child.stdin, None if work == self._work else work, job)
        self._work = work
        left = {"loading": LOADING_ALLOWANCE, "running": timeout or math.inf}
        doing, has_begun = "loading", False
        while True:
            since = time.monotonic()
            try:
                word, *details = self._answers.get(timeout=timeout and max(left[doing], 0))
            except queue.Empty:
                self.end()
                allowed = timeout if doing == "running" else LOADING_ALLOWANCE
                return Failure("hang", f"It was still {doing} after {allowed:g} s, and was stopped.")
            left[doing] -= time.monotonic() - since
            if word in left:
                doing, has_begun = word, has_begun or word == "running"
            elif word == "done":
                outcome: Parcel | Failure = details[0]
                return outcome
            elif word == "unfit":
                self.end()
                raise WorkersError(f"A worker cannot load the function or its job. {details[0].message}")
            else:
                return Failure(
                    "crash", f"Its process {_ending(details[0])}{'.' if has_begun else ' at once.'}"
                )

    def end(self) -> None:
        self._child.kill()
        self._child.wait()
        with contextlib.suppress(OSError):
            assert self._child.stdin
            self._child.stdin.close()


def _ending(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by {signal.Signals(-status).name if -status in set(signal.Signals) else -status}"


class Processes:
    """Lends a process to each thread that calls, and keeps it for the next job."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Process] = []
        self._busy: dict[_Process, str] = {}
        self._stopped: set[str] = set()
        self._is_closed = False
        self._last_used = time.monotonic()

    def call(self, run: str, work: Work, job: Parcel, timeout: float | None) -> Parcel | Failure:
        """`run` names the jobs that `stop` ends together."""
        with self._lock:
            if self._is_closed or run in self._stopped:
                raise WorkersError("The workers were stopped.")
            process = self._take()
            self._busy[process] = run
        try:
            return process.call(work, job, timeout)
        finally:
            with self._lock:
                del self._busy[process]
                self._idle.append(process)
                self._last_used = time.monotonic()

    def _take(self) -> _Process:
        while self._idle:
            if (process := self._idle.pop()).is_alive:
                return process
            process.end()
        return _Process()

    def seconds_unused(self) -> float:
        return 0.0 if self._busy else time.monotonic() - self._last_used

    def stop(self, run: str) -> None:
        with self._lock:
            self._stopped.add(run)
            for process in [process for process, its_run in self._busy.items() if its_run == run]:
                process.end()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for process in [*self._idle, *self._busy]:
                process.end()
