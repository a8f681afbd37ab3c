"""Another way for units that standing bodies have stopped: those who hold, and idle or stuck enemies.

Routes ignore bodies, which would change them all the time. Only a unit that is stuck, and its group, take
to a grid on which the ground under those bodies is dear.
"""

import dataclasses
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Faction, Position, Relations, Steering, SteerMode, Travel
from rabble.engine import Batch, Grid, InvalidValueError, World
from rabble.systems.movement import Movement
from rabble.systems.navigation.route_book import check_array

LAYER = "standing bodies"
CHECK_SECONDS = 0.5
_SWERVING = 0.15  # a unit that turns this hard to get round standing bodies is watched...
_PATIENCE, _MEMORY = 2.5, 10.0  # ...and is stuck if, between these many seconds later, it still does...
_PROGRESS = 1.5  # ...and has not come this much nearer to its goal
_BAULKED = 8.0  # seconds of getting nowhere, after which it has failed there, and stands in its enemies' way
_MOST_FAILURES, _FORGETTING = 3.0, 0.125  # of a cell, and how many are forgotten with each new layer
_CHECKS_A_LAYER = 4
_PRICE = 1000.0  # of a cell under one: if there is no other way, the unit waits at the thinnest place
_MARGIN = 0.8  # in the radii of those who go round, so that a line of bodies has no gap
_WITH_LAYER: WeakKeyDictionary[Movement, Movement] = WeakKeyDictionary()


@dataclass
class Detours:
    """The units that are watched, in order of id, and the goals that are reached by a detour.

    A chaser takes none, since its goal does not last.
    """

    ids: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    # For each, as it was first seen: the goal's x and y, the distance to it, and the tick.
    sightings: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 4)))
    goals: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, 2), np.float32))


def with_detours(movement: Movement) -> Movement:
    """The class by which a unit plans while it is `detouring`, if `Detours` has any goals."""
    if movement not in _WITH_LAYER:
        avoid = {**movement.avoid, LAYER: _PRICE}
        _WITH_LAYER[movement] = dataclasses.replace(movement, name=f"{movement.name}\n{LAYER}", avoid=avoid)
    return _WITH_LAYER[movement]


def look_for_detours(world: World, grid: Grid, units: Batch) -> None:
    detours, array, rows = world.resource(Detours), world.array, units.rows
    moving = array(Destination.status).take(rows) == int(Travel.MOVING)
    held = moving & (np.abs(array(Steering.swerve).take(rows)) > _SWERVING)
    if not (held.any() or len(detours.ids) or len(detours.goals)):
        return
    stuck = _goals_of_the_stuck(world, detours, units.where(held))
    if len(stuck):
        # No detour helps a unit that is sent at a standing body, as an attacker is.
        modes = array(Steering.mode).take(rows)
        standing = array(Position.xy)[rows[(modes == int(SteerMode.HOLD)) | (modes == int(SteerMode.IDLE))]]
        stuck = stuck[~np.isin(_as_one(np.floor(stuck)), _as_one(np.floor(standing)))]
    wanted = np.concatenate([detours.goals, stuck])
    if len(wanted) == 0:
        return
    # A new layer costs everyone on it a new route, so without a new goal it is seldom drawn again.
    new = not np.isin(_as_one(stuck), _as_one(detours.goals)).all()
    if not new and world.tick // world.ticks(CHECK_SECONDS) % _CHECKS_A_LAYER:
        return
    goals = array(Destination.goal)[rows]
    detouring = moving & np.isin(_as_one(goals), _as_one(wanted))
    array(Destination.detouring)[rows] = detouring
    detours.goals = _distinct(goals[detouring])
    if not detouring.any():
        grid.set_layer(LAYER, None)
        return
    baulked = held & (array(Steering.thwarted).take(rows) > _BAULKED)
    covered = _covered(world, grid, units, units.where(detouring), baulked)
    grid.set_layer(LAYER, _with_failures(grid, covered, array(Position.xy)[rows[baulked & detouring]]))


