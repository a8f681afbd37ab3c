import math

import numpy as np
import pytest

from rabble.engine import App, Grid, InvalidValueError, NotFoundError
from rabble.engine.testing import assert_survives_save
from rabble.systems.navigation import find_path, flow_field
from rabble.systems.navigation.mesh import Link, NavMesh
from rabble.systems.terrain import TerrainAnalysis, TerrainSettings, analyse_terrain


def is_clear(walls, start, end):
    x, y = np.linspace(start, end, 200)[:-1].astype(int).T
    return not walls[y, x].any()


def test_deposits_cluster_on_their_own_island_and_long_forests_are_split():
    costs = np.ones((30, 80))
    costs[:, 20] = np.inf
    forest = [(x + 0.5, 28.5) for x in range(30, 78)]
    found = analyse_terrain(
        Grid(costs), deposits=[(17, 5), (18, 8), (22, 6), (4, 25), *forest], worth=[50, 50, 70, 60, *[1] * 48]
    )
    assert [each.deposits for each in found.clusters[:3]] == [(0, 1), (2,), (3,)]
    assert (found.clusters[0].center, found.clusters[0].worth) == ((17.5, 6.5), 100)
    assert [each.worth for each in found.clusters[3:]] == [24, 24]
    assert sorted(id for site in found.base_sites for id in site.clusters) == [0, 1, 2, 3, 4]
    for site in found.base_sites:
        assert site.room >= 3 and np.hypot(*(found.deposits - site.position).T).min() >= 5
        assert {found.clusters[id].region for id in site.clusters} == {site.region}


def test_sites_rank_by_worth_then_shelter_and_from_a_home_by_the_walk(four_rooms):
    mines = [(3.5, 3.5), (37.5, 3.5), (3.5, 25.5), (37.5, 25.5)]
    found = analyse_terrain(four_rooms, deposits=mines)
    served = [found.clusters[site.clusters[0]].deposits[0] for site in found.base_sites]
    assert served[0] == 2 and served[-1] == 1  # 4 cells of door, and 6
    assert analyse_terrain(four_rooms, deposits=mines, worth=[1, 2, 1, 1]).base_sites[0].position[0] > 20
    ranked = found.sites_from((38, 2))
    assert ranked[0][0].region == found.region_at((38, 2)) and ranked[-1][0] is found.base_sites[0]
    for site, walk in ranked:
        assert walk == pytest.approx(find_path(four_rooms, (38, 2), site.position).cost)


def test_sites_over_the_water_are_last_and_a_deposit_may_be_a_wall():
    costs = np.ones((20, 41))
    costs[:, 20] = costs[2:5, 2:5] = np.inf
    found = analyse_terrain(Grid(costs), deposits=[(3.5, 3.5), (37.5, 3.5)], worth=[1, 9])
    assert [(site.worth, walk < math.inf) for site, walk in found.sites_from((5, 15))] == [
        (1, True),
        (9, False),
    ]


def test_without_deposits_each_roomy_region_has_a_site(four_rooms):
    assert sorted(site.region for site in analyse_terrain(four_rooms).base_sites) == [0, 1, 2, 3]
    assert analyse_terrain(four_rooms, settings=TerrainSettings(base_room=8)).base_sites == ()


def test_towers_stand_on_their_side_and_see_the_door(four_rooms):
    found = analyse_terrain(four_rooms)
    for door in found.chokepoints:
        for side in door.regions:
            towers = found.fortifications_at(door.id, side)
            assert len(towers) == 2 and towers[0].cover == 1
            for tower in towers:
                assert found.region_at(tower.position) == side
                assert 2 <= math.dist(tower.position, door.center) <= 6
                assert is_clear(four_rooms.walls, tower.position, door.center)


def test_no_tower_stands_in_a_narrow_passage():
    costs = np.ones((20, 60))
    costs[:8, 20:40] = costs[11:, 20:40] = np.inf
    assert analyse_terrain(Grid(costs)).fortifications == ()
    towers = analyse_terrain(Grid(costs), settings=TerrainSettings(reach=14)).fortifications
    assert {each.region for each in towers} == {0, 1}
    assert all(abs(each.position[0] - 30) > 10 for each in towers)


@pytest.mark.parametrize("seed", range(3))
def test_a_jump_saves_what_a_search_says(caves, seed):
    grid = caves(seed)
    jumps = analyse_terrain(grid, settings=TerrainSettings(jump=4)).thin_obstacles
    assert len(jumps) > 1
    for jump in jumps:
        length, walk = math.dist(jump.start, jump.end), flow_field(grid, jump.end).distances
        assert jump.saved == pytest.approx(walk[int(jump.start[1]), int(jump.start[0])] - length, abs=0.01)
        assert length <= 4 + math.sqrt(2) and not is_clear(grid.walls, jump.start, jump.end)
    assert [each.saved for each in jumps] == sorted((each.saved for each in jumps), reverse=True)


