"""Every way to change the playground. The player and the bot send the same commands."""

from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from typing import Any

import numpy as np

from rabble.demos.paths import maps, walkers
from rabble.demos.paths.state import (
    Cell,
    Floats,
    Ints,
    Original,
    Playground,
    Value,
    checked_choice,
    choices_of,
    grid_of,
)
from rabble.engine import App, Grid, InvalidValueError, World


class Brush(StrEnum):
    WALL = "wall"
    SWAMP = "swamp"
    ERASE = "erase"


class Layout(StrEnum):
    RESET = "reset"
    DRAIN = "drain"
    MAZE = "maze"
    CLEAR = "clear"


BRUSH_COSTS = {Brush.WALL: maps.WALL, Brush.SWAMP: maps.SWAMP, Brush.ERASE: maps.GROUND}
BRUSH_SIZES = (1, 2, 3, 5, 9, 17, 33)


@dataclass(frozen=True)
class Paint:
    """A stroke through `cells`, `size` cells wide. What falls outside the grid is left out."""

    cells: list[Cell]
    brush: Brush
    size: int = 1

    def __post_init__(self) -> None:
        if self.brush not in BRUSH_COSTS or self.size not in BRUSH_SIZES:
            raise InvalidValueError(
                f"Paint takes a Brush and a size from {BRUSH_SIZES}, "
                f"not {self.brush!r:.60} and {self.size!r:.60}."
            )


@dataclass(frozen=True)
class MoveStart:
    cell: Cell


@dataclass(frozen=True)
class MoveGoal:
    cell: Cell


@dataclass(frozen=True)
class Choose:
    """Set a field of the `Query` to one of its `CHOICES`."""

    setting: str
    value: Value

    def __post_init__(self) -> None:
        checked_choice(self.setting, self.value)


@dataclass(frozen=True)
class Cycle:
    """Go `step` places on among a setting's choices."""

    setting: str
    step: int = 1

    def __post_init__(self) -> None:
        choices_of(self.setting)


@dataclass(frozen=True)
class Remake:
    layout: Layout


@dataclass(frozen=True)
class SendUnits:
    """Put a new squad at the start, in place of the last, and send it to the goal."""


def commands_plugin(app: App) -> None:
    app.add_command(Paint, _paint)
    app.add_command(MoveStart, _move_start)
    app.add_command(MoveGoal, _move_goal)
    app.add_command(Choose, _choose)
    app.add_command(Cycle, _cycle)
    app.add_command(Remake, _remake)
    app.add_command(SendUnits, lambda world, command: walkers.send(world))


def stroke_cells(grid: Grid, cells: list[Cell], size: int) -> Ints:
    """The cells of the grid that a round brush covers, n x 2."""
    # Further out than this, the brush covers nothing.
    ends = np.clip(np.reshape(cells, (-1, 2)), -size, (grid.width + size, grid.height + size))
    lines = (np.linspace(a, b, int(np.abs(b - a).max()) + 1) for a, b in pairwise(ends))
    centres = np.rint(np.concatenate([ends, *lines])).astype(np.int64)
    square = np.argwhere(np.ones((size, size)))
    disc = square[np.hypot(*(square - (size - 1) / 2).T) <= size / 2] - (size - 1) // 2
    x, y = (centres[:, None] + disc).reshape(-1, 2).T
    inside = (x >= 0) & (x < grid.width) & (y >= 0) & (y < grid.height)
    y, x = np.divmod(np.unique((y * grid.width + x)[inside]), grid.width)
    return np.column_stack((x, y))


def _paint(world: World, command: Paint) -> None:
    grid, stroke = grid_of(world), replace(command)  # making it anew checks one that came from a file
    before = grid.version
    grid.set(stroke_cells(grid, stroke.cells, stroke.size), BRUSH_COSTS[stroke.brush])
    if grid.version != before:
        _ask(world, spread=False)


def _move_start(world: World, command: MoveStart) -> None:
    _ask(world, spread=False, start=maps.cell_at(grid_of(world), command.cell))


def _move_goal(world: World, command: MoveGoal) -> None:
    _ask(world, spread=False, goal=maps.cell_at(grid_of(world), command.cell))


def _choose(world: World, command: Choose) -> None:
    setting = command.setting
    _ask(world, spread=setting != "smooth", **{setting: checked_choice(setting, command.value)})
    if setting == "radius" and walkers.squad(world):
        walkers.send(world)  # a wider body might not fit where it stands


def _cycle(world: World, command: Cycle) -> None:
    choices = choices_of(command.setting)
    place = choices.index(getattr(world.resource(Playground).query, command.setting))
    _choose(world, Choose(command.setting, choices[(place + command.step) % len(choices)]))


def _remake(world: World, command: Remake) -> None:
    grid, query, original = grid_of(world), world.resource(Playground).query, world.resource(Original)
    start, goal = query.start, query.goal
    match command.layout:
        case Layout.RESET:
            _set_all(grid, original.costs(grid))
            start, goal = original.start, original.goal
            walkers.dismiss(world)
        case Layout.DRAIN:
            _set_all(grid, np.where(grid.walls, maps.WALL, maps.GROUND))
        case Layout.MAZE:
            _set_all(grid, maps.maze(grid.width, grid.height, world.rng("maze")))
            start, goal = maps.nearest_open(grid, start), maps.nearest_open(grid, goal)
            walkers.dismiss(world)
        case Layout.CLEAR:
            _set_all(grid, np.full(grid.costs.shape, maps.GROUND))
    _ask(world, spread=True, start=start, goal=goal)


def _set_all(grid: Grid, costs: Floats) -> None:
    changed = costs != grid.costs
    grid.set(np.argwhere(changed)[:, ::-1], costs[changed])


def _ask(world: World, *, spread: bool, **changes: Any) -> None:
    playground = world.resource(Playground)
    playground.query = replace(playground.query, **changes)
    playground.spread_from = world.tick if spread else None
    walkers.redirect(world)
