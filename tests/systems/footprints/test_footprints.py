from math import inf

import numpy as np
import pytest
import shapely
from scipy import ndimage

from rabble.components import (
    Destination,
    Facing,
    Faction,
    Footprint,
    Health,
    Position,
    Sight,
    Steering,
    TokenHolder,
    TokenPool,
    Travel,
    Weapon,
)
from rabble.engine import App, Grid, InvalidValueError, NotFoundError
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.footprints import approach, covered_cells, footprint_boxes, gap_to
from rabble.systems.navigation import Movement, MoveTo, add_movements, find_path, grid_for
from rabble.systems.perception import line_of_sight

WADER = Movement("wader", terrain={"marsh": 1}, elsewhere=2)


def build(costs=None, **terrain):
    app = App(Grid(np.ones((24, 32)) if costs is None else costs, terrain=terrain), tick_rate=10)
    app.add_plugins(*default_plugins())
    add_movements(app, WADER)
    return app


def scatter(world, rng, count, *more):
    things = world.spawn_batch(count, Footprint(), *more)
    sizes = rng.integers(1, 5, (count, 2))
    corners = rng.integers(-1, (31, 23), (count, 2))
    things[Footprint.width], things[Footprint.height] = sizes.T
    things[Position.xy] = corners + sizes / 2 + rng.uniform(-0.4, 0.4, (count, 2))
    return things, np.hstack([corners, corners + sizes])


def painted(boxes):
    y, x = np.mgrid[:24, :32]
    return np.any([(x >= a) & (y >= b) & (x < c) & (y < d) for a, b, c, d in boxes], axis=0)


def test_footprints_are_walls_to_every_class_and_give_the_ground_back():
    rng = np.random.default_rng(1)
    costs = rng.uniform(1, 3, (24, 32))
    with build(costs, marsh=costs > 2) as app:
        world, grid = app.world, app.world.grid
        things, boxes = scatter(world, rng, 30)
        assert np.array_equal(footprint_boxes(world, things), boxes)
        for first in (0, 15, 29):  # they overlap, and some hang over the border
            world.despawn(things.ids[:first])
            assert np.array_equal(covered_cells(world), painted(boxes[first:]))
            app.step()
            for movement in (None, WADER):
                assert np.array_equal(grid_for(grid, movement=movement).walls, painted(boxes[first:]))
                assert not grid_for(grid, movement=movement, footprints=False).walls.any()
        world.despawn(things)
        app.step()
        assert np.array_equal(grid_for(grid).costs, costs) and grid.version == 0


def test_a_footprint_that_is_moved_or_rewound_takes_its_wall_along():
    with build() as app:
        hut = app.world.spawn(Position(5, 5), Footprint(2, 2))
        app.step()
        before = app.snapshot()
        app.world.get(hut, Position).xy = 20, 5
        app.step()
        assert np.array_equal(grid_for(app.world.grid).walls, painted([(19, 4, 21, 6)]))
        app.restore(before)
        app.world.get(hut, Position).xy = 20, 5
        app.step()
        assert np.array_equal(grid_for(app.world.grid).walls, painted([(19, 4, 21, 6)]))
        assert find_path(app.world.grid, (18, 4), (21, 4)).cost == pytest.approx(5)


def test_walkers_go_round_one_that_appears_and_those_under_it_are_put_out():
    with build() as app:
        world = app.world
        units = world.spawn_batch(12, Steering(radius=0.4, max_speed=4))
        units[Position.xy] = np.mgrid[2:14:2, 11:13].reshape(2, -1).T + 0.5
        app.send(MoveTo(units.ids, (28, 12), within=1))
        app.step(5)
        world.spawn(Position(14, 12), Footprint(4, 12))
        assert covered_cells(world)[tuple(units[Position.xy].astype(int).T[::-1])].any()
        for _ in range(110):
            app.step()
            assert not covered_cells(world)[tuple(units[Position.xy].astype(int).T[::-1])].any()
        assert (units[Destination.status] == Travel.ARRIVED).all()


def test_gaps_agree_with_shapely():
    rng = np.random.default_rng(2)
    with build() as app:
        world = app.world
        things, boxes = scatter(world, rng, 40)
        units = world.spawn_batch(40, Steering(radius=0.3))
        units[Position.xy] = rng.uniform(0, 24, (40, 2))
        shapes = shapely.box(*boxes.T)
        expected = shapely.distance(shapely.points(units[Position.xy]), shapes) - 0.3
        assert gap_to(world, units, things.ids) == pytest.approx(expected, abs=0.02)
        expected = shapely.distance(shapes, shapes[::-1])
        assert gap_to(world, things, things.ids[::-1]) == pytest.approx(expected, abs=0.02)
        world.despawn(things)
        assert (gap_to(world, units, things.ids[0]) == inf).all()


