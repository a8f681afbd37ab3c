"""Telling units of an edit: those whose way it touches or may shorten, and no others.

Edits are found by comparing the map's blocks with the `RouteBook`, so a rewind is not taken for one.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Position, Steering, SteerMode, Travel
from rabble.engine import World
from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.navigation.route_book import RouteBook, Routes
from rabble.systems.navigation.shared_fields import SharedFields
from rabble.systems.navigation.terrain import Terrain

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
BLOCK = 16
X, Y, FIRST_LINK, END_LINK = range(4)

_WORTH_A_SEARCH = 0.9  # the part of its cost that a way must be able to fall to
_MOVING, _BLOCKED, _IDLE = int(Travel.MOVING), int(Travel.BLOCKED), int(SteerMode.IDLE)


def announce_edits(
    world: World, rows: Longs, shift: float, terrain: Terrain, book: RouteBook, fields: SharedFields
) -> None:
    zones, array = terrain.zones, world.array
    changed = zones.digests != book.digests
    eased = np.flatnonzero(changed & (zones.ease >= book.ease))
    book.digest, book.digests, book.ease = terrain.digest, zones.digests.copy(), zones.ease.copy()
    # What it costs to go through the places where a new way may have opened.
    numbers = np.arange(1, zones.counts.max() + 1)[:, None]
    gates = (numbers * zones.blocks + eased)[numbers <= zones.counts[eased]].astype(np.int32)
    nodes, reached = fields.search.costs_from(gates)

    for slot in np.flatnonzero(book.goals >= 0).tolist():
        goal = int(book.goals[slot])
        ends = nodes[zones.of_cell[[book.origins[slot], goal]]]
        bypassed = (ends["stamp"] == reached).all() and ends["spent"].sum() < _WORTH_A_SEARCH * book.costs[
            slot
        ]
        if bypassed or fields.stamp(book, slot, goal) != book.stamps[slot]:
            fields.drop(book, slot)
            # All at once, so that they are still a group.
            followers = rows[array(Destination.route_to).take(rows) == goal]
            np.minimum.at(array(Destination.recheck_tick), followers, world.tick)
    slot, goal, _ = book.building
    if slot >= 0:  # it keeps what it has paid, or else steady edits would starve it
        book.stamps[slot] = fields.stamp(book, slot, goal)

    _mark_affected(
        rows, world.tick, shift, changed.reshape(zones.shape), zones.highest > terrain.lowest_cost,
        terrain.costs, terrain.width, zones.of_cell, zones.table, zones.linked, zones.link_costs,
        nodes, reached, len(gates) > 0,
        world.resource(Routes).cells, array(Position.xy), array(Destination.status),
        array(Destination.waypoint), array(Destination.recheck_tick), array(Destination.outdated),
        array(Destination.route_first), array(Destination.route_coarse), array(Destination.route_end),
        array(Destination.route_step),
    )  # fmt: skip


def wake_the_blocked(world: World, rows: Longs, shift: float, terrain: Terrain) -> None:
    """Those that can now get nearer go on, unless a brain has given them something else to do."""
    array = world.array
    rows = rows[array(Destination.status).take(rows) == _BLOCKED]
    rows = rows[array(Steering.mode).take(rows) == _IDLE]
    if len(rows) == 0:
        return
    goal = array(Destination.goal)[rows] - shift
    # A wide body may stand where its square has no room. Its old end had.
    end = array(Destination.end)[rows] - shift
    cells = np.clip([array(Position.xy)[rows] - shift, end, goal], 0, (terrain.width - 1, terrain.height - 1))
    here, there, wanted = cells.astype(np.int64) @ (1, terrain.width)
    start = np.where(terrain.costs[here] < np.inf, here, there)
    nearest = terrain.zones.nearest_reachable(start, wanted)
    y, x = np.divmod([nearest, there, wanted], terrain.width)
    now, before = (x[:2] - x[2]) ** 2 + (y[:2] - y[2]) ** 2
    array(Destination.status)[rows[(now < before) & (terrain.costs[start] < np.inf)]] = _MOVING


@inlined
def _block(value: float) -> int:
    return int(value) // BLOCK


@lean_kernel
def _mark_affected(
    rows: Longs,
    tick: int,
    shift: float,
    changed: NDArray[np.bool_],
    dear: NDArray[np.bool_],
    costs: Doubles,
    width: int,
    of_cell: Ints,
    table: Ints,
    linked: Ints,
    link_costs: Floats,
    from_gates: NDArray[Any],
    reached: int,
    has_gates: bool,
    pool: Ints,
    xy: Floats,
    status: Ints,
    waypoint: Floats,
    recheck_tick: Longs,
    outdated: NDArray[np.bool_],
    route_first: Ints,
    route_coarse: Ints,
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
        coarse = min(route_coarse[row], end)
        touched, passes = crossed and first < coarse, False
        for at in range(first, end if first < coarse else first):
            cell = pool[np.uint64(at)]
            near = top * BLOCK * width <= cell < (bottom + 1) * BLOCK * width
            if near and changed[cell // width // BLOCK, cell % width // BLOCK]:
                # Far ahead, a wall matters only if it parts the route's zones.
                passes = True
                touched |= (
                    at < coarse or dear[cell // width // BLOCK * changed.shape[1] + cell % width // BLOCK]
                )
        if first < coarse and (passes or has_gates) and not touched:
            cell = pool[first]
            cost = costs[cell] * math.sqrt((cell % width - x) ** 2 + (cell // width - y) ** 2)
            for at in range(first + 1, coarse):
                stride = abs(pool[at] - pool[at - 1])
                cost += costs[pool[at]] * (1.0 if stride == 1 or stride == width else math.sqrt(2.0))
            for at in range(coarse, end):
                zone, other = of_cell[pool[at - 1]], of_cell[pool[at]]
                price = 0.0 if zone == other else np.inf
                for link in range(table[zone, FIRST_LINK], table[zone, END_LINK]):
                    price = link_costs[link] if linked[link] == other else price
                cost += price
            here = min(max(int(y), 0) * width + min(max(int(x), 0), width - 1), len(of_cell) - 1)
            start, goal = from_gates[of_cell[here]], from_gates[of_cell[pool[end - 1]]]
            bypassed = start["stamp"] == reached and goal["stamp"] == reached
            touched = cost == np.inf or (bypassed and start["spent"] + goal["spent"] < _WORTH_A_SEARCH * cost)
        outdated[row] |= touched
        if crossed or touched:
            recheck_tick[row] = min(recheck_tick[row], tick)
