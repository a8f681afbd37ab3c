"""Another way for units that standing bodies have stopped: those who hold, and idle enemies.

Routes ignore bodies, which would change them all the time. Only a unit that is stuck, and its group, take
to a grid on which the ground under those bodies is dear.
"""

import dataclasses
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Faction, Position, Relations, Steering, SteerMode, Travel
from rabble.engine import Batch, Grid, World
from rabble.engine.rows import Rows
from rabble.systems.movement import Movement

LAYER = "standing bodies"
CHECK_SECONDS = 1.0
_THWARTED = 2.0  # seconds of getting nowhere...
_SWERVING = 0.3  # ...while turning this hard to get round standing bodies
_PRICE = 1000.0  # of a cell under one: if there is no other way, the unit waits at the thinnest place
_MARGIN = 0.8  # in the radii of those who go round, so that a line of bodies has no gap
_WITH_LAYER: WeakKeyDictionary[Movement, Movement] = WeakKeyDictionary()


@dataclass
class Detours:
    """The goal of each unit that was held up at the last check, and the goals that are reached by a detour.

    A chaser takes none, since its goal does not last from one check to the next.
    """

    suspected: dict[int, tuple[float, float]] = field(default_factory=dict)
    goals: set[tuple[float, float]] = field(default_factory=set)


def split_off_detours(world: World, movement: Movement, rows: Rows) -> list[tuple[Movement, Rows]]:
    if not world.resource(Detours).goals:
        return [(movement, rows)]
    if movement not in _WITH_LAYER:
        avoid = {**movement.avoid, LAYER: _PRICE}
        _WITH_LAYER[movement] = dataclasses.replace(movement, name=f"{movement.name}\n{LAYER}", avoid=avoid)
    detouring = world.array(Destination.detouring).take(rows)
    return [(movement, rows[~detouring]), (_WITH_LAYER[movement], rows[detouring])]


def look_for_detours(world: World, grid: Grid, units: Batch) -> None:
    detours, array, rows = world.resource(Detours), world.array, units.rows
    moving = array(Destination.status).take(rows) == int(Travel.MOVING)
    held = moving & (array(Steering.thwarted).take(rows) > _THWARTED)
    held &= np.abs(array(Steering.swerve).take(rows)) > _SWERVING
    if not (held.any() or detours.suspected or detours.goals):
        return
    goals = array(Destination.goal)[rows]
    suspected = dict(zip(units.ids[held].tolist(), map(tuple, goals[held].tolist()), strict=True))
    wanted = detours.goals | {goal for _, goal in suspected.items() & detours.suspected.items()}
    detours.suspected = suspected
    if not wanted:
        return
    detouring = moving & np.isin(_as_one(goals), _as_one(np.array(list(wanted), np.float32)))
    array(Destination.detouring)[rows] = detouring
    detours.goals = set(map(tuple, np.unique(goals[detouring], axis=0).tolist()))
    if detours.goals:
        grid.set_layer(LAYER, _covered(world, grid, units, units.where(detouring)))
    else:
        grid.set_layer(LAYER, None)


def _as_one(points: NDArray[np.float32]) -> NDArray[np.complex64]:
    return np.ascontiguousarray(points).view(np.complex64)[:, 0]


def _covered(world: World, grid: Grid, units: Batch, detouring: Batch) -> NDArray[np.float32]:
    modes = units[Steering.mode]
    standing = (modes == SteerMode.HOLD) | (units[Steering.max_speed] == 0)
    codes = world.array(Faction.name).take(units.rows) * world.present(Faction).take(units.rows)
    present, sides = np.unique(codes, return_inverse=True)
    hostile = world.resource(Relations).hostility([world.names[code] for code in present])
    enemies = (hostile | hostile.T)[np.unique(sides[np.isin(units.ids, detouring.ids)])].any(axis=0)
    bodies = units.where(standing | ((modes == SteerMode.IDLE) & enemies[sides]))

    covered = np.zeros((grid.height, grid.width), np.float32)
    places = np.asarray(bodies[Position.xy])
    reaches = bodies[Steering.radius] + _MARGIN * max(float(detouring[Steering.radius].max()), 0.5)
    spans = np.ceil(reaches).astype(np.int64)
    for span in np.unique(spans).tolist():
        centres = places[spans == span, None]
        cells = centres.astype(np.int64) + np.mgrid[-span : span + 1, -span : span + 1].reshape(2, -1).T
        near = np.linalg.norm(cells + 0.5 - centres, axis=2) < reaches[spans == span, None]
        x, y = cells[near & ((cells >= 0) & (cells < (grid.width, grid.height))).all(axis=2)].T
        covered[y, x] = 1.0
    return covered