def _with_failures(
    grid: Grid, covered: NDArray[np.float32], baulked: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Where units have tried and failed is dearer still for a while: cells cannot tell how wide a gap is."""
    failures = np.zeros_like(covered)
    if LAYER in grid.layers:
        np.maximum(grid.layers[LAYER] - np.float32(1 + _FORGETTING), 0, out=failures)
    cells = baulked.astype(np.int64)[:, None] + np.mgrid[-1:2, -1:2].reshape(2, -1).T
    x, y = cells.reshape(-1, 2).clip(0, (grid.width - 1, grid.height - 1)).T
    failures[y, x] = np.minimum(failures[y, x] + covered[y, x], _MOST_FAILURES)
    return np.where(failures > 0, 1 + failures, covered)


def _goals_of_the_stuck(world: World, detours: Detours, held: Batch) -> NDArray[np.float32]:
    goals = world.array(Destination.goal)[held.rows]
    distances = np.hypot(*(goals - world.array(Position.xy)[held.rows]).T)
    now = np.column_stack([goals, distances, np.full(len(held), world.tick)])
    _, known, again = np.intersect1d(detours.ids, held.ids, assume_unique=True, return_indices=True)
    change = now[again] - detours.sightings[known]
    same = ~change[:, :2].any(axis=1) & (change[:, 2] > -_PROGRESS)
    now[again[same]] = detours.sightings[known[same]]

    kept = detours.sightings[:, 3] > world.tick - world.ticks(_MEMORY)
    kept[known] = False
    ids = np.concatenate([detours.ids[kept], held.ids])
    order = ids.argsort()
    detours.ids, detours.sightings = ids[order], np.concatenate([detours.sightings[kept], now])[order]
    return np.asarray(goals[again[same & (change[:, 3] >= world.ticks(_PATIENCE))]])


def check_detours(world: World) -> None:
    detours = world.resource(Detours)
    check_array("Detours.ids", detours.ids, np.int64, None)
    if (detours.ids[1:] <= detours.ids[:-1]).any():
        raise InvalidValueError("Detours.ids: expected them in rising order")
    for name, array, kind, shape in (
        ("sightings", detours.sightings, np.float64, (len(detours.ids), 4)),
        ("goals", detours.goals, np.float32, (np.size(detours.goals) // 2, 2)),
    ):
        if not isinstance(array, np.ndarray) or array.dtype != kind or array.shape != shape:
            raise InvalidValueError(f"Detours.{name}: expected {shape[0]} x {shape[1]} {kind.__name__}")


def _as_one(points: NDArray[np.floating]) -> NDArray[np.complex64]:
    return np.ascontiguousarray(points, np.float32).view(np.complex64)[:, 0]


def _distinct(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """As `np.unique` of rows, which takes a millisecond for a few thousand."""
    bits = np.unique(_as_one(points + np.float32(0)).view(np.int64))  # adding zero leaves no -0
    return np.sort(bits.view(np.complex64)).view(np.float32).reshape(-1, 2)


def _covered(
    world: World, grid: Grid, units: Batch, detouring: Batch, baulked: NDArray[np.bool_]
) -> NDArray[np.float32]:
    modes = units[Steering.mode]
    standing = (modes == SteerMode.HOLD) | (units[Steering.max_speed] == 0)
    codes = world.array(Faction.name).take(units.rows) * world.present(Faction).take(units.rows)
    present, sides = np.unique(codes, return_inverse=True)
    hostile = world.resource(Relations).hostility([world.names[code] for code in present])
    own = np.unique(sides[np.isin(units.ids, detouring.ids)])
    enemies = np.count_nonzero((hostile | hostile.T)[own], axis=0) > 0
    bodies = units.where(standing | (((modes == SteerMode.IDLE) | baulked) & enemies[sides]))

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
