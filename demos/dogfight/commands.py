"""The player's commands, and the controller that flies by them."""

from dataclasses import dataclass

import numpy as np

from rabble.components import Facing, Flight, Helm
from rabble.demos.dogfight.fleets import begin, order_wing
from rabble.demos.dogfight.state import Fighter, Gun, Player, Stick, Task, check_difficulty
from rabble.engine import App, Batch, InvalidValueError, World
from rabble.systems.controllers import add_controller

SWING_SECONDS = 0.22  # a turn builds up over this long, so that a tap of the key is a fine adjustment


@dataclass(frozen=True)
class Fly:
    """Set the stick. `turn` is -1 for left or 1 for right, and `throttle` -1 to brake or 1 to boost."""

    turn: int = 0
    throttle: int = 0
    fire: bool = False

    def __post_init__(self) -> None:
        if self.turn not in (-1, 0, 1) or self.throttle not in (-1, 0, 1):
            raise InvalidValueError(f"{self}: turn and throttle must each be -1, 0 or 1.")


@dataclass(frozen=True)
class OrderWing:
    task: Task


@dataclass(frozen=True)
class Restart:
    difficulty: str

    def __post_init__(self) -> None:
        check_difficulty(self.difficulty)


def commands_plugin(app: App) -> None:
    add_controller(app, Stick, obey_stick)
    app.add_command(Fly, _fly)
    app.add_command(OrderWing, _order_wing)
    app.add_command(Restart, _restart)


def _fly(world: World, command: Fly) -> None:
    ship = world.query(Player, Stick)
    ship[Stick.turn], ship[Stick.throttle], ship[Stick.fire] = command.turn, command.throttle, command.fire


def _order_wing(world: World, command: OrderWing) -> None:
    order_wing(world, command.task)


def _restart(world: World, command: Restart) -> None:
    check_difficulty(command.difficulty)  # again, for one that came from a file
    begin(world, command.difficulty)


def obey_stick(world: World, ships: Batch) -> None:
    turn, throttle = ships[Stick.turn], ships[Stick.throttle]
    swing = turn * np.minimum(np.maximum(ships[Stick.swing] * turn, 0) + world.dt / SWING_SECONDS, 1)
    ships[Stick.swing] = swing
    ships[Helm.heading] = ships[Facing.angle] + swing * np.minimum(ships[Flight.turn_rate] * world.dt, 3)
    pace = np.choose(throttle + 1, [ships[Fighter.brake], 1, ships[Fighter.boost]])
    ships[Helm.speed], ships[Gun.trigger] = pace * ships[Flight.cruise_speed], ships[Stick.fire]
