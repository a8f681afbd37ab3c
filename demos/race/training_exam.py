"""How a neural driver does in whole races, beside the rule-based one."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rabble.components import Car, Driver, NeuralDriver, Position, Racer, RoadObstacle
from rabble.engine import App
from rabble.systems.neural import Network, add_network
from rabble.systems.racing import generate_track, race_time, racing_plugin, start_race

ALLOWANCE = 1.25  # a lap is finished if it ends within this much of the rule-based driver's time
_LONGEST_LAP = 90.0


@dataclass(frozen=True)
class Exam:
    """Each ratio is a race's time over the rule-based driver's, and inf if the race was not finished."""

    laps: int
    laps_finished: int
    ratios: tuple[float, ...]

    @property
    def median(self) -> float:
        return float(np.median(self.ratios))

    @property
    def worst(self) -> float:
        return max(self.ratios)


def examine(network: Network, tracks: Iterable[int], *, laps: int = 2, obstacles: int = 0) -> Exam:
    """Both drive the same car from a standing start, as ghosts, on the generated tracks of these seeds."""
    races = [_race(network, seed, laps, obstacles) for seed in tracks]
    return Exam(laps * len(races), sum(done for done, _ in races), tuple(ratio for _, ratio in races))


def _race(network: Network, seed: int, laps: int, obstacles: int) -> tuple[int, float]:
    track, rng = generate_track(seed), np.random.default_rng(seed)
    with App() as app:
        app.add_plugins(racing_plugin)
        add_network(app, "driver", network)
        world = app.world
        ahead = 40 + (np.arange(obstacles) + 0.7 * rng.random(obstacles)) * (track.length - 60) / max(
            obstacles, 1
        )
        for x, y in track.place(ahead, rng.uniform(-3, 3, obstacles))[0].tolist():
            world.spawn(Position(x, y), RoadObstacle())
        cars = [world.spawn(Car(ghost=True), driver) for driver in (NeuralDriver(), Driver())]
        start_race(world, track, cars, laps=laps, countdown=0)
        neural, rules = (world.get(car, Racer) for car in cars)
        while not (neural.finished and rules.finished):
            if race_time(world) > min(ALLOWANCE * rules.finish_time, _LONGEST_LAP * laps):
                break
            app.step(5)
        return neural.laps, neural.finish_time / rules.finish_time if neural.finished else np.inf
