"""The coarse map. A zone is a connected part of one square block of cells, and its anchor stands for it.

The n-th zone of a block, from 1, has the number `n * blocks + block`; a wall's is 0. So an edit renumbers
nothing outside the blocks that it touches.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import kernel, lean_kernel

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
BLOCK = 16
X, Y, FIRST_LINK, END_LINK = range(4)

_MOST_ZONES = BLOCK * BLOCK // 2
_MOST_LINKS = 4 * (BLOCK // 2) + 4  # every other cell of each side, and the corners
_DEAREST = 1e30  # float32 holds sums of it
_OPENNESS = 1e6  # so that a wall that falls counts for more than any ground that gets dearer
_SQRT2 = math.sqrt(2.0)
_STEP_X = np.array((1, 1, 0, -1, -1, -1, 0, 1))
_STEP_Y = np.array((0, 1, 1, 1, 0, -1, -1, -1))


def block_shape(width: int, height: int) -> tuple[int, int]:
    return -(-height // BLOCK), -(-width // BLOCK)


def zone_numbers(blocks: int) -> int:
    return (_MOST_ZONES + 1) * blocks


class Zones:
    """`table` has each zone's anchor, and the span of its links in `linked` and `link_costs`.

    For each block, `digests` tells whether its costs have changed, and `ease` whether for the better.
    """

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.shape = block_shape(width, height)
        self.blocks = blocks = self.shape[0] * self.shape[1]
        self.of_cell = np.zeros(width * height, np.int32)
        self.to_anchor = np.zeros(width * height, np.float32)
        # Few blocks have more than a handful of zones, and the system lends no memory that is never touched.
        self.table = np.zeros((zone_numbers(blocks), 4), np.int32)
        self.regions = np.zeros(len(self.table), np.int32)
        self.linked = np.zeros(_MOST_LINKS * blocks, np.int32)
        self.link_costs = np.zeros(_MOST_LINKS * blocks, np.float32)
        self.counts = np.zeros(blocks, np.int32)
        self.lowest, self.highest, self.ease = np.zeros((3, blocks))
        self.digests = np.zeros(blocks, np.int64)

    def survey(self, costs: Doubles, moves: NDArray[np.uint8], edited: Longs, around: Longs) -> None:
        """Work out the `edited` blocks again, and the links of those `around` them."""
        _summarise(edited, costs, self.width, self.lowest, self.highest, self.ease, self.digests)
        _divide(edited, costs, moves, self.width, self.of_cell, self.to_anchor, self.table, self.counts)
        _link(
            around, costs, moves, self.width, self.of_cell, self.to_anchor, self.counts,
            self.table, self.linked, self.link_costs,
        )  # fmt: skip
        _join(self.counts, self.table, self.linked, self.regions, np.empty(self.counts.sum(), np.int32))

    def nearest_reachable(self, starts: Longs, goals: Longs) -> Longs:
        """For each start, the cell of its region nearest its goal. A start in a wall keeps its goal."""
        found = goals.copy()
        _move_into_region(self.of_cell, self.regions, self.counts, self.width, starts, found)
        return found


@lean_kernel
def _bounds(block: int, width: int, cells: int) -> tuple[int, int, int, int]:
    """The left, top, width and height of a block. Those on the grid's far edges may be small."""
    across = (width + BLOCK - 1) // BLOCK
    left, top = block % across * BLOCK, block // across * BLOCK
    return left, top, min(BLOCK, width - left), min(BLOCK, cells // width - top)


@lean_kernel
def _summarise(
    blocks: Longs,
    costs: Doubles,
    width: int,
    lowest: Doubles,
    highest: Doubles,
    ease: Doubles,
    digests: Longs,
) -> None:
    bits = costs.view(np.uint64)
    for block in blocks:
        left, top, wide, high = _bounds(block, width, len(costs))
        least, most, total, digest = np.inf, 0.0, 0.0, np.uint64(block + 1)
        for y in range(top, top + high):
            for cell in range(np.uint64(y * width + left), np.uint64(y * width + left + wide)):
                cost = costs[cell]
                least, most = min(least, cost), max(most, cost if cost < np.inf else 0.0)
                total += 1.0 / max(cost, 1.0 / _DEAREST) + _OPENNESS * (cost < np.inf)
                digest = (digest ^ bits[cell]) * np.uint64(0x9E3779B97F4A7C15)
                digest ^= digest >> np.uint64(32)
        lowest[block], highest[block], ease[block], digests[block] = least, most, total, np.int64(digest)


@kernel
def _divide(
    blocks: Longs,
    costs: Doubles,
    moves: NDArray[np.uint8],
    width: int,
    of_cell: Ints,
    to_anchor: Floats,
    table: Ints,
    counts: Ints,
) -> None:
    """Find the zones of some blocks, their anchors, and what it costs to walk there from each cell."""
    area = BLOCK * BLOCK
    queue, queued = np.empty(area, np.int64), np.zeros(area, np.bool_)
    cells, inward = np.empty(area, np.int64), np.empty(area, np.int64)
    for block in blocks:
        left, top, wide, high = _bounds(block, width, len(costs))
        for y in range(high):
            for x in range(wide):
                cell = cells[y * BLOCK + x] = (top + y) * width + left + x
                leaving = 0x38 * (x == 0) | 0x83 * (x == wide - 1) | 0xE0 * (y == 0) | 0x0E * (y == high - 1)
                inward[y * BLOCK + x] = moves[cell] & ~leaving
                of_cell[cell], to_anchor[cell] = 0, np.inf
        counts[block] = 0
        for seed in range(high * BLOCK):
            if seed % BLOCK >= wide or of_cell[cells[seed]] != 0 or costs[cells[seed]] == np.inf:
                continue
            counts[block] += 1
            zone = of_cell[cells[seed]] = counts[block] * len(counts) + block
            queue[0], size, done, sum_x, sum_y = seed, 1, 0, 0, 0
            while done < size:
                place = queue[np.uint64(done)]
                done, sum_x, sum_y = done + 1, sum_x + place % BLOCK, sum_y + place // BLOCK
                for direction in range(0, 8, 2):  # no corner is cut, so diagonals join nothing new
                    other = np.uint64(place + _STEP_Y[direction] * BLOCK + _STEP_X[direction])
                    if inward[np.uint64(place)] >> direction & 1 and of_cell[np.uint64(cells[other])] == 0:
                        of_cell[np.uint64(cells[other])], queue[np.uint64(size)] = zone, other
                        size += 1

            # The anchor is near the middle, unless a road runs through the zone.
            anchor, best = seed, np.inf
            for place in queue[:size]:
                dx, dy = place % BLOCK - sum_x / size, place // BLOCK - sum_y / size
                score = costs[np.uint64(cells[np.uint64(place)])] * (area + dx * dx + dy * dy)
                if score < best:
                    anchor, best = place, score
            table[zone, X], table[zone, Y] = left + anchor % BLOCK, top + anchor // BLOCK

            # In so small a space, correcting a cell now and then is faster than a heap.
            queue[0], to_anchor[cells[anchor]], size, done = anchor, 0.0, 1, 0
            while done < size:
                place = np.uint64(queue[np.uint64(done % area)])
                at = np.uint64(cells[place])
                queued[place] = False
                done += 1
                for turn in range(8):
                    direction = (2 * turn + (turn >> 2)) & 7
                    if inward[place] >> direction & 1:
                        other = np.uint64(np.int64(place) + _STEP_Y[direction] * BLOCK + _STEP_X[direction])
                        there = np.uint64(cells[other])
                        total = np.float32(to_anchor[at] + _step_cost(costs[at], costs[there], direction))
                        if total < to_anchor[there]:
                            to_anchor[there] = total
                            if not queued[other]:
                                queued[other], queue[np.uint64(size % area)] = True, other
                                size += 1


@lean_kernel
def _step_cost(cost: float, other_cost: float, direction: int) -> float:
    """The same in both directions, so that a search may run from either end."""
    return min(cost + other_cost, _DEAREST) * (0.5 * _SQRT2 if direction & 1 else 0.5)


@kernel
def _link(
    blocks: Longs,
    costs: Doubles,
    moves: NDArray[np.uint8],
    width: int,
    of_cell: Ints,
    to_anchor: Floats,
    counts: Ints,
    table: Ints,
    linked: Ints,
    link_costs: Floats,
) -> None:
    """A link costs what the cheapest walk does from one zone's anchor to the other's, within the two."""
    sources, targets = np.empty(_MOST_LINKS, np.int64), np.empty(_MOST_LINKS, np.int64)
    prices = np.empty(_MOST_LINKS)
    for block in blocks:
        left, top, wide, high = _bounds(block, width, len(costs))
        found = 0
        for y in range(high):
            for x in range(0, wide, 1 if y == 0 or y == high - 1 else max(wide - 1, 1)):
                cell = (top + y) * width + left + x
                leaving = 0x38 * (x == 0) | 0x83 * (x == wide - 1) | 0xE0 * (y == 0) | 0x0E * (y == high - 1)
                for direction in range(8):
                    if not (moves[cell] & leaving) >> direction & 1:
                        continue
                    other = cell + _STEP_Y[direction] * width + _STEP_X[direction]
                    price = (
                        to_anchor[cell] + to_anchor[other] + _step_cost(costs[cell], costs[other], direction)
                    )
                    at = found - 1
                    while at >= 0 and (sources[at] != of_cell[cell] or targets[at] != of_cell[other]):
                        at -= 1
                    if at < 0:
                        sources[found], targets[found], prices[found] = of_cell[cell], of_cell[other], price
                        found += 1
                    else:
                        prices[at] = min(prices[at], price)
        link = block * _MOST_LINKS
        for number in range(1, counts[block] + 1):
            zone = number * len(counts) + block
            table[zone, FIRST_LINK] = link
            for at in range(found):
                if sources[at] == zone:
                    linked[link], link_costs[link] = targets[at], prices[at]
                    link += 1
            table[zone, END_LINK] = link


@lean_kernel
def _join(counts: Ints, table: Ints, linked: Ints, regions: Ints, stack: Ints) -> None:
    """Give a label, from 1, to each set of zones that links join."""
    blocks = len(counts)
    for block in range(blocks):
        for number in range(1, counts[block] + 1):
            regions[number * blocks + block] = 0
    label = 0
    for block in range(blocks):
        for number in range(1, counts[block] + 1):
            if regions[number * blocks + block] != 0:
                continue
            label += 1
            regions[number * blocks + block], stack[0], size = label, number * blocks + block, 1
            while size > 0:
                size -= 1
                zone = np.uint64(stack[np.uint64(size)])
                for link in range(table[zone, FIRST_LINK], table[zone, END_LINK]):
                    other = np.uint64(linked[np.uint64(link)])
                    if regions[other] == 0:
                        regions[other], stack[np.uint64(size)] = label, other
                        size += 1


@lean_kernel
def _move_into_region(
    of_cell: Ints, regions: Ints, counts: Ints, width: int, starts: Longs, goals: Longs
) -> None:
    across = (width + BLOCK - 1) // BLOCK
    down = len(counts) // across
    known_region, known_goal, nearest = 0, -1, -1
    for query in range(len(starts)):
        region, goal = regions[of_cell[starts[query]]], goals[query]
        if region == 0 or region == regions[of_cell[goal]]:
            continue
        if region != known_region or goal != known_goal:
            known_region, known_goal = region, goal
            goal_x, goal_y = goal % width, goal // width
            best, ring = 2**62, 0
            while max(ring - 1, 0) ** 2 * BLOCK * BLOCK < best:
                for row in range(max(goal_y // BLOCK - ring, 0), min(goal_y // BLOCK + ring + 1, down)):
                    stride = 1 if abs(row - goal_y // BLOCK) == ring else 2 * ring
                    for column in range(goal_x // BLOCK - ring, goal_x // BLOCK + ring + 1, stride):
                        block, touches = row * across + column, False
                        for number in range(1, counts[block] + 1 if 0 <= column < across else 0):
                            touches |= regions[number * len(counts) + block] == region
                        if not touches:
                            continue
                        left, top, wide, high = _bounds(block, width, len(of_cell))
                        gap_x = max(left - goal_x, goal_x - left - wide + 1, 0)
                        for y in range(top, top + high):
                            squared_y = (y - goal_y) * (y - goal_y)
                            for x in range(left, left + wide if gap_x * gap_x + squared_y < best else left):
                                squared = (x - goal_x) * (x - goal_x) + squared_y
                                if squared < best and regions[of_cell[y * width + x]] == region:
                                    best, nearest = squared, y * width + x
                ring += 1
        goals[query] = nearest
