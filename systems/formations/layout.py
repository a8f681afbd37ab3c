"""From a shape to places on the ground: room for large bodies, and what to do about walls."""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.systems.formations.barriers import touching
from rabble.systems.formations.shapes import Points, turned
from rabble.systems.formations.surveying import Walls, count_steps

SPACING = 2.8  # in radii
LARGE = 1.3  # a body this many times the common size takes several slots...
MOST_LARGE = 32  # ...unless there are more of them than this, or than a third of the group
DETOUR = 1.3  # a place is cut off if the walk to it is this many times as long as on open ground
APART = 0.95  # in spacings, the least from a slot that has moved to one that has not
ELBOW_ROOM = 0.1  # cells between a place and a body that stands there already
SHIFTS = 8  # the directions, and the distances in each, by which a formation tries to get clear of walls


class Layout(NamedTuple):
    offsets: Points  # round the anchor, in cells
    rooms: Points  # the radius for which each slot was widened, or 0
    needs: Points  # the same, for each unit
    spacing: float
    radius: float  # the largest in a common slot


def lay_out(shape: Callable[[int], Points], radii: Points, spacing: float) -> Layout:
    count, ranked = len(radii), np.sort(radii)
    usual = ranked[count - 1 - min(MOST_LARGE, count // 3)]
    needs = np.where(radii > LARGE * usual, radii, 0.0)
    radius = float(radii[needs == 0].max())
    spacing = max(spacing, 2 * radius) if spacing else SPACING * radius
    large, total = ranked[ranked > LARGE * usual][::-1], count
    while True:
        slots = spacing * shape(total)
        slots = slots - slots.mean(axis=0)
        wide, common = _make_room(slots, large, radius, spacing)
        lacking = count - len(wide) - len(common)
        if lacking <= 0 and len(wide) == len(large):
            break
        if total > 64 * count + 4096:  # the shape has no room, however many slots it is asked for
            return lay_out(shape, np.full(count, ranked[-1]), spacing)
        total += max(lacking, 1, total // 16)
    offsets = slots[[*wide, *common[: count - len(wide)]]] if len(large) else slots
    rooms = np.concatenate((large, np.zeros(count - len(large))))
    return Layout(offsets - offsets.mean(axis=0), rooms, needs, spacing, radius)


def _make_room(
    slots: Points, large: Points, radius: float, spacing: float
) -> tuple[list[int], NDArray[np.int64]]:
    """The slots of large bodies, from the middle outwards, and the slots that they leave free."""
    clear, central = np.full(len(slots), np.inf), np.hypot(*slots.T).round(6)
    gap, wide = 0.5 * (spacing - 2 * radius), []
    for size in large.tolist():
        if (fitting := clear >= size + gap).any():
            wide.append(int(np.where(fitting, central, np.inf).argmin()))
            clear = np.minimum(clear, np.hypot(*(slots - slots[wide[-1]]).T) - size)
    return wide, np.flatnonzero(clear >= radius + gap)


class _Site:
    """The ground that is a short walk from a point."""

    def __init__(self, walls: Walls, point: Points, reach: float, taken: Points) -> None:
        self._taken = taken
        self._corner = np.maximum(point - reach, 0).astype(np.int64)
        (left, top), (right, bottom) = self._corner, (point + reach + 1).astype(np.int64)
        near = walls[top:bottom, left:right].copy()
        x, y = np.minimum(point.astype(np.int64) - self._corner, (near.shape[1] - 1, near.shape[0] - 1))
        self._steps = count_steps(near, x, y)
        straight = abs(np.arange(near.shape[1]) - x) + abs(np.arange(near.shape[0]) - y)[:, None]
        self._sums = _summed((self._steps < 0) | (self._steps > DETOUR * straight + 4))
        self._wall_sums = _summed(self._steps < 0)

    def fits(self, points: Points, radii: Points | float, *, detours: bool = False) -> NDArray[np.bool_]:
        clear = _clear(self._wall_sums if detours else self._sums, points - self._corner, radii)
        return clear & ~touching(points, radii + ELBOW_ROOM, self._taken) if len(self._taken) else clear

    def steps(self, points: Points) -> NDArray[np.int32]:
        x, y = (points - self._corner).astype(np.int64).T
        return np.asarray(self._steps[y, x])


def _summed(walls: Walls) -> NDArray[np.int32]:
    sums = np.zeros((walls.shape[0] + 1, walls.shape[1] + 1), np.int32)
    walls.cumsum(axis=1, out=sums[1:, 1:])
    return sums.cumsum(axis=0, out=sums)


def _clear(sums: NDArray[np.int32], points: Points, radii: Points | float) -> NDArray[np.bool_]:
    """Whether the square round each body is inside the table, and holds no wall."""
    x, y, (height, width), half = points[..., 0], points[..., 1], sums.shape, radii - 1e-4
    inside = (x >= half) & (y >= half) & (x + half < width - 1) & (y + half < height - 1)
    left, top = ((inside * (each - half)).astype(np.int64) for each in (x, y))
    right, bottom = ((inside * (each + half)).astype(np.int64) + 1 for each in (x, y))
    return np.asarray(
        inside & (sums[bottom, right] + sums[top, left] == sums[top, right] + sums[bottom, left])
    )


def fit(
    walls: Walls | None, layout: Layout, point: Points, facing: float, taken: Points
) -> tuple[Points, Points]:
    """The centre and the places of a formation that is sent to `point`, which is on ground.

    They keep off the discs that are `taken`.
    """
    spread, radii = turned(layout.offsets, facing), np.maximum(layout.rooms, layout.radius)
    places = point + spread
    if walls is None:
        return point, places
    margin = radii.max()
    (left, top), (right, bottom) = places.min(axis=0) - margin, places.max(axis=0) + margin
    inside = left >= 0 and top >= 0 and right < walls.shape[1] and bottom < walls.shape[0]
    inside = inside and not (len(taken) and touching(places, radii, taken).any())
    if inside and not walls[int(top) : int(bottom) + 1, int(left) : int(right) + 1].any():
        return point, places
    extent = float(np.hypot(*spread.T).max() + margin)
    site = _Site(walls, point, 3 * extent + 4 * layout.spacing, taken)
    if site.fits(places, radii).all():
        return point, places

    # The whole shape steps aside, for as long as it still covers the point. A sample of it tries first.
    angles = facing + math.pi + np.arange(SHIFTS) * (math.tau / SHIFTS)
    ways = np.column_stack((np.cos(angles), np.sin(angles)))
    most = (-spread[:, :1] * ways[:, 0] - spread[:, 1:] * ways[:, 1]).max(axis=0) + margin + 1
    lengths = (np.arange(1, SHIFTS + 1)[:, None] / SHIFTS * most).reshape(-1)
    shifts = (np.tile(ways, (SHIFTS, 1)) * lengths[:, None])[np.argsort(lengths, kind="stable")]
    sample = slice(None, None, len(places) // 128 + 1)
    for shift in shifts[site.fits(places[sample] + shifts[:, None], radii[sample]).all(axis=1)][:SHIFTS]:
        if site.fits(places + shift, radii).all():
            return point + shift, places + shift
    places = _refill(site, layout, point, facing, extent)
    return places[np.hypot(*(places - places.mean(axis=0)).T).argmin()], places


def _refill(site: _Site, layout: Layout, point: Points, facing: float, extent: float) -> Points:
    """Slots that don't fit go to the nearest free points of the ranks and files, or else to the point."""
    spacing, radii = layout.spacing, np.maximum(layout.rooms, layout.radius)
    offsets = layout.offsets.copy()
    misfit = ~site.fits(point + turned(offsets, facing), radii)
    half = min(math.ceil(3 * extent / spacing) + 3, 4 * math.isqrt(len(offsets)) + 24)
    origin = offsets[layout.rooms.argmin()]
    origin = origin - spacing * np.rint(origin / spacing)
    taken = np.zeros((2 * half + 1, 2 * half + 1), np.bool_)
    kept = (offsets[~misfit] - origin) / spacing + half
    for xs, ys in product(*((np.ceil(each - APART), np.floor(each + APART)) for each in kept.T)):
        taken[xs.clip(0, 2 * half).astype(np.int64), ys.clip(0, 2 * half).astype(np.int64)] = True
    spare = origin + spacing * (np.argwhere(~taken) - half)
    spare = spare[site.fits(point + turned(spare, facing), layout.radius, detours=True)]
    walk = site.steps(point + turned(spare, facing))
    spare = spare[np.argsort(np.maximum(np.hypot(*spare.T), walk / math.sqrt(2)), kind="stable")]
    for slot in np.flatnonzero(layout.rooms):
        if misfit[slot]:
            fitting = site.fits(point + turned(spare, facing), radii[slot], detours=True)
            for other in np.flatnonzero(~misfit & (layout.rooms > 0)):
                fitting &= np.hypot(*(spare - offsets[other]).T) >= radii[slot] + radii[other]
            offsets[slot], misfit[slot] = spare[fitting.argmax()] if fitting.any() else 0.0, False
            misfit |= (layout.rooms == 0) & (np.hypot(*(offsets - offsets[slot]).T) < radii[slot] + radii)
        spare = spare[np.hypot(*(spare - offsets[slot]).T) >= radii[slot] + layout.radius]
    moved = np.flatnonzero(misfit)
    offsets[moved] = 0.0
    offsets[moved[: len(spare)]] = spare[: len(moved)]
    return point + turned(offsets, facing)
