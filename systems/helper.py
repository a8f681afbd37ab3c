"""The thread that helps with the loops of large crowds, and the board on which `sharing.py` offers them.

It runs only compiled code, and never takes the interpreter's lock. It sleeps on CPython's own locks, which
are the one kind that a kernel can call on every platform.
"""

import atexit
import contextlib
import ctypes
import functools
import math
import os
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rabble.engine import InvalidValueError
from rabble.engine.kernels import unlocked_kernel

CROWD = 1500  # with fewer units, waking the helper costs more than it saves
_SPINS = 100_000  # a few milliseconds, so that it stays awake from one system to the next
_SLEEP, _SLEEPS = 50_000, 40  # microseconds, and how many of them it has before it ends
# With less than this share of a core over these seconds of work, the machine counts as busy for a while.
_LEAST_SHARE, _SAMPLE, _BUSY_FOR = 0.8, 2.0 if sys.platform == "win32" else 0.1, 5.0  # its clock is coarse
_QUOTA_FILE = Path("/sys/fs/cgroup/cpu.max")

# The words of the board. Those that change at different times are far enough apart to share no cache line.
STATE, ENTRY, ARGUMENTS = range(3)
CLAIMS = 16
HELPER, ASLEEP, BELL, PILLOW, _LEAVE = range(32, 37)  # HELPER is its thread's number, or 0
FREE, HELD, OFFERED, TAKEN, DONE = range(5)  # a STATE

WORD, POINTER = ir.IntType(64), ir.IntType(8).as_pointer()
ENTRY_TYPE = ir.FunctionType(ir.VoidType(), [POINTER])
_INT = ir.IntType(32)
_SYMBOL = "rabble_helper_board"

_memory = np.zeros(64, np.int64)
_board = _memory[-_memory.ctypes.data % 128 // 8 :]
llvmlite.binding.add_symbol(_SYMBOL, _board.ctypes.data)  # by name, since an address could not be cached
_thread: threading.Thread | None = None
_serving = threading.Lock()


@contextlib.contextmanager
def helped() -> Iterator[None]:
    """For a crowd's heaviest work. If that keeps losing its core, a helper only gets in the way."""
    call_helper()
    began, own = time.perf_counter(), time.thread_time()
    yield
    _watch.note(time.perf_counter() - began, time.thread_time() - own)


class _Watch:
    """Clocks may decide this, as a game goes the same with a helper and without."""

    def __init__(self) -> None:
        self.calm_from = -math.inf
        self._seconds = self._own = 0.0

    def note(self, seconds: float, own: float) -> None:
        self._seconds, self._own = self._seconds + seconds, self._own + own
        if self._seconds >= _SAMPLE:
            if self._own < _LEAST_SHARE * self._seconds and _threads_given() is None:
                _board[_LEAVE], self.calm_from = 1, time.perf_counter() + _BUSY_FOR
            self._seconds = self._own = 0.0


_watch = _Watch()


def call_helper() -> None:
    """Start the helper, if there is a core for it. It ends once it has no work."""
    global _thread
    if _serving.locked() or (_thread and _thread.is_alive()) or _threads_allowed() < 2:
        return
    for word in (BELL, PILLOW):
        _board[word] = _board[word] or _held_lock()
    cast(Any, _serve).compile(())  # in this thread, which another's compiling would hold up unseen
    _board[_LEAVE] = 0
    _thread = threading.Thread(target=_help, name="rabble helper", daemon=True)
    with contextlib.suppress(RuntimeError):  # the system has no thread to give
        _thread.start()


@atexit.register
def dismiss_helper() -> None:
    """End it now, and not seconds after its last work."""
    _board[_LEAVE] = 1
    with _serving:
        pass
    if _thread and _thread.is_alive():
        _thread.join()


def check_threads() -> None:
    """Refuse a bad setting as a game is built, and not in the tick when it has grown large."""
    _threads_given()


def _threads_given() -> int | None:
    if not (given := os.environ.get("RABBLE_THREADS", "").strip()):
        return None
    if not (given.isdecimal() and int(given) > 0):
        raise InvalidValueError(f"RABBLE_THREADS: expected a whole number from 1 up, got {given!r:.60}")
    return int(given)


def _threads_allowed() -> float:
    if given := _threads_given():
        return given
    if time.perf_counter() < _watch.calm_from:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _quota(_QUOTA_FILE))


@functools.cache
def _quota(path: Path) -> float:
    """A container may see every core, and be given the time of one."""
    try:
        allowed, period = map(int, path.read_text().split())
    except (OSError, ValueError):  # there is no such file, or it says "max"
        return math.inf
    return allowed / period


def _held_lock() -> int:
    make = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
    acquire = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)
    lock: int = make()
    acquire(("PyThread_acquire_lock", ctypes.pythonapi))(lock, 0)
    return lock


