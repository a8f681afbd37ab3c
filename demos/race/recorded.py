"""A player's driving, out of a replay, for a network to imitate."""

import os
from collections.abc import Iterator

from rabble.demos.race.game import build
from rabble.demos.race.state import Player
from rabble.engine import Batch, InvalidValueError, World, load_replay
from rabble.systems.racing import race_time


def player_ticks(path: str | os.PathLike[str]) -> Iterator[tuple[World, Batch]]:
    """The world and the player's car, after each tick in which the player was racing. Only read them."""
    replay = load_replay(path)
    if replay.setup.get("demo") != "race":
        raise InvalidValueError(
            f"{path} is no replay of a race. `rabble demo race --save-replay FILE` makes one."
        )
    if replay.setup.get("plugins"):
        raise InvalidValueError(f"{path} was recorded with plugins. Record a race with no --plugin.")
    with build() as app, replay.play(app, max_bytes=1) as playing:
        for _ in range(replay.start, replay.end):
            app.step()
            if playing.mismatch:  # from here on the keys would not be answers to what the car senses
                raise playing.mismatch
            cars = app.world.query(Player)
            if (cars := cars.where(cars[Player.at_wheel])) and race_time(app.world) > 0:
                yield app.world, cars
