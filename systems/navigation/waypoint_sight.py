"""Where a body can stand and which waypoints it can walk straight to.

The body is taken as a square that reaches `radius` each way, so a wall grown by it is still made of boxes.
"""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

Floats = NDArray[np.float64]
Longs = NDArray[np.int64]
Walls = NDArray[np.bool_]

_GRAZE = 1e-7  # a body may touch a wall, whatever the rounding
# The lines that can bend round a node: those on which x and y change in the same or in opposite senses.
_SAME, _OPPOSITE = 1, 2
_ANY = _SAME | _OPPOSITE
_SPACING = 1.8  # of sample points, in radii: a body covers one wherever it stands
_EVERYWHERE = np.array([[-1e9, -1e9, 1e9, 1e9]])


def corner_nodes(walls: Walls, radius: float, box: Floats | None = None) -> tuple[Floats, NDArray[np.uint8]]:
    """The places where a body rounds a wall's outer corner, and the lines that can bend at each.

    They are in order of x and then y. With a `box`, all in it are there, and some that are near it.
    """
    height, width = walls.shape
    left, top, right, bottom = 0, 0, width, height
    if box is not None:
        left, top = (max(int(edge - radius) - 1, 0) for edge in box[:2])
        right, bottom = min(int(box[2] + radius) + 2, width), min(int(box[3] + radius) + 2, height)
    solid = np.pad(walls[top:bottom, left:right], 1, constant_values=True).astype(np.int8)
    quarters = {(1, 1): solid[:-1, :-1], (-1, 1): solid[:-1, 1:], (1, -1): solid[1:, :-1]}
    quarters[-1, -1] = solid[1:, 1:]
    alone = sum(quarters.values()) == 1
    found = [
        np.argwhere((alone & (wall == 1)).T) + np.array([left, top]) + radius * np.array(away)
        for away, wall in quarters.items()
    ]
    bends = np.repeat([_OPPOSITE, _SAME, _SAME, _OPPOSITE], [len(each) for each in found]).astype(np.uint8)
    points = np.ascontiguousarray(np.concatenate(found))
    fits = lines_clear(walls, radius, points, points)
    points, bends = points[fits], bends[fits]
    # In a gap just as wide as the body, two corners give one place.
    _, first, merged = np.unique(points.round(9), axis=0, return_index=True, return_inverse=True)
    joint = np.zeros(len(first), np.uint8)
    np.bitwise_or.at(joint, merged.reshape(-1), bends)
    return points[first], joint


def lines_clear(walls: Walls, radius: float, starts: Floats, ends: Floats) -> NDArray[np.bool_]:
    clear = np.empty(len(starts), np.bool_)
    _test_lines(walls, radius - _GRAZE, starts, ends, clear)
    return clear


def lines_touch(nodes: Floats, pairs: Longs, boxes: Floats) -> NDArray[np.bool_]:
    touching = np.empty(len(pairs), np.bool_)
    _test_boxes(nodes, pairs, boxes, touching)
    return touching


def standing_place(walls: Walls, radius: float, point: Floats) -> Floats | None:
    """`point`, or the nearest place beside it where the body fits: a round body gets closer to a corner."""
    here = point.reshape(1, 2)
    if lines_clear(walls, radius, here, here)[0]:
        return point
    if walls[int(point[1]), int(point[0])]:
        return None
    axes = []
    for value in point:
        borders = np.arange(math.floor(value - 2 * radius), math.ceil(value + 2 * radius) + 1)
        stops = np.concatenate([[value], borders - radius, borders + radius])
        axes.append(stops[np.abs(stops - value) <= radius + _GRAZE])
    places = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    places = places[lines_clear(walls, radius, places, places)]
    # The body's square there covers `point`, so no wall lies between the two.
    return places[np.argmin(((places - point) ** 2).sum(axis=1))] if len(places) else None


