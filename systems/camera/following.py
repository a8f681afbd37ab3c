"""Moves each view after its target. It runs in ticks, so no frame rate or window can change it."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Position, View
from rabble.engine import NO_ENTITY, Batch, World
from rabble.engine.kernels import lean_kernel
from rabble.systems.rendering.motion import LONGEST_GLIDE

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
_LEAD_LAG = 0.4  # seconds; the look ahead swings round more slowly than the view follows
_REACH = 0.4  # of the view's size: how far off its middle the target may get


def targets_of(world: World, views: Batch) -> tuple[NDArray[np.int64], NDArray[np.bool_], Floats]:
    """Whom each view follows, whether that has a place, and the place."""
    targets = world.array(View.target).take(views.rows)
    targets = np.where(targets == NO_ENTITY, views.ids, targets)
    rows = world.rows(targets)
    there = (rows >= 0) & world.present(Position).take(rows)
    return targets, there, world.array(Position.xy).take(rows, 0).astype(np.float64)


def follow_targets(world: World, dt: float) -> None:
    if not (views := world.query(View)):
        return
    array = world.array
    targets = array(View.target).take(views.rows)
    targets = np.where(targets == NO_ENTITY, views.ids, targets)
    # fmt: off
    _follow(
        views.rows, targets, world.rows(targets), world.present(Position), array(Position.xy),
        array(View.size), array(View.dead_zone), array(View.lag), array(View.look_ahead),
        array(View.followed), array(View.anchor), array(View.lead), array(View.focus),
        array(View.focus_before), dt,
    )
    # fmt: on


@lean_kernel
def _follow(
    rows: Ints,
    targets: Ints,
    target_rows: Ints,
    placed: NDArray[np.bool_],
    xy: NDArray[np.float32],
    size: Floats,
    dead_zone: Floats,
    lag: Floats,
    look_ahead: Floats,
    followed: Ints,
    anchor: Floats,
    lead: Floats,
    focus: Floats,
    focus_before: Floats,
    dt: float,
) -> None:
    for i in range(len(rows)):
        row, target_row = rows[i], target_rows[i]
        focus_before[row, 0], focus_before[row, 1] = focus[row, 0], focus[row, 1]
        if target_row < 0 or not placed[target_row]:
            continue
        same, glide = followed[row] == targets[i], 0.0
        for axis in range(2):
            place, reach = np.float64(xy[target_row, axis]), size[row, axis] * _REACH
            slack, was = min(dead_zone[row, axis] / 2, reach), anchor[row, axis] if same else place
            anchor[row, axis] = min(max(was, place - slack), place + slack)
            moved = anchor[row, axis] - was
            glide += moved * moved
            ahead = min(max(moved / dt * look_ahead[row], -reach), reach)
            lead[row, axis] += (ahead - lead[row, axis]) * -math.expm1(-dt / _LEAD_LAG)
            # A fast target is never left behind. A view that is on its way to a new one takes its time.
            at = focus[row, axis]
            leash = max(reach, abs(at - was) - slack)
            at += (anchor[row, axis] + lead[row, axis] - at) * -math.expm1(-dt / max(lag[row], 1e-9))
            focus[row, axis] = min(max(at, place - leash), place + leash)
        if followed[row] == NO_ENTITY or glide > LONGEST_GLIDE * LONGEST_GLIDE:  # a cut
            for axis in range(2):
                focus[row, axis] = focus_before[row, axis] = anchor[row, axis] = xy[target_row, axis]
                lead[row, axis] = 0.0
        followed[row] = targets[i]
