"""The kernels: which cells are cover points, how exposed they are, who gets which, and flanking routes."""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import kernel, lean_kernel

# Sight's own walk, so that "hidden" means just what it does there. After editing it, touch this file.
from rabble.systems.perception._looking import _wall_between

Bools = NDArray[np.bool_]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

# The columns of a wish for a point. Exposure costs WEIGHT cells, and each cell from the threat costs PULL.
X, Y, THREAT_X, THREAT_Y, RADIUS, NEAREST, FARTHEST, LEAST, MOST, WEIGHT, PULL, SHUNNED, LAYER = range(13)
# Those of a wish for a route, after the first four.
DISTANCE, CAUTION, FRONT, VIEW, RANGE, SIDED, GROUP, GROUND = range(4, 12)
NOTHING, WAITING = -1, -2
TAKEN = -1  # among marks, where n + 1 stands for the nth of the game's own points
LEFT, RIGHT, BEHIND, ANY = range(4)

_BIDS = 8  # points kept from one search, so that losing a few needs no other
_STEPS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)])
_DIAGONAL = math.sqrt(2)
_SIDE, _REAR = math.radians(70), math.radians(135)
_GLIMPSED = 0.25  # of the cost of being seen, where the threat has only to turn round
_UNDER_ITS_NOSE = 3.0  # how much worse it is to be seen from within the flanking distance
_CLAIMED = 1e12  # for each other flanker on a side: more than any way costs
_LONGEST_LEG = 16


@lean_kernel
def _inside(walls: Bools, x: float, y: float) -> bool:
    return bool(0 <= x < walls.shape[1] and 0 <= y < walls.shape[0])


@lean_kernel
def _is_open(walls: Bools, x: float, y: float) -> bool:
    return _inside(walls, x, y) and not walls[int(y), int(x)]


@lean_kernel
def _is_point(walls: Bools, x: int, y: int) -> bool:
    if walls[y, x]:
        return False
    beside = corners = shut = 0
    for step in range(8):
        i, j = x + _STEPS[step, 0], y + _STEPS[step, 1]
        inside = 0 <= i < walls.shape[1] and 0 <= j < walls.shape[0]
        wall = inside and walls[j, i]
        if step < 4:
            beside += wall
            shut |= (wall or not inside) << step
        else:
            corners += wall
    # A unit in a doorway, or right before one, would block it.
    return shut != 0b0101 and shut != 0b1010 and (beside > 0 or corners == 1)


@lean_kernel
def mark_points(walls: Bools, points: Bools) -> None:
    for y in range(walls.shape[0]):
        for x in range(walls.shape[1]):
            points[y, x] = _is_point(walls, x, y)


@lean_kernel
def _sees(walls: Bools, x: float, y: float, threat_x: float, threat_y: float) -> bool:
    return not _wall_between(walls, x, y, threat_x, threat_y)[0]


@lean_kernel
def _exposure(walls: Bools, x: float, y: float, threat_x: float, threat_y: float, spread: float) -> float:
    seen = samples = 0
    for step in range(-1, 8):
        reach = 0.0 if step < 0 else spread if step < 4 else spread / _DIAGONAL
        at_x, at_y = x + _STEPS[step, 0] * reach, y + _STEPS[step, 1] * reach
        if _is_open(walls, at_x, at_y):
            samples += 1
            seen += _sees(walls, at_x, at_y, threat_x, threat_y)
    return seen / max(samples, 1)


@lean_kernel
def rate(
    walls: Bools, places: Doubles, threats: Doubles, spread: float, shares: Doubles, seen: Bools
) -> None:
    """`seen` is for the place itself."""
    for at in range(len(places)):
        x, y, threat_x, threat_y = places[at, 0], places[at, 1], threats[at, 0], threats[at, 1]
        shares[at] = _exposure(walls, x, y, threat_x, threat_y, spread)
        seen[at] = _is_open(walls, x, y) and _sees(walls, x, y, threat_x, threat_y)


