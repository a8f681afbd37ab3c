"""The Edit panel: a unit's brain as its file has it, its stats, and the game's tuning."""

import time
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from rabble.systems.editing.changes import Change, Changes
from rabble.systems.editing.editor import RulesEditor
from rabble.systems.editing.items import Item, Parameter
from rabble.systems.editing.session import Session
from rabble.systems.explain import active_parts
from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.panels import brain_editor_widgets as widgets
from rabble.systems.inspector.panels.brain_editor_actions import Actions
from rabble.systems.rules import RulesError

_LOOK_EVERY = 0.5  # seconds between looks at the files
_MOST_PROBLEMS = 3
_COLORS = {"transition": style.DIM, "python": style.DIM, "state": style.ACCENT, "machine": style.ACCENT}


def draw_brain_editor(inspection: Inspection) -> None:
    inspection.keep(BrainEditor, inspection).draw()


class BrainEditor:
    def __init__(self, inspection: Inspection) -> None:
        self._inspection, self._session = inspection, Session(inspection.app)
        self._actions = Actions(self._session, self._make)
        self._problems: list[str] = []
        self._told = ""
        self._unsaved: dict[str, str] = {}
        self._next_look = 0.0
        self._is_off = self._toggled = False

    def draw(self) -> None:
        session, entity = self._session, self._inspection.selected
        session.follow(entity)
        self._is_off = widgets.say_if_watching(self._inspection)
        if session.editor is None:
            for item in session.items:
                style.wrapped(f"{item.label}: {item.note}")
            style.wrapped(
                "This game has no rules. Brains and tuning from add_rules are edited here.", style.DIM
            )
            return
        if not self._is_off:
            self._files(session.editor)
        active = active_parts(self._inspection.world, entity) if entity else []
        lit = {session.by_key[key] for key in active if key in session.by_key}
        room = imgui.get_content_region_avail().y
        imgui.set_next_window_size_constraints((0, 0), (1e6, max(0.5 * room, 48)))
        imgui.begin_child("##outline", (0, 0), imgui.ChildFlags_.borders | imgui.ChildFlags_.auto_resize_y)
        for number, item in enumerate(session.items):
            self._outline(item, number, lit)
        session.is_revealing = False
        self._toggled &= imgui.is_mouse_down(0)
        imgui.end_child()
        if session.selected:
            self._details(session.selected)

    def _try(self, edit: Callable[[], object]) -> bool:
        error = widgets.try_edit(self._inspection, edit)
        self._problems, self._told, self._next_look = [str(error)] if error else [], "", 0.0
        if isinstance(error, RulesError):
            self._problems = [each.message for each in error.problems]
        return error is None

    def _make(self, change: Callable[[Changes], Change]) -> list[str]:
        """Returns its problems."""
        self._try(lambda: self._session.make(change))
        return self._problems

    def _files(self, editor: RulesEditor) -> None:
        if time.monotonic() >= self._next_look:
            self._unsaved, self._next_look = editor.unsaved(), time.monotonic() + _LOOK_EVERY
        for steps, icon, verb, act in (
            (editor.done, icons.ICON_FA_ROTATE_LEFT, "Undo", editor.undo),
            (editor.undone, icons.ICON_FA_ROTATE_RIGHT, "Redo", editor.redo),
        ):
            tip = f"{verb}: {steps[-1].title}" if steps else ""
            if widgets.button(f"{icon} {verb}##{verb}", tip, enabled=bool(steps)):
                self._try(act)
            imgui.same_line()
        imgui.align_text_to_frame_padding()
        if self._unsaved:
            widgets.line("Not saved", style.GOLD)
        else:
            widgets.line(*(("Saved", style.GOOD) if editor.done else ("Edits apply at once", style.DIM)))
        for name, words in self._unsaved.items():
            imgui.push_id(style.printable(name))
            if len(self._unsaved) == 1:
                imgui.same_line()
            self._keeping(editor, name)
            style.wrapped(self._told or words, style.GOLD)
            imgui.pop_id()

    def _keeping(self, editor: RulesEditor, name: str) -> None:
        if widgets.button("Save a copy", "Write the game's rules to a new file in the working folder."):
            told: list[str] = []
            self._try(lambda: told.append(editor.save_copy(name, Path.cwd())))
            self._told = "".join(told)
        if editor.path_of(name):
            imgui.same_line()
            if widgets.button("Load the file", "Give the game what the file holds."):
                self._try(lambda: editor.load(name))

    def _outline(self, item: Item, number: int, lit: set[Item]) -> None:
        session, flags = self._session, imgui.TreeNodeFlags_
        options = (
            flags.open_on_arrow
            | flags.open_on_double_click
            | flags.span_avail_width
            | flags.draw_lines_to_nodes
        )
        options |= flags.selected * (item is session.selected) | flags.leaf * (not item.children)
        options |= flags.default_open * (
            item.kind not in ("transition", "group") or item.title == "decision tree"
        )
        if session.is_revealing and any(each is session.selected for each in item.walk()):
            imgui.set_next_item_open(True)
        text = f"{item.title}: {item.label}" if item.title else item.label
        text += " (in Python)" * (item.kind == "python")
        rgba = style.GOOD if item in lit else _COLORS.get(item.kind, style.TEXT)
        imgui.push_style_color(imgui.Col_.text, style.color(rgba))
        is_open = imgui.tree_node_ex(f"{style.label(text)}###{item.kind}{number}", options)
        imgui.pop_style_color()
        if imgui.get_item_rect_min().x + imgui.calc_text_size(text).x + 24 > imgui.get_item_rect_max().x:
            widgets.tooltip(text)
        # On the release, since a field that the press takes the keyboard from must first be heard.
        if imgui.is_item_toggled_open():
            self._toggled = True
        if imgui.is_item_deactivated() and imgui.is_item_hovered() and not self._toggled:
            session.selected, self._problems = item, []
        if session.is_revealing and item is session.selected and not imgui.is_item_visible():
            imgui.set_scroll_here_y()
        if is_open:
            for index, child in enumerate(item.children):
                self._outline(child, index, lit)
            imgui.tree_pop()

    def _details(self, item: Item) -> None:
        imgui.begin_disabled(self._is_off)
        self._actions.draw(item)
        imgui.end_disabled()
        if self._problems and not self._actions.is_asking:
            more = len(self._problems) - _MOST_PROBLEMS
            lines = self._problems[:_MOST_PROBLEMS] + [f"And {more} more."] * (more > 0)
            style.wrapped("Nothing was changed. " + "\n".join(lines), style.ALARM)
        imgui.begin_child("##parameters")
        imgui.begin_disabled(self._is_off)
        if item.parameters and widgets.begin_rows("##values"):
            imgui.push_id(style.printable(str(item.place and item.place.path)))
            for parameter in item.parameters:
                self._parameter(parameter, f"##{style.label(parameter.name)}")
            imgui.pop_id()
            imgui.end_table()
        imgui.end_disabled()
        where = f"{item.place.file}, line {item.place.line}." if item.place and item.place.line else ""
        style.wrapped(f"{item.note} {where}".strip(), style.DIM)
        for brain in self._session.items if item.title == "tuning" or not item.place else ():
            if brain.kind == "python" and brain is not item:
                style.wrapped(f"The brain {brain.label}: {brain.note}", style.DIM)
        imgui.end_child()

    def _parameter(self, parameter: Parameter, key: str, depth: int = 0) -> None:
        what = f"Takes {parameter.shape.what}." if parameter.shape else ""
        default = "Clear it for the default." if parameter.is_written and parameter.can_reset else ""
        tip = " ".join(filter(None, (parameter.note, what, default)))
        name = f"${parameter.name}" if depth else parameter.name
        widgets.row(name, tip, style.TEXT if parameter.is_written else style.DIM, depth)
        if parameter.is_flag:
            changed, value = imgui.checkbox(key, parameter.text == "true")
            typed = str(value).lower() if changed else None
        elif parameter.options:
            typed = widgets.choice_field(key, parameter.text, parameter.options)
        else:
            shown = parameter.text if parameter.is_written else ""
            typed = widgets.text_field(self._inspection, key, shown, hint=parameter.default)
        widgets.tooltip(tip)
        if typed is not None:
            self._make(lambda changes: changes.set(parameter, typed))
        if parameter.stat:
            self._parameter(parameter.stat, f"{key} stat", depth + 1)
