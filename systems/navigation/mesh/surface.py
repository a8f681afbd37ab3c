"""Which cells hold a point, which point of them is nearest, and keeping bodies on them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, kernel, lean_kernel
from rabble.systems.navigation.mesh.cells import Cells, Floats, Ints
from rabble.systems.navigation.mesh.changes import Point

Singles = NDArray[np.float32]

# As in cells.py and walking.py. They are repeated since the disk cache would miss a change made there.
AFTER, TWIN, CELL = range(3)
TOUCH = 1e-8
ASHORE, DISPLACED = -1, -2  # in place of a body's cell: it is off the mesh, or must be put back on it
_LEFT, _TOP, _SIDE, _COLUMNS, _LINES = range(5)
_CELLS_PER_BUCKET = 4
_SLID_CELLS = 48
_STRAIN_TIME = 0.4  # as in steering
_BOARDING = 2.0  # in radii: a body this near the mesh is drawn onto it
_wide: Callable[[Any], float] = cast(Any, np.float64)  # numba's float() would keep 32 bits
_ANY_REGION = np.empty(0, np.int64)


class Bodies(NamedTuple):
    """Columns of `Position`, `Steering` and `WayRoute`."""

    xy: Singles
    radius: Singles
    velocity: Singles
    target: Singles
    max_speed: Singles
    strain: Singles
    at: Floats
    cell: NDArray[np.int32]


class Surface:
    """The cells, filed in square buckets by their boxes."""

    def __init__(self, cells: Cells) -> None:
        boxes = cells.boxes if len(cells.boxes) else np.array([[0.0, 0.0, 1.0, 1.0]])
        left, top = boxes[:, 0].min() - 2 * TOUCH, boxes[:, 1].min() - 2 * TOUCH
        width, height = boxes[:, 2].max() - left, boxes[:, 3].max() - top
        side = max(math.sqrt(width * height * _CELLS_PER_BUCKET / len(boxes)), (width + height) / len(boxes))
        columns, lines = int(width / side) + 1, int(height / side) + 1
        frame = np.array([left, top, side, columns, lines])
        starts = np.zeros(columns * lines + 2, np.int64)
        filed = _file(cells.boxes, frame, starts)
        self._cells = cells
        self._tables = (cells.xy, cells.edges, cells.firsts, frame, starts, filed)
        self._found = np.empty(len(cells.sizes), np.int64)

    def locate(self, point: Point) -> Ints:
        """The cells that hold a point, which are several on an edge."""
        return self._found[: _locate(*self._tables, self._cells.boxes, *point, self._found)].copy()

    def nearest(self, point: Point, reach: float, regions: Sequence[int] = ()) -> tuple[float, float, float]:
        """The nearest point on a wall, in `regions` if given, and its distance: inf past `reach`."""
        wanted = np.array(regions, np.int64) if regions else _ANY_REGION
        return _nearest(*self._tables, self._cells.regions, wanted, *point, float(reach))[:3]

    def hold(self, rows: Ints, exempt: NDArray[np.bool_], bodies: Bodies, dt: float) -> None:
        """Bring `at` and `cell` up to `xy`, and `xy` back onto the mesh.

        With a `dt` the bodies have walked there, and slide along walls. With 0 they were put there.
        """
        _hold(*self._tables, self._cells.boxes, self._found, rows, exempt, bodies, dt)


@inlined
def _bucket(frame: Floats, x: float, y: float) -> tuple[int, int]:
    column = min(max((x - frame[_LEFT]) / frame[_SIDE], 0.0), frame[_COLUMNS] - 1)
    return int(column), int(min(max((y - frame[_TOP]) / frame[_SIDE], 0.0), frame[_LINES] - 1))


@kernel
def _file(boxes: Floats, frame: Floats, starts: Ints) -> NDArray[np.int32]:
    """A counting sort: bucket b has the result's `starts[b]` up to `starts[b + 1]`."""
    filed = np.empty(0, np.int32)
    for filling in (False, True):
        for cell in range(len(boxes)):
            left, top = _bucket(frame, boxes[cell, 0] - TOUCH, boxes[cell, 1] - TOUCH)
            right, bottom = _bucket(frame, boxes[cell, 2] + TOUCH, boxes[cell, 3] + TOUCH)
            for line in range(top, bottom + 1):
                for bucket in range(
                    line * int(frame[_COLUMNS]) + left, line * int(frame[_COLUMNS]) + right + 1
                ):
                    if filling:
                        filed[starts[bucket + 1]] = cell
                    starts[bucket + 2 - filling] += 1
        if not filling:
            for bucket in range(1, len(starts)):
                starts[bucket] += starts[bucket - 1]
            filed = np.empty(starts[-1], np.int32)
    return filed


