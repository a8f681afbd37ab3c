"""Checkpoints, failing games, and workers."""

import functools
import os
import time

import numpy as np
import pytest
from PIL import Image

from rabble.engine import App, InvalidValueError, RabbleError
from rabble.engine.saving import archive
from rabble.lab import evolution
from rabble.lab.evolution import Bounds
from rabble.lab.workers import Workers

SMALL = {"population": 8, "cases": 2, "generations": 9, "test_every": 4, "test_cases": 3}
evolve = functools.partial(evolution.evolve, workers=Workers(0), progress=False, **SMALL)
BOX = Bounds([-1, -1], 1)


def noisy(genomes, seeds):
    return -(genomes**2).sum(axis=1)[:, None] + np.sin(genomes[:, :1] * seeds) / 5


def fragile(genomes, seeds):
    return np.where(genomes[:, :1] > 0.5, np.nan, noisy(genomes, seeds))


def all_of(result):
    failures = [(each, each.genome.tolist()) for each in result.failures]
    return result.best.tolist(), result.score, result.history, failures, result.failure_count


def test_a_run_that_is_interrupted_anywhere_loses_at_most_a_generation_and_ends_the_same(tmp_path):
    calls, stop = [], None

    def fitness(genomes, seeds):
        calls.append(len(genomes))
        if len(calls) == stop:
            raise KeyboardInterrupt
        return fragile(genomes, seeds)

    whole = evolve(fitness, BOX)
    assert whole.failures
    for moment in range(1, len(calls) + 1):
        calls.clear()
        stop = moment
        with pytest.raises(KeyboardInterrupt):
            evolve(fitness, BOX, checkpoint=tmp_path / f"{moment}")
        started, bred = calls.count(8), []
        resumed = evolve(fragile, BOX, checkpoint=tmp_path / f"{moment}", on_generation=bred.append)
        assert all_of(resumed) == all_of(whole) and started + len(bred) <= 9 + 1


def test_a_finished_run_can_be_made_longer(tmp_path):
    for generations in (2, 3, 6, 6, 9):
        resumed = evolve(noisy, BOX, generations=generations, checkpoint=tmp_path / "run")
        assert all_of(resumed) == all_of(evolve(noisy, BOX, generations=generations))
    assert list(tmp_path.iterdir()) == [tmp_path / "run"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 3, "population": 9}, "seed was 0 and is now 3; population was 8 and is now 9"),
        ({"about": {"laps": 3}}, "`laps` was '2' and is now '3'"),
        ({"start": Bounds([-1, -2], 1)}, "the bounds changed"),
        ({"fitness": lambda genomes, seeds: noisy(genomes, seeds) * 1.01}, "another fitness"),
        ({"generations": 2}, "already at generation 3"),
    ],
)
def test_a_checkpoint_of_other_settings_is_refused_and_kept(tmp_path, change, message):
    path = tmp_path / "run"
    options = {"fitness": noisy, "start": BOX, "generations": 3, "checkpoint": path, "about": {"laps": 2}}
    evolve(**options)
    before = path.read_bytes()
    with pytest.raises(InvalidValueError, match=message):
        evolve(**options | change)
    assert path.read_bytes() == before


def test_a_fitness_that_never_repeats_can_still_resume(tmp_path):
    rng = np.random.default_rng(0)
    run = functools.partial(
        evolve, lambda genomes, _: rng.random(len(genomes)), BOX, checkpoint=tmp_path / "a"
    )
    assert run(generations=4).history == run().history[:4]


def test_another_file_or_a_damaged_one_is_refused_and_kept(tmp_path):
    path = tmp_path / "run"

    def refused(message):
        before = path.read_bytes()
        with pytest.raises(InvalidValueError, match=f"Cannot load the checkpoint .*{message}"):
            evolve(noisy, BOX, checkpoint=path)
        assert path.read_bytes() == before

    evolve(noisy, BOX, checkpoint=path, generations=1)
    document, arrays = archive.read(path, archive.CHECKPOINT)
    path.write_bytes(path.read_bytes()[:-1])
    refused("cut short")
    for change, message in [
        ({"version": 2}, "Upgrade"),
        ({"seeds": [1]}, "fit"),
        ({"history": 1}, "damaged"),
    ]:
        archive.write(path, archive.CHECKPOINT, document | change, arrays)
        refused(message)
    path.write_text("my notes")
    refused("not a Rabble checkpoint")
    with App() as app:
        app.save(path)
    refused("It is a save")


