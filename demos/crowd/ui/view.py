"""Keeps the scene in the picture, between the panels."""

import numpy as np

from rabble.demos.crowd.scenes import Floats
from rabble.demos.crowd.state import Show
from rabble.demos.crowd.ui.state import Box, Interface
from rabble.engine import World
from rabble.engine.graphics import Camera, Hud

TOP, BOTTOM = 46, 76  # HUD units that the panels take
_MARGIN, _CLOSEST = 2.0, 9.0  # cells


def keep_framed(world: World, places: Floats) -> None:
    """Until the player moves the camera. A new scene takes it back."""
    interface, camera, show = world.resource(Interface), world.resource(Camera), world.resource(Show)
    if interface.framed and interface.framed[0] == show.name:
        _, viewport, centre, zoom = interface.framed
        if viewport == camera.viewport and (centre, zoom) != (camera.center, camera.zoom):
            interface.moved = True
        if interface.moved:
            return
    (width, height), scale = camera.viewport, Hud.scale_for(camera.viewport)
    room = 0, TOP * scale, width, max(height - BOTTOM * scale, TOP * scale + 1)
    camera.fit(_box(show, places), within=room)
    camera.min_zoom, camera.max_zoom = min(camera.zoom, 2), max(camera.zoom, 96)
    interface.framed, interface.moved = (show.name, camera.viewport, camera.center, camera.zoom), False


def _box(show: Show, places: Floats) -> Box:
    """The crowd, or all of a scene that is for giving orders in."""
    scene = show.scene
    if scene.has_leader or scene.shapes or not len(places):
        return -_MARGIN, -_MARGIN, scene.size[0] + _MARGIN, scene.size[1] + _MARGIN
    low, high = places.min(axis=0), places.max(axis=0)
    (x, y), (across, down) = (low + high) / 2, np.hypot((high - low) / 2 + _MARGIN, _CLOSEST)
    return x - across, y - down, x + across, y + down
