import hashlib
import pickle

import numpy as np
import pytest
from scipy.special import expit, softmax

from rabble.engine import InvalidValueError
from rabble.systems.neural import Network, Population

CURVES = {
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "sigmoid": expit,
    "softmax": lambda x: softmax(x, axis=-1),
}


def scrambled(sizes, seed=0, **options):
    blank = Network.random(sizes, **options)
    return blank.with_parameters(np.random.default_rng(seed).uniform(-0.7, 0.7, len(blank.parameters)))


def rows(count, width):
    return np.random.default_rng(9).uniform(-2, 2, (count, width)).astype(np.float32)


@pytest.mark.parametrize("activation", list(CURVES)[:-1])
@pytest.mark.parametrize("output", CURVES)
def test_it_agrees_with_numpy_and_scipy(activation, output):
    for sizes in ([1, 1], [3, 7, 2], [9, 17, 70, 5]):
        network = scrambled(sizes, activation=activation, output=output)
        inputs = rows(131, sizes[0])
        expected = inputs.astype(np.float64)
        for layer, (weights, biases) in enumerate(zip(network.weights, network.biases, strict=True), 2):
            expected = CURVES[output if layer == len(sizes) else activation](expected @ weights + biases)
        np.testing.assert_allclose(network(inputs), expected, rtol=2e-5, atol=2e-5)


@pytest.mark.parametrize("curve", ["tanh", "sigmoid"])
def test_a_curve_is_within_a_few_roundings_from_tiny_to_huge(curve):
    sizes = np.concatenate([np.geomspace(1e-30, 1e30, 3000), np.linspace(0, 20, 20000)])
    x = np.concatenate([sizes, -sizes]).astype(np.float32)
    found = Network([[[1]]], [[0]], output=curve)(x[:, None])[:, 0]
    np.testing.assert_allclose(found, CURVES[curve](x.astype(np.float64)), rtol=4e-7, atol=1e-34)
    assert abs(found).max() == 1


def test_a_softmax_bears_huge_scores():
    network = Network([np.eye(3)], [np.zeros(3)], output="softmax")
    np.testing.assert_allclose(network([[1e30, 1e30, -1e30]]), [[0.5, 0.5, 0]], atol=1e-30)


def test_sums_are_those_of_plain_float32_in_order():
    network, inputs = scrambled([13, 21, 4], activation="relu"), rows(70, 13)
    values = inputs
    for weights, biases in zip(network.weights, network.biases, strict=True):
        sums = np.tile(biases, (len(values), 1))
        for column, row in zip(values.T, weights, strict=True):
            sums += column[:, None] * row
        values = np.maximum(sums, 0)
    assert network(inputs).tobytes() == sums.tobytes()


def test_every_processor_gives_the_same_bits():
    """The last stage of .ci/run compiles for a generic one."""
    digest = hashlib.sha256()
    for activation, output in (("tanh", "softmax"), ("sigmoid", "tanh")):
        network = Network.random([9, 20, 5], 3, activation=activation, output=output)
        inputs = (np.arange(900).reshape(100, 9) * 37 % 101 - 50) / 16
        digest.update(network(inputs).tobytes())
        digest.update(
            Population(network, [network.parameters, -network.parameters])(inputs, np.arange(100) % 2)
        )
    assert digest.hexdigest()[:16] == "37205d406ff525e3"


def test_a_rows_bits_owe_nothing_to_its_batch():
    network, inputs = scrambled([5, 33, 3], output="softmax"), rows(200, 5)
    whole = network(inputs)
    for size in (1, 7, 64, 65):
        parts = [network(inputs[at : at + size]) for at in range(0, 200, size)]
        assert np.concatenate(parts).tobytes() == whole.tobytes()
    assert np.array_equal(network(np.asfortranarray(inputs)[::-1]), whole[::-1])
    assert np.array_equal(network(inputs.reshape(4, 50, 5)), whole.reshape(4, 50, 3))
    assert np.array_equal(network(inputs[3].tolist()), whole[3]) and network(inputs[:0]).shape == (0, 3)