@inlined
def _foot(xy: Floats, a: int, b: int, x: float, y: float) -> tuple[float, float, float]:
    """The point between corners a and b that is nearest (x, y), and its distance."""
    dx, dy = xy[b, 0] - xy[a, 0], xy[b, 1] - xy[a, 1]
    share = min(1.0, max(0.0, ((x - xy[a, 0]) * dx + (y - xy[a, 1]) * dy) / (dx * dx + dy * dy)))
    fx, fy = xy[a, 0] + share * dx, xy[a, 1] + share * dy
    return fx, fy, math.sqrt((fx - x) ** 2 + (fy - y) ** 2)


@lean_kernel
def _locate(
    xy: Floats,
    edges: Ints,
    firsts: Ints,
    frame: Floats,
    starts: Ints,
    filed: NDArray[np.int32],
    boxes: Floats,
    x: float,
    y: float,
    found: Ints,
) -> int:
    column, line = _bucket(frame, x, y)
    bucket, count = line * int(frame[_COLUMNS]) + column, 0
    for entry in range(starts[bucket], starts[bucket + 1]):
        cell = filed[entry]
        across = max(boxes[cell, 0] - x, x - boxes[cell, 2])
        if max(across, max(boxes[cell, 1] - y, y - boxes[cell, 3])) > TOUCH:
            continue
        inside, touches = True, False
        for a in range(firsts[cell], firsts[cell + 1]):
            b = edges[a, AFTER]
            dx, dy = xy[b, 0] - xy[a, 0], xy[b, 1] - xy[a, 1]
            inside &= dx * (y - xy[a, 1]) - dy * (x - xy[a, 0]) >= -TOUCH / 1000 * math.sqrt(
                dx * dx + dy * dy
            )
            touches |= _foot(xy, a, b, x, y)[2] <= TOUCH / 4
        if inside or touches:
            found[count] = cell
            count += 1
    return count


@lean_kernel
def _nearest(
    xy: Floats,
    edges: Ints,
    firsts: Ints,
    frame: Floats,
    starts: Ints,
    filed: NDArray[np.int32],
    regions: Ints,
    wanted: Ints,
    x: float,
    y: float,
    reach: float,
) -> tuple[float, float, float, int]:
    """Looks through ever wider rings of buckets. Also returns the cell, or -1."""
    best_x, best_y, best, best_cell = x, y, math.inf, -1
    column, line = _bucket(frame, x, y)
    columns, lines = int(frame[_COLUMNS]), int(frame[_LINES])
    for ring in range(max(columns, lines)):
        if (ring - 1) * frame[_SIDE] > min(best, reach):
            break
        for v in range(max(line - ring, 0), min(line + ring + 1, lines)):
            for u in range(column - ring, column + ring + 1, 1 if abs(v - line) == ring else 2 * ring):
                if not 0 <= u < columns:
                    continue
                for entry in range(starts[v * columns + u], starts[v * columns + u + 1]):
                    cell, allowed = filed[entry], len(wanted) == 0
                    for region in wanted:
                        allowed |= region == regions[cell]
                    for a in range(firsts[cell], firsts[cell + 1] if allowed else 0):
                        if edges[a, TWIN] < 0:
                            fx, fy, distance = _foot(xy, a, edges[a, AFTER], x, y)
                            if distance < best and distance <= reach:
                                best_x, best_y, best, best_cell = fx, fy, distance, cell
    return best_x, best_y, best, best_cell


