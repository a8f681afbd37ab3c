"""Ways of their own for members that standing bodies keep from their slots."""

import math

import numpy as np

from rabble.components import Formation, InFormation, Position, Steering
from rabble.components.formation import Bypass, Duty
from rabble.components.space import FAR
from rabble.engine import Batch, World
from rabble.engine.rows import Rows
from rabble.systems.formations.barriers import in_sight, touching
from rabble.systems.formations.ground import (
    Ground,
    discs_near,
)
from rabble.systems.formations.routes import lengths_along, point_at
from rabble.systems.formations.shapes import Points
from rabble.systems.formations.surveying import Walls
from rabble.systems.movement import Movements

SWERVING = 0.1  # a member that turns this hard to get round standing bodies may need a way of its own...
CLOSE = 1.5  # ...unless its slot is within this many cells
PRESSED = 0.8  # the strain at which one that touches a body needs a way, though the cells show none barred
VIA_TIME = 2.5  # seconds along that way, to the point for which it heads
TRIES, RETRY = 6, 30  # the looks for which a wedged member tries, and between its later tries
MAKING_DO = 8.0  # cells from its place, within which it stays where it is
TOGETHER = 4.0  # members within this many cells of each other may always share a way
SEARCHES = 8  # for such ways, in one look
_WAYS = np.exp(1j * np.arange(32) * math.tau / 32).view(np.float64).reshape(-1, 2)


def lead_round(world: World, formation: Formation, units: Batch, bodies: Points, turn: int) -> None:
    """Members that bodies keep from their slots get a way of their own, or wait if there is none."""
    array, rows = world.array, units.rows
    bypass = array(InFormation.bypass)
    duty, before = array(InFormation.duty).take(rows), bypass.take(rows)
    away = np.hypot(*(array(InFormation.slot).take(rows, 0) - array(Position.xy).take(rows, 0)).T)
    swerving = np.abs(array(Steering.swerve).take(rows)) > SWERVING
    troubled = (before != Bypass.NONE.value) | (duty == Duty.ALONE.value) | swerving
    troubled &= (duty < Duty.SETTLED.value) & (away > CLOSE) & (array(Steering.max_speed).take(rows) > 0)
    drawn_up = formation.waiting & (before == Bypass.WAIT.value) & (away <= formation.spacing + CLOSE)
    bypass[rows[~troubled & ~drawn_up]] = Bypass.NONE
    rows = rows[troubled & ~drawn_up]
    rows = rows[~_give_up(world, formation, rows, bodies)]
    rows = rows[~_back_out(world, rows, bodies)]
    if not len(rows):
        return
    for movement, own in world.resource(Movements).split(world, rows):
        radii = np.ceil(array(Steering.radius).take(own) * 10 - 1e-3).astype(np.float64) / 10
        for radius in np.unique(radii).tolist():
            some = own[radii == radius]
            _find_ways(world, Ground(world, movement, [radius], bodies), np.roll(some, turn * SEARCHES))


def _give_up(world: World, formation: Formation, rows: Rows, bodies: Points) -> Walls:
    """Those that stay wedged among bodies make do near their places, or else rest between tries."""
    array, bypass, tries = world.array, world.array(InFormation.bypass), world.array(InFormation.wedged)
    xy, radii = array(Position.xy).take(rows, 0), array(Steering.radius).take(rows)
    failing = (array(Steering.strain).take(rows) > PRESSED) | (tries.take(rows) > TRIES)
    tries[rows] = (tries.take(rows) + failing) * touching(xy, radii + 0.5, bodies)
    resting: Walls = (tries.take(rows) > TRIES) & (tries.take(rows) % RETRY < RETRY - 3)
    bypass[rows[resting]] = Bypass.WAIT
    if not (formation.marching or formation.waiting):
        near = resting & (np.hypot(*(array(InFormation.place).take(rows, 0) - xy).T) < MAKING_DO)
        bypass[rows[near]], array(InFormation.place)[rows[near]] = Bypass.NONE, xy[near]
        array(InFormation.duty)[rows[near]] = Duty.LED
    return resting


