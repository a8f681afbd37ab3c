"""Running away."""

import math
from collections.abc import Sequence

import numpy as np

from rabble.components import Awareness, Errand, Facing
from rabble.engine import Batch, InvalidValueError, Vec2, World
from rabble.systems.callbacks import Mask
from rabble.systems.decision import Node
from rabble.systems.standard import errands
from rabble.systems.standard.checks import as_points, check_amounts
from rabble.systems.standard.entries import FAILURE, RUNNING, SUCCESS, Answers
from rabble.systems.standard.patrols import MOST_UNORDERED
from rabble.systems.standard.places import Floats, Places, last_known, lengths, positions, short_of_walls

_FAN = np.radians([0, *(side * turn for turn in range(10, 121, 10) for side in (1, -1))])
_SHORTEST_DASH = 3.0
_GAIN = 0.75  # cells further from the threat; with no dash that gains as much, it is cornered
_MOVED = 1.0  # how far the threat goes before a unit thinks again about its way


def flee(distance: float = 10.0, to: Sequence[Vec2] | None = None, pace: float = 1.0) -> Node:
    """Run until `distance` from the threat, or else to whichever of the points `to` is farthest from it."""
    check_amounts("flee", distance=distance)
    return _away(distance, pace) if to is None else _to_refuge(as_points("flee", "to", to, 2), pace)


def _away(distance: float, pace: float) -> Node:
    def is_safe(world: World, units: Batch) -> Mask:
        threat = last_known(world, units)
        return threat.known & (lengths(positions(world, units) - threat.points) >= distance)

    def has_way_out(world: World, units: Batch) -> Mask:
        able = last_known(world, units).known
        if world.grid is not None and (afraid := units.where(able)):
            able[able.nonzero()] = _dashes(world, afraid, distance).known
        return able

    def run(world: World, units: Batch) -> Answers:
        legs, threat = errands.walk_on(world, units), last_known(world, units)
        answers = np.where(legs == FAILURE, FAILURE, RUNNING)
        over = is_safe(world, units) | ~threat.known
        moved = lengths(threat.points - units[Errand.centre]) > _MOVED
        again = ((legs == SUCCESS) | moved | units[Errand.pausing]) & ~over & (legs != FAILURE)
        if choosers := units.where(again):
            dashes = _dashes(world, choosers, distance)
            _turn_to(world, choosers, dashes.points)
            answers[again] = np.where(dashes.known, RUNNING, FAILURE)
        answers[over] = SUCCESS
        return answers

    return errands.errand("flee", pace, run, [Awareness], start=_stand_by, can=has_way_out, done=is_safe)


def _stand_by(world: World, units: Batch) -> None:
    errands.pause(world, units, 0)


def _turn_to(world: World, units: Batch, goals: Floats) -> None:
    """A change of goal does not restart the clock of one that is stuck."""
    units[Errand.centre] = units[Awareness.place]
    fresh = units[Errand.pausing]
    errands.set_off(world, units.where(fresh), goals[fresh])
    errands.follow(world, units.where(~fresh), goals[~fresh], errands.WITHIN, insist=True)


def _dashes(world: World, units: Batch, distance: float) -> Places:
    """Of the straight runs that do not lead at the threat, the one that ends farthest from it."""
    here, threat = positions(world, units), last_known(world, units).points
    away = here - threat
    apart = lengths(away)
    bearing = np.where(apart > 0, np.arctan2(away[:, 1], away[:, 0]), units[Facing.angle] + math.pi)
    angles = bearing[:, None] + (_FAN[:1] if world.grid is None else _FAN)
    run = np.maximum(distance - apart + 1, _SHORTEST_DASH)[:, None, None]
    ends = short_of_walls(
        world, units, here, here[:, None] + np.stack([np.cos(angles), np.sin(angles)], -1) * run
    )
    gains = lengths(ends - threat[:, None]) - apart[:, None]
    best = np.arange(len(units)), gains.argmax(1)
    return Places(ends[best], gains[best] >= _GAIN)


def _to_refuge(refuges: Floats, pace: float) -> Node:
    if len(refuges) > MOST_UNORDERED:
        raise InvalidValueError(f"flee: expected up to {MOST_UNORDERED} points as to, got {len(refuges)}")
    bits = 1 << np.arange(len(refuges))

    def farthest(world: World, units: Batch) -> Places:
        threat = last_known(world, units)
        return Places(refuges[lengths(refuges - threat.points[:, None]).argmax(1)], threat.known)

    def run(world: World, units: Batch) -> Answers:
        threat, answers = last_known(world, units), errands.walk_on(world, units)
        if baulked := units.where(failed := answers == FAILURE):
            baulked[Errand.tried] |= (baulked[Errand.goal][:, None] == refuges).all(2) @ bits
            _stand_by(world, baulked)
        moved = (lengths(threat.points - units[Errand.centre]) > _MOVED) & threat.known
        if choosers := units.where(again := (moved | units[Errand.pausing]) & (answers != SUCCESS)):
            untried = choosers[Errand.tried][:, None] & bits == 0
            safety = np.where(untried, lengths(refuges - threat.points[again, None]), -1)
            # A second choice must be better than staying where it is.
            now = lengths(positions(world, choosers) - threat.points[again]) * failed[again]
            answers[again] = np.where(safety.max(1) >= now, RUNNING, FAILURE)
            _turn_to(world, choosers, refuges[safety.argmax(1)])
        return answers

    return errands.errand(
        "flee", pace, run, [Awareness], start=_stand_by,
        can=lambda world, units: last_known(world, units).known,
        done=lambda world, units: errands.is_there(world, units, farthest(world, units), errands.WITHIN),
    )  # fmt: skip
