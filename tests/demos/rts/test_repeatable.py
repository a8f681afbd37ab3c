"""The default battle has one checksum after 3,000 ticks, however it is run."""

import os
import random
import subprocess
import sys

import pytest

from rabble.demos import rts

TICKS = 3000
FORKS = sorted(random.Random(3).sample(range(1, TICKS), 4))

RUN = f"""
import sys
from rabble.demos import rts

how, *saves = sys.argv[1:]
if saves:  # a process that has never seen this battle, or this map
    app = rts.build(seed=77, units=10)
    app.load(saves[0])
else:
    app = rts.build(seed=1)
if how == "draw":
    app.after_tick(lambda app: app.world.tick % 100 < 2 and app.screenshot(size=(320, 180)))
app.step((int(how) if how.isdigit() else {TICKS}) - app.world.tick)
if saves:
    app.save(saves[1])
print(app.checksum())
"""


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    first = tmp_path_factory.mktemp("battle") / "first.save"
    with rts.build(seed=1) as app:
        app.step(FORKS[0])
        app.save(first)
        app.step(TICKS - FORKS[0])
        assert rts.count_units(app.world) < 1000
        return app.checksum(), first


def in_new_process(*arguments, **variables):
    command = [sys.executable, "-P", "-c", RUN, *map(str, arguments)]
    return subprocess.check_output(command, env={**os.environ, **variables}, text=True).strip()


def threads(count):
    return dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(count))


def test_with_another_hash_seed_and_one_thread(expected):
    assert in_new_process("all", PYTHONHASHSEED="1", **threads(1)) == expected[0]


@pytest.mark.gl
def test_with_drawing_and_four_threads(expected):
    assert in_new_process("draw", PYTHONHASHSEED="2", **threads(4)) == expected[0]


def test_with_kernels_for_a_generic_processor(expected):
    assert in_new_process("all", NUMBA_CPU_NAME="generic") == expected[0]


def test_when_handed_from_process_to_process_at_random_ticks(expected, tmp_path):
    checksum, save = expected
    for tick in [*FORKS[1:], TICKS]:
        found = in_new_process(tick, save, save := tmp_path / f"{tick}.save", PYTHONHASHSEED=str(tick))
    assert found == checksum
