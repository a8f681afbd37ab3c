import math

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import cdist, pdist

from rabble.components import Collider, Health, Position, Protagonist, Sight, Steering, View
from rabble.engine import App, Grid, InvalidValueError
from rabble.systems.camera import camera_plugin
from rabble.systems.director import distance_field, find_spots, in_view, walking_distances
from rabble.systems.navigation import find_path


def rubble(seed, shape=(24, 36)):
    rng = np.random.default_rng(seed)
    costs = np.ones(shape)
    for x, y, w, h in rng.integers((0, 0, 1, 1), (shape[1], shape[0], 3, 9), (16, 4)):
        costs[y : y + h, x : x + w] = np.inf
    free = np.argwhere(np.isfinite(costs))[:, ::-1] + 0.5
    return App(Grid(costs), seed=seed).world, rng.permutation(free)


def walls_of(grid):
    outside = shapely.box(-9, -9, grid.width + 9, grid.height + 9) - shapely.box(
        0, 0, grid.width, grid.height
    )
    return shapely.union_all(
        [outside, *(shapely.box(x, y, x + 1, y + 1) for y, x in np.argwhere(grid.walls))]
    )


def walked(grid, start, goals, radius=0.5):
    paths = [find_path(grid, start, goal, radius=radius) for goal in goals]
    return min(path.cost if path.status == "complete" else math.inf for path in paths)


def hall(hero=(2.5, 2.5), shape=(5, 60), **view):
    world = App(Grid(np.ones(shape)), seed=1).world
    world.spawn(Position(*hero), Protagonist(), *([View(**view)] if view else []))
    return world


@pytest.mark.parametrize("seed", range(4))
def test_distances_are_those_of_paths_to_the_nearest_living_protagonist(seed):
    world, free = rubble(seed)
    for place, health in zip(free[:3], (100, 100, 0), strict=True):
        world.spawn(Position(*place), Protagonist(), Health(health))
    for _ in range(2):
        expected = [walked(world.grid, place, free[:2]) for place in free[3:40]]
        assert walking_distances(world, free[3:40]) == pytest.approx(expected)
        xs, ys = free[3:40].astype(int).T
        assert distance_field(world)[ys, xs] == pytest.approx(expected)
        world.grid.set(free[40:140], np.inf)
    assert np.isinf(walking_distances(world, [(-1, 3), (99, 3), free[50]])).all()


@pytest.mark.parametrize("seed", range(12))
def test_spots_keep_every_promise(seed):
    world, free = rubble(seed)
    viewed = seed % 2
    world.spawn(Position(*free[0]), Protagonist(), *([View(size=(10, 6), within_map=False)] * viewed))
    crowd = world.spawn_batch(40, Position(), Steering(radius=0.7))
    crowd[Position.xy] = free[1:41] + 0.2
    radii = np.array([0.3, 0.45, 0.9 if seed % 3 == 0 else 0.5, 0.3, 0.4])
    spots = find_spots(world, 5, radii, distance=(8, 40), away_from=free[41], apart=5, scatter=seed > 7)

    walls = walls_of(world.grid)
    assert (shapely.distance(shapely.points(spots), walls) >= radii).all()
    assert (cdist(spots, crowd[Position.xy]) >= radii[:, None] + 0.7 - 1e-6).all()
    assert (pdist(spots) >= pdist(radii[:, None], lambda a, b: a[0] + b[0])).all()
    assert cdist(spots, [free[41]]).min() >= 5
    if radii.max() <= 0.5:
        assert all(8 <= walked(world.grid, spot, free[:1]) <= 40 for spot in spots)
    if viewed:
        assert (abs(spots - free[0]) - radii[:, None] > (5.5, 3.5)).any(axis=1).all()
    else:
        assert all(shapely.LineString([free[0], spot]).intersects(walls) for spot in spots)


def test_every_cell_that_qualifies_is_found_and_no_more_fit():
    world = hall(size=(10, 5))
    beyond = [(x + 0.5, y + 0.5) for x in range(12, 16) for y in range(5)]  # the view's box ends at 10.5
    options = {"allowed": lambda points: points[:, 0] < 16}
    assert sorted(map(tuple, find_spots(world, 20, 0.4, **options).tolist())) == beyond
    assert find_spots(world, 21, 0.4, **options) is None
    assert len(find_spots(world, 80, 0.4, hidden=False, **options)) == 80


