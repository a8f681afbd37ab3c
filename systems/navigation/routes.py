"""Giving each unit that must plan a route: a field that a group shares, or a path of its own.

Which route a unit follows, and which fields exist, is state. The routes themselves are only cached.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Position, Steering
from rabble.engine import Grid, World
from rabble.systems.navigation import lookahead
from rabble.systems.navigation.fields import build_field
from rabble.systems.navigation.lookahead import CELL, END, FROM, NEED, NEEDS_ROUTE, TO
from rabble.systems.navigation.progress import find_due
from rabble.systems.navigation.searcher import Searcher
from rabble.systems.navigation.terrain import Terrain

Longs = NDArray[np.int64]

MAX_FIELDS = 32
MAX_FIELD_BYTES = 64 * 2**20
MIN_GROUP = 8
SEARCH_BUDGET = 12_000  # cells that new paths may expand in a tick, give or take the last search
_CELLS_PER_STRIDE = 200  # a field pays once its group has a cell to walk for each this many of the map's
_NEAR_WEIGHT = 2.0  # what a goal close by counts for: it is likely a chase, and soon to change
_GOAL_TILE = 16  # far goals in one such square count as one group
_NO_SPANS = np.empty((0, 2), np.int64)


@dataclass
class SharedFields:
    """The goal cell of each field that groups may follow, or -1, and the tick when one last did."""

    goals: Longs = field(default_factory=lambda: np.full(MAX_FIELDS, -1, np.int64))
    used: Longs = field(default_factory=lambda: np.zeros(MAX_FIELDS, np.int64))


class Router:
    """The cached fields of one grid, and scratch. Get it with `grid.derived(Router)`."""

    def __init__(self, grid: Grid) -> None:
        self._terrain = terrain = grid.derived(Terrain)
        self._slots = min(max(MAX_FIELD_BYTES // terrain.costs.size, 1), MAX_FIELDS)
        self._fields = np.empty((self._slots, terrain.costs.size), np.uint8)
        self._built_for = np.full(self._slots, -1, np.int64)
        self._crowd = np.zeros(((grid.height + 1) // 2, (grid.width + 1) // 2), np.int64)
        self._crowd_stamp = 0
        self._field_trail = np.empty(lookahead.FIELD_LOOKAHEAD, np.int32)
        self._due = np.empty((lookahead.DUE_FIELDS, 0), np.int64)

    def plan(self, world: World, grid: Grid, rows: Longs) -> None:
        """Give a new waypoint to each of `rows` whose goal has changed, or whose time has come."""
        if self._due.shape[1] < len(rows):
            self._due = np.empty((lookahead.DUE_FIELDS, 2 * len(rows)), np.int64)
        self._crowd_stamp += 8
        array = world.array
        count, cut_off = find_due(
            rows, world.tick, array(Position.xy), array(Destination.status), array(Destination.goal),
            array(Destination.planned_goal), array(Destination.end), array(Destination.waypoint),
            array(Destination.leg), array(Destination.recheck_tick),
            self._terrain.regions, self._terrain.width, self._crowd, self._crowd_stamp, self._due,
        )  # fmt: skip
        if count == 0:
            return
        due = self._due
        if cut_off:
            due[END, :count] = grid.derived(Searcher).nearest_reachable(due[CELL, :count], due[END, :count])
        count, lost, uncached = self._choose(world, 0, count)
        # Cache misses are made good first, so that nothing later can tell that there were any.
        if uncached:
            needs = due[NEED, :count]
            for slot in np.unique(needs[needs >= 0]).tolist():
                self._build(world, grid, slot)
            count, lost, _ = self._choose(world, 0, count)
        if lost >= MIN_GROUP:
            count = self._start_field(world, grid, count)

        done, budget = 0, SEARCH_BUDGET
        while done < count:
            trails, spans, budget = grid.derived(Searcher).cached_trails(
                due[FROM, done:count], due[TO, done:count], due[NEED, done:count] == NEEDS_ROUTE, budget
            )
            self._choose(world, done, done + len(spans), trails, spans)
            done += len(spans)

    def _start_field(self, world: World, grid: Grid, count: int) -> int:
        """Start a field for the group that needs one most; other groups wait. Returns how many go alone."""
        due = self._due[:, :count]
        lost = (due[NEED] == NEEDS_ROUTE).nonzero()[0]
        cells = due[[CELL, END]].take(lost, 1)
        y, x = np.divmod(cells, grid.width)
        distances = np.sqrt((x[1] - x[0]) ** 2 + (y[1] - y[0]) ** 2)
        far = distances > lookahead.NEAR
        keys = np.where(far, -1 - (y[1] // _GOAL_TILE * grid.width + x[1] // _GOAL_TILE), cells[1])
        _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        walks = np.bincount(group, np.where(far, distances, _NEAR_WEIGHT))
        worthy = (sizes >= MIN_GROUP) & (walks * _CELLS_PER_STRIDE >= grid.width * grid.height)

        shared = world.resource(SharedFields)
        last_used = np.where(shared.goals < 0, -(2**62), shared.used)[: self._slots]
        slot = int(last_used.argmin())
        if not worthy.any() or world.tick - last_used[slot] <= world.ticks(2 * lookahead.MAX_RECHECK_SECONDS):
            return count
        members = due.take(lost[group == np.argmax(walks * worthy)], 1)
        loners = np.delete(due, lost[worthy[group]], 1)
        goals, popularity = np.unique(members[END], return_counts=True)
        favourites = goals[popularity == popularity.max()]
        shared.goals[slot], shared.used[slot] = favourites[len(favourites) // 2], world.tick
        self._build(world, grid, slot)
        due[:, : members.shape[1]] = members
        self._choose(world, 0, members.shape[1])
        due[:, : loners.shape[1]] = loners
        return int(loners.shape[1])

    def _build(self, world: World, grid: Grid, slot: int) -> None:
        goal = int(world.resource(SharedFields).goals[slot])
        self._fields[slot] = build_field(grid, goal, any_angle=True)[1]
        self._built_for[slot] = goal

    def _choose(
        self,
        world: World,
        first: int,
        last: int,
        trails: NDArray[np.int32] | None = None,
        spans: Longs = _NO_SPANS,
    ) -> tuple[int, int, int]:
        array, terrain, shared = world.array, self._terrain, world.resource(SharedFields)
        return lookahead.choose_waypoints(
            self._due, first, last, self._field_trail if trails is None else trails, spans,
            world.tick, world.dt, world.row_ids,
            array(Position.xy), array(Steering.radius), array(Steering.max_speed),
            array(Destination.goal), array(Destination.planned_goal), array(Destination.end),
            array(Destination.waypoint), array(Destination.leg), array(Destination.recheck_tick),
            array(Destination.route_from), array(Destination.route_to), array(Destination.route_step),
            terrain.ground, terrain.costs, terrain.regions, terrain.width,
            terrain.lowest_cost, terrain.highest_cost > terrain.lowest_cost,
            shared.goals[: self._slots], shared.used, self._built_for, self._fields,
            self._crowd, self._crowd_stamp,
        )  # fmt: skip
