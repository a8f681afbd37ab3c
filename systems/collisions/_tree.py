"""The broad phase: shapes gathered from columns, and a tree of boxes round them.

The tree is a radix tree on Morton keys, stored depth first with a link past each subtree, so that a search
needs no stack. Each class of size has a subtree of its own: a huge shape swells no small one's box.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

Doubles = NDArray[np.float64]
Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

# A row of `shapes`: a circle has no half sides, and a box no radius.
X, Y, HALF_X, HALF_Y, RADIUS, COS, SIN, FROM_X, FROM_Y = range(9)
# A row of `tags`. PATH is its row of `bends`, or -1.
ENTITY, FAMILY, KIND, MASK, PATH = range(5)
# A row of `links`. ITEM is -1 for a branch.
SKIP, ITEM, BITS = range(3)

USUAL_RADIUS = 0.5
ITEM_BITS, AXIS_BITS = 24, 18  # of a key, under two for the class of size


@lean_kernel
def gather(
    rows: Ints,
    xy: Floats,
    radius: Floats,
    size: Floats,
    angle: Floats,
    turns: Flags,
    has_facing: Flags,
    facing: Floats,
    has_body: Flags,
    body_radius: Floats,
    shapes: Doubles,
) -> None:
    for i in range(len(rows)):
        row = rows[i]
        shapes[i, X] = shapes[i, FROM_X] = xy[row, 0]
        shapes[i, Y] = shapes[i, FROM_Y] = xy[row, 1]
        shapes[i, HALF_X], shapes[i, HALF_Y] = 0.5 * size[row, 0], 0.5 * size[row, 1]
        if size[row, 0] + size[row, 1] > 0:
            turn = np.float64(angle[row]) + (facing[row] if turns[row] and has_facing[row] else 0.0)
            shapes[i, RADIUS], shapes[i, COS], shapes[i, SIN] = 0.0, math.cos(turn), math.sin(turn)
        else:
            usual = body_radius[row] if has_body[row] else USUAL_RADIUS
            shapes[i, RADIUS] = radius[row] if radius[row] > 0 else usual
            shapes[i, COS], shapes[i, SIN] = 1.0, 0.0


@inlined
def _spread(value: int) -> int:
    value = (value | value << 16) & 0x0000FFFF0000FFFF
    value = (value | value << 8) & 0x00FF00FF00FF00FF
    value = (value | value << 4) & 0x0F0F0F0F0F0F0F0F
    value = (value | value << 2) & 0x3333333333333333
    return (value | value << 1) & 0x5555555555555555


@lean_kernel
def make_keys(shapes: Doubles, keys: Ints) -> None:
    left = top = math.inf
    right = bottom = -math.inf
    for i in range(len(keys)):
        left, right = min(left, shapes[i, X]), max(right, shapes[i, X])
        top, bottom = min(top, shapes[i, Y]), max(bottom, shapes[i, Y])
    most = (1 << AXIS_BITS) - 1
    scale = most / max(right - left, bottom - top, 1e-9)
    for i in range(len(keys)):
        column, row = int((shapes[i, X] - left) * scale) & most, int((shapes[i, Y] - top) * scale) & most
        reach = shapes[i, RADIUS] + max(shapes[i, HALF_X], shapes[i, HALF_Y])
        size = int(reach > 3.0) + int(reach > 24.0) + int(reach > 192.0)
        keys[i] = (size << 2 * AXIS_BITS | _spread(row) << 1 | _spread(column)) << ITEM_BITS | i


@lean_kernel
def link(keys: Ints, links: Ints) -> None:
    """From sorted keys. Until a node's turn comes, its ITEM is the place of its first key."""
    links[0, SKIP], links[0, ITEM] = len(links), 0
    for node in range(len(links)):
        skip, first = links[node, SKIP], links[node, ITEM]
        last = first + (skip - node) // 2
        if first == last:
            links[node, ITEM] = keys[first] & ((1 << ITEM_BITS) - 1)
            continue
        # The last key that agrees with the first in the highest bit in which any differ.
        low, span, edge = first, last - first, keys[last]
        while span > 1:
            half = span >> 1
            low += half if keys[low + half] ^ keys[first] < keys[low + half] ^ edge else 0
            span -= half
        second = node + 2 * (low - first + 1)
        links[node, ITEM] = -1
        links[node + 1, SKIP], links[node + 1, ITEM] = second, first
        links[second, SKIP], links[second, ITEM] = skip, low + 1


@lean_kernel
def fit(shapes: Doubles, tags: Ints, bends: Doubles, pads: Doubles, links: Ints, bounds: Doubles) -> None:
    """Give each node the box round all that its shapes pass over in the tick, and their kinds as bits."""
    for node in range(len(links) - 1, -1, -1):
        i = links[node, ITEM]
        if i < 0:
            first, second = node + 1, links[node + 1, SKIP]
            links[node, BITS] = links[first, BITS] | links[second, BITS]
            for side in range(2):
                bounds[node, side] = min(bounds[first, side], bounds[second, side])
                bounds[node, side + 2] = max(bounds[first, side + 2], bounds[second, side + 2])
            continue
        links[node, BITS] = 1 << (tags[i, KIND] & 63)
        cos, sin, path = abs(shapes[i, COS]), abs(shapes[i, SIN]), tags[i, PATH]
        for side in range(2):
            reach = shapes[i, HALF_X + side] * cos + shapes[i, HALF_Y - side] * sin + shapes[i, RADIUS]
            low = min(shapes[i, X + side], shapes[i, FROM_X + side])
            high = max(shapes[i, X + side], shapes[i, FROM_X + side])
            for bend in range(bends.shape[1] if path >= 0 else 0):
                if bends[path, bend, 0] < 1:
                    low, high = min(low, bends[path, bend, 1 + side]), max(high, bends[path, bend, 1 + side])
            bounds[node, side], bounds[node, side + 2] = low - reach - pads[i], high + reach + pads[i]
