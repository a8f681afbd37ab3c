"""How a command ends when it does not succeed."""

import _thread
import contextlib
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from types import TracebackType

DIFFERS = 1
BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141  # what a shell reports for a program that SIGPIPE ended
TERMINATED = 143

_LIBRARIES = "esper glcontext llvmlite moderngl numba numpy PIL pyglet rich typer click pydantic"
_NOT_THE_USERS = sys.stdlib_module_names | {"rabble", *_LIBRARIES.split()}


class Terminated(KeyboardInterrupt):
    """SIGTERM, which ends a command as Ctrl-C does: with its files written."""


class _Interrupts:
    """Raises Ctrl-C or SIGTERM again and again until the command ends.

    One raise is not enough. Python drops an error that lands in a callback from C, of which numba's compiler
    makes many, and numpy drops any that lands while it looks up an attribute.
    """

    def __init__(self) -> None:
        self._first: type[KeyboardInterrupt] | None = None
        self._ended = threading.Event()

    def handle(self, number: int, _: object) -> None:
        if self._first is None:
            self._first = KeyboardInterrupt if number == signal.SIGINT else Terminated
            threading.Thread(target=self._repeat, daemon=True).start()
        # Only a second Ctrl-C cuts the cleaning up short. `timeout` sends SIGTERM twice.
        if not self._ended.is_set() and (number == signal.SIGINT or not _interrupt_behind(sys.exception())):
            raise self._first

    def _repeat(self) -> None:
        while not self._ended.wait(0.05):
            _thread.interrupt_main(signal.SIGTERM)

    @contextlib.contextmanager
    def insisting(self) -> Iterator[None]:
        hook = sys.unraisablehook
        numbers = [signal.SIGTERM]
        if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as it is in a background job
            numbers.append(signal.SIGINT)
        handlers = {number: signal.signal(number, self.handle) for number in numbers}
        sys.unraisablehook = lambda lost: None if issubclass(lost.exc_type, KeyboardInterrupt) else hook(lost)
        try:
            yield
        finally:
            self._ended.set()
            sys.unraisablehook = hook
            for number, handler in handlers.items():
                signal.signal(number, handler or signal.SIG_DFL)


@contextlib.contextmanager
def clean_exits(culprit: str = "a plugin") -> Iterator[None]:
    """End quietly on Ctrl-C or a closed pipe, and briefly on a user's error. Our own keep their traceback."""
    try:
        with _Interrupts().insisting():
            yield
    except BrokenPipeError:
        discard_output(1, 2)
        sys.exit(PIPE_CLOSED)
    except (Exception, KeyboardInterrupt) as error:
        if interrupt := _interrupt_behind(error):
            sys.exit(TERMINATED if isinstance(interrupt, Terminated) else INTERRUPTED)
        if (message := _explanation(error, culprit)) is None:
            raise
        print("rabble: error:", printable(message, keep="\n\t"), file=sys.stderr)
        sys.exit(BAD_INPUT)


def printable(text: str, keep: str = "") -> str:
    """`text` with its control characters spelled out, so that words from a file cannot steer a terminal."""
    return "".join(each if each.isprintable() or each in keep else ascii(each)[1:-1] for each in text)


def discard_output(*descriptors: int) -> None:
    """Python flushes its streams as it exits, and would complain of a broken one again."""
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        for descriptor in descriptors:
            os.dup2(nowhere.fileno(), descriptor)


def _users_frames(error: BaseException) -> list[TracebackType]:
    """The steps of an error's traceback that lie in a plugin's code, outermost first."""
    found, step = [], error.__traceback__
    while step is not None:
        if str(step.tb_frame.f_globals.get("__name__", "rabble")).partition(".")[0] not in _NOT_THE_USERS:
            found.append(step)
        step = step.tb_next
    return found


def is_from_users_code(error: BaseException) -> bool:
    return bool(_users_frames(error))


def _explanation(error: BaseException, culprit: str) -> str | None:
    from rabble.engine.errors import RabbleError

    frames = _users_frames(error)
    if isinstance(error, RabbleError):
        calls = [f"Called from {at.tb_frame.f_code.co_filename}, line {at.tb_lineno}." for at in frames]
        return "\n  ".join([str(error), *getattr(error, "__notes__", ()), *calls[-1:]])
    if frames:
        report = traceback.format_exception(type(error), error, frames[0])
        return f"{culprit} raised {type(error).__name__}.\n{''.join(report).rstrip()}"
    return None


def comes_from_interrupt(error: BaseException) -> bool:
    return _interrupt_behind(error) is not None


def _interrupt_behind(error: BaseException | None) -> BaseException | None:
    # Inside a kernel or an import of a C module, Ctrl-C surfaces as the cause of some other error.
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error
