"""Draws estimates with their intervals."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rabble.engine import InvalidValueError
from rabble.engine.files import FilePath
from rabble.lab.progress import plotting
from rabble.lab.sweeps.estimates import Estimate
from rabble.lab.sweeps.tables import printable, short_names, shown, varying

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rabble.lab.sweeps.results import Point

MOST_PANELS = 24
_MARKERS = "osD^v"


def plot_points(path: FilePath, points: Sequence["Point"], confidence: float) -> None:
    metrics = list(points[0].metrics)[:MOST_PANELS]
    if not metrics:
        raise InvalidValueError(f"There is nothing to plot in {path}: no run has reported a metric.")
    along, *others = varying(points) or [""]
    x_label, *other_labels = short_names([along, *others])
    held = [point.values.get(along, "") for point in points]
    is_numeric = all(type(each) in (int, float) and math.isfinite(each) for each in held)
    labels = list(dict.fromkeys(map(shown, held)))
    series: dict[str, list[tuple[float, Point]]] = {}
    for value, point in zip(held, points, strict=True):
        name = ", ".join(
            f"{label} = {shown(point.values.get(each))}"
            for label, each in zip(other_labels, others, strict=True)
        )
        series.setdefault(name, []).append((value if is_numeric else labels.index(shown(value)), point))
    columns = min(len(metrics), 2 if len(metrics) == 4 else 3)
    rows = math.ceil(len(metrics) / columns)
    with plotting(
        path, (max(4.6 * columns, 7), 3.4 * rows + 0.6 + 0.25 * math.ceil(len(series) / 3))
    ) as figure:
        for place, metric in enumerate(metrics):
            axes = figure.add_subplot(rows, columns, place + 1)
            lines = []
            for number, line in enumerate(series.values()):
                aside = 0 if is_numeric else 0.6 * ((number + 0.5) / len(series) - 0.5)
                marks = [(x + aside, at.metrics[metric]) for x, at in sorted(line, key=lambda pair: pair[0])]
                style = {"marker": _MARKERS[number % len(_MARKERS)], "linestyle": "-" if is_numeric else ""}
                lines.append(draw_estimates(axes, marks, **style))
            finish(axes, x_label, metric, points[0].metrics[metric].is_rate)
            if not is_numeric:
                slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if sum(map(len, labels)) > 36 else {}
                axes.set_xticks(range(len(labels)), [f"{each:.40}" for each in labels], **slant)
                axes.set_xlim(-0.5, len(labels) - 0.5)
        if others:
            figure.legend(
                lines,
                list(series),
                loc="outside lower center",
                ncols=3 if len(others) == 1 else 2,
                frameon=False,
            )
        figure.suptitle(f"Bars are {confidence * 100:g}% confidence intervals", fontsize="small", color="0.4")


def draw_estimates(axes: "Axes", marks: Sequence[tuple[float, Estimate]], **style: Any) -> Any:
    known = [(x, each.value, each) for x, each in marks if each.value is not None]
    below = [0 if each.low is None else max(y - each.low, 0) for _, y, each in known]
    above = [0 if each.high is None else max(each.high - y, 0) for _, y, each in known]
    xs, ys = [x for x, *_ in known], [y for _, y, _ in known]
    return axes.errorbar(xs, ys, yerr=[below, above], capsize=3, markersize=5, elinewidth=1, **style)


def finish(axes: "Axes", x_label: str, metric: str, is_rate: bool) -> None:
    from matplotlib.ticker import PercentFormatter

    axes.set(xlabel=x_label, title=printable(metric))
    axes.grid(alpha=0.3)
    if is_rate:
        axes.set_ylim(-0.04, 1.04)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
