"""Where the panels lie, and how the map is fitted between them."""

from rabble.demos.paths.state import grid_of
from rabble.demos.paths.ui.state import Interface
from rabble.engine import World
from rabble.engine.graphics import Camera, Hud

SIDE, TOP, BOTTOM = 376, 46, 82  # HUD units that the panels take
_GAP = 12


def keep_fitted(world: World) -> None:
    """Show the whole map, also after a resize, until the view is moved."""
    interface, camera, grid = world.resource(Interface), world.resource(Camera), grid_of(world)
    wanted, (width, height) = grid.costs.shape, camera.viewport
    if interface.fitted and interface.fitted[0] == wanted:
        _, viewport, centre, zoom = interface.fitted
        if viewport == camera.viewport:
            interface.moved = interface.moved or (centre, zoom) != (camera.center, camera.zoom)
        if interface.moved or viewport == camera.viewport:
            return
    scale = Hud.scale_for(camera.viewport)
    left, top = (SIDE + _GAP) * scale, (TOP + _GAP) * scale
    room = left, top, max(width - _GAP * scale, left + 1), max(height - (BOTTOM + _GAP) * scale, top + 1)
    camera.fit((0, 0, grid.width, grid.height), within=room)
    camera.min_zoom, camera.max_zoom = camera.zoom / 2, max(camera.zoom, 96)
    interface.fitted, interface.moved = (wanted, camera.viewport, camera.center, camera.zoom), False
