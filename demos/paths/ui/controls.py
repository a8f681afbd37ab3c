"""Turns the mouse and keyboard into commands and changes of view."""

import math

from rabble.demos.paths import maps
from rabble.demos.paths.commands import (
    BRUSH_SIZES,
    Brush,
    Choose,
    Cycle,
    Layout,
    MoveGoal,
    MoveStart,
    Paint,
    Remake,
    SendUnits,
)
from rabble.demos.paths.state import CHOICES, Cell, Method, Playground, grid_of, middle
from rabble.demos.paths.ui import view
from rabble.demos.paths.ui.results import Results
from rabble.demos.paths.ui.state import Drag, Interface, player_edits
from rabble.engine import Vec2, World
from rabble.engine.graphics import Camera, Controls, Hud, InputEvent, camera_controls

# Keys and the panel's buttons both name an action, which `act` carries out.
KEYS = {
    **{
        key: f"choose method {number}"
        for number, (key, _) in enumerate(zip("1234567890a", Method, strict=True))
    },
    "tab": "cycle method",
    "h": "cycle heuristic",
    "g": "cycle weight",
    "d": "cycle directions",
    "o": "cycle smooth",
    "b": "cycle radius",
    "t": "cycle turn_cost",
    "w": "brush wall",
    "s": "brush swamp",
    "e": "brush erase",
    "bracketleft": "size -1",
    "bracketright": "size 1",
    "r": "remake reset",
    "x": "remake drain",
    "m": "remake maze",
    "c": "remake clear",
    "u": "send",
    "space": "again",
    "f": "fit",
}


def read_controls(world: World, controls: Controls) -> None:
    interface = world.resource(Interface)
    interface.in_window = True
    interface.mouse = controls.mouse if controls.mouse_inside else None
    view.keep_fitted(world)
    # One by one, since a slow frame may hold a whole drag and the key that follows it.
    for event in controls.events:
        if event.name in ("mouse_left", "mouse_right"):
            (_button_down if event.down else _button_up)(world, event)
        elif event.down and event.name == "f10":
            controls.quit()
        elif event.down and event.name in KEYS and not event.held & {"ctrl", "alt", "command"}:
            act(world, KEYS[event.name], backward="shift" in event.held)
    if interface.drag:
        _drag_to(world, interface.drag, controls.mouse, ends=False)
    camera_controls(world, controls)


def act(world: World, action: str, backward: bool = False) -> None:
    interface = world.resource(Interface)
    match action.split():
        case ["fit"]:
            interface.fitted = None
        case _ if not player_edits(world):
            pass
        case ["choose", setting, number]:
            world.send(Choose(setting, CHOICES[setting][int(number)]))
        case ["cycle", setting]:
            world.send(Cycle(setting, -1 if backward else 1))
        case ["again"]:
            world.send(Cycle("method", 0))
        case ["brush", name]:
            interface.brush = Brush(name)
        case ["size", step]:
            place = BRUSH_SIZES.index(interface.size) + int(step)
            interface.size = BRUSH_SIZES[min(max(place, 0), len(BRUSH_SIZES) - 1)]
        case ["remake", layout]:
            world.send(Remake(Layout(layout)))
        case ["send"]:
            world.send(SendUnits())


def cell_under(world: World, pixel: Vec2) -> Cell:
    x, y = world.resource(Camera).to_world(pixel).tolist()
    return math.floor(x), math.floor(y)


def end_pixels(world: World) -> float:
    """The radius of an end's marker."""
    camera = world.resource(Camera)
    scale = Hud.scale_for(camera.viewport)
    return min(max(0.6 * camera.zoom, 10 * scale), 16 * scale)


def end_under(world: World, pixel: Vec2) -> str | None:
    query, camera = world.resource(Playground).query, world.resource(Camera)
    ends = {"start": query.start, "goal": query.goal}
    distance, name = min(
        (math.dist(camera.to_screen(middle(cell)), pixel), name) for name, cell in ends.items()
    )
    return name if distance <= 1.4 * end_pixels(world) else None


def _button_down(world: World, event: InputEvent) -> None:
    interface, left = world.resource(Interface), event.name == "mouse_left"
    action = interface.action_at(event.position)
    if action is not None:
        if left:
            act(world, action)
    elif player_edits(world) and not interface.drag:
        holds = (end_under(world, event.position) or interface.brush) if left else Brush.ERASE
        cells = [cell_under(world, event.position)]
        # An end that is only picked up stays where it is.
        sent = not isinstance(holds, Brush)
        interface.drag = Drag(event.name, holds, cells, sent, waits=world.resource(Results).slow)


def _button_up(world: World, event: InputEvent) -> None:
    interface = world.resource(Interface)
    if interface.drag and interface.drag.button == event.name:
        _drag_to(world, interface.drag, event.position, ends=True)
        interface.drag = None


def _drag_to(world: World, drag: Drag, pixel: Vec2, ends: bool) -> None:
    cell = cell_under(world, pixel)
    if not isinstance(drag.holds, Brush):
        cell = maps.cell_at(grid_of(world), cell)
    if cell != drag.cells[-1]:
        drag.cells.append(cell)
    if (drag.waits and not ends) or (drag.sent and len(drag.cells) == 1):
        return
    if isinstance(drag.holds, Brush):
        world.send(Paint(drag.cells, drag.holds, world.resource(Interface).size))
    else:
        world.send((MoveStart if drag.holds == "start" else MoveGoal)(cell))
    drag.cells, drag.sent = [cell], True
