"""Flocks. The leader drops a crumb at each cell of its way, and each member heads for the last it can see."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Blend, Facing, Flock, Position, Steering, SteerMode
from rabble.components.behaviours import UNSET
from rabble.engine import InvalidValueError, World
from rabble.engine.kernels import kernel
from rabble.systems.behaviours import state
from rabble.systems.behaviours.looking import Codes, Floats, Longs, by_walls, find_crumbs, find_mates
from rabble.systems.behaviours.state import Trails
from rabble.systems.behaviours.wishes import Movers, Numbers, Wishes, points
from rabble.systems.steering.neighbours import LANES, NEIGHBOURS, Indices, find_neighbours, sort_into_strips

CRUMBS = 1024  # a copy, checked by a test: a kernel's disk cache would miss an edit to an imported constant
SEPARATION, ALIGNMENT, COHESION = 1.2, 0.4, 0.25  # what a weight of 1 stands for
CRUISE = 0.7  # the part of top speed at which a flock with no leader flies
SMOOTHING = 0.2  # seconds
PRESS = 0.35  # the part of its speed with which a member still presses on when the way ahead is full
PACKING = 0.75  # the part of the ground that a flock's members, with their gaps, cover
HUDDLE = 0.2  # the part of its gap that a member at rest still claims on each side
PATIENCE = 2.0  # seconds held up beside one that rests, after which a member rests too
ROAMING = 0.08  # what a second counts for while it is still getting round them
RELENTING = 8.0  # each second of waiting, it settles for a place this many gaps further out...
OUTSKIRTS = 1.3  # ...up to this many times the radius of those that rest
LAST_FEW, HURRY = 8, 0.4  # so few block nobody, and for them a second counts for this much
CRAWL = 0.1  # the part of top speed under which it is held up
ROUND = 2.0  # the tangent of the angle by which it turns aside to get round them
SHOVED = 3.0  # an idle leader may be pushed this far, or half across its flock, before the flock follows
REFUGE = 64.0  # a lost member goes back no further than this to where it last saw the trail
SWING = 0.7  # the tangent of the angle by which the outer lane swings wide of a corner
VEER = 1.5  # how hard it steps aside for an oncoming flock, in top speeds
AT_EASE = 0.5  # seconds for which a leader must stand before its flock settles

ZERO, ONE, TINY = np.float32(0.0), np.float32(1.0), np.float32(1e-9)
_UNSET = UNSET[0]
_X, _Y, _VX, _VY, _RADIUS = range(5)


def forget_trails(world: World) -> None:
    trails = world.resource(Trails)
    if len(trails.leaders):
        vars(trails).update(vars(Trails()))


def flock(units: Movers) -> Wishes:
    world, rows, array = units.world, units.rows, units.world.array
    trails, leader = world.resource(Trails), units[Flock.leader]
    trail_of, leader_rows = _enrol(units, trails, leader)
    radius, resting = units[Steering.radius], array(Flock.resting)
    led, space = (trail_of + 1), (radius + 0.5 * units[Flock.gap]).astype(np.float64) ** 2 / PACKING
    sizes = np.sqrt(np.bincount(led, space, len(leader_rows) + 1)[1:])
    moving, velocities = _lay_crumbs(world, trails, leader_rows, sizes)
    if (roused := np.concatenate([[True], moving]).take(led)).any():
        resting[rows[roused]], array(Flock.waited)[rows[roused]] = False, 0
    if (asleep := resting.take(rows)).any():
        # Newcomers may push one some way, but it does not stay where it has run to of its own accord.
        leash = np.where(units[Blend.wish] != 0, SHOVED, np.maximum(4 * SHOVED, sizes.take(trail_of)))
        resting[rows[asleep & (abs(units.xy - units[Flock.refuge]) > leash)]] = False
    if resting.take(rows).all():
        return Wishes(np.zeros(len(rows), np.complex64), 0.0)

    xy = array(Position.xy)
    leaders = xy.take(leader_rows, 0)
    order, rank, neighbours = _neighbours(units, np.where(resting.take(rows), 0, units[Flock.range]))
    guides, lost_before = np.empty(len(rows), np.int64), units[Flock.lost]
    beside_rest = np.empty(len(rows), np.bool_)
    for room, places in by_walls(world, rows):
        find_crumbs(
            places, rows, world.row_ids, room, world.tick, trail_of, leaders, trails.laid, trails.crumbs, xy,
            array(Steering.radius), resting, array(Flock.crumb), array(Flock.last_crumb), array(Flock.berth),
            array(Flock.lost), array(Flock.refuge),
        )  # fmt: skip
        find_mates(
            places, rows, room, order, rank, neighbours, trail_of, xy, array(Steering.radius), lost_before,
            array(Flock.lost), array(Flock.gap), resting, not moving.all(), guides, beside_rest,
        )  # fmt: skip
    _steer(
        rows, world.row_ids, order, neighbours, trail_of, guides, beside_rest, leaders, velocities, moving,
        sizes, array(Steering.radius).take(leader_rows) * world.present(Steering).take(leader_rows),
        trails.crumbs, units.top, world.dt, xy, array(Steering.velocity), array(Facing.angle),
        array(Steering.radius), array(Flock.gap), array(Flock.range), array(Flock.separation),
        array(Flock.alignment), array(Flock.cohesion), array(Flock.crumb), array(Flock.berth),
        array(Flock.lost), array(Flock.refuge), resting, array(Flock.waited), array(Flock.drift),
    )  # fmt: skip
    return Wishes(units[Flock.drift], ~resting.take(rows) & (leader != units.units.ids))


def _enrol(units: Movers, trails: Trails, leader: Numbers) -> tuple[Longs, Longs]:
    """Keep a trail for each leader that is somewhere. Returns each member's, or -1, and the leaders' rows."""
    world = units.world
    # Flocks are mostly spawned in runs, which spares most of a sort.
    ids = np.unique(leader[np.concatenate([[True], leader[1:] != leader[:-1]])])
    rows = world.rows(ids)
    found = (rows >= 0) & world.present(Position).take(rows)
    trail_of = np.where(found, found.cumsum() - 1, -1).take(ids.searchsorted(leader))
    ids, rows = ids[found], rows[found]
    if not np.array_equal(ids, trails.leaders):
        xy, count = world.array(Position.xy).take(rows, 0), len(ids)
        crumbs = np.zeros((count, state.CRUMBS, 2), np.float32)
        crumbs[:, 0] = xy
        fresh = Trails(ids, np.ones(count, np.int64), crumbs, xy, np.full(count, world.tick))
        _, old, new = np.intersect1d(trails.leaders, ids, assume_unique=True, return_indices=True)
        for name, array in vars(fresh).items():
            array[new] = getattr(trails, name)[old]
            setattr(trails, name, array)
    if len(joining := units.rows[units[Flock.following] != leader]):
        units[Flock.following] = leader
        for column in (Flock.crumb, Flock.last_crumb, Flock.lost, Flock.refuge, Flock.resting, Flock.waited):
            world.array(column)[joining] = column.default
    return trail_of, rows


def _lay_crumbs(world: World, trails: Trails, rows: Longs, sizes: Numbers) -> tuple[Numbers, Floats]:
    """Extend the trails. Returns whether each leader is on the move, and its velocity."""
    xy, every = points(world, Position.xy).take(rows), np.arange(len(rows))
    crumbs, spots = trails.crumbs.view(np.complex64)[..., 0], trails.spots.view(np.complex64)[:, 0]
    due = abs(xy - crumbs[every, (trails.laid - 1) % CRUMBS]) >= 1
    crumbs[every[due], trails.laid[due] % CRUMBS] = xy[due]
    trails.laid += due

    steers, mode = world.present(Steering).take(rows), world.array(Steering.mode).take(rows)
    walking = (mode == int(SteerMode.SEEK)) | (mode == int(SteerMode.ARRIVE))
    walking &= abs(points(world, Steering.target).take(rows) - xy) > 0.1
    walking |= world.present(Blend).take(rows) & (points(world, Blend.wish).take(rows) != 0)
    walking &= world.array(Steering.max_speed).take(rows) > 0
    moved = xy - spots
    stirring = np.where(steers, walking | (abs(moved) > np.maximum(SHOVED, 0.5 * sizes)), moved != 0)
    velocities = np.where(steers, points(world, Steering.velocity).take(rows) * walking, moved / world.dt)
    spots[stirring], trails.stirred[stirring] = xy[stirring], world.tick
    moving = world.tick - trails.stirred <= world.ticks(AT_EASE)
    return moving, velocities.astype(np.complex64).view(np.float32).reshape(-1, 2)


def _neighbours(units: Movers, ranges: Numbers) -> tuple[Indices, Longs, Indices]:
    """The members in strip order, each one's place in that order, and the nearest to each."""
    count, xy = len(units.rows), units.xy.view(np.float32).reshape(-1, 2)
    if not np.isfinite(xy).all():
        units.units[Position.xy] = xy  # raises, with the entity
        raise InvalidValueError("Flock: a position is out of range.")
    keys, order = np.empty((2, count), np.int64), np.empty((2, count), np.uint32)
    order[0] = np.arange(count)
    strip = max(0.5 * float(units[Flock.range].mean()), 0.1)
    side = sort_into_strips(xy, strip, keys, order)
    x, y = np.ascontiguousarray(xy.take(order[side], 0).T)
    rank, neighbours = np.empty(count, np.int64), np.zeros((count, NEIGHBOURS), np.uint32)
    rank[order[side]] = np.arange(count)
    find_neighbours(x, y, ranges.take(order[side]), keys[side], strip, LANES, neighbours)
    return order[side], rank, neighbours


