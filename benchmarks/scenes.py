"""The crowd demo's scenes in Rabble and in pyrvo (the C++ library RVO2), with one judge for both.

`python -m benchmarks.scenes [SCENE ...] [--engine NAME] [--seeds N ...]` prints each run by itself.
"""

import argparse
import contextlib
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from rabble.components import Position, Steering
from rabble.demos.crowd.scenes import RADIUS, SCENES, SPEED, TICK_RATE, Floats, Scene
from rabble.engine import App, Grid
from rabble.systems import default_plugins
from rabble.systems.navigation import move_to

SEEDS = (1, 2, 3)
PERTURBATION = 1e-4  # of preferred velocities, as in RVO2's examples, against deadlock by symmetry


class Outcome(NamedTuple):
    arrived: float  # the share, when the last arrived or the time was up
    seconds: float  # until the last arrived, or infinity
    overlap: float  # the deepest on any tick, in diameters


def in_rabble(scene: Scene, seed: int) -> Iterator[Floats]:
    """Where everyone is after each tick."""
    with App(Grid(scene.costs()), seed=seed, tick_rate=TICK_RATE) as app:
        app.add_plugins(*default_plugins())
        units = app.world.spawn_batch(len(scene.starts), Steering(radius=RADIUS, max_speed=SPEED))
        units[Position.xy] = scene.starts
        move_to(app.world, units, scene.goals)
        while True:
            app.step()
            yield units[Position.xy].astype(float)


def in_pyrvo(scene: Scene, seed: int) -> Iterator[Floats]:
    import pyrvo

    peer, rng = pyrvo.RVOSimulator(), np.random.default_rng(seed)
    peer.set_time_step(1 / TICK_RATE)
    peer.set_agent_defaults(4.0, 10, 2.0, 2.0, RADIUS, SPEED)
    for left, top, right, bottom in scene.walls:
        peer.add_obstacle([(left, top), (right, top), (right, bottom), (left, bottom)])
    width, height = scene.size
    peer.add_obstacle([(0, 0), (0, height), (width, height), (width, 0)])  # the other way round: a pen
    peer.process_obstacles()
    agents = [peer.add_agent(tuple(place)) for place in scene.starts.tolist()]
    places = scene.starts
    while True:
        nudges = rng.uniform(0, PERTURBATION, len(agents)) * np.exp(2j * np.pi * rng.random(len(agents)))
        wishes = preferred_velocities(scene, places) + np.column_stack([nudges.real, nudges.imag])
        for agent, wish in zip(agents, wishes.tolist(), strict=True):
            peer.set_agent_pref_velocity(agent, tuple(wish))
        peer.do_step()
        places = np.array([peer.get_agent_position(agent).to_tuple() for agent in agents])
        yield places


def preferred_velocities(scene: Scene, places: Floats) -> Floats:
    """RVO2 finds no paths. These lead into the passage's mouth, along it, and then to the goal."""
    ahead = scene.goals - places
    if scene.passage is not None:
        left, top, right, bottom = scene.passage
        (x, y), way = places.T, np.where(scene.goals[:, 0] > right, 1, -1)
        to_mouth = (np.where(way > 0, left, right) - x) * way
        aside = np.clip(y, top + RADIUS, bottom - RADIUS) - y
        through = np.column_stack([np.maximum(to_mouth, RADIUS) * way, aside])
        through *= SPEED / np.hypot(*through.T)[:, None]
        ahead = np.where(scene.arrived(places)[:, None], ahead, through)
    return ahead * SPEED / np.maximum(np.hypot(*ahead.T), SPEED)[:, None]


ENGINES: dict[str, Callable[[Scene, int], Iterator[Floats]]] = {"rabble": in_rabble, "pyrvo": in_pyrvo}


def run(engine: str, name: str, seed: int) -> Outcome:
    scene = SCENES[name](seed)
    arrived, nearest, seconds = np.zeros(len(scene.starts), bool), 2 * RADIUS, math.inf
    with contextlib.closing(ENGINES[engine](scene, seed)) as ticks:
        for tick, places in zip(range(1, round(scene.limit * TICK_RATE) + 1), ticks, strict=False):
            # Only a pair that is closer than any before it matters, which keeps the search short.
            pairs = KDTree(places, balanced_tree=False).query_pairs(nearest, output_type="ndarray")
            nearest = np.hypot(*(places[pairs[:, 0]] - places[pairs[:, 1]]).T).min(initial=nearest)
            arrived |= scene.arrived(places)
            if arrived.all():
                seconds = tick / TICK_RATE
                break
    return Outcome(float(arrived.mean()), seconds, float(1 - nearest / (2 * RADIUS)))


def measure(engine: str, name: str) -> Outcome:
    """Over the seeds: the mean share, the median time and the worst overlap."""
    arrived, seconds, overlap = np.transpose([run(engine, name, seed) for seed in SEEDS])
    return Outcome(float(arrived.mean()), float(np.median(seconds)), float(overlap.max()))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scenes")
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=f"any of {', '.join(SCENES)}")
    parser.add_argument("--engine", choices=list(ENGINES))
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS, metavar="N")
    flags = parser.parse_args()
    if unknown := [name for name in flags.scenes if name not in SCENES]:
        parser.error(f"there is no scene {unknown[0]!r}. The scenes are {', '.join(SCENES)}.")
    for name in flags.scenes or SCENES:
        for engine in [flags.engine] if flags.engine else ENGINES:
            for seed in flags.seeds:
                arrived, seconds, overlap = run(engine, name, seed)
                figures = f"arrived {arrived:6.1%}  all after {seconds:5.1f} s  overlap {overlap:.3f}"
                print(f"{name:12} {engine:7} seed {seed}  {figures}", flush=True)


if __name__ == "__main__":
    main()
