"""Turns the mouse and keyboard into selections, orders and changes of view."""

import math

import numpy as np

from rabble.components import Position
from rabble.demos.rts.armies import BLUE, RED, Unit, army
from rabble.demos.rts.orders import AttackMove, Halt, Move
from rabble.demos.rts.ui import minimap, view
from rabble.demos.rts.ui.effects import Effects
from rabble.demos.rts.ui.selection import of_kind, own_units_in, select, selected, toggle, unit_at
from rabble.demos.rts.ui.state import Interface, map_box, player_commands
from rabble.engine import Vec2, World
from rabble.engine.graphics import Camera, Controls, InputEvent, Playback

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
LEAST_DRAG = 5  # pixels; a shorter drag is a click
_DOUBLE_TAP = 0.4  # seconds

# Keys and the HUD's buttons both name an action, which `act` carries out.
KEYS = {
    "a": "attack",
    "s": "stop",
    "q": "all soldier",
    "e": "all archer",
    "c": "look",
    "home": "overview",
    "escape": "cancel",
    "space": "pause",
    "pause": "pause",
    "plus": "faster",
    "equal": "faster",
    "minus": "slower",
    "h": "show help",
    "f1": "show help",
    "t": "show times",
    "v": "show sight",
    "f": "show flow",
    "b": "show states",
}


def read_controls(world: World, controls: Controls) -> None:
    interface = world.resource(Interface)
    if not interface.in_window:
        interface.in_window = True
        if not interface.watching:
            interface.shown.add("help")
    interface.clock += controls.dt
    interface.mouse = controls.mouse if controls.mouse_inside or interface.box_from else None
    view.set_up_camera(world)
    # One by one, since a slow frame may hold a whole drag and the order that follows it.
    for event in controls.events:
        if event.name == "mouse_left":
            (_left_down if event.down else _left_up)(world, event)
        elif event.name == "mouse_right" and event.down:
            _right_down(world, event)
        elif event.down:
            _key_down(world, controls, event)
    if interface.on_minimap:
        world.resource(Camera).center = minimap.to_world(world, controls.mouse)
    view.move_camera(world, controls)
    interface.aiming = interface.aiming and bool(selected(world))


def act(world: World, action: str, shift: bool = False) -> None:
    interface, playback = world.resource(Interface), world.resource(Playback)
    match action.split():
        case ["attack"]:
            interface.aiming = player_commands(world) and bool(selected(world))
        case ["stop"]:
            interface.aiming = False
            if player_commands(world) and (units := selected(world)):
                world.send(Halt(units.ids))
        case ["all", kind]:
            select(world, of_kind(army(world, BLUE), kind), shift)
        case ["only", kind]:
            select(world, of_kind(selected(world), kind))
        case ["look"]:
            view.look_at_selection(world)
        case ["overview"]:
            view.show_armies(world)
        case ["cancel"]:
            _cancel(interface)
        case ["pause"]:
            playback.paused = not playback.paused
        case ["faster"]:
            playback.speed = min((each for each in SPEEDS if each > playback.speed), default=playback.speed)
        case ["slower"]:
            playback.speed = max((each for each in SPEEDS if each < playback.speed), default=playback.speed)
        case ["show", name]:
            interface.shown ^= {name}


def _cancel(interface: Interface) -> None:
    if interface.aiming or interface.box_from:
        interface.aiming, interface.box_from = False, None
    elif "help" in interface.shown:
        interface.shown.remove("help")
    else:
        interface.selected = interface.selected[:0]


def _key_down(world: World, controls: Controls, event: InputEvent) -> None:
    interface = world.resource(Interface)
    ctrl, shift = bool(event.held & {"ctrl", "command"}), "shift" in event.held
    if event.name.isdigit():
        if ctrl:
            interface.groups[event.name] = selected(world).ids
        elif group := world.batch(interface.groups.get(event.name, [])).alive():
            select(world, group, shift)
            if _is_double(interface, event):
                view.look_at_selection(world)
    elif ctrl and event.name == "a":
        select(world, army(world, BLUE))
    elif event.name == "f10":
        controls.quit()
    elif not ctrl and event.name in KEYS:
        act(world, KEYS[event.name], shift)


def _left_down(world: World, event: InputEvent) -> None:
    interface = world.resource(Interface)
    action = interface.action_at(event.position)
    if action is None:
        interface.shown.discard("help")
        point = _under(world, event.position)
        if interface.aiming:
            _order(world, point, attack=True)
        else:
            interface.box_from = point
    elif action != minimap.ACTION:
        act(world, action, "shift" in event.held)
    elif interface.aiming:
        _order(world, minimap.to_world(world, event.position), attack=True)
    else:
        interface.on_minimap = True


def _left_up(world: World, event: InputEvent) -> None:
    interface, camera = world.resource(Interface), world.resource(Camera)
    if interface.on_minimap:
        camera.center = minimap.to_world(world, event.position)
    start, interface.box_from, interface.on_minimap = interface.box_from, None, False
    if start is None:
        return
    end, shift = _under(world, event.position), "shift" in event.held
    if math.dist(start, end) * camera.zoom >= LEAST_DRAG:
        (left, right), (top, bottom) = map(sorted, zip(start, end, strict=True))
        select(world, own_units_in(world, (left, top, right, bottom)), shift)
        return
    unit = unit_at(world, BLUE, end)
    if unit and (_is_double(interface, event) or "ctrl" in event.held):
        select(world, of_kind(own_units_in(world, camera.view), unit[Unit.kind][0]), shift)
    elif shift:
        toggle(world, unit)
    else:
        select(world, unit)


def _right_down(world: World, event: InputEvent) -> None:
    interface = world.resource(Interface)
    action = interface.action_at(event.position)
    if interface.aiming or interface.box_from:
        _cancel(interface)
    elif action is None:
        interface.shown.discard("help")
        point = _under(world, event.position)
        if enemy := unit_at(world, RED, point):
            point = tuple(enemy[Position.xy][0].tolist())
        _order(world, point, attack=bool(enemy))
    elif action == minimap.ACTION:
        _order(world, minimap.to_world(world, event.position), attack=False)


def _order(world: World, point: Vec2, attack: bool) -> None:
    world.resource(Interface).aiming = False
    if player_commands(world) and (units := selected(world)):
        x, y = np.clip(point, 0.5, np.subtract(map_box(world)[2:], 0.5)).tolist()
        world.send((AttackMove if attack else Move)(units.ids, (x, y)))
        world.resource(Effects).markers.add(world.tick, np.array([(x, y)]), attack)


def _under(world: World, pixel: Vec2) -> Vec2:
    x, y = world.resource(Camera).to_world(pixel).tolist()
    return x, y


def _is_double(interface: Interface, event: InputEvent) -> bool:
    name, when, where = interface.last_tap
    interface.last_tap = event.name, interface.clock, event.position
    in_place = event.name != "mouse_left" or math.dist(where, event.position) < LEAST_DRAG
    return name == event.name and interface.clock - when < _DOUBLE_TAP and in_place
