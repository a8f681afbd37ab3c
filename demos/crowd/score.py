"""Counts who has arrived, and measures how deeply bodies overlap."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Flock, Position, Travel
from rabble.demos.crowd.scenes import RADIUS
from rabble.demos.crowd.state import Score, Show, Walker, goals_of, walkers
from rabble.engine import Batch, World
from rabble.systems.perception import SpatialIndex

OVERLAP_EVERY = 3  # ticks, since measuring it costs about as much as moving everyone
LONGEST_CHART = 600  # seconds


def start_scoring(world: World) -> None:
    score = world.resource(Score)
    score.ticks, score.done, score.overlap, score.shares = 0, False, 0.0, []


def keep_score(world: World, dt: float) -> None:
    score = world.resource(Score)
    if score.done:
        return
    units = walkers(world)
    arrived = units[Walker.arrived] | _arriving(world, units)
    units[Walker.arrived] = arrived
    score.ticks += 1
    score.done = bool(arrived.all())
    if score.ticks % OVERLAP_EVERY == 0:
        score.overlap = max(score.overlap, overlap(units))
    if (score.done or score.ticks % world.ticks(1) == 0) and len(score.shares) < LONGEST_CHART:
        score.shares.append(share_arrived(world))


def share_arrived(world: World) -> float:
    units = walkers(world)
    return int(np.count_nonzero(units[Walker.arrived])) / max(len(units), 1)


def overlap(units: Batch) -> float:
    """The deepest at present, in diameters."""
    places = units[Position.xy]
    found = SpatialIndex(places).nearest(places, k=2, max_distance=2 * RADIUS)
    distances = found.distances[found.ids != found.queries]
    return float(1 - distances.min(initial=2 * RADIUS) / (2 * RADIUS))


def _arriving(world: World, units: Batch) -> NDArray[np.bool_]:
    show = world.resource(Show)
    if show.free and show.scene.has_leader:
        leading = (units[Destination.status] == Travel.MOVING) & (units[Walker.team] == 0)
        return np.asarray(world.gather(Flock.resting, units, True) & ~leading.any())
    if show.free:
        return np.asarray(units[Destination.status] != Travel.MOVING)
    return show.scene.arrived(units[Position.xy].astype(float), goals_of(world, units))
