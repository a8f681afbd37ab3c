"""Telling units of an edit: those whose way it touches or may shorten, and no others.

Edits are found by comparing the map's blocks with the `RouteBook`, so a rewind is not taken for one.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Position, Steering, SteerMode, Travel
from rabble.engine import World
from rabble.engine.kernels import inlined, kernel
from rabble.systems.navigation.route_book import RouteBook, Routes
from rabble.systems.navigation.shared_fields import SharedFields
from rabble.systems.navigation.terrain import Terrain

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

BLOCK = 16  # a copy, checked by a test: a kernel's disk cache would miss an edit to an imported constant
_WORTH_A_SEARCH = 0.85  # the part of its cost that a way must be able to fall to
_MOST_GATES = 16
_MOVING, _BLOCKED, _IDLE = int(Travel.MOVING), int(Travel.BLOCKED), int(SteerMode.IDLE)


def announce_edits(
    world: World, rows: Longs, shift: float, terrain: Terrain, book: RouteBook, fields: SharedFields
) -> None:
    zones, array = terrain.zones, world.array
    changed = zones.digests != book.digests
    eased = np.flatnonzero(changed & (zones.ease >= book.ease))
    book.digest, book.digests, book.ease = terrain.digest, zones.digests.copy(), zones.ease.copy()
    # The middles of the blocks where a new way may have opened, or a sample of them.
    y, x = np.divmod(eased[:: len(eased) // _MOST_GATES + 1], zones.shape[1])
    gates = (np.column_stack((x, y)) + 0.5) * BLOCK

    for slot in np.flatnonzero(book.goals >= 0).tolist():
        goal = int(book.goals[slot])
        bypassed = _least_length(int(book.origins[slot]), goal, terrain.width, gates) * terrain.lowest_cost
        if (
            fields.stamp(book, slot, goal) != book.stamps[slot]
            or bypassed < _WORTH_A_SEARCH * book.costs[slot]
        ):
            fields.drop(book, slot)
    slot, goal, _ = book.building
    if slot >= 0:  # it keeps what it has paid, or else steady edits would starve it
        book.stamps[slot] = fields.stamp(book, slot, goal)

    _mark_affected(
        rows, world.tick, shift, changed.reshape(zones.shape), gates, terrain.costs, terrain.width,
        terrain.lowest_cost, world.resource(Routes).cells, array(Position.xy), array(Destination.status),
        array(Destination.waypoint), array(Destination.recheck_tick), array(Destination.outdated),
        array(Destination.route_first), array(Destination.route_end), array(Destination.route_step),
    )  # fmt: skip
    if len(eased):
        _wake_the_blocked(world, rows, shift, terrain)


def _wake_the_blocked(world: World, rows: Longs, shift: float, terrain: Terrain) -> None:
    """Those that can now get nearer go on, unless a brain has given them something else to do."""
    array = world.array
    rows = rows[array(Destination.status).take(rows) == _BLOCKED]
    rows = rows[array(Steering.mode).take(rows) == _IDLE]
    if len(rows) == 0:
        return
    goal = array(Destination.goal)[rows] - shift
    # Its old end is sure to have had room for it.
    end = array(Destination.end)[rows] - shift
    cells = np.clip([array(Position.xy)[rows] - shift, end, goal], 0, (terrain.width - 1, terrain.height - 1))
    here, there, wanted = cells.astype(np.int64) @ (1, terrain.width)
    nearest = terrain.zones.nearest_reachable(np.where(terrain.costs[here] < np.inf, here, there), wanted)
    y, x = np.divmod([nearest, there, wanted], terrain.width)
    now, before = (x[:2] - x[2]) ** 2 + (y[:2] - y[2]) ** 2
    array(Destination.status)[rows[now < before]] = _MOVING


@kernel
def _least_length(start: int, goal: int, width: int, gates: Doubles) -> float:
    """No way from one cell to another through any of the gates' blocks is shorter than this."""
    least = np.inf
    for gate in range(len(gates)):
        x, y = gates[gate, 0], gates[gate, 1]
        there = math.sqrt((start % width - x) ** 2 + (start // width - y) ** 2)
        least = min(least, there + math.sqrt((goal % width - x) ** 2 + (goal // width - y) ** 2))
    return least - 1.5 * BLOCK


@inlined
def _block(value: float) -> int:
    return int(value) // BLOCK


@kernel
def _mark_affected(
    rows: Longs,
    tick: int,
    shift: float,
    changed: NDArray[np.bool_],
    gates: Doubles,
    costs: Doubles,
    width: int,
    lowest_cost: float,
    pool: Ints,
    xy: Floats,
    status: Ints,
    waypoint: Floats,
    recheck_tick: Longs,
    outdated: NDArray[np.bool_],
    route_first: Ints,
    route_end: Ints,
    route_step: Ints,
) -> None:
    top, left, bottom, right = changed.shape[0], changed.shape[1], -1, -1
    for line in range(changed.shape[0]):
        for column in range(changed.shape[1]):
            if changed[line, column]:
                top, left, bottom, right = min(top, line), min(left, column), line, max(right, column)
    for row in rows:
        if status[row] != _MOVING:
            route_end[row] = route_first[row]  # a later order would take it up again unchecked
            continue
        x, y = xy[row, 0] - shift, xy[row, 1] - shift
        to_x, to_y = waypoint[row, 0] - shift, waypoint[row, 1] - shift
        crossed = False
        for line in range(max(_block(min(y, to_y) - 1), top), min(_block(max(y, to_y) + 1), bottom) + 1):
            for column in range(
                max(_block(min(x, to_x) - 1), left), min(_block(max(x, to_x) + 1), right) + 1
            ):
                crossed |= changed[line, column]

        first, end = route_first[row] + route_step[row], min(route_end[row], len(pool))
        touched, cost = crossed and first < end, 0.0
        for at in range(first, end):
            cell = pool[np.uint64(at)]
            if top * BLOCK * width <= cell < (bottom + 1) * BLOCK * width:
                touched |= changed[cell // width // BLOCK, cell % width // BLOCK]
        if first < end and len(gates) > 0 and not touched:
            here = max(int(y), 0) * width + min(max(int(x), 0), width - 1)
            for at in range(first, end):
                cell = pool[np.uint64(at)]
                to_y = np.float64(np.uint32(cell) // np.uint32(width))
                to_x = cell - to_y * width
                cost += costs[np.uint64(cell)] * math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
                x, y = to_x, to_y
            touched = (
                _least_length(here, np.int64(pool[end - 1]), width, gates) * lowest_cost
                < _WORTH_A_SEARCH * cost
            )
        outdated[row] |= touched
        if crossed or touched:
            recheck_tick[row] = min(recheck_tick[row], tick)
