"""Movement classes: where each kind of unit can go, and what it minds. Navigation and steering share them."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rabble.components import Steering
from rabble.engine import App, Grid, InvalidValueError, NotFoundError, World
from rabble.engine.edit_log import Cells
from rabble.engine.errors import suggest
from rabble.engine.grid import MAX_LAYER_VALUE
from rabble.engine.grid_views import Costs, Rule, view
from rabble.engine.rows import Rows
from rabble.engine.saving.renames import Renames
from rabble.systems.slips import warn_if_misspelt

FOOTPRINTS = "footprints"  # the layer that is 1 under each `Footprint`, and there a wall to every class


class _Prices(NamedTuple):
    """A class's costs by value, so that classes that agree share their tables."""

    terrain: tuple[tuple[str, float], ...]
    elsewhere: float | None
    avoid: tuple[tuple[str, float], ...]
    built_on: bool = False


class _Fixed(dict[str, float]):
    """A dict that refuses changes, which would never reach the grids made from it."""

    def _refuse(self, *_: object, **__: object) -> Any:
        raise TypeError("A Movement never changes. Make another, and give that to the units.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _Fixed, (dict(self),)


@dataclass(frozen=True, eq=False)
class Movement:
    """A way of getting about, under a name that `Steering.movement` refers to.

    `terrain` gives the costs that replace the grid's on each terrain, and `elsewhere` that of all other cells
    but walls. Both hold for the route and the body. `avoid` weighs layers, which only sway the route.
    """

    name: str
    _: KW_ONLY
    terrain: Mapping[str, float] = field(default_factory=dict)
    elsewhere: float | None = None
    avoid: Mapping[str, float] = field(default_factory=dict)
    follows: object = None
    _body: _Prices | None = field(init=False, repr=False)
    _route: _Prices | None = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise InvalidValueError(f"A Movement needs a name, which is some text, not {self.name!r:.60}.")
        terrain = {name: self._cost(f"terrain[{name!r}]", cost) for name, cost in self._items("terrain")}
        elsewhere = None if self.elsewhere is None else self._cost("elsewhere", self.elsewhere)
        avoid = {name: self._weight(name, weight) for name, weight in self._items("avoid")}
        self._check_follows()
        body = _Prices(tuple(terrain.items()), elsewhere, ())
        route = body._replace(avoid=tuple((name, weight) for name, weight in avoid.items() if weight))
        object.__setattr__(self, "terrain", _Fixed(terrain))
        object.__setattr__(self, "avoid", _Fixed(avoid))
        object.__setattr__(self, "_body", body if any(body) else None)
        object.__setattr__(self, "_route", route if any(route) else None)

    def _check_follows(self) -> None:
        follows = self.follows
        if follows is None:
            return
        if not (callable(follows) or hasattr(follows, "find_path")):
            hint = " Leave it out to follow the grid." if isinstance(follows, Grid) else ""
            raise InvalidValueError(
                f"Movement {self.name!r}: follows must be a NavMesh, a WaypointGraph, or a function of the "
                f"world that returns one, not {follows!r:.60}.{hint}"
            )
        if self.avoid:
            raise InvalidValueError(
                f"Movement {self.name!r}: avoid weighs the grid's layers, which no mesh or graph sees. "
                "Give a cost to a Carver, a Volume or the graph's edges, or leave out follows."
            )

    def _items(self, option: str) -> list[tuple[str, object]]:
        given = getattr(self, option)
        if not isinstance(given, Mapping) or not all(isinstance(name, str) and name for name in given):
            raise InvalidValueError(
                f"Movement {self.name!r}: {option} must be a dict from names to numbers, not {given!r:.60}."
            )
        return sorted(given.items())

    def _cost(self, place: str, cost: object) -> float:
        if isinstance(cost, bool) or not isinstance(cost, Real) or not float(cost) > 0:
            raise InvalidValueError(
                f"Movement {self.name!r}: {place} must be a number above 0, or inf for a wall, "
                f"not {cost!r:.60}."
            )
        return float(cost)

    def _weight(self, layer: str, weight: object) -> float:
        if not isinstance(weight, Real) or not 0 <= float(weight) <= MAX_LAYER_VALUE:
            raise InvalidValueError(
                f"Movement {self.name!r}: avoid[{layer!r}] must be a number from 0 to {MAX_LAYER_VALUE:g}, "
                f"not {weight!r:.60}."
            )
        return float(weight)


PLAIN = Movement("")


def warn_of_terrain(movement: Movement, grid: Grid) -> None:
    for name in movement.terrain:
        warn_if_misspelt(f"Movement {movement.name!r}", "terrain", name, grid.terrain_names)


class _Pricing(Rule):
    def __init__(self, prices: _Prices) -> None:
        self._terrain, self._elsewhere, self._avoid = dict(prices.terrain), prices.elsewhere, prices.avoid
        self._built_on = prices.built_on
        self.layers = tuple(name for name, _ in prices.avoid) + (FOOTPRINTS,) * prices.built_on

    def everywhere(self, source: Grid) -> Costs:
        return self._costs(source, slice(None)).reshape(source.costs.shape)

    def after(self, source: Grid, changed: Cells) -> tuple[Cells, Costs]:
        return changed, self._costs(source, changed)

    def _costs(self, grid: Grid, cells: Cells | slice) -> Costs:
        costs: Costs = grid.costs.reshape(-1)[cells]
        if self._elsewhere is not None:
            costs = np.where(costs == math.inf, math.inf, self._elsewhere)
        if self._terrain and grid._terrain is not None:
            by_code = np.array([self._terrain.get(name, 0.0) for name in grid._terrain_names])
            own = by_code[grid._terrain.reshape(-1)[cells]]
            costs = np.where(own > 0, own, costs)
        for name, weight in self._avoid:
            if name in grid._layers:
                costs = costs + weight * grid._layers[name].reshape(-1)[cells]
        if self._built_on and FOOTPRINTS in grid._layers:
            costs = np.where(grid._layers[FOOTPRINTS].reshape(-1)[cells] > 0, math.inf, costs)
        return costs


@lru_cache(maxsize=256)
def _built_on(prices: _Prices | None) -> _Prices:
    return (prices or _Prices((), None, ()))._replace(built_on=True)


def _priced(grid: Grid, prices: _Prices | None, footprints: bool) -> Grid:
    if footprints and FOOTPRINTS in grid._layers:
        prices = _built_on(prices)
    return grid if prices is None else view(grid, prices, _Pricing)


def route_grid(grid: Grid, movement: Movement, footprints: bool = True) -> Grid:
    """The costs by which `movement` chooses its way. Ask again after an edit: it is the same object."""
    return _priced(grid, movement._route, footprints)


def body_grid(grid: Grid, movement: Movement, footprints: bool = True) -> Grid:
    """As `route_grid` without the layers: the walls that stop its body, and the ground that slows it."""
    return _priced(grid, movement._body, footprints)


class Movements:
    """A transient resource: an app's movement classes."""

    def __init__(self) -> None:
        self.by_name = {PLAIN.name: PLAIN}

    def split(self, world: World, rows: Rows) -> list[tuple[Movement, Rows]]:
        """The rows of each class that is in use, in order of name.

        All are read-only, since a kernel that got both kinds would be compiled twice.
        """
        codes = world._array(Steering.movement)
        if not codes.item(codes.argmax()):  # the cheapest test of all for zero
            return [(PLAIN, _read_only(rows.view()) if rows.flags.writeable else rows)]
        codes = codes.take(rows)
        groups = []
        used = np.bincount(codes).nonzero()[0].tolist()
        for name, code in sorted((world.names[code], code) for code in used):
            members = _read_only(rows[codes == code])
            if name not in self.by_name:
                raise NotFoundError(
                    f"Entity {world.row_ids[members[0]]} has the movement {name!r}, which add_movements was "
                    f"not given. {suggest(name, filter(None, self.by_name))}"
                )
            groups.append((self.by_name[name], members))
        return groups


def _read_only(rows: Rows) -> Rows:
    rows.flags.writeable = False
    return rows


def _update_saved_names(world: World) -> None:
    """The units of a class that is let go move by the grid as it is."""
    renames, known, units = world.resource(Renames), world.resource(Movements).by_name, world.query(Steering)
    names = units[Steering.movement]
    for old in filter(None, dict.fromkeys(names.tolist())):
        name = renames.now("movement", old, [*filter(None, known)])
        units.where(names == old)[Steering.movement] = name or ""


def movement_plugin(app: App) -> None:
    app.add_resource(Movements(), transient=True)
    app.on_load(_update_saved_names)


def add_movements(app: App, *movements: Movement) -> None:
    """Make movement classes known by their names. If any is refused, none is added."""
    app.require(movement_plugin)
    known = app.world.resource(Movements).by_name
    added = dict(known)
    for movement in movements:
        if not isinstance(movement, Movement):
            raise TypeError(f"add_movements: expected a Movement, got {movement!r:.60}")
        if not movement.name:
            raise InvalidValueError('A Movement needs a name: "" stands for the grid as it is.')
        if added.setdefault(movement.name, movement) is not movement:
            raise InvalidValueError(f"There is already a Movement named {movement.name!r}")
        if app.world.grid is not None:
            warn_of_terrain(movement, app.world.grid)
    known.update(added)
