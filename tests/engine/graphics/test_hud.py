import numpy as np
import pytest

from rabble.engine import App, InvalidValueError
from rabble.engine.graphics import Atlas, Camera, Canvas, Hud


def canvas_of(size):
    camera = Camera()
    camera.viewport = size
    return Canvas(Atlas(), camera)


@pytest.mark.parametrize("size", [(275, 170), (800, 450), (1280, 720), (700, 1400), (3840, 2160)])
def test_a_layout_of_the_least_size_fits_any_window(size):
    hud = Hud(canvas_of(size))
    assert hud.width >= 1100 and hud.height >= 680
    assert (hud.width * hud.scale, hud.height * hud.scale) == pytest.approx(size)


def test_the_atlas_tells_an_images_size_so_that_an_icon_can_be_fitted():
    atlas = Atlas()
    atlas.add("flag", np.zeros((3, 7, 4), np.uint8), pixels_per_unit=2)
    assert atlas.size("flag") == (7, 3)


def test_the_last_claim_on_a_pixel_wins():
    hud = Hud(canvas_of((2200, 1360)))
    hud.claim((0, 0, 100, 100))
    hud.claim((10, 10, 20, 20), "fire")
    assert [hud.action_at((at, at)) for at in (19, 20, 39, 40, 200)] == ["", "fire", "fire", "", None]


@pytest.mark.gl
def test_what_is_added_after_a_draw_shows_in_the_next():
    def draw(world, canvas):
        hud = Hud(canvas)
        hud.draw(canvas)
        hud.fill((20, 40, 60, 80), 0xFF0000FF)
        hud.draw(canvas)

    with App() as app:
        app.add_draw(draw)
        red = np.argwhere((np.asarray(app.screenshot(size=(550, 340))) == (255, 0, 0)).all(axis=2))
    assert red.min(axis=0).tolist() == [20, 10] and red.max(axis=0).tolist() == [39, 29]


def test_the_camera_fits_a_box_beside_a_panel():
    camera = Camera()
    camera.fit((10, 10, 30, 20), within=(280, 0, 1280, 600))
    assert camera.to_screen([(10, 10), (30, 20)]) == pytest.approx(np.array([(280, 50), (1280, 550)]))
    with pytest.raises(InvalidValueError, match="pixels to fit within"):
        camera.fit(within=(300, 0, 200, 600))


@pytest.mark.gl
def test_a_rounded_box_covers_each_pixel_by_its_area_and_keeps_its_place_in_the_order():
    def draw(world, canvas):
        hud = Hud(canvas, scale=2)
        hud.fill((0, 0, 40, 30), 0x000000FF)
        hud.fill((5, 5, 35, 25), 0xFF0000FF, radius=6)
        hud.fill((18, 13, 22, 17), 0xFF00FFFF)
        hud.draw(canvas)

    with App() as app:
        app.add_draw(draw)
        picture = np.asarray(app.screenshot(size=(80, 60))) / 255
    y, x = (np.indices((60 * 8, 80 * 8)) + 0.5) / 8
    inside = np.hypot(x - x.clip(22, 58), y - y.clip(22, 38)) < 12
    assert np.abs(picture[:, :, 0] - inside.reshape(60, 8, 80, 8).mean(axis=(1, 3))).max() < 0.08
    assert picture[:, :, 2].sum() == 64
