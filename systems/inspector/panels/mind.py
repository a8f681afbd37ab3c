"""The Mind panel: what the selected unit knows, how it scored its choices, and what moves it."""

import cmath
import math

from imgui_bundle import imgui

from rabble.components import NeuralPilot
from rabble.systems.explain import Scores, outlines
from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.overlays import marks
from rabble.systems.inspector.panels import widgets
from rabble.systems.inspector.readings.following import trace_of
from rabble.systems.inspector.readings.forces import Forces, forces_on
from rabble.systems.inspector.readings.knowledge import Fact, knowledge_of
from rabble.systems.inspector.readings.latest import latest
from rabble.systems.inspector.why_ledger import Ledger


def draw_mind(inspection: Inspection) -> None:
    if not (entity := inspection.selected):
        style.wrapped("Click a unit to see what it knows.", style.DIM)
        return
    sections, forces = latest(inspection, knowledge_of, entity), latest(inspection, forces_on, entity)
    trace = trace_of(inspection)
    choices: dict[str, Scores | None] = {
        choice.name: None for outline in outlines(inspection.world, entity) for choice in outline.choices
    }
    if pilot := inspection.world.try_get(entity, NeuralPilot):
        choices.setdefault(pilot.choice, None)
    choices.update(trace.choices if trace else {})
    inspection.keep(Ledger, inspection).is_seen |= bool(choices)  # so that the trace is filled in
    if not (sections or forces or choices):
        style.wrapped("It has no blackboard, senses or steering.", style.DIM)
    for name, scores in choices.items():
        if _section(f"Choice: {name}"):
            _draw_scores(name, scores)
    for title, facts in sections.items():
        if _section(title) and widgets.begin_table(title, 1, 2):
            for number, fact in enumerate(facts):
                _draw_fact(inspection, number, fact)
            imgui.end_table()
    if forces and _section("Steering") and widgets.begin_table("forces", 1, 2):
        _draw_forces(forces)
        imgui.end_table()


def _section(title: str) -> bool:
    return imgui.collapsing_header(style.label(title), imgui.TreeNodeFlags_.default_open)


def _draw_fact(inspection: Inspection, number: int, fact: Fact) -> None:
    imgui.table_next_column()
    style.wrapped(fact.label, style.DIM)
    imgui.table_next_column()
    if fact.share is not None:
        widgets.bar(fact.share)
    if not fact.entity:
        style.wrapped(fact.text)
        return
    imgui.push_style_color(imgui.Col_.text, style.color(style.ACCENT))
    if imgui.selectable(f"{style.label(fact.text)}###{number}", False)[0]:
        inspection.select(fact.entity)
    imgui.pop_style_color()


def _draw_scores(name: str, made: Scores | None) -> None:
    if made is None:
        style.wrapped("It has not made this choice while it was traced.", style.DIM)
        return
    if not widgets.begin_table(style.label(name), 1, 1):
        return
    widgets.cell(f"at tick {made.tick}", style.DIM)
    widgets.cell(f"picked {made.pick or 'nothing'}", style.GOLD)
    most = max([1.0, *(score for score in made.scores.values() if math.isfinite(score))])
    for option, score in made.scores.items():
        color = style.GOLD if option == made.pick else style.TEXT
        widgets.cell(option, color)
        imgui.table_next_column()
        widgets.bar(score / most, style.GOLD if option == made.pick else style.ACCENT)
        widgets.text(f"{score:.3f}", color)
    for label, value in made.inputs.items():
        imgui.table_next_column()
        style.wrapped(label, style.DIM)
        widgets.cell(f"{value:.4g}", style.DIM)
    imgui.end_table()


def _draw_forces(forces: Forces) -> None:
    rows = [
        ("wanted", forces.wanted, marks.WANTED, ""),
        ("actual", forces.actual, marks.ACTUAL, ""),
        ("avoidance", forces.avoidance, marks.AVOIDANCE, "What bodies, walls and its agility changed."),
    ]
    for number, pull in enumerate(forces.pulls):
        rank = f"Weight {pull.weight:g}, priority {pull.priority}. It asks for {_velocity(pull.velocity)}"
        more = f"{rank}, and {pull.share:.0%} of that counts."
        rows.append((pull.name, pull.velocity * pull.share, marks.PULLS[number % len(marks.PULLS)], more))
    for name, velocity, color, more in rows:
        widgets.cell(name, color)
        if more and imgui.is_item_hovered():
            with widgets.tooltip():
                widgets.text(more)
        imgui.table_next_column()
        widgets.bar(round(abs(velocity), 2) / max(forces.top_speed, 1e-6), color)
        widgets.text(_velocity(velocity))


def _velocity(velocity: complex) -> str:
    if abs(velocity) < 0.005:
        return "none"
    return f"{abs(velocity):.2f} cells/s at {round(math.degrees(cmath.phase(velocity))) % 360}°"