class Sight:
    """The nodes of a graph, filed by cell, so that a look costs the area in view and not their number."""

    def __init__(self, walls: Walls, radius: float, nodes: Floats) -> None:
        self.walls, self.radius, self.nodes = walls, radius, nodes
        cells = nodes[:, 1].astype(np.int64) * walls.shape[1] + nodes[:, 0].astype(np.int64)
        self._first = np.full(walls.size, -1, np.int32)
        self._next = np.full(len(nodes), -1, np.int32)
        order = np.argsort(cells, kind="stable")
        shared = cells[order[1:]] == cells[order[:-1]]
        self._next[order[:-1][shared]] = order[1:][shared]
        filled, heads = np.unique(cells, return_index=True)
        self._first[filled] = heads
        self._found = np.empty(len(nodes), np.int64)
        self._slopes = np.empty((2, 4 * max(walls.shape) + 64, 2))

    def seen_from(self, point: Floats) -> Longs:
        """The nodes that the body can walk straight to, in order."""
        near = self._candidates(point, 4)
        return near[self._clear(point, near)]

    def pairs(self, bends: NDArray[np.uint8] | None = None, boxes: Floats | None = None) -> Longs:
        """Each two nodes that see each other, once and in order.

        With `bends`: only the lines that a shortest path can use. With `boxes`: only those that touch one.
        """
        count = len(self.nodes)
        bends = np.full(count, _ANY, np.uint8) if bends is None else bends
        if boxes is None:
            # No pair is missed: one of the two is not looking west.
            views = ((node, self._candidates(point, 3)) for node, point in enumerate(self.nodes))
        else:
            views = (view for box in boxes for view in self._views_through(box))
        keys, within = [np.empty(0, np.int64)], _EVERYWHERE if boxes is None else boxes
        for node, others in views:
            kept = _keep_edges(self.walls, self.radius - _GRAZE, self.nodes, bends, within, node, others)
            keys.append(others[:kept])
        ordered = np.sort(np.concatenate(keys))
        return np.column_stack(np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], max(count, 1)))

    def looks_for(self, boxes: Floats) -> float:
        """About how many looks round it takes to find the pairs that touch `boxes`."""
        return float(((boxes[:, 2:] - boxes[:, :2]) / (_SPACING * self.radius) + 1).prod(axis=1).sum())

    def _views_through(self, box: Floats) -> Iterator[tuple[int, Longs]]:
        """A body that passes through the box covers one of its sample points, which so sees both its ends."""
        height, width = self.walls.shape
        xs, ys = (
            np.linspace(low, high, math.ceil((high - low) / (_SPACING * self.radius)) + 1).tolist()
            for low, high in (box[::2], box[1::2])
        )
        seen = np.zeros(len(self.nodes), np.bool_)
        for x, y in product(xs, ys):
            if 0 <= x < width and 0 <= y < height and not self.walls[int(y), int(x)]:
                seen[self._candidates(np.array([x, y]), 4)] = True
        near = np.flatnonzero(seen)
        return ((node, near[index + 1 :].copy()) for index, node in enumerate(near.tolist()))

    def _candidates(self, point: Floats, sides: int) -> Longs:
        count = _sweep(
            self.walls, self.nodes, self._first, self._next, point[0], point[1], sides,
            self._slopes, self._found,
        )  # fmt: skip
        return np.sort(self._found[:count])

    def _clear(self, point: Floats, nodes: Longs) -> NDArray[np.bool_]:
        starts = point.reshape(1, 2).repeat(len(nodes), axis=0)
        return lines_clear(self.walls, self.radius, starts, self.nodes[nodes])


@lean_kernel
def _is_clear(walls: Walls, reach: float, x0: float, y0: float, x1: float, y1: float) -> bool:
    height, width = walls.shape
    if x0 > x1:
        x0, y0, x1, y1 = x1, y1, x0, y0
    if x0 < reach or x1 + reach >= width or min(y0, y1) < reach or max(y0, y1) + reach >= height:
        return False
    for x in range(int(x0 - reach), int(x1 + reach) + 1):
        enter, leave = y0, y1  # the stretch of the line on which the body overlaps this column
        if x - reach > x0:
            enter = y0 + (y1 - y0) * min((x - reach - x0) / (x1 - x0), 1.0)
        if x + 1 + reach < x1:
            leave = y0 + (y1 - y0) * max((x + 1 + reach - x0) / (x1 - x0), 0.0)
        for y in range(int(min(enter, leave) - reach), min(int(max(enter, leave) + reach) + 1, height)):
            if walls[y, x]:
                return False
    return True


@lean_kernel
def _test_lines(walls: Walls, reach: float, starts: Floats, ends: Floats, clear: NDArray[np.bool_]) -> None:
    for line in range(len(starts)):
        clear[line] = _is_clear(walls, reach, starts[line, 0], starts[line, 1], ends[line, 0], ends[line, 1])


