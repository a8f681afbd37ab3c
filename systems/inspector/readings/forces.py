"""What pulls a unit, and what comes of it."""

from dataclasses import dataclass

import numpy as np

from rabble.components import AvoidObstacles, Behaviour, Blend, Position, Steering
from rabble.engine import Batch, World
from rabble.engine.saving.restoring import restore
from rabble.engine.state import capture
from rabble.systems.behaviours import blending, goals
from rabble.systems.behaviours.custom import ask_custom
from rabble.systems.behaviours.obstacles import avoid_obstacles
from rabble.systems.behaviours.plugin import Blender
from rabble.systems.behaviours.wishes import Movers, Wishes
from rabble.systems.movement import PLAIN, Movement, Movements, body_grid


@dataclass(frozen=True)
class Pull:
    """One vote in the blend. `share` is how much of its velocity the higher priorities let through."""

    name: str
    velocity: complex
    weight: float
    priority: int
    share: float


@dataclass(frozen=True)
class Forces:
    """Velocities, as x + yj in cells a second."""

    wanted: complex
    actual: complex
    top_speed: float
    pulls: tuple[Pull, ...] = ()

    @property
    def avoidance(self) -> complex:
        """What other bodies, walls and the unit's own agility have made of its wish."""
        return self.actual - self.wanted


def movement_of(world: World, entity: int) -> Movement:
    steering, known = world.try_get(entity, Steering), world._resources.get(Movements)
    return known.by_name.get(steering.movement, PLAIN) if steering and known else PLAIN


def forces_on(world: World, entity: int) -> Forces | None:
    if (steering := world.try_get(entity, Steering)) is None:
        return None
    pulls: tuple[Pull, ...] = ()
    if (blend := world.try_get(entity, Blend)) and Blender in world._resources:
        wanted, pulls = complex(*blend.wish), _pulls(world, entity)
    else:
        journey = goals.journey(Movers(world, world.batch([entity])))
        wanted = complex((journey.velocity * journey.urgency).item())
    limit = steering.max_speed * steering.pace / _ground_cost(world, entity)
    if abs(wanted) > limit:
        wanted *= limit / abs(wanted)
    return Forces(wanted, complex(*steering.velocity), steering.max_speed, pulls)


def _ground_cost(world: World, entity: int) -> float:
    (x, y), grid = world.get(entity, Position).xy, world.grid
    if grid is None or not (0 <= x < grid.width and 0 <= y < grid.height):
        return 1.0
    return max(float(body_grid(grid, movement_of(world, entity)).costs[int(y), int(x)]), 1.0)


def _pulls(world: World, entity: int) -> tuple[Pull, ...]:
    """Behaviours keep notes and draw random numbers as they answer, so they are asked in a copy."""
    copy = World(None, 0, 1, world._names)
    try:
        copy._handlers, copy._transient = world._handlers, set(world._transient)
        copy._resources = {kind: world._resources[kind] for kind in world._transient}
        restore(copy, capture(world))
        return _ask_behaviours(copy, entity)
    finally:
        copy._link.close()


def _ask_behaviours(world: World, entity: int) -> tuple[Pull, ...]:
    custom, blend = world.resource(Blender).custom, world.get(entity, Blend)
    unit = Movers(world, world.batch([entity]))
    names, votes = ["journey"], [_vote(goals.journey(unit), 0, blend.journey_weight, blend.journey_priority)]
    weights = [blend.journey_weight]

    def cast(kind: type[Behaviour], units: Batch, wishes: Wishes) -> None:
        own = world.get(entity, kind)
        names.append(kind.__name__)
        weights.append(own.weight)
        votes.append(_vote(wishes, int(units.ids.searchsorted(entity)), own.weight, own.priority))

    for kind in dict.fromkeys([*custom, *blending.BUILT_IN]):
        if world.try_get(entity, kind) and entity in (units := blending._heeding(world, kind)):
            if kind in custom:
                cast(kind, units, ask_custom(world, kind, custom[kind], units))
            else:
                cast(kind, units, blending.BUILT_IN[kind](Movers(world, units)))
    if AvoidObstacles not in custom and entity in blending._heeding(world, AvoidObstacles):
        wish, distance = np.empty(1, np.complex64), np.empty(1, np.float32)
        table = np.array(votes, np.float32)[..., None].copy()
        blending._tally(table, unit.top, wish.view(np.float32), distance, np.empty(1, np.bool_))
        cast(AvoidObstacles, unit.units, avoid_obstacles(unit, wish, distance))
    return tuple(
        Pull(name, complex(vote[blending.VX], vote[blending.VY]), weight, int(vote[blending.PRIORITY]), share)
        for name, vote, weight, share in zip(names, votes, weights, _shares(votes), strict=True)
    )


def _vote(wishes: Wishes, place: int, weight: float, priority: int) -> list[float]:
    velocity, urgency, distance = (np.broadcast_to(part, wishes.velocity.shape)[place] for part in wishes[:3])
    return [float(velocity.real), float(velocity.imag), weight * float(urgency), priority, float(distance)]


def _shares(votes: list[list[float]]) -> list[float]:
    claims, priorities = np.array(votes)[:, [blending.CLAIM, blending.PRIORITY]].T
    shares, left = np.zeros(len(votes)), 1.0
    for level in np.unique(priorities)[::-1]:
        peers = priorities == level
        claimed = claims[peers].sum()
        shares[peers] = left * claims[peers] / max(claimed, 1.0)
        left *= max(1.0 - claimed, 0.0)
    return list(shares.tolist())
