"""Who takes which slot: the pairing with the least sum of squared distances.

In that pairing no two units swap sides, so none has to get past another.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import kernel
from rabble.systems.formations.shapes import Points

Order = NDArray[np.int64]

EXACT = 100  # a larger group is paired a tile at a time, in several tilings
TILE = 16
TILINGS = 6
SCATTERED = 2  # the first tilings take units from all over, which undoes any twist of the whole


def assign(units: Points, slots: Points) -> Order:
    """The slot of each unit."""
    count = len(units)
    # Moving or scaling either set changes no pairing, and sets that lie on each other are paired soonest.
    units, slots = _standard(units), _standard(slots)
    chosen = np.arange(count)
    if count <= EXACT:
        pair_tiles(units, slots, chosen.copy(), count, chosen)
        return chosen
    xx, xy, yy = (slots[:, 0] ** 2).sum(), (slots[:, 0] * slots[:, 1]).sum(), (slots[:, 1] ** 2).sum()
    along = 0.5 * math.atan2(2 * xy, xx - yy)
    chosen[_tiled(units, along)] = _tiled(slots, along)
    for turn in range(TILINGS):
        order = _tiled(slots[chosen], along + 0.7 * turn)
        if turn < SCATTERED:
            order = order[np.argsort(np.arange(count) % (count // TILE + turn), kind="stable")]
        pair_tiles(units, slots, order, TILE, chosen)
    return chosen


def improve(units: Points, slots: Points, turn: int) -> Order:
    """As `assign`, for units that already have these slots. A large group gets one tiling, by `turn`."""
    chosen = np.arange(len(units))
    if len(units) <= EXACT:
        pair_tiles(units, slots, chosen.copy(), len(units), chosen)
    else:
        pair_tiles(units, slots, _tiled(units if turn & 1 else slots, 0.7 * turn), TILE, chosen)
    return chosen


def _standard(points: Points) -> Points:
    centred: Points = points - points.mean(axis=0)
    return centred / max(math.sqrt((centred * centred).mean()), 1e-9)


def _tiled(points: Points, angle: float) -> Order:
    """An order in which each run of `TILE` lies close together: strips across `angle`, cut into tiles."""
    (x, y), cos, sin = points.T, math.cos(angle), math.sin(angle)
    order = np.argsort(x * cos + y * sin, kind="stable")
    strips = np.arange(len(points)) // (TILE * math.isqrt(len(points) // TILE))
    return order[np.lexsort(((y * cos - x * sin)[order], strips))]


@kernel
def pair_tiles(units: Points, slots: Points, order: Order, tile: int, chosen: Order) -> None:
    """Each run of `tile` units in `order` shares out its slots anew, by the Hungarian method."""
    costs = np.empty((tile + 1, tile + 1))
    unit_price, slot_price, slack = np.empty(tile + 1), np.empty(tile + 1), np.empty(tile + 1)
    owner, before, held = (
        np.empty(tile + 1, np.int64),
        np.empty(tile + 1, np.int64),
        np.empty(tile + 1, np.int64),
    )
    seen = np.empty(tile + 1, np.bool_)
    for start in range(0, len(order), tile):
        end = min(tile, len(order) - start) + 1  # units and slots count from 1
        for i in range(end):
            unit_price[i], slot_price[i], owner[i] = 0.0, 0.0, 0
            held[i] = chosen[order[start + max(i - 1, 0)]]
        for i in range(1, end):
            unit = order[start + i - 1]
            for j in range(1, end):
                dx, dy = units[unit, 0] - slots[held[j], 0], units[unit, 1] - slots[held[j], 1]
                costs[i, j] = dx * dx + dy * dy - (1e-9 if i == j else 0.0)  # a tie changes nothing
        for i in range(1, end):
            owner[0], at = i, 0
            for j in range(end):
                slack[j], seen[j] = np.inf, False
            while owner[at]:
                seen[at], unit, least, best = True, owner[at], np.inf, 0
                for j in range(1, end):
                    if not seen[j]:
                        cost = costs[unit, j] - unit_price[unit] - slot_price[j]
                        if not cost >= slack[j]:
                            slack[j], before[j] = cost, at
                        if best == 0 or slack[j] < least:
                            least, best = slack[j], j
                for j in range(end):
                    if seen[j]:
                        unit_price[owner[j]] += least
                        slot_price[j] -= least
                    else:
                        slack[j] -= least
                at = best
            while at:
                owner[at] = owner[before[at]]
                at = before[at]
        for j in range(1, end):
            chosen[order[start + owner[j] - 1]] = held[j]
