"""The default battle has one checksum after 3,000 ticks, however it is run.

Its two runs differ in every way at once. If they disagree, make them alike one way at a time.
on_a_generic_processor.py has the run with other kernels.
"""

import random

import pytest

from tests.demos.rts.repeats import TICKS, fight

FORKS = sorted(random.Random(3).sample(range(1, TICKS), 4))


def threads(count):
    return dict.fromkeys(
        ["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RABBLE_THREADS"], str(count)
    )


@pytest.mark.long
def test_whatever_the_hash_seed_threads_and_drawing_and_when_handed_from_process_to_process(has_gl, tmp_path):
    save = ""
    for tick in [*FORKS, TICKS]:
        load, save = save, tmp_path / f"{tick}.save"
        checksum, living = fight(tick, load=load, save=save, PYTHONHASHSEED=str(tick), **threads(1))
    assert living < 1000
    assert fight(draws=has_gl, PYTHONHASHSEED="2", **threads(4)) == (checksum, living)
