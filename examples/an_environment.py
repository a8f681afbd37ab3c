"""A game of your own as an environment: sheep on a ledge learn to walk to the clover, and not over the edge.

The game knows nothing of learning. A `Task` says what its sheep see, do and earn.
"""

from dataclasses import dataclass

import numpy as np
from gymnasium.spaces import Discrete

from rabble.components import Position
from rabble.engine import App, Batch, Column, Component, World, column
from rabble.lab.environments import ParallelEnv, Task

LEDGE, CLOVER, FLOCK = 10, 8, 20


class Sheep(Component, requires=(Position,)):
    way: Column[int] = column(0, low=-1, high=1)
    eaten: Column[float] = column(0.0)


@dataclass
class Walk:  # a command, so that an episode can be kept as a replay
    sheep: np.ndarray
    ways: np.ndarray


def walk(world: World, command: Walk) -> None:
    world.batch(command.sheep)[Sheep.way] = command.ways


def graze(world: World, dt: float) -> None:
    flock = world.query(Sheep)
    flock[Position.x] += 4 * dt * flock[Sheep.way]
    flock[Sheep.eaten] += dt * (flock[Position.x] // 1 == CLOVER)
    world.despawn(flock.where((flock[Position.x] < 0) | (flock[Position.x] >= LEDGE)))


def build(seed: int) -> App:
    app = App(seed=seed, tick_rate=8)
    app.add_command(Walk, walk)
    app.add_system(graze)
    app.world.spawn_batch(FLOCK, Sheep())[Position.x] = app.world.rng("flock").uniform(0, LEDGE, FLOCK)
    return app


def act(world: World, flock: Batch, actions: np.ndarray) -> None:
    world.send(Walk(flock.ids, actions - 1))


GRAZING = Task(
    build=build,
    agents=Sheep,
    max_agents=FLOCK,
    observation_space=Discrete(LEDGE),
    observe=lambda world, flock: flock[Position.x].astype(int),
    action_space=Discrete(3),  # left, stay, right
    act=act,
    score=lambda world, flock: flock[Sheep.eaten],
    ticks_per_step=2,
    max_steps=20,
)


def play(env: ParallelEnv, values: np.ndarray, seed: int, curiosity: float) -> float:
    """One episode of Q-learning, with one table for all. Returns the clover that a sheep ate, on average."""
    rng, eaten = np.random.default_rng(seed), 0.0
    seen, _ = env.reset(seed=seed)
    while env.agents:
        actions = {
            sheep: rng.integers(3) if rng.random() < curiosity else values[seen[sheep]].argmax()
            for sheep in env.agents
        }
        before, (seen, rewards, fell, _, _) = seen, env.step(actions)
        for sheep, action in actions.items():
            worth = rewards[sheep] + (0 if fell[sheep] else 0.9 * values[seen[sheep]].max())
            values[before[sheep], action] += 0.3 * (worth - values[before[sheep], action])
        eaten += sum(rewards.values())
    return eaten / FLOCK


if __name__ == "__main__":
    env, values = ParallelEnv(GRAZING), np.zeros((LEDGE, 3))
    at_random = float(np.mean([play(env, values, seed, curiosity=1) for seed in range(5)]))
    learned = play(env, values, 5, curiosity=0)
    print(f"A sheep eats {at_random:.2f} at random, and {learned:.2f} once it has learned.")
    env.close()
