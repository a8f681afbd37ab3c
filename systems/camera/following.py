"""Moves each view after its target. It runs in ticks, so no frame rate or window can change it."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Position, View
from rabble.engine import NO_ENTITY, Batch, World
from rabble.systems.rendering.motion import LONGEST_GLIDE

Floats = NDArray[np.float64]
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
    focus_column, rows = world.array(View.focus), views.rows
    world.array(View.focus_before)[rows] = focus_column[rows]
    targets, there, place = targets_of(world, views)
    rows, targets, place = rows[there], targets[there], place[there]
    followed, lag = world.array(View.followed)[rows, None], world.array(View.lag)[rows, None]
    reach, was = world.array(View.size)[rows] * _REACH, world.array(View.anchor)[rows]
    slack = np.minimum(world.array(View.dead_zone)[rows] / 2, reach)
    same = followed == targets[:, None]

    anchor = np.where(same, was.clip(place - slack, place + slack), place)
    moved = (anchor - was) * same
    cut = (followed == NO_ENTITY) | (np.hypot(moved[:, :1], moved[:, 1:]) > LONGEST_GLIDE)
    lead = world.array(View.lead)[rows]
    ahead = (moved / dt * world.array(View.look_ahead)[rows, None]).clip(-reach, reach)
    lead += (ahead - lead) * -np.expm1(-dt / _LEAD_LAG)

    focus = focus_column[rows]
    # A fast target is never left behind. A view that is on its way to a new one takes its time.
    leash = np.maximum(reach, np.abs(focus - np.where(same, was, place)) - slack)
    focus += (anchor + lead - focus) * -np.expm1(-dt / np.maximum(lag, 1e-9))
    focus = focus.clip(place - leash, place + leash)

    focus_column[rows] = np.where(cut, place, focus)
    world.array(View.focus_before)[rows[cut[:, 0]]] = place[cut[:, 0]]
    world.array(View.anchor)[rows] = np.where(cut, place, anchor)
    world.array(View.lead)[rows] = np.where(cut, 0.0, lead)
    world.array(View.followed)[rows] = targets
