"""Recorded driving, for a network to imitate: what was sensed, and what the driver did about it."""

import difflib
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rabble.components import Car, Driver, Pedals
from rabble.demos.race.training_cases import FIRST_TRAINING_TRACK, SECONDS, STARTS, set_up
from rabble.demos.race.training_genomes import MIRRORED_OUTPUTS, MIRRORED_SENSES
from rabble.engine import App, Batch, InvalidValueError, NotFoundError, Phase, World
from rabble.systems.racing import ROAD_SENSES, racing_plugin, sense_road

RULES = "rules"
Table = NDArray[np.floating]

_CASES = 20
_GHOSTS = 3 * STARTS
_EVERY = 3  # ticks
_JOG = 0.35  # how hard the teacher's wheel is pulled about
_FEWEST = 150  # ticks
_COPIES = 4
# For a sense: how far it is put wrong, and the pedal and steering that answer each unit of that.
_ERRORS = {"speed": (0.12, (-4.0, 0.0)), "offset": (0.5, (0.0, -0.6)), "heading": (0.35, (0.0, -1.5))}


def lessons(teachers: Iterable[str | os.PathLike[str]], seed: int = 0) -> tuple[Table, Table]:
    """A teacher is "rules", or the path of a replay. Each case comes with its mirror image."""
    pairs = [
        pair for each in teachers for pair in (_of_rules(seed) if each == RULES else _of_a_player(each, seed))
    ]
    senses, outputs = map(np.concatenate, zip(*pairs, strict=True))
    senses = np.concatenate([senses, senses * MIRRORED_SENSES])
    return senses, np.concatenate([outputs, outputs * MIRRORED_OUTPUTS])


def _outputs(cars: Batch) -> Table:
    return np.column_stack([np.maximum(cars[Pedals.throttle] - cars[Pedals.brake], -1), cars[Pedals.steer]])


def _of_rules(seed: int) -> list[tuple[Table, Table]]:
    """The teacher's wheel is jogged, or it would never show how to put an error right."""
    rng, pairs, jog = np.random.default_rng(seed), [], np.zeros(_GHOSTS)

    def watch(world: World, dt: float) -> None:
        cars = world.query(Driver)
        if world.tick % _EVERY == 0:
            forwards = cars.where(cars[Pedals.throttle] >= 0)  # backing out is not the network's job
            pairs.append((sense_road(world, forwards), _outputs(forwards)))
        if world.tick % 10 == 0:
            jog[:] = rng.normal(0, _JOG, _GHOSTS)
        cars[Pedals.steer] = np.clip(cars[Pedals.steer] + jog, -1, 1)

    for case in rng.integers(FIRST_TRAINING_TRACK, 2**31, _CASES).tolist():
        with App() as app:
            app.add_plugins(racing_plugin)
            app.add_system(watch, phase=Phase.DECISION, after="drivers")
            set_up(app.world, app.world.spawn_batch(_GHOSTS, Car(ghost=True), Driver()), case)
            app.step(app.world.ticks(SECONDS))
    return list(pairs)


def _of_a_player(replay: str | os.PathLike[str], seed: int) -> list[tuple[Table, Table]]:
    from rabble.demos.race.recorded import player_ticks

    if difflib.get_close_matches(os.fspath(replay).lower(), [RULES]) and not Path(replay).exists():
        raise NotFoundError(f"There is no replay {replay} to imitate. Did you mean {RULES!r}?")
    senses, outputs = [], []
    for world, car in player_ticks(replay):
        senses.append(sense_road(world, car))
        outputs.append(_outputs(car))
    if len(senses) < _FEWEST:
        raise InvalidValueError(
            f"{replay} has {len(senses)} ticks of the player's driving. Record a few laps to learn from."
        )
    # A tick's pedals answer what was sensed before it.
    return [_with_errors(np.concatenate(senses[:-1]), np.concatenate(outputs[1:]), seed)]


def _with_errors(senses: Table, outputs: Table, seed: int) -> tuple[Table, Table]:
    """A good lap shows no recoveries, so add copies in which the car is astray and the pedals put that right.

    Spin and drift are hidden: they follow from the steering, and a network would only echo them.
    """
    rng = np.random.default_rng(seed)
    senses, outputs = np.tile(senses, (_COPIES, 1)), np.tile(outputs, (_COPIES, 1))
    for name, (spread, correction) in _ERRORS.items():
        error = rng.normal(0, spread, len(senses))
        senses[:, ROAD_SENSES.index(name)] += error
        outputs += error[:, None] * correction
    senses[:, [ROAD_SENSES.index("spin"), ROAD_SENSES.index("drift")]] = 0
    return senses, np.clip(outputs, -1, 1)
