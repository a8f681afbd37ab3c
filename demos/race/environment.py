"""The race as a task for reinforcement learning."""

import functools
import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Car, Driver, Pedals, Racer
from rabble.engine import App, Batch, Column, Component, InvalidValueError, Phase, World, column
from rabble.lab.environments import Task
from rabble.systems.racing import ROAD_SENSES, Race, generate_track, racing_plugin, sense_road, start_race

TICK_RATE, TICKS_PER_STEP = 30, 3
SECONDS_A_LAP = 60  # before the episode is cut off; a good lap takes about half of that
MOST_CARS = 40
STRIDE = 10.0  # the cells of progress that earn 1
BUMP_COST = 0.5  # in cells, for each cell a second of an impact
VERGE_COST = 3.0  # in cells, for each second off the road

_track = functools.lru_cache(maxsize=32)(generate_track)


class Pupil(Component, requires=(Car,)):
    """A car that an agent drives. `fines` are in cells."""

    fines: Column[float] = column(0.0)


@dataclass
class Press:
    """A command: for each of these cars, its pedal from -1 (brake, then reverse) to 1, and its steering."""

    cars: NDArray[np.int64]
    controls: NDArray[np.float32]


def build(*, seed: int = 0, cars: int = 1, rivals: int = 0, laps: int = 1, track: int | None = None) -> App:
    """`rivals` drive by rules, and start ahead of the `cars`. With no `track`, the seed picks one."""
    _check_settings(cars, rivals, laps, track)
    app = App(seed=seed, tick_rate=TICK_RATE)
    app.add_plugins(racing_plugin)
    app.add_command(Press, press)
    app.add_system(fine, phase=Phase.UPDATE)
    world = app.world
    pupils, others = world.spawn_batch(cars, Pupil()), world.spawn_batch(rivals, Driver())
    others[Driver.skill] = world.rng("skills").uniform(0.5, 1, rivals)
    order = np.concatenate([others.ids, world.rng("grid").permutation(pupils.ids)])
    start_race(world, _track(seed if track is None else track), order, laps=laps, countdown=0)
    return app


def _check_settings(cars: object, rivals: object, laps: object, track: object) -> None:
    limits = {"cars": (cars, 1, MOST_CARS), "rivals": (rivals, 0, MOST_CARS), "laps": (laps, 1, 1000)}
    if track is not None:
        limits["track"] = track, 0, 2**63
    for name, (value, least, most) in limits.items():
        if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
            raise InvalidValueError(
                f"Expected {name} to be a whole number from {least} to {most:,}, got {value!r:.60}"
            )


def press(world: World, command: Press) -> None:
    cars = world.batch(command.cars).having(Pupil)
    order = np.argsort(command.cars)
    rows = order[np.searchsorted(command.cars, cars.ids, sorter=order)]
    cars[Pedals.throttle], cars[Pedals.steer] = np.asarray(command.controls)[rows].T


def fine(world: World, dt: float) -> None:
    cars = world.query(Pupil, Car, Racer)
    cars[Pupil.fines] += BUMP_COST * cars[Car.impact] + VERGE_COST * dt * ~cars[Racer.on_road]


def race(cars: int = 1, *, rivals: int = 0, laps: int = 1, track: int | None = None) -> Task:
    """`track` is the seed of one circuit for all episodes. Without it, each has a new one."""
    from gymnasium.spaces import Box

    _check_settings(cars, rivals, laps, track)
    counts = {"cars": cars, "rivals": rivals, "laps": laps, "track": track}
    return Task(
        name="race_v0",
        build=build,
        setup={name: int(value) for name, value in counts.items() if value is not None},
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
