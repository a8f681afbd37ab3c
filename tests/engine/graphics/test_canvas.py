import math

import numpy as np
import pytest
from PIL import Image

from rabble.engine import App, InvalidValueError, NotFoundError
from rabble.engine.graphics import Atlas, Camera, Canvas, TileLayer, graphics_plugin, rgba

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
EMPTY = (20, 22, 28)
Y, X = np.indices((100, 200)) + 0.5
QUARTERS = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8).repeat(10, 0).repeat(10, 1)


class Easel:
    """A 200 x 100 frame, with ten pixels to a unit and the origin at the top left."""

    def __init__(self, app):
        app.add_plugins(graphics_plugin)
        self.app, self.atlas, self.camera = app, app.world.resource(Atlas), app.world.resource(Camera)
        self.camera.fit((0, 0, 20, 10))
        app.add_draw(lambda world, canvas: self.draw(canvas))

    def __call__(self, draw):
        self.draw = draw
        return np.asarray(self.app.screenshot(size=(200, 100)))


@pytest.fixture
def easel():
    with App() as app:
        yield Easel(app)


def where(pixels, color):
    return (pixels == color).all(axis=2)


def inked(pixels):
    return ~where(pixels, EMPTY)


def box(mask):
    ys, xs = mask.nonzero()
    return xs.min(), ys.min(), xs.max() + 1, ys.max() + 1


def solid(color, side=8):
    return np.full((side, side, len(color)), color, np.uint8)


def assert_shape(pixels, depth):
    """`depth` is each pixel's distance inside the shape."""
    assert (depth > 1).any()
    assert where(pixels, WHITE)[depth > 1].all()
    assert not inked(pixels)[depth < -1].any()


@pytest.mark.gl
class TestShapes:
    def test_a_rectangle_covers_exactly_its_pixels_in_either_space(self, easel):
        pixels = easel(lambda canvas: canvas.rect((7, 3), (2, 1), 0xFF0000FF))
        assert (where(pixels, RED) == ((X > 20) & (X < 70) & (Y > 10) & (Y < 30))).all()
        assert inked(pixels).sum() == 1000
        assert (easel(lambda canvas: canvas.screen.rect((20, 10), (70, 30), 0xFF0000FF)) == pixels).all()

    def test_a_translucent_outline_is_blended_once_even_at_its_corners(self, easel):
        pixels = easel(lambda canvas: canvas.rect((2, 1), (7, 3), 0xFFFFFF80, width=2))
        assert inked(pixels).sum() == 50 * 20 - 46 * 16
        assert np.abs(pixels[inked(pixels)] - (np.array(EMPTY) + 255) / 2).max() <= 1.5

    def test_discs_rings_cones_and_lines_match_their_geometry(self, easel):
        radius, angle = np.hypot(X - 100, Y - 50), np.arctan2(Y - 50, X - 100)
        off_axis = radius * np.sin(np.clip(0.5 - abs(angle - 1), -1, 1))
        assert_shape(easel(lambda canvas: canvas.circle((10, 5), 4)), 40 - radius)
        assert_shape(easel(lambda canvas: canvas.circle((10, 5), 4, width=6)), 3 - abs(radius - 40))
        assert_shape(easel(lambda canvas: canvas.cone((10, 5), 4, 1, 1)), np.minimum(40 - radius, off_axis))
        assert_shape(
            easel(lambda canvas: canvas.arc((10, 5), 4, 1, 1, width=6)),
            np.minimum(3 - abs(radius - 40), off_axis),
        )
        along, across = 0.8 * (X - 100) + 0.6 * (Y - 50), 0.6 * (X - 100) - 0.8 * (Y - 50)
        assert_shape(
            easel(lambda canvas: canvas.line((6, 2), (14, 8), width=8)),
            np.minimum(50 - abs(along), 4 - abs(across)),
        )

    def test_a_cone_outline_has_both_edges_and_no_filling(self, easel):
        pixels = easel(lambda canvas: canvas.cone((10, 5), 4, math.pi / 4, math.pi / 2, width=2))
        assert where(pixels, WHITE)[[50, 70], [120, 100]].all()
        assert not inked(pixels)[65, 115]

    def test_one_call_with_arrays_equals_a_call_for_each(self, easel):
        rng = np.random.default_rng(0)
        starts, ends = rng.uniform(-5, 25, (2, 60, 2))
        colors, sizes = rgba(*rng.integers(0, 256, (4, 60))), rng.uniform(0.5, 3, 60)
        for call in (
            lambda canvas, at: canvas.line(starts[at], ends[at], colors[at], sizes[at]),
            lambda canvas, at: canvas.rect(starts[at], ends[at], colors[at]),
            lambda canvas, at: canvas.circle(starts[at], sizes[at], colors[at]),
            lambda canvas, at: canvas.sprites("ring", starts[at], scale=sizes[at], tint=colors[at]),
        ):
            together = easel(lambda canvas, call=call: call(canvas, slice(None)))
            assert inked(together).sum() > 500
            assert (together == easel(lambda canvas, call=call: [call(canvas, n) for n in range(60)])).all()

    def test_what_is_nowhere_or_empty_draws_nothing(self, easel):
        nowhere = np.array([[np.nan, 1], [np.inf, 1], [3, -np.inf], [1e30, 1e30]])

        def draw(canvas):
            for points in (nowhere, np.empty((0, 2)), []):
                canvas.line(points, points)
                canvas.rect(points, points, width=1)
                canvas.circle(points, 1)
                canvas.cone(points, 1, 0, 1, width=1)
                canvas.text("lost", points)
                canvas.sprites("circle", points)
            canvas.text([], [])
            canvas.text("", (5, 5))
            canvas.circle((5, 5), [0, -1, np.nan, np.inf])

        assert not inked(easel(draw)).any()

    def test_a_line_from_far_off_screen_is_drawn_in_the_right_place(self, easel):
        pixels = easel(lambda canvas: canvas.line((-1e5, 5 - 1e5), (1e5, 5 + 1e5), width=6))
        assert_shape(pixels, 3 - abs(Y - 50 - X) / math.sqrt(2))

    def test_later_calls_and_higher_orders_are_on_top(self, easel):
        easel.app.add_draw(lambda world, canvas: canvas.rect((0, 0), (2, 9), 0x0000FFFF), order=1)
        easel.app.add_draw(lambda world, canvas: canvas.rect((0, 0), (20, 9)), order=-1)
        pixels = easel(
            lambda canvas: (canvas.circle((0, 5), 9, 0xFF0000FF), canvas.rect((0, 0), (5, 9), 0x00FF00FF))
        )
        assert pixels[50, [10, 40, 70, 150]].tolist() == [list(c) for c in (BLUE, GREEN, RED, WHITE)]


