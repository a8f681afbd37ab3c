"""What the playground's saves hold, besides the grid and the units. Paths are worked out from it."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Grid, InvalidValueError, World

Cell = tuple[int, int]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Value = str | float | bool


class Method(StrEnum):
    """The first six are spelt as `find_path` spells them."""

    ASTAR = "astar"
    DIJKSTRA = "dijkstra"
    BREADTH_FIRST = "breadth-first"
    DEPTH_FIRST = "depth-first"
    JPS = "jps"
    HIERARCHICAL = "hierarchical"
    FLOW = "flow"
    POTENTIAL = "potential"
    WAYPOINTS = "waypoints"
    FUNNEL = "funnel"
    ANY_ANGLE = "any-angle"


CELL_SEARCHES = tuple(Method)[:6]
MESH_SEARCHES = (Method.FUNNEL, Method.ANY_ANGLE)
RADII = (0.4, 0.9, 1.4)

# What each field of a `Query` may be set to.
CHOICES: dict[str, tuple[Value, ...]] = {
    "method": tuple(Method),
    "heuristic": ("octile", "euclidean", "manhattan", "chebyshev"),
    "weight": (1.0, 1.5, 2.0, 5.0),
    "directions": (8, 4),
    "smooth": (False, True),
    "radius": RADII,
    "turn_cost": (0.0, 1.0, 4.0),
}


@dataclass(frozen=True)
class Query:
    start: Cell
    goal: Cell
    method: Method = Method.ASTAR
    heuristic: str = "octile"
    weight: float = 1.0
    directions: int = 8
    smooth: bool = False
    radius: float = RADII[0]
    turn_cost: float = 0.0


@dataclass
class Playground:
    query: Query
    spread_from: int | None = 0  # the tick on which the explored cells begin to show, or None for all at once


@dataclass
class Original:
    """The map as it was opened. Its costs are kept as runs, which are quick to checksum."""

    start: Cell
    goal: Cell
    run_costs: Floats
    run_lengths: Ints

    @classmethod
    def of(cls, grid: Grid, start: Cell, goal: Cell) -> "Original":
        costs = grid.costs.reshape(-1)
        firsts = np.flatnonzero(np.r_[True, costs[1:] != costs[:-1]])
        return cls(start, goal, costs[firsts], np.diff(firsts, append=costs.size))

    def costs(self, grid: Grid) -> Floats:
        return np.repeat(self.run_costs, self.run_lengths).reshape(grid.costs.shape)


def grid_of(world: World) -> Grid:
    if world.grid is None:
        raise InvalidValueError("The playground needs a grid.")
    return world.grid


def middle(cell: Cell) -> tuple[float, float]:
    return cell[0] + 0.5, cell[1] + 0.5


def choices_of(setting: str) -> tuple[Value, ...]:
    if setting not in CHOICES:
        raise InvalidValueError(f"There is no setting {setting!r:.60}. There are: {', '.join(CHOICES)}.")
    return CHOICES[setting]


def checked_choice(setting: str, value: Value) -> Value:
    choices = choices_of(setting)
    if value not in choices:
        raise InvalidValueError(
            f"{setting} must be one of {', '.join(map(str, choices))}, not {value!r:.60}."
        )
    return choices[choices.index(value)]


def check_loaded(world: World) -> None:
    grid, query, original = grid_of(world), world.resource(Playground).query, world.resource(Original)
    for setting in CHOICES:
        checked_choice(setting, getattr(query, setting))
    for x, y in (query.start, query.goal, original.start, original.goal):
        if not (0 <= x < grid.width and 0 <= y < grid.height):
            raise InvalidValueError(f"The end ({x}, {y}) is outside the {grid.width} x {grid.height} grid.")
    costs, lengths = original.run_costs, original.run_lengths
    if costs.shape != lengths.shape or lengths.sum() != grid.costs.size or (lengths < 1).any():
        raise InvalidValueError(f"Its original map is not of {grid.width} x {grid.height} cells.")
