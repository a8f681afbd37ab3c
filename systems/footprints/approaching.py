"""Walking up to a thing: to a free place at its edge, so that a group spreads round it."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Destination, Footprint, Position, Steering, SteerMode, Travel
from rabble.engine import Batch, Grid, InvalidValueError, World
from rabble.engine.batch import checked_values
from rabble.engine.kernels import inlined, lean_kernel
from rabble.engine.rows import Rows
from rabble.systems.arguments import check_world
from rabble.systems.footprints.covering import boxes_at, read_only
from rabble.systems.footprints.edges import nearest_points
from rabble.systems.living import living
from rabble.systems.movement import Movements, route_grid
from rabble.systems.navigation.clearance import SQUEEZE, clear_grid, shift
from rabble.systems.navigation.orders import _rows, stop
from rabble.systems.navigation.terrain import Terrain

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

GAP = 0.25

_MOVING, _HOLD = int(Travel.MOVING), int(SteerMode.HOLD)
_AT_PLACE = 0.05
_CLEAR = 0.05  # between the body and the edge
_NEAR = 8.0  # from further off, who stands where will have changed by the time it gets there
_HALF_DIAGONAL = math.sqrt(0.5)
_LANE = 3.0  # in radii beyond the corners: the way round those who stand at the edge
_STRIDE, _LINED_UP = 0.6, 0.1  # radians of that way: how far it looks ahead, and how near is near enough
# How much further a unit walks to avoid a place where another holds, is bound, or stands idle.
_HELD, _CLAIMED, _IDLED = 12.0, 5.0, 3.0


def gap_to(world: World, units: Batch, targets: ArrayLike) -> NDArray[np.float32]:
    """The room between the edge of each of `units` and that of one target, or of one each.

    It is what `Weapon.reach` is measured against, and `inf` where the target is gone.
    """
    check_world(world, "gap_to", units)
    units[Position.x]  # names any entity that has no place
    return _measure(world, units.rows, _target_rows(world, units, targets))[0]


def approach(world: World, units: Batch, targets: ArrayLike, gap: ArrayLike = GAP) -> NDArray[np.bool_]:
    """Send `units` up to one target, or one each. Those within `gap` of its edge hold, and get True.

    Call it at each think until then: a unit whose place has been taken gets another.
    """
    check_world(world, "approach", units)
    rows, array = _rows(world, units, "approach"), world.array
    others = _target_rows(world, units, targets)
    wanted = checked_values(world, Destination.within, gap, units.ids)
    gaps, points = _measure(world, rows, others)
    there: NDArray[np.bool_] = gaps <= wanted
    going = ~there & (others >= 0)
    if np.count_nonzero(halting := ~going & (array(Destination.status).take(rows) == _MOVING)):
        stop(world, units.where(halting))
    array(Steering.mode)[rows[there]] = _HOLD  # or those behind would push them off
    if not np.count_nonzero(going):
        return there
    # A little short of the gap, so that a unit that has arrived is surely within it.
    within = 0.8 * np.broadcast_to(wanted, len(rows))[going]
    rows, others, goals = rows[going], others[going], points[going]
    within += _radii(world, rows) + _radii(world, others)
    blocks = world.present(Footprint).take(others)
    if world.grid is not None and np.count_nonzero(blocks):
        goals[blocks] = _places(world, world.grid, rows[blocks], others[blocks], goals[blocks])
        within[blocks] = _AT_PLACE
    array(Destination.goal)[rows], array(Destination.within)[rows] = goals, within
    array(Destination.status)[rows], array(Destination.led)[rows] = _MOVING, False
    return there


def _target_rows(world: World, units: Batch, targets: ArrayLike) -> Rows:
    ids = np.asarray(targets)
    if ids.shape not in ((), (len(units),)):
        raise InvalidValueError(
            f"Expected one target, or one for each of {len(units)} units, got {targets!r:.60}"
        )
    rows = world.rows(ids if ids.ndim else np.full(len(units), ids))
    return np.where(world.present(Position).take(rows), rows, -1)


def _radii(world: World, rows: Rows) -> Floats:
    radii: Floats = world.array(Steering.radius).take(rows) * world.present(Steering).take(rows)
    return radii


def _measure(world: World, rows: Rows, others: Rows) -> tuple[Floats, Floats]:
    here, there = nearest_points(world, rows, others)
    gaps = np.abs((there - here).view(np.complex64)[:, 0]) - _radii(world, rows) - _radii(world, others)
    gaps[others < 0] = np.inf
    return gaps, there


def grounds(world: World, grid: Grid, rows: Rows) -> list[tuple[Terrain, int, Rows]]:
    """The tables by which navigation leads each class and size of body, with that size and its rows."""
    found = []
    for movement, members in world.resource(Movements).split(world, rows):
        sizes = np.ceil(2 * world.array(Steering.radius).take(members) - SQUEEZE).astype(np.int64)
        for size in sorted(set(sizes.tolist())):
            ground = clear_grid(route_grid(grid, movement), size)
            found.append((ground.derived(Terrain), size, members[sizes == size]))
    return found


def _places(world: World, grid: Grid, rows: Rows, others: Rows, nearest: Floats) -> Floats:
    """Each one's place at its target's edge. With none that it can get to, it makes for `nearest`."""
    array, bodies = world.array, living(world, Steering, Position, Destination).rows
    goal, boxes = array(Destination.goal), boxes_at(world, others)
    for terrain, size, members in grounds(world, grid, rows):
        which = rows.searchsorted(members)
        _choose_places(
            which[others.take(which).argsort(kind="stable")], rows, boxes, nearest, read_only(bodies),
            np.empty(len(bodies), np.int64), array(Position.xy), array(Steering.radius), array(Steering.mode),
            goal, array(Destination.status), terrain.zones.of_cell, terrain.zones.regions, terrain.width,
            shift(size),
        )  # fmt: skip
    return goal.take(rows, 0)


@inlined
def _region(zones: Ints, regions: Ints, width: int, x: float, y: float) -> int:
    inside = 0 <= x < width and 0 <= y < len(zones) // width
    return int(regions[zones[int(y) * width + int(x)]]) if inside else 0


@inlined
def _along(index: int, first: int, count: int, out: float) -> float:
    """The middle of one of `count` cells, or `out` beyond them for the index before or after."""
    return first - out if index < 0 else first + count + out if index == count else first + index + 0.5


@inlined
def _off_line(way_x: float, way_y: float, x: float, y: float) -> float:
    """How far a point is from a stretch that begins at the origin."""
    share = min(max((x * way_x + y * way_y) / (way_x * way_x + way_y * way_y + 1e-9), 0.0), 1.0)
    return math.hypot(x - share * way_x, y - share * way_y)


@lean_kernel
def _choose_places(
    order: Longs, rows: Longs, boxes: Ints, nearest: Floats, bodies: Longs, about: Longs, xy: Floats,
    radius: Floats, mode: Ints, goal: Floats, status: Ints, zones: Ints, regions: Ints, width: int,
    offset: float,
) -> None:  # fmt: skip
    """There is a place beside each cell of the edge. Goals are written in turn, so each sees the last's."""
    listed, count = -1, 0
    for place in order:
        row = rows[place]
        left, top = int(boxes[place, 0]), int(boxes[place, 1])
        wide, high = int(boxes[place, 2]) - left, int(boxes[place, 3]) - top
        x, y, own = np.float64(xy[row, 0]), np.float64(xy[row, 1]), np.float64(radius[row])
        near = math.hypot(nearest[place, 0] - x, nearest[place, 1] - y) < _NEAR + own
        if near and (listed < 0 or boxes[listed, 0] != left or boxes[listed, 1] != top):
            listed, count = place, 0
            for other in bodies:
                dx, dy = abs(xy[other, 0] - left - wide / 2), abs(xy[other, 1] - top - high / 2)
                if max(dx - wide / 2, dy - high / 2) < _NEAR + radius[other]:
                    about[count] = other
                    count += 1
        region = _region(zones, regions, width, x - offset, y - offset)
        least, best_x, best_y, is_free = math.inf, nearest[place, 0], nearest[place, 1], False
        for line in range(-1, high + 1):
            column = -2
            while column < wide:
                beside = 0 <= line < high
                column = wide if beside and column == -1 else column + 1
                at_corner = not beside and not 0 <= column < wide
                if at_corner and own > 0.5:
                    continue  # a wide body would be too far off
                out = own if at_corner else own + _CLEAR
                to_x = np.float32(_along(column, left, wide, out))
                to_y = np.float32(_along(line, top, high, out))
                found = _region(zones, regions, width, float(to_x) - offset, float(to_y) - offset)
                if found == 0 or (found != region and region != 0):
                    continue
                walk, crowding = math.hypot(to_x - x, to_y - y), 0.0
                for index in range(count if near else 0):
                    other = about[index]
                    room = 0.9 * (own + radius[other])
                    away = math.hypot(to_x - xy[other, 0], to_y - xy[other, 1])
                    if other == row:
                        continue
                    if status[other] != _MOVING:
                        if away < room:
                            crowding += _HELD if mode[other] == _HOLD else _IDLED
                    elif away < walk and math.hypot(to_x - goal[other, 0], to_y - goal[other, 1]) < room:
                        crowding += _CLAIMED
                if status[row] == _MOVING and goal[row, 0] == to_x and goal[row, 1] == to_y:
                    # Or on a way that bends it would turn back for whichever place is now nearest.
                    walk -= 1.0 if crowding else wide + high + 2 * own
                if walk + crowding < least:
                    least, best_x, best_y, is_free = walk + crowding, to_x, to_y, crowding < _HELD
        if near and is_free:
            # A route hugs the edge, where others hold. So it circles further out until its way in is clear.
            middle_x, middle_y = left + wide / 2, top + high / 2
            across, down = wide * _HALF_DIAGONAL + _LANE * own, high * _HALF_DIAGONAL + _LANE * own
            bearing = math.atan2((y - middle_y) / down, (x - middle_x) / across)
            turn = math.atan2((best_y - middle_y) / down, (best_x - middle_x) / across) - bearing
            turn = (turn + math.pi) % math.tau - math.pi
            barred = False
            for index in range(count if abs(turn) > _LINED_UP else 0):
                other = about[index]
                if other != row and mode[other] == _HOLD and status[other] != _MOVING:
                    off = _off_line(best_x - x, best_y - y, xy[other, 0] - x, xy[other, 1] - y)
                    barred |= abs(turn) > 2 * _STRIDE or off < 0.8 * (own + radius[other])
            bearing += min(max(turn, -_STRIDE), _STRIDE)
            by_x, by_y = middle_x + across * math.cos(bearing), middle_y + down * math.sin(bearing)
            if barred and _region(zones, regions, width, by_x - offset, by_y - offset) == region:
                best_x, best_y = np.float32(by_x), np.float32(by_y)
        goal[row, 0], goal[row, 1] = best_x, best_y
