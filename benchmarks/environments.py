"""The squad battle beside magent2's, both through PettingZoo."""

import statistics
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.rows import Row
from rabble.demos.environments import squad_battle
from rabble.lab.environments import ParallelEnv

# magent2's map size (45 is its default), the steps of an episode, the rounds, and the target.
# Episodes are short so that the numbers of agents stay equal: random orders thin out our squads far sooner.
BATTLES = ((20, 200, 15, None), (45, 200, 15, 1.0), (80, 200, 7, 1.5), (160, 100, 5, 2.0), (360, 100, 3, 2.0))


def agent_steps_a_second(env: Any, steps: int, seed: int) -> float:
    """One episode of random actions. The reset and the steps are timed, and making the actions is not."""
    rng = np.random.default_rng(seed)
    started = time.perf_counter()
    env.reset(seed=seed)
    spent, done, choices = time.perf_counter() - started, 0, env.action_space(env.agents[0]).n
    for _ in range(steps):
        if not env.agents:
            break
        actions = dict(zip(env.agents, rng.integers(choices, size=len(env.agents)).tolist(), strict=True))
        started = time.perf_counter()
        env.step(actions)
        spent, done = spent + time.perf_counter() - started, done + len(actions)
    return done / spent


def rows() -> Iterator[Row]:
    from magent2.environments import battle_v4

    for map_size, steps, rounds, target in BATTLES:
        peer = battle_v4.parallel_env(map_size=map_size)
        ours = ParallelEnv(squad_battle(len(peer.possible_agents) // 2))
        assert len(ours.possible_agents) == len(peer.possible_agents)
        # They take turns. The first round loads the kernels.
        turns = [
            [agent_steps_a_second(env, steps, seed) for env in (ours, peer)] for seed in range(rounds + 1)
        ]
        mine, theirs = map(statistics.median, zip(*turns[1:], strict=True))
        yield Row(
            f"Squad battle, {len(ours.possible_agents):,} agents",
            f"{mine:,.0f} agent-steps/s",
            f"magent2 {theirs:,.0f}",
            f"{mine / theirs:.1f}x as many",
            "" if target is None else f"{target:g}x",
            None if target is None else mine / theirs >= target,
        )
        sizes = [np.prod(env.observation_space(env.possible_agents[0]).shape) for env in (ours, peer)]
        ours.close()
        peer.close()
    yield Row("  an observation", f"{sizes[0]} numbers", f"magent2 {sizes[1]}", "", "", None)
