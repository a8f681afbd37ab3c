"""Animated tiles, stand-ins for edited cells, and text."""

import numpy as np
import pytest
from PIL import Image

from rabble.engine import App, History, InvalidValueError
from rabble.engine.graphics import Camera
from rabble.systems.rendering import Terrain, rendering_plugin

pytestmark = pytest.mark.gl

COLORS = {".": (0, 0, 0), "r": (255, 0, 0), "g": (0, 255, 0), "b": (0, 0, 255), "w": (255, 255, 255)}
RED, GREEN, BLUE, WHITE = 1, 2, 3, 4
BLACK_MAP = {"backgroundcolor": "#000000"}


@pytest.fixture(autouse=True)
def art(make):
    row = np.array([list(COLORS.values())[1:]], np.uint8)
    Image.fromarray(row.repeat(16, axis=0).repeat(16, axis=1)).save(make.folder / "tiles.png")


def playing(level):
    app = App(level.grid, tick_rate=20)
    app.add_plugins(rendering_plugin)
    app.world.resource(Terrain).use(level)
    return app


def picture(app, corner=(0, 0), size=(3, 2), zoom=16):
    camera = app.world.resource(Camera)
    camera.center, camera.zoom = (corner[0] + size[0] / 2, corner[1] + size[1] / 2), zoom
    return np.array(app.screenshot(None, (zoom * size[0], zoom * size[1])))


def seen(app, corner=(0, 0)):
    """A letter for the colour of each of 3 x 2 cells."""
    letters = {color: letter for letter, color in COLORS.items()}
    return " ".join("".join(letters[tuple(c)] for c in row) for row in picture(app, corner)[8::16, 8::16])


def animation(*frames):
    return {"animation": [{"tileid": gid - 1, "duration": duration} for gid, duration in frames]}


