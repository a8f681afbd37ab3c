"""What a worker process does: it takes jobs on standard input, and answers on standard output."""

import contextlib
import ctypes
import faulthandler
import gc
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, NamedTuple

from numba.core import event

from rabble.engine.assets import paths
from rabble.lab.workers.outcomes import Failure, failure_of
from rabble.lab.workers.parcels import Parcel, pack, unpack

_PR_SET_PDEATHSIG = 1


class Work(NamedTuple):
    """A function, and what it may count on of the process that it came from."""

    function: Parcel
    rabble: str
    search_path: list[str]
    folder: str
    game_folder: Path | None

    @classmethod
    def of(cls, function: Callable[..., object]) -> "Work":
        parcel = pack(function, f"The function {function!r:.60}")
        search_path = [str(Path(each).absolute()) for each in sys.path]
        return cls(parcel, version("rabble"), search_path, str(Path.cwd()), paths._chosen_folder)

    def open(self) -> Callable[[Any], object]:
        if (own := version("rabble")) != self.rabble:
            raise ImportError(f"it has Rabble {own}, not {self.rabble}, and might give other results")
        sys.path += [each for each in self.search_path if each not in sys.path]
        with contextlib.suppress(OSError):  # another machine need not have it
            os.chdir(self.folder)
        paths._chosen_folder = self.game_folder
        function: Callable[[Any], object] = unpack(self.function)
        return function


def send(pipe: IO[bytes], *message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


class _Compiling(event.Listener):  # type: ignore[misc]
    """Stops the job's clock, so that a first launch is not taken for a hang."""

    def __init__(self, answers: IO[bytes]) -> None:
        self._answers, self._depth = answers, 0

    def on_start(self, heard: object) -> None:
        self._depth += 1
        if self._depth == 1:
            send(self._answers, "loading")

    def on_end(self, heard: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            send(self._answers, "running")


def serve() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)  # what a game prints must spoil neither the answers nor a command's --json
    sys.stdout = sys.stderr
    del sys.argv[1:]
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # a kernel that hangs holds the GIL, so no thread could notice
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    faulthandler.enable()
    gc.set_threshold(50_000)  # building a game makes many objects and little garbage
    event.register("numba:compile", _Compiling(answers))
    waiting: queue.SimpleQueue[tuple[Work | None, Parcel]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    while True:
        work, job = waiting.get()
        try:
            if work:
                function = work.open()
            argument = unpack(job)
        except BaseException as error:
            send(answers, "unfit", failure_of(error))
            return
        send(answers, "running")
        send(answers, "done", _attempt(function, argument))


def _listen(requests: IO[bytes], waiting: "queue.SimpleQueue[tuple[Work | None, Parcel]]") -> None:
    try:
        while True:
            waiting.put(pickle.load(requests))
    finally:
        os._exit(0)  # the parent has gone


def _attempt(function: Callable[[Any], object], job: object) -> Parcel | Failure:
    try:
        return pack(function(job), "The job's result")
    except BaseException as error:
        return failure_of(error)
