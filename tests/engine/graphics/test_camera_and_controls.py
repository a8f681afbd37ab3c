import numpy as np
import pytest

from rabble.engine import App, InvalidValueError, NotFoundError
from rabble.engine.graphics import Camera, Controls, Playback, camera_controls, graphics_plugin
from rabble.engine.graphics.playback import Pacer


def test_a_fitted_box_stays_fitted_in_any_window():
    camera = Camera()
    camera.fit((10, 10, 30, 20))
    camera.viewport = 400, 400
    assert camera.view == (10, 5, 30, 25)
    camera.viewport = 400, 100
    assert camera.view == (0, 10, 40, 20)
    assert camera.to_screen([(10, 10), (30, 20)]).tolist() == [[100, 0], [300, 100]]
    assert camera.to_world((200, 50)).tolist() == [20, 15]


def test_zooming_keeps_the_point_under_the_cursor():
    camera, rng = Camera(), np.random.default_rng(0)
    for pixel, factor in zip(rng.uniform(0, 720, (50, 2)), rng.uniform(0.2, 4, 50), strict=True):
        held, zoom = camera.to_world(pixel), camera.zoom
        camera.zoom_at(pixel, factor)
        assert camera.to_world(pixel) == pytest.approx(held)
        assert camera.zoom == pytest.approx(np.clip(zoom * factor, camera.min_zoom, camera.max_zoom))


def test_bounds_hold_the_view_and_panning_back_answers_at_once():
    camera = Camera()
    camera.bounds, camera.zoom = (0, 0, 256, 144), 10
    camera.pan(1e6, -1e6)
    assert camera.view == (128, 0, 256, 72)
    camera.pan(-10, 10)
    assert camera.view == (127, 1, 255, 73)
    camera.zoom_at((0, 0), 0.001)
    assert camera.view == (0, 0, 256, 144)


@pytest.mark.parametrize(
    ("name", "value"), [("zoom", 0), ("zoom", np.nan), ("center", (1, np.inf)), ("bounds", (0, 0, 0, 1))]
)
def test_the_camera_refuses_what_it_cannot_show(name, value):
    with pytest.raises(InvalidValueError, match=f"Camera.{name}"):
        setattr(Camera(), name, value)


def test_a_click_within_one_frame_keeps_its_place_and_its_keys():
    controls = Controls()
    controls.press("shift")
    controls.move((10, 20))
    controls.press("mouse_left")
    controls.move((30, 40))
    controls.release()
    (down,), (up,) = controls.pressed("mouse_left"), controls.released("mouse_left")
    assert (down.position, up.position, "shift" in down.held) == ((10, 20), (30, 40), True)
    assert not controls.held("shift")
    controls.next_frame()
    assert not controls.pressed("mouse_left")
    with pytest.raises(NotFoundError, match="'space'"):
        controls.held("Space")


def test_a_middle_drag_carries_the_world_along():
    with App() as app:
        app.add_plugins(graphics_plugin)
        camera, controls = app.world.resource(Camera), Controls()
        controls.move((100, 100))
        controls.press("mouse_middle")
        held = camera.to_world((100, 100))
        controls.move((300, 50))
        camera_controls(app.world, controls)
        assert camera.to_world((300, 50)) == pytest.approx(held)


@pytest.mark.parametrize("frame_rate", [8, 60, 144])
@pytest.mark.parametrize("speed", [0.5, 1, 4])
def test_ticks_follow_real_time_at_any_frame_rate(frame_rate, speed):
    pacer, playback = Pacer(1 / 30, clock=lambda: 0), Playback()
    playback.speed = speed
    steps = sum(pacer.advance(1 / frame_rate, playback, lambda: None, np.inf) for _ in range(2 * frame_rate))
    assert steps + pacer.blend == pytest.approx(60 * speed)
    playback.paused = True
    assert pacer.advance(1, playback, lambda: None, np.inf) == 0


def test_a_slow_game_draws_after_each_tick_and_piles_up_no_debt():
    ticks = []
    pacer = Pacer(1 / 30, clock=lambda: 0.2 * len(ticks))
    assert [pacer.advance(0.2, Playback(), lambda: ticks.append(1), np.inf) for _ in range(5)] == [1] * 5
    assert pacer.advance(0, Playback(), lambda: None, np.inf) <= 1


@pytest.mark.parametrize(
    ("name", "meant"),
    [("left_mouse", "mouse_left"), ("RightClick", "mouse_right"), ("mmb", "mouse_middle"), ("lefft", "left")],
)
def test_a_misnamed_button_suggests_the_right_one(name, meant):
    with pytest.raises(NotFoundError, match=f"Did you mean '{meant}'"):
        Controls().pressed(name)