@pytest.fixture(params=["squares", "offset tiles", "objects"])
def level_of(request, make):
    """The same 3 x 2 tiles, in each of the ways that they are drawn."""

    def level(gids, tiles, **fields):
        layer = make.tiles(*gids, **fields)
        if request.param == "objects":
            things = [{"gid": g, "x": n % 3 * 16, "y": n // 3 * 16 + 16} for n, g in enumerate(gids) if g]
            layer = make.objects(*things, **fields)
        tileset = {"tileoffset": {"x": 1, "y": 0}} if request.param == "offset tiles" else {}
        return make.json(layer, tiles=tiles, tileset=tileset, **BLACK_MAP)

    return level


def test_animations_play_by_game_time_and_rewind(level_of):
    tiles = [
        {"id": 0, **animation((GREEN, 100), (RED, 50), (BLUE, 150))},
        {"id": 1, **animation((WHITE, 200), (BLUE, 0), (RED, 50))},
    ]
    with playing(level_of([1, 2, 4, 0, 0, 1], tiles)) as app:
        history = History(app)
        expected = [f"{loop}{once}w ..{loop}" for loop, once in zip("ggrbbbggrb", "wwwwbbbbbb", strict=True)]
        for frame in expected:
            assert seen(app) == frame
            app.step()
        history.rewind_to(2)
        assert seen(app) == expected[2]


def test_stand_ins_follow_the_grid_through_a_load(make, level_of):
    tiles = [
        {"id": 0, **make.props(solid=True, when_opened="open door")},
        {"id": 1, "type": "open door", **make.props(when_blocked="")},
        {"id": 2, "type": "wall", **make.props(solid=True)},
    ]
    level = level_of([RED, RED, GREEN, BLUE, WHITE, WHITE], tiles, **make.props(when_blocked="wall"))
    with playing(level) as app:
        assert seen(app) == "rrg bww"
        app.save(make.folder / "before.save")
        app.world.grid.set([(0, 0), (2, 0), (0, 1), (1, 1), (2, 1)], [1, np.inf, 1, np.inf, 5])
        assert seen(app) == "gr. bbw"
        app.save(make.folder / "after.save")
        app.load(make.folder / "before.save")
        assert seen(app) == "rrg bww"
    with playing(level) as app:
        app.load(make.folder / "after.save")
        assert seen(app) == "gr. bbw"


@pytest.mark.parametrize("first", [0, RED])
def test_a_layer_builds_on_its_empty_cells_wherever_the_camera_goes(make, first):
    tiles = [{"id": 2, "type": "wall", **animation((BLUE, 50), (GREEN, 50))}]
    layer = make.tiles(0, first, *[0] * (100 * 80 - 2), **make.props(when_blocked="wall"))
    with playing(make.json(layer, tiles=tiles, width=100, height=80, **BLACK_MAP)) as app:
        app.world.grid.set([(0, 1), (64, 32), (99, 79)], np.inf)
        for color in "bgb":
            assert seen(app) == f".{'.r'[first]}. {color}.."
            assert seen(app, (62, 31)) == f"... ..{color}"
            assert seen(app, (97, 78)) == f"... ..{color}"
            app.step()


def test_edits_of_an_offset_layer_give_the_picture_of_a_fresh_start(make):
    rng = np.random.default_rng(2)
    tiles = [
        {"id": 0, **make.props(solid=True, when_opened="")},
        {"id": 2, "type": "wall", **animation((BLUE, 100), (WHITE, 100))},
    ]
    data, wall = rng.integers(0, 3, 90 * 80).tolist(), make.props(when_blocked="wall")
    level = make.json(make.tiles(*data, offsetx=48, offsety=-32, **wall), tiles=tiles, width=90, height=80)
    view = (50, 40), (20, 20), 4
    with playing(level) as app:
        shots = {picture(app, *view).tobytes()}
        for _ in range(5):
            app.world.grid.set(rng.integers(0, (90, 80), (300, 2)), rng.choice([1, np.inf], 300))
            app.step()
            shots.add(shot := picture(app, *view).tobytes())
        app.save(make.folder / "game.save")
    with playing(level) as app:
        app.load(make.folder / "game.save")
        assert picture(app, *view).tobytes() == shot and len(shots) == 6


def test_a_layer_may_have_more_frames_than_one_tile_layer_holds(make, monkeypatch):
    monkeypatch.setattr("rabble.engine.tiled.parts.MAX_IMAGES", 3)
    tiles = [{"id": 0, **animation(*((gid, 50) for gid in (RED, GREEN, BLUE, WHITE)))}]
    with playing(make.json(make.tiles(1, 2, 3, 4, 0, 0), tiles=tiles, **BLACK_MAP)) as app:
        for color in "rgbw":
            assert seen(app) == f"{color}gb w.."
            app.step()


@pytest.mark.parametrize(("value", "hint"), [("dor", "Did you mean 'door'"), (3, "Known: door")])
def test_a_stand_in_that_is_no_tile_is_refused(make, value, hint):
    tiles = [{"id": 0, **make.props(when_opened=value)}, {"id": 1, "type": "door"}]
    with pytest.raises(InvalidValueError, match=rf"tiles\[0\]: the property 'when_opened' must be.*{hint}"):
        make.json(make.tiles(*[1] * 6), tiles=tiles)


def test_an_object_has_its_own_opacity(make):
    with playing(
        make.json(make.objects({"gid": RED, "y": 16, "opacity": 0.5}, opacity=0.5), **BLACK_MAP)
    ) as app:
        assert picture(app)[8, 8].tolist() == [64, 0, 0]


def ink(make, text="HHH", thing=(), **style):
    """Where a text in a box from (32, 32) to (128, 96) is drawn."""
    text = {"text": text, "color": "#ff0000", **style}
    thing = {"x": 32, "y": 32, "width": 96, "height": 64, "text": text, **dict(thing)}
    with playing(make.json(make.objects(thing), width=12, height=8, **BLACK_MAP)) as app:
        pixels = picture(app, size=(12, 8))
    assert not pixels[:, :, 1:].any()
    return pixels[:, :, 0] > 100


def box(marks):
    return np.array(Image.fromarray(marks).getbbox())


def test_text_is_placed_sized_aligned_and_turned(make):
    left, top, right, bottom = box(ink(make))
    assert 32 <= left <= 35 and 33 <= top <= 38 and 10 <= bottom - top <= 13
    assert abs(np.diff(box(ink(make, pixelsize=32))[::2]) - 2 * (right - left)) <= 2
    assert (
        np.abs(box(ink(make, halign="center", valign="center")).reshape(2, 2).mean(axis=0) - (80, 64)).max()
        <= 2
    )
    assert np.abs(box(ink(make, halign="right", valign="bottom"))[2:] - (127, 92)).max() <= 2
    turned = box(ink(make, thing={"rotation": 90}))
    assert np.abs(turned - (64 - bottom, left, 64 - top, right)).max() <= 1
    assert not ink(make, thing={"visible": False}).any()
    assert not ink(make, "").any()


def test_text_wraps_and_has_its_style(make):
    words = "HHH HHH HHH HHH"
    assert box(ink(make, words))[2] > 160
    assert (ink(make, words, wrap=True) == ink(make, "HHH HHH\nHHH HHH")).all()
    assert 125 <= box(ink(make, words, wrap=True, halign="justify"))[2] <= 128
    plain = ink(make)
    for style in ("bold", "underline", "strikeout"):
        assert ink(make, **{style: True}).sum() > plain.sum()
    assert box(ink(make, italic=True))[2] > box(plain)[2]
    with pytest.raises(InvalidValueError, match=r"objects\[0\].text: the text is past the limit"):
        ink(make, "H" * 10_001)
