"""The crowd demo's scenes in Rabble and in pyrvo (the C++ library RVO2), with one judge for both.

`python -m benchmarks.scenes [SCENE ...] [--engine NAME] [--seeds N ...]` prints each run by itself.
"""

import argparse
import contextlib
import math
from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from rabble.components import Position
from rabble.demos.crowd import build
from rabble.demos.crowd.scenes import RADIUS, SCENES, SPEED, TICK_RATE, Floats, Scene
from rabble.demos.crowd.state import goals_of, walkers
from rabble.engine import Grid
from rabble.systems.navigation import flow_directions

SEEDS = (1, 2, 3)
PERTURBATION = 1e-4  # of preferred velocities, as in RVO2's examples, against deadlock by symmetry


class Outcome(NamedTuple):
    arrived: float  # the share, when the last arrived or the time was up
    seconds: float  # until the last arrived, or infinity
    overlap: float  # the deepest on any tick, in diameters


Run = Generator[
    tuple[Floats, Floats], None, None
]  # where everyone is after each tick, and where each is bound
Guide = Callable[[Floats], Floats]  # RVO2 finds no paths: this gives preferred velocities from places


def in_rabble(name: str, seed: int) -> Run:
    with build(scene=name, seed=seed) as app:
        units = walkers(app.world)
        while True:
            app.step()
            yield units[Position.xy].astype(float), goals_of(app.world, units)


def in_pyrvo(name: str, seed: int) -> Run:
    """It has no flocks or formations, so each agent goes by itself: to the leader's goal, or its slot."""
    import pyrvo

    scene = SCENES[name](seed)
    with contextlib.closing(in_rabble(name, seed)) as ours:
        goals = next(ours)[1] if scene.shapes else scene.goals
    guide = by_flow_fields(scene, goals) if scene.shapes or scene.has_leader else by_the_passage(scene)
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
        wishes = guide(places) + np.column_stack([nudges.real, nudges.imag])
        for agent, wish in zip(agents, wishes.tolist(), strict=True):
            peer.set_agent_pref_velocity(agent, tuple(wish))
        peer.do_step()
        places = np.array([peer.get_agent_position(agent).to_tuple() for agent in agents])
        yield places, goals


def by_the_passage(scene: Scene) -> Guide:
    """Into the passage's mouth and along it, if there is one, and then to the goal."""

    def guide(places: Floats) -> Floats:
        if scene.passage is None:
            return _capped(scene.goals - places)
        left, top, right, bottom = scene.passage
        (x, y), way = places.T, np.where(scene.goals[:, 0] > right, 1, -1)
        to_mouth = (np.where(way > 0, left, right) - x) * way
        aside = np.clip(y, top + RADIUS, bottom - RADIUS) - y
        through = np.column_stack([np.maximum(to_mouth, RADIUS) * way, aside])
        through *= SPEED / np.hypot(*through.T)[:, None]
        return np.where(scene.arrived(places, scene.goals)[:, None], _capped(scene.goals - places), through)

    return guide


def by_flow_fields(scene: Scene, goals: Floats) -> Guide:
    """Along Rabble's flow field to the team's goal and, once past the walls, straight to its own."""
    grid, past = Grid(scene.costs()), max(right for _, _, right, _ in scene.walls) + RADIUS
    points, which = np.unique(scene.goals, axis=0, return_inverse=True)
    fields = np.array([flow_directions(grid, tuple(point)) for point in points.tolist()])

    def guide(places: Floats) -> Floats:
        x, y = places.astype(int).T
        return np.where(places[:, :1] >= past, _capped(goals - places), SPEED * fields[which, y, x])

    return guide


def _capped(ahead: Floats) -> Floats:
    return ahead * SPEED / np.maximum(np.hypot(*ahead.T), SPEED)[:, None]


ENGINES = {"rabble": in_rabble, "pyrvo": in_pyrvo}


def run(engine: str, name: str, seed: int) -> Outcome:
    scene = SCENES[name](seed)
    arrived, nearest, seconds = np.zeros(len(scene.starts), bool), 2 * RADIUS, math.inf
    with contextlib.closing(ENGINES[engine](name, seed)) as ticks:
        for tick, (places, goals) in zip(range(1, round(scene.limit * TICK_RATE) + 1), ticks, strict=False):
            # Only a pair that is closer than any before it matters, which keeps the search short.
            pairs = KDTree(places, balanced_tree=False).query_pairs(nearest, output_type="ndarray")
            nearest = np.hypot(*(places[pairs[:, 0]] - places[pairs[:, 1]]).T).min(initial=nearest)
            arrived |= scene.arrived(places, goals)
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
