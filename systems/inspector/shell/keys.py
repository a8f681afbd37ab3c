"""Feeds our input to Dear ImGui."""

import string

from imgui_bundle import imgui

from rabble.engine.graphics.controls import InputEvent

_BUTTONS = {"mouse_left": 0, "mouse_right": 1, "mouse_middle": 2}
_RESPELT = {
    **{way: f"{way}_arrow" for way in ("left", "right", "up", "down")},
    **{digit: f"_{digit}" for digit in string.digits},
    **{name: f"mod_{name}" for name in ("shift", "ctrl", "alt")},
    "command": "mod_super",
    "pageup": "page_up",
    "pagedown": "page_down",
    "plus": "keypad_add",
    "question": "slash",
    "grave": "grave_accent",
    "bracketleft": "left_bracket",
    "bracketright": "right_bracket",
}


def feed(heard: InputEvent | str, scale: float) -> None:
    io = imgui.get_io()
    if isinstance(heard, str):
        io.add_input_characters_utf8("".join(filter(str.isprintable, heard)))
    elif heard.name in _BUTTONS:
        io.add_mouse_pos_event(heard.position[0] / scale, heard.position[1] / scale)
        io.add_mouse_button_event(_BUTTONS[heard.name], heard.down)
    else:
        io.add_key_event(imgui.Key[_RESPELT.get(heard.name, heard.name)], heard.down)