def test_a_group_does_not_straddle_a_wall_and_keeps_to_its_spread():
    world = hall(shape=(7, 40), size=(4, 4))
    world.grid.set([(x, 3) for x in range(4, 40)], np.inf)
    for _ in range(10):
        spots = find_spots(world, 9, distance=(15, 99), spread=4)
        assert len(set(spots[:, 1] > 3)) == 1 and cdist(spots[:1], spots).max() <= 4
    assert find_spots(world, 30, distance=(15, 99), spread=4) is None


def test_only_ground_with_a_way_for_the_body_counts():
    world = hall(size=(4, 4))
    shut = world.grid
    shut.set([(10, y) for y in (0, 1, 3, 4)], np.inf)
    beyond = {"near": (30, 2), "within": 5}
    assert find_spots(world, 1, 0.5, **beyond) is not None
    assert find_spots(world, 1, 0.9, **beyond) is None
    opened = shut.copy()
    shut.set((10, 2), np.inf)
    assert find_spots(world, 1, **beyond) is None
    assert cdist(find_spots(world, 4, grid=opened, **beyond), [(30, 2)]).max() <= 5
    assert find_spots(world, 1, grid=opened, near=(10.5, 2.5), within=0.1) is None


def test_a_wide_body_reaches_a_protagonist_in_a_corner():
    assert find_spots(hall((0.3, 0.3), size=(4, 4)), 2, 1.4) is not None


def test_solid_colliders_take_up_room_and_triggers_do_not():
    world = hall(size=(4, 4))
    world.spawn(Position(30, 2.5), Collider(size=(3, 60), angle=math.pi / 2))
    world.spawn(Position(30, 2.5), Collider(size=(60, 9), trigger=True))
    assert set(find_spots(world, 60, 0.4, scatter=True)[:, 1]) == {0.5, 4.5}


def test_a_body_that_peeps_round_a_corner_is_in_view():
    world = hall()
    world.grid.set([(5, 2), (5, 3), (5, 4)], np.inf)
    assert in_view(world, [(6.5, 1.7), (8.5, 3.5), (59, 0.1)], 0.01).tolist() == [True, False, False]
    assert in_view(world, (6.5, 2.4), 0.6).all() and not in_view(world, (6.5, 2.4), 0.01).any()


def test_where_a_player_has_just_been_put_is_in_view_before_the_view_follows():
    app = App(Grid(np.ones((5, 60))))
    app.add_plugins(camera_plugin)
    hero = app.world.spawn(Position(5, 2), Protagonist(), View(size=(10, 5)))
    app.step()
    app.world.get(hero, Position).x = 50
    assert in_view(app.world, [(8, 2), (30, 2), (47, 2)]).tolist() == [True, False, True]


def test_on_the_plane_only_distance_hides():
    world = App(seed=1).world
    assert find_spots(world, 3) is not None
    hero = world.spawn(Position(500, 500), Protagonist())
    assert find_spots(world, 3) is None
    world.add(hero, Sight(range=20))
    lengths = cdist(find_spots(world, 30, distance=(0, 25), scatter=True), [(500, 500)])
    assert lengths.min() > 20.5 and lengths.max() <= 25
    assert walking_distances(world, (503, 504)) == [5]
    with pytest.raises(InvalidValueError, match="needs a grid"):
        distance_field(world)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": 1.5}, "count must be a whole number"),
        ({"radius": [1, 2, 3]}, "one for each of the 2 bodies"),
        ({"radius": 0}, "radius"),
        ({"distance": 5}, r"\(nearest, farthest\)"),
        ({"distance": (9, 3)}, r"\(nearest, farthest\)"),
        ({"within": math.nan}, "within must be"),
        ({"near": (1, math.nan)}, "near"),
        ({"allowed": lambda points: points}, "a bool for each"),
        ({"grid": Grid(np.ones((2, 2)))}, "the world's is"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InvalidValueError, match=message):
        find_spots(hall(), **{"count": 2, **arguments})
