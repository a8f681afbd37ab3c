"""Shutting an arena. Its gates are shut only while all who fight in it are inside."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Doorway, Position, Steering
from rabble.engine import Batch, Column, Grid, InvalidValueError, World
from rabble.systems.director.bodies import PLAIN_RADIUS
from rabble.systems.encounters.events import ArenaLocked, ArenaUnlocked
from rabble.systems.encounters.places import Box, area_named, boxes_named, cells_of, gaps_to
from rabble.systems.encounters.state import EncounterRun
from rabble.systems.encounters.tuning import EncounterPlan
from rabble.systems.navigation import connected_regions
from rabble.systems.topdown import doors_named, lock_doors, unlock_doors
from rabble.systems.topdown.doors import cells_of as cells_of_door

Mask = NDArray[np.bool_]
_SLACK = 0.01  # a body that only brushes a cell is not in it
_DOOR_COLUMNS: tuple[Column[Any], ...] = (Position.xy, Doorway.size, Doorway.name)
_MOST_KNOWN = 64


@dataclass(frozen=True)
class Arena:
    """`ground` is what the gates shut in: of the regions that they leave, the one with most of the area."""

    gates: list[Box]
    ground: Mask

    def holds(self, points: ArrayLike) -> Mask:
        (xs, ys), (height, width) = np.floor(points).astype(np.int64).T, self.ground.shape
        held: Mask = self.ground.take(ys * width + xs, mode="clip")
        held &= (np.minimum(xs, ys) >= 0) & (xs < width) & (ys < height)
        return held

    def blocked_by(self, world: World, units: Batch) -> bool:
        radii = world.gather(Steering.radius, units.ids, default=PLAIN_RADIUS)
        return bool((gaps_to(units[Position.xy], self.gates) < radii - np.minimum(_SLACK, radii / 2)).any())


def arena_of(world: World, name: str, plan: EncounterPlan) -> Arena | None:
    if not (plan.doors or plan.walls):
        return None
    if (grid := world.grid) is None:
        raise InvalidValueError(f"The encounter {name!r} has doors or walls, so it needs a grid.")
    area, walls = area_named(world, plan.area, name), boxes_named(world, plan.walls, name)
    rows, known = world.query(Doorway).rows, grid.derived(_known_arenas)
    doorways = [world.array(column).take(rows, 0).tobytes() for column in _DOOR_COLUMNS]
    if (key := (tuple(area), tuple(walls), tuple(plan.doors), *doorways)) not in known:
        cells = cells_of(walls)
        for doors in plan.doors:
            cells += [cell for door in doors_named(world, doors) for cell in cells_of_door(world, grid, door)]
        if len(known) >= _MOST_KNOWN:
            known.clear()
        known[key] = Arena([(x, y, x + 1, y + 1) for x, y in cells], _shut_in(world, grid, name, area, cells))
    return known[key]


def _known_arenas(grid: Grid) -> dict[Any, Arena]:
    return {}


def _shut_in(world: World, grid: Grid, name: str, area: list[Box], gates: list[tuple[int, int]]) -> Mask:
    shut = Grid(np.where(grid.walls, np.inf, 1.0))
    for door in world.query(Doorway):  # whether an inner door is open makes no difference
        shut.set(cells_of_door(world, grid, door), 1.0)
    try:
        shut.set(gates, np.inf)
    except InvalidValueError as error:
        raise InvalidValueError(f"The walls of the encounter {name!r}: {error}") from None
    regions, covered = connected_regions(shut), np.zeros(grid.walls.shape, np.bool_)
    for box in area:
        left, top, right, bottom = (max(round(side), 0) for side in box)
        covered[top : max(bottom, top + 1), left : max(right, left + 1)] = True
    if not len(labels := regions[covered & ~shut.walls]):
        raise InvalidValueError(f"The area of the encounter {name!r} has no ground in it.")
    return np.equal(regions, np.bincount(labels).argmax())


def lock(world: World, name: str, plan: EncounterPlan, run: EncounterRun) -> None:
    assert world.grid is not None
    run.locked, run.doors = True, list(plan.doors)
    for doors in run.doors:
        lock_doors(world, doors)
    for x, y in cells_of(boxes_named(world, plan.walls, name)):
        if not world.grid.walls[y, x]:
            run.floors[x, y] = float(world.grid.costs[y, x]), str(world.grid.terrain_at((x, y))[0])
            world.grid.set((x, y), np.inf)
    world.emit(ArenaLocked(name))


def unlock(world: World, name: str, run: EncounterRun, reason: str) -> None:
    if not run.locked or world.grid is None:
        return
    standing = world.query(Doorway)[Doorway.name]
    for doors in run.doors:
        if doors in standing:
            unlock_doors(world, doors)
    for cell, (cost, terrain) in run.floors.items():
        world.grid.set(cell, cost, terrain=terrain)
    run.locked, run.doors, run.floors = False, [], {}
    world.emit(ArenaUnlocked(name, reason))
