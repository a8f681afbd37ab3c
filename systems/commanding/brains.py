"""Brains that obey a player's orders: one for any armed unit, and one for a tower."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import (
    Destination,
    Engagement,
    Faction,
    Footprint,
    Job,
    Labourer,
    OrderQueue,
    Position,
    Sight,
    Steering,
    SteerMode,
    Think,
    TokenHolder,
    Travel,
    Weapon,
)
from rabble.engine import NO_ENTITY, Batch, World
from rabble.systems.commanding.commands import Order
from rabble.systems.commanding.obeying import NEAR_ENOUGH, stand_easy
from rabble.systems.decision import State, StateMachine, Transition
from rabble.systems.fog import has_fog, is_visible
from rabble.systems.footprints import approach
from rabble.systems.footprints.covering import any_footprints
from rabble.systems.living import lives
from rabble.systems.navigation import move_to, stop
from rabble.systems.orders import pause_orders, resume_orders
from rabble.systems.orders.steps import finish
from rabble.systems.perception.plugin import see_only_footprints

Mask = NDArray[np.bool_]

AT_HAND = 1.5  # cells beyond its reach, within which a unit that has given up a chase still fights
_IN_FRONT = 0.6  # the same for the very one that it gave up on
GAIN = 1.0  # a chase must bring it this much nearer within each `Engagement.patience`


def follow_orders(world: World, units: Batch) -> None:
    units[Weapon.target] = NO_ENTITY
    resume_orders(world, units)


def has_prey(world: World, units: Batch) -> Mask:
    """It knows of an enemy. That must be at hand if it is an idle worker, or has just given up a chase."""
    rows, array, present = units.rows, world.array, world.present
    targets = array(Sight.target).take(rows)
    known: Mask = targets != NO_ENTITY
    if not np.count_nonzero(known):
        return known
    keen = array(Engagement.resting_until).take(rows) <= world.tick
    idle = present(Labourer).take(rows) & (array(OrderQueue.tag).take(rows) == Order.GUARD.value)
    if np.count_nonzero(known & (idle | ~keen)):
        spurned = array(Engagement.spurned).take(rows)
        keen |= _have(world, targets, Footprint) & ~_have(world, spurned, Footprint)
        reach = array(Weapon.reach).take(rows) + array(Steering.radius).take(rows)
        reach += np.where(targets == spurned, _IN_FRONT, AT_HAND)
        known &= (keen & ~idle) | (array(Sight.distance).take(rows) < reach)
    return known


def _have(world: World, ids: NDArray[np.int64], kind: type) -> Mask:
    rows = world.rows(ids)
    return (rows >= 0) & world.present(kind).take(rows)


def look_past_the_spurned(world: World, dt: float) -> None:
    """Or a boat that lies off a harbour would hide the harbour from all who can't get at the boat."""
    if not any_footprints(world) or not (fighters := world.query(Engagement, Sight, Position, Think)):
        return
    rows, array = fighters.rows, world.array
    resting = (array(Engagement.resting_until).take(rows) > world.tick) & array(Think.due).take(rows)
    if np.count_nonzero(resting):
        fighters = fighters.where(resting & array(Sight.visible).take(rows))
        see_only_footprints(world, fighters.where(~has_prey(world, fighters)))


def begin_chase(world: World, units: Batch) -> None:
    units[Engagement.nearest], units[Engagement.gained_tick] = np.inf, world.tick
    close_in(world, units)


def close_in(world: World, units: Batch) -> None:
    """Naming a target is also what asks for its token."""
    rows, array = units.rows, world.array
    targets, distances = array(Sight.target).take(rows), array(Sight.distance).take(rows)
    gained = distances < array(Engagement.nearest).take(rows) - GAIN
    array(Engagement.nearest)[rows[gained]] = distances[gained]
    array(Engagement.gained_tick)[rows[gained]] = world.tick
    late = (world.tick - array(Engagement.gained_tick).take(rows)) * world.dt
    # A way round that leads out of sight would else be tried again each time that it came back.
    astray = ~array(Sight.visible).take(rows) & (distances > array(Engagement.nearest).take(rows) + GAIN / 2)
    if np.count_nonzero(vain := astray | (late > array(Engagement.patience).take(rows))):
        array(Engagement.spurned)[rows[vain]] = targets[vain]
        rest = array(Engagement.rest).take(rows[vain]) / world.dt
        array(Engagement.resting_until)[rows[vain]] = world.tick + rest.astype(np.int64)
    # A blow that is under way keeps its target: a change would waste it.
    striking = array(Weapon.striking).take(rows)
    array(Weapon.target)[rows] = np.where(striking == NO_ENTITY, targets, striking)
    blocks = _have(world, targets, Footprint)
    if np.count_nonzero(blocks):
        approach(world, units.where(blocks), targets[blocks], gap=0.0)
    if chasers := units.where(~blocks & (targets != NO_ENTITY)):
        move_to(world, chasers, chasers[Sight.last_seen], within=chasers[Steering.radius])


def can_strike(world: World, units: Batch) -> Mask:
    rows, array = units.rows, world.array
    has_turn = ~world.present(TokenHolder).take(rows) | (array(TokenHolder.held_for).take(rows) != NO_ENTITY)
    able: Mask = array(Weapon.in_reach).take(rows) & has_turn
    return able


def should_move_on(world: World, units: Batch) -> Mask:
    return ~can_strike(world, units) | (_has_better_target(world, units) & has_prey(world, units))


def should_strike(world: World, units: Batch) -> Mask:
    return ~should_move_on(world, units)


