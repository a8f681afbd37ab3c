"""Coming to rest at a point. Only one unit can stand on it, so the others stop round that one."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Blend, Position, Steering, SteerMode
from rabble.engine.kernels import kernel
from rabble.systems.behaviours.wishes import Movers, Numbers, points
from rabble.systems.living import living

PACKING = 0.7  # the part of the ground that a group covers
HELD_UP = 0.8  # the strain at which a unit settles for less...
CRAMPED = 2.2  # ...namely this many group radii, as in a corner
STUCK = 1.0  # seconds of getting nowhere, after which it settles for a place in single file
BAULKED = 0.4  # the strain at which it looks for a body that stands on its point...
CLOSE_BY = 16.0  # ...within these radii
TOUCHING = 1.3  # times two summed radii
LOOK_TICKS = 8


def settled(
    units: Movers,
    point: Numbers,
    within: Numbers | float,
    before: Numbers,
    core: Numbers | None = None,
) -> Numbers:
    """Which are `within` reach of their point, or in the group round it, given those that were `before`.

    `core` is the radius of the ground round the point that the group leaves free.
    """
    distance, radius, strain = abs(point - units.xy), units[Steering.radius], units[Steering.strain]
    looks = units.world.tick % LOOK_TICKS == 0
    if core is None:
        baulked = ~before & (strain > BAULKED) & (distance < CLOSE_BY * radius) & looks
        core = _covered(units, point, baulked)
        within = np.maximum(within, (core + 1.5 * radius) * (core > 0))
    _, groups = np.unique(point.astype(np.complex64).view(np.int64), return_inverse=True)
    area = before * radius.astype(np.float64) ** 2
    others = np.maximum(np.bincount(groups, area).take(groups) - area, 0)
    hollow = np.bincount(groups, area * core**2).take(groups) / np.maximum(others + area, 1e-9)
    reach = np.where(others > 1e-6, np.sqrt(hollow + others / PACKING) + radius, 0)
    held_up = strain > HELD_UP
    far = np.maximum(np.maximum(within, 0.01), reach * np.where(before | held_up, CRAMPED, 1))
    now: Numbers = distance <= far + radius * (2.5 * held_up + before)

    # One that walks off of its own accord gives up its place in the file.
    queued = units[Blend.queued] & before & (units[Blend.wish] == 0)
    if looks and np.count_nonzero(stuck := ~now & (others > 1e-6) & (units[Steering.thwarted] > STUCK)):
        queued[stuck] = touching(units, groups, stuck, before, TOUCHING)
    queued &= distance <= far + 2.2 * others / radius
    units[Blend.queued] = queued
    now |= queued
    return now


def touching(units: Movers, groups: Numbers, some: Numbers, others: Numbers, part: float) -> Numbers:
    """For each of `some`, whether one of the `others` in its group is within this part of their radii."""
    others = others.nonzero()[0]
    others = others[groups.take(others).argsort(kind="stable")]
    theirs, own = groups.take(others), groups[some]
    starts, ends = theirs.searchsorted(own), theirs.searchsorted(own, "right")
    radius = units[Steering.radius] * np.float32(part)
    return _touch(some.nonzero()[0], others, starts, ends, units.xy, radius)


def _covered(units: Movers, point: Numbers, baulked: Numbers) -> Numbers:
    """How far from each point a body reaches that stands on it. Those that are `baulked` look for one."""
    world = units.world
    xy, radius = points(world, Position.xy), world.array(Steering.radius)
    if np.count_nonzero(baulked):
        bodies = living(world, Steering, Position).rows
        mode = world.array(Steering.mode).take(bodies)
        bodies = bodies[(mode == int(SteerMode.HOLD)) | (mode == int(SteerMode.IDLE))]
        bodies = np.setdiff1d(bodies, units.rows, assume_unique=True)
        bodies = bodies[xy.take(bodies).real.argsort(kind="stable")]
        spots, own = point[baulked].astype(np.complex64), units[Steering.radius][baulked]
        span = own + radius.take(bodies).max(initial=0)
        starts, ends = (xy.take(bodies).real.searchsorted(spots.real + side * span) for side in (-1, 1))
        found = _find_bodies(spots, own, bodies, starts, ends, xy, radius)
        world.array(Blend.kept_off_by)[units.rows[baulked]] = world.row_ids.take(found) * (found >= 0)
    if not np.count_nonzero(ids := units[Blend.kept_off_by]):
        return np.zeros(len(ids))
    rows = world.rows(ids)
    size, off = radius.take(rows), abs(xy.take(rows) - point)
    covers = (rows >= 0) & world.present(Steering).take(rows) & (off < size + units[Steering.radius])
    return np.where(covers, size + off, 0)


@kernel
def _find_bodies(
    spots: NDArray[np.complex64],
    own: NDArray[np.float32],
    bodies: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    xy: NDArray[np.complex64],
    radius: NDArray[np.float32],
) -> NDArray[np.int64]:
    """The row of the body that is most in the way of standing on each spot, or -1."""
    found = np.empty(len(spots), np.int64)
    for i in range(len(spots)):
        found[i], deepest = -1, 0.0
        for body in bodies[starts[i] : ends[i]]:
            depth = own[i] + radius[body] - abs(xy[body] - spots[i])
            if depth > deepest:
                found[i], deepest = body, depth
    return found


@kernel
def _touch(
    some: NDArray[np.int64],
    others: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    xy: NDArray[np.complex64],
    radius: NDArray[np.float32],
) -> NDArray[np.bool_]:
    touches = np.empty(len(some), np.bool_)
    for i in range(len(some)):
        touches[i], own = False, some[i]
        for other in others[starts[i] : ends[i]]:
            apart, both = xy[other] - xy[own], radius[other] + radius[own]
            touches[i] |= (other != own) & (apart.real * apart.real + apart.imag * apart.imag < both * both)
    return touches