def test_sight_agrees_with_brute_force():
    rng = np.random.default_rng(3)
    with build(np.where(rng.random((24, 32)) < 0.04, inf, 1.0)) as app:
        world = app.world
        things, boxes = scatter(world, rng, 12, Faction("red"))
        world.add(things.ids[:3], Weapon())
        things.where(things.ids == things.ids[-1])[Faction.name] = "blue"
        men = world.spawn_batch(3, Position(), Faction("red"))
        eyes = world.spawn_batch(150, Sight(range=7), Faction("blue"))
        floor = np.argwhere(~world.grid.walls.T)
        for batch in (men, eyes):
            batch[Position.xy] = rng.choice(floor, len(batch)) + rng.uniform(0.1, 0.9, (len(batch), 2))
        eyes[Sight.angle], eyes[Facing.angle] = rng.choice([2.0, 2 * np.pi], 150), rng.uniform(-3, 3, 150)
        app.step()

        ids, harmless = [*things.ids[:-1], *men.ids], (np.arange(14) >= 3) & (np.arange(14) < 11)
        for eye in eyes:
            here, sight = np.array(world.get(eye, Position).xy), world.get(eye, Sight)
            points = np.vstack([here.clip(boxes[:-1, :2] + 2**-8, boxes[:-1, 2:] - 2**-8), men[Position.xy]])
            ways = (points - here) @ (1, 1j)
            in_cone = abs(np.angle(ways * np.exp(-1j * world.get(eye, Facing).angle))) <= sight.angle / 2
            seen = (abs(ways) <= 7) & (in_cone | (ways == 0))
            seen &= line_of_sight(world.grid, np.tile(here, (14, 1)), points)
            seen |= _ends_in_a_wall_in_view(world.grid, here, points) & (abs(ways) <= 7) & in_cone
            best = np.argmin(np.where(seen, abs(ways) + 100 * harmless, inf))
            assert sight.target == (ids[best] if seen.any() else 0)
            assert not seen.any() or sight.last_seen == pytest.approx(tuple(points[best]), abs=1e-4)
        assert {*things.ids[:3]} & {*eyes[Sight.target]} and {*things.ids[3:]} & {*eyes[Sight.target]}


def _ends_in_a_wall_in_view(grid, here, points):
    """The cell that a target stands in never hides it."""
    found = np.zeros(len(points), bool)
    for index, (x, y) in enumerate(np.floor(points).astype(int)):
        if 0 <= x < grid.width and 0 <= y < grid.height and grid.walls[y, x]:
            opened = grid.copy()
            opened.set((x, y), 1.0)
            found[index] = line_of_sight(opened, tuple(here), tuple(points[index]))
    return found


@pytest.mark.parametrize("speed", [0, 8])
def test_reach_counts_from_edge_to_edge_and_shots_pass_over(speed):
    with build() as app:
        world = app.world
        hall = world.spawn(Position(20, 12), Footprint(8, 8), Health(100), TokenPool(1))
        world.spawn(Position(14, 12), Footprint(2, 20))
        weapon = {"reach": 5.1, "projectile_speed": speed, "cooldown": 9, "target": hall}
        world.spawn(Position(20, 2.7), Weapon(**weapon), TokenHolder())
        tower = world.spawn(Position(10, 9), Footprint(2, 2), Weapon(**weapon), TokenHolder())
        app.step(13)  # time for a shot to fly 5 cells, but not to the middle
        assert (world.get(hall, Health).current, world.get(hall, Health).last_attacker) == (90, tower)


@pytest.mark.parametrize(("count", "radius"), [(16, 0.42), (5, 0.95)])
def test_a_group_spreads_round_the_edge(count, radius):
    with build() as app:
        world = app.world
        hall = world.spawn(Position(20, 12), Footprint(4, 4))
        units = world.spawn_batch(count, Steering(radius=radius, max_speed=4))
        units[Position.xy] = np.mgrid[3:7:2, 4:20:2].reshape(2, -1).T[:count]
        for _ in range(70):
            there = approach(world, units, hall)
            app.step(2)
        distances = shapely.distance(shapely.points(units[Position.xy]), shapely.box(18, 10, 22, 14))
        assert there.all() and (distances <= radius + 0.26).all()


def test_a_tree_is_reached_from_its_open_side_or_not_at_all():
    with build() as app:
        world = app.world
        wood = np.zeros((24, 32), bool)
        wood[:20, 12:17] = True
        trees = world.spawn_batch(100, Footprint())
        trees[Position.xy] = np.argwhere(wood.T) + 0.5
        wanted = [trees.ids[(trees[Position.xy] == place).all(1)][0] for place in ((16.5, 5.5), (14.5, 9.5))]
        assert ndimage.binary_erosion(wood)[9, 14]
        units = world.spawn_batch(2, Position(10, 5), Steering(radius=0.35, max_speed=6))
        for _ in range(45):
            there = approach(world, units, wanted)
            app.step(2)
        assert there.tolist() == [True, False] and units[Position.x][0] > 17
        app.step(10)
        assert units[Destination.status][1] == Travel.BLOCKED


def test_it_survives_a_save_while_things_rise_and_fall():
    def play(app):
        world = app.world
        things = world.query(Footprint)
        if world.tick % 7 == 0:
            world.despawn(things.ids[0])
            scatter(world, world.rng("test"), 1)
        approach(world, world.query(Steering), things.ids[-1])

    with build() as app:
        scatter(app.world, np.random.default_rng(4), 12)
        app.world.spawn_batch(12, Steering(radius=0.4))[Position.xy] = np.mgrid[2:5, 2:6].reshape(2, -1).T
        for _ in range(10):
            play(app)
            app.step()
        assert_survives_save(app, build, 30, play=play)


def test_mistakes_are_named():
    with build() as app:
        world = app.world
        unit = world.spawn_batch(1, Steering())
        with pytest.raises(InvalidValueError, match="one target, or one for each of 1 units"):
            approach(world, unit, [1, 2])
        with pytest.raises(NotFoundError, match="Footprint"):
            footprint_boxes(world, unit)
        world.add(unit, Footprint())
        with pytest.raises(InvalidValueError, match="both a Footprint and Steering"):
            app.step()
    with App() as plane, pytest.raises(InvalidValueError, match="open plane"):
        covered_cells(plane.world)
