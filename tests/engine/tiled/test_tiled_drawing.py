"""What is drawn, against pictures put together with Pillow."""

import base64

import numpy as np
import pytest
from PIL import Image

from rabble.engine import App, InvalidValueError, NotFoundError, load_map
from rabble.engine.graphics import Camera
from rabble.systems.rendering import Terrain, rendering_plugin
from tests.engine.assets.test_art_files import png_ending_in

pytestmark = pytest.mark.gl

H, V, D = 1 << 31, 1 << 30, 1 << 29
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
QUARTERS = Image.fromarray(np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8))
BLACK_MAP = {"backgroundcolor": "#000000"}


def seen(level, source=None):
    """The colour of each quarter of each cell."""
    app = App(level.grid)
    app.add_plugins(rendering_plugin)
    app.world.resource(Terrain).use(level)
    if source is not None:
        app.world.resource(Terrain).use(source)
    width, height = level.grid.width, level.grid.height
    camera = app.world.resource(Camera)
    camera.center, camera.zoom = (width / 2, height / 2), 32
    return np.array(app.screenshot(None, (32 * width, 32 * height)).convert("RGB"), int)[8::16, 8::16]


def assert_shows(level, *pieces):
    expected = Image.new("RGB", (2 * level.grid.width, 2 * level.grid.height))
    for picture, corner in pieces:
        expected.paste(picture, corner)
    assert np.abs(seen(level) - np.array(expected)).max() <= 3


def flipped(picture, flips):
    turns = Image.Transpose
    for flag, turn in ((D, turns.TRANSPOSE), (H, turns.FLIP_LEFT_RIGHT), (V, turns.FLIP_TOP_BOTTOM)):
        picture = picture.transpose(turn) if flips & flag else picture
    return picture


@pytest.fixture(autouse=True)
def art(make):
    QUARTERS.resize((16, 16), Image.Resampling.NEAREST).save(make.folder / "tiles.png")


@pytest.mark.parametrize("flips", [n << 29 for n in range(8)])
def test_flips_of_tiles_objects_and_tall_tiles(make, flips):
    layers = make.tiles(1 | flips, 0, 0, 0, 0, 0), make.objects({"gid": 1 | flips, "x": 32, "y": 32})
    picture = flipped(QUARTERS, flips)
    assert_shows(make.json(*layers, **BLACK_MAP), (picture, (0, 0)), (picture, (4, 2)))

    QUARTERS.resize((16, 32), Image.Resampling.NEAREST).save(make.folder / "tiles.png")
    level = make.json(make.tiles(0, 0, 0, 0, 1 | flips, 0), tileset={"tileheight": 32}, **BLACK_MAP)
    tall = flipped(QUARTERS.resize((2, 4), Image.Resampling.NEAREST), flips)
    assert_shows(level, (tall, (2, 4 - tall.height)))


def test_a_turned_object_is_drawn_within_its_bounds(make):
    level = make.json(make.objects({"gid": 1, "x": 16, "y": 16, "rotation": 90}), **BLACK_MAP)
    assert_shows(level, (QUARTERS.rotate(-90), (2, 2)))


def test_margin_spacing_and_a_clear_colour(make):
    sheet = Image.new("RGB", (39, 39), (9, 99, 9))
    sheet.paste(Image.open(make.folder / "tiles.png"), (21, 21))
    sheet.save(make.folder / "sheet.png")
    tileset = {"image": "sheet.png", "margin": 2, "spacing": 3, "transparentcolor": "#ffffff"}
    level = make.json(make.tiles(4, 0, 0, 0, 0, 0), tileset=tileset, **BLACK_MAP)
    assert_shows(level, (QUARTERS, (0, 0)), (Image.new("RGB", (1, 1)), (1, 1)))


def test_groups_pass_down_offset_tint_opacity_and_hiding(make):
    inner = make.tiles(1, 0, 0, 0, 0, 0, offsetx=8, opacity=0.5)
    shown = {"type": "group", "layers": [inner], "offsety": 16, "tintcolor": "#ff00ff"}
    hidden = {"type": "group", "layers": [make.tiles(*[1] * 6)], "visible": False}
    tinted = Image.fromarray((np.array(QUARTERS) * (0.5, 0, 0.5)).astype(np.uint8))
    assert_shows(make.json(shown, hidden, **BLACK_MAP), (tinted, (1, 2)))


def test_image_layers_repeat_and_have_parallax(make):
    image = {"type": "imagelayer", "image": "tiles.png"}
    level = make.json(image | {"repeatx": True, "offsetx": 8}, **BLACK_MAP)
    assert_shows(level, *((QUARTERS, (x, 0)) for x in (-1, 1, 3, 5)))
    assert_shows(make.json(image | {"parallaxx": 0}, **BLACK_MAP), (QUARTERS, (3, 0)))


def test_an_embedded_image_fitted_to_tiles_that_are_not_square(make):
    data = base64.b64encode((make.folder / "tiles.png").read_bytes()).decode()
    level = make.xml(
        f"""<tileset firstgid="1" tilewidth="16" tileheight="16" tilerendersize="grid">
        <tile id="3"><image format="png"><data encoding="base64">{data}</data></image></tile></tileset>
        <layer><data encoding="csv">0,4,0,0,0,0</data></layer>""",
        tilewidth=24,
        tileheight=10,
        **BLACK_MAP,
    )
    assert_shows(level, (QUARTERS, (2, 0)))


@pytest.mark.parametrize("chunk", [b"gAMA", b"iCCP"])
def test_an_image_with_a_bad_chunk_after_its_pixels_is_named(make, tmp_path, chunk):
    level = make.json(make.tiles(*[1] * 6), tileset={"image": "bad.png"})
    (tmp_path / "bad.png").write_bytes(png_ending_in(chunk, b""))
    with pytest.raises(InvalidValueError, match=r"level.tmj, at tilesets\[0\]: .*bad.png can't be read"):
        seen(level)


def test_an_image_matters_only_when_it_is_drawn(make):
    layer = make.tiles(*[1] * 6)
    missing = make.json(layer, tileset={"image": "gone.png"})
    with pytest.raises(NotFoundError, match=r"level.tmj, at tilesets\[0\]: the image .*gone.png is missing"):
        seen(missing)
    assert np.ptp(seen(missing, source=[]), axis=(0, 1)).max() == 0
    broken, short = make.json(layer, tileset={"image": "level.tmj"}), make.json(make.tiles(*[2] * 6))
    with pytest.raises(InvalidValueError, match="is not one of PNG"):
        seen(broken)
    with pytest.raises(InvalidValueError, match=r"the tile 1 lies outside the image .* 16 x 16 pixels"):
        seen(short)


def test_a_map_with_no_art_is_drawn_plainly(make):
    picture = seen(load_map(make.file("plain.map", "#..\n...\n")))
    assert (picture[0, 0] != picture[3, 5]).any()


@pytest.mark.parametrize("name", ["forest/forest.tmx", "perspective_walls.tmx"])
def test_public_maps_with_images_draw(shared_data, name):
    picture = seen(load_map(shared_data / "tiled/mapeditor/examples" / name))
    assert len(np.unique(picture.reshape(-1, 3), axis=0)) > 4
