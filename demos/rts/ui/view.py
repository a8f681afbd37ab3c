"""Where the camera starts, and how the player moves it."""

import numpy as np

from rabble.components import Position
from rabble.demos.rts.ui import minimap
from rabble.demos.rts.ui.state import Floats, Interface, map_box, scheme_of, within
from rabble.engine import World
from rabble.engine.graphics import Camera, Controls, Hud, camera_controls

MAX_ZOOM = 72.0
_LEAST_VIEW = (48.0, 27.0)  # cells
_PANELS = (56, 80)  # HUD units that the panels take, at the top and at the bottom
_EDGE = 6  # pixels from the window's edge within which the mouse pans
_EDGE_SPEED = 900  # pixels a second


def set_up_camera(world: World) -> None:
    """Once, before the first frame. A view that the game's own code has chosen is kept."""
    interface, camera = world.resource(Interface), world.resource(Camera)
    if interface.framed:
        return
    interface.framed = True
    untouched = Camera()
    untouched.viewport, untouched.home = camera.viewport, camera.home
    chosen = camera.view != untouched.view
    _, _, width, height = map_box(world)
    margin = max(8.0, 0.08 * min(width, height))  # room to bring a corner out from under the HUD
    camera.bounds, camera.max_zoom = (-margin, -margin, width + margin, height + margin), MAX_ZOOM
    if not chosen:
        interface.scheme.show_overview(world)


def show_armies(world: World) -> None:
    xy = scheme_of(world).units(world)[Position.xy]
    if len(xy):
        low, high = xy.min(axis=0), xy.max(axis=0)
        middle, half = (low + high) / 2, np.maximum((high - low) * (1.1, 1.25) + 6, _LEAST_VIEW) / 2
        (left, top), (right, bottom) = middle - half, middle + half
        camera = world.resource(Camera)
        camera.fit((left, top, right, bottom))
        if within(minimap.covers(world), camera.to_screen(xy), margin=camera.zoom / 2).any():
            _fit_clear_of_minimap(world, low - 2, high + 2)


def _fit_clear_of_minimap(world: World, low: Floats, high: Floats) -> None:
    """Fit a box beside the minimap or above it, whichever shows it larger."""
    camera, (_, map_top, map_right, _) = world.resource(Camera), minimap.covers(world)
    (width, height), scale = camera.viewport, Hud.scale_for(camera.viewport)
    top, bottom = _PANELS[0] * scale, height - _PANELS[1] * scale
    rooms = np.array([[(map_right, top), (width, bottom)], [(0, top), (width, min(map_top, bottom))]])
    zooms = ((rooms[:, 1] - rooms[:, 0]) / (high - low)).min(axis=1)
    if zooms.max() <= 0:  # the window is all panels
        return
    room, bounds = rooms[zooms.argmax()], camera.bounds
    middle, half = (low + high) / 2, np.maximum(high - low, (room[1] - room[0]) / camera.zoom) / 2
    camera.bounds = None
    camera.fit((*middle - half, *middle + half), within=tuple(room.flat))
    if bounds:  # widened, or they would push the armies back
        view = camera.view
        camera.bounds = (*np.minimum(bounds[:2], view[:2]), *np.maximum(bounds[2:], view[2:]))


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
