import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

from rabble.demos.rts.art import TEAM_COLORS, art_plugin, minimap
from rabble.demos.rts.art.effects import effect_images
from rabble.demos.rts.art.elephants import elephant_images
from rabble.demos.rts.art.terrain import paint_terrain
from rabble.demos.rts.art.units import unit_images
from rabble.demos.rts.battlefield import generate
from rabble.engine import App, Grid, InvalidValueError, load_map
from rabble.engine.graphics import Atlas, Camera

UNITS = [f"{team}/{kind}" for team in ("blue", "red") for kind in ("soldier", "archer")]
ELEPHANT = (("idle", 1), ("aim", 1), ("strike", 6), ("corpse", 1))
CLIPS = {"stand": 1, "walk": 8, "idle": 1, "aim": 1, "strike": 6, "hurt": 2, "corpse": 2}
NAMES = [
    *(f"elephant/{clip}/{i}" for clip in ("stand", "walk") for i in range(CLIPS[clip])),
    *(f"{team}/elephant/{clip}/{i}" for team in ("blue", "red") for clip, n in ELEPHANT for i in range(n)),
    *(f"{unit}/{clip}/{i}" for unit in UNITS for clip, frames in CLIPS.items() for i in range(frames)),
    *(f"hit/{i}" for i in range(4)),
    *(f"blood/{i}" for i in range(3)),
    *("halo", "dot", "diamond", "pointer"),
    *("shadow", "arrow", "ring", "marker", "blue/banner", "red/banner"),
]


@pytest.fixture(scope="module")
def images():
    return {
        name: np.asarray(image).astype(int)
        for name, image in (unit_images() | effect_images() | elephant_images()).items()
    }


def game(grid):
    app = App(grid)
    app.add_plugins(art_plugin)
    return app


def whole_map(app, zoom):
    grid = app.world.grid
    return np.asarray(app.screenshot(size=(grid.width * zoom, grid.height * zoom))).astype(float)


