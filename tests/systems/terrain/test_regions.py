import math

import numpy as np
import pytest
from scipy import ndimage

from benchmarks.terrain import room_doors
from rabble.engine import Grid, InvalidValueError, load_map
from rabble.systems.navigation import Movement, grid_for
from rabble.systems.terrain import TerrainSettings, analyse_terrain


def doors(analysis):
    return {each.center: each.width for each in analysis.chokepoints}


def test_a_drawn_house_has_exactly_its_doors_and_islands(drawn):
    found = analyse_terrain(
        drawn("""
            ##############################
            #.......#.........##.........#
            #.......#.........##.........#
            #.................##.........#
            #.......#....................#
            #.......#....................#
            #.......#.........##.........#
            #.......#.........##.........#
            ###########...################
            #.....#...........~~~~~~~~~~~#
            #.....#...........~~~~~....~~#
            #.....#...........~~~~~....~~#
            #.....#...........~~~~~....~~#
            #.....#...........~~~~~~~~~~~#
            #.....#...........~~~~~~~~~~~#
            ##############################
        """)
    )
    assert doors(found) == {(8.5, 3.5): 1, (19, 5): 2, (12.5, 8.5): 3}
    assert [each.area for each in found.islands] == [49 + 63 + 63 + 66 + 1 + 4 + 3, 30, 12]
    assert [len(each.regions) for each in found.islands] == [4, 1, 1]
    assert found.island_at([(2, 2), (25, 3), (10, 12), (2, 12), (24, 11), (20, 11)]).tolist() == [
        0,
        0,
        0,
        1,
        2,
        -1,
    ]
    west, middle = found.region_at((2, 2)), found.region_at((12, 2))
    assert found.chokepoints[0].ends == ((8.5, 3), (8.5, 4)) and found.chokepoints[0].regions == (
        middle,
        west,
    )
    assert found.regions[west].center == (4.5, 4.5) and found.regions[west].radius == 3.5
    assert len(found.regions[middle].chokepoints) == 3


@pytest.mark.parametrize("seed", range(10))
def test_every_door_of_a_random_floor_plan_is_found_with_its_width(seed):
    rng = np.random.default_rng(seed)
    thick, truth = rng.integers(1, 4), {}
    starts = [np.cumsum([0, *(rng.integers(7, 16, 3) + thick)]) for _ in "xy"]
    walls = np.zeros((starts[1][-1] - thick, starts[0][-1] - thick), bool)
    sides = [(walls, *starts, 1), (walls.T, *starts[::-1], -1)]
    for plane, across, _, _ in sides:
        for x in across[1:-1]:
            plane[:, x - thick : x] = True
    for plane, across, down, order in sides:
        for x in across[1:-1]:
            for top, bottom in zip(down, down[1:] - thick, strict=False):
                if width := rng.integers(0, 4):
                    y = rng.integers(top, bottom - width + 1)
                    plane[y : y + width, x - thick : x] = False
                    truth[(x - thick / 2, y + width / 2)[::order]] = width
    found = analyse_terrain(Grid(np.where(walls, np.inf, 1)))
    assert doors(found) == truth
    assert (len(found.regions), len(found.islands)) == (9, ndimage.label(~walls)[1])