@kernel
def _steer(
    rows: Longs,
    ids: Longs,
    order: Indices,
    neighbours: Indices,
    trail_of: Longs,
    guides: Longs,
    beside_rest: NDArray[np.bool_],
    leaders: Floats,
    leader_velocities: Floats,
    moving: NDArray[np.bool_],
    sizes: NDArray[np.float64],
    leader_radii: Floats,
    crumbs: Floats,
    tops: Floats,
    dt: float,
    xy: Floats,
    velocity: Floats,
    angle: Floats,
    radius: Floats,
    gap: Floats,
    ranges: Floats,
    separation: Floats,
    alignment: Floats,
    cohesion: Floats,
    crumb: Longs,
    berth: Codes,
    lost: Codes,
    refuge: Floats,
    resting: NDArray[np.bool_],
    waited: Floats,
    drift: Floats,
) -> None:
    """Bring each member's `drift` toward the sum of the three rules and its leader's pull, or let it rest."""
    bodies, flocks = np.empty((len(rows), 5), np.float32), np.empty(len(rows), np.int64)
    heaps = np.zeros((len(sizes), 3))  # of those that rest: their area, and its moments about the leader
    astir = np.zeros(len(sizes), np.int64)
    for place in range(len(rows)):
        row, own = rows[place], trail_of[place]
        if own >= 0 and not resting[row]:
            astir[own] += 1
        elif own >= 0:
            area = (radius[row] + HUDDLE * gap[row]) ** 2 / PACKING
            heaps[own, 0] += area
            heaps[own, 1] += area * (xy[row, 0] - leaders[own, 0])
            heaps[own, 2] += area * (xy[row, 1] - leaders[own, 1])
    for i in range(len(rows)):
        row, flocks[i] = rows[order[i]], trail_of[order[i]]
        bodies[i, _X], bodies[i, _Y], bodies[i, _RADIUS] = xy[row, 0], xy[row, 1], radius[row]
        bodies[i, _VX], bodies[i, _VY] = velocity[row, 0], velocity[row, 1]
    ease = dt / (SMOOTHING + dt)
    for i in range(len(rows)):
        place, own = order[i], flocks[i]
        row, top = rows[place], tops[place]
        if resting[row]:
            continue
        x, y, r = bodies[i, _X], bodies[i, _Y], bodies[i, _RADIUS]
        vx, vy, in_sight = bodies[i, _VX], bodies[i, _VY], own >= 0 and crumb[row] < 0 and lost[row] == 0
        if own < 0:
            to_x, to_y = drift[row, 0], drift[row, 1]
            if to_x == 0 and to_y == 0:
                to_x, to_y = np.float32(math.cos(angle[row])), np.float32(math.sin(angle[row]))
        elif guides[place] >= 0:
            to_x, to_y = xy[guides[place], 0] - x, xy[guides[place], 1] - y
        elif lost[row] and 0.2 < math.hypot(refuge[row, 0] - x, refuge[row, 1] - y) < REFUGE:
            to_x, to_y = refuge[row, 0] - x, refuge[row, 1] - y
        elif in_sight or lost[row]:
            to_x, to_y = leaders[own, 0] - x, leaders[own, 1] - y
            if lost[row]:
                refuge[row, 0] = refuge[row, 1] = _UNSET
        else:
            at = crumb[row] & (CRUMBS - 1)
            to_x, to_y = crumbs[own, at, 0] - x, crumbs[own, at, 1] - y
        distance = max(math.sqrt(to_x * to_x + to_y * to_y), 1e-9)
        way_x, way_y = to_x / distance, to_y / distance

        apart_x = apart_y = mean_vx = mean_vy = middle_x = middle_y = ahead = mates = oncoming = ZERO
        room, per_room, along_x, along_y = gap[row], ONE / gap[row], np.float32(way_x), np.float32(way_y)
        for k in range(neighbours.shape[1]):
            j = neighbours[i, k]  # padding is the member itself, which adds nothing
            dx, dy, touch = bodies[j, _X] - x, bodies[j, _Y] - y, r + bodies[j, _RADIUS]
            apart = np.float32(math.sqrt(dx * dx + dy * dy)) + TINY
            close = min(max((touch + room - apart) * per_room, ZERO), ONE) / apart
            apart_x, apart_y = apart_x - dx * close, apart_y - dy * close
            ahead = max(ahead, close * (dx * along_x + dy * along_y))
            mate = np.float32((flocks[j] == own) & (j != i))
            against = np.float32((flocks[j] != own) & (dx * along_x + dy * along_y > ZERO))
            oncoming = max(oncoming, -against * (bodies[j, _VX] * along_x + bodies[j, _VY] * along_y))
            mates, middle_x, middle_y = mates + mate, middle_x + mate * dx, middle_y + mate * dy
            mean_vx, mean_vy = mean_vx + mate * bodies[j, _VX], mean_vy + mate * bodies[j, _VY]

        full: float = min(3.0 * float(ahead), 1.0)  # how far the way ahead is taken
        if own < 0:
            wish_x, wish_y = way_x * CRUISE * top, way_y * CRUISE * top
        elif in_sight and moving[own]:
            # Within the flock it matches its leader's velocity, and closes in only where there is room.
            beside = r + leader_radii[own] + gap[row]
            out = (distance - beside) / max(sizes[own], 1.0)
            near = min(max(2.0 - out, 0.0), 1.0)
            pull = min(out, 1.0) * (1.0 - full * (1.0 - PRESS * (1.0 - near)))
            pull = top * (pull if out > 0 else max((distance - beside) / gap[row], -1.0))
            wish_x = way_x * pull + near * leader_velocities[own, 0]
            wish_y = way_y * pull + near * leader_velocities[own, 1]
        else:
            pull, swing = top * (1.0 - full * (1.0 - PRESS)), 0.0
            if in_sight and beside_rest[place]:  # round those that rest, to the side where there are fewest
                pull, swing = top, math.copysign(ROUND, way_y * heaps[own, 1] - way_x * heaps[own, 2])
            elif not in_sight and lost[row] == 0:
                lane = (ids[row] * 40503 & 65535) / 65535  # each has its own, or all would meet at the corner
                swing = berth[row] * SWING * (lane + 0.5 * full)
            scale = 1.0 / math.sqrt(1.0 + swing * swing)
            way_x, way_y = scale * (way_x - swing * way_y), scale * (way_y + swing * way_x)
            wish_x, wish_y = way_x * pull, way_y * pull
        if own >= 0 and not moving[own]:
            reach = r + leader_radii[own] + 1.5 * gap[row]
            if beside_rest[place]:
                reach = math.sqrt(heaps[own, 0] + reach * reach) + r
                # Far out, progress makes up for waiting: one that rested there would block the way.
                harmless = in_sight and distance < OUTSKIRTS * reach
                least = HURRY if astir[own] <= LAST_FEW else ROAMING if harmless else -0.5
                progress = vx * way_x + vy * way_y if harmless else vx * along_x + vy * along_y
                stalled = 1.0 - progress / (CRAWL * top + 1e-9)
                waited[row] = max(waited[row] + dt * min(max(stalled, least), 1.0), 0.0)
                reach = min(reach + RELENTING * gap[row] * waited[row], OUTSKIRTS * reach)
            if (in_sight and distance <= reach) or waited[row] > PATIENCE:
                resting[row], waited[row], drift[row, 0], drift[row, 1] = True, 0.0, 0.0, 0.0
                refuge[row, 0], refuge[row, 1] = x, y
                continue

        push = SEPARATION * separation[row] * top
        wish_x, wish_y = wish_x + push * apart_x, wish_y + push * apart_y
        # It bears right of another flock that comes the other way, as that one does.
        veer = VEER * min(oncoming * (1 / CRAWL), top)
        wish_x, wish_y = wish_x - veer * along_y, wish_y + veer * along_x
        if mates:
            match, draw = ALIGNMENT * alignment[row], COHESION * cohesion[row] * top / (ranges[row] * mates)
            wish_x += match * (mean_vx / mates - vx) + draw * middle_x
            wish_y += match * (mean_vy / mates - vy) + draw * middle_y
        scale = min(top / max(math.sqrt(wish_x * wish_x + wish_y * wish_y), 1e-9), 1.0)
        drift[row, 0] += ease * (wish_x * scale - drift[row, 0])
        drift[row, 1] += ease * (wish_y * scale - drift[row, 1])
