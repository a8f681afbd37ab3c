"""Whatever a file holds, a refusal is clear and leaves the game as it was."""

import errno
import os
import random
import signal
import subprocess
import sys
import time

import esper
import numpy as np
import pytest

from rabble.components import Health, Position
from rabble.demos import rts
from rabble.engine import App, InvalidValueError, RabbleError, load_replay
from rabble.systems.commanding import Halt


@pytest.fixture(scope="module")
def saved_battle(tmp_path_factory):
    path = tmp_path_factory.mktemp("battle") / "battle.save"
    with rts.build(units=40) as app:
        app.step(330)
        app.world.rng("dice").random()
        app.send(Halt(np.array([1])))
        app.save(path)
    return path


@pytest.fixture
def running():
    with rts.build(units=6, seed=9) as app:
        app.step(5)
        yield app


def refusal(app, path):
    before, health = app.checksum(), app.world.get(1, Health)
    with pytest.raises(RabbleError) as caught:
        app.load(path)
    assert app.checksum() == before
    assert esper.component_for_entity(1, Health) is health
    assert str(caught.value).startswith(f"Cannot load the save {path}. ")
    return str(caught.value)


def test_a_file_cut_anywhere_is_refused(saved_battle, running, path):
    data = saved_battle.read_bytes()
    for length in [*range(1, 70), *random.Random(1).sample(range(len(data)), 40), len(data) - 1]:
        path.write_bytes(data[:length])
        assert "cut short" in refusal(running, path)


def test_a_file_with_any_bit_flipped_is_refused(saved_battle, running, path):
    data = saved_battle.read_bytes()
    for bit in [*range(0, 64 * 8, 3), *random.Random(2).sample(range(len(data) * 8), 100)]:
        flipped = bytearray(data)
        flipped[bit // 8] ^= 1 << bit % 8
        path.write_bytes(flipped)
        message = refusal(running, path)
        assert "damaged" in message or "not a Rabble save" in message


@pytest.mark.parametrize(
    "content", [b"", b"\x89PNG\r\n\x1a\n" + bytes(99), b'{"tick": 1}', b"\x80\x04K\x01."]
)
def test_a_foreign_file_is_refused(running, path, content):
    path.write_bytes(content)
    assert "It is not a Rabble save" in refusal(running, path)


def test_a_missing_file_a_folder_and_the_other_kind_are_refused(running, path, saved_battle):
    assert "No such file" in refusal(running, path)
    assert "not a file" in refusal(running, path.parent)
    running.record_replay(path).close()
    assert "It is a replay, not a save" in refusal(running, path)
    with pytest.raises(InvalidValueError, match="It is a save, not a replay"):
        load_replay(saved_battle)


def test_a_newer_file_is_refused(saved_battle, running, path, opened):
    file = opened(saved_battle)
    file.version += 1
    file.seal(path)
    assert "format version 2, and this Rabble reads up to 1. Upgrade Rabble" in refusal(running, path)


@pytest.mark.parametrize(
    ("sizes", "said"), [((2**29, 0), "over the limit"), ((9, 2**40), "over the limit"), ((9, 9), "size")]
)
def test_a_file_is_not_unpacked_past_its_limits(saved_battle, running, path, opened, sizes, said):
    opened(saved_battle).seal(path, sizes)
    assert said in refusal(running, path)


def put(array, value, at=0):
    array[at] = value


def route_cells(file):
    return file.arrays[file.state["resources"]["Routes"]["arrays"][0]]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda file: put(file.column("Destination", "route_to"), 10**6), "route of entity"),
        (lambda file: put(file.column("Destination", "route_end"), 10**6), "route of entity"),
        (lambda file: put(file.column("Destination", "route_step"), -5), "Destination.route_step of entity"),
        (lambda file: put(route_cells(file), 10**6), "Routes.cells"),
        (lambda file: file.state.update(grid=None), "Routes.cells: expected numbers from 0 to 0"),
        (lambda file: put(file.column("Position", "x"), np.nan), "Position.x of entity"),
        (lambda file: put(file.column("Steering", "radius"), 0), "Steering.radius of entity"),
        (
            lambda file: put(
                file.arrays[file.state["components"]["Steering"]["columns"]["mode"]["places"]], 99
            ),
            "Steering.mode",
        ),
        (
            lambda file: put(file.arrays[file.state["components"]["Health"]["ids"]], 10**6, -1),
            "does not exist",
        ),
        (lambda file: put(file.arrays[file.state["entities"]], -1), "ids from 1"),
        (lambda file: put(file.arrays[file.state["grid"]], -1), "has the cost -1"),
        (lambda file: file.state.update(next_id=2**60), "the next id"),
        (lambda file: file.document.update(arrays=[["|O", [1]]]), "not a type of array"),
        (lambda file: file.document.update(arrays=[["<f8", [2**30]]]), "past its end"),
    ],
)
def test_a_right_checksum_does_not_let_wrong_indices_in(saved_battle, running, path, opened, spoil, said):
    file = opened(saved_battle)
    spoil(file)
    file.seal(path)
    assert said in refusal(running, path)


