"""The search itself: its strength, its soundness under noise, and its kinds of genome."""

import functools
import math
import zlib

import numpy as np
import pytest

from rabble.engine import InvalidValueError
from rabble.lab import evolution
from rabble.lab.evolution import Bounds, Breeder
from rabble.lab.workers import Workers
from rabble.systems.neural import Network, Population

evolve = functools.partial(evolution.evolve, workers=Workers(0), progress=False, genomes_per_call=48)


def sphere(genomes, seeds):
    return -((genomes - 0.7) ** 2).sum(axis=1)


def rastrigin(genomes, seeds):
    x = genomes - 1.3
    return -(x * x + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


def rosenbrock(genomes, seeds):
    return -(100 * (genomes[:, 1:] - genomes[:, :-1] ** 2) ** 2 + (1 - genomes[:, :-1]) ** 2).sum(axis=1)


def luck(genomes, seeds):
    """Repeatable noise from 0 to 1, which differs with each genome and each seed."""
    return np.array([[zlib.adler32(g.tobytes()) * s % 1009 / 1009 for s in seeds] for g in genomes])


class Noting:
    def __init__(self, fitness):
        self.fitness, self.calls = fitness, []

    def __call__(self, genomes, seeds):
        self.calls.append((genomes, seeds))
        return self.fitness(genomes, seeds)


@pytest.mark.parametrize(("function", "within"), [(sphere, 0.01), (rastrigin, 6), (rosenbrock, 5)])
def test_evolution_nears_the_optimum_of_0_and_beats_random_search_at_equal_evaluations(function, within):
    for seed in range(4):
        run = functools.partial(evolve, function, Bounds([-3] * 5, 3), generations=30, seed=seed)
        evolved, random = run(), run(method="random")
        assert evolved.evaluations == random.evaluations
        assert random.score < evolved.score > -within
        assert evolved.score == pytest.approx(function(evolved.best[None], [])[0])


def test_crossover_and_selection_each_help():
    run = functools.partial(evolve, sphere, Bounds([-5] * 10, 5), generations=30)
    assert run().score > max(run(crossover=0).score, run(tournament=1).score) / 3


def test_only_mutation_leaves_the_span_of_the_first_generation():
    run = functools.partial(evolve, lambda genomes, _: genomes[:, 0], [0.0], generations=20, crossover=0)
    unmutated = run(mutation_rate=0)
    assert unmutated.score == unmutated.history[0].best < run().score / 4


def test_the_elite_keeps_the_best():
    def falls(elite):
        history = evolve(rastrigin, Bounds([-5] * 5, 5), elite=elite, population=8, mutation_rate=1).history
        return (np.diff([each.best for each in history]) < 0).any()

    assert falls(0) and not falls(1)


def test_a_network_learns_xor_as_one_population():
    inputs, wanted = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]), np.array([-1, 1, 1, -1])
    like = Network.random((2, 4, 1), 1)

    def fitness(genomes, seeds):
        members = np.arange(len(genomes)).repeat(4)
        outputs = Population(like, genomes)(np.tile(inputs, (len(genomes), 1)), members)
        return -((outputs.reshape(-1, 4) - wanted) ** 2).mean(axis=1)

    result = evolve(fitness, like.parameters, generations=100, target=-0.01)
    assert like.with_parameters(result.best)(inputs)[:, 0] == pytest.approx(wanted, abs=0.2)
    with pytest.raises(InvalidValueError, match=r"network\.parameters"):
        evolve(fitness, like)


def test_a_generation_meets_one_set_of_new_cases_and_never_the_test_cases():
    fitness = Noting(sphere)
    options = {"population": 8, "cases": 3, "test_cases": [1, 2], "test_every": 99, "genomes_per_call": 4}
    result = evolve(fitness, [0.0], generations=6, **options)
    training = [seeds for _, seeds in fitness.calls if len(seeds) == 3]
    assert training[::2] == training[1::2] and len({*np.ravel(training)}) == 18
    assert min(np.ravel(training)) >= 1_000_000
    tests = [genomes for genomes, seeds in fitness.calls if {1, 2} & set(seeds)]
    assert [len(each) for each in tests] == [1, 1] and tests[-1][0] == result.best
    assert result.evaluations == sum(len(g) * len(seeds) for g, seeds in fitness.calls if seeds != [1, 2])


def test_training_keeps_to_its_pool_of_seeds():
    fitness = Noting(sphere)
    evolve(fitness, [0.0], generations=20, cases=2, train_on=range(5), test_cases=[9])
    assert {seed for _, seeds in fitness.calls for seed in seeds} == {0, 1, 2, 3, 4, 9}


def test_a_lucky_elite_does_not_rule():
    """The start wins a fortune on the first case, and is poor ever after."""
    first = []

    def fitness(genomes, seeds):
        first.extend(seeds[: not first])
        return sphere(genomes, seeds) + 1000 * (genomes[:, 0] == -3) * (seeds == first)

    result = evolve(fitness, Bounds(-3, 3, start=-3), generations=10)
    assert result.history[0].best > 900 > result.history[1].best
    assert result.best == pytest.approx(0.7, abs=0.05)


def test_the_test_score_of_pure_luck_is_its_mean():
    runs = [evolve(luck, [0.0], generations=6, test_every=1, population=24, seed=seed) for seed in range(12)]
    assert np.mean([run.history[-1].best for run in runs]) > 0.9
    assert np.mean([run.score for run in runs]) == pytest.approx(0.5, abs=0.05)


