"""Sorts everyone who can be seen into square buckets, afresh on each tick.

The table of buckets wraps round, so its size never depends on how far apart the entities are: those a
whole table apart share a bucket, and the test of distance tells them apart. The layout changes how fast
sight is, never what it sees.
"""

import math
from collections.abc import Callable
from typing import cast

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

Bools = NDArray[np.bool_]
Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

SHARED_BIT = 63  # in a mask of sides, it stands for this side and all later ones
FARTHEST_BUCKET = 2.0**50
_BUCKETS_PER_RANGE = 2.5
_SAMPLES = 16
_CROWDED = 32  # entities in the average bucket

# numba compiles a helper again for each literal and each width of integer that it is given.
_int64 = cast(Callable[[object], int], np.int64)


@inlined
def _bucket(scaled: float) -> int:
    return math.floor(min(max(scaled, -FARTHEST_BUCKET), FARTHEST_BUCKET))


@lean_kernel
def roll_call(
    placed: Bools, sided: Bools, sighted: Bools, facing: Bools, thinking: Bools, due: Bools, everyone: Longs,
    lookers: Longs,
) -> tuple[int, int]:  # fmt: skip
    """List the rows that can be seen, and those that look on this tick. Returns the two counts."""
    count = looking = 0
    for row in range(len(placed)):
        if placed[row] & sided[row]:
            everyone[np.uint64(count)] = lookers[np.uint64(looking)] = row
            count += 1
            looking += sighted[row] & facing[row] & thinking[row] & due[row]
    return count, looking


@lean_kernel
def fill_buckets(
    rows: Longs,
    xy: Floats,
    factions: Ints,
    listed: Longs,
    side_of: Ints,
    lookers: Longs,
    ranges: Floats,
    starts: Ints,
    masks: NDArray[np.int64],
    places: Floats,
    members: Ints,
) -> tuple[float, int, int, int, int, int, int]:
    """Sort `rows` by bucket: their `places`, and `members` of (row, side, unused).

    Bucket b holds those from `starts[b]` to `starts[b + 1]`, and `masks[b]` has the bit of each one's side.
    `side_of` gets the side of each faction's code: those `listed` come first, then others as they are met.
    Returns buckets per unit of length, the table's width and height, and the bounds of the buckets in use.
    """
    left = top = math.inf
    right = bottom = -math.inf
    for i in range(len(rows)):
        row = np.uint32(rows[i])
        px, py = np.float64(xy[row, 0]), np.float64(xy[row, 1])
        left, right, top, bottom = min(left, px), max(right, px), min(top, py), max(bottom, py)

    sides = len(listed)
    for code in range(len(side_of)):
        side_of[code] = -1
    for side in range(sides):
        side_of[listed[side]] = side
    # A geometric mean, so that one all-seeing tower does not coarsen the buckets for a whole army.
    usual_range = 1.0
    for sample in range(_SAMPLES):
        usual_range *= max(np.float64(ranges[lookers[sample * len(lookers) // _SAMPLES]]), 1.0)
    usual_range **= 1 / _SAMPLES

    # A power of two, so that scaling rounds nothing.
    scale = 2.0**20
    while scale * usual_range > _BUCKETS_PER_RANGE * math.sqrt(2.0) and scale > 2.0**-60:
        scale /= 2
    wide, high = right - left, bottom - top
    while len(rows) > _CROWDED * (wide * scale + 1) * (high * scale + 1) and scale < 2.0**20:
        scale *= 2
    x0, x1 = _bucket(left * scale), _bucket(right * scale)
    y0, y1 = _bucket(top * scale), _bucket(bottom * scale)
    width = height = 1
    while width * height < len(masks):
        if width <= x1 - x0 and (width <= height or height > y1 - y0):
            width *= 2
        elif height <= y1 - y0:
            height *= 2
        else:
            break

    for bucket in range(width * height):
        starts[bucket] = 0
        masks[bucket] = 0
    for i in range(len(rows)):
        row = np.uint32(rows[i])
        x, y = _bucket(xy[row, 0] * scale), _bucket(xy[row, 1] * scale)
        home = np.uint32((y & (height - 1)) * width + (x & (width - 1)))
        members[i, 2] = home
        starts[home] += 1
    for bucket in range(1, width * height):
        starts[bucket] += starts[bucket - 1]
    starts[width * height] = len(rows)
    for i in range(len(rows)):
        row, home = np.uint32(rows[i]), np.uint32(members[i, 2])
        faction = np.uint32(factions[row])
        if side_of[faction] < 0:
            side_of[faction] = sides
            sides += 1
        side = _int64(side_of[faction])
        masks[home] |= 1 << min(side, SHARED_BIT)
        starts[home] -= 1
        at = np.uint32(starts[home])
        places[at, 0], places[at, 1] = xy[row, 0], xy[row, 1]
        members[at, 0], members[at, 1] = row, side
    return scale, width, height, x0, y0, x1, y1