def _help() -> None:
    # Ctrl-C in `start` can leave one on its way that nothing knows of, and two would spoil every result.
    if _serving.acquire(blocking=False):
        try:
            _board[HELPER] = threading.get_ident()
            _serve()
        finally:
            _board[HELPER] = 0
            _serving.release()


def _start_afresh() -> None:
    global _serving
    _board[:], _serving = 0, threading.Lock()


if hasattr(os, "register_at_fork"):  # Python warns of a fork beside a thread
    os.register_at_fork(before=dismiss_helper, after_in_child=_start_afresh)


class Board:
    """Writes the instructions that use the board. All are atomic, and in one order for both threads."""

    def __init__(self, builder: Any) -> None:
        self._builder = builder
        self._start = builder.module.globals.get(_SYMBOL) or ir.GlobalVariable(builder.module, WORD, _SYMBOL)

    def read(self, word: Any) -> Any:
        return self._builder.load_atomic(self._at(word), "seq_cst", 8)

    def swap(self, word: Any, value: Any) -> Any:
        return self._builder.atomic_rmw("xchg", self._at(word), _as_word(value), "seq_cst")

    def add(self, word: Any, value: Any) -> Any:
        """Returns what was there."""
        return self._builder.atomic_rmw("add", self._at(word), value, "seq_cst")

    def replace(self, word: Any, old: Any, new: Any) -> Any:
        """Returns whether `old` was there."""
        pair = self._builder.cmpxchg(self._at(word), _as_word(old), _as_word(new), "seq_cst")
        return self._builder.extract_value(pair, 1)

    def sleep(self, lock: Any, microseconds: Any) -> Any:
        """Returns whether it was woken."""
        arguments = [self._pointer(lock), _as_word(microseconds), _INT(0)]
        return self._builder.icmp_signed(
            "==", self._call("PyThread_acquire_lock_timed", _INT, arguments), _INT(1)
        )

    def ring(self) -> None:
        self._call("PyThread_release_lock", ir.VoidType(), [self._pointer(BELL)])

    def pause(self) -> None:
        """Between two looks at the board, so that a core that is shared goes to whoever has work."""
        machine = llvmlite.binding.get_process_triple().partition("-")[0]
        if machine == "x86_64":
            self._call("llvm.x86.sse2.pause", ir.VoidType(), [])
        elif machine in ("aarch64", "arm64"):
            self._call("llvm.aarch64.isb", ir.VoidType(), [_INT(15)])

    def this_thread(self) -> Any:
        number = self._call("PyThread_get_thread_ident", ir.IntType(8 * ctypes.sizeof(ctypes.c_ulong)), [])
        return self._builder.zext(number, WORD)

    def take_part(self) -> None:
        entry = self._builder.inttoptr(self.read(ENTRY), ENTRY_TYPE.as_pointer())
        self._builder.call(entry, [self._pointer(ARGUMENTS)])

    def _at(self, word: Any) -> Any:
        return self._builder.gep(self._start, [_as_word(word)])

    def _pointer(self, word: Any) -> Any:
        return self._builder.inttoptr(self.read(word), POINTER)

    def _call(self, name: str, result: Any, arguments: list[Any]) -> Any:
        kind = ir.FunctionType(result, [each.type for each in arguments])
        return self._builder.call(cgutils.get_or_insert_function(self._builder.module, kind, name), arguments)


def _as_word(value: Any) -> Any:
    return WORD(value) if isinstance(value, int) else value


if TYPE_CHECKING:

    def _on_board(method: str, *words: int) -> int:
        """Call a method of `Board` from a kernel."""

else:

    @intrinsic(prefer_literal=True)
    def _on_board(_, method, *words):
        if not isinstance(method, types.StringLiteral):
            return None

        def generate(context, builder, signature, values):
            given = cgutils.unpack_tuple(builder, values[1])
            result = getattr(Board(builder), method.literal_value)(*given)
            return WORD(0) if result is None else builder.zext(result, WORD)

        return types.int64(method, types.StarArgTuple.from_types([types.int64] * len(words))), generate


@unlocked_kernel
def _serve() -> None:
    idle = 0
    while idle < _SPINS + _SLEEPS and not _on_board("read", _LEAVE):
        idle += 1
        if _on_board("read", STATE) == OFFERED and _on_board("replace", STATE, OFFERED, TAKEN):
            _on_board("take_part")
            _on_board("swap", STATE, DONE)
            idle = 0
        elif idle < _SPINS:
            _on_board("pause")
        else:
            _on_board("swap", ASLEEP, 1)
            # Whoever clears ASLEEP rings once, and no ring may be left over.
            if _on_board("sleep", BELL, _SLEEP) or (
                not _on_board("swap", ASLEEP, 0) and _on_board("sleep", BELL, -1)
            ):
                idle = 0
