"""The widgets that the two editing panels share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from imgui_bundle import imgui

from rabble.engine import RabbleError
from rabble.systems.editing.components import IN_A_REPLAY, is_watching
from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.time_control import TimeControl

_NAME_SHARE = 0.4


@dataclass
class Typing:
    """The text of the field that has the keyboard, and what that showed when it got it."""

    first: str = ""
    text: str = ""


class Drafts(dict[int, Typing]):
    """By the id of their field."""


def text_field(
    inspection: Inspection, key: str, shown: str, *, hint: str = "", width: float = -1
) -> str | None:
    """What was typed, once Enter is pressed or the field is left."""
    drafts = inspection.keep(Drafts)
    identity = imgui.get_id(key)
    imgui.set_next_item_width(width)
    flags = imgui.InputTextFlags_.auto_select_all
    changed, text = imgui.input_text_with_hint(key, style.printable(hint), style.printable(shown), flags)
    if imgui.is_item_activated():
        drafts[identity] = Typing(style.printable(shown), style.printable(shown))
    if changed and identity in drafts:
        drafts[identity].text = text
    draft = drafts.pop(identity, None) if imgui.is_item_deactivated() else None
    return draft.text if draft and draft.text != draft.first else None


def choice_field(key: str, shown: str, options: Sequence[str], width: float = -1) -> str | None:
    picked = None
    imgui.set_next_item_width(width)
    if imgui.begin_combo(key, style.label(shown)):
        for option in options:
            if imgui.selectable(style.label(option or "(none)"), option == shown)[0] and option != shown:
                picked = option
        imgui.end_combo()
    return picked


def begin_rows(key: str) -> bool:
    """A table of names and values."""
    if not imgui.begin_table(key, 2, imgui.TableFlags_.no_saved_settings):
        return False
    imgui.table_setup_column("name", imgui.TableColumnFlags_.width_stretch, _NAME_SHARE)
    imgui.table_setup_column("value", imgui.TableColumnFlags_.width_stretch, 1 - _NAME_SHARE)
    return True


def row(name: str, tip: str, rgba: int = style.TEXT, depth: int = 0, *, framed: bool = True) -> None:
    """Starts a row, and goes to the cell of its value."""
    imgui.table_next_row()
    imgui.table_next_column()
    if framed:
        imgui.align_text_to_frame_padding()
    line("    " * depth + name, rgba)
    tooltip(tip)
    imgui.table_next_column()


def line(text: str, rgba: int = style.TEXT) -> None:
    imgui.push_style_color(imgui.Col_.text, style.color(rgba))
    imgui.text_unformatted(style.printable(text))
    imgui.pop_style_color()


def tooltip(text: str) -> None:
    if text and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(24 * imgui.get_font_size())
        imgui.text_unformatted(style.printable(text))
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def button(text: str, tip: str = "", *, enabled: bool = True) -> bool:
    imgui.begin_disabled(not enabled)
    pressed = imgui.button(text)
    imgui.end_disabled()
    tooltip(tip)
    return pressed


def say_if_watching(inspection: Inspection) -> bool:
    if watching := is_watching(inspection.app):
        style.wrapped(IN_A_REPLAY, style.GOLD)
    return watching


def try_edit(inspection: Inspection, edit: Callable[[], object]) -> RabbleError | None:
    """A paused game runs the one tick that carries the edit out, as its replay will."""
    waiting = len(inspection.world._commands)
    try:
        edit()
    except RabbleError as error:
        return error
    control = inspection.keep(TimeControl, inspection)
    if control.playback.paused and len(inspection.world._commands) > waiting:
        control.step()
    return None