@pytest.mark.parametrize("sizes", [[1, 1], [4, 8, 3], [6, 131, 9, 2]])
def test_a_population_gives_each_members_own_bits(sizes):
    networks = [scrambled(sizes, seed, output="sigmoid") for seed in range(5)]
    population = Population(networks[0], [each.parameters for each in networks])
    inputs, members = rows(150, sizes[0]), np.random.default_rng(1).integers(5, size=150)
    each = np.array([network(inputs) for network in networks])
    assert np.array_equal(population(inputs, members), each[members, np.arange(150)])
    assert np.array_equal(population(np.broadcast_to(inputs, (5, *inputs.shape))), each)
    assert np.array_equal(population(inputs[:5]), each[range(5), range(5)])
    assert list(population) == networks and population(inputs[:0], []).shape == (0, sizes[-1])


def test_parameters_are_weights_then_biases_and_never_change():
    given = np.array([[1.0, 2.0], [3.0, 4.0]], np.float32)
    network = Network([given, [[7], [8]]], [[5, 6], [9]])
    given[:] = 0
    assert network.parameters.tolist() == list(range(1, 10)) and network.sizes == (2, 2, 1)
    copy = pickle.loads(pickle.dumps(network))
    for array in (network.parameters, network.weights[0], copy.biases[1]):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    assert copy == network.with_parameters(range(1, 10)) == network != network.with_parameters(range(9))
    assert Network.random([2, 3], 1) == Network.random([2, 3], 1) != Network.random([2, 3], 2)


SMALL = Network([[[1e30], [1]], [[1e30]]], [[0], [0]], activation="relu", input_names=["near", "far"])
PAIR = Population(SMALL, [SMALL.parameters] * 2)


@pytest.mark.parametrize(
    ("words", "act"),
    [
        ("expected 2 inputs in each row", lambda: SMALL([[1, 2, 3]])),
        ("array of numbers", lambda: SMALL([[1, 2], [3]])),
        ("row 1: the input 'far' is nan", lambda: SMALL([[0, 0], [0, np.nan]])),
        ("the input 'near' is 1e\\+300", lambda: SMALL([[1e300, 0]])),
        ("the input 0 is inf", lambda: Network.random([1, 1], output="tanh")([np.inf])),
        ("row 1: the sums overflow", lambda: SMALL([[0, 0], [1, 0]])),
        ("layer 1: its weights take 3 inputs", lambda: Network([np.eye(2), np.eye(3)], [[0] * 2, [0] * 3])),
        ("layer 0: expected weights of shape", lambda: Network([np.ones((2, 3))], [[0, 0]])),
        (r"weights\[1, 0\] is inf", lambda: Network([[[0], [np.inf]]], [[0]])),
        ("Did you mean 'tanh'", lambda: Network.random([1, 1], activation="tahn")),
        ("sizes", lambda: Network.random([3])),
        ("sizes", lambda: Network.random([3, 0, 1])),
        ("over the limit", lambda: Network.random([60000, 60000])),
        ("2 different input_names", lambda: Network.random([2, 1], input_names=["a", "a"])),
        ("list of names", lambda: Network.random([2, 1], input_names="ab")),
        ("vector of 5", lambda: SMALL.with_parameters([1])),
        ("row of 5", lambda: Population(SMALL, SMALL.parameters)),
        ("each of its 2 members", lambda: PAIR([[0, 0]])),
        ("row 1: there is no member 2", lambda: PAIR([[0, 0]] * 2, [0, 2])),
        ("no member -1", lambda: PAIR([[0, 0]], [-1])),
        ("whole number for each row", lambda: PAIR([[0, 0]], [0.5])),
    ],
)
def test_a_mistake_is_named(words, act):
    with pytest.raises(InvalidValueError, match=words):
        act()