def test_a_fence_is_jumped_by_a_link_but_a_cliff_or_a_rock_is_not():
    costs = np.ones((40, 50))
    costs[:35, 15] = costs[:35, 30:36] = costs[20, 43] = np.inf
    found = analyse_terrain(Grid(costs))
    assert {(each.start[0], each.end[0]) for each in found.thin_obstacles} == {(14.5, 16.5)}
    links = [Link(each.start, each.end) for each in found.thin_obstacles]
    assert NavMesh.from_grid(Grid(costs)).changed(links=links).find_path((10, 3), (20, 3)).cost < 12


def test_the_best_hiding_place_is_round_the_corner_and_the_lookout_is_in_the_open():
    costs = np.full((30, 40), np.inf)
    costs[:, :30] = costs[5, 30:36] = costs[5:9, 35] = 1
    found = analyse_terrain(Grid(costs))
    assert found.hidden_spots[0].position[0] == 35.5 and found.hidden_spots[0].view < 0.02
    assert found.vantage_points[0].view == 1


def test_views_agree_with_a_line_to_every_cell(caves):
    grid = caves(5, rocks=0)
    found = analyse_terrain(grid)
    opaque = np.pad(grid.walls & ~grid.terrain_mask("water"), 13, constant_values=True)
    offsets = [(x, y) for x in range(-12, 13) for y in range(-12, 13) if math.hypot(x, y) <= 12]
    assert found.hidden_spots and found.vantage_points
    for spot in found.hidden_spots[:3] + found.vantage_points[:3]:
        lines = np.add(spot.position, 13 + np.multiply.outer(np.linspace(0, 1, 40), offsets)).astype(int)
        seen = ~opaque[lines[..., 1], lines[..., 0]].any(axis=0)
        assert spot.view == pytest.approx(seen.mean(), abs=0.05)


def test_the_ways_round_a_ring(four_rooms):
    found = analyse_terrain(four_rooms)
    top, left, right, bottom = (each.id for each in found.chokepoints)
    start, goal = (5.5, 5.5), (35.5, 5.5)
    direct, flank = found.ways(start, goal)
    assert (direct.chokepoints, flank.chokepoints) == ((top,), (left, bottom, right))
    assert direct.points == (start, (20.5, 7), goal) and flank.regions == (0, 2, 3, 1)
    assert found.ways(start, goal, avoid=[top]) == [flank]
    assert found.ways(start, goal, avoid=[top, right]) == []
    assert [each.width for each in found.chokepoints_between(start, (5, 25))] == [3]
    assert found.chokepoints_between(start, (8, 8)) == [] and found.ways(start, (9, 5))[0].length == 4


@pytest.mark.parametrize("seed", range(4))
def test_the_shortest_way_is_about_as_long_as_the_best_path(caves, seed):
    grid = caves(seed)
    found = analyse_terrain(grid)
    for start, goal in np.random.default_rng(seed).choice(np.argwhere(~grid.walls.T), (12, 2)):
        path, ways = find_path(grid, start, goal), found.ways(start, goal)
        assert bool(ways) == (path.status == "complete")
        for way in ways[:1]:
            slack = sum(found.chokepoints[id].width + 2 for id in way.chokepoints)
            assert path.cost - 0.5 * len(way.chokepoints) - 0.01 <= way.length <= path.cost + slack + 2


def test_points_in_walls_and_bad_questions(four_rooms):
    found = analyse_terrain(four_rooms)
    assert found.region_at([(20.2, 2), (-5, 2), (1e30, 2)]).tolist() == [-1, -1, -1]
    assert found.region_at([(20.2, 2), (20.8, 2), (-5, 25)], nearest=True).tolist() == [0, 1, 2]
    assert found.region_at([]).shape == (0,)
    with pytest.raises(NotFoundError, match="no chokepoint 4: the map has 4"):
        found.ways((1, 1), (2, 2), avoid=[4])
    with pytest.raises(InvalidValueError, match="goal must be finite"):
        found.ways((1, 1), (math.nan, 2))
    rock = analyse_terrain(Grid(np.full((4, 4), np.inf)), deposits=[(1, 1)])
    assert (rock.ways((1, 1), (2, 2)), rock.island_at((1, 1), nearest=True), rock.sites_from((1, 1))) == (
        [],
        -1,
        [],
    )


def test_it_is_state_and_a_load_brings_no_stale_answers(four_rooms):
    def build(grid=four_rooms):
        def ask(world, dt):
            world.resource(list).append(world.resource(TerrainAnalysis).ways((5, 5), (35, 5)))

        app = App(grid)
        app.add_resource(analyse_terrain(grid, deposits=[(3, 3)])).ways((5, 5), (35, 5))
        app.add_resource([])
        app.add_system(ask)
        return app

    with build() as app:
        assert_survives_save(app, lambda: build(Grid(np.ones((29, 41)))), ticks=2)
        assert len(app.world.resource(list)[-1]) == 2
