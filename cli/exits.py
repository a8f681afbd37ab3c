"""How a command ends when it does not succeed."""

import _thread
import contextlib
import sys
import threading
import traceback
from collections.abc import Iterator

BAD_INPUT = 2
INTERRUPTED = 130

_NOT_THE_USERS = sys.stdlib_module_names | {"rabble", "typer", "click", "esper", "pyglet", "__main__"}


@contextlib.contextmanager
def clean_exits() -> Iterator[None]:
    """Turn a RabbleError into its message and Ctrl-C into a quiet end. All else keeps its traceback."""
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
    except (Exception, KeyboardInterrupt) as error:
        if _comes_from_interrupt(error):
            sys.exit(INTERRUPTED)
        from rabble.engine.errors import RabbleError

        if not isinstance(error, RabbleError):
            raise
        lines = [f"rabble: error: {error}", *getattr(error, "__notes__", ()), *_place_in_user_code(error)]
        print("\n  ".join(lines), file=sys.stderr)
        sys.exit(BAD_INPUT)
    finally:
        sys.unraisablehook = previous_hook


def _comes_from_interrupt(error: BaseException | None) -> bool:
    # Inside a kernel or an import of a C module, Ctrl-C surfaces as the cause of some other error.
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def _place_in_user_code(error: BaseException) -> list[str]:
    """The line of a plugin that made the refused call, if one did."""
    places = [
        f"called from {frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "rabble").partition(".")[0] not in _NOT_THE_USERS
    ]
    return places[-1:]
