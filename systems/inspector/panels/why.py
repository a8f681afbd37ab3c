"""The Why panel: what keeps the selected unit where it is, and its decisions, the newest first."""

from imgui_bundle import imgui

from rabble.systems.explain import Decision, DecisionKind, Trace
from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.why_ledger import Ledger

_COLORS = {
    DecisionKind.STATE: style.ACCENT,
    DecisionKind.ACTION: style.GOOD,
    DecisionKind.CHOICE: style.GOLD,
    DecisionKind.DEATH: style.ALARM,
}


def start_why(inspection: Inspection) -> None:
    inspection.keep(Ledger, inspection)


def draw_why(inspection: Inspection) -> None:
    ledger = inspection.keep(Ledger, inspection)
    ledger.is_seen = True
    if ledger.trace is None:
        style.wrapped("Click a unit to see why it did what it did.", style.DIM)
        return
    imgui.push_style_color(imgui.Col_.tab_selected, imgui.get_style_color_vec4(imgui.Col_.button_active))
    if imgui.begin_tab_bar("##why"):
        if imgui.begin_tab_item("Decisions")[0]:
            _decisions(inspection, ledger, ledger.trace)
            imgui.end_tab_item()
        if imgui.begin_tab_item("Why not")[0]:
            _refusals(ledger.trace)
            imgui.end_tab_item()
        imgui.end_tab_bar()
    imgui.pop_style_color()


def _decisions(inspection: Inspection, ledger: Ledger, trace: Trace) -> None:
    now = inspection.world.tick
    if filling := ledger.filling:
        share = (filling.reached - filling.start) / max(now - filling.start, 1)
        imgui.progress_bar(share, imgui.ImVec2(-1, 0), "Playing its past again")
    imgui.begin_child("##decisions")
    margin = imgui.calc_text_size(f"{max(now, ledger.lines[-1].tick if ledger.lines else 0, 999)}").x + 10
    for number, decision in reversed(list(enumerate(ledger.lines))):
        imgui.push_id(number)
        if _line(decision, now, margin):
            inspection.go_to(decision.tick)
        imgui.pop_id()
    if not ledger.filling:
        first = min(trace.since, ledger.lines[0].tick) if ledger.lines else trace.since
        style.wrapped(f"{'Nothing else' if ledger.lines else 'No decision'} since tick {first}.", style.DIM)
        if ledger.can_look_further and imgui.small_button("Look further back"):
            ledger.look_further()
    imgui.end_child()


def _line(decision: Decision, now: int, margin: float) -> bool:
    """Returns whether it was clicked. One that is still to come is faint."""
    width, top = imgui.get_content_region_avail().x - margin, imgui.get_cursor_pos()
    texts = [decision.what, *([f"because {decision.because}"] if decision.reasons else [])]
    heights = [imgui.calc_text_size(style.printable(each), wrap_width=max(width, 1)).y for each in texts]
    imgui.push_style_var(imgui.StyleVar_.alpha, 0.5 if decision.tick > now else 1.0)
    imgui.push_style_color(imgui.Col_.text, style.color(style.DIM))
    is_clicked, _ = imgui.selectable(
        str(decision.tick), decision.tick == now, size=imgui.ImVec2(0, sum(heights) + 2)
    )
    imgui.pop_style_color()
    if imgui.is_item_visible():
        if imgui.begin_popup_context_item():
            if imgui.menu_item_simple("Copy"):
                imgui.set_clipboard_text(style.printable(str(decision)))
            imgui.end_popup()
        below, y = imgui.get_cursor_pos(), top.y
        for text, height, rgba in zip(
            texts, heights, (_COLORS.get(decision.kind, style.TEXT), style.TEXT), strict=False
        ):
            imgui.set_cursor_pos(imgui.ImVec2(top.x + margin, y))
            style.wrapped(text, rgba)
            y += height
        imgui.set_cursor_pos(below)
    imgui.separator()
    imgui.pop_style_var()
    return is_clicked


def _refusals(trace: Trace) -> None:
    imgui.begin_child("##refusals")
    refusals = trace.why_not()
    for refusal in refusals:
        style.wrapped(f"not {refusal.what}", style.DIM if refusal.tick is None else style.GOLD)
        imgui.indent()
        style.wrapped(f"because {refusal.because}", style.DIM if refusal.tick is None else style.TEXT)
        imgui.unindent()
    if not refusals:
        style.wrapped("It has passed nothing over: no transition or branch was tried in vain.", style.DIM)
    imgui.end_child()
