"""The player's actions, what turns them into pedals, and the bot that plays by them."""

import math

import numpy as np

from rabble.components import Car, Driver, Facing, Pedals, Position, Racer
from rabble.demos.race.meeting import hand_over
from rabble.demos.race.state import Player, heading
from rabble.engine import App, Phase, World
from rabble.engine.input import AxisAction, Bindings, ButtonAction
from rabble.systems.racing import Race, race_time

STEER = AxisAction(
    "steer",
    ("left", "right"),
    ("a", "d"),
    ("left_stick_left", "left_stick_right"),
    ("dpad_left", "dpad_right"),
)
PEDAL = AxisAction("pedal", ("down", "up"), ("s", "w"), ("left_trigger", "right_trigger"), ("pad_x", "pad_a"))
SLIDE = ButtonAction("slide", "space", "right_shoulder")
RECOVER = ButtonAction("recover", "r", "pad_y")

_FULL_LOCK_SPEEDS = (5.0, 9.0)  # below the first the wheel has all its travel, to turn round with
_SLIDE_BRAKE = 0.35
_RECOVER_BELOW = 8.0  # cells a second


def driving_plugin(app: App) -> None:
    app.add_plugins(Bindings(STEER, PEDAL, SLIDE, RECOVER))
    app.add_system(press_as_bot, phase=Phase.NAVIGATION, label="bot_player")
    app.add_system(obey_player, phase=Phase.NAVIGATION, label="race_player")


def _travel(world: World, car: int) -> float:
    """The part of full lock that the tyres can hold here, so that a held key corners and does not spin."""
    held = world.get(car, Player).lock * min(world.get(car, Racer).surface_grip, 1)
    return float(np.interp(world.get(car, Car).speed, _FULL_LOCK_SPEEDS, (1, held)))


def _within_grip(world: World, car: int, pedal: float) -> float:
    """A key is all or nothing, so the pedals get only the grip that turning leaves."""
    machine = world.get(car, Car)
    traction = machine.grip * world.get(car, Racer).surface_grip
    least = world.get(car, Player).least_grip * traction
    spare = math.sqrt(max(traction**2 - (machine.spin * machine.speed) ** 2, least**2))
    return min(max(pedal, -spare / machine.braking), spare / machine.acceleration)


def press_as_bot(world: World, dt: float) -> None:
    """What its `Driver` has just asked of the pedals becomes its input for the next tick."""
    for car in world.query(Player, Driver):
        if world.get(car, Player).at_wheel:
            wish = world.get(car, Pedals)
            STEER.set(world, wish.steer / _travel(world, car))
            PEDAL.set(world, wish.throttle - wish.brake * (world.get(car, Car).speed > 1))


def obey_player(world: World, dt: float) -> None:
    for car in world.query(Player):
        player, pedals = world.get(car, Player), world.get(car, Pedals)
        if player.at_wheel and world.get(car, Racer).finished:
            hand_over(world, world.batch([car]))
        if not player.at_wheel:
            continue
        slides = SLIDE.held(world)
        pedals.steer = STEER.value(world) * (1 if slides else _travel(world, car))
        if race_time(world) < 0:  # nobody should lose a race by revving on the grid
            pedals.throttle, pedals.brake = 0, 1
            continue
        pedals.throttle, pedals.brake = PEDAL.value(world), _SLIDE_BRAKE * slides
        if not slides:
            pedals.throttle = _within_grip(world, car, pedals.throttle)
        if RECOVER.pressed(world) and abs(world.get(car, Car).speed) < _RECOVER_BELOW:
            _recover(world, car)


def _recover(world: World, car: int) -> None:
    """Stand it in the middle of the road, a little way back, so that this gains nothing."""
    if (track := world.resource(Race).track) is None:
        return
    samples, machine = track.samples, world.get(car, Car)
    row = samples.behind[samples.behind.take(world.get(car, Racer).row, mode="clip")]
    world.get(car, Position).xy, world.get(car, Facing).angle = (
        samples.xy[row],
        float(heading(samples.tangent[row])),
    )
    machine.velocity, machine.speed, machine.spin = (0, 0), 0, 0
