"""Fits the chokepoints that a person types to the walls, which are hard to hit by eye."""

import math

import numpy as np

from rabble.systems.terrain.features import Point
from rabble.systems.terrain.narrows import Line, narrowest_line
from rabble.systems.terrain.regions import stretches
from rabble.systems.terrain.tiles import Mask, look_up_points

_CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * 1e-4
_DIRECTIONS = 16


def fitted_end(end: Point, other: Point, walls: Mask, reach: float) -> Point | None:
    """The nearest place along the line, within `reach` of `end`, at which it runs from ground into a wall."""
    around = look_up_points(walls, end + _CORNERS, True)
    if around.any() and not around.all():
        return end
    length = math.dist(end, other)
    far = _along(other, end, 1 + reach / length)
    marks, is_free = stretches((other, far), walls)
    away = marks[1:-1][is_free[:-1] & ~is_free[1:]] * (length + reach) - length
    if not len(away) or abs(nearest := away.item(abs(away).argmin())) > reach:
        return None
    return _along(other, end, 1 + nearest / length)


def line_through(point: Point, walls: Mask, longest: float) -> Line | None:
    """The narrowest line across the ground at about this point, if there are walls on two sides of it."""
    found = []
    center = math.floor(point[0]) + 0.5, math.floor(point[1]) + 0.5
    for turn in range(_DIRECTIONS):
        dx, dy = (longest * along(turn * math.pi / _DIRECTIONS) for along in (math.cos, math.sin))
        ends = [_first_wall(center, (center[0] + way * dx, center[1] + way * dy), walls) for way in (-1, 1)]
        if ends[0] and ends[1]:
            found.append((ends[0], ends[1]))
    if not found:
        return None
    line = min(found, key=lambda each: math.dist(*each))
    x, y = _along(*line, 0.5)
    return narrowest_line(walls, int(x), int(y), math.dist(*line) / 2) or line


def _first_wall(start: Point, end: Point, walls: Mask) -> Point | None:
    marks, is_free = stretches((start, end), walls)
    return None if is_free.all() else _along(start, end, marks.item(is_free.argmin()))


def _along(start: Point, end: Point, share: float) -> Point:
    x, y = (round(low + (high - low) * share, 6) for low, high in zip(start, end, strict=True))
    return x, y
