"""Transforms, and the cells that a shape covers. No matrix library: its rounding depends on the CPU."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.engine.tiled.limits import Allowance

Points = NDArray[np.float64]
Pair = tuple[float, float]
Cells = tuple[int, int, NDArray[np.bool_]]  # left, top, and a mask [y, x] from there

MARGIN = 0.1  # shapes are drawn by hand, so one that strays this far into a cell does not take it
TINY = 1e-7


class Transform(NamedTuple):
    """Takes (x, y) to (xx * x + xy * y + dx, yx * x + yy * y + dy)."""

    xx: float = 1.0
    xy: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    dx: float = 0.0
    dy: float = 0.0

    def point(self, x: float, y: float) -> Pair:
        return self.xx * x + self.xy * y + self.dx, self.yx * x + self.yy * y + self.dy

    def points(self, points: Points) -> Points:
        return points[:, :1] * (self.xx, self.yx) + points[:, 1:] * (self.xy, self.yy) + (self.dx, self.dy)

    def then(self, after: "Transform") -> "Transform":
        linear = after._replace(dx=0.0, dy=0.0)
        (xx, yx), (xy, yy) = linear.point(self.xx, self.yx), linear.point(self.xy, self.yy)
        return Transform(xx, xy, yx, yy, *after.point(self.dx, self.dy))

    def moved(self, x: float, y: float) -> "Transform":
        return self._replace(dx=self.dx + x, dy=self.dy + y)

    def scaled(self, x: float, y: float) -> "Transform":
        return self.then(Transform(xx=x, yy=y))

    def in_cells(self, cell: Pair) -> "Transform":
        """From pixels. Dividing keeps whole cells whole, where a reciprocal would not."""
        width, height = cell
        xx, xy, yx, yy, dx, dy = self
        return Transform(xx / width, xy / width, yx / height, yy / height, dx / width, dy / height)

    def turned(self, degrees: float) -> "Transform":
        # Rounded, so that quarter turns are exact.
        cos, sin = (round(ratio(math.radians(degrees % 360)), 14) for ratio in (math.cos, math.sin))
        return self.then(Transform(cos, -sin, sin, cos))


def box(width: float, height: float) -> Points:
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float64)


_CIRCLE: Points = np.array([Transform().turned(step * 360 / 32).point(1, 0) for step in range(32)])


def ellipse(width: float, height: float) -> Points:
    return (_CIRCLE + 1) * (width / 2, height / 2)


def capsule(width: float, height: float) -> Points:
    radius = min(width, height) / 2
    centers = box(width - 2 * radius, height - 2 * radius)[[2, 3, 0, 1]] + radius
    quarters = [_CIRCLE.take(range(8 * n, 8 * n + 9), axis=0, mode="wrap") for n in range(4)]
    return np.concatenate([center + radius * arc for center, arc in zip(centers, quarters, strict=True)])


def covered(
    points: Points, closed: bool, limits: tuple[int, int, int, int], allowance: Allowance, place: str
) -> Cells:
    """The cells of a shape, within (left, top, right, bottom).

    A closed shape takes those that it enters by more than MARGIN. A line, a point, or a shape too thin for
    that takes those that it passes through.
    """
    left, top = np.maximum(np.floor(points.min(axis=0)), limits[:2]).tolist()
    right, bottom = np.minimum(np.floor(points.max(axis=0)) + 1, limits[2:]).tolist()
    if left >= right or top >= bottom:
        return 0, 0, np.zeros((0, 0), np.bool_)
    shape = int(bottom - top), int(right - left)
    allowance.spend(shape[0] * (shape[1] + 16 * len(points)), place)
    starts = points - (left, top)
    ends = np.roll(starts, -1, axis=0)
    mask = np.zeros(shape, np.bool_)
    if closed:
        mask = _inside(starts, ends, shape) | _crossed(starts, ends, shape, MARGIN)
        cut_off = starts.min() < 0 or (starts.max(axis=0) > shape[::-1]).any()
        if (mask.any() or cut_off) and not _is_a_sliver(starts, ends):
            return int(left), int(top), mask
        middle = starts.mean(axis=0)
        starts, ends = (middle + (corners - middle) * (1 - TINY) for corners in (starts, ends))
    elif len(points) > 1:
        starts, ends = starts[:-1], ends[:-1]
    # A line that ends on a cell's edge does not take the cell beyond.
    inward = (ends - starts) * TINY
    return int(left), int(top), mask | _crossed(starts + inward, ends - inward, shape, 0.0)


def _is_a_sliver(starts: Points, ends: Points) -> bool:
    """Whether it is so long and thin that it could run along the margins, and leave gaps in a wall."""
    (x0, y0), (x1, y1) = starts.T, ends.T
    twice_area = abs(math.fsum(x0 * y1 - x1 * y0))
    perimeter = math.fsum(np.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2))
    return bool(np.ptp(starts, axis=0).max() > 1 + 2 * MARGIN and twice_area <= 2 * MARGIN * perimeter)


def _inside(starts: Points, ends: Points, shape: tuple[int, int]) -> NDArray[np.bool_]:
    """The cells whose centre has an odd number of edges to its left."""
    (x0, y0), (x1, y1) = starts.T, ends.T
    middles = np.arange(shape[0])[:, None] + 0.5
    rows, edges = ((y0 <= middles) != (y1 <= middles)).nonzero()
    x = x0[edges] + (rows + 0.5 - y0[edges]) / (y1 - y0)[edges] * (x1 - x0)[edges]
    flips = np.zeros((shape[0], shape[1] + 1), np.bool_)
    np.logical_xor.at(flips, (rows, np.clip(np.ceil(x - 0.5), 0, shape[1]).astype(np.intp)), True)
    return np.logical_xor.accumulate(flips, axis=1)[:, :-1]


def _crossed(starts: Points, ends: Points, shape: tuple[int, int], margin: float) -> NDArray[np.bool_]:
    """The cells that an edge passes through, when each is made smaller by `margin` all round."""
    tops = np.arange(shape[0])[:, None]
    low, high = np.minimum(starts[:, 1], ends[:, 1]), np.maximum(starts[:, 1], ends[:, 1])
    rows, edges = ((high >= tops + margin) & (low < tops + 1 - margin)).nonzero()
    (x0, y0), (dx, dy) = starts[edges].T, (ends - starts)[edges].T
    flat = np.abs(dy) < 1e-12
    rise = np.where(flat, 1.0, dy)
    enters = x0 + dx * np.where(flat, 0.0, np.clip((rows + margin - y0) / rise, 0, 1))
    leaves = x0 + dx * np.where(flat, 1.0, np.clip((rows + 1 - margin - y0) / rise, 0, 1))
    first = np.clip(np.floor(np.minimum(enters, leaves) + margin), 0, shape[1]).astype(np.intp)
    beyond = np.clip(np.floor(np.maximum(enters, leaves) - margin) + 1, first, shape[1]).astype(np.intp)
    steps = np.zeros((shape[0], shape[1] + 1), np.int32)
    np.add.at(steps, (rows, first), 1)
    np.add.at(steps, (rows, beyond), -1)
    return steps.cumsum(axis=1, dtype=np.int32)[:, :-1] > 0
