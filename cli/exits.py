"""How a command ends when it does not succeed."""

import _thread
import contextlib
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from types import TracebackType

BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141  # what a shell reports for a program that SIGPIPE ended

_LIBRARIES = "esper glcontext llvmlite moderngl numba numpy PIL pyglet rich typer click pydantic"
_NOT_THE_USERS = sys.stdlib_module_names | {"rabble", "__main__", *_LIBRARIES.split()}


@contextlib.contextmanager
def clean_exits() -> Iterator[None]:
    """End quietly on Ctrl-C or a closed pipe, and briefly on a user's error. Our own keep their traceback."""
    previous_hook = sys.unraisablehook

    def repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
        # Python drops a Ctrl-C that lands in a callback from C, and numba's compiler makes many.
        if issubclass(lost.exc_type, KeyboardInterrupt):
            threading.Timer(0.02, _thread.interrupt_main).start()
        else:
            previous_hook(lost)

    sys.unraisablehook = repeat_lost_interrupt
    try:
        yield
    except BrokenPipeError:
        discard_output(1, 2)
        sys.exit(PIPE_CLOSED)
    except (Exception, KeyboardInterrupt) as error:
        if _comes_from_interrupt(error):
            sys.exit(INTERRUPTED)
        if (message := _explanation(error)) is None:
            raise
        print(f"rabble: error: {message}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    finally:
        sys.unraisablehook = previous_hook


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


def _comes_from_interrupt(error: BaseException | None) -> bool:
    # Inside a kernel or an import of a C module, Ctrl-C surfaces as the cause of some other error.
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None