@kernel
def _hold(
    xy: Floats,
    edges: Ints,
    firsts: Ints,
    frame: Floats,
    starts: Ints,
    filed: NDArray[np.int32],
    boxes: Floats,
    found: Ints,
    rows: Ints,
    exempt: NDArray[np.bool_],
    bodies: Bodies,
    dt: float,
) -> None:
    places, radius, velocity, target, max_speed, strain, at, cells = bodies
    near, no_regions = np.empty(_SLID_CELLS, np.int64), found[:0]
    for row in rows:
        x, y, cell = _wide(places[row, 0]), _wide(places[row, 1]), cells[row]
        aboard = 0 <= cell < len(boxes)
        if exempt[row] or (aboard and np.float32(at[row, 0]) == x and np.float32(at[row, 1]) == y):
            continue
        if not math.isfinite(x + y):  # steering says which unit a kernel has spoilt
            continue
        to_x, to_y = x, y
        if aboard and dt > 0:
            # Only the cells that open within a circle round the step count, so it never jumps a wall.
            mid_x, mid_y = (x + at[row, 0]) / 2, (y + at[row, 1]) / 2
            reach = math.sqrt((x - mid_x) ** 2 + (y - mid_y) ** 2) + 1e-3
            near[0], count, done, best = cell, 1, 0, math.inf
            while done < count:
                here, inside = near[done], True
                done += 1
                for a in range(firsts[here], firsts[here + 1]):
                    b = edges[a, AFTER]
                    inside &= (xy[b, 0] - xy[a, 0]) * (y - xy[a, 1]) >= (xy[b, 1] - xy[a, 1]) * (x - xy[a, 0])
                if inside:
                    to_x, to_y, cell = x, y, here
                    break
                for a in range(firsts[here], firsts[here + 1]):
                    b, twin = edges[a, AFTER], edges[a, TWIN]
                    fx, fy, distance = _foot(xy, a, b, x, y)
                    if distance < best:
                        to_x, to_y, best, cell = fx, fy, distance, here
                    if twin >= 0 and count < _SLID_CELLS and _foot(xy, a, b, mid_x, mid_y)[2] <= reach:
                        seen = False
                        for index in range(count):
                            seen |= near[index] == edges[twin, CELL]
                        near[count] = edges[twin, CELL]
                        count += not seen
            velocity[row, 0] += (to_x - x) / dt
            velocity[row, 1] += (to_y - y) / dt
            # Steering took the step for progress, so a unit wedged at a wall would never seem held up.
            wish_x, wish_y = target[row, 0] - at[row, 0], target[row, 1] - at[row, 1]
            undone = (x - to_x) * wish_x + (y - to_y) * wish_y
            if undone > 0 and strain[row] > 0:
                lag = undone / (math.sqrt(wish_x * wish_x + wish_y * wish_y) * max_speed[row] * dt + 1e-9)
                strain[row] = min(strain[row] + min(lag, 1.0) * dt / _STRAIN_TIME, 1.0)
        elif _locate(xy, edges, firsts, frame, starts, filed, boxes, x, y, found):
            cell = found[0]
        else:
            reach = math.inf if cell == DISPLACED else _BOARDING * radius[row]
            to_x, to_y, _, cell = _nearest(
                xy, edges, firsts, frame, starts, filed, found, no_regions, x, y, reach
            )
        places[row, 0], places[row, 1], at[row, 0], at[row, 1], cells[row] = to_x, to_y, to_x, to_y, cell
