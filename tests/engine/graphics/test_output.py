import subprocess
import sys

import moderngl
import numpy as np
import pytest
from PIL import Image, ImageSequence

from rabble.engine import App, InvalidValueError
from rabble.engine.graphics import NoDisplayError, NoOpenGLError, context, gif, record

SIZE = (120, 40)


@pytest.fixture
def app():
    """Draws a red bar one pixel long for each tick."""
    with App() as app:
        app.add_draw(lambda world, canvas: canvas.screen.rect((0, 0), (world.tick % 121, 10), 0xFF0000FF))
        yield app


def bar(image):
    return int((np.asarray(image.convert("RGB"))[5, :, 0] > 200).sum())


def bars_and_delays(path):
    with Image.open(path) as image:
        frames = [(bar(frame), frame.info["duration"]) for frame in ImageSequence.Iterator(image)]
    return [length for length, _ in frames], [delay for _, delay in frames]


@pytest.mark.gl
def test_a_screenshot_is_saved_as_it_is_returned(app, tmp_path):
    app.step(7)
    image = app.screenshot(tmp_path / "\u5175 shot.png", SIZE)
    with Image.open(tmp_path / "\u5175 shot.png") as saved:
        assert (saved.size, saved.tobytes(), bar(saved)) == (SIZE, image.tobytes(), 7)
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.gl
def test_a_gif_plays_at_the_speed_of_the_game(app, tmp_path):
    record(app, tmp_path / "run.gif", 60, SIZE)
    bars, delays = bars_and_delays(tmp_path / "run.gif")
    assert (bars, sum(delays[:-1]), app.world.tick) == (list(range(0, 61, 2)), 2000, 60)


@pytest.mark.gl
def test_a_long_run_becomes_a_time_lapse_from_first_tick_to_last(app, tmp_path):
    record(app, tmp_path / "run.gif", 3000, SIZE)
    bars, delays = bars_and_delays(tmp_path / "run.gif")
    assert 100 < len(bars) <= gif.MAX_FRAMES
    assert (bars[0], bars[-1], np.median(delays)) == (0, 3000 % 121, 100)


@pytest.mark.gl
def test_an_interrupted_recording_keeps_its_frames(app, tmp_path):
    def interrupt(world, dt):
        if world.tick == 11:
            raise KeyboardInterrupt

    app.add_system(interrupt)
    with pytest.raises(KeyboardInterrupt):
        record(app, tmp_path / "run.gif", 60, SIZE)
    assert bars_and_delays(tmp_path / "run.gif")[0] == [0, 2, 4, 6, 8, 10]


@pytest.mark.parametrize(
    ("name", "ticks", "size", "words"),
    [
        ("missing/run.gif", 5, SIZE, "there is no folder"),
        ("run.mp4", 5, SIZE, "must end in .gif"),
        (".", 5, SIZE, "it is a folder"),
        ("run.gif", -1, SIZE, "ticks"),
        ("run.gif", 5, (0, 10), "size"),
        ("run.gif", 5, 640, "size"),
    ],
)
def test_a_bad_request_is_refused_before_the_run(app, tmp_path, name, ticks, size, words):
    with pytest.raises(InvalidValueError, match=words):
        record(app, tmp_path / name, ticks, size)
    assert app.world.tick == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="DISPLAY is for X11")
def test_with_no_display_the_error_says_what_still_works(app, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(NoDisplayError, match=r"DISPLAY is not set.*app\.screenshot"):
        app.run()


def test_with_no_gl_the_error_says_what_to_install_and_the_game_goes_on(app, monkeypatch, tmp_path):
    def fail(**options):
        raise Exception("libEGL.so not loaded")

    context.release_offscreen()
    monkeypatch.setattr(moderngl, "create_context", fail)
    with pytest.raises(NoOpenGLError, match=r"libEGL\.so not loaded.*Install"):
        record(app, tmp_path / "run.gif", 5)
    assert not list(tmp_path.iterdir())
    app.step()
    assert app.world.tick == 1


@pytest.mark.gl
def test_gl_is_loaded_only_to_draw_and_pyglet_only_for_a_window():
    script = """
import sys
from rabble.components import Sprite
from rabble.engine import App
from rabble.systems.rendering import rendering_plugin

def loaded():
    print([name for name in ("moderngl", "glcontext", "pyglet", "PIL") if name in sys.modules])

app = App()
app.add_plugins(rendering_plugin)
app.world.spawn(Sprite("circle"))
app.step(3)
app.checksum()
loaded()
app.screenshot(size=(8, 8))
loaded()
"""
    output = subprocess.check_output([sys.executable, "-P", "-c", script], text=True)
    assert output.splitlines() == ["[]", "['moderngl', 'glcontext', 'PIL']"]
