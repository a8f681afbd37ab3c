"""Networks beside numpy's matrix products and scikit-learn, on one core."""

import time
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from benchmarks.rows import Row, faster
from rabble.engine.kinds import Array
from rabble.systems.neural import Network, Population

SIZES, UNITS, MEMBERS = (16, 32, 32, 3), 10_000, 1_000


def least_ms(act: Callable[[], object]) -> float:
    times = []
    for _ in range(30):
        started = time.process_time()
        act()
        times.append(time.process_time() - started)
    return min(times) * 1000


def by_numpy(weights: list[Array], biases: list[Array], values: Array) -> Array:
    for layer, (matrix, bias) in enumerate(zip(weights, biases, strict=True), 1):
        values = values @ matrix
        values += bias
        if layer < len(weights):
            np.tanh(values, out=values)
    return values


def rows() -> Iterator[Row]:
    network, shape = Network.random(SIZES), "-".join(map(str, SIZES))
    weights, biases = list(network.weights), list(network.biases)
    inputs = np.random.default_rng(0).normal(size=(UNITS, SIZES[0])).astype(np.float32)
    with warnings.catch_warnings(action="ignore"):  # one pass does not converge
        model = MLPRegressor(hidden_layer_sizes=SIZES[1:-1], activation="tanh", max_iter=1)
        model.fit(inputs, network(inputs))
    model.coefs_, model.intercepts_ = weights, biases

    members = [Network.random(SIZES, seed) for seed in range(MEMBERS)]
    population, own = Population(network, [each.parameters for each in members]), inputs[:MEMBERS]
    stacks = [np.array(layer) for layer in zip(*(each.weights for each in members), strict=True)]
    offsets = [np.array(layer)[:, None] for layer in zip(*(each.biases for each in members), strict=True)]

    one = f"A {shape} network for {UNITS:,} units", lambda: network(inputs)
    many = f"{MEMBERS:,} such networks, a unit each", lambda: population(own)
    for (measure, ours), name, peer, target in (
        (one, "numpy", lambda: by_numpy(weights, biases, inputs), 1.5),
        (one, "scikit-learn", lambda: model.predict(inputs), 1.5),
        (many, "numpy", lambda: by_numpy(stacks, offsets, own[:, None])[:, 0], 1),
    ):
        np.testing.assert_allclose(ours(), peer(), atol=1e-5)
        with threadpool_limits(1):
            times = least_ms(ours), least_ms(peer)
        yield faster(measure, times[0], name, times[1], target)
