"""From a column of entity ids to their rows, in one pass."""

import numpy as np

from rabble.engine import Column, World
from rabble.engine.kernels import lean_kernel
from rabble.engine.rows import Ids, Rows


def rows_named(world: World, column: Column[int], rows: Rows) -> Rows:
    """`world.rows(world.array(column).take(rows))`, for a query's rows."""
    if (row_of_id := world._table.flat()) is None:
        return world.rows(world._array(column).take(rows))
    found = np.empty(len(rows), np.int64)
    _look_up(rows, world._array(column), row_of_id, found)
    return found


@lean_kernel
def _look_up(rows: Rows, ids: Ids, row_of_id: Rows, found: Rows) -> None:
    last = np.uint64(len(row_of_id) - 1)
    for place in range(len(rows)):
        found[place] = row_of_id[min(np.uint64(ids[np.uint64(rows[place])]), last)]