def test_evolution_beats_random_search_under_heavy_noise():
    def noisy(genomes, seeds):
        return sphere(genomes, seeds)[:, None] + 6 * luck(genomes, seeds)

    for seed in range(3):
        run = functools.partial(evolve, noisy, Bounds([-5] * 6, 5), generations=30, seed=seed)
        evolved, random = sphere(np.stack([run().best, run(method="random").best]), [])
        assert random < evolved > -1


def test_it_stops_at_the_first_test_that_reaches_the_target():
    seen = []
    result = evolve(sphere, np.zeros(6), target=-0.1, test_every=2, on_generation=seen.append)
    tests = [each.test for each in result.history if each.test is not None]
    assert result.reached and max(tests[:-1]) < -0.1 <= tests[-1] == result.score
    assert [len(each.history) for each in seen] == list(range(1, len(result.history) + 1))
    assert not evolve(sphere, np.zeros(6), target=1, generations=3).reached


def test_an_aim_is_for_the_mean_over_the_cases():
    def wins(genomes, seeds):
        return genomes > np.array(seeds) % 1000 / 1000

    result = evolve(wins, Bounds(0, 1), aim=0.3, cases=400, test_cases=400, generations=8, population=16)
    assert result.best == pytest.approx(0.3, abs=0.05) and -0.08 < result.score <= 0


def test_genes_keep_their_bounds_and_stay_whole():
    fitness = Noting(lambda genomes, _: genomes[:, 0] - genomes[:, 1] - abs(genomes[:, 2] - 617))
    result = evolve(fitness, Bounds([0, -1, 0, 4], [2, 1, 1000, 4], whole=[True, False, True, False]))
    tried = np.concatenate([genomes for genomes, _ in fitness.calls])
    assert set(tried[:, 0]) == {0, 1, 2} and abs(tried[:, 1]).max() == 1 and not (tried[:, 2] % 1).any()
    assert result.best.tolist() == [2, -1, 617, 4]


def test_a_fitness_that_writes_to_its_genomes_changes_nothing():
    def scribbling(genomes, seeds):
        scores = sphere(genomes, seeds)
        genomes[:] = 0
        return scores

    assert evolve(scribbling, [0.0], generations=4).history == evolve(sphere, [0.0], generations=4).history


def test_a_breeder_grows_texts_of_any_length(tmp_path):
    def mutate(text, rng):
        at = rng.integers(len(text) + 1)
        return text[:at] + rng.choice(["", *"abelré"]) + text[at + rng.integers(2) :]

    def likeness(texts, seeds):
        return [sum(map(str.__eq__, text, "rabblé")) - abs(len(text) - 6) / 2 for text in texts]

    breeder = Breeder(lambda rng: "a", mutate, lambda one, other, rng: one[:3] + other[3:])
    evolve(likeness, breeder, generations=2, checkpoint=tmp_path / "run")
    result = evolve(likeness, breeder, target=6, checkpoint=tmp_path / "run")
    assert result.best == "rabblé" and type(result.best) is str
    assert result.history == evolve(likeness, breeder, target=6).history


def test_a_breeder_may_change_a_level_in_place():
    def mutate(level, rng):
        level[tuple(rng.integers(level.shape))] = rng.choice(["#", "."])
        return level

    wanted = np.array([list("####"), list("#..#"), list("####")])
    breeder = Breeder(lambda rng: np.full((3, 4), "."), mutate)
    result = evolve(lambda levels, _: (levels == wanted).sum(axis=(1, 2)), breeder, target=12)
    assert (result.best == wanted).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"population": 1}, "population must be a whole number, 2 or more"),
        ({"population": 4, "elite": 4}, "no room for children"),
        ({"generations": 2.5}, "generations must be a whole number"),
        ({"crossover": 2}, "crossover must be a finite number from 0 to 1"),
        ({"target": math.nan}, "target must be a finite number"),
        ({"method": "randon"}, "Did you mean 'random'"),
        ({"aim": 0.5, "target": 0.05}, "give target=-0.05"),
        ({"train_on": [1, 2], "test_cases": [2]}, "seed 2 is in train_on"),
        ({"train_on": [1], "cases": 2}, "train_on has 1"),
        ({"test_cases": []}, "at least one seed"),
        ({"workers": 4}, r"Workers\(4\)"),
        ({"start": [1, math.nan]}, "gene 1 is nan"),
        ({"start": [[1, 2]]}, "flat vector"),
        ({"start": Breeder(lambda rng: "a", lambda text, rng: None)}, "mutate must return a text"),
        ({"start": Breeder(lambda rng: [1], lambda old, rng: [1, 2])}, r"one shape, not \(1,\) and \(2,\)"),
        ({"fitness": lambda genomes, seeds: 1.0}, r"here the shape \(48, 1\).*the shape \(\)"),
        ({"fitness": lambda genomes, seeds: None}, "It returned None"),
        ({"checkpoint": "no/such/folder"}, "there is no folder"),
        ({"plot": "curve.txt"}, "must end in .png"),
    ],
)
def test_bad_input_is_refused_by_name(options, message):
    with pytest.raises(InvalidValueError, match=message):
        evolve(**{"fitness": lambda genomes, _: np.zeros(len(genomes)), "start": [0.0], **options})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"low": [0, 3], "high": 2}, "gene 1: its low bound, 3, is above"),
        ({"low": [0, 0], "high": [1, 1, 1]}, "low has 2, high has 3"),
        ({"low": 0, "high": math.inf}, "high must be finite"),
        ({"low": 0, "high": 2.5, "whole": True}, "got 2.5"),
        ({"low": [0, 0], "high": 5, "whole": [1]}, "True or False"),
        ({"low": 0, "high": 1, "start": 2}, "its start, 2, is not from 0 to 1"),
    ],
)
def test_bad_bounds_are_refused(given, message):
    with pytest.raises(InvalidValueError, match=message):
        Bounds(**given)
