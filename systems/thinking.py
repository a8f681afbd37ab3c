"""Whose turn it is to look and decide."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Think
from rabble.engine import App, Phase, World
from rabble.engine.kernels import kernel


def thinking_plugin(app: App) -> None:
    app.add_system(stagger_thinking, phase=Phase.PERCEPTION, label="thinking")


def stagger_thinking(world: World, dt: float) -> None:
    if thinkers := world.query(Think):
        _mark_due(
            thinkers.rows, world.row_ids, world.array(Think.interval), world.array(Think.due), world.tick, dt
        )


@kernel
def _mark_due(
    rows: NDArray[np.int64],
    ids: NDArray[np.int64],
    interval: NDArray[np.float32],
    due: NDArray[np.bool_],
    tick: int,
    dt: float,
) -> None:
    # The id sets the phase, so units spawned together take turns.
    for row in rows:
        period = np.uint64(max(1, int(interval[row] / dt + 0.5)))
        due[row] = np.uint64(tick + ids[row]) % period == 0
