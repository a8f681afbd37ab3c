"""A formation's route: a path, eased away from walls and round corners, with the width that it allows."""

import math

import numpy as np

from rabble.systems.formations.shapes import Points
from rabble.systems.formations.state import COS, FREE, PROGRESS, SIN, X, Y
from rabble.systems.formations.surveying import Walls, measure_room

STEP = 0.7  # between stations: no wall is thin enough to lie between two
MOST_STATIONS = 4096
ROUNDS = 3
SWERVE = 0.6  # how steeply a route leaves the shortest way, to make room for a flank
FUNNEL = 0.8  # how steeply a flank closes in before a choke
FILE = 1.15  # the room that a squeezed slot gets along the route, as a part of its usual area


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


def _ways(points: Points, spans: Points) -> Points:
    """The direction at each point, taken over so many points before and after it."""
    index = np.arange(len(points), dtype=np.float64)
    chords = point_at(points, index, index + spans) - point_at(points, index, index - spans)
    sizes = np.hypot(chords[:, :1], chords[:, 1:])
    return np.ascontiguousarray(np.where(sizes > 1e-9, chords / np.maximum(sizes, 1e-9), (1.0, 0.0)))


def _floor(values: Points, slope: float) -> Points:
    """The highest curve under `values` that changes by at most `slope` a step."""
    ramp = slope * np.arange(len(values))
    rising = np.minimum.accumulate(values - ramp) + ramp
    return np.minimum(rising, np.minimum.accumulate((values + ramp)[::-1])[::-1] - ramp)


def _averaged(values: Points, spans: Points) -> Points:
    """The mean over so many steps before and after each. The ends stay as they are."""
    index = np.arange(len(values), dtype=np.float64)
    spans = np.minimum(spans, np.minimum(index, index[::-1])) + 0.5
    sums, edges = np.concatenate(((0.0,), (values - values[0]).cumsum())), np.arange(len(values) + 1) - 0.5
    return values[0] + (np.interp(index + spans, edges, sums) - np.interp(index - spans, edges, sums)) / (
        2 * spans
    )


def on_ground(walls: Walls, points: Points) -> Walls:
    x, y = points.T
    inside = (x >= 0) & (y >= 0) & (x < walls.shape[1]) & (y < walls.shape[0])
    return np.asarray(inside & ~walls[(y * inside).astype(np.int64), (x * inside).astype(np.int64)])


def ease(walls: Walls | None, path: Points, half: float) -> Points:
    """Points close together, `half` from the walls where there is room, and midway where there is not."""
    if walls is None and len(path) == 2:
        return path
    for _ in range(ROUNDS):
        points, step = _resampled(path)
        spans = np.full(len(points), max(half, 1.5) / step)
        if walls is not None:
            ways = _ways(points, np.full(len(points), 2.0))
            left, right = measure_room(walls, points, ways, 2 * half)
            if len(path) == 2 and min(left.min(), right.min()) >= half:
                return points
            sound = left + right > 0
            fair = np.where(sound, np.minimum(half, (left + right) / 2), half)
            # The shift to the right lies between these two, and is nothing at either end.
            most, least = np.where(sound, right - fair, half), np.where(sound, left - fair, half)
            most, least = _floor(most, SWERVE * step), -_floor(least, SWERVE * step)
            shift = np.where(least > most, (least + most) / 2, np.clip(0.0, least, most))
            free = np.minimum(_floor(np.where(sound, right - fair / 2, half), 2 * step), half)
            shift = np.minimum(shift, np.maximum(free, 0))
            free = np.minimum(_floor(np.where(sound, left - fair / 2, half), 2 * step), half)
            shift = np.maximum(shift, -np.maximum(free, 0))
            ramp = 2 * SWERVE * step * np.minimum(np.arange(len(points)), np.arange(len(points))[::-1])
            spans = _floor(np.maximum(fair, 0.5), step / 2) / step
            ways = _ways(points, spans)
            moved = points + shift.clip(-ramp, ramp)[:, None] * ways[:, ::-1] * (-1.0, 1.0)
        else:
            moved = points
        path = np.column_stack((_averaged(moved[:, 0], spans), _averaged(moved[:, 1], spans)))
        if walls is not None:
            path = np.where((on_ground(walls, path) | ~on_ground(walls, points))[:, None], path, points)
    return _resampled(path)[0]


def make_stations(
    walls: Walls | None, points: Points, half: float, radius: float, spacing: float, depth: float
) -> Points:
    """The stations of a route whose outer slots are `half` from it. Progress is 0 at the first point.

    It is drawn out straight at both ends, for the ranks ahead of the anchor and behind it.
    """
    step = float(lengths_along(points)[-1]) / (len(points) - 1)
    ways = _ways(points, np.full(len(points), 2.0))
    room = np.full(len(points), half)
    free = np.zeros(len(points)) if walls is None else on_ground(walls, points)
    if walls is not None:
        sides = measure_room(walls, points, ways, half + radius)
        room = np.where(sides.sum(axis=0) > 0, np.maximum(sides.min(axis=0) - radius, 0.0), half)
        level = np.concatenate((room[:1], room, room[-1:]))
        room = _floor(np.minimum(room, np.minimum(level[2:], level[:-2])), FUNNEL * step)
        ways = _ways(points, np.maximum(room / (2 * step), 2.0))
    squeeze = room / half if half > 1e-6 else np.ones(len(points))
    # Ranks string out as far as they are squeezed, and on a bend as far as the inner flank needs.
    flow = (2 * room + spacing) / (2 * half + spacing)
    flow /= 1 + (FILE - 1) * np.minimum(4 * (1 - flow), 1)
    bends = np.hypot(*(ways[1:] - ways[:-1]).T) / max(step, 1e-9)
    flow = (flow[1:] + flow[:-1]) / 2 * np.clip(1.25 - bends * room[1:], 0.6, 1.0)
    progress = np.concatenate(((0.0,), (flow * np.diff(lengths_along(points))).cumsum()))
    stations = np.column_stack((points, ways, progress, squeeze, free))
    before, after = stations[0].copy(), stations[-1].copy()
    for end, sign, rate in ((before, -1, flow[0]), (after, 1, flow[-1])):
        end[[X, Y]] += sign * depth / rate * end[[COS, SIN]]
        end[PROGRESS] += sign * depth
        end[FREE] = 0.0
    return np.vstack((before, stations, after))