def _back_out(world: World, rows: Rows, bodies: Points) -> Walls:
    """At every other look, one that is wedged makes for the middle of the widest gap. Returns who does."""
    array = world.array
    tries = array(InFormation.wedged).take(rows)
    backing: Walls = (tries > 0) & (tries % 2 == 0) & (array(Steering.strain).take(rows) > PRESSED)
    backing &= backing.cumsum() <= SEARCHES
    for movement, own in world.resource(Movements).split(world, rows[backing]):
        for row in own.tolist():
            xy, radius = array(Position.xy)[row].astype(np.float64), float(array(Steering.radius)[row])
            ends, near = xy + (1.5 + radius) * _WAYS, discs_near(bodies, xy[None], 2 + 2 * radius)
            steps = xy + np.linspace(0.25, 1, 7)[:, None, None] * (ends - xy)
            room = (np.linalg.norm(steps[:, :, None] - near[:, :2], axis=3) - near[:, 2]).min(
                axis=(0, 2), initial=9.0
            )
            if (walls := Ground(world, movement, [radius]).walls) is not None:
                room[~in_sight(walls, np.full_like(ends, xy), ends)] = -np.inf
            array(InFormation.bypass)[row], array(InFormation.via)[row] = (
                Bypass.ROUND,
                ends[room.argmax()].clip(-FAR, FAR),
            )
    return backing


def _find_ways(world: World, ground: Ground, rows: Rows) -> None:
    array, bypass = world.array, world.array(InFormation.bypass)
    if ground.walls is None or ground.bare_walls is None:
        bypass[rows] = Bypass.NONE
        return
    xy, slots = array(Position.xy).take(rows, 0).astype(np.float64), array(InFormation.slot).take(rows, 0)
    pressed = (array(Steering.strain).take(rows) > PRESSED) & touching(
        xy, 1.1 * array(Steering.radius).take(rows), ground.bodies
    )
    left = (pressed | ~in_sight(ground.walls, xy, slots)) & (len(ground.bodies) > 0)
    bypass[rows[~left]] = Bypass.NONE
    for _ in range(SEARCHES):
        if not left.any():
            return
        one = int(left.argmax())
        path, through = ground.search(xy[one], ground.foothold(slots[one]))
        via = xy[one]
        if through:
            # Navigation will take it there round walls, but not round bodies.
            along, far = lengths_along(path), max(VIA_TIME * float(array(Steering.max_speed)[rows[one]]), 3.0)
            spots = point_at(path, along, np.linspace(0, min(far, along[-1]), 24))
            free = ground.passes(xy[one], spots)
            if pressed[one]:
                free &= in_sight(ground.bare_walls, np.full_like(spots, xy[one]), spots)
            # A cell's middle may be close to a body, past which steering will slide it.
            onward = np.hypot(*(spots - xy[one]).T) > 0.8
            onward[-1] = True
            via = spots[max(np.flatnonzero(free).max(initial=0), onward.argmax())]
            outcome = Bypass.ROUND
        else:  # where walls cut it off too, navigation has it
            outcome = Bypass.WAIT if ground.bare_search(xy[one], slots[one])[1] else Bypass.NONE
        # One search serves all who stand with this one, and have a slot near its own.
        alike = left & (np.hypot(*(slots - slots[one]).T) < math.dist(slots[one], via))
        alike &= np.hypot(*(xy - xy[one]).T) < max(math.dist(xy[one], via), TOGETHER)
        alike &= ~pressed
        alike[alike] = in_sight(ground.walls, xy[alike], np.full_like(xy[alike], xy[one]))
        alike[one] = True
        bypass[rows[alike]], array(InFormation.via)[rows[alike]] = outcome, via
        left &= ~alike