@lean_kernel
def are_points(walls: Bools, places: Doubles, points: Bools) -> None:
    for at in range(len(places)):
        x, y = places[at, 0], places[at, 1]
        points[at] = _inside(walls, x, y) and _is_point(walls, int(x), int(y))


@lean_kernel
def _step_cost(costs: Doubles, x: int, y: int, step: int) -> float:
    """As `find_path` has it: no corner is cut."""
    i, j = x + _STEPS[step, 0], y + _STEPS[step, 1]
    if not (0 <= i < costs.shape[1] and 0 <= j < costs.shape[0]):
        return math.inf
    if step < 4:
        return float(costs[j, i])
    return math.inf if costs[y, i] == math.inf or costs[j, x] == math.inf else float(costs[j, i]) * _DIAGONAL


@kernel
def _bid(
    walls: Bools, costs: Doubles, wish: Doubles, marks: Ints, own: Doubles, from_map: bool, spread: float,
    most_bonus: float, walks: Doubles, stamps: Ints, stamp: int, bids: Doubles,
) -> int:  # fmt: skip
    """Fill `bids` with the best free points, each a score, a cell and an exposure. Returns the work done."""
    bids[:, 0] = math.inf
    if not _inside(walls, wish[X], wish[Y]):
        return 1
    width, threat_x, threat_y, work = walls.shape[1], wish[THREAT_X], wish[THREAT_Y], 1
    start = int(wish[Y]) * width + int(wish[X])
    walks[start], stamps[start] = 0.0, stamp
    heap = [(0.0, start)]
    while heap:
        walk, cell = heapq.heappop(heap)
        if walk > walks[cell]:
            continue
        if walk - most_bonus > bids[-1, 0]:
            break
        work += 1
        y, x = cell // width, cell % width
        apart, mark = math.hypot(x + 0.5 - threat_x, y + 0.5 - threat_y), marks[cell]
        if cell != wish[SHUNNED] and (mark > 0 or (mark == 0 and from_map and _is_point(walls, x, y))):
            at_x, at_y, bonus = x + 0.5, y + 0.5, 0.0
            if mark > 0:
                at_x, at_y, bonus = own[mark - 1, 0], own[mark - 1, 1], own[mark - 1, 2]
            distance = math.hypot(at_x - threat_x, at_y - threat_y)
            score = walk + wish[PULL] * distance - bonus
            if wish[NEAREST] <= distance <= wish[FARTHEST] and score < bids[-1, 0] and not walls[y, x]:
                work += 1
                firing = wish[LEAST] > 0
                if _sees(walls, at_x, at_y, threat_x, threat_y) == firing:
                    work += 9
                    share = _exposure(walls, at_x, at_y, threat_x, threat_y, spread)
                    score += wish[WEIGHT] * (1 - share if firing else share)
                    if wish[LEAST] <= share <= wish[MOST] and score < bids[-1, 0]:
                        place = len(bids) - 1
                        while place > 0 and score < bids[place - 1, 0]:
                            for field in range(3):
                                bids[place, field] = bids[place - 1, field]
                            place -= 1
                        bids[place, 0], bids[place, 1], bids[place, 2] = score, cell, share
        for step in range(8):
            further = walk + _step_cost(costs, x, y, step)
            if further > wish[RADIUS]:
                continue
            i, j = x + _STEPS[step, 0], y + _STEPS[step, 1]
            other = j * width + i
            if stamps[other] == stamp and walks[other] <= further:
                continue
            # It does not run past the threat.
            if apart < wish[NEAREST] + 2 and math.hypot(i + 0.5 - threat_x, j + 0.5 - threat_y) < min(
                apart, wish[NEAREST]
            ):
                continue
            walks[other], stamps[other] = further, stamp
            heapq.heappush(heap, (further, other))
    return work


