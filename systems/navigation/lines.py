"""The line that a unit on the grid has yet to walk. Asking for it changes no state."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Position, Travel
from rabble.components.destination import Leg
from rabble.engine import Grid, World
from rabble.systems.movement import Movement, route_grid
from rabble.systems.navigation.clearance import clear_grid, shift
from rabble.systems.navigation.detours import Detours, with_detours
from rabble.systems.navigation.lookahead import FIELD_LOOKAHEAD, _walk_field
from rabble.systems.navigation.route_book import Routes
from rabble.systems.navigation.routes import SIZES, Router
from rabble.systems.navigation.search import find_path

Floats = NDArray[np.float64]


def line_on_grid(world: World, entity: int, movement: Movement) -> Floats:
    here, journey = world.get(entity, Position).xy, world.try_get(entity, Destination)
    if journey is None or journey.status != Travel.MOVING:
        return np.empty((0, 2))
    if world.grid is None:
        return np.array([here, journey.goal])
    if journey.planned_for == 0 or journey.recheck_tick == 0:
        return np.empty((0, 2))
    if journey.leg == Leg.LAST:
        return np.array([here, journey.end])
    if not 0 <= journey.route_to < world.grid.costs.size:
        return np.empty((0, 2))
    if journey.detouring and len(world.resource(Detours).goals):
        movement = with_detours(movement)
    size = max(journey.planned_for % SIZES, 1)
    ground, routes = clear_grid(route_grid(world.grid, movement), size), world.resource(Routes)
    width, first, coarse = ground.width, journey.route_first, journey.route_coarse
    if first < coarse <= journey.route_end <= len(routes.cells):
        cells = routes.cells[min(first + journey.route_step, coarse - 1) : coarse].tolist()
    else:
        x, y = np.clip(np.subtract(journey.waypoint, shift(size)), 0, (width - 1, ground.height - 1))
        cells = _along_field(routes, ground, journey, int(y) * width + int(x))
    if cells[-1] != journey.route_to:  # the far part of a long route is not yet worked out cell by cell
        start, goal = (divmod(cell, width)[::-1] for cell in (cells[-1], journey.route_to))
        cells += (find_path(ground, start, goal, method="hierarchical").cells[1:] @ (1, width)).tolist()
    turns = np.array(cells[:1] + [cells[at + 1] for at in np.flatnonzero(np.diff(cells, 2))])
    points = np.column_stack(np.divmod(turns, width)[::-1]) + 0.5 + shift(size)
    line = np.vstack([here, journey.waypoint, points, journey.end])
    return np.asarray(line[np.append(True, np.diff(line, axis=0).any(axis=1))])


def _along_field(routes: Routes, ground: Grid, journey: Destination, cell: int) -> list[int]:
    """The cells from `cell` on, as far as the unit's field leads. One that an edit has outdated is no use."""
    book, cells = routes.books.get(journey.planned_for), [cell]
    if book is None:
        return cells
    fields, trail = ground.derived(Router)._fields[journey.planned_for], np.empty(FIELD_LOOKAHEAD, np.int32)
    for slot in np.flatnonzero(book.goals[: fields.slots] == journey.route_to).tolist():
        if fields.stamp(book, slot, journey.route_to) != book.stamps[slot]:
            continue
        if fields.built[slot] != book.stamps[slot]:
            fields.rebuild(book, slot)
        while last := _walk_field(fields.headings, slot, ground.width, cells[-1], trail):
            cells += trail[1 : last + 1].tolist()
        if len(cells) > 1:
            break
    return cells
