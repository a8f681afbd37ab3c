"""The Commanders panel: each one's effort, wishes and log."""

from imgui_bundle import imgui

from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.panels import widgets
from rabble.systems.strategy import Commander, Staff


def draw_commanders(inspection: Inspection) -> None:
    commanders = inspection.world.resource(Staff).commanders
    if not commanders:
        style.wrapped("No faction has a commander.", style.DIM)
    elif imgui.begin_tab_bar("commanders"):
        for commander in commanders.values():
            if imgui.begin_tab_item(style.label(f"{commander.faction} ({commander.level})"))[0]:
                _draw(commander)
                imgui.end_tab_item()
        imgui.end_tab_bar()


def _draw(commander: Commander) -> None:
    _draw_effort(commander)
    if imgui.collapsing_header("Outlook") and widgets.begin_table("outlook", 3, 2):
        for feature, value in commander.outlook.items():
            widgets.cell(feature)
            imgui.table_next_column()
            widgets.figure(f"{round(value, 2):g}")
        imgui.end_table()
    if imgui.collapsing_header("Wishes"):
        wishes = [wish for each in commander.wishes.values() for wish in each]
        for wish in wishes:
            why = f": {wish.why}" if wish.why else ""
            style.wrapped(f"{wish.name} ({wish.purpose}){why}", style.GOLD if wish.urgent else style.TEXT)
        if not wishes:
            widgets.text("None.", style.DIM)
    if imgui.collapsing_header("Log", imgui.TreeNodeFlags_.default_open):
        for note in reversed(commander.log):
            minutes, seconds = divmod(int(note.seconds), 60)
            widgets.text(f"{minutes}:{seconds:02}", style.DIM)
            imgui.same_line()
            style.wrapped(note.text)


def _draw_effort(commander: Commander) -> None:
    spent = max(sum(commander.spent.values()), 1e-9)
    if widgets.begin_table("effort", 4, 3, 3):
        for title in ("", "effort", "spent"):
            widgets.cell(title, style.DIM)
        for purpose, share in commander.effort.items():
            widgets.cell(purpose)
            for part, color in ((share, style.ACCENT), (commander.spent[purpose] / spent, style.GOLD)):
                imgui.table_next_column()
                widgets.bar(part, color)
                widgets.text(f"{part:.0%}")
        imgui.end_table()