ODD = [
    None,
    True,
    -1,
    0,
    1,
    2,
    7,
    2**31,
    2**63,
    1.5,
    float("nan"),
    "",
    "x",
    [],
    [0],
    {},
    {"array": 0},
    {"tuple": []},
]


def places(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from places(value)


def spoil_at_random(file, rng):
    if rng.random() < 0.4:
        holder, key = rng.choice(list(places(file.document)))
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice(ODD)
        return
    index = rng.randrange(len(file.arrays))
    array = file.arrays[index]
    if rng.random() < 0.15:
        file.arrays[index] = rng.choice(
            [array[:-1], array[None], array.astype(rng.choice(["f8", "i1", "?", "U3"]))]
        )
    elif array.size:
        odd = np.array(rng.choice([-(2**62), -(10**6), -2, -1, 0, 1, 63, 999, 10**6, 2**31 - 1, 2**62]))
        array.flat[slice(None) if rng.random() < 0.5 else rng.randrange(array.size)] = odd.astype(array.dtype)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_save_spoilt_at_random_is_refused_or_plays_on(saved_battle, running, path, opened):
    """CI runs this again with NUMBA_BOUNDSCHECK=1, where a stray index in a kernel raises IndexError."""
    loaded = 0
    for seed in range(int(os.environ.get("RABBLE_FUZZ", 300))):
        file, before = opened(saved_battle), running.checksum()
        spoil_at_random(file, random.Random(seed))
        file.seal(path)
        try:
            running.load(path)
        except RabbleError:
            assert running.checksum() == before, seed
            continue
        loaded += 1
        try:
            running.step(8)
        except Exception as error:  # the demo's own resources can hold nonsense; its Python then says so
            assert not isinstance(error, IndexError | MemoryError), seed
            running.load(saved_battle)
    assert loaded > 50


def test_a_full_disk_leaves_the_earlier_save_whole(path, monkeypatch):
    app = App()
    app.save(path)
    earlier = path.read_bytes()
    app.world.spawn_batch(100, Position())

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InvalidValueError, match=r"Cannot write .* No space left"):
        app.save(path)
    assert path.read_bytes() == earlier
    assert list(path.parent.iterdir()) == [path]


SAVER = """
import sys, numpy as np
from rabble.components import Position
from rabble.engine import App
app = App()
app.world.spawn_batch(200_000, Position())[Position.xy] = np.random.default_rng(1).random((200_000, 2))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_write_that_stops_half_way_leaves_the_earlier_save_whole(path):
    App().save(path)
    earlier = path.read_bytes()
    limit = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)); app.save(sys.argv[1])"
    )
    run = subprocess.run([sys.executable, "-c", SAVER + limit, path], capture_output=True, text=True)
    assert "InvalidValueError: Cannot write" in run.stderr
    assert path.read_bytes() == earlier
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_process_killed_in_mid_save_leaves_the_earlier_save_whole(path):
    loop = "while True:\n    app.step()\n    app.save(sys.argv[1])"
    with subprocess.Popen([sys.executable, "-c", SAVER + loop, path]) as saver:
        try:
            deadline = time.monotonic() + 60
            while True:
                assert time.monotonic() < deadline and saver.poll() is None
                if path.exists() and len(os.listdir(path.parent)) > 1:  # noqa: PTH208
                    saver.send_signal(signal.SIGSTOP)
                    os.waitpid(saver.pid, os.WUNTRACED)
                    if any(each != path and each.stat().st_size for each in path.parent.iterdir()):
                        break
                    saver.send_signal(signal.SIGCONT)
        finally:
            saver.kill()
    app = App()
    app.load(path)
    assert len(app.world.query(Position)) == 200_000


def test_a_save_keeps_the_link_and_the_mode_of_the_file_that_it_replaces(path):
    real = path.with_name("real")
    real.touch(0o600)
    path.symlink_to(real)
    App().save(path)
    assert path.is_symlink() and real.stat().st_mode & 0o777 == 0o600 and real.stat().st_size
