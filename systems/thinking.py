"""Whose turn it is to look and decide."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Think
from rabble.engine import App, Phase, World
from rabble.engine.kernels import lean_kernel

__all__ = ["thinking_plugin"]

_INTERVAL, _DUE = Think.interval, Think.due


def thinking_plugin(app: App) -> None:
    """Set `Think.due` once in each unit's interval, spreading the units over its ticks."""
    app.add_system(stagger_thinking, phase=Phase.PERCEPTION, label="thinking")


def stagger_thinking(world: World, dt: float) -> None:
    store = world._stores[Think]
    if store.count:
        _mark_due(
            store.present, world._table.ids, store.arrays[_INTERVAL], store.arrays[_DUE], world._tick, dt
        )


@lean_kernel
def _mark_due(
    thinkers: NDArray[np.bool_],
    ids: NDArray[np.int64],
    interval: NDArray[np.float32],
    due: NDArray[np.bool_],
    tick: int,
    dt: float,
) -> None:
    # The id sets the phase, so units spawned together take turns.
    seconds, period = 0.0, np.uint64(1)
    for row in range(len(thinkers)):
        if not thinkers[row]:
            continue
        if interval[row] != seconds:
            seconds = interval[row]
            period = np.uint64(max(1, int(seconds / dt + 0.5)))
        due[row] = period == 1 or np.uint64(tick + ids[row]) % period == 0
