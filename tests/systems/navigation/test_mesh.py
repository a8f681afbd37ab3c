"""Navmeshes against shapely, and against a visibility graph made by brute force."""

import math
import os
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pytest
import shapely
from scipy.sparse.csgraph import dijkstra

from rabble.engine import App, Grid, InvalidValueError, NotFoundError, transient
from rabble.engine.testing import assert_survives_save
from rabble.systems.navigation import SearchMethod, connected_regions, find_path
from rabble.systems.navigation.mesh import Link, NavMesh, Volume, baking
from rabble.systems.navigation.mesh.cells import Cells
from rabble.systems.navigation.mesh.searches import Search

SEEDS = range(int(os.environ.get("RABBLE_MESH_SCENES", "12")))
METHODS = ["any-angle", "astar"]


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def length(points):
    return sum(map(math.dist, points, points[1:]))


def shapes_of(mesh):
    return np.array([shapely.Polygon(cell) for cell in mesh.cells])


def blobs(rng, count, whole=False):
    corners = rng.uniform(0, 20, (count, 1, 2)) + rng.uniform(-3, 3, (count, 4, 2))
    hulls = shapely.convex_hull(shapely.multipoints(corners.round() if whole else corners))
    return [shapely.get_coordinates(hull) for hull in hulls if hull.area > 0]


def floor_of(holes):
    return shapely.box(0, 0, 20, 20).difference(shapely.union_all([shapely.Polygon(each) for each in holes]))


def random_grid(rng, costs=(1.0,)):
    """With no walls that touch only at a corner, where shapely would see through and a body can't pass."""
    walls = rng.random((12, 12)) < 0.2
    while True:
        a, b, c, d = walls[:-1, :-1], walls[:-1, 1:], walls[1:, :-1], walls[1:, 1:]
        pinched = (a == d) & (b == c) & (a != b)
        if not pinched.any():
            break
        a |= pinched
        b |= pinched
    y, x = np.nonzero(~walls)
    floor = shapely.union_all(shapely.box(x, y, x + 1, y + 1))
    return Grid(np.where(walls, np.inf, rng.choice(costs, walls.shape))), floor


def points_on(floor, rng, count=7, step=None):
    points = rng.uniform(0, floor.bounds[2:], (400, 2))
    points = np.unique(np.round(points / step) * step, axis=0) if step else points
    return rng.permutation(points[shapely.intersects_xy(floor, points)])[:count]


def shortest_lengths(floor, points):
    nodes = np.vstack([points, np.unique(shapely.get_coordinates(floor), axis=0)])
    a, b = np.triu_indices(len(nodes), 1)
    roomy = floor.buffer(1e-9, join_style="mitre")
    shapely.prepare(roomy)
    clear = shapely.covers(roomy, shapely.linestrings(np.stack([nodes[a], nodes[b]], axis=1)))
    graph = np.zeros((len(nodes), len(nodes)))
    graph[a[clear], b[clear]] = np.hypot(*(nodes[a] - nodes[b])[clear].T)
    return dijkstra(graph, directed=False, indices=range(len(points)))


def check_paths(mesh, floor, points):
    best, roomy = shortest_lengths(floor, points), floor.buffer(1e-7)
    assert shapely.area(shapes_of(mesh)).sum() == pytest.approx(floor.area)
    for i, j in np.argwhere(~np.eye(len(points), dtype=bool)):
        exact, rough = (mesh.find_path(points[i], points[j], method=method) for method in METHODS)
        for path in (exact, rough):
            assert path.status == ("complete" if best[i, j] < np.inf else "partial")
            assert path.cost == pytest.approx(length(path.points), abs=1e-6)
            assert len(path.points) == 1 or roomy.covers(shapely.LineString(path.points))
            assert (path.points[0] == points[i]).all()
        if exact.status == "complete":
            assert exact.cost == pytest.approx(best[i, j], abs=1e-6)
            assert exact.cost - 1e-6 <= rough.cost <= 1.5 * exact.cost
            assert np.allclose([exact.points[-1], rough.points[-1]], points[j])
        else:
            island = min(shapely.get_parts(floor), key=shapely.Point(points[i]).distance)
            gap = island.distance(shapely.Point(points[j]))
            assert math.dist(exact.points[-1], points[j]) == pytest.approx(gap)


