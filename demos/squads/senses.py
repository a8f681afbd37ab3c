"""What a unit sees: itself, the two squads as wholes, and its nearest enemies and friends."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Health, Position, Steering, Weapon
from rabble.demos.squads.state import FULL_HEALTH, SIGHT, TOP_SPEED, Battle, Fighter
from rabble.engine import Batch, World, kernel

Ints, Floats, Mask = NDArray[np.int64], NDArray[np.float32], NDArray[np.bool_]

NEAREST = 4  # enemies, and as many friends
OWN, OTHER = 11, 5  # numbers about itself, and about each of those
SIZE = OWN + 2 * NEAREST * OTHER
CELL = 2.0


class Shown:
    """A transient resource: the enemies that were last shown `to` these units. No rule reads it."""

    to: Ints = np.empty(0, np.int64)
    enemies: Ints = np.empty((0, NEAREST), np.int64)


def look(world: World, units: Batch) -> tuple[Floats, Ints]:
    """Each one's observation, and the ids of the enemies in it: nearest first, and then `NO_ENTITY`."""
    assert world.grid is not None
    array, (height, width) = world.array, world.grid.costs.shape
    seen, enemies = np.zeros((len(units), SIZE), np.float32), np.zeros((len(units), NEAREST), np.int64)
    _look(
        units.rows, world.query(Fighter).rows, world.row_ids, array(Position.xy), array(Steering.velocity),
        array(Fighter.red), array(Fighter.archer), array(Health.current), array(Weapon.last_attack_tick),
        array(Weapon.cooldown), world.tick, world.dt, width, height, world.resource(Battle).size,
        SIGHT, TOP_SPEED, FULL_HEALTH, seen, enemies,
    )  # fmt: skip
    return seen, enemies


@kernel
def _look(
    rows: Ints,
    everyone: Ints,
    ids: Ints,
    xy: Floats,
    velocity: Floats,
    red: Mask,
    archer: Mask,
    health: NDArray[np.float64],
    last_attack: Ints,
    cooldown: Floats,
    tick: int,
    dt: float,
    width: int,
    height: int,
    size: int,
    sight: float,
    top_speed: float,
    full: float,
    seen: Floats,
    enemies: Ints,
) -> None:
    # A counting sort by squad, then line of cells, then column. Any run of cells in a line is then one slice.
    columns, lines, count = int(width / CELL) + 1, int(height / CELL) + 1, len(everyone)
    starts, cells = np.zeros(2 * lines * columns + 2, np.uint32), np.zeros(count, np.uint32)
    squads = np.zeros((2, 3))
    for place in range(count):
        row = everyone[place]
        side, x, y = np.int64(red[row]), xy[row, 0], xy[row, 1]
        cell = (side * lines + _cell(y, lines)) * columns + _cell(x, columns)
        cells[place] = cell
        starts[cell + 2] += 1
        squads[side, 0] += x
        squads[side, 1] += y
        squads[side, 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    bodies, sorted_rows = np.zeros((count, 4), np.float32), np.zeros(count, np.int64)
    for place in range(count):
        row, slot = everyone[place], starts[cells[place] + 1]
        starts[cells[place] + 1] += 1
        sorted_rows[slot], bodies[slot, 0], bodies[slot, 1] = row, xy[row, 0], xy[row, 1]
        bodies[slot, 2], bodies[slot, 3] = min(max(health[row] / full, 0.0), 1.0), archer[row]

    ranks, per_sight = np.zeros(NEAREST, np.int64), np.float32(1 / sight)
    for place in range(len(rows)):
        row = rows[place]
        side, x, y = np.int64(red[row]), xy[row, 0], xy[row, 1]
        ahead = np.float32(1 - 2 * side)
        waited = (tick - last_attack[row]) * dt
        seen[place, 0] = min(max(health[row] / full, 0.0), 1.0)
        seen[place, 1] = archer[row]
        seen[place, 2] = 1.0 if waited >= cooldown[row] else _unit(waited / cooldown[row])
        seen[place, 3], seen[place, 4] = ahead * _unit(2 * x / width - 1), _unit(2 * y / height - 1)
        seen[place, 5] = ahead * _unit(velocity[row, 0] / top_speed)
        seen[place, 6] = _unit(velocity[row, 1] / top_speed)
        foes = squads[1 - side, 2]
        if foes > 0:
            dx, dy = squads[1 - side, 0] / foes - x, squads[1 - side, 1] / foes - y
            scale = 1 / max(math.sqrt(dx * dx + dy * dy), sight)
            seen[place, 7], seen[place, 8] = ahead * _unit(dx * scale), _unit(dy * scale)
        seen[place, 9], seen[place, 10] = _unit(squads[side, 2] / size), _unit(foes / size)
        for friends in range(2):
            first_cell = (side if friends else 1 - side) * lines * columns
            _find_nearest(x, y, row, sight, first_cell, lines, columns, starts, bodies, sorted_rows, ranks)
            for rank in range(NEAREST):
                slot = ranks[rank] & _SLOT
                if slot == _SLOT:
                    break
                at = OWN + (friends * NEAREST + rank) * OTHER
                seen[place, at] = 1
                seen[place, at + 1] = ahead * _unit((bodies[slot, 0] - x) * per_sight)
                seen[place, at + 2] = _unit((bodies[slot, 1] - y) * per_sight)
                seen[place, at + 3], seen[place, at + 4] = bodies[slot, 2], bodies[slot, 3]
                if not friends:
                    enemies[place, rank] = ids[sorted_rows[slot]]


_SLOT_BITS = 20  # a rank is a squared distance, with a slot in its low bits: one number to compare and move
_SLOT = 2**_SLOT_BITS - 1
_FINE = 2.0**24


@kernel
def _cell(coordinate: float, cells: int) -> int:
    return min(max(int(coordinate * (1 / CELL)), 0), cells - 1)


@kernel
def _unit(value: float) -> float:
    return min(max(value, -1.0), 1.0)


@kernel
def _find_nearest(
    x: float,
    y: float,
    own_row: int,
    sight: float,
    first_cell: int,
    lines: int,
    columns: int,
    starts: NDArray[np.uint32],
    bodies: Floats,
    sorted_rows: Ints,
    ranks: Ints,
) -> None:
    """Goes through the lines of cells, nearest first, and within each only as far as could still matter."""
    first = second = third = fourth = int(sight * sight * _FINE) << _SLOT_BITS | _SLOT
    own_line = _cell(y, lines)
    toward = 1 if y > (own_line + 0.5) * CELL else -1
    for turn in range(2 * int(sight / CELL) + 3):
        line = own_line + (turn + 1) // 2 * (toward if turn & 1 else -toward)
        gap = max(line * CELL - y, y - (line + 1) * CELL, 0.0)
        room = ((fourth >> _SLOT_BITS) + 1) * (1 / _FINE) - gap * gap
        if room < 0:
            break
        if not 0 <= line < lines:
            continue
        cell, reach = first_cell + line * columns, math.sqrt(room)
        for slot in range(starts[cell + _cell(x - reach, columns)], starts[cell + _cell(x + reach, columns) + 1]):
            dx, dy = bodies[slot, 0] - x, bodies[slot, 1] - y
            rank = int((dx * dx + dy * dy) * _FINE) << _SLOT_BITS | np.int64(slot)
            rank = fourth if sorted_rows[slot] == own_row else rank
            first, rank = min(first, rank), max(first, rank)
            second, rank = min(second, rank), max(second, rank)
            third, rank = min(third, rank), max(third, rank)
            fourth = min(fourth, rank)
    ranks[0], ranks[1], ranks[2], ranks[3] = first, second, third, fourth
