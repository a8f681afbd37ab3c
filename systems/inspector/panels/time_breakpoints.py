"""The Breakpoints panel."""

from dataclasses import dataclass

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from rabble.systems.explain import outlines
from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.time_breakpoints import Breakpoints


@dataclass
class _Search:
    text: str = ""


def draw_breakpoints(inspection: Inspection) -> None:
    breakpoints, selected = inspection.keep(Breakpoints, inspection), inspection.selected
    _adder(inspection, breakpoints, "Add for any unit", None)
    imgui.same_line()
    imgui.begin_disabled(not selected)
    _adder(
        inspection, breakpoints, f"Add for {f'entity {selected}' if selected else 'the selected'}", selected
    )
    imgui.end_disabled()
    if not breakpoints.points:
        style.wrapped("A breakpoint pauses the game when a unit enters a state, or a node fails.", style.DIM)
    for number, point in enumerate(list(breakpoints.points)):
        imgui.push_id(number)
        if imgui.button(f"{icons.ICON_FA_XMARK}##remove", (imgui.get_frame_height(), 0)):
            breakpoints.remove(point)
        imgui.same_line()
        stop = breakpoints.stop
        imgui.push_style_color(
            imgui.Col_.text, style.color(style.ALARM if stop and stop.point is point else style.TEXT)
        )
        changed, enabled = imgui.checkbox(style.label(str(point)), point.enabled)
        imgui.pop_style_color()
        if changed:
            breakpoints.enable(point, enabled)
        imgui.same_line(spacing=12)
        imgui.text_disabled(style.printable(f"in the {point.key.partition(' > ')[0]}"))
        if point.count:
            imgui.same_line(spacing=12)
            imgui.text_disabled("1 stop" if point.count == 1 else f"{point.count:,} stops")
        imgui.pop_id()


def _adder(inspection: Inspection, breakpoints: Breakpoints, title: str, entity: int | None) -> None:
    popup, search = f"add {entity is None}", inspection.keep(_Search)
    if imgui.button(title):
        imgui.open_popup(popup)
        search.text = ""
    imgui.set_next_window_size_constraints((300, 0), (560, 420))
    if not imgui.begin_popup(popup):
        return
    if imgui.is_window_appearing():
        imgui.set_keyboard_focus_here()
    imgui.set_next_item_width(284)
    search.text = imgui.input_text_with_hint("##part", "A state or a node", search.text)[1]
    wanted, any_found = search.text.casefold(), False
    for outline in outlines(inspection.world, entity):
        parts = [part for part in outline.walk() if wanted in f"{part.name} {part.label}".casefold()]
        if parts:
            any_found = True
            imgui.separator_text(style.label(outline.name))
        for part in parts:
            what = f"enters {part.name}" if part.kind == "state" else f"fails at {part.label}"
            imgui.push_id(style.label(part.key))
            indent = 0 if wanted else 12 * len(part.path)
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + indent)
            if imgui.selectable(style.label(what), breakpoints.find(part.key, entity) is not None)[0]:
                breakpoints.toggle(part, entity)
            imgui.set_item_tooltip(style.printable(part.key))
            imgui.pop_id()
    if not any_found:
        imgui.text_disabled("Nothing has that name." if wanted else "There is no machine or tree.")
    imgui.end_popup()
