"""Watches numba's compiler: to show that a first launch is at work, and to keep it out of timings."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import event

from rabble.cli.compile_ahead import compiling_ahead
from rabble.cli.output import say

_HEADING = "Compiling kernels. They are kept on disk, so later launches skip this."
_HEADING_WITHOUT_CACHE = "Compiling kernels. No folder can keep them: set NUMBA_CACHE_DIR to one that can."


class _Outermost(event.Listener):  # type: ignore[misc]
    """Compiling one function compiles those it calls. This hears of the outermost only."""

    _depth = 0

    def on_start(self, heard: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self.begin(heard.data)

    def on_end(self, heard: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.finish()

    def begin(self, details: Any) -> None:
        pass

    def finish(self) -> None:
        pass


class _Progress(_Outermost):
    """A live line on a terminal; elsewhere one plain line for each source file."""

    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        self.count = 0
        self._cleanup = cleanup
        self._live: Any = None
        self._modules: set[str] = set()

    def begin(self, details: Any) -> None:
        dispatcher = details["dispatcher"]
        is_kept = dispatcher.stats.cache_path is not None
        if not is_kept and not dispatcher.py_func.__module__.startswith("rabble."):
            return  # numba's own or a plugin's, compiled at every launch
        module = dispatcher.py_func.__module__.removeprefix("rabble.")
        if self.count == 0:
            if is_kept and module.startswith("systems.navigation"):  # so steering's turn is still far off
                self._cleanup.enter_context(compiling_ahead())
            say(_HEADING if is_kept else _HEADING_WITHOUT_CACHE)
            self._start_live_line()
        self.count += 1
        if self._live:
            description = f"kernel {self.count}: {module}.{dispatcher.py_func.__name__}"
            self._live.update(self._live.task_ids[0], description=description)
        elif module not in self._modules:
            self._modules.add(module)
            say(f"  {module}")

    def _start_live_line(self) -> None:
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        console = Console(stderr=True)
        if console.is_interactive:
            columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
            live = Progress(*columns, console=console, transient=True, redirect_stdout=False)
            live.add_task("", total=None)
            self._live = self._cleanup.enter_context(live)


@contextlib.contextmanager
def compile_progress() -> Iterator[None]:
    """Show on standard error which kernels compile within the block. Silent when all come from disk."""
    started = time.perf_counter()
    with contextlib.ExitStack() as cleanup:
        progress = _Progress(cleanup)
        with event.install_listener("numba:compile", progress):
            yield
    if progress.count:
        kernels = "1 kernel" if progress.count == 1 else f"{progress.count} kernels"
        say(f"Compiled {kernels} in {time.perf_counter() - started:.0f} s.")


@contextlib.contextmanager
def noting_compiles() -> Iterator[Callable[[], bool]]:
    """Gives a function that tells whether any kernel that is kept on disk has had to be compiled."""
    with event.install_recorder("numba:compile") as heard:
        yield lambda: any(each.data["dispatcher"].stats.cache_path for _, each in heard.buffer)


class CompilerClock(_Outermost):
    """Notes when numba compiles a function or loads one from disk."""

    def __init__(self) -> None:
        self._began = 0.0
        self._spans: list[tuple[float, float]] = []

    def begin(self, details: Any) -> None:
        self._began = time.perf_counter()

    def finish(self) -> None:
        self._spans.append((self._began, time.perf_counter()))

    def take_within_last(self, seconds: float) -> float:
        """How much of the last `seconds` went to the compiler. What is taken is forgotten."""
        since = time.perf_counter() - seconds
        spans, self._spans = self._spans, []
        return sum(end - start for start, end in spans if end > since)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with event.install_listener("numba:compiler_lock", self):
            yield
