"""The Director panel: the pacing director's curve, and the resource director's ledger."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from rabble.components import Directive
from rabble.systems import director
from rabble.systems.director import DirectorLedger, PacingCurve, PacingPhase, PacingState
from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.panels import widgets
from rabble.systems.inspector.readings.knowledge import point
from rabble.systems.inspector.readings.latest import latest

_PHASE_COLORS = (0xE0A030FF, 0xF04030FF, 0xA070E0FF, 0x40A0D0FF)
_GRAPHS = (
    {"rating": style.GOOD, "intensity": style.ALARM},
    {"level": style.GOLD},
    {"enemies": style.TEXT, "points": 0xE070D0FF},
)
_SHORTEST = 60.0  # seconds on the axis
_LEAST_HEIGHT, _MOST_PURCHASES = 34, 30


def draw_director(inspection: Inspection) -> None:
    world = inspection.world
    if PacingState in world._resources:
        _draw_pacing(world.resource(PacingState))
    if DirectorLedger in world._resources:
        _draw_ledger(inspection, world.resource(DirectorLedger))
    if not world._resources.keys() & {PacingState, DirectorLedger}:
        style.wrapped("This game has no pacing director and no resource director.", style.DIM)


def _draw_pacing(state: PacingState) -> None:
    curve = state.curve
    widgets.text(_phase(state.phase), _PHASE_COLORS[state.phase])
    imgui.same_line()
    style.wrapped(
        f"mobs sent: {state.mobs}" + (f"; the next waits: {state.withheld}" if state.withheld else "")
    )
    if len(curve.seconds) < 2:
        style.wrapped("The curve begins after the director's second turn.", style.DIM)
        return
    line = imgui.get_text_line_height_with_spacing()
    height = min(max((imgui.get_content_region_avail().y - 4 * line) / 3 - 5, _LEAST_HEIGHT), 120)
    last = max(curve.seconds[-1], curve.seconds[0] + _SHORTEST)
    along = (curve.seconds - curve.seconds[0]) / (last - curve.seconds[0])
    for series in _GRAPHS:
        for name, color in series.items():
            values = getattr(curve, name)
            shown = values[values > 0][-1:].sum() if name == "points" else values[-1]
            widgets.text(f"{'last mob' if name == 'points' else name} {round(float(shown), 2):g}", color)
            imgui.same_line(spacing=9)
        most = max(1.0, *(float(getattr(curve, name).max()) for name in series))
        widgets.figure(f"top {most:.3g}", style.DIM)
        _draw_graph(curve, along, series, most, height)
    widgets.text(f"{curve.seconds[0]:.0f} s", style.DIM)
    imgui.same_line()
    widgets.figure(f"{last:.0f} s", style.DIM)


def _draw_graph(
    curve: PacingCurve, along: NDArray[np.float64], series: dict[str, int], most: float, height: float
) -> None:
    (left, top), width = imgui.get_cursor_screen_pos(), max(imgui.get_content_region_avail().x, 1)
    pen, xs, bottom = imgui.get_window_draw_list(), left + along * width, top + height
    imgui.invisible_button(f"##{next(iter(series))}", (width, height))
    pen.add_rect_filled((left, top), (left + width, bottom), style.packed(0x12141AFF))
    starts = np.flatnonzero(np.diff(curve.phase, prepend=-1))
    edges = np.append(xs[starts], xs[-1]).tolist()
    for begin, end, phase in zip(edges, edges[1:], curve.phase[starts].tolist(), strict=False):
        pen.add_rect_filled((begin, top), (end, bottom), style.packed(_PHASE_COLORS[phase] & 0xFFFFFF30))
    for name, color in series.items():
        values = getattr(curve, name)
        points = np.column_stack([xs, bottom - 1 - (height - 3) * values / most])
        if name == "points":
            for x, y in points[values > 0].tolist():
                pen.add_line((x, bottom), (x, y), style.packed(color), 2)
        else:
            thinned = points[:: -max(len(points) // int(width), 1)].tolist()
            pen.add_polyline(thinned, style.packed(color), thickness=1.5, flags=0)
    if imgui.is_item_hovered():
        turn = int(np.abs(xs - imgui.get_mouse_pos().x).argmin())
        pen.add_line((xs.item(turn), top), (xs.item(turn), bottom), style.packed(style.DIM))
        with widgets.tooltip():
            widgets.text(f"{curve.seconds[turn]:.1f} s: {_phase(curve.phase[turn])}")
            for name, color in (item for each in _GRAPHS for item in each.items()):
                widgets.text(f"{name} {getattr(curve, name)[turn]:.3g}", color)


def _phase(number: int) -> str:
    return PacingPhase(number).name.lower().replace("_", "-")


def _draw_ledger(inspection: Inspection, ledger: DirectorLedger) -> None:
    level, window = director.points_left(inspection.world)
    widgets.bar(level / max(level + ledger.spent, 1), style.GOLD)
    style.wrapped(f"{level} points left, {min(level, window)} for now")
    style.wrapped(f"{ledger.spent} spent, for {ledger.damage:.0f} damage", style.DIM)
    if ledger.next_team:
        style.wrapped(f"Next: {_team(ledger.next_team)}")
    if ledger.waiting:
        style.wrapped(f"Waiting: {ledger.waiting}", style.DIM)
    if imgui.collapsing_header("Damage expected per point"):
        _draw_expectations(latest(inspection, director.expected_damage))
    if imgui.collapsing_header("Bought", imgui.TreeNodeFlags_.default_open):
        _draw_purchases(inspection, ledger)


def _draw_purchases(inspection: Inspection, ledger: DirectorLedger) -> None:
    if not ledger.purchases:
        widgets.text("Nothing yet.", style.DIM)
    for number, purchase in enumerate(ledger.purchases[: -_MOST_PURCHASES - 1 : -1]):
        order = "" if purchase.order is Directive.NONE else f"{purchase.order.replace('_', ' ')}: "
        words = style.label(f"{order}{_team(purchase.archetypes)}")
        if imgui.selectable(f"{words}##{number}", inspection.selected in purchase.units)[0]:
            if living := [unit for unit in purchase.units if inspection.world.exists(unit)]:
                inspection.select(living[0], look=True)
            else:
                inspection.notice("None of those units is left.")
        imgui.indent()
        style.wrapped(f"{purchase.points} pt at tick {purchase.tick}: {purchase.reason}", style.DIM)
        imgui.unindent()


def _draw_expectations(tables: dict[str, dict[Any, float]]) -> None:
    most = max([1.0, *(value for table in tables.values() for value in table.values())])
    if widgets.begin_table("expected", 3, 2):
        for kind, table in tables.items():
            for option, value in table.items():
                widgets.cell(f"{kind} {point(option) if kind == 'place' else option}")
                imgui.table_next_column()
                widgets.bar(value / most)
                widgets.text(f"{value:.1f}")
        imgui.end_table()


def _team(names: Iterable[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(names).items())
