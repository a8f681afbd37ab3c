import errno
import os

import numpy as np
import pytest

from rabble.components import Position
from rabble.engine import App, InvalidValueError
from rabble.engine.graphics import Camera, Controls, quick_save_plugin
from rabble.engine.graphics.quick_save import QuickSave


def drift(world, dt):
    world.query(Position)[Position.x] += world.rng("drift").random()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "not" / "there" / "quick.save"


@pytest.fixture
def app(path):
    with App() as app:
        app.add_plugins(quick_save_plugin(path))
        app.add_system(drift)
        app.world.spawn(Position())
        yield app


def frame(app, *keys, seconds=0.02):
    """Returns the notice."""
    controls = Controls()
    controls.dt = seconds
    for key in keys:
        controls.press(key)
    for read in app.controls:
        read(app.world, controls)
    return app.world.resource(QuickSave).notice


def test_f9_goes_back_to_f5_and_the_notice_passes(app):
    app.step(5)
    saved = app.checksum()
    assert frame(app, "f5") == "Saved"
    app.step(5)
    later = app.checksum()
    assert frame(app, "f9") == frame(app, seconds=1) == "Loaded"
    assert app.checksum() == saved != later
    assert frame(app, seconds=1) == ""


def test_a_missing_or_damaged_save_is_told_and_changes_nothing(app, path):
    assert "no save yet" in frame(app, "f9")
    frame(app, "f5")
    path.write_bytes(path.read_bytes()[:-3])
    app.step(3)
    before = app.checksum()
    assert "damaged" in frame(app, "f9")
    assert app.checksum() == before


def test_a_full_disk_is_told_and_the_earlier_save_still_loads(app, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    frame(app, "f5")
    app.step(3)
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in frame(app, "f5")
    assert (frame(app, "f9"), app.world.tick) == ("Loaded", 0)


def test_a_folder_that_cannot_be_made_is_told(app, path):
    path.parents[1].write_text("a file")
    assert frame(app, "f5").startswith("Not saved. Cannot make the folder")


def test_the_default_camera_works_until_the_game_has_controls(app):
    camera = app.world.resource(Camera)
    frame(app, "right")
    moved = camera.center
    assert moved[0] > 0
    app.add_controls(lambda world, controls: None)
    frame(app, "right")
    assert camera.center == moved


def test_the_later_of_two_paths_holds(app, path, tmp_path):
    app.add_plugins(quick_save_plugin(tmp_path / "mine.save"))
    frame(app, "f5")
    assert (path.exists(), (tmp_path / "mine.save").exists()) == (False, True)


def test_adding_it_without_a_path_says_how():
    with App() as app, pytest.raises(InvalidValueError, match=r"quick_save_plugin\(\"quick.save\"\)"):
        app.add_plugins(quick_save_plugin)


@pytest.mark.gl
def test_the_notice_is_drawn(app):
    plain = np.asarray(app.screenshot())
    frame(app, "f5")
    rows = np.flatnonzero((np.asarray(app.screenshot()) != plain).any(axis=(1, 2)))
    assert 80 < rows.min() < rows.max() < 150
