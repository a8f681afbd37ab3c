"""The system of the drivers that are neural networks."""

import functools
import math

import numpy as np

from rabble.components import Car, Facing, NeuralDriver, Pedals, Position, Racer
from rabble.engine import Batch, InvalidValueError, World
from rabble.engine.errors import suggest
from rabble.engine.kernels import lean_kernel
from rabble.engine.kinds import Array
from rabble.systems.neural import Network, Population, get_network
from rabble.systems.racing.race import Race, race_time
from rabble.systems.racing.senses import ROAD_SENSES, senses_at, survey_of, track_rows

_PATIENCE, _REVERSING = 1.0, 1.1  # seconds
_STILL = 1.5


def drive_by_networks(world: World, dt: float) -> None:
    race = world.resource(Race)
    if race.track is None or not (cars := world.query(NeuralDriver, Car, Pedals, Racer, Position, Facing)):
        return
    track, rows = race.track, cars.rows
    places, time = track_rows(world, track, rows), race_time(world)
    if track.routes > 1:
        wanted = world.array(NeuralDriver.shortcuts).take(rows)
        places = world.array(Racer.row)[rows] = survey_of(track).rerouted[wanted, places]
    senses = senses_at(world, track, rows, places)
    waiting = world.array(Racer.false_start).take(rows)
    if not 0 <= time < (race.penalty or 0):
        waiting[:] = time < 0
    pedals = world.array(Pedals.throttle), world.array(Pedals.brake), world.array(Pedals.steer)
    motion = world.array(Car.speed), world.array(NeuralDriver.stuck_for)
    _press(
        rows,
        _outputs(world, cars, senses),
        senses[:, ROAD_SENSES.index("heading")],
        waiting,
        *motion,
        *pedals,
        dt,
    )


def _outputs(world: World, cars: Batch, senses: Array) -> Array:
    codes, members = (
        world.array(NeuralDriver.network).take(cars.rows),
        world.array(NeuralDriver.member).take(cars.rows),
    )
    if codes.min() == codes.max():
        return _asked(world, world.names[codes[0]], senses, members)
    outputs = np.empty((len(cars), 2), np.float32)
    for code in np.unique(codes).tolist():
        theirs = codes == code
        outputs[theirs] = _asked(world, world.names[code], senses[theirs], members[theirs])
    return outputs


def _asked(world: World, name: str, senses: Array, members: Array) -> Array:
    network = get_network(world, name)
    if columns := _columns(name, network.sizes, network.input_names, network.output_names):
        senses = senses.take(columns, axis=1)
    outputs = network(senses, members) if isinstance(network, Population) else network(senses)
    return outputs.take((1, 0), axis=1) if network.output_names[:1] == ("steer",) else outputs


def check_driver(network: Network | Population, name: str = "driver") -> None:
    """Raise unless this network can drive. `name` is what the error calls it."""
    _columns(name, network.sizes, network.input_names, network.output_names)


@functools.lru_cache(maxsize=64)
def _columns(
    name: str, sizes: tuple[int, ...], inputs: tuple[str, ...], outputs: tuple[str, ...]
) -> tuple[int, ...]:
    """The senses that a network takes, unless it takes them all as they come."""
    place = f"The network {name!r:.200} cannot drive"
    if sizes[-1] != 2:
        raise InvalidValueError(f"{place}: it has {sizes[-1]} outputs, and a driver has 2, pedal and steer.")
    if outputs and "steer" not in outputs:
        raise InvalidValueError(
            f"{place}: its outputs are named {outputs!r:.100}. Name the one that steers 'steer'."
        )
    if not inputs and sizes[0] != len(ROAD_SENSES):
        raise InvalidValueError(
            f"{place}: it has {sizes[0]} inputs. Give it all {len(ROAD_SENSES)} of ROAD_SENSES, "
            "or choose some by its input_names."
        )
    for sense in inputs:
        if sense not in ROAD_SENSES:
            raise InvalidValueError(
                f"{place}: there is no sense {sense!r:.60}. {suggest(sense, ROAD_SENSES)}"
            )
    return () if inputs == ROAD_SENSES else tuple(map(ROAD_SENSES.index, inputs))


@lean_kernel
def _press(
    rows: Array,
    outputs: Array,
    heading: Array,
    waiting: Array,
    speed: Array,
    stuck_for: Array,
    throttle: Array,
    brake: Array,
    steer: Array,
    dt: float,
) -> None:
    """A network has no memory, so backing out of a dead stop is a reflex."""
    for index in range(len(rows)):
        row = rows[index]
        pedal, wheel = float(outputs[index, 0]), float(outputs[index, 1])
        if waiting[index] or math.isnan(pedal + wheel):
            pedal, wheel, stuck_for[row] = -1.0, 0.0, 0.0
        elif stuck_for[row] < 0:
            stuck_for[row] = min(stuck_for[row] + dt, 0.0)
        elif pedal > 0 and abs(speed[row]) < _STILL:
            stuck_for[row] = stuck_for[row] + dt if stuck_for[row] < _PATIENCE else -_REVERSING
        else:
            stuck_for[row] = 0.0
        if stuck_for[row] < 0:
            throttle[row], brake[row], steer[row] = -1.0, 0.0, min(max(float(heading[index]), -1.0), 1.0)
        else:
            throttle[row], brake[row] = min(max(pedal, 0.0), 1.0), min(max(-pedal, 0.0), 1.0)
            steer[row] = min(max(wheel, -1.0), 1.0)
