import json

import numpy as np
import pytest
from scipy import ndimage

from rabble.demos.skirmish.maps import FOOT, generate, on_map
from rabble.engine import InvalidValueError
from rabble.systems.terrain import analyse_terrain

SEEDS = range(100, 106)


def standing(layout):
    """How many things stand on each cell."""
    count = np.zeros(layout.grid.costs.shape, int)
    for places, side in ((layout.homes, 4), (layout.mines, 3), (layout.trees, 1)):
        for left, top in np.array(places) - side / 2:
            assert left == int(left) >= 0 and top == int(top) >= 0
            count[int(top) : int(top) + side, int(left) : int(left) + side] += 1
    return count


def ground(layout):
    return ~layout.grid.walls & ~layout.grid.terrain_mask("water")


def open_to_elephants(layout):
    return ndimage.minimum_filter(ground(layout) & (standing(layout) == 0), 2, mode="constant")


def near(labels, point, reach):
    x, y = map(int, point)
    return set(labels[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1].ravel()) - {0}


def assert_playable(layout):
    count = standing(layout)
    assert count.max() == 1 and not count[~ground(layout)].any()
    parts = ndimage.label(ground(layout) & (count == 0))[0]
    assert parts.max() == ndimage.label(ground(layout))[1]  # nothing that stands cuts any ground off
    for home in layout.homes:
        assert np.hypot(*(layout.mines - home).T).min() < 12
        assert (np.hypot(*(layout.trees - home).T) < 22).sum() >= 10


@pytest.mark.parametrize("terrain", ["land", "islands"])
def test_generated_maps_are_fair_playable_and_varied(terrain):
    layouts = [generate(terrain, seed) for seed in SEEDS]
    for layout in layouts:
        assert_playable(layout)
        for cells in (standing(layout), layout.grid.costs, layout.grid.terrain_mask("water")):
            assert (cells == cells[::-1, ::-1]).all()
        assert len(layout.mines) >= 6
    assert len({layout.grid.costs.tobytes() for layout in layouts}) == len(SEEDS)
    assert (generate(terrain, SEEDS[0]).trees == layouts[0].trees).all()


def test_on_land_an_elephant_reaches_every_mine_and_there_is_a_second_way_to_the_enemy():
    for seed in SEEDS:
        layout = generate("land", seed)
        parts = ndimage.label(open_to_elephants(layout))[0]
        assert set.intersection(*(near(parts, place, 4) for place in (*layout.homes, *layout.mines)))
        first, *others = analyse_terrain(layout.grid, movement=FOOT).ways(*layout.homes)
        assert len(first.chokepoints) >= 2
        assert any(way.chokepoints[-1] != first.chokepoints[-1] for way in others)


def test_the_islands_are_apart_by_more_than_a_bowshot_in_one_sea():
    for seed in SEEDS:
        layout = generate("islands", seed)
        lands = ndimage.label(ground(layout))[0]
        blue, red = (lands == lands[int(y), int(x)] for x, y in layout.homes)
        assert ndimage.distance_transform_edt(~blue)[red].min() > 10
        assert blue.sum() > 1200 and sum(blue[int(y), int(x)] for x, y in layout.mines) == 2
        assert ndimage.label(layout.grid.terrain_mask("water"))[1] == 1


def drawn(tmp_path, rows, **letters):
    rows = [list(row) for row in rows]
    for letter, cells in letters.items():
        for x, y in cells:
            rows[y][x] = {"start": "H", "mine": "$", "tree": "t"}[letter]
    path = tmp_path / "level.map"
    path.write_text("\n".join(map("".join, rows)))
    return path


FIELD = ["." * 50] * 24
TWO_ROOMS = ["." * 24 + ("##" if abs(y - 12) > 1 else "..") + "." * 24 for y in range(24)]
WALLED = ["." * 24 + "##" + "." * 24] * 24
CLOSETS = ["." * 6 + ("." if y == 2 else "#") * 34 + "." * 6 for y in range(6)]
STRAIT = ["." * 22 + "~" * 6 + "." * 22] * 24


