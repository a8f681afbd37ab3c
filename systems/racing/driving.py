"""The system of the rule-based drivers."""

import numpy as np

from rabble.components import Car, Driver, Facing, Pedals, PlannedOutcome, Position, Racer, RoadObstacle
from rabble.engine import Batch, World
from rabble.systems.racing._driving import MISTAKE, NEEDS_ROUTE, drive
from rabble.systems.racing._traffic import ADVICE, MOST_SEEN, SEEN, advise
from rabble.systems.racing.columns import Bodies, Discs, Drivers, Machines, Plans, Racers, fetch
from rabble.systems.racing.course import course_of
from rabble.systems.racing.events import MistakeMade
from rabble.systems.racing.planning import choose_routes, keep_to_plans
from rabble.systems.racing.race import Race
from rabble.systems.racing.tracks import Track

_NO_ADVICE = np.empty(0, ADVICE)
_RETHINK = 5.0  # seconds between looks at the routes, which an edit to the car or driver may have changed


def drive_cars(world: World, dt: float) -> None:
    race = world.resource(Race)
    if race.track is None or not (driven := world.query(Driver, Car, Pedals, Racer, Position, Facing)):
        return
    course, rows, ticks = course_of(race.track), driven.rows, world.tick - race.start_tick
    if len(course.starts) > 1 and ticks % max(1, world.ticks(_RETHINK)) == 0:
        choose_routes(world, course, driven)
    keep_to_plans(world, race, course)
    bodies, machines = fetch(world, Bodies), fetch(world, Machines)
    racers, drivers = fetch(world, Racers), fetch(world, Drivers)

    cars, obstacles = world.query(Car, Racer, Position, Facing), world.query(RoadObstacle, Position)
    advice = _NO_ADVICE
    if obstacles or (len(cars) > 1 and not bodies.ghost[rows].all()):
        _find_obstacles(world, race.track, obstacles)
        advice = np.empty(len(rows), ADVICE)
        chains = np.empty(len(cars) + len(obstacles) + int(course.length) + 1, np.int32)
        columns = bodies, machines, racers, drivers, fetch(world, Discs)
        hurrying = world.present(PlannedOutcome) & world.array(PlannedOutcome.hurrying)
        advise(
            rows,
            cars.rows,
            obstacles.rows,
            *columns,
            hurrying,
            course,
            chains,
            np.empty(MOST_SEEN, SEEN),
            advice,
        )

    time, news = ticks * dt, np.empty(len(rows), np.uint8)
    plans, are_held = (world.present(PlannedOutcome), fetch(world, Plans)), time < (race.penalty or 0)
    told = drive(
        rows,
        world.row_ids,
        bodies,
        machines,
        racers,
        drivers,
        *plans,
        course,
        advice,
        time,
        are_held,
        dt,
        news,
    )
    if told & NEEDS_ROUTE:
        choose_routes(world, course, driven.where(news & NEEDS_ROUTE > 0))
    if told & MISTAKE:
        erring = driven.where(news & MISTAKE > 0)
        world.emit_many(MistakeMade, car=erring.ids, lap=erring[Racer.laps] + 1)


def _find_obstacles(world: World, track: Track, obstacles: Batch) -> None:
    if not obstacles:
        return
    rows = obstacles.rows
    progress, found_at = world.array(RoadObstacle.progress), world.array(RoadObstacle.found_at)
    xy = world.array(Position.xy).take(rows, 0)
    if (stale := (xy != found_at.take(rows, 0)).any(axis=1) | (progress.take(rows) < 0)).any():
        progress[rows[stale]], found_at[rows[stale]] = track.locate(xy[stale]).progress, xy[stale]
