"""Attackers flow round a target. A brain names the target, and a system shares out the places."""

import numpy as np
from numpy.typing import ArrayLike

from rabble.components import Destination, Faction, Place, Position, Steering, SteerMode, Surrounding
from rabble.engine import NO_ENTITY, Batch, Entity, World
from rabble.engine.batch import checked_values
from rabble.engine.rows import Rows
from rabble.systems.living import living
from rabble.systems.movement import Movements, body_grid
from rabble.systems.orders.book import Mask, OrderBook
from rabble.systems.orders.giving import checked_rows
from rabble.systems.orders.steps import as_complex, rest, review_ticks, send, taken_over

RING_GAP = 0.1
_UNSEEN = 2**20  # more empty places than any ring has
_NO_WALLS = np.zeros((0, 0), np.bool_)
_NO_WALLS.setflags(write=False)  # as a grid's are, so that one kernel serves both


def surround(world: World, units: Batch, targets: Entity | ArrayLike, gap: ArrayLike = RING_GAP) -> None:
    """Send `units` into free places round one target, or one each, `gap` from its edge.

    It lasts, and calling it again with the same target disturbs nothing. `NO_ENTITY` ends it.
    """
    rows = checked_rows(world, units, "surround")
    wanted = np.broadcast_to(checked_values(world, Surrounding.target, targets, units.ids), len(rows))
    gap = checked_values(world, Surrounding.gap, gap, units.ids)
    world.resource(OrderBook)  # raises without the plugin
    if lacking := units.where(~world.present(Surrounding).take(rows)):
        world.add(lacking, Surrounding())
        rows = units.rows
    target = world.array(Surrounding.target)
    world.array(Surrounding.gap)[rows] = gap
    before, lapsed = target.take(rows), taken_over(world, rows, Surrounding.sent_to)
    if not np.count_nonzero(changed := lapsed | (before != wanted)):
        return
    others = world.rows(wanted)
    valid = changed & _can_be_surrounded(world, rows, others)
    if np.count_nonzero(ending := changed & ~valid):
        _stand_down(world, rows[ending & ~lapsed & (before != NO_ENTITY)])
        _release(world, rows[ending & (before != NO_ENTITY)])
    rows, others = rows[valid], others[valid]
    target[rows], world.array(Surrounding.place)[rows] = wanted[valid], int(Place.WAITING)
    world.array(Surrounding.thwarted)[rows] = world.array(Surrounding.in_vain)[rows] = 0
    world.array(Surrounding.vacant)[rows] = _UNSEEN
    radius = world.array(Steering.radius)
    near = 3 * radius.take(rows) + radius.take(others) * world.present(Steering).take(others)
    send(world, rows, as_complex(world, Position.xy).take(others), near, Surrounding.sent_to)


def share_places(world: World, dt: float) -> None:
    period = review_ticks(world)
    if (world.tick + 1) % period or not (units := world.query(Surrounding, Steering, Destination, Position)):
        return
    target = world.array(Surrounding.target)
    rows = units.rows[target.take(units.rows) != NO_ENTITY]
    if not len(rows):
        return
    others, lapsed = world.rows(target.take(rows)), taken_over(world, rows, Surrounding.sent_to)
    if np.count_nonzero(ending := lapsed | ~_can_be_surrounded(world, rows, others)):
        _stand_down(world, rows[ending & ~lapsed])
        _release(world, rows[ending])
        rows = rows[~ending]
    for movement, members in world.resource(Movements).split(world, rows) if len(rows) else ():
        _share(world, members, _NO_WALLS if world.grid is None else body_grid(world.grid, movement).walls)


def _share(world: World, rows: Rows, walls: Mask) -> None:
    from rabble.systems.orders import places  # a game without it defines no kernel

    array = world.array
    others = world.rows(array(Surrounding.target).take(rows))
    radius, gap = array(Steering.radius), array(Surrounding.gap)
    order = np.lexsort((gap.take(rows), -radius.take(rows), others))  # ties stay in the order of ids
    moves, goals = np.zeros(len(rows), np.int8), np.zeros(len(rows), np.complex64)
    within = np.zeros(len(rows), np.float32)
    factions = np.where(world.present(Faction), array(Faction.name), -1).astype(np.int32)
    places.assign(
        order, rows, others, living(world, Steering, Position).rows, world.present(Steering), factions, walls,
        as_complex(world, Position.xy), as_complex(world, Steering.velocity), radius,
        array(Steering.max_speed), array(Steering.mode), array(Steering.pace), array(Steering.strain),
        array(Steering.thwarted), array(Destination.status), as_complex(world, Surrounding.sent_to), gap,
        array(Surrounding.place), array(Surrounding.bearing), array(Surrounding.thwarted),
        array(Surrounding.vacant), array(Surrounding.in_vain), world.dt * review_ticks(world),
        moves, goals, within,
    )  # fmt: skip
    going = moves == places.GO
    send(world, rows[going], goals[going], within[going], Surrounding.sent_to)
    for move, mode in ((places.STAND, SteerMode.HOLD), (places.WAIT, SteerMode.IDLE)):
        if np.count_nonzero(resting := moves == move):
            rest(world, rows[resting], goals[resting], mode, Surrounding.sent_to)


def _can_be_surrounded(world: World, rows: Rows, others: Rows) -> Mask:
    return (others >= 0) & np.not_equal(others, rows) & world.present(Position).take(others)


def _stand_down(world: World, rows: Rows) -> None:
    rest(world, rows, as_complex(world, Position.xy).take(rows), SteerMode.IDLE, Surrounding.sent_to)


def _release(world: World, rows: Rows) -> None:
    world.array(Surrounding.target)[rows] = NO_ENTITY
    world.array(Surrounding.place)[rows] = int(Place.NONE)
    world.array(Steering.pace)[rows] = 1
