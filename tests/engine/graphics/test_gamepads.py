"""pyglet's own Controller and event loop, over a stand-in device that reports through a pipe."""

import os
import sys

import pyglet
import pytest

from rabble.engine.graphics import Controls
from rabble.engine.graphics.gamepads import Gamepads

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in is read as Linux's devices are")
pyglet.options.shadow_window = False
MAPPING = "0,Stand-in,a:b0,leftshoulder:b1,leftx:a0,lefty:a1,righttrigger:a2,dpup:h0.1,dpdown:h0.4,"


def make_pad(refuses=False):
    from pyglet.input import base, controller

    class Device(base.Device):
        def __init__(self):
            super().__init__(None, "Stand-in")
            self.controls = {name: base.Button(name) for name in ("a", "shoulder")}
            self.controls |= {name: base.AbsoluteAxis(name, -100, 100) for name in ("x", "y")}
            self.controls["trigger"] = base.AbsoluteAxis("z", 0, 100)
            self.controls["hat"] = base.AbsoluteAxis("hat_y", -1, 1, inverted=True)
            self.waiting = []

        def get_controls(self):
            return list(self.controls.values())

        def open(self, window=None, exclusive=False):
            if refuses:
                raise base.DeviceOpenException("Permission denied")
            super().open()
            self.pipe = os.pipe()
            pyglet.app.platform_event_loop.select_devices.add(self)

        def close(self):
            super().close()
            pyglet.app.platform_event_loop.select_devices.remove(self)
            for end in self.pipe:
                os.close(end)

        def report(self, **values):
            self.waiting += values.items()
            os.write(self.pipe[1], b"." * len(values))

        def fileno(self):
            return self.pipe[0]

        def select(self):
            os.read(self.pipe[0], 1)
            name, value = self.waiting.pop(0)
            self.controls[name].value = value

    return base.Controller(Device(), controller._parse_mapping(MAPPING))


class Rig:
    def __init__(self):
        from pyglet.input.base import ControllerManager

        self.pad, self.controls, self.manager = make_pad(), Controls(), ControllerManager()
        self.manager.get_controllers = lambda: [make_pad(refuses=True), self.pad]
        self.gamepads = Gamepads(self.controls, self.manager)
        self.frame()
        self.frame()

    def frame(self, **values):
        if values:
            self.pad.device.report(**values)
        self.gamepads.poll()
        events = [("+" if event.down else "-") + event.name for event in self.controls.events]
        self.controls.next_frame()
        return events


@pytest.fixture
def rig():
    rig = Rig()
    yield rig
    rig.gamepads.close()
    assert not rig.pad.device.is_open


def test_all_that_a_pad_reported_arrives_in_one_frame_with_y_down(rig):
    events = rig.frame(a=1, shoulder=1, y=-100, trigger=100, hat=-1)  # Linux reports up as negative
    assert events == ["+pad_a", "+left_shoulder", "+left_stick_up", "+right_trigger", "+dpad_up"]
    assert rig.frame(a=0, hat=1) == ["-pad_a", "-dpad_up", "+dpad_down"]
    rig.frame(x=60, y=0)
    assert rig.controls.value("left_stick_right") == pytest.approx(0.5)


def test_unplugging_releases_what_only_that_pad_held(rig):
    other = make_pad()
    rig.manager.dispatch_event("on_connect", other)
    other.device.report(a=1, shoulder=1, x=100)
    rig.frame(a=1, x=-5)
    assert rig.controls.value("left_stick_right") == 1
    rig.manager.dispatch_event("on_disconnect", other)
    assert rig.frame() == ["-left_shoulder", "-left_stick_right"] and rig.controls.held("pad_a")
    rig.manager.dispatch_event("on_connect", other)
    other.device.report(x=-100)
    assert rig.frame() == ["+left_stick_left"]


def test_a_pad_is_not_heard_without_the_focus(rig):
    rig.frame(a=1, x=100)
    rig.controls.release()
    rig.gamepads.listen(False)
    assert rig.frame(a=0, shoulder=1, x=-100) == ["-left_stick_right", "-pad_a"]
    rig.gamepads.listen(True)
    assert rig.frame(a=1) == ["+left_stick_left", "+pad_a"]
