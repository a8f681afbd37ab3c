"""The k-d tree behind SpatialIndex. Its size depends on the number of points, never on their spread."""

import math
from collections.abc import Callable
from typing import cast

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

LEAF_SIZE = 24
# The columns of `nodes`. A node holds points[START:END]; its children are CHILD and CHILD + 1 (0: a leaf).
START, END, CHILD, LOWEST_ID = range(4)

# numba compiles a helper again for each literal and each width of integer that it is given.
_int64 = cast(Callable[[object], int], np.int64)


@lean_kernel
def build(points: Floats, ids: Ints, nodes: Ints, boxes: Floats, spare: Floats, spare_ids: Ints) -> int:
    """Reorder `points` and `ids`, which come in id order, into a tree. Returns the number of nodes."""
    nodes[0, START] = 0
    nodes[0, END] = len(ids)
    node, count = 0, 1
    while node < count:
        start, end = nodes[node, START], nodes[node, END]
        left = top = math.inf
        right = bottom = -math.inf
        for i in range(start, end):
            left, right = min(left, points[i, 0]), max(right, points[i, 0])
            top, bottom = min(top, points[i, 1]), max(bottom, points[i, 1])
        boxes[node, 0], boxes[node, 1], boxes[node, 2], boxes[node, 3] = left, top, right, bottom
        nodes[node, LOWEST_ID] = ids[start]  # splitting is stable
        nodes[node, CHILD] = 0
        if end - start > LEAF_SIZE:
            axis = 0 if right - left >= bottom - top else 1
            cut = (boxes[node, axis] + boxes[node, axis + 2]) / 2
            split, moved = start, 0
            for i in range(start, end):
                # Write to both sides and advance one: there is no branch to mispredict.
                x, y, entity, low = points[i, 0], points[i, 1], ids[i], points[i, axis] < cut
                points[split, 0], points[split, 1], ids[split] = x, y, entity
                spare[moved, 0], spare[moved, 1], spare_ids[moved] = x, y, entity
                split += low
                moved += not low
            for i in range(moved):
                points[split + i, 0], points[split + i, 1] = spare[i, 0], spare[i, 1]
                ids[split + i] = spare_ids[i]
            if split == start:  # all on one spot: split by id, so that a search can still stop early
                split = (start + end) // 2
            nodes[node, CHILD] = count
            nodes[count, START], nodes[count, END] = start, split
            nodes[count + 1, START], nodes[count + 1, END] = split, end
            count += 2
        node += 1
    return count


@inlined
def _gap(boxes: Floats, node: int, left: float, top: float, right: float, bottom: float) -> float:
    dx = max(boxes[node, 0] - right, left - boxes[node, 2], 0.0)
    dy = max(boxes[node, 1] - bottom, top - boxes[node, 3], 0.0)
    return math.sqrt(dx * dx + dy * dy)


@inlined
def _before(distance: float, entity: int, other_distance: float, other: int) -> bool:
    return distance < other_distance or (distance == other_distance and entity < other)


@lean_kernel
def _sink(distances: Floats, ids: Ints, base: int, size: int, at: int, distance: float, entity: int) -> None:
    """Put a match in place `at` of the heap that starts at `base`, whose root is the worst match."""
    while 2 * at + 1 < size:
        child = base + 2 * at + 1
        if 2 * at + 2 < size and _before(distances[child], ids[child], distances[child + 1], ids[child + 1]):
            child += 1
        if _before(distances[child], ids[child], distance, entity):
            break
        distances[base + at], ids[base + at] = distances[child], ids[child]
        at = child - base
    distances[base + at], ids[base + at] = distance, entity


@lean_kernel
def search(
    points: Floats,
    ids: Ints,
    nodes: Ints,
    boxes: Floats,
    lows: Floats,
    highs: Floats,
    reaches: Floats,
    most: int,
    first: int,
    stack: Ints,
    offsets: Ints,
    found: Ints,
    distances: Floats,
) -> int:
    """For each query box from `first` on, list the `most` points nearest to it and within its reach.

    A query about a point is a box of no size; a query about a box has no reach. Returns the first query
    left unanswered because `found` might overflow.
    """
    for query in range(first, len(lows)):
        base = offsets[query]
        if base + most > len(found):
            return query
        left, top, right, bottom = lows[query, 0], lows[query, 1], highs[query, 0], highs[query, 1]
        worst, worst_id = reaches[query], np.iinfo(np.int64).max
        size, depth = _int64(0), 1
        stack[0] = 0
        while depth > 0:
            depth -= 1
            node = stack[depth]
            if _before(worst, worst_id, _gap(boxes, node, left, top, right, bottom), nodes[node, LOWEST_ID]):
                continue
            child = nodes[node, CHILD]
            if child != 0:
                gap = _gap(boxes, child, left, top, right, bottom)
                second_is_nearer = _gap(boxes, child + 1, left, top, right, bottom) < gap
                stack[depth], stack[depth + 1] = child + 1 - second_is_nearer, child + second_is_nearer
                depth += 2
                continue
            for i in range(nodes[node, START], nodes[node, END]):
                dx = max(points[i, 0] - right, left - points[i, 0], 0.0)
                dy = max(points[i, 1] - bottom, top - points[i, 1], 0.0)
                distance = math.sqrt(dx * dx + dy * dy)
                if _before(worst, worst_id, distance, ids[i]):
                    continue
                if size == most:
                    _sink(distances, found, base, size, _int64(0), distance, ids[i])
                else:
                    at = size
                    while at > 0:
                        parent = base + (at - 1) // 2
                        if _before(distance, ids[i], distances[parent], found[parent]):
                            break
                        distances[base + at], found[base + at] = distances[parent], found[parent]
                        at = parent - base
                    distances[base + at], found[base + at] = distance, ids[i]
                    size += 1
                if size == most:
                    worst, worst_id = distances[base], found[base]
        for last in range(size - 1, 0, -1):
            distance, entity = distances[base + last], found[base + last]
            distances[base + last], found[base + last] = distances[base], found[base]
            _sink(distances, found, base, last, _int64(0), distance, entity)
        offsets[query + 1] = base + size
    return len(lows)
