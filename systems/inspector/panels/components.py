"""The Components panel: the selected entity's fields, live and editable."""

import functools
from dataclasses import dataclass

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from rabble.engine.component import stored_name
from rabble.engine.edits import keys_of
from rabble.systems.editing import edit_tag
from rabble.systems.editing.fields import MOST_ITEMS, Field, fields_of, grouped, tags
from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.panels import brain_editor_widgets as widgets

_OPEN_AT_FIRST = ("Health", "Position", "blackboard")


@dataclass
class ComponentsPanel:
    search: str = ""
    entity: int = 0
    problem: str = ""


def draw_components(inspection: Inspection) -> None:
    panel, entity = inspection.keep(ComponentsPanel), inspection.selected
    if not entity:
        style.wrapped("Click a unit to see and edit its components.", style.DIM)
        return
    if entity != panel.entity:
        panel.entity, panel.problem = entity, ""
    is_off = widgets.say_if_watching(inspection)
    imgui.align_text_to_frame_padding()
    widgets.line(f"Entity {entity}", style.ACCENT)
    imgui.same_line()
    imgui.set_next_item_width(-1)
    panel.search = imgui.input_text_with_hint("##find field", "Find a component or a field", panel.search)[1]
    if panel.problem:
        style.wrapped(panel.problem, style.ALARM)
    imgui.begin_child("##components")
    _tags(inspection, entity, is_off)
    search = panel.search.strip().lower()
    for title, components in grouped(inspection.world, entity).items():
        rows = (each for component in components for each in fields_of(entity, component))
        if search:
            found = [each for each in rows if search in f"{title}.{'.'.join(map(str, each.path))}".lower()]
            if found:
                imgui.separator_text(style.label(title))
                _table(inspection, title, found, is_off)
        else:
            imgui.set_next_item_open(title in _OPEN_AT_FIRST, imgui.Cond_.once)
            if imgui.collapsing_header(style.label(title)):
                _table(inspection, title, list(rows), is_off)
    imgui.end_child()


def _tags(inspection: Inspection, entity: int, is_off: bool) -> None:
    room = 0.0
    imgui.begin_disabled(is_off)
    for kind, present in tags(inspection.world, entity).items():
        name = style.label(stored_name(kind))
        width = imgui.calc_text_size(name).x + 2 * imgui.get_frame_height()
        if width < room:
            imgui.same_line()
        room = imgui.get_content_region_avail().x - width
        if imgui.checkbox(name, present)[0]:
            _edit(inspection, functools.partial(edit_tag, inspection.app, entity, kind, not present))
    imgui.end_disabled()


def _edit(inspection: Inspection, edit: "functools.partial[None]") -> None:
    inspection.keep(ComponentsPanel).problem = str(widgets.try_edit(inspection, edit) or "")


def _table(inspection: Inspection, title: str, fields: list[Field], is_off: bool) -> None:
    if not fields:
        style.wrapped("It has no fields to show.", style.DIM)
    elif widgets.begin_rows(f"##{style.label(title)}"):
        imgui.push_id(str(fields[0].entity))  # what was being typed for one unit never reaches the next
        for field in fields:
            _row(inspection, f"##{style.label('.'.join(map(str, (title, *field.path))))}", field, is_off)
        imgui.pop_id()
        imgui.end_table()


def _row(inspection: Inspection, key: str, field: Field, is_off: bool) -> None:
    slot = field.slot
    is_editable = slot.kind is not None and not slot.locked and not is_off
    tip = f"Read-only: {slot.locked}." if slot.locked else f"Takes {field.expected}." if slot.kind else ""
    rgba = style.DIM if slot.locked else style.TEXT
    widgets.row(field.name, tip, rgba, len(field.path) - 1, framed=is_editable)
    is_linked = field.is_link and isinstance(slot.value, int) and 0 < slot.value < 2**62
    has_suffix = is_linked or field.is_angle or field.is_colour
    if is_editable:
        typed = _widget(inspection, key, field, -1.4 * imgui.get_frame_height() if has_suffix else -1)
        widgets.tooltip(tip)
        if typed is not None:
            _edit(inspection, functools.partial(field.send, inspection.app, typed))
    else:
        is_cut = slot.kind is None and len(keys_of(slot.value)) > MOST_ITEMS
        widgets.line(field.text + f", the first {MOST_ITEMS} shown" * is_cut, rgba)
    if has_suffix:
        imgui.same_line()
    if is_linked and not inspection.world.exists(slot.value):
        widgets.line(icons.ICON_FA_SKULL, style.DIM)
        widgets.tooltip("That entity is gone.")
    elif is_linked:
        if imgui.small_button(f"{icons.ICON_FA_ARROW_RIGHT}##go to {key[2:]}"):
            inspection.select(slot.value, look=True)
        widgets.tooltip(f"Select entity {slot.value}.")
    elif field.is_colour:
        imgui.color_button(f"{key} colour", style.color(slot.value), imgui.ColorEditFlags_.no_tooltip)
    elif field.is_angle:
        widgets.line("deg", style.DIM)


def _widget(inspection: Inspection, key: str, field: Field, width: float) -> str | None:
    if field.is_flag:
        changed, value = imgui.checkbox(key, bool(field.slot.value))
        return str(value) if changed else None
    if options := field.options(inspection.world):
        return widgets.choice_field(key, field.text, options, width)
    return widgets.text_field(inspection, key, field.text, width=width)
