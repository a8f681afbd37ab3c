"""One wish from many: by weight within a priority, and a lower priority gets what the higher ones leave."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import (
    Arrive,
    AvoidObstacles,
    Behaviour,
    Blend,
    Evade,
    Flee,
    Flock,
    FollowTrack,
    Position,
    Pursue,
    Seek,
    Steering,
    SteerMode,
    Wander,
)
from rabble.components.space import FAR
from rabble.engine import Batch, InvalidValueError, NotFoundError, World
from rabble.engine.component import stored_name
from rabble.engine.kernels import lean_kernel
from rabble.systems.behaviours import goals
from rabble.systems.behaviours.custom import ask_custom
from rabble.systems.behaviours.flocking import flock, forget_trails
from rabble.systems.behaviours.obstacles import avoid_obstacles
from rabble.systems.behaviours.plugin import Wisher
from rabble.systems.behaviours.tracks import follow_track
from rabble.systems.behaviours.wandering import wander
from rabble.systems.behaviours.wishes import Movers, Numbers, Wishes, points
from rabble.systems.living import living

Floats = NDArray[np.float32]

BUILT_IN: dict[type[Behaviour], Callable[[Movers], Wishes]] = {
    Seek: goals.seek,
    Flee: goals.flee,
    Arrive: goals.arrive,
    Pursue: goals.pursue,
    Evade: goals.evade,
    Wander: wander,
    FollowTrack: follow_track,
    Flock: flock,
}
STILL = 0.02  # a wish under this part of the unit's speed is none, so that it comes to a complete stop

VX, VY, CLAIM, PRIORITY, DISTANCE = range(5)  # the fields of a vote
VOTE_FIELDS = 5
_IDLE, _SEEK, _HOLD = map(int, (SteerMode.IDLE, SteerMode.SEEK, SteerMode.HOLD))


@dataclass
class Loan:
    """The fields of `Steering` that a blend has overwritten, for as long as steering runs."""

    ids: Numbers
    target: Numbers
    mode: Numbers
    pace: Numbers
    lent_mode: Numbers

    def give_back(self, world: World) -> None:
        rows = world.rows(self.ids)
        alive: Any = slice(None) if rows.min() >= 0 else rows >= 0
        rows, mode = rows[alive], world.array(Steering.mode)
        points(world, Steering.target)[rows] = self.target[alive]
        world.array(Steering.pace)[rows] = self.pace[alive]
        now = mode.take(rows)  # steering stops a unit that has arrived
        mode[rows] = np.where(now == self.lent_mode[alive], self.mode[alive], now)


def blend(world: World, custom: Mapping[type[Behaviour], Wisher]) -> Loan | None:
    # The game's functions go first: they might spawn, which moves rows.
    answers = []
    for kind in sorted(custom, key=stored_name):
        if units := _heeding(world, kind):
            answers.append((kind, units, ask_custom(world, kind, custom[kind], units)))
    for kind, units, _ in answers:
        if len(units.having(kind, Blend, Steering, Position)) < len(units):
            raise InvalidValueError(f"A behaviour's function took units away from {kind.__name__}.")
    _refuse_strangers(world, custom)
    for kind, wisher in BUILT_IN.items():
        if kind not in custom and (units := _heeding(world, kind)):
            answers.append((kind, units, wisher(Movers(world, units))))
    if not len(world.query(Flock)):
        forget_trails(world)

    everyone = Movers(world, living(world, Blend, Steering, Position))
    rows, mode = everyone.rows, everyone[Steering.mode]
    avoiders = None if AvoidObstacles in custom else _heeding(world, AvoidObstacles)
    votes = np.zeros((len(answers) + 1 + bool(avoiders), VOTE_FIELDS, len(rows)), np.float32)
    if np.count_nonzero(mode):
        ranks = everyone[Blend.journey_weight], everyone[Blend.journey_priority]
        _cast(votes[0], slice(None), goals.journey(everyone), *ranks)
    for vote, (kind, units, wishes) in zip(votes[1:], answers, strict=False):
        _cast(vote, _places(rows, units), wishes, units[kind.weight], units[kind.priority])
    wish, distance = np.empty(len(rows), np.complex64), np.empty(len(rows), np.float32)
    swayed = np.empty(len(rows), np.bool_)
    _tally(votes, everyone.top, wish.view(np.float32), distance, swayed)
    if avoiders:
        places = _places(rows, avoiders)
        wishes = avoid_obstacles(Movers(world, avoiders), wish[places], distance[places])
        _cast(votes[-1], places, wishes, avoiders[AvoidObstacles.weight], avoiders[AvoidObstacles.priority])
        _tally(votes, everyone.top, wish.view(np.float32), distance, swayed)
    everyone[Blend.wish] = wish

    firm = np.zeros(len(rows), np.bool_)
    for _, units, wishes in answers:
        if wishes.firm is not None:
            firm[_places(rows, units)] |= wishes.firm
    picks = (swayed & (mode != _HOLD) & ((mode != _IDLE) | (wish != 0) | firm)).nonzero()[0]
    if not len(picks):
        return None
    rows, wish, target = rows.take(picks), wish.take(picks), points(world, Steering.target)
    speed, pace = abs(wish), world.array(Steering.pace)
    lent_mode = np.where(speed > 0, _SEEK, np.where(firm.take(picks), _HOLD, _IDLE))
    loan = Loan(world.row_ids.take(rows), target.take(rows), mode.take(picks), pace.take(rows), lent_mode)
    ahead = np.maximum(distance.take(picks) / np.maximum(speed, 1e-6), np.float32(world.dt))
    aims = everyone.xy.take(picks) + wish * ahead
    target[rows] = aims.view(np.float32).clip(-FAR, FAR).view(np.complex64)
    pace[rows] = np.minimum(speed / np.maximum(world.array(Steering.max_speed).take(rows), 1e-6), 1)
    world.array(Steering.mode)[rows] = lent_mode
    return loan


def _heeding(world: World, kind: type[Behaviour]) -> Batch:
    """The units on which a behaviour is switched on."""
    units = living(world, kind, Blend, Steering, Position)
    if not len(units):
        return units
    rows = units.rows
    return units.where(
        (world.array(kind.weight).take(rows) > 0) & (world.array(Steering.mode).take(rows) != _HOLD)
    )


def _refuse_strangers(world: World, custom: Mapping[type[Behaviour], Wisher]) -> None:
    for kind in world.component_types():
        known = kind in BUILT_IN or kind in custom or kind is AvoidObstacles
        if not known and issubclass(kind, Behaviour) and (units := world.query(kind)):
            raise NotFoundError(
                f"Entity {units.ids[0]} has the behaviour {kind.__name__}, which add_behaviour was not given."
            )


def _places(rows: Numbers, units: Batch) -> Numbers | slice:
    return slice(None) if len(units) == len(rows) else rows.searchsorted(units.rows)


def _cast(vote: Floats, places: Numbers | slice, wishes: Wishes, weight: Numbers, priority: Numbers) -> None:
    vote[VX, places], vote[VY, places] = wishes.velocity.real, wishes.velocity.imag
    vote[CLAIM, places] = np.asarray(weight) * wishes.urgency
    vote[PRIORITY, places], vote[DISTANCE, places] = priority, wishes.distance


@lean_kernel
def _tally(votes: Floats, top: Floats, wish: Floats, distance: Floats, swayed: NDArray[np.bool_]) -> None:
    """Blend each unit's votes, of which the first is its journey's.

    Also gives the distance of the vote that counted most, and whether the journey failed to have its way.
    """
    for unit in range(len(top)):
        x = y = most = journeys = 0.0
        left, above, distance[unit] = 1.0, math.inf, 0.0
        while left > 0:
            level, claimed = -math.inf, 0.0
            for vote in range(len(votes)):
                claim, priority = votes[vote, CLAIM, unit], votes[vote, PRIORITY, unit]
                if claim > 0 and level <= priority < above:
                    level, claimed = priority, claim + (claimed if priority == level else 0.0)
            if claimed == 0:
                break
            for vote in range(len(votes)):
                if votes[vote, CLAIM, unit] > 0 and votes[vote, PRIORITY, unit] == level:
                    share = left * votes[vote, CLAIM, unit] / max(claimed, 1.0)
                    x, y = x + share * votes[vote, VX, unit], y + share * votes[vote, VY, unit]
                    journeys += share * (vote == 0)
                    if share > most:
                        most, distance[unit] = share, votes[vote, DISTANCE, unit]
            left, above = left * max(1.0 - claimed, 0.0), level
        speed = math.sqrt(x * x + y * y)
        scale = min(top[unit] / speed, 1.0) if speed > STILL * top[unit] else 0.0
        wish[2 * unit], wish[2 * unit + 1] = x * scale, y * scale
        swayed[unit] = journeys < 1.0
