"""Whether the ready-made environments' rewards can be learned from, and rank policies rightly."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.rows import Row
from rabble.demos.environments import race, squad_battle
from rabble.lab.environments import Episode, Task

Policy = Callable[[np.ndarray], np.ndarray]
UNSEEN = range(1_000_000, 1_000_020)


def play(task: Task, policy: Policy, seed: int) -> tuple[list[Any], dict[str, Any]]:
    """For each step: the ids, observations, actions and rewards of those that acted. And the report."""
    steps = []
    with Episode(task, seed) as episode:
        while episode.agents:
            seen = episode.observations
            actions = policy(seen)
            step = episode.step(actions)
            steps.append((step.ids, seen, actions, step.rewards))
        return steps, episode.report()


class Learner:
    """A linear policy that all agents share, trained by REINFORCE with Adam."""

    NOISE, DISCOUNT, RATE = 0.4, 0.95, 0.03

    def __init__(self, task: Task) -> None:
        self.task, self.rng = task, np.random.default_rng(0)
        self.discrete = not task.action_space.shape
        outputs = task.action_space.n if self.discrete else task.action_space.shape[0]
        self.weights = np.zeros((task.observation_space.shape[0] + 1, outputs))

    def outputs(self, seen: np.ndarray) -> np.ndarray:
        return seen @ self.weights[1:] + self.weights[0]

    def explore(self, seen: np.ndarray) -> np.ndarray:
        outputs = self.outputs(seen)
        if self.discrete:
            return (outputs + self.rng.gumbel(size=outputs.shape)).argmax(1)
        return outputs + self.rng.normal(0, self.NOISE, outputs.shape)

    def best(self, seen: np.ndarray) -> np.ndarray:
        return self.outputs(seen).argmax(1) if self.discrete else self.outputs(seen)

    def gradient(self, seed: int) -> np.ndarray:
        steps, _ = play(self.task, self.explore, seed)
        ahead, returns = np.zeros(steps[0][0].max() + 1), []
        for ids, _, _, rewards in reversed(steps):
            ahead[ids] = rewards + self.DISCOUNT * ahead[ids]
            returns.insert(0, ahead[ids])
        _, seen, actions, _ = map(np.concatenate, zip(*steps, strict=True))
        inputs, gains, outputs = np.insert(seen, 0, 1, axis=1), np.concatenate(returns), self.outputs(seen)
        gains -= inputs @ np.linalg.lstsq(inputs, gains, rcond=1e-3)[0]
        if self.discrete:
            odds = np.exp(outputs - outputs.max(1, keepdims=True))
            surprise = np.eye(outputs.shape[1])[actions] - odds / odds.sum(1, keepdims=True)
        else:
            surprise = actions - outputs
        return inputs.T @ (surprise * gains[:, None]) / (len(seen) * (gains.std() + 1e-9))

    def train(self, episodes: int) -> Policy:
        mean = square = np.zeros_like(self.weights)
        for seed in range(episodes):
            gradient = self.gradient(seed)
            mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
            self.weights += self.RATE * mean / (np.sqrt(square / (1 - 0.99 ** (seed + 1))) + 1e-9)
        return self.best


def charge(seen: np.ndarray) -> np.ndarray:
    """Attack the nearest enemy, and with none in sight walk toward their middle."""
    way = np.round(np.arctan2(seen[:, 8], seen[:, 7]) / (np.pi / 4)).astype(int) % 8
    return np.where(seen[:, 11] > 0, 9, 1 + way)


def keep_to_the_middle(seen: np.ndarray) -> np.ndarray:
    from rabble.systems.racing import ROAD_SENSES

    sense = dict(zip(ROAD_SENSES, seen.T, strict=True))
    steer = 2 * (sense["curvature"] - sense["heading"]) - 0.4 * sense["offset"]
    return np.column_stack([8 * (0.55 - sense["speed"]), steer])


def ranking(
    name: str, task: Task, policies: dict[str, Policy], wins: Callable[[dict], bool]
) -> Iterator[Row]:
    """The first policy is the one to beat."""
    base = None
    for label, policy in policies.items():
        games = [play(task, policy, seed) for seed in UNSEEN]
        earned = np.mean([sum(step[3].sum() for step in steps) / len(steps[0][0]) for steps, _ in games])
        shown = f"earns {earned:.2f}", "", f"{sum(wins(report) for _, report in games)} of {len(games)}"
        yield Row(
            f"{name}: {label}",
            *shown,
            *(("", None) if base is None else ("over random", bool(earned > base))),
        )
        base = earned if base is None else base


def rows() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    battle = squad_battle(versus_ai=True, max_steps=400)
    policies = {
        "random": lambda seen: rng.integers(battle.action_space.n, size=len(seen)),
        "scripted": charge,
        "learned": Learner(battle).train(400),
    }
    yield from ranking("Battles won", battle, policies, lambda report: report["winner"] == "blue")
    policies = {
        "random": lambda seen: rng.uniform(-1, 1, (len(seen), 2)),
        "scripted": keep_to_the_middle,
        "learned": Learner(race(4, tracks=range(10))).train(120),
    }
    yield from ranking("Laps finished", race(), policies, lambda report: bool(report["place"][0]))