@pytest.mark.parametrize("seed", SEEDS)
def test_paths_among_polygons_agree_with_a_visibility_graph(seed):
    rng = np.random.default_rng(seed)
    holes = blobs(rng, 14)
    floor = floor_of(holes)
    check_paths(NavMesh.from_polygons([box(0, 0, 20, 20)], holes), floor, points_on(floor, rng))


@pytest.mark.parametrize("seed", SEEDS)
def test_paths_from_corners_and_edges_of_a_grid_agree_with_a_visibility_graph(seed):
    rng = np.random.default_rng(seed)
    grid, floor = random_grid(rng)
    points = points_on(floor, rng, step=0.5 if seed % 2 else 1)
    check_paths(NavMesh.from_grid(grid), floor, points)
    check_paths(NavMesh([box(x, y, x + 1, y + 1) for y, x in np.argwhere(~grid.walls)]), floor, points)


@pytest.mark.parametrize("seed", SEEDS)
def test_carved_obstacles_agree_with_a_visibility_graph(seed):
    rng = np.random.default_rng(seed)
    holes, carved = blobs(rng, 6), blobs(rng, 6)
    volumes = [Volume(each) for each in carved] + [Volume(each, 1) for each in blobs(rng, 3)]
    floor = floor_of(holes + carved)
    mesh = NavMesh.from_polygons([box(0, 0, 20, 20)], holes).changed(volumes)
    check_paths(mesh, floor, points_on(floor, rng))


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_a_patched_mesh_is_joined_as_a_whole_one_and_forgets_its_history(seed):
    rng = np.random.default_rng(seed)
    grid, radius = Grid(np.where(rng.random((30, 30)) < 0.1, np.inf, 1.0)), [0, 0.3, 0.5][seed % 3]
    used, volumes = NavMesh.from_grid(grid, radius), []
    for _ in range(8):
        x, y = rng.integers(0, 28, 2) + (seed % 4 == 0) * rng.random(2)
        volumes = [*volumes[-4:], Volume(box(x, y, x + 2, y + 1), rng.choice([3, np.inf]))]
        cells = used.changed(volumes)._cells
        whole = Cells(cells.xy, cells.sizes, cells.costs)
        assert np.array_equal(cells.edges[:, :3], whole.edges[:, :3])
        corners = np.unique(np.column_stack([cells.edges[:, 3], whole.edges[:, 3]]), axis=0)
        assert [len(set(each)) for each in corners.T] == [len(corners)] * 2 and (corners[0] == -1).all()
    fresh = NavMesh.from_grid(grid, radius).changed(volumes)._cells
    assert all(
        np.array_equal(getattr(fresh, part), getattr(cells, part)) for part in ("xy", "edges", "costs")
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_shrunk_mesh_is_convex_and_keeps_its_distance(seed):
    rng = np.random.default_rng(seed)
    radius = [0.25, 0.5, 0.7][seed % 3]
    if seed % 2:
        grid, floor = random_grid(rng)
        mesh = NavMesh.from_grid(grid, radius)
    else:
        holes = blobs(rng, 8, whole=seed % 4 == 0)
        floor, mesh = floor_of(holes), NavMesh.from_polygons([box(0, 0, 20, 20)], holes[:5], radius)
        mesh = mesh.changed(Volume(each) for each in holes[5:])
    shapes = shapes_of(mesh)
    assert shapely.area(shapely.convex_hull(shapes)) == pytest.approx(shapely.area(shapes))
    assert shapely.distance(shapes, floor.boundary).min() > 0.99 * radius
    covered = shapely.union_all(shapely.buffer(shapes, 1e-10, join_style="mitre"))
    assert floor.buffer(-1.42 * radius).difference(covered).area < 1e-6
    check_paths(mesh, covered.simplify(1e-9), points_on(covered, rng, 5))


@pytest.mark.parametrize("seed", SEEDS)
def test_rays_and_nearest_points_agree_with_shapely(seed):
    rng = np.random.default_rng(seed)
    grid, floor = random_grid(rng)
    mesh = NavMesh.from_grid(grid)
    for start in points_on(floor, rng, 25, step=0.5):
        end = rng.integers(-2, 28, 2) / 2 + (seed % 2) * rng.random(2)
        gap = floor.distance(shapely.Point(end))
        assert math.dist(mesh.nearest(end), end) == pytest.approx(gap) and mesh.contains(end) == (gap == 0)
        outside = shapely.LineString([start, end]).difference(floor.buffer(1e-10, join_style="mitre"))
        hit = mesh.raycast(start, end)
        assert (hit is None) == outside.is_empty
        if hit:
            assert math.dist(start, hit) == pytest.approx(outside.distance(shapely.Point(start)), abs=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_weighted_path_costs_what_it_crosses_and_rivals_the_grid(seed):
    rng = np.random.default_rng(seed)
    grid, floor = random_grid(rng, costs=(1.0, 1.0, 1.0, 2.0, 5.0))
    mesh, roomy, ratios = NavMesh.from_grid(grid), floor.buffer(1e-7), []
    padded = np.pad(grid.costs, 1, constant_values=np.inf)
    shares = (np.arange(4000)[:, None] + 0.5) / 4000
    for start, goal in pairwise(rng.permutation(np.argwhere(~grid.walls.T))[:12] + 0.5):
        path, stepped = mesh.find_path(start, goal), find_path(grid, start, goal)
        assert path.status == stepped.status and roomy.covers(shapely.LineString(path.points))
        crossed = 0
        for a, b in pairwise(path.points):
            x, y = (a + shares * (b - a) + 1).T
            sides = [
                padded[(y + v).astype(int), (x + u).astype(int)] for u in (-1e-8, 1e-8) for v in (-1e-8, 1e-8)
            ]
            crossed += np.min(sides, axis=0).mean() * math.dist(a, b)
        assert path.cost == pytest.approx(crossed, rel=0.01)
        if path.status == "complete":
            ratios.append(path.cost / stepped.cost)
    assert np.median(ratios) < 1


@pytest.mark.parametrize("seed", SEEDS)
def test_walls_that_touch_at_a_corner_are_closed_as_on_the_grid(seed):
    rng = np.random.default_rng(seed)
    grid = Grid(np.where(rng.random((14, 14)) < 0.35, np.inf, 1.0))
    regions, thin, wide = connected_regions(grid), NavMesh.from_grid(grid), NavMesh.from_grid(grid, 0.5)
    for (x, y), (u, v) in pairwise(rng.permutation(np.argwhere(~grid.walls.T))[:20]):
        start, goal = (x + 0.5, y + 0.5), (u + 0.5, v + 0.5)
        exact, rough = (thin.find_path(start, goal, method=method) for method in METHODS)
        assert (exact.status == "complete") == (regions[y, x] == regions[v, u])
        if exact.status == "complete":
            assert exact.cost <= min(rough.cost, find_path(grid, start, goal).cost) + 1e-9
            assert wide.find_path(start, goal).status == "complete"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", SEEDS)
def test_any_triangulation_of_a_square_gives_a_straight_line(seed, method):
    rng = np.random.default_rng(seed)
    inner = rng.uniform(0, 10, (4 * seed, 2))
    corners = shapely.multipoints(np.vstack([box(0, 0, 10, 10), inner.round() if seed % 2 else inner]))
    triangles = shapely.get_parts(shapely.delaunay_triangles(corners))
    path = NavMesh(shapely.get_coordinates(each) for each in triangles).find_path(
        (1, 1), (9, 1), method=method
    )
    assert path.points.tolist() == [[1, 1], [9, 1]] and path.cost == pytest.approx(8)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("y", [0, 1])
def test_a_path_along_the_edge_of_three_squares_has_two_points(method, y):
    mesh = NavMesh([box(x, 0, x + 1, 1) for x in range(3)])
    assert mesh.find_path((0, y), (3, y), method=method).points.tolist() == [[0, y], [3, y]]
    assert mesh.find_path((1, y), (1, y), method=method).points.tolist() == [[1, y]]


def test_a_floor_baked_in_tiles_has_no_seams(monkeypatch):
    monkeypatch.setattr(baking, "_CORNERS_PER_TILE", 4)
    for seed in range(3):
        rng = np.random.default_rng(seed)
        grid, floor = random_grid(rng)
        check_paths(NavMesh.from_grid(grid), floor, points_on(floor, rng))


def test_cells_are_joined_along_part_of_an_edge_whichever_way_they_wind():
    mesh = NavMesh([box(0, 0, 1, 3)[::-1], box(1, 1, 2, 2), box(2 + 1e-12, 0, 3, 3)])
    assert mesh.find_path((0, 0), (3, 0)).cost == pytest.approx(1 + 2 * math.sqrt(2))


def test_ends_off_the_mesh():
    mesh = NavMesh.from_grid(Grid([[1, 1, np.inf]]), radius=0.25)
    assert mesh.find_path((0.5, 0.5), (2.5, 0.5)).status == "partial"
    assert mesh.find_path((0.1, 0.5), (1, 0.5)).points[0] == pytest.approx((0.25, 0.5), abs=1e-4)
    lost = mesh.find_path((2.5, 0.5), (0.5, 0.5), explored=True)
    assert (lost.status, lost.cost, lost.points.shape, len(lost.explored)) == ("none", math.inf, (0, 2), 0)
    assert mesh.find_path((2.5, 0.5), (0.5, 0.5), snap=1).status == "complete"
    assert mesh.raycast((2.5, 0.5), (0.5, 0.5)) == (2.5, 0.5)


def test_a_mesh_may_be_empty():
    room = NavMesh([box(0, 0, 1, 1)])
    for mesh in (
        NavMesh([]),
        NavMesh([box(0, 0, 1, 1)], np.inf),
        NavMesh.from_polygons([]),
        NavMesh.from_grid(Grid([[np.inf]])),
        NavMesh.from_grid(Grid([[1]]), radius=2),
        room.changed([Volume(box(-1, -1, 2, 2))]),
    ):
        assert mesh.cells == () and mesh.find_path((0.5, 0.5), (1, 1)).status == "none"
        with pytest.raises(NotFoundError, match="no cells"):
            mesh.nearest((0, 0))


def test_a_path_bends_at_dear_ground_as_light_does():
    mesh = NavMesh([box(0, 0, 10, 5), box(0, 5, 10, 10)], costs=[1, 3])
    x = np.linspace(0, 10, 100_001)
    assert mesh.find_path((1, 1), (9, 9)).cost == pytest.approx(
        min(np.hypot(x - 1, 4) + 3 * np.hypot(9 - x, 4))
    )


def test_a_path_leaves_a_swamp_for_the_road_beside_it_and_comes_back():
    mesh = NavMesh([box(0, 0, 20, 5), box(0, 5, 20, 6)], costs=[5, 1])
    assert mesh.find_path((1, 4), (19, 4)).cost == pytest.approx(18 + 2 * math.sqrt(5**2 - 1))


def test_a_walk_along_a_border_pays_for_the_cheaper_side():
    mesh = NavMesh([box(0, 0, 9, 1), box(0, 1, 3, 2), box(3, 1, 9, 2)], costs=[2, 3, 1])
    assert mesh.find_path((0, 1), (9, 1)).cost == pytest.approx(3 * 2 + 6)


def test_volumes_price_exactly_their_outline_and_the_last_wins():
    hall = NavMesh.from_polygons([box(0, 0, 10, 2)])
    mud, road, wall = Volume(box(2, -1, 6, 3), 3), Volume(box(4, -1, 7, 3), 0.5), Volume(box(5, -1, 6, 3))
    for volumes, cost in [
        ([mud], 18),
        ([mud, road], 12.5),
        ([road, mud], 17.5),
        ([wall, road], 4.5),
        ([], 10),
    ]:
        baked = NavMesh.from_polygons([box(0, 0, 10, 2)], areas=volumes)
        for mesh in (hall.changed(volumes), baked):
            assert mesh.find_path((0, 1), (10, 1)).cost == pytest.approx(cost)
    assert hall.changed([mud]) is hall.changed([Volume(box(2, -1, 6, 3), 3)])
    assert hall.changed([Volume(box(20, 20, 21, 21))]).costs.tolist() == hall.costs.tolist() == [1]


def test_a_path_goes_round_a_dear_volume():
    mesh = NavMesh([box(0, 0, 10, 10)]).changed([Volume(box(4, 3, 6, 8), 9)])
    assert mesh.find_path((1, 5), (9, 5)).points == pytest.approx(np.array([[1, 5], [4, 3], [6, 3], [9, 5]]))


ISLANDS = [box(0, 0, 4, 4), box(6, 0, 10, 4), box(12, 0, 16, 4)]


@pytest.mark.parametrize("method", METHODS)
def test_links_are_reported_and_may_be_one_way(method):
    jump, lift = Link((4, 2), (6, 2), both_ways=False), Link((13, 2), (9, 2), "lift", cost=1)
    mesh = NavMesh(ISLANDS).changed(links=[lift, jump])
    path = mesh.find_path((1, 2), (15, 2), method=method, explored=True)
    assert path.points[:, 0].tolist() == [1, 4, 6, 9, 13, 15] and path.links == ((1, jump), (3, lift))
    assert path.cost == pytest.approx(11) and path.explored.tolist() == [0, 1, 2]
    back = mesh.find_path((15, 2), (1, 2), method=method)
    assert back.status == "partial" and back.points[-1].tolist() == [6, 2]
    assert (
        mesh.changed([Volume(box(8, 1, 9.5, 3))]).find_path((1, 2), (15, 2), method=method).status
        == "partial"
    )


@pytest.mark.parametrize("method", METHODS)
def test_links_that_overlap_all_stay_usable(method):
    near, far, dear = Link((3, 2), (7, 2)), Link((3, 2), (13, 2)), Link((3, 2), (7, 2), "door", cost=9)
    onward = Link((7, 2), (15, 2), cost=1)
    mesh = NavMesh(ISLANDS)
    for links, goal, taken in [
        ([dear, near, far], (8, 2), [near]),
        ([dear, near, far], (14, 2), [far]),
        ([near, far, onward], (14, 2), [near, onward]),
    ]:
        path = mesh.changed(links=links).find_path((3, 2), goal, method=method)
        assert [link for _, link in path.links] == taken
        assert all(path.points[i : i + 2].tolist() == [[*link.start], [*link.end]] for i, link in path.links)


def test_a_cheap_link_is_found_though_it_starts_the_wrong_way():
    mesh = NavMesh([box(x, 0, x + 1, 1) for x in range(30)]).changed(links=[Link((0, 0), (30, 0), cost=0)])
    assert mesh.find_path((5, 0), (28, 0)).cost == pytest.approx(7)


@pytest.mark.parametrize("any_angle", [True, False])
def test_a_search_in_slices_ends_as_a_whole_one_does(any_angle):
    mesh = NavMesh.from_grid(
        Grid(np.where(np.random.default_rng(1).random((90, 90)) < 0.2, np.inf, 1.0)), 0.2
    )
    ends = [*mesh._place((3.0, 3.0), 9), *mesh._place((86.0, 86.0), 9)]
    whole, sliced = (Search(mesh._cells, None if any_angle else mesh._hops, *ends) for _ in range(2))
    assert whole.run() and not sliced.run(7) and len(sliced.explored()) <= 7
    mesh.find_path((50, 50), (9, 9))
    while not sliced.run(7):
        pass
    assert np.array_equal(whole.chain()[0], sliced.chain()[0])


def test_a_greater_weight_explores_less():
    walls = np.random.default_rng(1).random((40, 40)) < 0.15
    mesh = NavMesh.from_grid(Grid(np.where(walls, np.inf, 1.0)))
    ends = mesh.nearest((2, 2)), mesh.nearest((30, 30))
    blind, plain, greedy = (
        len(mesh.find_path(*ends, weight=each, explored=True).explored) for each in (0, 1, 3)
    )
    assert blind > plain > greedy
    assert len(mesh.find_path(*ends, method=SearchMethod.ASTAR, explored=True).explored) == plain


@dataclass
class Level:
    volumes: list[Volume] = field(default_factory=list)
    links: dict[str, Link] = field(default_factory=dict)
    route: list[list[float]] = field(default_factory=list)
    taken: list[Link] = field(default_factory=list)
    baked: NavMesh = transient(lambda: NavMesh.from_polygons(ISLANDS, radius=0.2))


def test_volumes_and_links_survive_a_save():
    def play(world, dt):
        level, rng = world.resource(Level), world.rng("level")
        if world.tick % 3 == 0:
            x, y = rng.uniform((0, 0), (15, 3))
            level.volumes = [*level.volumes[-2:], Volume(box(x, y, x + 1, y + 1), rng.choice([4, np.inf]))]
            level.links[str(world.tick % 9)] = Link((3, y), (13, rng.uniform(0, 4)), "lift")
        path = level.baked.changed(level.volumes, level.links.values()).find_path((0.5, 2), (15.5, 2))
        level.route = path.points.tolist()
        level.taken += [link for _, link in path.links]

    def build():
        app = App(seed=3)
        app.add_resource(Level())
        app.add_system(play)
        return app

    app = build()
    app.step(8)
    assert_survives_save(app, build, ticks=15)
    assert len(set(app.world.resource(Level).taken)) > 1


ROOM = [box(0, 0, 4, 4)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: NavMesh([[(0, 0), (4, 0), (1, 1), (0, 4)]]), r"Cell 0 is not convex at \(1, 1\)"),
        (lambda: NavMesh([*ROOM, box(3, 3, 5, 5)]), "Cells 0 and 1 overlap"),
        (lambda: NavMesh(ROOM, [1, 2]), "one for each of the 1 cells"),
        (lambda: NavMesh(ROOM, 0), "Cell 0 costs 0"),
        (lambda: NavMesh.from_polygons(ROOM[0]), "Outline 0 must be three or more"),
        (lambda: NavMesh.from_polygons(ROOM, [[(0, 0), (1, 1), (1, 0), (0, 1)]]), "Hole 0 crosses itself"),
        (lambda: NavMesh.from_polygons(ROOM, radius=-1), "The radius must be"),
        (lambda: NavMesh.from_grid([[1]]), "Expected a Grid"),
        (lambda: NavMesh(ROOM).find_path((1, math.nan), (1, 1)), "The start must be finite"),
        (lambda: NavMesh(ROOM).find_path((1, 1), "there"), "The goal must be numbers"),
        (lambda: NavMesh(ROOM).find_path((1, 1), (2, 2), method="a_star"), "Did you mean 'astar'"),
        (lambda: NavMesh(ISLANDS, [1, 2, 3]).find_path((1, 1), (2, 2), method="any-angle"), "cost the same"),
        (lambda: NavMesh(ROOM).find_path((1, 1), (2, 2), method="any-angle", weight=2), "takes no weight"),
        (lambda: NavMesh(ROOM).changed(links=[Link((1, 1), (9, 1))]), r"Link 0.*\(9, 1\).*off the mesh"),
        (lambda: NavMesh(ROOM).changed([Link((1, 1), (2, 1))]), "must be a Volume"),
        (lambda: NavMesh(ROOM).changed(Volume(ROOM[0])), "as a list"),
        (lambda: Volume(ROOM[0], math.nan), "above 0"),
        (lambda: Link((0, 0), (1, 1), cost=-1), "A link's cost"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InvalidValueError, match=message):
        call()


def test_nothing_is_imported_before_it_is_needed():
    code = (
        "import sys, rabble.systems.navigation; assert 'rabble.systems.navigation.mesh' not in sys.modules;"
        "import rabble.systems.navigation.mesh; assert 'shapely' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