@pytest.mark.gl
class TestSprites:
    def test_an_image_is_drawn_pixel_for_pixel_and_turns_clockwise(self, easel):
        easel.atlas.add("quarters", Image.fromarray(QUARTERS), 10)
        for turns in range(4):
            pixels = easel(lambda canvas, n=turns: canvas.sprites("quarters", (5, 5), angle=n * math.pi / 2))
            assert np.abs(pixels[40:60, 40:60].astype(int) - np.rot90(QUARTERS, -turns)).max() <= 2
            assert inked(pixels).sum() == 400

    def test_pivot_scale_size_and_tint(self, easel):
        easel.atlas.add("block", solid((200, 100, 50)), 8, pivot=(0, 1))
        pixels = easel(lambda canvas: canvas.sprites("block", (5, 5), scale=2, tint=0x80FF00FF))
        assert box(where(pixels, (100, 100, 0))) == (50, 30, 70, 50)
        assert box(inked(easel(lambda canvas: canvas.sprites("block", (5, 5), size=(3, 1))))) == (
            50,
            40,
            80,
            50,
        )
        assert box(inked(easel(lambda canvas: canvas.screen.sprites("block", (5, 15))))) == (5, 7, 13, 15)

    def test_layers_come_before_the_order_given(self, easel):
        tints = [0xFF0000FF, 0x00FF00FF, 0x0000FFFF]
        pixels = easel(lambda canvas: canvas.sprites(["square"] * 3, (5, 5), tint=tints, layer=[1, 1, 0]))
        assert tuple(pixels[50, 50]) == GREEN

    def test_neighbours_in_the_atlas_never_bleed_and_clear_pixels_leave_no_fringe(self, easel):
        cut_out = solid((0, 255, 0, 0), 64)
        cut_out[9:50, 9:50] = 255, 0, 0, 255
        for name, image in {"a": solid(GREEN, 64), "red": cut_out, "b": solid(GREEN, 64)}.items():
            easel.atlas.add(name, image)
            easel.atlas.index(name)
        places = [(1, 1), (3, 2), (6, 3), (14, 5)]
        pixels = easel(lambda canvas: canvas.sprites("red", places, scale=[0.1, 0.4, 1.3, 5], angle=0.4))
        assert pixels[:, :, 0].max() == 255
        assert pixels[:, :, 1].max() == EMPTY[1]

    def test_existing_sprites_keep_their_pictures_while_the_atlas_grows(self, easel):
        easel.atlas.add("quarters", QUARTERS, 10)
        index = easel.atlas.index("quarters")

        def draw(canvas):
            canvas.sprites(np.array([index]), (5, 5))
            canvas.screen.text("Kept", (100, 10))

        before, side = easel(draw), len(easel.atlas._sheet.pixels)
        for number in range(70):
            easel.atlas.add(f"new {number}", solid((number, 9, 9), 100), 100)
            newest = easel(lambda canvas, n=number: canvas.sprites(f"new {n}", (5, 5)))
            assert tuple(newest[50, 50]) == (number, 9, 9)
            assert (easel(draw) == before).all()
        assert len(easel.atlas._sheet.pixels) >= 4 * side

    @pytest.mark.parametrize("side", [8, 16])
    def test_replacing_an_image_changes_what_is_drawn(self, easel, side):
        for image in (solid(RED), solid(BLUE, side)):
            easel.atlas.add("flag", image, 8)
            pixels = easel(lambda canvas: canvas.sprites("flag", (5, 5)))
        assert where(pixels, BLUE).sum() == inked(pixels).sum() == (10 * side // 8) ** 2

    def test_two_apps_keep_their_own_pictures(self, easel):
        with App() as app:
            other = Easel(app)
            easel.atlas.add("flag", solid(RED), 8)
            other.atlas.add("flag", solid(BLUE), 8)
            for each, color in [(easel, RED), (other, BLUE)] * 2:
                assert tuple(each(lambda canvas: canvas.sprites("flag", (5, 5)))[50, 50]) == color


@pytest.mark.gl
class TestText:
    @pytest.mark.parametrize(
        ("anchor", "across", "down"), [("top_left", 0, 0), ("center", 0.5, 0.5), ("bottom_right", 1, 1)]
    )
    def test_it_fills_the_box_that_is_measured(self, easel, anchor, across, down):
        width, height = Canvas(easel.atlas, easel.camera).measure_text("Hold\nthe gap")
        pixels = easel(lambda canvas: canvas.text("Hold\nthe gap", (10, 5), anchor=anchor, shadow=False))
        left, top = 100 - across * width, 50 - down * height
        assert box(inked(pixels)) == pytest.approx((left, top, left + width, top + height), abs=5)

    def test_each_label_has_its_own_words_and_colour(self, easel):
        labels = ["wide words", "i", "wide words"], [(1, 0), (1, 3), (1, 6)], [0xFF0000FF, 0xFF00FF, 0xFFFF]
        pixels = easel(lambda canvas: canvas.text(*labels))
        red, green, blue = (box(pixels[:, :, channel] > 150) for channel in range(3))
        assert np.subtract(blue, red).tolist() == [0, 60, 0, 60]
        assert green[2] - green[0] < 5 < 60 < red[2] - red[0]

    def test_letters_outside_the_font_get_a_stand_in(self, easel):
        assert (easel(lambda c: c.text("caf\u00e9", (1, 1))) == easel(lambda c: c.text("cafe", (1, 1)))).all()
        assert inked(easel(lambda canvas: canvas.text("\u5175", (1, 1)))).any()


@pytest.mark.gl
class TestTiles:
    @pytest.fixture(autouse=True)
    def images(self, easel):
        for name, image in {"red": solid(RED), "blue": solid(BLUE), "quarters": QUARTERS}.items():
            easel.atlas.add(name, image)

    def test_tiles_are_placed_upright_and_follow_edits(self, easel):
        layer = TileLayer(["quarters", "red"], [[0, -1], [1, 0]], origin=(1, 2), tile_size=2)
        easel.atlas.add("red", solid(RED, 20))
        pixels = easel(lambda canvas: canvas.tiles(layer))
        assert (pixels[20:40, 10:30] == QUARTERS).all()
        assert where(pixels, RED)[40:60, 10:30].all()
        assert inked(pixels).sum() == 1200
        layer.tiles[0, 1] = 1
        assert where(easel(lambda canvas: canvas.tiles(layer)), RED)[20:40, 30:50].all()
        easel.atlas.add("red", solid(GREEN))
        assert where(easel(lambda canvas: canvas.tiles(layer)), GREEN)[20:40, 30:50].all()

    @pytest.mark.parametrize("zoom", [2.37, 7.7, 41.3])
    @pytest.mark.parametrize("holes", [0, 0.9])
    def test_every_pixel_shows_the_tile_under_it(self, easel, zoom, holes):
        rng = np.random.default_rng(1)
        tiles = np.where(rng.random((99, 101)) < holes, -1, rng.integers(0, 2, (99, 101)))
        layer = TileLayer(["red", "blue"], tiles)
        easel(lambda canvas: canvas.tiles(layer))
        easel.camera.center, easel.camera.zoom = (50.317, 49.113), zoom
        pixels = easel(lambda canvas: canvas.tiles(layer))
        x, y = (X - 100) / zoom + 50.317, (Y - 50) / zoom + 49.113
        clear_cut = np.minimum(abs(x - np.rint(x)), abs(y - np.rint(y))) * zoom > 0.01
        expected = np.array([RED, BLUE, EMPTY])[tiles[y.astype(int), x.astype(int)]]
        assert (pixels == expected)[clear_cut].all()

    def test_a_frame_leaves_no_trace_on_still_terrain(self, easel):
        layer = TileLayer(["red"], np.zeros((10, 20), int))
        assert where(easel(lambda canvas: (canvas.tiles(layer), canvas.circle((5, 5), 2))), WHITE).any()
        assert where(easel(lambda canvas: canvas.tiles(layer)), RED).all()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda c: c.circle((1, 2, 3), 1), InvalidValueError, "circle center"),
        (lambda c: c.circle([(1, 2)] * 3, [1, 2]), InvalidValueError, "center has 3, radius has 2"),
        (lambda c: c.circle((1, 2), None), InvalidValueError, "circle radius"),
        (lambda c: c.line((0, 0), (1, 1), (255, 0, 0)), InvalidValueError, "0xRRGGBBAA"),
        (lambda c: c.line((0, 0), (1, 1), [[1], [2, 3]]), InvalidValueError, "line color"),
        (lambda c: c.rect((0, 0), (1, 1), -1), InvalidValueError, "rect color"),
        (lambda c: c.text("a", (0, 0), anchor="centre"), NotFoundError, "'center'"),
        (lambda c: c.text("a", (0, 0), size=1000), InvalidValueError, "at most 256"),
        (lambda c: c.text([["a"]], (0, 0)), InvalidValueError, "text must be one value"),
        (lambda c: c.sprites("circel", (0, 0)), NotFoundError, "'circle'"),
        (lambda c: c.sprites([99], (0, 0)), InvalidValueError, "atlas.index"),
        (lambda c: c.sprites([["circle"]], (0, 0)), InvalidValueError, "sprites image"),
        (lambda c: c.sprites("circle", (0, 0), layer=[[1]]), InvalidValueError, "sprites layer"),
        (lambda c: c.tiles([[0]]), InvalidValueError, "TileLayer"),
        (lambda c: TileLayer(["a"], [[1]]), InvalidValueError, "from -1 to 0"),
        (lambda c: TileLayer(["a"], [[0], [0, 0]]), InvalidValueError, "TileLayer that starts with 'a'"),
        (lambda c: TileLayer("a", [[0]]), InvalidValueError, "names"),
        (lambda c: Atlas().add("a", np.zeros((4, 4, 4))), InvalidValueError, "uint8"),
        (lambda c: Atlas().add("a", "a.png"), InvalidValueError, "PIL image"),
        (lambda c: Atlas().add("a", solid(RED), 0), InvalidValueError, "pixels_per_unit of image 'a'"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call(Canvas(Atlas(), Camera()))


def test_lazy_art_is_painted_once_when_needed_and_never_replaces_later_art():
    atlas, calls = Atlas(), []
    atlas.add_lazily(lambda atlas: (calls.append(1), atlas.add("a", solid(RED)), atlas.add("b", solid(RED))))
    atlas.add("a", solid(BLUE))
    assert not calls
    assert "b" in atlas
    assert tuple(atlas._picture("a").pixels[0, 0, :3]) == BLUE
    assert calls == [1]