def _has_better_target(world: World, units: Batch) -> Mask:
    """It is at a building that does no harm, and sees something else."""
    pairs = np.concatenate([world.array(each).take(units.rows) for each in (Weapon.target, Sight.target)])
    rows = world.rows(pairs)
    harmless = (rows >= 0) & world.present(Footprint).take(rows) & ~world.present(Weapon).take(rows)
    better: Mask = harmless[: len(units)] & (~harmless & (rows >= 0))[len(units) :]
    return better


def stand_firm(world: World, units: Batch) -> None:
    """Those who shoot make way, or they would wall off the ranks behind them."""
    stop(world, units)
    units[Steering.mode] = np.where(units[Weapon.projectile_speed] > 0, SteerMode.IDLE, SteerMode.HOLD)


def watch_nearest(world: World, units: Batch) -> None:
    if others := units.where(~can_strike(world, units) | _has_better_target(world, units)):
        others[Weapon.target] = others[Sight.target]


def free_to_advance(world: World, units: Batch) -> Mask:
    has_order: Mask = units[OrderQueue.tag] >= Order.ATTACK_MOVE.value
    return has_no_prey(world, units) & has_order


def has_no_prey(world: World, units: Batch) -> Mask:
    return ~has_prey(world, units)


def has_no_order(world: World, units: Batch) -> Mask:
    """As after `MoveTo` or `Stop`, which tell no brain."""
    rows, array = units.rows, world.array
    idle: Mask = array(OrderQueue.tag).take(rows) == Order.GUARD.value
    free: Mask = idle & (array(Destination.status).take(rows) != Travel.MOVING.value)
    return free


def has_job(world: World, units: Batch) -> Mask:
    rows = units.rows
    busy: Mask = world.present(Labourer).take(rows) & (world.array(Labourer.job).take(rows) != Job.NONE.value)
    return busy


def has_no_job(world: World, units: Batch) -> Mask:
    return ~has_job(world, units)


def stand_guard(world: World, units: Batch) -> None:
    """A new worker starts in this state, and may have a job already."""
    stand_easy(world, units.where(has_no_job(world, units)))


def has_quarry(world: World, units: Batch) -> Mask:
    return np.equal(units[OrderQueue.tag], Order.ATTACK.value)


def begin_hunt(world: World, units: Batch) -> None:
    pause_orders(world, units)
    hunt(world, units)


def hunt(world: World, units: Batch) -> None:
    """The order itself would only follow the quarry, so it stays paused, and is ended from here."""
    units = units.where(has_quarry(world, units))
    quarry = units[OrderQueue.leader]
    rows = world.rows(quarry)
    exists = lives(world, quarry) & world.present(Position).take(rows)
    hidden = exists & ~world.present(Footprint).take(rows) & _in_fog(world, units, rows)
    known = exists & ~hidden
    striking = known & (units[Weapon.target] == quarry) & units[Weapon.in_reach]
    units[Weapon.target] = np.where(known, quarry, NO_ENTITY)
    units.where(known)[OrderQueue.point] = world.array(Position.xy).take(rows[known], 0)
    if there := units.where(striking):
        stand_firm(world, there)
    if chasers := units.where(known & ~striking):
        approach(world, chasers, quarry[known & ~striking], gap=0.0)
    over = ~exists
    if np.count_nonzero(hidden):
        # They look where they last saw it, and no further.
        sent = (units[Destination.goal] == units[OrderQueue.point]).all(axis=1)
        searchers = units.where(hidden & ~sent)
        move_to(world, searchers, searchers[OrderQueue.point], within=NEAR_ENOUGH)
        over |= hidden & sent & (units[Destination.status] != Travel.MOVING.value)
    if np.count_nonzero(over):
        finish(world, units.where(over).rows)


def _in_fog(world: World, units: Batch, quarry_rows: NDArray[np.int64]) -> Mask:
    hidden = np.zeros(len(units), np.bool_)
    if has_fog(world) and world.grid is not None:
        sides, places = units[Faction.name], world.array(Position.xy).take(quarry_rows, 0)
        for side in filter(None, dict.fromkeys(sides.tolist())):
            hidden[sides == side] = ~is_visible(world, side, places[sides == side])
    return hidden


_HUNT = Transition("hunt", on="attack-move", when=has_quarry)
_ADVANCE = Transition("advance", on="attack-move")
_ENGAGE = Transition("charge", when=has_prey)
_STAND_DOWN = Transition("guard", when=has_no_order)

FIGHTER = StateMachine(
    "obedient fighter",
    State("guard", enter=stand_guard, transitions=[_ADVANCE, Transition("work", when=has_job), _ENGAGE]),
    State("work", transitions=[_ADVANCE, Transition("march", when=has_no_job)]),  # the economy has charge
    State("march", enter=follow_orders, transitions=[_ADVANCE, _STAND_DOWN]),
    State("advance", enter=follow_orders, transitions=[_ADVANCE, _ENGAGE]),
    State("hold", enter=follow_orders, update=watch_nearest, transitions=[_ADVANCE, _STAND_DOWN]),
    State("hunt", enter=begin_hunt, update=hunt, transitions=[_ADVANCE, _STAND_DOWN]),
    State(
        "charge",
        enter=begin_chase,
        update=close_in,
        transitions=[
            Transition("fight", when=should_strike),
            Transition("advance", when=free_to_advance),
            Transition("guard", when=has_no_prey),
        ],
    ),
    State("fight", enter=stand_firm, transitions=[Transition("charge", when=should_move_on)]),
    transitions=[
        Transition("march", on="move"),
        Transition("work", on="halt", when=has_job),
        Transition("guard", on="halt"),
        Transition("hold", on="hold"),
        _HUNT,
    ],
    blackboard=Engagement,
)

TOWER = StateMachine("obedient tower", State("watch", update=watch_nearest))
