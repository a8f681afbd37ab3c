"""Where the camera starts, and how the player moves it."""

import numpy as np

from rabble.components import Position
from rabble.demos.rts.ui.state import Box, Interface
from rabble.demos.rts.ui.troops import all_units
from rabble.engine import World
from rabble.engine.graphics import Camera, Controls, camera_controls

MAX_ZOOM = 72.0
_LEAST_VIEW = (48.0, 27.0)  # cells
_EDGE = 6  # pixels from the window's edge within which the mouse pans
_EDGE_SPEED = 900  # pixels a second


def map_box(world: World) -> Box:
    grid = world.grid
    return (0.0, 0.0, float(grid.width), float(grid.height)) if grid else world.resource(Camera).home


def set_up_camera(world: World) -> None:
    """Once, before the first frame. A view that the game's own code has chosen is kept."""
    interface, camera = world.resource(Interface), world.resource(Camera)
    if interface.framed:
        return
    interface.framed = True
    untouched = Camera()
    untouched.viewport, untouched.home = camera.viewport, camera.home
    if camera.view == untouched.view:
        show_armies(world)
    _, _, width, height = map_box(world)
    margin = max(8.0, 0.08 * min(width, height))  # room to bring a corner out from under the HUD
    camera.bounds, camera.max_zoom = (-margin, -margin, width + margin, height + margin), MAX_ZOOM


def show_armies(world: World) -> None:
    xy = all_units(world)[Position.xy]
    if len(xy):
        low, high = xy.min(axis=0), xy.max(axis=0)
        middle, half = (low + high) / 2, np.maximum((high - low) * (1.1, 1.25) + 6, _LEAST_VIEW) / 2
        (left, top), (right, bottom) = middle - half, middle + half
        world.resource(Camera).fit((left, top, right, bottom))


def look_at_selection(world: World) -> None:
    xy = world.batch(world.resource(Interface).selected).having(Position)[Position.xy]
    if len(xy):
        # At a unit: the middle of a divided force may be empty ground.
        world.resource(Camera).center = xy[np.abs(xy - np.median(xy, axis=0)).sum(axis=1).argmin()]


def move_camera(world: World, controls: Controls) -> None:
    camera_controls(world, controls)
    if controls.mouse_inside and not (world.resource(Interface).on_minimap or controls.held("mouse_middle")):
        dx, dy = (
            _EDGE_SPEED * controls.dt * (int(at >= side - _EDGE) - int(at < _EDGE))
            for at, side in zip(controls.mouse, controls.size, strict=True)
        )
        world.resource(Camera).pan(dx, dy)
