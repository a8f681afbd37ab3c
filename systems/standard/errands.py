"""What every action that moves a unit shares: giving orders, noticing that it is stuck, and cleaning up."""

import math
from collections.abc import Iterable

import numpy as np

from rabble.components import Destination, Errand, Steering, Travel
from rabble.engine import Batch, World
from rabble.systems.callbacks import Effect, Mask, Question
from rabble.systems.decision import Node
from rabble.systems.navigation import move_to, stop
from rabble.systems.standard import details
from rabble.systems.standard.checks import check_pace
from rabble.systems.standard.entries import FAILURE, RUNNING, SUCCESS, Answers, Run, lasting
from rabble.systems.standard.places import Floats, Places, close_to, lengths, positions

WITHIN = 0.5
_DRIFT = 0.05  # a goal that has moved less is not worth a new order
_GAIN = 0.25  # cells nearer than ever before, which count as progress
_HELD_UP, _STANDING = 0.5, 0.05  # a strain, and a share of top speed
_NUDGED = 1.0  # how far a unit may be pushed from where it arrived, and still be there
_IDLE, _MOVING, _ARRIVED, _BLOCKED = map(int, Travel)
_OUTCOMES = np.array([RUNNING, RUNNING, SUCCESS, FAILURE])  # of each Travel


def errand(
    name: str,
    pace: float,
    run: Run,
    needs: Iterable[type] = (),
    *,
    start: Effect | None = None,
    end: Effect | None = None,
    can: Question | None = None,
    done: Question | None = None,
    trouble: details.Detail | None = None,
) -> Node:
    """A lasting action that has charge of the unit's journey and pace. `run` also gives the first order."""
    check_pace(name, pace)

    def begin(world: World, units: Batch) -> None:
        _release(world, units)
        array, rows = world.array, units.rows
        array(Errand.pace_before)[rows] = before = array(Steering.pace).take(rows)
        array(Errand.pace)[rows] = array(Steering.pace)[rows] = before * pace
        array(Errand.active)[rows] = True
        for column in (Errand.pausing, Errand.misses, Errand.tried, Errand.whom, Errand.end_tick):
            array(column)[rows] = 0
        stop(world, units)
        _start_afresh(world, units)
        if start:
            start(world, units)

    def set_out(world: World, units: Batch) -> None:
        begin(world, units)
        run(world, units)

    def step(world: World, units: Batch) -> Answers:
        # Another action beside this one may have ended, or a reload may have put this in its place.
        if dropped := units.where(~units[Errand.active]):
            begin(world, dropped)
        return run(world, units)

    def finish(world: World, units: Batch) -> None:
        _release(world, units.having(Errand, Steering, Destination))
        if end:
            end(world, units)

    why = details.first_of(details.journey, trouble)
    return lasting(name, step, set_out, finish, (Errand, Steering, *needs), can=can, done=done, trouble=why)


def _release(world: World, units: Batch) -> None:
    array = world.array
    if units := units.where(array(Errand.active).take(units.rows)):
        rows = units.rows
        _stand(world, units)
        paced = rows[array(Steering.pace).take(rows) == array(Errand.pace).take(rows)]
        array(Steering.pace)[paced] = array(Errand.pace_before).take(paced)
        array(Errand.active)[rows] = False


def _is_ours(world: World, units: Batch) -> Mask:
    array, rows = world.array, units.rows
    same = array(Destination.goal).take(rows, 0) == array(Errand.goal).take(rows, 0)
    ours: Mask = array(Destination.within).take(rows) == array(Errand.within).take(rows)
    ours &= same[:, 0] & same[:, 1]
    return ours


def _stand(world: World, units: Batch) -> None:
    """One that has arrived stays so, as that is what a group packs round."""
    status = world.array(Destination.status).take(units.rows)
    if walking := units.where(((status == _MOVING) | (status == _BLOCKED)) & _is_ours(world, units)):
        stop(world, walking)


def arrive(world: World, units: Batch) -> None:
    """End the journey as a success, though navigation would have gone a little further."""
    if units:
        units = units.where(_is_ours(world, units))
        _stand(world, units)
        world.array(Destination.status)[units.rows] = _ARRIVED


def _start_afresh(world: World, units: Batch) -> None:
    array, rows = world.array, units.rows
    array(Errand.nearest)[rows], array(Errand.wasted)[rows] = math.inf, 0
    array(Errand.checked_tick)[rows] = world.tick