def by_cell(pixels, zoom):
    return pixels.reshape(len(pixels) // zoom, zoom, -1, zoom, 3).mean(axis=(1, 3))


def grassiness(colours):
    """High for grass alone: rock and earth are not green, and woods are dark."""
    return np.minimum(3 * (colours[..., 1] - colours[..., 0]) + 60, colours[..., 1])


def test_a_run_that_draws_nothing_loads_no_painter():
    script = """
import sys
from rabble.demos.rts.art import art_plugin
from rabble.demos.rts.battlefield import generate
from rabble.engine import App

app = App(generate(20).grid)
app.add_plugins(art_plugin)
app.step(3)
app.checksum()
print([name for name in ("PIL", "moderngl", "pyglet", "rabble.demos.rts.art.brush") if name in sys.modules])
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert run.stdout.strip() == "[]", run.stderr


def test_every_image_is_in_the_atlas_and_none_is_blank_or_a_copy(images):
    with game(None) as app:
        assert [name for name in NAMES if name not in app.world.resource(Atlas)] == []
    assert sorted(images) == sorted(NAMES)
    assert all(image[..., 3].max() > 100 for image in images.values())
    assert len({image.tobytes() for image in images.values()}) == len(NAMES)


@pytest.mark.parametrize("unit", UNITS)
def test_a_unit_wears_its_teams_colour(images, unit):
    team = TEAM_COLORS[unit.split("/")[0]]
    sign = np.sign((team >> 24) - (team >> 8 & 255))
    for name in (f"{unit}/idle/0", f"{unit}/aim/0", f"{unit}/strike/3"):
        red, _, blue, _ = images[name][images[name][..., 3] > 200].mean(axis=0)
        assert sign * (red - blue) > 35, name


@pytest.mark.parametrize("name", ["ring", "marker"])
def test_what_is_tinted_is_white(images, name):
    solid = images[name][images[name][..., 3] > 250][:, :3]
    assert (solid.min(axis=1) > 250).mean() > 0.35
    assert np.ptp(solid, axis=1).max() < 12


def test_the_arrow_leaves_the_bow_on_frame_three(images):
    def straight_ahead(frame):
        image = images[f"blue/archer/strike/{frame}"]
        middle = image[len(image) // 2, image.shape[1] // 2 :]
        return ((middle[:, 0] > 240) & (middle[:, 1] > 215)).sum()  # the pale shaft

    assert min(straight_ahead(frame) for frame in range(3)) > 2 + 2 * max(map(straight_ahead, range(3, 6)))


@pytest.mark.gl
@pytest.mark.parametrize("unit", UNITS)
def test_a_unit_is_drawn_to_the_size_of_its_body_and_faces_right(unit):
    with game(Grid(np.ones((4, 4)))) as app:
        before = whole_map(app, 50)
        app.add_draw(lambda _, canvas: canvas.sprites(f"{unit}/aim/0", (2, 2)))
        drawn = np.abs(whole_map(app, 50) - before).max(axis=2) > 8
    y, x = (np.indices(drawn.shape) + 0.5) / 50 - 2
    assert drawn[np.hypot(x, y) < 0.4].mean() > 0.85
    assert not drawn[np.hypot(x, y) > 1.05].any()
    assert x[drawn].max() > 0.15 - x[drawn].min()


@pytest.mark.gl
def test_walls_are_drawn_where_they_are():
    grid = generate(2000, 0).grid
    with game(grid) as app:
        grass = grassiness(by_cell(whole_map(app, 8), 8))
    inside, outside = (ndimage.binary_erosion(mask) for mask in (grid.walls, grid.costs == 1))
    assert np.median(grass[outside]) > np.percentile(grass[inside], 99) + 10

    def fit(shift):
        return np.corrcoef(np.roll(grass, shift, axis=(0, 1)).ravel(), (grid.costs == 1).ravel())[0, 1]

    assert max(((dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)), key=fit) == (0, 0)


@pytest.mark.gl
def test_slow_ground_is_mud_then_water_and_edits_show():
    with game(Grid(np.ones((20, 40)))) as app:
        before = by_cell(whole_map(app, 8), 8)
        for left, cost in ((4, 2), (16, 5), (28, np.inf)):
            app.world.grid.set(np.mgrid[left : left + 8, 6:14].reshape(2, -1).T, cost)
        after = by_cell(whole_map(app, 8), 8)
    mud, water, wall = (after[8:12, x : x + 4].mean(axis=(0, 1)) for x in (6, 18, 30))
    assert (before.argmax(axis=2) == 1).mean() > 0.9
    assert mud[0] > mud[1] > mud[2]
    assert water[2] > water[0] + 30
    assert grassiness(wall) < grassiness(before[8:12, 30:34]).mean() - 20


@pytest.mark.gl
def test_open_ground_shows_no_repeat():
    with game(Grid(np.ones((96, 96)))) as app:
        green = whole_map(app, 10)[..., 1]
    assert np.abs(np.diff(green)).mean() > 0.5  # it has a texture
    green -= ndimage.gaussian_filter(green, 20)
    for cells in (4, 8, 16):
        shift = 10 * cells
        assert np.corrcoef(green[:, shift:].ravel(), green[:, :-shift].ravel())[0, 1] < 0.4


@pytest.mark.gl
def test_drawing_changes_nothing_and_repeats():
    grid = generate(50, 3).grid
    with game(grid) as first, game(grid) as second:
        checksum = first.checksum()
        for app in (first, second):
            app.world.resource(Camera).zoom = 12
        assert first.screenshot(size=(320, 200)) == second.screenshot(size=(320, 200))
        assert first.checksum() == checksum


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (301, 2), (45, 47), (1024, 1024)])
@pytest.mark.parametrize("costs", [[np.inf], [1], [0.5, 1, 2, 1e300, np.inf, np.inf]])
def test_any_grid_is_covered(shape, costs):
    grid = Grid(np.random.default_rng(0).choice(costs, shape))
    atlas = Atlas()
    layers = paint_terrain(atlas, grid)
    for layer in layers:
        assert all(name in atlas for name in layer.images)
        assert max(layer.origin) <= 0
        assert (np.array(layer.tiles.shape) * layer.tile_size + layer.origin[::-1] >= shape).all()
    assert (layers[0].tiles >= 0).all()
    assert max(minimap(grid, 64).size) == 64


def test_the_minimap_shows_the_walls_of_the_published_maps(shared_data):
    paths = sorted((shared_data / "maps").glob("*.map"))
    assert paths
    for path in paths:
        grid = load_map(path).grid
        picture = np.asarray(minimap(grid, max(grid.width, grid.height))).astype(float)
        assert picture.shape == (grid.height, grid.width, 3)
        assert ((picture[..., 1] < 88) == grid.walls).mean() > 0.99, path.name


@pytest.mark.parametrize("side", [0, -3, 2.5, 10**6, "large"])
def test_a_minimap_of_no_sensible_size_is_refused(side):
    with pytest.raises(InvalidValueError, match="longest_side"):
        minimap(Grid(np.ones((4, 4))), side)
