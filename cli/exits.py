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
_NOT_THE_USERS = sys.stdlib_module_names | {"rabble", "__main__", *_LIBRARIES.split()}


class Terminated(KeyboardInterrupt):
    """SIGTERM, which ends a command as Ctrl-C does: with its files written."""


def _terminate(*_: object) -> None:
    if not _interrupt_behind(sys.exception()):  # `timeout` sends it twice
        raise Terminated


@contextlib.contextmanager
def clean_exits() -> Iterator[None]:
    """End quietly on Ctrl-C or a closed pipe, and briefly on a user's error. Our own keep their traceback."""
    previous_hook = sys.unraisablehook

    def repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
        # Python drops a Ctrl-C that lands in a callback from C, and numba's compiler makes many.
        if issubclass(lost.exc_type, KeyboardInterrupt):
            number = signal.SIGTERM if lost.exc_type is Terminated else signal.SIGINT
            threading.Timer(0.02, _thread.interrupt_main, [number]).start()
        else:
            previous_hook(lost)

    sys.unraisablehook = repeat_lost_interrupt
    previous_handler = signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    except BrokenPipeError:
        discard_output(1, 2)
        sys.exit(PIPE_CLOSED)
    except (Exception, KeyboardInterrupt) as error:
        if interrupt := _interrupt_behind(error):
            sys.exit(TERMINATED if isinstance(interrupt, Terminated) else INTERRUPTED)
        if (message := _explanation(error)) is None:
            raise
        print("rabble: error:", printable(message, keep="\n\t"), file=sys.stderr)
        sys.exit(BAD_INPUT)
    finally:
        sys.unraisablehook = previous_hook
        signal.signal(signal.SIGTERM, previous_handler or signal.SIG_DFL)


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


def _explanation(error: BaseException) -> str | None:
    from rabble.engine.errors import RabbleError

    frames = _users_frames(error)
    if isinstance(error, RabbleError):
        calls = [f"Called from {at.tb_frame.f_code.co_filename}, line {at.tb_lineno}." for at in frames]
        return "\n  ".join([str(error), *getattr(error, "__notes__", ()), *calls[-1:]])
    if frames:
        report = traceback.format_exception(type(error), error, frames[0])
        return f"a plugin raised {type(error).__name__}.\n{''.join(report).rstrip()}"
    return None


def comes_from_interrupt(error: BaseException) -> bool:
    return _interrupt_behind(error) is not None


def _interrupt_behind(error: BaseException | None) -> BaseException | None:
    # Inside a kernel or an import of a C module, Ctrl-C surfaces as the cause of some other error.
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error