def troubled(trouble, genomes, seeds):
    """The genome (0.25, 0.25) has trouble on the seed 2."""
    scores = noisy(genomes, seeds)
    spoilt = (genomes == 0.25).all(axis=1)[:, None] & (np.array(seeds) == 2)
    if spoilt.any() and trouble == "error":
        raise ZeroDivisionError("no road")
    if spoilt.any() and trouble == "crash":
        os._exit(3)
    if spoilt.any() and trouble == "hang":
        time.sleep(600)
    return np.where(spoilt, np.nan, scores)


def with_trouble(trouble, **options):
    start = Bounds([-1, -1], 1, start=0.25)
    return evolve(functools.partial(troubled, trouble), start, train_on=[1, 2], generations=2, **options)


@pytest.fixture(scope="module")
def processes():
    with Workers(2) as workers:
        yield workers


def test_results_do_not_depend_on_the_workers_or_on_how_the_work_is_cut(processes):
    here = all_of(evolve(fragile, BOX))
    assert all_of(evolve(fragile, BOX, workers=processes, genomes_per_call=3, cases_per_call=1)) == here


@pytest.mark.parametrize("trouble", ["error", "crash", "hang"])
def test_a_failed_game_is_reported_with_its_seed_and_loses_no_other(trouble, processes):
    options = {"genomes_per_call": 1, "cases_per_call": 1} if trouble != "error" else {}
    result = with_trouble(trouble, workers=processes, timeout=2 if trouble == "hang" else None, **options)
    (failure,) = result.failures
    assert (failure.generation, failure.seed, failure.kind) == (1, 2, trouble)
    assert failure.genome.tolist() == [0.25, 0.25]
    assert result.history == with_trouble("nan").history and np.isfinite(result.score)
    assert ("no road" in failure.message and "troubled" in failure.traceback) == (trouble == "error")


def test_a_mean_that_is_nan_is_traced_to_its_seed():
    start = Bounds([-1, -1], 1, start=0.25)
    result = evolve(lambda *given: troubled("nan", *given).mean(axis=1), start, train_on=[1, 2])
    assert [(each.seed, each.kind) for each in result.failures] == [(2, "nan")]


def test_failing_does_not_pay():
    def fitness(genomes, seeds):
        """High genes score best, but those over 0.5 fail on one case of the two."""
        return np.where((genomes > 0.5) & (np.array(seeds) == 2), np.nan, genomes)

    assert 0.45 < evolve(fitness, Bounds(0, 1), train_on=[1, 2], population=20).best[0] <= 0.5


def test_a_case_that_fails_for_all_ranks_nobody():
    def fitness(genomes, seeds):
        return np.where(np.array(seeds) == 2, np.nan, -abs(genomes - 0.3))

    for cases in (1, 2):
        result = evolve(fitness, Bounds(0, 1), train_on=range(8), cases=cases, population=20, generations=30)
        assert result.best == pytest.approx(0.3, abs=0.01) and {each.seed for each in result.failures} == {2}
        assert result.failure_count >= len(result.failures) >= 20


def test_a_champion_that_fails_a_test_case_has_not_reached_the_target():
    def fitness(genomes, seeds):
        return np.where(np.array(seeds) == 2, np.nan, genomes)

    assert evolve(fitness, Bounds(0, 1), test_cases=[1, 3], target=0).reached
    assert not evolve(fitness, Bounds(0, 1), test_cases=[1, 2], target=0).reached


def test_a_fitness_that_always_fails_ends_the_run_with_its_traceback():
    with pytest.raises(RabbleError, match=r"(?s)Every genome failed.*seed \d+.*IndexError.*Traceback"):
        evolve(lambda genomes, seeds: genomes[:, 7], BOX)


def test_training_tells_of_its_progress_and_its_failures_and_plots_its_curve(tmp_path, capsys):
    result = with_trouble("error", progress=True, plot=tmp_path / "curve.png")
    out, said = capsys.readouterr()
    assert "Generation 1, seed 2: error: ZeroDivisionError: no road" in said and not out
    assert "Evolving: 2 of 2" in said and f"unseen {result.score:.4g}, failed 1" in said
    colours = {colour for _, colour in Image.open(tmp_path / "curve.png").convert("RGB").getcolors(99_999)}
    assert {(31, 119, 180), (255, 127, 14), (44, 160, 44)} <= colours