def rest(world: World, units: Batch) -> None:
    """Stand still on purpose, which is not being stuck."""
    if units:
        _stand(world, units)
        _start_afresh(world, units)


def pause(world: World, units: Batch, seconds: Floats | float) -> None:
    rest(world, units)
    units[Errand.pausing] = True
    units[Errand.resume_tick] = world.tick + np.floor(np.asarray(seconds) / world.dt + 0.5)


def resuming(world: World, units: Batch) -> Batch:
    """Those whose pause is over."""
    return units.where(units[Errand.pausing] & (units[Errand.resume_tick] <= world.tick))


def set_off(world: World, units: Batch, goals: Floats, within: Floats | float = WITHIN) -> None:
    """Begin a new leg."""
    _start_afresh(world, units)
    world.array(Errand.pausing)[units.rows] = False
    _order(world, units, goals, within)


def _order(world: World, units: Batch, goals: Floats, within: Floats | float) -> None:
    move_to(world, units, goals, within)
    world.array(Errand.goal)[units.rows], world.array(Errand.within)[units.rows] = goals, within


def walk_on(world: World, units: Batch) -> Answers:
    """How the leg stands. It is RUNNING in a pause."""
    answers = np.full(len(units), RUNNING)
    going = ~units[Errand.pausing]
    if walkers := units.where(going):
        answers[going] = follow(world, walkers, walkers[Errand.goal], walkers[Errand.within])
    return answers


def follow(
    world: World, units: Batch, goals: Floats, within: Floats | float, insist: Mask | bool = False
) -> Answers:
    """Keep to goals that may move. Those that `insist` set out again if they arrive, and never succeed."""
    array, rows, here = world.array, units.rows, positions(world, units)
    status = array(Destination.status).take(rows) * _is_ours(world, units)
    old, answers = array(Errand.goal).take(rows, 0), _OUTCOMES.take(status)
    distance = lengths(old - here)
    answers[_is_stuck(world, units, distance) & (answers == RUNNING)] = FAILURE
    moved = (lengths(goals - old) > _DRIFT) | (np.abs(within - array(Errand.within).take(rows)) > _DRIFT)
    again = (moved | (status == _IDLE) | (insist & (status == _ARRIVED))) & (answers != FAILURE)
    if np.count_nonzero(again):
        # Only its own steps count as progress, not the goal's.
        array(Errand.nearest)[rows[again]] += (lengths(goals - here) - distance)[again]
        _order(world, units.where(again), goals[again], np.broadcast_to(within, len(rows))[again])
        tired = array(Errand.wasted).take(rows) > array(Errand.patience).take(rows)
        answers[again] = np.where(tired, FAILURE, RUNNING)[again]
    if np.count_nonzero(there := answers == SUCCESS):
        array(Errand.arrived_at)[rows[there]] = here[there]
    return answers


def _is_stuck(world: World, units: Batch, distance: Floats) -> Mask:
    """A way round walls may lead away from the goal, so there only time spent held up is wasted."""
    array, rows = world.array, units.rows
    nearest = array(Errand.nearest).take(rows)
    gained = distance < nearest - _GAIN
    speed = lengths(array(Steering.velocity).take(rows, 0))
    in_vain = speed <= _STANDING * array(Steering.max_speed).take(rows) * array(Steering.pace).take(rows)
    in_vain |= array(Steering.strain).take(rows) > _HELD_UP
    if world.grid is None:
        in_vain |= array(Steering.movement).take(rows) == world.code("")
    seconds = (world.tick - array(Errand.checked_tick).take(rows)) * world.dt
    wasted = (array(Errand.wasted).take(rows) + seconds * in_vain) * ~gained
    array(Errand.nearest)[rows] = np.where(gained, distance, nearest)
    array(Errand.wasted)[rows], array(Errand.checked_tick)[rows] = wasted, world.tick
    stuck: Mask = wasted > array(Errand.patience).take(rows)
    return stuck


def is_there(world: World, units: Batch, places: Places, within: float) -> Mask:
    """Within reach of the place, or still in the group that has packed round it."""
    array, rows = world.array, units.rows
    packed: Mask = (array(Destination.status).take(rows) == _ARRIVED) & places.known
    if np.count_nonzero(packed):
        packed &= lengths(array(Destination.goal).take(rows, 0) - places.points) <= _DRIFT
        packed &= array(Destination.within).take(rows) <= places.bodies + within + _DRIFT
        packed &= lengths(array(Errand.arrived_at).take(rows, 0) - positions(world, units)) <= _NUDGED
    return packed | close_to(world, units, places, within)
