import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from rabble.engine import App, InvalidValueError, NotFoundError, PushScene, Scenes
from rabble.engine.graphics import Atlas, Camera, Hud, TileLayer, context, font_plugin, graphics_plugin

pytestmark = pytest.mark.gl

EMPTY = (20, 22, 28)
ART = np.random.default_rng(1).integers(100, 256, (7, 7, 3)).astype(np.uint8)


@pytest.fixture
def app():
    with App() as app:
        app.add_plugins(graphics_plugin)
        app.atlas, app.camera = app.world.resource(Atlas), app.world.resource(Camera)
        app.add_draw(lambda world, canvas: app.paint(canvas))
        yield app


@pytest.fixture
def font():
    try:
        return ImageFont.truetype("DejaVuSans.ttf").path
    except OSError:
        pytest.skip("DejaVu Sans is not installed")


def ink(app, paint):
    """The frame, cut down to what was drawn."""
    app.paint = paint
    pixels = np.asarray(app.screenshot(size=(301, 160)))
    ys, xs = (pixels != EMPTY).any(axis=2).nonzero()
    return pixels[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]


@pytest.mark.parametrize("times", [1, 3, 4])
def test_pixel_art_at_a_whole_zoom_is_exact_wherever_it_is(app, times):
    app.atlas.add("art", ART, 7, crisp=True)
    app.camera.zoom = 7 * times
    wanted = ART.repeat(times, 0).repeat(times, 1)
    layer = TileLayer(["art"], np.zeros((2, 2), int))
    for app.camera.center in np.random.default_rng(2).random((3, 2)):
        assert np.array_equal(ink(app, lambda c: c.sprites("art", (0.31, 0.77))), wanted)
        assert np.array_equal(ink(app, lambda c: c.sprites("art", (0.5, 0.2), flip=True)), wanted[:, ::-1])
        assert np.array_equal(ink(app, lambda c: c.tiles(layer)), np.tile(wanted, (2, 2, 1)))


def test_at_any_zoom_a_still_scene_moves_as_one_picture_with_no_seams(app):
    app.atlas.add("art", ART, 7, crisp=True)
    app.camera.zoom = 17.3
    layer = TileLayer(["art"], np.zeros((4, 2), int), origin=(-1.5, -0.5))

    def paint(canvas):
        canvas.tiles(layer)
        canvas.sprites("art", np.mgrid[1:6, 0:4].reshape(2, -1).T)

    first = ink(app, paint)
    assert first[1:-1, 1:-1].min() >= 100
    for app.camera.center in np.random.default_rng(2).random((6, 2)):
        assert np.abs(ink(app, paint).astype(int) - first).max() <= 1


def test_text_and_smooth_art_are_the_same_beside_pixel_art(app):
    app.atlas.add("smooth", ART)

    def paint(canvas):
        canvas.screen.sprites("smooth", (40.3, 40.6), scale=5)
        canvas.screen.text("Smooth", (90, 30))

    before = ink(app, paint)
    app.atlas.add("art", ART, crisp=True)
    app.atlas.index("art")
    assert np.abs(ink(app, paint).astype(int) - before).max() <= 1


def test_an_image_that_the_card_has_no_room_for_is_named(app, tmp_path, monkeypatch):
    monkeypatch.setitem(context.current_renderer().gl.info, "GL_MAX_TEXTURE_SIZE", 1024)
    for name, side in (("fits", 600), ("huge", 1100)):
        Image.new("RGB", (side, side), "red").save(tmp_path / f"{name}.png")
    app.atlas.load(tmp_path)
    assert (ink(app, lambda canvas: canvas.sprites("fits", (0, 0))) == (255, 0, 0)).all(axis=2).mean() > 0.9
    with pytest.raises(InvalidValueError, match=r"1024 pixels square that this graphics card.*huge.png"):
        ink(app, lambda canvas: canvas.sprites("huge", (0, 0)))


@pytest.mark.parametrize("text", ["Ångström é", "Привет Ωμέγα", "AVATAR office", "مرحبا بكم"])
def test_a_font_is_drawn_as_pillow_draws_the_whole_line(app, font, text):
    app.atlas.load_font(font, "story")
    drawn = ink(app, lambda c: c.screen.text(text, (5, 20), size=32, shadow=False, font="story"))[:, :, 0]
    page = Image.new("L", (2400, 480))
    ImageDraw.Draw(page).text((40, 40), text, 255, ImageFont.truetype(font, 256))
    page = page.crop(page.getbbox())
    assert drawn.shape[::-1] == pytest.approx((page.width / 8, page.height / 8), abs=2.5)
    assert np.corrcoef(drawn.ravel(), np.ravel(page.resize(drawn.shape[::-1])))[0, 1] > 0.8


def test_the_font_plugin_reaches_a_scene_over_another(font):
    def level(seed):
        return App()

    def pause(seed, own):
        app = App()
        app.add_plugins(graphics_plugin)
        if own:
            app.world.resource(Atlas).load_font(font)
        app.add_draw(lambda world, canvas: canvas.screen.text("Paused", (2, 2), size=20))
        return app

    def picture(own, *plugins):
        with Scenes(level, pause, plugins=plugins) as game:
            game.send(PushScene("pause", own=own))
            game.step()
            return game.screenshot(size=(96, 32)).tobytes()

    assert picture(False, font_plugin(font)) == picture(True) != picture(False)


def test_the_unnamed_font_is_the_huds_and_a_named_one_fills_gaps(app, font):
    def label(text):
        def paint(canvas):
            hud = Hud(canvas)
            hud.text(text, 20, 200, size=100)
            hud.draw(canvas)

        return ink(app, paint).tolist()

    built_in = label("e")
    assert label("Ж") == label("Я")
    app.atlas.load_font(font, "story")
    assert label("Ж") != label("Я") and label("e") == built_in
    app.atlas.load_font(font)
    assert built_in != label("e") != label("é") == label("e\u0301")
    with pytest.raises(NotFoundError, match="Did you mean 'story'"):
        ink(app, lambda canvas: canvas.text("a", (0, 0), font="stroy"))


def test_a_crisp_font_has_no_grey(app, font):
    app.atlas.load_font(font, crisp=True)
    drawn = ink(app, lambda canvas: canvas.screen.text("Crisp é", (5.4, 20), shadow=False))
    assert set(drawn[:, :, 0].ravel()) == {EMPTY[0], 255}
