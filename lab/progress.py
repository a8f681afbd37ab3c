"""What long runs share: a line of progress on standard error, and a plot of their curves."""

import contextlib
import datetime
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from rabble.engine.files import FilePath, replacing, writable
from rabble.lab.extras import require

if TYPE_CHECKING:
    import rich.progress
    from matplotlib.figure import Figure

_SECONDS_BETWEEN_LINES = 10
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class Progress:
    """A live bar on a terminal. In a log, a plain line every ten seconds, and one at the end.

    `done` is what an earlier run finished, which does not count towards the speed.
    """

    def __init__(self, title: str, total: int, *, done: int = 0, shown: bool = True) -> None:
        self._title, self._total, self._shown = title, total, shown
        self._done = self._done_before = done
        self._figures = ""
        self._bar: rich.progress.Progress | None = None
        self._started = self._written = time.monotonic()

    def __enter__(self) -> Self:
        if self._shown:
            self._bar = _live_bar()
        if self._bar:
            self._bar.add_task(self._title, total=self._total, completed=self._done, figures="")
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
        self.note(self._line(ended=True))

    def update(self, done: int, **figures: float | str | None) -> None:
        """Each figure is shown after its name, unless it is None."""
        self._done = done
        self._figures = ", ".join(
            f"{name.replace('_', ' ')} {f'{value:.4g}' if isinstance(value, float) else value}"
            for name, value in figures.items()
            if value is not None
        )
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, figures=self._text(self._left()))
        elif done < self._total and time.monotonic() - self._written >= _SECONDS_BETWEEN_LINES:
            self._written = time.monotonic()
            self.note(self._line(ended=False))

    def note(self, text: str) -> None:
        """A line that stays, above the bar."""
        if self._bar:
            self._bar.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)
        elif self._shown and sys.stderr:
            print(text, file=sys.stderr, flush=True)

    def _left(self) -> str:
        if self._done <= self._done_before:
            return ""
        pace = (time.monotonic() - self._started) / (self._done - self._done_before)
        return f"{_clock(pace * max(self._total - self._done, 0))} left"

    def _text(self, times: str) -> str:
        return ", ".join(filter(None, (times, self._figures)))

    def _line(self, ended: bool) -> str:
        rest = self._text("" if ended else self._left())
        spent = _clock(time.monotonic() - self._started)
        return f"{self._title}: {self._done:,} of {self._total:,} in {spent}{', ' if rest else ''}{rest}"


def _clock(seconds: float) -> str:
    return str(datetime.timedelta(seconds=round(seconds)))


def _live_bar() -> "rich.progress.Progress | None":
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_interactive:
        return None
    return progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=16),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[figures]}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )


def plot_path(path: FilePath) -> Path:
    """Call this before the long work: it refuses a plot that could not be written after it."""
    require("matplotlib", "A plot")
    return writable(path, "plot", _PLOT_SUFFIXES)


@contextlib.contextmanager
def plotting(path: FilePath, size: tuple[float, float] = (8, 4.5)) -> Iterator["Figure"]:
    """A figure that is written whole when the block ends. It needs no display, and its text stays text."""
    target = plot_path(path)
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"text.parse_math": False, "text.usetex": False}):
        figure = Figure(figsize=size, dpi=110, layout="constrained")
        yield figure
        with replacing(target) as file:
            figure.savefig(file, format=target.suffix[1:].lower())


def plot_curves(
    path: FilePath,
    curves: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    x_label: str,
    y_label: str,
    title: str = "",
    target: float | None = None,
    log: bool = False,
) -> None:
    """Each curve is its x and its y values. Points that are not finite are passed over."""
    with plotting(path) as figure:
        axes = figure.subplots()
        lines, names, whole = [], list(curves), True
        for curve in curves.values():
            x, y = (np.asarray(values, float) for values in curve)
            known = np.isfinite(y)
            whole &= bool((x == x.round()).all())
            lines += axes.plot(x[known], y[known], marker="o" if known.sum() <= 30 else "", markersize=3)
        if target is not None:
            lines.append(axes.axhline(target, color="0.4", linestyle="--", linewidth=1))
            names.append("target")
        axes.set(xlabel=x_label, ylabel=y_label, title=title)
        if log:
            axes.set_yscale("log")
        axes.locator_params(axis="x", integer=whole)
        axes.grid(alpha=0.3)
        axes.legend(lines, names)