@inlined
def _touches(boxes: Floats, x0: float, y0: float, x1: float, y1: float) -> bool:
    for box in range(len(boxes)):
        left, top, right, bottom = boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]
        if max(x0, x1) >= left and min(x0, x1) <= right and max(y0, y1) >= top and min(y0, y1) <= bottom:
            dx, dy = x1 - x0, y1 - y0
            off_line = abs(dx * (top + bottom - 2 * y0) - dy * (left + right - 2 * x0))
            if off_line <= abs(dx) * (bottom - top) + abs(dy) * (right - left):
                return True
    return False


@lean_kernel
def _test_boxes(nodes: Floats, pairs: Longs, boxes: Floats, touching: NDArray[np.bool_]) -> None:
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        touching[pair] = _touches(boxes, nodes[a, 0], nodes[a, 1], nodes[b, 0], nodes[b, 1])


@lean_kernel
def _keep_edges(
    walls: Walls,
    reach: float,
    nodes: Floats,
    bends: NDArray[np.uint8],
    boxes: Floats,
    node: int,
    others: Longs,
) -> int:
    """Write over the front of `others` the edges from `node` to them, each as one number, and count those."""
    count = 0
    for other in others:
        a, b = min(node, other), max(node, other)
        x0, y0, x1, y1 = nodes[a, 0], nodes[a, 1], nodes[b, 0], nodes[b, 1]
        dx, dy = x1 - x0, y1 - y0
        line = _ANY if min(abs(dx), abs(dy)) < _GRAZE else _SAME if dx * dy > 0 else _OPPOSITE
        if a == b or bends[a] & line == 0 or bends[b] & line == 0:
            continue
        if _touches(boxes, x0, y0, x1, y1) and _is_clear(walls, reach, x0, y0, x1, y1):
            others[count] = a * len(nodes) + b
            count += 1
    return count


@lean_kernel
def _sweep(
    walls: Walls,
    nodes: Floats,
    first: NDArray[np.int32],
    following: NDArray[np.int32],
    x: float,
    y: float,
    sides: int,
    slopes: Floats,
    found: Longs,
) -> int:
    """Cast shadows east, south, north and west. `found` gets each node in view, and a few that are not.

    Each side is swept in strips of cells, keeping the ranges of slope that are still lit.
    """
    height, width = walls.shape
    count = 0
    for side in range(sides):
        upright = side == 1 or side == 2
        sign = 1 if side < 2 else -1
        along, across = (y, x) if upright else (x, y)
        length, breadth = (height, width) if upright else (width, height)
        strip, now, lit = int(along), 0, 1
        slopes[0, 0, 0], slopes[0, 0, 1] = -1.001, 1.001
        while lit > 0 and 0 <= strip < length:
            far = strip + 1 - along if sign > 0 else along - strip
            near = max(far - 1.0, 0.0)
            kept, visited = 0, -1
            for span in range(lit):
                low, high = slopes[now, span, 0], slopes[now, span, 1]
                top = max(int(across + min(low * near, low * far)), 0)
                for cell in range(top, min(int(across + max(high * near, high * far)) + 1, breadth)):
                    column, row = (cell, strip) if upright else (strip, cell)
                    if not walls[row, column]:
                        node = first[row * width + column] if cell > visited else -1
                        visited = max(visited, cell)
                        while node >= 0:
                            if _side_of(nodes[node, 0] - x, nodes[node, 1] - y) == side:
                                found[count] = node
                                count += 1
                            node = following[node]
                    elif near > 0 and kept + lit - span < slopes.shape[1]:  # else it only finds too many
                        before, after = cell - across, cell + 1 - across
                        shade = min(before / near, before / far, high)
                        if shade > low:
                            slopes[1 - now, kept, 0], slopes[1 - now, kept, 1] = low, shade
                            kept += 1
                        low = max(low, after / near, after / far)
                if high > low:
                    slopes[1 - now, kept, 0], slopes[1 - now, kept, 1] = low, high
                    kept += 1
            strip, now, lit = strip + sign, 1 - now, kept
    return count


@inlined
def _side_of(dx: float, dy: float) -> int:
    if abs(dy) > abs(dx):
        return 1 if dy > 0 else 2
    return 0 if dx >= 0 else 3
