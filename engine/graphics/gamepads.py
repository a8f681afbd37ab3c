"""Feeds the controls from pyglet's controllers. All that are plugged in act as one."""

import contextlib
import functools
import math
import os
import sys
from dataclasses import dataclass, field
from typing import Any

from rabble.engine.graphics.controls import STICKS, TRIGGERS, WAYS, Controls
from rabble.engine.graphics.values import Point

_BUTTONS = {
    **{name: f"pad_{name}" for name in ("a", "b", "x", "y", "start", "back", "guide")},
    **{f"{side}shoulder": f"{side}_shoulder" for side in ("left", "right")},
    **{f"{side}stick": f"{side}_stick_press" for side in ("left", "right")},
}
_TRIGGERS = {"lefttrigger": "left_trigger", "righttrigger": "right_trigger"}
_STICKS = {"leftstick": "left_stick", "rightstick": "right_stick"}
_MOST_READS = 64  # in a frame: a device hands over its events a few at a time


@functools.cache
def _manager() -> Any:
    """pyglet's, which cannot be closed, so windows share it. None where the system offers no devices."""
    if sys.platform == "linux" and not all(map(os.path.exists, ("/dev/input", "/proc/bus/input/devices"))):
        return None
    try:
        import pyglet.input

        api: Any = pyglet.input
        return api.ControllerManager()
    except Exception:  # the types differ by platform, and the keyboard still works
        return None


def _read_devices() -> None:
    import pyglet.app

    loop: Any = pyglet.app.platform_event_loop
    if sys.platform == "linux":
        # Not the display: pyglet would read the window's events outside its `dispatch_events`.
        import select

        from pyglet.display.base import Display

        for _ in range(_MOST_READS):
            devices = [each for each in loop.select_devices if not isinstance(each, Display)]
            ready = select.select(devices, (), (), 0)[0]
            for device in ready:
                device.select()
            if all(device is _manager() for device in ready):  # or none is ready
                break
    elif sys.platform == "win32":
        loop.step(0)
    else:  # on macOS the window's own run loop reads them
        loop.dispatch_posted_events()


@dataclass
class _Pad:
    buttons: set[str] = field(default_factory=set)
    sticks: dict[str, Point] = field(default_factory=lambda: dict.fromkeys(STICKS, (0.0, 0.0)))
    triggers: dict[str, float] = field(default_factory=lambda: dict.fromkeys(TRIGGERS, 0.0))


class Gamepads:
    def __init__(self, controls: Controls, manager: Any = None) -> None:
        self._controls = controls
        self._manager = manager
        self._pads: dict[Any, _Pad] = {}
        self._listening = True
        self._frames = 0

    def poll(self) -> None:
        self._frames += 1
        if self._frames == 2:  # looking for devices takes a while, and must not delay the first picture
            self._manager = self._manager or _manager()
            if self._manager:
                self._manager.push_handlers(on_connect=self.on_connect, on_disconnect=self.on_disconnect)
                for controller in self._manager.get_controllers():
                    self.on_connect(controller)
        if self._manager:
            _read_devices()

    def listen(self, on: bool) -> None:
        """A gamepad reports to every program, but is meant for the one that has the focus."""
        self._listening = on
        for pad in self._pads.values():
            pad.buttons.clear()
        self._feed_analog()

    def close(self) -> None:
        for controller in list(self._pads):
            self.on_disconnect(controller)
        if self._manager:
            self._manager.remove_handler("on_connect", self.on_connect)
            self._manager.remove_handler("on_disconnect", self.on_disconnect)

    def on_connect(self, controller: Any) -> None:
        from pyglet.input.base import DeviceException

        if controller in self._pads:
            return
        try:
            controller.open()
        except (DeviceException, OSError):  # it is another user's, or gone again
            return
        self._pads[controller] = _Pad()
        controller.push_handlers(self)

    def on_disconnect(self, controller: Any) -> None:
        if (pad := self._pads.pop(controller, None)) is None:
            return
        controller.remove_handlers(self)
        with contextlib.suppress(OSError):
            controller.close()
        for name in sorted(pad.buttons):
            self._feed_button(name)
        self._feed_analog()

    def on_button_press(self, controller: Any, button: str) -> None:
        self._set_button(controller, _BUTTONS.get(button, ""), True)

    def on_button_release(self, controller: Any, button: str) -> None:
        self._set_button(controller, _BUTTONS.get(button, ""), False)

    def on_dpad_motion(self, controller: Any, vector: Any) -> None:
        for way, (right, down) in WAYS.items():  # pyglet's y is up
            self._set_button(controller, f"dpad_{way}", vector.x * right - vector.y * down > 0.5)

    def on_stick_motion(self, controller: Any, stick: str, vector: Any) -> None:
        if stick in _STICKS:
            self._pads[controller].sticks[_STICKS[stick]] = (vector.x, -vector.y)
            self._feed_analog()

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        if trigger in _TRIGGERS:
            self._pads[controller].triggers[_TRIGGERS[trigger]] = min(max(value, 0.0), 1.0)
            self._feed_analog()

    def _set_button(self, controller: Any, name: str, down: bool) -> None:
        buttons = self._pads[controller].buttons
        if name and self._listening and down != (name in buttons):
            buttons ^= {name}
            self._feed_button(name)

    def _feed_button(self, name: str) -> None:
        if any(name in pad.buttons for pad in self._pads.values()):
            self._controls.press(name)
        else:
            self._controls.release(name)

    def _feed_analog(self) -> None:
        pads = [_Pad(), *(self._pads.values() if self._listening else ())]
        for stick in STICKS:
            self._controls.tilt(
                stick, max((pad.sticks[stick] for pad in pads), key=lambda at: math.hypot(*at))
            )
        for trigger in TRIGGERS:
            self._controls.pull(trigger, max(pad.triggers[trigger] for pad in pads))
