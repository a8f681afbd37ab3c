"""The race as a task for reinforcement learning."""

import functools
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Car, Driver, Pedals, Racer
from rabble.demos.race.art import art_plugin, follow
from rabble.engine import App, Batch, Column, Component, InvalidValueError, World, column
from rabble.lab.environments import Task
from rabble.systems.racing import (
    ROAD_SENSES,
    CarFinished,
    Race,
    generate_track,
    racing_plugin,
    sense_road,
    start_race,
)

TICK_RATE, TICKS_PER_STEP = 30, 3
SECONDS_A_LAP = 60  # before the episode is cut off; a good lap takes about half of that
MOST_CARS = 40
STRIDE = 10.0  # the cells of progress that earn 1
BUMP_COST = 0.5  # in cells, for each cell a second of an impact
VERGE_COST = 3.0  # in cells, for each second off the road
TIME_COST = 5.0  # in cells, for each second. Without it a slow lap would earn as much as a fast one

_track = functools.lru_cache(maxsize=128)(generate_track)


class Pupil(Component, requires=(Car,)):
    """A car that an agent drives. `fines` are in cells."""

    fines: Column[float] = column(0.0)


@dataclass
class Press:
    """A command: for each of these cars, its pedal from -1 (brake, then reverse) to 1, and its steering."""

    cars: NDArray[np.int64]
    controls: NDArray[np.float32]


def build(
    *, seed: int = 0, cars: int = 1, rivals: int = 0, laps: int = 1, tracks: Sequence[int] | None = None
) -> App:
    """`rivals` drive by rules, and start ahead of the `cars`. The seed picks one of `tracks`, or is one."""
    _check_settings(cars, rivals, laps, tracks)
    app = App(seed=seed, tick_rate=TICK_RATE)
    app.add_plugins(racing_plugin, art_plugin)
    app.add_command(Press, press)
    app.add_system(fine)
    app.add_system(retire)
    world = app.world
    pupils, others = world.spawn_batch(cars, Pupil()), world.spawn_batch(rivals, Driver())
    others[Driver.skill] = world.rng("skills").uniform(0.5, 1, rivals)
    order = np.concatenate([others.ids, world.rng("grid").permutation(pupils.ids)])
    track = seed if tracks is None else tracks[int(world.rng("track").integers(len(tracks)))]
    start_race(world, _track(track), order, laps=laps, countdown=0)
    follow(world, int(pupils.ids[0]))
    return app


def _check_settings(cars: object, rivals: object, laps: object, tracks: object) -> None:
    limits = {"cars": (cars, 1, MOST_CARS), "rivals": (rivals, 0, MOST_CARS), "laps": (laps, 1, 1000)}
    if tracks is not None:
        if not isinstance(tracks, list | tuple | range) or not tracks:
            raise InvalidValueError(f"Expected tracks to be a list or a range of seeds, got {tracks!r:.60}")
        limits |= {f"tracks[{place}]": (track, 0, 2**63) for place, track in enumerate(tracks)}
    for name, (value, least, most) in limits.items():
        if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
            raise InvalidValueError(
                f"Expected {name} to be a whole number from {least} to {most:,}, got {value!r:.60}"
            )


def press(world: World, command: Press) -> None:
    cars, controls = world.query(Pupil, Pedals), np.asarray(command.controls)
    if not np.array_equal(cars.ids, command.cars):  # some have finished
        ids, _, rows = np.intersect1d(cars.ids, command.cars, return_indices=True)
        cars, controls = world.batch(ids), controls[rows]
    cars[Pedals.throttle], cars[Pedals.steer] = controls.T


def fine(world: World, dt: float) -> None:
    cars = world.query(Pupil, Car, Racer)
    astray = ~cars[Racer.on_road]
    cars[Pupil.fines] += BUMP_COST * cars[Car.impact] + (TIME_COST + VERGE_COST * astray) * dt


def retire(world: World, dt: float) -> None:
    """A car that has finished is no longer an agent, so a driver takes it round, out of the others' way."""
    for finish in world.events(CarFinished):
        if not world.has(finish.car, Driver):
            world.add(finish.car, Driver())


def race(cars: int = 1, *, rivals: int = 0, laps: int = 1, tracks: Sequence[int] | None = None) -> Task:
    """`tracks` are the seeds of the circuits to choose from. Without them, each episode has a new one."""
    from gymnasium.spaces import Box

    _check_settings(cars, rivals, laps, tracks)
    seeds = None if tracks is None else [int(track) for track in tracks]
    return Task(
        name="race_v0",
        build=build,
        setup={"cars": int(cars), "rivals": int(rivals), "laps": int(laps), "tracks": seeds},
        agents=Pupil,
        max_agents=cars,
        observation_space=Box(-2, 2, (len(ROAD_SENSES),), np.float32),
        observe=sense_road,
        action_space=Box(-1, 1, (2,), np.float32),
        act=act,
        score=score,
        is_done=has_finished,
        report=report,
        ticks_per_step=TICKS_PER_STEP,
        max_steps=laps * SECONDS_A_LAP * TICK_RATE // TICKS_PER_STEP,
    )


def act(world: World, cars: Batch, actions: NDArray[np.float32]) -> None:
    world.send(Press(cars.ids, actions))


def score(world: World, cars: Batch) -> NDArray[np.floating[Any]]:
    return (cars[Racer.progress] - cars[Pupil.fines]) / STRIDE


def has_finished(world: World, cars: Batch) -> NDArray[np.bool_]:
    return cars[Racer.finished]


def report(world: World) -> dict[str, Any]:
    """Each value has a row for each agent. One that has not finished has the place 0 and the time inf."""
    cars, track = world.query(Pupil, Racer), world.resource(Race).track
    assert track is not None
    return {
        "laps": np.array(cars[Racer.progress] / track.length),
        "place": np.array(cars[Racer.place]),
        "time": np.array(cars[Racer.finish_time]),
    }
