"""Turns a frame's controls into commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rabble.engine.graphics.camera import Camera
from rabble.engine.graphics.controls import STICKS, TRIGGERS, Controls
from rabble.engine.graphics.values import Point
from rabble.engine.input.actions import (
    ON,
    WHEEL,
    Action,
    AxisAction,
    ButtonAction,
    PointerAction,
    at_most_one,
)
from rabble.engine.input.state import REST, SetAction, promised
from rabble.engine.saving.timeline import Timeline

if TYPE_CHECKING:
    from rabble.engine.app import App
    from rabble.engine.input.bindings import Bindings
    from rabble.engine.world import World

_ANALOG_STEPS = 64  # so that a stick at rest under a thumb sends nothing
_POINTER_STEPS = 1024  # to a cell
_MOST_NOTCHES = 20  # in a frame


class Reader:
    """Speaks only when a device changes, so a bot can drive the other actions in a window."""

    def __init__(self, app: App, bindings: Bindings) -> None:
        self._app, self._bindings = app, bindings
        self._pointers = [each for each in bindings._actions if isinstance(each, PointerAction)]
        self._keyed = [each for each in bindings._actions if not isinstance(each, PointerAction)]
        self._down: set[str] = set()  # what this app saw go down: not the key that chose this scene
        self._last = {action.name: REST for action in self._keyed}
        self._unheard: set[str] = set()  # actions that changed while the past was being repeated
        self._notches = 0.0
        self._click: SetAction | None = None

    def start_over(self, world: World) -> None:
        """The game is another now: what its keys held then says nothing of what they hold now."""
        timeline = Timeline.of(self._app)
        if not (timeline and timeline._travelling):  # a visit to the past must not overrule a bot
            self._last.clear()

    def catch_up(self) -> None:
        """The game is live again, and dropped what was sent meanwhile."""
        self._last = {name: value for name, value in self._last.items() if name not in self._unheard}
        self._unheard.clear()

    def read(self, world: World, controls: Controls) -> None:
        self._bindings._hear(controls)
        changed = {event.name for event in controls.events}
        self._down = {name for name in self._down if name in changed or controls.held(name)}
        # Before this frame's events, since a key that they press was up, wherever it was let go.
        first = {event.name: event.down for event in reversed(controls.events)}
        self._down -= {name for name, down in first.items() if down}
        before = {name for name, down in first.items() if not down}
        steady = {name for name in controls._held - changed if controls.held(name)} | before
        self._update(world, controls, steady)
        for event in controls.events:
            if event.down:
                self._down.add(event.name)
                steady.add(event.name)
            else:
                self._down.discard(event.name)
                steady.discard(event.name)
            is_click = event.down and event.name.startswith("mouse_")
            if is_click:
                self._point(world, event.position)
            waiting = len(world._commands)
            self._update(world, controls, steady)
            if is_click and len(world._commands) > waiting:
                self._click = world._commands[-1]
        self._turn_wheel(world, controls, steady)
        # The tick that sees a click sees the pointer where the click was.
        if controls.mouse_inside and not any(each is self._click for each in world._commands):
            self._point(world, controls.mouse)

    def _turn_wheel(self, world: World, controls: Controls, held: set[str]) -> None:
        whole = int(total := self._notches + controls.scroll)
        self._notches = total - whole
        for name, sign in WHEEL.items():
            for _ in range(min(whole * sign, _MOST_NOTCHES)):
                self._down.add(name)
                self._update(world, controls, held | {name})
                self._down.remove(name)
                self._update(world, controls, held)

    def _update(self, world: World, controls: Controls, held: set[str]) -> None:
        for action in self._keyed:
            self._send(world, action, self._value(action, controls, held))

    def _value(self, action: Action, controls: Controls, held: set[str]) -> Point:
        slots = [self._bindings[slot] for slot in action._defaults]
        if isinstance(action, ButtonAction):
            return REST if self._down.isdisjoint(slots[0]) else ON
        ways = [max((self._amount(name, controls, held) for name in names), default=0.0) for names in slots]
        if isinstance(action, AxisAction):
            return ways[1] - ways[0], 0.0
        up, left, down, right = ways
        return at_most_one(right - left, down - up)

    def _amount(self, name: str, controls: Controls, held: set[str]) -> float:
        if name.startswith(STICKS + TRIGGERS) and not name.endswith("_press"):
            return round(controls.value(name, self._bindings.dead_zone) * _ANALOG_STEPS) / _ANALOG_STEPS
        return float(name in held)

    def _point(self, world: World, pixel: Point) -> None:
        for action in self._pointers:
            x, y = world.resource(Camera).to_world(pixel).tolist()
            steps = _POINTER_STEPS
            self._send(world, action, (round(x * steps) / steps, round(y * steps) / steps))

    def _send(self, world: World, action: Action, value: Point) -> None:
        if self._last.get(action.name) == value:
            return
        self._last[action.name] = value
        if (timeline := Timeline.of(self._app)) and timeline._is_scripted:
            self._unheard.add(action.name)
        if value != promised(world, action.name) and not self._amend(world, action.name, value):
            world.send(SetAction(action.name, value))

    def _amend(self, world: World, name: str, value: Point) -> bool:
        """Frames outnumber ticks, and go on in a pause: a movement replaces one that is still waiting."""
        # Those that a recording or a history has already counted as state must stay as they are.
        counted = max((watcher._waiting for watcher in self._app._watchers), default=0)
        for command in reversed(list(world._commands)[counted:]):
            if type(command) is SetAction and command.name == name:
                if REST in (command.value, value):
                    return False
                command.value = value
                return True
        return False
