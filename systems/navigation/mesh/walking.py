"""Kernels that follow lines across cells: rays, and pulling a corridor taut."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel
from rabble.systems.navigation.mesh.cells import Floats, Ints

# As in cells.py. They are repeated since the disk cache would miss a change made there.
AFTER, TWIN, CELL = range(3)
TOUCH = 1e-8  # points this near count as touching
_REFRACTIONS = 12
_MISSES = 6  # corners in a row that a short cut fails to reach, before it tries only the last


@lean_kernel
def _side(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    """How far (x, y) is to the left of the line from a to b."""
    return ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)


@lean_kernel
def _foot(xy: Floats, a: int, b: int, x: float, y: float) -> tuple[float, float, float]:
    """The point between corners a and b that is nearest (x, y), and its distance."""
    dx, dy = xy[b, 0] - xy[a, 0], xy[b, 1] - xy[a, 1]
    share = min(1.0, max(0.0, ((x - xy[a, 0]) * dx + (y - xy[a, 1]) * dy) / (dx * dx + dy * dy)))
    fx, fy = xy[a, 0] + share * dx, xy[a, 1] + share * dy
    return fx, fy, math.sqrt((fx - x) ** 2 + (fy - y) ** 2)


@lean_kernel
def trace(
    xy: Floats,
    edges: Ints,
    firsts: Ints,
    costs: Floats,
    around: Ints,
    cell: int,
    x: float,
    y: float,
    to_x: float,
    to_y: float,
) -> tuple[float, float, float, int]:
    """Walk straight from a point of `cell`. Returns where that ends, its cost (inf at a wall) and the cell.

    `around` is scratch, with room for every cell.
    """
    spent = 0.0
    for _ in range(len(edges) + 1):
        remaining = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
        if remaining <= TOUCH:
            return to_x, to_y, spent, cell
        # Of the cells that meet at this point, go on in the cheapest that the line enters.
        around[0], count, done = cell, 1, 0
        chosen, advance = -1, 0.0
        while done < count:
            here, share = around[done], 1.0
            done += 1
            for a in range(firsts[here], firsts[here + 1]):
                b, twin = edges[a, AFTER], edges[a, TWIN]
                near = max(0.0, _side(xy[a, 0], xy[a, 1], xy[b, 0], xy[b, 1], x, y))
                far = _side(xy[a, 0], xy[a, 1], xy[b, 0], xy[b, 1], to_x, to_y)
                if far < -TOUCH:
                    share = min(share, near / (near - far) if near > TOUCH / 100 else 0.0)
                elif near <= TOUCH and far <= TOUCH:  # along an edge: a cheaper cell may begin at its end
                    for end in (a, b):
                        ahead = ((xy[end, 0] - x) * (to_x - x) + (xy[end, 1] - y) * (to_y - y)) / remaining
                        if ahead > 2 * TOUCH:
                            share = min(share, ahead / remaining)
                if twin >= 0 and near <= TOUCH and _foot(xy, a, b, x, y)[2] <= 2 * TOUCH:
                    seen = False
                    for index in range(count):
                        seen |= around[index] == edges[twin, CELL]
                    if not seen:
                        around[count] = edges[twin, CELL]
                        count += 1
            if share * remaining > TOUCH / 100 and (chosen < 0 or costs[here] < costs[chosen]):
                chosen, advance = here, share
        if chosen < 0:
            break
        cell = chosen
        spent += costs[cell] * advance * remaining
        x, y = x + advance * (to_x - x), y + advance * (to_y - y)
    return x, y, math.inf, cell


@lean_kernel
def _funnel(gates: Floats, path: Floats, passed: Ints) -> int:
    """The shortest line through gates (left x, y, right x, y), of which the first and last are points.

    Fills `path`, and `passed` with the gate of each of its points. Returns their count.
    """
    x, y = gates[0, 0], gates[0, 1]
    path[0, 0], path[0, 1], passed[0] = x, y, 0
    count, gate, left, right = 1, 1, -1, -1
    while gate < len(gates):
        lx, ly, rx, ry = gates[gate, 0] - x, gates[gate, 1] - y, gates[gate, 2] - x, gates[gate, 3] - y
        width = math.sqrt((lx - rx) ** 2 + (ly - ry) ** 2)
        turn, column = -1, 0
        if abs(lx * ry - ly * rx) <= TOUCH * width and lx * rx + ly * ry <= TOUCH * width:
            left = right = -1  # the line stands in this gate already
        elif left < 0:
            left = right = gate
        else:
            ax, ay = gates[left, 0] - x, gates[left, 1] - y
            bx, by = gates[right, 2] - x, gates[right, 3] - y
            narrows_right, narrows_left = bx * ry - by * rx >= 0, ax * ly - ay * lx <= 0
            if narrows_right and ax * ry - ay * rx > 0:
                turn = left
            elif narrows_left and bx * ly - by * lx < 0:
                turn, column = right, 2
            else:
                right = gate if narrows_right else right
                left = gate if narrows_left else left
        if turn >= 0:
            x, y = gates[turn, column], gates[turn, column + 1]
            path[count, 0], path[count, 1], passed[count] = x, y, turn
            count += 1
            gate, left, right = turn, -1, -1
        elif width == 0 and passed[count - 1] != gate:
            x, y = gates[gate, 0], gates[gate, 1]
            path[count, 0], path[count, 1], passed[count] = x, y, gate
            count += 1
            left = right = -1
        gate += 1
    return count


@lean_kernel
def _refract(xy: Floats, a: int, b: int, path: Floats, at: int, before: float, beyond: float) -> None:
    """Slide point `at` of a path between corners a and b, to where its two stretches cost least."""
    dx, dy = xy[b, 0] - xy[a, 0], xy[b, 1] - xy[a, 1]
    low, high = 0.0, 1.0
    for _ in range(30):
        share = (low + high) / 2
        x, y = xy[a, 0] + share * dx, xy[a, 1] + share * dy
        ux, uy, vx, vy = x - path[at - 1, 0], y - path[at - 1, 1], x - path[at + 1, 0], y - path[at + 1, 1]
        slope = before * (ux * dx + uy * dy) * math.sqrt(vx * vx + vy * vy)
        if slope + beyond * (vx * dx + vy * dy) * math.sqrt(ux * ux + uy * uy) > 0:
            high = share
        else:
            low = share
    share = 1.0 if high == 1 else low
    path[at, 0], path[at, 1] = xy[a, 0] + share * dx, xy[a, 1] + share * dy


def pull_taut(
    tables: tuple[Floats, Ints, Ints, Floats], around: Ints, corridor: Ints, doors: Ints, points: Floats
) -> tuple[Floats, float]:
    """The corners and cost of a walk that follows `corridor`, with short cuts.

    `doors` are the edges by which its cells after the first are entered, and `points` has the start,
    a first guess on each door, and the goal.
    """
    xy, edges, _, costs = tables
    cells = np.append(corridor, corridor[-1])  # the one beyond each gate
    gates = np.hstack([points, points])
    pinned = np.ones(len(points), np.bool_)  # the funnel is blind to cost, so it stops where that changes
    pinned[1:-1] = costs[corridor[1:]] != costs[corridor[:-1]]
    free = doors[~pinned[1:-1]]
    gates[~pinned] = np.hstack([xy[free], xy[edges[free, AFTER]]])
    path, passed = np.empty((len(points), 2)), np.empty(len(points), np.int64)
    count, cost = _pull(*tables, around, cells, doors, gates, pinned, path, passed)
    return path[:count], cost


@lean_kernel
def _pull(
    xy: Floats,
    edges: Ints,
    firsts: Ints,
    costs: Floats,
    around: Ints,
    cells: Ints,
    doors: Ints,
    gates: Floats,
    pinned: NDArray[np.bool_],
    path: Floats,
    passed: Ints,
) -> tuple[int, float]:
    count = 0
    for attempt in range(_REFRACTIONS + 1):
        count = _funnel(gates, path, passed)
        moved = False
        for at in range(1, count - 1):
            gate = passed[at]
            if pinned[gate] and attempt < _REFRACTIONS:
                door = doors[gate - 1]
                _refract(xy, door, edges[door, AFTER], path, at, costs[cells[gate - 1]], costs[cells[gate]])
                moved |= path[at, 0] != gates[gate, 0] or path[at, 1] != gates[gate, 1]
                gates[gate, 0] = gates[gate, 2] = path[at, 0]
                gates[gate, 1] = gates[gate, 3] = path[at, 1]
        if not moved:
            break

    kept, at, total = 1, 0, 0.0
    while at < count - 1:
        x, y, cell = path[at, 0], path[at, 1], cells[passed[at]]
        best, best_cost, walked, saved = at + 1, 0.0, 0.0, 0.0
        for to in range(at + 1, count):
            to_x, to_y = path[to, 0], path[to, 1]
            stretch = math.sqrt((to_x - path[to - 1, 0]) ** 2 + (to_y - path[to - 1, 1]) ** 2)
            walked += stretch * costs[cells[passed[to - 1]]]
            if to > best + _MISSES and to < count - 1:
                continue
            _, _, cost, end = trace(xy, edges, firsts, costs, around, cell, x, y, to_x, to_y)
            if to == at + 1:
                cost = min(cost, walked)
            elif walked - cost < saved - TOUCH:
                continue
            elif to < count - 1:  # where two walls touch, the cut may have come to the wrong side
                on_x, on_y = path[to + 1, 0], path[to + 1, 1]
                if trace(xy, edges, firsts, costs, around, end, to_x, to_y, on_x, on_y)[2] == math.inf:
                    continue
            best, best_cost, saved = to, cost, walked - cost
        at = best
        total += best_cost
        path[kept, 0], path[kept, 1] = path[at, 0], path[at, 1]
        kept += 1
    return kept, total