@pytest.mark.parametrize(
    ("picture", "truth"),
    [
        pytest.param("...#... ....... ...#...", {(3.5, 1.5): 1}, id="the smallest rooms"),
        pytest.param("....#.... ......... ......... ....#....", {(4.5, 2): 2}, id="half a wall"),
        pytest.param(".....#..... " * 2 + "." * 11 + " .....#..... " + "." * 11 + " .....#..... " * 2,
                     {(5.5, 2.5): 1, (5.5, 4.5): 1}, id="a post between two doors"),
        pytest.param("......######...... " * 2 + ("." * 18 + " ") * 2 + "......######...... " * 2,
                     {(9, 3): 2}, id="a corridor has one, halfway along"),
        pytest.param(("." * 11 + " ") + ".....#..... " * 5, {(5.5, 0.5): 1}, id="along the map's edge"),
        pytest.param("....#.... " * 4 + "#####.### " + "......... " + "....#.... " * 3,
                     {(5.5, 4.5): 1, (4.5, 5.5): 1}, id="two doors in one corner"),
        pytest.param("...#... " * 2 + "....#.. " * 3, {}, id="walls that meet at a corner are shut"),
        pytest.param("..###..### " * 3 + ".......... " * 2 + "#####..### " * 3, {}, id="crossroads"),
        pytest.param("....... " * 7, {}, id="a field"),
        pytest.param("#", {}, id="all wall"),
        pytest.param(".", {}, id="one cell"),
    ],
)  # fmt: skip
def test_small_cases(drawn, picture, truth):
    assert doors(analyse_terrain(drawn(picture))) == truth


def test_a_slanting_gap_is_measured_from_corner_to_corner():
    costs = np.ones((30, 30))
    costs[:13, 12:14] = costs[17:, 17:19] = np.inf
    (gap,) = analyse_terrain(Grid(costs)).chokepoints
    assert (gap.ends, gap.width) == (((14, 13), (17, 17)), 5)


def test_a_crooked_side_passage_is_cut_across_and_not_at_its_corner():
    costs = np.full((40, 55), np.inf)
    costs[13:, :20] = costs[10:, 32:] = costs[10:13, 16:32] = costs[30:36] = 1
    assert sorted(doors(analyse_terrain(Grid(costs))).values()) == [3, 6]


def test_rocks_in_the_open_make_no_chokepoints_and_hide_none():
    costs = np.ones((50, 101))
    costs[:22, 50] = costs[28:, 50] = np.inf
    for x in (*range(7, 42, 8), *range(60, 95, 8)):
        for y in range(7, 45, 8):
            costs[y : y + 2, x : x + 2] = np.inf
    assert doors(analyse_terrain(Grid(costs))) == {(50.5, 25): 6}
    costs[19:31, 50] = [1] * 4 + [np.inf] + [1] * 7
    assert doors(analyse_terrain(Grid(costs))) == {(50.5, 25): 11}
    parted = analyse_terrain(Grid(costs), settings=TerrainSettings(clutter=0))
    assert doors(parted) == {(50.5, 21): 4, (50.5, 27.5): 7}


def test_settings_leave_out_wide_gaps_and_nooks(four_rooms):
    assert sorted(doors(analyse_terrain(four_rooms)).values()) == [1, 2, 3, 4]
    assert sorted(doors(analyse_terrain(four_rooms, settings=TerrainSettings(widest=2))).values()) == [1, 2]
    costs = np.ones((30, 36))
    costs[:, 30:] = np.inf
    costs[10:15, 31:] = costs[12, 30] = 1
    assert doors(analyse_terrain(Grid(costs))) == {(30.5, 12.5): 1}
    assert doors(analyse_terrain(Grid(costs), settings=TerrainSettings(nook=8))) == {}


def test_each_movement_and_body_has_its_own_map(four_rooms):
    river = np.zeros((20, 31), bool)
    river[:8, 14:17] = river[11:, 14:17] = True
    grid = Grid(np.ones((20, 31)), terrain={"river": river})
    assert doors(analyse_terrain(grid)) == {}
    on_foot = analyse_terrain(grid, movement=Movement("foot", terrain={"river": math.inf}))
    assert doors(on_foot) == {(15.5, 9.5): 3} and (on_foot.water == river).all()
    assert len(on_foot.shore(0)) == 2 * 17 + 2 * 3
    assert (
        len(
            analyse_terrain(grid, movement=Movement("boat", terrain={"river": 1}, elsewhere=math.inf)).islands
        )
        == 2
    )
    assert len(analyse_terrain(grid_for(four_rooms, radius=1.4)).islands) == 2


