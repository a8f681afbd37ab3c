"""Carrying units over links."""

import numpy as np

from rabble.components import Crossing, Destination, Facing, Position, Steering, Travel
from rabble.components.ways import WayRoute
from rabble.engine import Batch, World
from rabble.systems.navigation.following.pursuit import Longs
from rabble.systems.navigation.following.state import LinkCrossed, LinkEntered, WayState
from rabble.systems.navigation.mesh.surface import DISPLACED


def board(world: World, state: WayState, rows: Longs) -> None:
    riders = world.batch(world.row_ids[rows])
    steps = riders[WayRoute.step]
    world.add(riders, Crossing())
    riders[Crossing.start], riders[Crossing.end] = state.points[steps], state.points[steps + 1]
    riders[Crossing.kind] = np.array(state.kinds, object)[state.links[steps]]
    riders[Crossing.boarded_at], riders[Crossing.speed] = riders[Position.xy], riders[Steering.max_speed]
    riders[WayRoute.step], riders[Steering.strain] = steps + 1, 0.0
    _announce(world, LinkEntered, riders)


def advance(world: World, dt: float) -> None:
    if riders := world.query(Crossing):
        riders = riders.where(~riders[Crossing.held] & (riders[Crossing.speed] > 0))
        lengths = np.maximum(np.hypot(*(riders[Crossing.end] - riders[Crossing.boarded_at]).T), 1e-9)
        progress = riders[Crossing.progress] + riders[Crossing.speed] * dt / lengths
        riders[Crossing.progress] = np.where(progress > 1 - 1e-9, 1.0, progress)


def carry(world: World) -> None:
    """Put each rider where its progress says, whatever steering made of it, and set down those at the end."""
    riders = world.query(Crossing, Steering, Position, Facing)
    if not riders:
        return
    progress, ways = riders[Crossing.progress], riders[Crossing.end] - riders[Crossing.boarded_at]
    lengths = np.hypot(*ways.T)
    moving = ~riders[Crossing.held] & (progress > 0) & (progress < 1) & (lengths > 0)
    riders[Position.xy] = riders[Crossing.end] - (1 - progress)[:, None] * ways
    riders[Steering.velocity] = ways * (moving * riders[Crossing.speed] / np.maximum(lengths, 1e-9))[:, None]
    riders[Steering.strain] = 0.0
    # Steering may have counted a rider in with a crowd that it passes.
    led = riders.having(WayRoute, Destination)
    led.where(led[WayRoute.routed] & (led[Destination.status] == Travel.ARRIVED))[Destination.status] = (
        Travel.MOVING
    )
    riders.where(moving)[Facing.angle] = np.arctan2(ways[moving, 1], ways[moving, 0])
    if landed := riders.where((progress == 1) & ~riders[Crossing.held]):
        _announce(world, LinkCrossed, landed)
        landed.having(WayRoute)[WayRoute.cell] = DISPLACED
        world.remove(landed, Crossing)


def _announce(world: World, event: type, riders: Batch) -> None:
    ends = {"start": riders[Crossing.start], "end": riders[Crossing.end]}
    world.emit_many(event, entity=riders.ids, kind=riders[Crossing.kind], **ends)
