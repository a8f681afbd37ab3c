"""A formation's route: a path, eased away from walls and round corners, with the width that it allows."""

import math

import numpy as np

from rabble.systems.formations.shapes import Points
from rabble.systems.formations.state import COS, FREE, PROGRESS, SIN, X, Y
from rabble.systems.formations.surveying import BLOCK, Field, Walls, measure_nearness, measure_room, relax

STEP = 0.7  # between stations: no wall is thin enough to lie between two
MOST_STATIONS = 4096
ROUNDS, SWEEPS = 4, 14  # the points are spaced evenly again after each round
FUNNEL = 0.8  # how steeply a flank closes in before a choke
FILE = 0.85  # the ground that a squeezed slot gets, as a part of its usual area


def lengths_along(points: Points) -> Points:
    steps = points[1:] - points[:-1]
    return np.concatenate(((0.0,), np.hypot(steps[:, 0], steps[:, 1]).cumsum()))


def point_at(points: Points, along: Points, distance: float | Points) -> Points:
    return np.array((np.interp(distance, along, points[:, 0]), np.interp(distance, along, points[:, 1]))).T


def _resampled(points: Points) -> tuple[Points, float]:
    along = lengths_along(points)
    steps = min(max(math.ceil(along[-1] / STEP), 1), MOST_STATIONS)
    step = max(along[-1], 1e-9) / steps
    return np.ascontiguousarray(point_at(points, along, np.arange(steps + 1) * step)), step


def _ways(points: Points, spans: Points | float) -> Points:
    """The direction at each point, taken over so many points before and after it."""
    index = np.arange(len(points), dtype=np.float64)
    chords = point_at(points, index, index + spans) - point_at(points, index, index - spans)
    sizes = np.hypot(chords[:, :1], chords[:, 1:])
    return np.ascontiguousarray(np.where(sizes > 1e-9, chords / np.maximum(sizes, 1e-9), (1.0, 0.0)))


def _floor(values: Points, slope: float) -> Points:
    """The highest curve under `values` that changes by at most `slope` a step."""
    ramp = slope * np.arange(len(values))
    rising = np.minimum.accumulate(values - ramp) + ramp
    return np.asarray(np.minimum(rising, np.minimum.accumulate((values + ramp)[::-1])[::-1] - ramp))


def on_ground(walls: Walls, points: Points) -> Walls:
    x, y = points.T
    inside = (x >= 0) & (y >= 0) & (x < walls.shape[1]) & (y < walls.shape[0])
    return np.asarray(inside & ~walls[(y * inside).astype(np.int64), (x * inside).astype(np.int64)])


def ease(walls: Walls | None, path: Points, half: float, kept: float) -> Points:
    """Points close together, `half` from the walls where there is room, and midway where there is not.

    The first stretch, of length `kept`, stays as it is.
    """
    if walls is None:
        return path
    points, step = _resampled(path)
    if len(path) == 2 and measure_room(walls, points, _ways(points, 1.0), half).min() >= half:
        return points
    reach = min(max(half, 1.0), float(max(walls.shape)))
    field, corner = _nearness(walls, points, reach)
    points = points - corner
    for _ in range(ROUNDS):
        relax(points, int(kept / step) + 1, step, field, reach, SWEEPS)
        points, step = _resampled(points)
    return points + corner


def _nearness(walls: Walls, points: Points, reach: float) -> tuple[Field, Points]:
    """How near the walls are, in the blocks that the route may move into, and the corner of that field."""
    side, margin = BLOCK // 2, 2.5 * reach + 1
    corner = np.floor(np.maximum(points.min(axis=0) - margin, -2))
    far = np.minimum(points.max(axis=0) + margin, np.array(walls.shape[::-1]) + 2)
    width, height = np.maximum((far - corner) // side + 1, 1).astype(np.int64).tolist()
    blocks = np.zeros((height, width), np.bool_)
    spots = points[:: max(int(reach / STEP), 4)] - corner
    for left, top, right, bottom in (
        (np.hstack((spots - margin, spots + margin)) // side).astype(np.int64).tolist()
    ):
        blocks[max(top, 0) : bottom + 1, max(left, 0) : right + 1] = True
    field = np.zeros((height * BLOCK + 1, width * BLOCK + 1), np.float32)
    measure_nearness(walls, int(corner[0]), int(corner[1]), blocks, reach, field)
    return field, corner


def make_stations(
    walls: Walls | None, points: Points, half: float, radius: float, spacing: float, depth: float
) -> Points:
    """The stations of a route whose outer slots are `half` from it. Progress is 0 at the first point.

    It is drawn out straight at both ends, by a progress of `depth`, for the ranks ahead and behind.
    """
    step = max(float(lengths_along(points)[-1]) / (len(points) - 1), 1e-9)
    ways, behind = _ways(points, 2.0), 0
    room, free = np.full(len(points), half), np.zeros(len(points), np.bool_)
    if walls is not None:
        # The rear may have more room than the middle, as when an order finds the formation in a gate.
        behind = min(math.ceil(depth / step), MOST_STATIONS // 16)
        points = np.concatenate((points[0] - np.arange(behind, 0, -1)[:, None] * step * ways[0], points))
        ways = np.concatenate((ways[:1].repeat(behind, 0), ways))
        free, sides = on_ground(walls, points), measure_room(walls, points, ways, half + radius)
        room = np.where(sides[0] + sides[1] > 0, np.maximum(sides.min(axis=0) - radius, 0.0), half)
        if behind and not free[:behind].all():
            room[: behind - int(free[:behind][::-1].argmin())] = half
        room = _floor(room, FUNNEL * step)
        ways = _ways(points, np.maximum(room / (2 * step), 2.0))
    squeeze = room / half if half > 1e-6 else np.ones(len(points))
    # Ranks string out as far as they are squeezed, and on a bend as far as the inner flank needs.
    flow = np.minimum((2 * room + spacing) / (2 * half + spacing) / FILE, 1.0)
    bends = np.hypot(*(ways[1:] - ways[:-1]).T) / step
    flow = (flow[1:] + flow[:-1]) / 2 * np.clip(1.4 - bends * room[1:], 0.75, 1.0)
    progress = np.concatenate(((0.0,), (flow * np.diff(lengths_along(points))).cumsum()))
    stations = np.column_stack((points, ways, progress - progress[behind], squeeze, free))
    before, after = stations[0].copy(), stations[-1].copy()
    for end, sign, rate in ((before, -1, flow[0]), (after, 1, flow[-1])):
        end[[X, Y]] += sign * depth / rate * end[[COS, SIN]]
        end[PROGRESS] += sign * depth
        end[FREE] = 0.0
    return np.vstack((before, stations, after))
