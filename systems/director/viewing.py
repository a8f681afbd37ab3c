"""What the players could see appear."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Position, Protagonist, Sight, View
from rabble.engine import Batch, World
from rabble.systems.arguments import check_world
from rabble.systems.camera.boxes import bounds, centred, foci, on_screen
from rabble.systems.camera.following import targets_of
from rabble.systems.director.distances import Floats, as_places
from rabble.systems.navigation.arguments import check_number
from rabble.systems.perception import line_of_sight

SCREEN_SLACK = 1.0  # cells: for a sprite that is larger than its body, and a view that starts to move
SIGHT_SLACK = 0.25  # cells: for the step that either may take before the next frame
_ROUND = np.exp(1j * np.arange(8) * np.pi / 4).view(np.float64).reshape(8, 2)


def in_view(world: World, points: ArrayLike, radius: float = 0.5) -> NDArray[np.bool_]:
    """For each point, whether a body there could show in any `View`, now or in the next tick.

    A protagonist that no view follows has in view all to which it has a line of sight.
    """
    check_world(world, "in_view")
    places, radius = as_places(points, "in_view: points"), check_number(radius, "in_view: radius", 0.0)
    seen = np.zeros(len(places), np.bool_)
    heroes = world.query(Protagonist)
    if views := world.query(View):
        before, now = foci(world, views)
        seen |= on_screen(world, places, radius + SCREEN_SLACK + np.abs(now - before).max())
        seen |= _after_a_cut(world, views, places, radius + SCREEN_SLACK)
        heroes = heroes.where(~np.isin(heroes.ids, targets_of(world, views)[0]))
    ranges = world.gather(Sight.range, heroes.ids, default=np.inf)
    for eye, reach in zip(heroes[Position.xy].astype(np.float64), ranges, strict=True):
        if world.grid is None:  # nothing hides a body on the plane, so only distance can
            seen |= np.hypot(*(places - eye).T) <= reach + radius + SIGHT_SLACK
        else:
            _look(world, eye, places, radius + SIGHT_SLACK, seen)
    return seen


def _after_a_cut(world: World, views: Batch, places: Floats, margin: float) -> NDArray[np.bool_]:
    """A view whose target has just been moved far away has yet to follow."""
    _, there, targets = targets_of(world, views)
    half = views[View.size] / 2
    middles = centred(targets, half, *bounds(world, views))[there]
    reach = (half + views[View.margin][:, None] + margin)[there]
    seen: NDArray[np.bool_] = np.any(np.all(np.abs(places[:, None] - middles) <= reach, axis=2), axis=1)
    return seen


def _look(world: World, eye: Floats, places: Floats, radius: float, seen: NDArray[np.bool_]) -> None:
    for offset in ((0.0, 0.0), *_ROUND * radius):
        if len(unseen := np.flatnonzero(~seen)):
            seen[unseen] = line_of_sight(world.grid, eye, places[unseen] + offset)
