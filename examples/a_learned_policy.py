"""A commander whose strategy layer is learned. Watch it play blue against the scripted rush.

The policy is a linear layer and a softmax. Any model would do, if it is a function of its input alone.
With --fit, it is learned afresh by the cross-entropy method, which plays 40 games and takes some minutes.
"""

import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rabble.demos import skirmish
from rabble.demos.skirmish.state import Records
from rabble.engine import App
from rabble.systems.strategy import Commanders, add_policy

Weights = NDArray[np.float64]

PURPOSES = ("economy", "development", "army", "repair")
# From a run of --fit: a row for each purpose, and a column for each of `features`.
FITTED = np.array(
    [
        [-1.41, -0.16, -1.52, 0.17],
        [-1.86, 1.0, -1.61, 1.01],
        [1.59, -1.27, 0.59, 1.87],
        [-0.41, -0.34, -0.38, -0.36],
    ]
)


def features(outlook: dict[str, float]) -> Weights:
    return np.array([1, outlook["minutes"] / 2 - 1, outlook["staffing"] - 0.75, min(outlook["danger"], 1)])


def policy_of(weights: Weights) -> Callable[[dict[str, float]], dict[str, float]]:
    def policy(outlook: dict[str, float]) -> dict[str, float]:
        return dict(zip(PURPOSES, np.exp(weights @ features(outlook)).tolist(), strict=True))

    return policy


def build(weights: Weights, seed: int = 0, tick_rate: int = 20) -> App:
    app = skirmish.build(seed=seed, blue="hard", red="rush", tick_rate=tick_rate)
    add_policy(app, "learned", policy_of(weights))
    app.world.resource(Commanders).hard.policy = "learned"
    return app


def reward(weights: Weights, seed: int, seconds: float) -> float:
    """By how much blue's army and the damage that it has done outweigh red's, in goods."""
    with build(weights, seed, tick_rate=10) as app:
        app.step(app.world.ticks(seconds))
        records = app.world.resource(Records)
        army, lost = records.series["army"], records.lost
        return army["blue"][-1] - army["red"][-1] + lost["red"] - lost["blue"]


def fit(generations: int = 4, population: int = 10, seconds: float = 240) -> Weights:
    """Each generation plays one map, and the next is drawn round its best third."""
    rng, mean, spread = np.random.default_rng(1), np.zeros_like(FITTED), np.full_like(FITTED, 1.5)
    for generation in range(generations):
        tried = rng.normal(mean, spread, (population, *mean.shape))
        rewards = np.array([reward(each, generation, seconds) for each in tried])
        best = tried[np.argsort(-rewards, kind="stable")[: max(population // 3, 1)]]
        mean, spread = best.mean(axis=0), (spread + best.std(axis=0)) / 2
        print(f"generation {generation}: mean reward {rewards.mean():.0f}, best {rewards.max():.0f}")
    return mean


if __name__ == "__main__":
    if "--fit" in sys.argv:
        print(fit().round(2).tolist())
    else:
        build(FITTED).run(title="A learned policy")
