"""What is on screen, as the game's rules see it: the same in any window, and in none."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Position, View
from rabble.engine import NO_ENTITY, Batch, InvalidValueError, World
from rabble.engine.graphics.values import as_numbers, as_points
from rabble.systems.camera.following import Floats, targets_of


def foci(world: World, views: Batch) -> tuple[Floats, Floats]:
    """At the tick before and at this one. A view that has had no tick yet is on its target."""
    before, now = (world.array(column)[views.rows] for column in (View.focus_before, View.focus))
    if (new := world.array(View.followed)[views.rows] == NO_ENTITY).any():
        _, there, place = targets_of(world, views)
        before[new & there] = now[new & there] = place[new & there]
    return before, now


def bounds(world: World, views: Batch) -> tuple[Floats, Floats]:
    low, high = (world.array(column)[views.rows] for column in (View.top_left, View.bottom_right))
    if world.grid is not None:
        held = world.array(View.within_map)[views.rows]
        low[held] = np.maximum(low[held], 0)
        high[held] = np.minimum(high[held], world.grid.costs.shape[::-1])
    return low, high


def centred(focus: Floats, half: Floats, low: Floats, high: Floats) -> Floats:
    """The middle of a box that is held within bounds, or of bounds that are too small for it."""
    return np.where(2 * half >= high - low, (low + high) / 2, focus.clip(low + half, high - half))


def view_boxes(world: World) -> Floats:
    """All that each `View` can show between the last two ticks, as n x (left, top, right, bottom)."""
    views = world.query(View)
    half, (low, high) = world.array(View.size)[views.rows] / 2, bounds(world, views)
    before, now = (centred(focus, half, low, high) for focus in foci(world, views))
    half += world.array(View.margin)[views.rows, None]
    return np.hstack([np.minimum(before, now) - half, np.maximum(before, now) + half])


def on_screen(world: World, where: Batch | ArrayLike, margin: ArrayLike = 0.0) -> NDArray[np.bool_]:
    """Whether each entity or point is in some view, or within `margin` of one: a number, or one for each."""
    points = as_points(where[Position.xy] if isinstance(where, Batch) else where, "on_screen: the points")
    margins = as_numbers(margin, "on_screen: the margin")
    if margins.shape not in ((), points.shape[:-1]) or np.isnan(margins).any():
        raise InvalidValueError(f"on_screen: expected one margin, or one for each point, got {margin!r:.60}")
    x, y = np.asarray(points, np.float64).T
    seen = np.zeros(points.shape[:-1], np.bool_)
    for left, top, right, bottom in view_boxes(world).tolist():
        seen |= np.maximum(np.maximum(left - x, x - right), np.maximum(top - y, y - bottom)) <= margins
    return seen