@kernel
def settle(
    walls: Bools, costs: Doubles, wishes: Doubles, ids: Longs, marks: Ints, own: Doubles, from_map: bool,
    spread: float, budget: float, walks: Doubles, stamps: Ints, cells: Longs, results: Doubles,
) -> int:  # fmt: skip
    """Search for the wishes in order until half the budget is spent, then grant by score and id.

    One that loses all its bids searches again if the budget allows. `results` are scores and exposures.
    """
    most_bonus = 0.0
    for at in range(len(own)):
        most_bonus = max(most_bonus, own[at, 2])
    bids = np.empty((len(wishes), _BIDS, 3))
    queue = [(0.0, ids[0], 0, 0)]
    queue.pop()
    work = stamp = begun = 0
    while True:
        if begun < len(wishes) and (begun == 0 or work < budget / 2) and stamp == begun:
            unit, nth = begun, _BIDS
            begun += 1
        elif queue:
            _, _, unit, nth = heapq.heappop(queue)
            cell = int(bids[unit, nth, 1])
            if marks[cell] != TAKEN:
                marks[cell], cells[unit] = TAKEN, cell
                results[unit, 0], results[unit, 1] = bids[unit, nth, 0], bids[unit, nth, 2]
                continue
            nth += 1
            if nth == _BIDS and work >= budget:
                continue
        else:
            return work
        if nth == _BIDS:
            stamp, nth, wish = stamp + 1, 0, wishes[unit]
            work += _bid(
                walls, costs[int(wish[LAYER])], wish, marks, own, from_map, spread, most_bonus, walks, stamps,
                stamp, bids[unit],
            )  # fmt: skip
        if bids[unit, nth, 0] == math.inf:
            cells[unit] = NOTHING
        else:
            heapq.heappush(queue, (bids[unit, nth, 0], ids[unit], unit, nth))


@lean_kernel
def _turn(wish: Doubles, x: float, y: float) -> float:
    """From the threat's front. With y down, its right is positive."""
    bearing = math.atan2(y - wish[THREAT_Y], x - wish[THREAT_X])
    return float((bearing - wish[FRONT] + math.pi) % math.tau - math.pi)


@lean_kernel
def _side(wish: Doubles, x: float, y: float) -> int:
    if not wish[SIDED]:
        return ANY
    turn = _turn(wish, x, y)
    return NOTHING if abs(turn) < _SIDE else BEHIND if abs(turn) > _REAR else RIGHT if turn > 0 else LEFT


@lean_kernel
def _goal_side(walls: Bools, wish: Doubles, x: int, y: int) -> int:
    distance = math.hypot(x + 0.5 - wish[THREAT_X], y + 0.5 - wish[THREAT_Y])
    if not 1 <= distance <= wish[DISTANCE] or not _sees(
        walls, x + 0.5, y + 0.5, wish[THREAT_X], wish[THREAT_Y]
    ):
        return NOTHING
    return _side(wish, x + 0.5, y + 0.5)


@lean_kernel
def _risk(walls: Bools, wish: Doubles, x: int, y: int) -> float:
    """What a cell's cost is multiplied by."""
    distance = math.hypot(x + 0.5 - wish[THREAT_X], y + 0.5 - wish[THREAT_Y])
    if distance > wish[RANGE] or not _sees(walls, x + 0.5, y + 0.5, wish[THREAT_X], wish[THREAT_Y]):
        return 1.0
    watched = 1.0 if abs(_turn(wish, x + 0.5, y + 0.5)) <= wish[VIEW] / 2 else _GLIMPSED
    return float(1 + wish[CAUTION] * watched * (_UNDER_ITS_NOSE if distance < wish[DISTANCE] - 1 else 1.0))


