"""A driver's longer view: which route to take, and how hard to try for a planned finishing time."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import (
    Car,
    Driver,
    DriverMode,
    PlannedOutcome,
    PlanStatus,
    Racer,
    RoadObstacle,
    Shortcuts,
)
from rabble.engine import Batch, InvalidValueError, NotFoundError, World
from rabble.engine.entities import EntityIds
from rabble.systems.racing._driving import LEAST_EFFORT
from rabble.systems.racing._timing import BEYOND, lap_times, times_to_go
from rabble.systems.racing.columns import Array, Drivers, Machines, Racers, fetch
from rabble.systems.racing.course import Course, course_of
from rabble.systems.racing.events import PlanImpossible
from rabble.systems.racing.race import Race, cars_among, race_of, race_time, track_of

TOLERANCE = 0.02  # of a planned time, within which the plan counts as kept
_INTERVAL = 0.25  # seconds between looks at the clock
_IN_HAND = 0.03  # the part of the time left by which a driver keeps ahead of its plan, against hold-ups
_MISTAKE_COST, _MISTAKE_IN_HAND = 0.8, 2.5  # seconds: the least that one costs, and what is set aside for it
_IN_HAND_FOR_TRAFFIC = 0.14  # and more at the start, dwindling to the finish, if there are others on the road
_TIGHT = 0.12  # with less than this part of its time to spare, a driver is let by
_SPURT = 1.1  # on its effort, to get past
_LEAST_PLANNED_EFFORT = 0.05


def _limits(course: Course) -> Array:
    return np.empty(2 * int(np.diff(course.starts, append=len(course.nodes)).max()) + BEYOND)


def choose_routes(world: World, course: Course, driven: Batch) -> None:
    wishes, routes = driven[Driver.shortcuts], np.zeros(len(driven), np.int32)
    if len(course.starts) > 1:
        times = np.empty((len(driven), len(course.starts)))
        lap_times(driven.rows, fetch(world, Machines), fetch(world, Drivers), course, _limits(course), times)
        routes = np.where(wishes == Shortcuts.IF_FASTER, times.argmin(axis=1), 0)
        routes[wishes == Shortcuts.ALWAYS] = len(course.starts) - 1
    driven[Driver.route] = routes


def _outlook(world: World, race: Race, course: Course, driven: Batch) -> tuple[Array, Array, Array]:
    """When each can next drive, the seconds that it needs at full effort, and its earliest finish."""
    rows, needed = driven.rows, np.empty(len(driven))
    racers, drivers = fetch(world, Racers), fetch(world, Drivers)
    if (undecided := drivers.route[rows] < 0).any():
        choose_routes(world, course, driven.where(undecided))
    times_to_go(rows, fetch(world, Machines), racers, drivers, course, race.laps, _limits(course), needed)
    time = race_time(world)
    will_jump = (
        world.present(PlannedOutcome)[rows] & world.array(PlannedOutcome.false_start)[rows] & (time < 0)
    )
    free_at = np.maximum(time, (racers.false_start[rows] | will_jump) * (race.penalty or 0.0))
    best = LEAST_EFFORT + (1 - LEAST_EFFORT) * drivers.skill[rows]
    return free_at, needed, free_at + needed / best + _MISTAKE_COST * _will_err(world, race, rows)


def _will_err(world: World, race: Race, rows: Array) -> Array:
    lap = world.array(PlannedOutcome.mistake_lap)[rows] * world.present(PlannedOutcome)[rows]
    to_come = (world.array(Racer.laps)[rows] < lap) & (lap <= race.laps)
    return np.asarray(to_come & ~world.array(PlannedOutcome.mistake_made)[rows])


def _meets_traffic(world: World, rows: Array) -> Array:
    ghost = world.array(Car.ghost)
    has_rivals = np.count_nonzero(~ghost[world.query(Car).rows]) > 1
    return np.asarray((~ghost[rows] & has_rivals) | bool(world.query(RoadObstacle)))


def earliest_finish(world: World, cars: EntityIds) -> NDArray[np.float64]:
    """When each driver could finish on an empty track, given its skill and its planned faults."""
    race, course = race_of(world, "earliest_finish"), course_of(track_of(world, "earliest_finish"))
    ids = cars_among(world, cars, "earliest_finish")
    if len(undriven := np.setdiff1d(ids, world.query(Driver).ids)):
        raise NotFoundError(f"earliest_finish: car {undriven[0]} has no Driver.")
    if not race.laps:
        raise InvalidValueError("earliest_finish: this race has no end. Give start_race some laps.")
    driven = world.batch(ids)
    routes = driven[Driver.route]
    earliest = _outlook(world, race, course, driven)[2]
    world.array(Driver.route)[driven.rows] = routes  # a question changes nothing
    earliest = np.where(driven[Racer.finished], driven[Racer.finish_time], earliest)
    return earliest[np.searchsorted(driven.ids, ids)]


def keep_to_plans(world: World, race: Race, course: Course) -> None:
    """Sets each effort to what would finish on time from here, so that a delay is made up gradually."""
    if not (planned := world.query(PlannedOutcome, Driver, Car, Racer)):
        return
    if (world.tick - race.start_tick) % max(1, world.ticks(_INTERVAL)):
        return
    is_timed = (planned[PlannedOutcome.finish_time] > 0) & ~planned[Racer.finished] & (race.laps > 0)
    world.array(PlannedOutcome.effort)[planned.rows[~is_timed]] = 1
    world.array(PlannedOutcome.hurrying)[planned.rows] = False
    if not (planned := planned.where(is_timed)):
        return
    free_at, needed, earliest = _outlook(world, race, course, planned)
    is_found = ~np.isnan(needed)
    planned, free_at, needed, earliest = (
        planned.where(is_found),
        *(each[is_found] for each in (free_at, needed, earliest)),
    )
    goal, rows = planned[PlannedOutcome.finish_time], planned.rows
    in_hand = _IN_HAND + _IN_HAND_FOR_TRAFFIC * _meets_traffic(world, rows) * (1 - free_at / goal).clip(0)
    left = (goal - free_at) * (1 - in_hand) - _MISTAKE_IN_HAND * _will_err(world, race, rows)
    spurt = np.where((world.array(Driver.mode)[rows] == DriverMode.OVERTAKING) & (left > 3), _SPURT, 1)
    effort = np.clip(spurt * needed / np.maximum(left, 1e-6), _LEAST_PLANNED_EFFORT, 1)
    # In the last moments the sums swing wildly and can change nothing, so it holds its pace to the line.
    is_open = (needed > 0.3) | (left > 1)
    world.array(PlannedOutcome.effort)[rows[is_open]] = effort[is_open]
    world.array(PlannedOutcome.earliest)[rows] = earliest

    status = world.array(PlannedOutcome.status)
    was_impossible = status[rows] == PlanStatus.IMPOSSIBLE
    is_impossible = earliest > goal * np.where(was_impossible, 1, 1 + TOLERANCE / 2)
    status[rows] = np.where(is_impossible, PlanStatus.IMPOSSIBLE, PlanStatus.ON_COURSE)
    is_tight = goal - earliest < _TIGHT * (goal - free_at)
    world.array(PlannedOutcome.hurrying)[rows] = is_tight & (earliest < goal * (1 + 2 * TOLERANCE))
    if (fresh := is_impossible & ~was_impossible).any():
        world.emit_many(PlanImpossible, car=planned.ids[fresh], planned=goal[fresh], earliest=earliest[fresh])


def judge_plans(world: World, finishers: Array) -> None:
    planned = world.batch(finishers).having(PlannedOutcome)
    if not planned:
        return
    goal, jumps = planned[PlannedOutcome.finish_time], planned[PlannedOutcome.false_start]
    errs = planned[PlannedOutcome.mistake_lap] > 0
    is_missed = (
        ((goal > 0) & (np.abs(planned[Racer.finish_time] - goal) > TOLERANCE * goal))
        | (jumps & ~planned[Racer.false_start])
        | (errs & ~planned[PlannedOutcome.mistake_made])
    )
    world.array(PlannedOutcome.status)[planned.rows] = np.where(is_missed, PlanStatus.MISSED, PlanStatus.KEPT)
