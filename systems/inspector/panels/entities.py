"""The Entities panel, which searches, and the States panel, whose counts fill in the search."""

from dataclasses import dataclass, field

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from rabble.components import Archetype, BrainFSM, BTree, Faction, Position
from rabble.engine import RabbleError, World
from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.panels import widgets
from rabble.systems.inspector.readings.census import Group, Population, census
from rabble.systems.inspector.readings.columns import BUILT_IN, brain_title, texts
from rabble.systems.inspector.readings.latest import latest
from rabble.systems.inspector.readings.search import find_entities, quoted

ENTITIES = "Entities"
_HELP = """Every word must hold:
42  (an id)
archer  (any name, or its start)
archetype:  faction:  squad:  has:
machine:  state:  tree:  action:
Health.current < 30
-faction:red  (a minus for the opposite)"""


@dataclass
class Search:
    query: str = ""
    listed: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    is_pressed: bool = False


def draw_entities(inspection: Inspection) -> None:
    search = inspection.keep(Search)
    imgui.set_next_item_width(-1)
    _, search.query = imgui.input_text_with_hint(
        "##search", "Search: a name, an id, state:chase", search.query
    )
    is_typing = imgui.is_item_active() and search.query  # the help would cover the answer
    if imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip) and not is_typing:
        with widgets.tooltip():
            widgets.text(_HELP)
    ids, problem = latest(inspection, _found, search.query)
    if problem:
        style.wrapped(problem, style.ALARM)
        return
    widgets.text(f"{len(ids):,} of {len(inspection.world.query()):,}", style.DIM)
    # In a running game, the row that was pressed must still be there when the button comes up.
    search.listed = search.listed if search.is_pressed else ids
    if widgets.begin_table("found", 3, 2, flags=imgui.TableFlags_.scroll_y | imgui.TableFlags_.row_bg):
        is_over = imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item)
        search.is_pressed = is_over and imgui.is_mouse_down(0)
        clipper = imgui.ListClipper()
        clipper.begin(len(search.listed))
        while clipper.step():
            _draw_rows(inspection, search.listed[clipper.display_start : clipper.display_end])
        imgui.end_table()


def _found(world: World, query: str) -> tuple[NDArray[np.int64], str]:
    try:
        ids = find_entities(world, query)
    except RabbleError as error:
        return np.empty(0, np.int64), str(error)
    # Those that think come first, or a level's doors and pickups would fill the list.
    rows, thinks = world.rows(ids), np.zeros(len(ids), np.bool_)
    for kind in world._stores.keys() & {BrainFSM, BTree}:
        thinks |= world.present(kind).take(rows)
    return np.concatenate([ids[thinks], ids[~thinks]]), ""


def _draw_rows(inspection: Inspection, ids: NDArray[np.int64]) -> None:
    world = inspection.world
    columns = (
        texts(world, each, ids) for each in (Archetype.name, Faction.name, BrainFSM.state, BTree.running)
    )
    for entity, archetype, faction, state, action in zip(ids.tolist(), *columns, strict=True):
        imgui.table_next_column()
        name = style.label(f"{archetype or _likely_kind(world, entity)} {entity}")
        whole_row = imgui.SelectableFlags_.span_all_columns
        if imgui.selectable(f"{name}###{entity}", entity == inspection.selected, whole_row)[0]:
            inspection.select(entity, look=True)
        if imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip) and (
            place := world.try_get(entity, Position)
        ):
            with widgets.tooltip():
                side = f"Faction {faction}" if faction else "No faction"
                widgets.text(f"{side}, at ({place.x:.1f}, {place.y:.1f})")
        otherwise = "no action" if world.try_get(entity, BTree) else faction and f"faction {faction}"
        widgets.cell(state or action or otherwise, style.DIM)


def _likely_kind(world: World, entity: int) -> str:
    """The best guess at what an entity with no archetype is: its brain, or else its rarest component."""
    if machine := world.try_get(entity, BrainFSM):
        return machine.machine
    if tree := world.try_get(entity, BTree):
        return tree.tree
    if (row := world.rows([entity])[0]) < 0:
        return "(gone)"
    stores = [store for store in world._stores.by_name if store.count and store.present[row]]
    stores = [store for store in stores if not store.kind.__module__.startswith(BUILT_IN)] or stores
    return min(stores, key=lambda store: store.count).kind.__name__ if stores else "entity"


def draw_states(inspection: Inspection) -> None:
    populations = latest(inspection, census)
    if not populations:
        style.wrapped("No unit has a state machine or a behaviour tree.", style.DIM)
    for population in populations:
        key = style.label(f"{population.kind} {population.name}")
        title = f"{style.label(brain_title(population.name))}  ({len(population.ids):,})###{key}"
        if imgui.collapsing_header(title, imgui.TreeNodeFlags_.default_open) and widgets.begin_table(
            key, 4, 1
        ):
            for number, group in enumerate(population.groups):
                _draw_group(inspection, population, group, number)
            imgui.end_table()


def _draw_group(inspection: Inspection, population: Population, group: Group, number: int) -> None:
    filters = {population.kind: population.name, "state": group.state, "action": group.action}
    query = " ".join(f"{word}:{quoted(name)}" for word, name in filters.items() if name)
    search, count = inspection.keep(Search), len(group.ids)
    color = style.TEXT if count else style.DIM
    imgui.table_next_column()
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + 10 * group.depth)
    widgets.bar(count / len(population.ids), style.GOOD if group.action else style.ACCENT)
    imgui.push_style_color(imgui.Col_.text, style.color(style.GOOD if group.action and count else color))
    name, whole_row = style.label(group.action or group.state), imgui.SelectableFlags_.span_all_columns
    if imgui.selectable(f"{name}##{number}", search.query == query, whole_row)[0]:
        search.query = query
        inspection.show_panel(ENTITIES)
    imgui.pop_style_color()
    imgui.table_next_column()
    widgets.figure(f"{count:,}", color)