@pytest.mark.parametrize("rows", [FIELD, TWO_ROOMS, STRAIT], ids=["field", "two rooms", "strait"])
def test_a_bare_map_gets_starts_on_opposite_sides_with_mines_and_trees(tmp_path, rows):
    layout = on_map(drawn(tmp_path, rows), 1)
    assert_playable(layout)
    assert layout.homes[0][0] < 22 and layout.homes[1][0] > 28


@pytest.mark.parametrize("name", ["darkforest", "scorchedbasin"])
def test_on_a_large_map_the_starts_are_a_march_apart_with_expansions(shared_data, name):
    layout = on_map(shared_data / "maps" / f"{name}.map", 100)
    assert_playable(layout)
    (x, y), other = layout.homes
    assert 90 < analyse_terrain(layout.grid, movement=FOOT).distances_from(other)[int(y), int(x)] < 150
    assert len(layout.mines) == 10
    assert not layout.grid.walls[layout.grid.terrain_mask("water")].any()  # it is seen across


def test_letters_place_the_starts_mines_and_trees(tmp_path):
    things = {"start": [(40, 5), (8, 12)], "mine": [(2, 20), (46, 20)], "tree": [(0, 0), (49, 12)]}
    layout = on_map(drawn(tmp_path, TWO_ROOMS, **things), 1)
    assert layout.homes == ((41, 6), (9, 13))
    assert layout.mines.tolist() == [[2.5, 20.5], [46.5, 20.5]]
    assert layout.trees.tolist() == [[0.5, 0.5], [49.5, 12.5]]


def test_starts_are_chosen_by_the_mines_that_a_map_has(tmp_path):
    layout = on_map(drawn(tmp_path, TWO_ROOMS, mine=[(3, 20), (46, 3)]), 1)
    assert_playable(layout)
    assert len(layout.mines) == 2


def test_a_tiled_map_has_its_starts_as_objects(tmp_path):
    starts = [{"id": 1, "type": "start", "x": 160, "y": 192}, {"id": 2, "name": "start", "x": 640, "y": 192}]
    size = {"orientation": "orthogonal", "width": 50, "height": 24, "tilewidth": 16, "tileheight": 16}
    layers = [{"type": "objectgroup", "name": "places", "objects": [{**o, "point": True} for o in starts]}]
    (tmp_path / "level.tmj").write_text(json.dumps({**size, "tilesets": [], "layers": layers}))
    layout = on_map(tmp_path / "level.tmj", 1)
    assert layout.homes == ((10, 12), (40, 12))
    assert_playable(layout)


@pytest.mark.parametrize(
    ("rows", "things", "told"),
    [
        (["#"], {}, "1 x 1 map cannot hold a game. It needs two bases"),
        (["." * 20] * 20, {}, "at least 24 apart"),
        (["~" * 50] * 24, {}, "It needs two bases"),
        (["." * 200] * 5, {}, "8 x 8 cells of open ground"),
        (WALLED, {}, "joined by land or water"),
        (["." * 1025], {}, "at most 1,024 cells"),
        (FIELD, {"start": [(8, 12)]}, "two starts, or none to have them chosen, and it has 1"),
        (FIELD, {"start": [(0, 12), (40, 12)]}, r"The start at \(0, 12\) needs 6 x 6 cells"),
        (FIELD, {"start": [(8, 12), (20, 12)]}, "less than 24 cells apart"),
        (FIELD, {"mine": [(8, 12), (9, 12)]}, r"The mine at \(9, 12\) needs 3 x 3 cells"),
        (FIELD, {"mine": [(8, 12)]}, "near a mine"),
        (WALLED, {"start": [(8, 12), (40, 12)]}, "joined neither by land nor by water"),
        (STRAIT, {"start": [(8, 12), (40, 12)], "mine": [(3, 3)]}, r"No mine can be reached .* \(41, 13\)"),
        (CLOSETS, {"start": [(2, 2), (42, 2)]}, r"no room for a mine near the start at \(3, 3\)"),
    ],
)
def test_a_map_that_cannot_hold_a_game_says_why(tmp_path, rows, things, told):
    with pytest.raises(InvalidValueError, match=rf"level\.map: this .*{told}"):
        on_map(drawn(tmp_path, rows, **things), 1)