@pytest.mark.parametrize("seed", range(6))
def test_regions_are_sound_on_rough_ground(caves, seed):
    grid = caves(seed, rocks=0.02 * (seed % 3))
    found = analyse_terrain(grid)
    labels = found.labels
    assert ((labels < 0) == grid.walls).all()
    parts, count = ndimage.label(~grid.walls)
    assert (
        len({*zip(parts.flat, found.island_labels().flat, strict=True)})
        == count + 1
        == len(found.islands) + 1
    )
    room = ndimage.distance_transform_edt(np.pad(~grid.walls, 1))[1:-1, 1:-1] - 0.5
    for region in found.regions:
        own = labels == region.id
        assert ndimage.label(own)[1] == 1 and own.sum() == region.area
        assert found.region_at(region.center) == region.id
        assert region.radius == pytest.approx(min(room[own].max(), 10.5), abs=0.01)
    steps = np.hstack(
        [[labels[1:].ravel(), labels[:-1].ravel()], [labels[:, 1:].ravel(), labels[:, :-1].ravel()]]
    )
    meetings = {frozenset(pair) for pair in steps.T.tolist() if min(pair) >= 0 and pair[0] != pair[1]}
    assert meetings == {frozenset(each.regions) for each in found.chokepoints} != set()
    for each in found.chokepoints:
        assert found.region_at(each.center) >= 0 and 0 < each.width <= math.dist(*each.ends) + 0.01


@pytest.mark.parametrize(("seed", "tile", "scale"), [(1, 23, 1), (2, 37, 2), (4, 32, 3)])
def test_tiles_leave_no_seams(caves, findings, seed, tile, scale):
    grid = caves(seed)
    options = {"deposits": [(10, 10), (12, 11), (50, 40)], "settings": TerrainSettings(scale=scale, sight=6)}
    whole = analyse_terrain(grid, **options)
    assert whole.chokepoints and whole.vantage_points
    assert findings(analyse_terrain(grid, tile=tile, **options)) == findings(whole)


def test_the_doors_of_a_thousand_rooms(shared_data):
    grid = load_map(shared_data / "maps" / "16room_000.map").grid
    truth = room_doors(grid.walls)
    found = doors(analyse_terrain(grid, settings=TerrainSettings(jump=0, sight=2, reach=2)))
    assert len(truth) > 1500
    assert found == dict.fromkeys(truth, 1)


def test_the_six_ramps_of_aftershock_and_no_crevice(shared_data):
    found = analyse_terrain(load_map(shared_data / "maps" / "Aftershock.map").grid)
    ramps = [each for each in found.chokepoints if each.width < 20]
    assert len(ramps) == 6 and all(8 <= each.width <= 11 for each in ramps) and len(found.chokepoints) < 16
    for base in ((170, 40), (40, 160), (40, 470), (450, 50), (400, 470), (450, 330)):
        assert sum(each in ramps for each in found.chokepoints_between((270, 250), base)) == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"deposits": [(41, 3)]}, r"\(41, 3\) is outside the 41 x 29 grid"),
        ({"deposits": [(1, math.nan)]}, "deposits must be finite"),
        ({"deposits": [1, 2, 3]}, "one .x, y. or n x 2"),
        ({"deposits": "gold"}, "must be .x, y. numbers"),
        ({"deposits": [(1, 1)], "worth": [1, 2]}, "one for each of the 1 deposits"),
        ({"deposits": [(1, 1)], "worth": 0}, "worth must be above 0"),
        ({"tile": 0}, "tile must be a whole number"),
        ({"settings": {"widest": 3}}, "must be a TerrainSettings"),
        ({"movement": "foot"}, "must be a Movement"),
    ],
)
def test_bad_arguments_are_named(four_rooms, options, words):
    with pytest.raises(InvalidValueError, match=words):
        analyse_terrain(four_rooms, **options)