@kernel
def find_way(
    walls: Bools, costs: Doubles, cheapest: float, wish: Doubles, claimed: Doubles, most_cells: int,
    walks: Doubles, risks: Doubles, parents: Ints, stamps: Ints, stamp: int,
) -> tuple[Doubles, int, float, int]:  # fmt: skip
    """A* to the least claimed side that it can reach. Returns the corners, side, cost and work."""
    height, width = walls.shape
    threat_x, threat_y, reach = wish[THREAT_X], wish[THREAT_Y], wish[DISTANCE]
    prices, wanted, work = np.zeros(4), math.inf, 1
    for at in range(len(claimed)):
        side = _side(wish, claimed[at, 0], claimed[at, 1])
        if side != NOTHING:
            prices[side] += _CLAIMED
    # The least price of a side that has any room, at which the search can stop.
    for y in range(int(max(threat_y - reach, 0.0)), int(min(threat_y + reach + 1, float(height)))):
        for x in range(int(max(threat_x - reach, 0.0)), int(min(threat_x + reach + 1, float(width)))):
            work += 1
            side = _side(wish, x + 0.5, y + 0.5)
            better = side != NOTHING and prices[side] < wanted and costs[y, x] < math.inf
            if better and _goal_side(walls, wish, x, y) != NOTHING:
                wanted = prices[side]
    if wanted == math.inf or not _inside(walls, wish[X], wish[Y]):
        return np.empty((0, 2)), NOTHING, math.inf, work
    start = int(wish[Y]) * width + int(wish[X])
    walks[start], risks[start], parents[start], stamps[start] = 0.0, 1.0, -1, stamp
    heap = [(0.0, 0.0, start)]
    end, end_side, price, visited = NOTHING, NOTHING, math.inf, 0
    while heap and visited < most_cells and price > wanted:
        _, walk, cell = heapq.heappop(heap)
        if walk > walks[cell]:
            continue
        visited += 1
        y, x = cell // width, cell % width
        side = _goal_side(walls, wish, x, y)
        if side != NOTHING and prices[side] < price:
            end, end_side, price = cell, side, prices[side]
        for step in range(8):
            cost = _step_cost(costs, x, y, step)
            if cost == math.inf:
                continue
            i, j = x + _STEPS[step, 0], y + _STEPS[step, 1]
            other, apart = j * width + i, math.hypot(i + 0.5 - threat_x, j + 0.5 - threat_y)
            if apart < 1:
                continue
            if stamps[other] != stamp:
                walks[other], risks[other], stamps[other] = math.inf, _risk(walls, wish, i, j), stamp
            further = walk + cost * risks[other]
            if further < walks[other]:
                walks[other], parents[other] = further, cell
                heapq.heappush(heap, (further + max(apart - reach, 0.0) * cheapest, further, other))
    work += 3 * visited
    if end == NOTHING:
        return np.empty((0, 2)), NOTHING, math.inf, work
    path = [end]
    while parents[path[-1]] >= 0:
        path.append(int(parents[path[-1]]))
    corners, count, at = np.empty((len(path), 2)), 0, len(path) - 1
    while at > 0 or count == 0:
        to = max(at - _LONGEST_LEG, 0)
        while to < at - 1 and not _is_shortcut(walls, costs, walks, risks, stamps, stamp, path[at], path[to]):
            to += 1
        corners[count, 0], corners[count, 1] = path[to] % width + 0.5, path[to] // width + 0.5
        count, at = count + 1, to
    return corners[:count], end_side, walks[end], work


@lean_kernel
def _is_shortcut(
    walls: Bools,
    costs: Doubles,
    walks: Doubles,
    risks: Doubles,
    stamps: Ints,
    stamp: int,
    start: int,
    end: int,
) -> bool:
    """Whether the straight line is clear, and costs no more than the steps that it would replace."""
    width = walls.shape[1]
    x, y = start % width + 0.5, start // width + 0.5
    dx, dy = end % width + 0.5 - x, end // width + 0.5 - y
    length = math.hypot(dx, dy)
    samples, total = int(length * 3) + 1, 0.0
    for sample in range(samples):
        share = (sample + 1) / samples
        i, j = int(x + dx * share), int(y + dy * share)
        if stamps[j * width + i] != stamp:
            return False
        total += costs[j, i] * risks[j * width + i] * length / samples
    return bool(total <= walks[end] - walks[start] + 0.01) and _sees(walls, x, y, x + dx, y + dy)
