"""The neural driver against the rules, against random search, and against its own training."""

import time
from collections.abc import Iterator

from benchmarks.rows import Row
from rabble.demos.race import training
from rabble.demos.race.training_exam import Exam, examine
from rabble.lab.workers import Workers
from rabble.systems.neural import load_network

UNSEEN = range(30)
CORES = 2
BRIEF_GENERATIONS = 20


def rows() -> Iterator[Row]:
    shipped = load_network(training.SHIPPED)
    yield from exam_rows("Neural driver", examine(shipped, UNSEEN, laps=3))
    yield from exam_rows("Neural driver, six obstacles", examine(shipped, UNSEEN, obstacles=6))
    with Workers(CORES) as workers:
        yield from against_random_search(workers)
        yield imitation(workers)
    yield from reproduction()


def exam_rows(title: str, exam: Exam) -> Iterator[Row]:
    share = exam.laps_finished / exam.laps
    laps = f"{exam.laps_finished} of {exam.laps}"
    yield Row(f"{title}: laps, {len(UNSEEN)} unseen tracks", laps, "", f"{share:.0%}", "90%", share >= 0.9)
    ratios = f"median {exam.median:.3f}x, worst {exam.worst:.3f}x"
    yield Row(f"{title}: race time", ratios, "rule-based driver", "", "1.1x on each", exam.worst <= 1.1)


def against_random_search(workers: Workers) -> Iterator[Row]:
    for seed in (1, 2, 3):
        bred, drawn = (
            training.train(
                seed, generations=BRIEF_GENERATIONS, method=method, workers=workers, progress=False
            )
            for method in ("genetic", "random")
        )
        measure = f"Evolved driver's pace, seed {seed}, {bred.evaluations:,} evaluations"
        holds = bred.strength > drawn.strength and bred.evaluations <= drawn.evaluations
        yield Row(measure, f"{bred.strength:.2f}", f"random search {drawn.strength:.2f}", "", "higher", holds)


def imitation(workers: Workers) -> Row:
    taught = training.train(generations=0, teachers=["rules"], workers=workers, progress=False)
    exam = examine(taught.network, UNSEEN)
    shown = f"{exam.laps_finished} of {exam.laps} laps, median {exam.median:.3f}x"
    return Row("Driver that only imitated the rules", shown, "rule-based driver", "", "", None)


def reproduction() -> Iterator[Row]:
    started = time.perf_counter()
    with Workers(CORES) as workers:
        network = training.train(workers=workers, progress=False).network
    seconds, shipped = time.perf_counter() - started, load_network(training.SHIPPED)
    yield Row(f"Training the driver on {CORES} cores", f"{seconds:.0f} s", "", "", "300 s", seconds <= 300)
    yield Row("Its weights", network.digest, f"shipped {shipped.digest}", "", "the same", network == shipped)
