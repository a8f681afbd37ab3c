"""Splits the units of a movement class into those that plan on the same grid."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Steering
from rabble.engine import World
from rabble.engine.kernels import inlined, lean_kernel
from rabble.engine.rows import Rows
from rabble.systems.lanes import on_stack
from rabble.systems.navigation.detours import Detours

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
SIZES, SQUEEZE = 256, 1e-3

_GROUPS = 2 * SIZES  # each size of body, and then each again for those who take a detour
_NARROW, _SLACK = np.float32(0.5 + SQUEEZE / 2), np.float32(SQUEEZE)


def travelling_groups(world: World, rows: Rows) -> list[tuple[bool, int, Rows]]:
    """Whether it takes detours, its size of body, and its read-only rows, for each group with a journey."""
    array, found, ordered = world._array, np.empty((_GROUPS, 3), np.int64), np.empty(len(rows), np.int64)
    count = _sort(
        rows, array(Destination.status), array(Steering.radius), array(Destination.detouring),
        len(world.resource(Detours).goals) > 0, ordered, found,
    )  # fmt: skip
    ordered.flags.writeable = False  # as a query's rows are, so that kernels are compiled once
    return [
        (group >= SIZES, group % SIZES, rows if end - start == len(rows) else ordered[start:end])
        for group, start, end in found[:count].tolist()
    ]


@inlined
def _group(radius: np.float32, detours: bool) -> np.uint64:
    size = 1
    if radius > _NARROW:
        size = max(math.ceil(min(radius + radius - _SLACK, np.float32(SIZES - 1))), 2)
    return np.uint64(size + SIZES * detours)


@lean_kernel
def _sort(
    rows: Rows,
    status: NDArray[np.int32],
    radius: NDArray[np.float32],
    detouring: NDArray[np.bool_],
    any_detours: bool,
    ordered: Rows,
    found: Rows,
) -> int:
    """A counting sort. Lists in `found` each group that has a journey, with its start and end."""
    places, travels = on_stack(_GROUPS, np.uint32), on_stack(_GROUPS, np.bool_)
    for group in range(_GROUPS):
        places[group], travels[group] = 0, False
    # Units of one group mostly come in runs, within which the count stays in a register.
    current, run, statuses = np.uint64(0), 0, 0
    for at in range(len(rows) + 1):
        row = np.uint64(rows[min(at, len(rows) - 1)])
        own = _group(radius[row], detouring[row] & any_detours) if at < len(rows) else np.uint64(0)
        if own != current:
            places[current] += run
            travels[current] |= statuses & 1 != 0  # the codes of MOVING and BLOCKED are the odd ones
            current, run, statuses = own, 0, 0
        run, statuses = run + 1, statuses | status[row]
    count = start = largest = 0
    for group in range(_GROUPS):
        members, places[group] = places[group], start
        if travels[group]:
            found[count, 0], found[count, 1], found[count, 2] = group, start, start + members
            count += 1
        start, largest = start + members, max(largest, members)
    for at in range(len(rows) if count and largest < len(rows) else 0):
        row = np.uint64(rows[at])
        own = _group(radius[row], detouring[row] & any_detours)
        if own != current:
            places[current] = run
            current, run = own, places[own]
        ordered[np.uint64(run)] = row
        run += 1
    return count
