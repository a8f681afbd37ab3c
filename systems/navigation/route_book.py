"""What navigation on the grid remembers: each unit's route, the fields of groups, and unfinished searches."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Travel
from rabble.engine import InvalidValueError, World
from rabble.systems.navigation.zones import block_shape, zone_numbers

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

MAX_FIELDS = 32
_LEAST_POOL = 1024
_MOVING = int(Travel.MOVING)


@dataclass
class RouteBook:
    """The state of one movement class at one size of body."""

    # The blocks of the map, as they were when units last heard of edits.
    digest: int
    digests: Longs
    ease: NDArray[np.float64]
    # For each field: its goal cell or -1, when it was last followed, and a hash of all that it is made from;
    # its zones, or none for the whole map; and a cell of its group, with the cost of the group's way.
    goals: Longs = field(default_factory=lambda: np.full(MAX_FIELDS, -1))
    used: Longs = field(default_factory=lambda: np.full(MAX_FIELDS, 0))
    stamps: Longs = field(default_factory=lambda: np.full(MAX_FIELDS, 0))
    corridors: dict[int, Ints] = field(default_factory=dict)
    origins: Longs = field(default_factory=lambda: np.full(MAX_FIELDS, 0))
    costs: NDArray[np.float64] = field(default_factory=lambda: np.full(MAX_FIELDS, 0.0))
    # The field that is being built, as its slot or -1, its goal, and the work done.
    building: tuple[int, int, int] = (-1, 0, 0)
    finished_tick: int = -2  # when the latest field was
    # The search that the budget cut short, as its entity or 0, its ends, and the work done.
    searching: tuple[int, int, int, int] = (0, 0, 0, 0)


@dataclass
class Routes:
    """Routes lie end to end in `cells`, among old ones, up to `filled`."""

    cells: Ints = field(default_factory=lambda: np.zeros(_LEAST_POOL, np.int32))
    filled: int = 0
    books: dict[int, RouteBook] = field(default_factory=dict)

    def make_room(self, world: World, wanted: int) -> None:
        """Keep only the routes of units that are travelling."""
        rows, array = world.query(Destination).rows, world.array
        first, coarse, end = map(
            array, (Destination.route_first, Destination.route_coarse, Destination.route_end)
        )
        starts, ends = first.take(rows), end.take(rows)
        live = (array(Destination.status).take(rows) == _MOVING) & (starts < ends) & (ends <= self.filled)
        lengths = (ends - starts) * live
        old, self.cells = self.cells, np.zeros(max(_LEAST_POOL, 3 * (int(lengths.sum()) + wanted)), np.int32)
        self.filled, places = int(lengths.sum()), np.cumsum(lengths) - lengths
        self.cells[: self.filled] = old.take(np.arange(self.filled) + np.repeat(starts - places, lengths))
        coarse[rows] = places + np.clip(coarse.take(rows) - starts, 0, lengths)
        first[rows], end[rows] = places, places + lengths


def check_routes(world: World) -> None:
    """Kernels use the numbers of a loaded save as indices."""
    routes, grid = world.resource(Routes), world.grid
    cells = 0 if grid is None else grid.costs.size
    check_array("Routes.cells", routes.cells, np.int32, None, 0, max(cells, 1))
    check_array("Routes.filled", np.array([routes.filled]), np.int64, 1, 0, len(routes.cells) + 1)
    if not isinstance(routes.books, dict) or not all(
        type(each) is RouteBook for each in routes.books.values()
    ):
        raise InvalidValueError("Routes.books: expected a dict of RouteBook")
    for book in routes.books.values():
        if grid is None:
            raise InvalidValueError("Routes.books: there is no grid for them to be on")
        down, across = block_shape(grid.width, grid.height)
        check_array("RouteBook.digests", book.digests, np.int64, down * across)
        check_array("RouteBook.ease", book.ease, np.float64, down * across)
        check_array("RouteBook.goals", book.goals, np.int64, MAX_FIELDS, -1, cells)
        check_array("RouteBook.used", book.used, np.int64, MAX_FIELDS)
        check_array("RouteBook.stamps", book.stamps, np.int64, MAX_FIELDS)
        check_array("RouteBook.origins", book.origins, np.int64, MAX_FIELDS, 0, cells)
        check_array("RouteBook.costs", book.costs, np.float64, MAX_FIELDS)
        check_array("RouteBook.finished_tick", np.array([book.finished_tick]), np.int64, 1)
        if not isinstance(book.corridors, dict):
            raise InvalidValueError("RouteBook.corridors: expected a dict of arrays")
        for corridor in book.corridors.values():
            check_array("RouteBook.corridors", corridor, np.int32, None, 0, zone_numbers(down * across))
        for name, numbers, limits in (
            ("building", book.building, ((-1, MAX_FIELDS), (0, cells), (0, 2**61))),
            ("searching", book.searching, ((0, 2**63), (0, cells), (0, cells), (0, 2**61))),
        ):
            if not (
                isinstance(numbers, tuple)
                and len(numbers) == len(limits)
                and all(
                    type(n) is int and low <= n < end for n, (low, end) in zip(numbers, limits, strict=True)
                )
            ):
                raise InvalidValueError(f"RouteBook.{name}: {numbers!r:.60} does not fit the grid")
    units = world.query(Destination)
    if wrong := units.where(
        (units[Destination.route_to] >= cells) | (units[Destination.route_end] > routes.filled)
    ):
        raise InvalidValueError(
            f"The route of entity {wrong.ids[0]} names a cell that is not among the grid's {cells}"
        )


def check_array(
    name: str, array: object, kind: type, length: int | None, low: int | None = None, end: int = 0
) -> None:
    if not isinstance(array, np.ndarray) or array.dtype != kind or array.shape != (length or array.size,):
        raise InvalidValueError(
            f"{name}: expected {length or 'a row of'} numbers of the type {kind.__name__}"
        )
    if low is not None and ((array < low) | (array >= end)).any():
        raise InvalidValueError(f"{name}: expected numbers from {low} to {end - 1}")
