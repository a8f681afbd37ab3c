"""A track as the kernels read it: a record for each row, and one for each row of each lane."""

import weakref
from typing import NamedTuple

import numpy as np

from rabble.systems.racing.columns import Array
from rabble.systems.racing.tracks import Samples, Track

LINES = ("racing", "centre", "overtaking")  # the first lanes; a DrivingLine is its lane's number
_SIDE_LANES = (-1.0, -0.5, 0.5, 1.0)  # the rest, as parts of the way from the centre to the edge
_EDGE_MARGIN = 0.9

_NODE = np.dtype(
    [(name, "f8") for name in ("x", "y", "tx", "ty", "half_width", "grip", "progress", "gain")]
    + [(name, "i8") for name in ("ahead", "behind", "twin", "first", "count", "fork")]
)
_LANE = np.dtype([(name, "f8") for name in ("offset", "heading", "curvature", "step", "grip")])


class Course(NamedTuple):
    """`gain` is progress for each cell driven; `twin` is the nearest row the other way round a fork."""

    nodes: Array
    lanes: Array  # [lane, row]
    rerouted: Array  # [route, row]
    starts: Array  # each route's first row
    length: float
    verge_grip: float
    least_grip: float


_courses: weakref.WeakKeyDictionary[Samples, Course] = weakref.WeakKeyDictionary()


def course_of(track: Track) -> Course:
    """Tracks that are alike share their samples, and so all apps that race on them share this."""
    if (course := _courses.get(samples := track.samples)) is None:
        course = _courses[samples] = _build(track)
    return course


def _build(track: Track) -> Course:
    samples = track.samples
    rows = np.arange(len(samples.xy))
    nodes = np.zeros(len(rows), _NODE)
    nodes["x"], nodes["y"] = samples.xy.T
    nodes["tx"], nodes["ty"] = samples.tangent.T
    for name in ("half_width", "grip", "progress", "ahead", "behind", "fork"):
        nodes[name] = getattr(samples, name)
    nodes["gain"] = samples.gain / samples.step
    nodes["first"], nodes["count"] = samples.first[samples.route], np.diff(samples.first)[samples.route]
    nodes["twin"] = _twins(track)
    rerouted = np.array([track.reroute(rows, np.full(len(rows), route)) for route in range(track.routes)])
    grips = float(track.verge.grip), float(samples.grip.min())
    starts = samples.first[:-1].astype(np.int64)
    return Course(nodes, _lanes(track), rerouted, starts, float(track.length), *grips)


def _twins(track: Track) -> Array:
    samples = track.samples
    twins = np.full(len(samples.xy), -1)
    for fork in range(samples.fork.max() + 1):
        for route in range(track.routes):
            own, other = (
                np.flatnonzero((samples.fork == fork) & (samples.route == each))
                for each in (route, route ^ 1 << fork)
            )
            if len(own) and len(other):
                apart = samples.xy[own, None] - samples.xy[other]
                twins[own] = other[(apart**2).sum(axis=2).argmin(axis=1)]
    return twins


def _lanes(track: Track) -> Array:
    samples = track.samples
    ahead, behind = samples.ahead, samples.behind

    def smoothed(values: Array, passes: int) -> Array:
        for _ in range(passes):
            values = (values[behind] + values + values[ahead]) / 3
        return values

    lanes = np.zeros((len(LINES) + len(_SIDE_LANES), len(ahead)), _LANE)
    lanes["grip"] = np.minimum(samples.grip, samples.grip[ahead])
    for lane, line in zip(lanes, map(track.line, LINES), strict=False):
        lane["offset"], lane["curvature"], lane["step"] = line.offset, line.curvature, line.step
        lane["heading"] = np.arctan2(line.tangent[:, 1], line.tangent[:, 0])
    room = smoothed(np.maximum(samples.half_width - _EDGE_MARGIN, 0), 30)
    points, tangents = samples.xy @ (1, 1j), samples.tangent @ (1, 1j)
    for lane, side in zip(lanes[len(LINES) :], _SIDE_LANES, strict=True):
        lane["offset"] = side * room
        path = points + 1j * tangents * side * room
        steps = path[ahead] - path
        lane["step"] = np.maximum(np.abs(steps), 0.05)
        lane["heading"] = np.angle(steps + steps[behind])
        lane["curvature"] = smoothed(np.angle(steps * steps[behind].conj()) / lane["step"], 2)
    return lanes
