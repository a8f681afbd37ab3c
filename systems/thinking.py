"""Whose turn it is to look and decide."""

import operator

import numpy as np
from numpy.typing import NDArray

from rabble.components import Think
from rabble.engine import App, Phase, World
from rabble.engine.kernels import lean_kernel

__all__ = ["thinking_plugin"]

_COLUMNS = operator.itemgetter(Think.interval, Think.group_size, Think.due)


def thinking_plugin(app: App) -> None:
    """Set `Think.due` once in each unit's interval, spreading the units over its ticks."""
    app.add_system(stagger_thinking, phase=Phase.PERCEPTION, label="thinking")


def stagger_thinking(world: World, dt: float) -> None:
    store = world._stores[Think]
    if store.count:
        interval, group_size, due = _COLUMNS(store.arrays)
        _mark_due(store.present, world._table.ids, interval, group_size, due, world._tick, dt)


@lean_kernel
def _mark_due(
    thinkers: NDArray[np.bool_],
    ids: NDArray[np.int64],
    interval: NDArray[np.float32],
    group_size: NDArray[np.int16],
    due: NDArray[np.bool_],
    tick: int,
    dt: float,
) -> None:
    # The id sets the phase, so units spawned together take turns.
    seconds, period, run, run_end, is_due = 0.0, np.uint64(1), 1, 0, True
    for row in range(len(thinkers)):
        if not thinkers[row]:
            continue
        if interval[row] != seconds or group_size[row] != run:
            seconds, run, run_end = interval[row], group_size[row], 0
            period = np.uint64(max(1, int(seconds / dt + 0.5)))
        if ids[row] >= run_end:
            phase = ids[row] // run if run > 1 else ids[row]
            run_end, is_due = (phase + 1) * run, period == 1 or np.uint64(tick + phase) % period == 0
        due[row] = is_due
