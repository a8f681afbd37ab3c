"""Giving each unit that must plan a route: a field that a group shares, or a search of its own."""

from collections import defaultdict
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Position, Steering, Travel
from rabble.engine import Grid, World
from rabble.engine.grid import Follower
from rabble.systems.navigation import corridors, lookahead
from rabble.systems.navigation.clearance import shift
from rabble.systems.navigation.edits import announce_edits, wake_the_blocked
from rabble.systems.navigation.lookahead import CELL, END, NEED, NEEDS_ROUTE, RANK, ROW
from rabble.systems.navigation.progress import find_due
from rabble.systems.navigation.route_book import RouteBook, Routes
from rabble.systems.navigation.shared_fields import MIN_GROUP, SharedFields
from rabble.systems.navigation.terrain import Terrain

Longs = NDArray[np.int64]

SIZES = 256  # a view is a movement class and a size of body, as `class * SIZES + size`
_FIELD_SHARE = 0.75  # of the budget, while single units are waiting too
_LOOK_WORK = 45  # what it took to learn that a unit needs a route
_WAKE_SECONDS = 0.5
_NO_SEARCH = (0, 0, 0, 0)


class Router(Follower):
    """The caches and scratch for one grid. Get it with `grid.derived(Router)`."""

    def __init__(self, grid: Grid) -> None:
        self._terrain = terrain = grid.derived(Terrain)
        self._ground = terrain.ground
        # Classes with the same costs share a grid, and would evict each other's fields.
        self._fields: defaultdict[int, SharedFields] = defaultdict(
            partial(SharedFields, terrain, corridors.ZoneSearch(terrain))
        )
        self._zone_search, self._piece_search = corridors.ZoneSearch(terrain), corridors.PieceSearch(terrain)
        self._paused = _NO_SEARCH  # what `_zone_search` holds
        self._crowd = np.full(((grid.height + 1) // 2, (grid.width + 1) // 2), 0, np.int64)
        self._crowd_stamp = 0
        self._due = np.empty((lookahead.DUE_FIELDS, 0), np.int64)

    def prepare(self, view: int) -> None:
        """Set memory aside and load kernels now, and not in the tick of the first order."""
        self._fields[view].warm_up()

    def follow(self, grid: Grid, cells: Longs) -> None:
        grid.derived(Terrain)
        self._paused = _NO_SEARCH

    def plan(self, world: World, rows: Longs, view: int, budget: int) -> int:
        """Give a new waypoint to each of `rows` whose goal has changed, or whose time has come.

        Returns what is left of the budget.
        """
        terrain, zones, array = self._terrain, self._terrain.zones, world._array
        books, size = world.resource(Routes).books, view % SIZES
        if (book := books.get(view)) is None:
            book = books[view] = RouteBook(terrain.digest, zones.digests.copy(), zones.ease.copy())
        if edited := book.digest != terrain.digest:
            announce_edits(world, rows, shift(size), terrain, book, self._fields[view])
        # Also now and then, since a unit may have been moved, or changed its class or size.
        if edited or world.tick % world.ticks(_WAKE_SECONDS) == 0:
            wake_the_blocked(world, rows, shift(size), terrain)
        if self._due.shape[1] < len(rows):
            self._due = np.empty((lookahead.DUE_FIELDS, 2 * len(rows)), np.int64)
        self._crowd_stamp += 8
        due = self._due
        count, cut_off = find_due(
            rows, world.tick, view, size, array(Position.xy), array(Destination.status),
            array(Destination.goal), array(Destination.planned_goal), array(Destination.planned_for),
            array(Destination.end), array(Destination.reachable), array(Destination.waypoint),
            array(Destination.leg), array(Destination.recheck_tick),
            zones.of_cell, zones.regions, terrain.width, self._crowd.ravel(), self._crowd_stamp,
            due[RANK], due,
        )  # fmt: skip
        if cut_off:
            due[END, :count] = zones.nearest_reachable(due[CELL, :count], due[END, :count])
        count = self._choose(world, view, due, count)
        if count == 0 and book.building[0] < 0 and book.searching[0] == 0:
            return budget
        queue = due.take(due[RANK, :count].argsort(kind="stable"), 1)
        asked = array(Destination.asked_tick).take(queue[ROW])
        newcomers = int(np.count_nonzero((asked > world.tick) & (queue[NEED] == NEEDS_ROUTE)))
        budget -= min(_LOOK_WORK * newcomers, budget * 7 // 8)
        # Those that found no group last tick find none now, unless more have come or a field is finished.
        regroup = count >= MIN_GROUP and (newcomers > 0 or book.finished_tick == world.tick - 1)
        if regroup or book.building[0] >= 0:
            queue, budget = self._serve_groups(world, view, book, queue, budget)
        # There is less hurry while all who wait have an old route to follow.
        spared = max(budget // 2, 0) if (array(Destination.route_to).take(queue[ROW]) >= 0).all() else 0
        return spared + self._serve_singles(world, rows, view, book, queue, budget - spared)

    def _serve_groups(
        self, world: World, view: int, book: RouteBook, queue: Longs, budget: int
    ) -> tuple[Longs, int]:
        """Build on at one field, while other groups wait. Returns who goes alone, and the budget left."""
        fields, lost = self._fields[view], np.flatnonzero(queue[NEED] == NEEDS_ROUTE)
        members = lost[:0]
        if len(lost) >= MIN_GROUP:
            grouped, foremost = fields.groups(queue.take(lost, 1))
            slot = fields.spare_slot(book, world.tick - world.ticks(2 * lookahead.MAX_RECHECK_SECONDS))
            if slot is not None and grouped.any():
                members = queue.take(lost[foremost], 1)
                queue = np.ascontiguousarray(np.delete(queue, lost[grouped], 1))
                if book.building[0] < 0:
                    budget -= fields.begin(book, slot, members)
        if book.building[0] >= 0:
            share = _FIELD_SHARE if queue.size or book.searching[0] else 1.0
            budget -= fields.build_on(book, world.tick, max(int(share * budget), 1))
            if book.building[0] < 0 and members.size:
                self._choose(world, view, members, members.shape[1])
        return queue, budget

    def _serve_singles(
        self, world: World, rows: Longs, view: int, book: RouteBook, queue: Longs, budget: int
    ) -> int:
        """First the search that was cut short, then the queue in its order."""
        terrain, zones, array, routes = (
            self._terrain,
            self._terrain.zones,
            world._array,
            world.resource(Routes),
        )
        coarse, fine = self._zone_search, self._piece_search
        paused = np.array((self._row_still_waiting(world, rows, book.searching[0]), *book.searching[1:]))
        done = 0
        if paused[0] >= 0:
            done, queue = -1, np.ascontiguousarray(queue.compress(queue[ROW] != paused[0], 1))
        resumed = self._paused == book.searching
        while True:
            if budget > 0:
                self._paused = _NO_SEARCH
            done, budget, routes.filled, lacking = corridors.serve_requests(
                queue, done, budget, paused, resumed, routes.cells, routes.filled,
                array(Destination.route_first), array(Destination.route_coarse), array(Destination.route_end),
                array(Destination.route_step), array(Destination.route_to),
                array(Destination.asked_tick), array(Destination.outdated),
                terrain.costs, terrain.moves, terrain.width, terrain.lowest_cost, zones.lowest,
                zones.of_cell, zones.table, zones.linked, zones.link_costs,
                coarse.nodes, coarse.heap, coarse.progress, fine.nodes, fine.heap, fine.opened, fine.stamp,
                fine.anchors,
            )  # fmt: skip
            if not lacking:
                break
            routes.make_room(world, lacking)
        row, start, goal, work = paused.tolist()
        book.searching = _NO_SEARCH if row < 0 else (int(world.row_ids[row]), start, goal, work)
        if done >= 0:
            self._paused = book.searching
            self._choose(world, view, queue, done)
        return budget

    @staticmethod
    def _row_still_waiting(world: World, rows: Longs, entity: int) -> int:
        if entity == 0 or not world.exists(entity):
            return -1
        row = int(world.rows([entity])[0])
        if not (rows == row).any() or world._array(Destination.status)[row] != Travel.MOVING:
            return -1
        return row if world._array(Destination.asked_tick)[row] else -1

    def _choose(self, world: World, view: int, due: Longs, count: int) -> int:
        """Plan for some columns of `due`. Those that need a search move to its front, and are counted."""
        if count == 0:
            return 0
        array, terrain, fields, routes = (
            world._array,
            self._terrain,
            self._fields[view],
            world.resource(Routes),
        )
        book, due[NEED, :count] = routes.books[view], 0
        while True:
            waiting, uncached = lookahead.choose_waypoints(
                due, count, book.finished_tick >= world.tick - 1,
                world.tick, world.dt, view, view % SIZES, world.row_ids,
                array(Position.xy), array(Steering.radius), array(Steering.max_speed),
                array(Destination.goal), array(Destination.planned_goal), array(Destination.planned_for),
                array(Destination.end), array(Destination.reachable), array(Destination.waypoint),
                array(Destination.leg), array(Destination.recheck_tick),
                array(Destination.asked_tick), array(Destination.outdated), routes.cells,
                array(Destination.route_first), array(Destination.route_coarse), array(Destination.route_end),
                array(Destination.route_step), array(Destination.route_to),
                self._ground, terrain.costs, terrain.zones.of_cell, terrain.zones.regions, terrain.width,
                terrain.lowest_cost, terrain.highest_cost > terrain.lowest_cost,
                book.goals[: fields.slots], book.used, book.stamps, fields.built, fields.headings,
                self._crowd, self._crowd_stamp,
            )  # fmt: skip
            if uncached < 0:
                return waiting
            fields.rebuild(book, uncached)
