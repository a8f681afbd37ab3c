"""What behaviours keep besides their components: the named tracks, and the leaders' trails."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import FollowTrack
from rabble.components.space import FAR
from rabble.engine import InvalidValueError, World
from rabble.systems.arguments import check_world

CRUMBS = 1024  # in a trail, a cell apart; a power of two


@dataclass(eq=False)
class Tracks:
    """Track `i` is `points[starts[i]:starts[i + 1]]`. A closed one ends with its first point again."""

    names: list[str] = field(default_factory=list)
    closed: NDArray[np.bool_] = field(default_factory=lambda: np.empty(0, np.bool_))
    starts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(1, np.int64))
    points: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 2)))


@dataclass(eq=False)
class Trails:
    """A row for each leader, in id order. Its crumb number `n` is at `n % CRUMBS`."""

    leaders: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    laid: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    crumbs: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, CRUMBS, 2), np.float32))
    # Where, and on which tick, it was last on the move.
    spots: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, 2), np.float32))
    stirred: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))


def set_track(world: World, name: str, points: ArrayLike | None, *, closed: bool = False) -> None:
    """Name a line for `FollowTrack`, or with None forget it. Units on an earlier one of the name rejoin."""
    check_world(world, "set_track")
    if not isinstance(name, str) or not name:
        raise InvalidValueError(f"set_track: expected a name, got {name!r:.60}")
    if not isinstance(closed, bool | np.bool_):
        raise InvalidValueError(f"set_track: expected True or False as closed, got {closed!r:.60}")
    line = None if points is None else _checked_line(name, points, closed)
    tracks = world.resource(Tracks)
    lines = np.split(tracks.points, tracks.starts[1:-1])
    by_name = dict(zip(tracks.names, zip(lines, tracks.closed.tolist(), strict=False), strict=False))
    replaced = by_name.pop(name, None)
    if line is not None:
        by_name[name] = line, bool(closed)
    tracks.names = sorted(by_name)
    lines = [by_name[each][0] for each in tracks.names]
    tracks.closed = np.array([by_name[each][1] for each in tracks.names], np.bool_)
    tracks.starts = np.cumsum([0, *map(len, lines)], dtype=np.int64)
    tracks.points = np.concatenate([np.empty((0, 2)), *lines])
    if replaced is not None:
        units = world.query(FollowTrack)
        units = units.where(units[FollowTrack.joined] == name)
        units[FollowTrack.along], units[FollowTrack.arrived] = -1, False


def _checked_line(name: str, points: ArrayLike, closed: bool) -> NDArray[np.float64]:
    try:
        line = np.array(points, np.float64)
    except (TypeError, ValueError):
        line = np.empty(0)
    if line.ndim != 2 or line.shape[1] != 2 or not len(line) or not (abs(line) <= FAR).all():
        raise InvalidValueError(
            f"set_track: {name!r} needs one or more points (x, y), each within {FAR:g}, got {points!r:.60}"
        )
    return np.concatenate([line, line[:1]]) if closed else line


def check_saved(world: World) -> None:
    """Kernels and searches use these shapes as they find them."""
    tracks, trails = world.resource(Tracks), world.resource(Trails)
    if not isinstance(tracks.names, list) or not all(isinstance(name, str) for name in tracks.names):
        raise InvalidValueError("Tracks.names: expected a list of names")
    _check("Tracks.closed", tracks.closed, np.bool_, (len(tracks.names),))
    _check("Tracks.starts", tracks.starts, np.int64, (len(tracks.names) + 1,), 0)
    if tracks.starts[0] != 0 or (np.diff(tracks.starts) < 1).any():
        raise InvalidValueError("Tracks.starts: expected numbers that rise from 0")
    _check("Tracks.points", tracks.points, np.float64, (int(tracks.starts[-1]), 2), -FAR, FAR)
    count = np.size(trails.leaders)
    _check("Trails.leaders", trails.leaders, np.int64, (count,), 1)
    if (np.diff(trails.leaders) < 1).any():
        raise InvalidValueError("Trails.leaders: expected ids that rise")
    _check("Trails.laid", trails.laid, np.int64, (count,), 1)
    _check("Trails.crumbs", trails.crumbs, np.float32, (count, CRUMBS, 2), -FAR, FAR)
    _check("Trails.spots", trails.spots, np.float32, (count, 2), -FAR, FAR)
    _check("Trails.stirred", trails.stirred, np.int64, (count,), 0)


def _check(
    place: str, array: Any, dtype: type, shape: tuple[int, ...], low: float = 0, high: float = 2**62
) -> None:
    if not isinstance(array, np.ndarray) or array.dtype != dtype or array.shape != shape:
        raise InvalidValueError(f"{place}: expected an array of {np.dtype(dtype)} with shape {shape}")
    if not ((array >= low) & (array <= high)).all():
        raise InvalidValueError(f"{place}: expected numbers from {low:g} to {high:g}")
