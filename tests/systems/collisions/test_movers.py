import math

import numpy as np
import pytest
import shapely

from rabble.components import Collider, Facing, Mover, Position, Steering, SteerMode
from rabble.engine import NO_ENTITY, Grid
from rabble.systems.collisions import teleport
from rabble.systems.steering import steering_plugin

SHAPES = [{"radius": 0.5}, {"radius": 0.13}, {"size": (1, 1)}, {"size": (0.7, 0.3)}]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("origin", [0, 3000])
@pytest.mark.parametrize("press", [0.01, 3, 400])
def test_it_loses_no_speed_along_seams(game, shape, origin, press):
    costs = np.ones((5, origin + 40))
    costs[0, : origin + 20] = np.inf
    g = game(Grid(costs), steering_plugin)
    crates = g.world.spawn_batch(20, Collider(size=(1, 1)))
    crates[Position.xy] = [(origin + 20.5 + each, 0.5) for each in range(20)]
    half = shape.get("radius") or shape["size"][1] / 2
    player = g.world.spawn(Position(origin + 2, 1.01 + half), Mover((15, -press)), Collider(**shape))
    g.step(70)
    assert g.xy(player) == pytest.approx((origin + 37, 1 + half), abs=2e-3)
    assert g.world.get(player, Mover).moved == pytest.approx((15, 0), abs=0.05)


@pytest.mark.parametrize(("shape", "aside"), [({}, 0), ({}, 0.02), ({}, 0.3), ({"size": (1, 1)}, 0)])
def test_it_fits_a_corridor_of_its_own_width(game, drawn, shape, aside):
    g = game(drawn("...######...", "............", "...######..."), steering_plugin)
    player = g.world.spawn(Position(1, 1.5 + aside), Mover((6, 0)), Collider(**shape))
    g.step(50)
    assert g.xy(player)[0] > 10.5


def test_it_stops_dead_in_a_corner_and_at_a_gap_too_narrow(game, drawn):
    g = game(drawn("....#...", "........", "....#...", "....#..."))
    wide = g.world.spawn(Position(1, 1.4), Mover((5, 0)), Collider(0.6))
    cornered = g.world.spawn(Position(6, 2), Mover((5, 3)))
    g.step(40)
    before = g.xy(wide), g.xy(cornered)
    assert np.ravel(before) == pytest.approx([4 - math.sqrt(0.11), 1.5, 7.5, 3.5], abs=3e-3)
    for _ in range(10):
        g.step()
        assert (g.xy(wide), g.xy(cornered)) == before
    mover = g.world.get(cornered, Mover)
    assert (mover.blocked, mover.blocked_by) == (True, NO_ENTITY)
    assert g.world.get(cornered, Facing).angle == pytest.approx(math.atan2(3, 5))


def test_it_slides_along_a_slanted_box_at_the_projected_speed(game):
    g = game()
    ramp = g.world.spawn(Collider(size=(100, 1), angle=math.pi / 6))
    player = g.world.spawn(Position(-4, 0), Mover((6, 0)))
    g.step(30)
    mover = g.world.get(player, Mover)
    assert mover.moved == pytest.approx((4.5, 1.5 * math.sqrt(3)), abs=1e-3) and mover.blocked_by == ramp


@pytest.mark.parametrize("seed", range(3))
def test_it_enters_nothing_at_any_speed(game, rubble, seed):
    rng = np.random.default_rng(seed)
    g = game(rubble(rng, 24, 0.1))
    things, thing_radii = g.figures(g.scatter(rng, 40, 24))
    things, thing_radii = np.append(things, g.walls()), np.append(thing_radii, 0)
    movers = g.scatter(rng, 70, 24, 1.5)
    g.world.despawn(movers.where(depths(g, movers, things, thing_radii, 0.0)))
    g.world.add(movers := movers.alive(), Mover())
    assert len(movers) > 15
    travelled = blocked = 0
    for _ in range(50):
        movers[Mover.velocity] = rng.normal(0, 1, (len(movers), 2)) * 10 ** rng.uniform(
            0, 5, (len(movers), 1)
        )
        g.step()
        assert not depths(g, movers, things, thing_radii, 2e-3).any()
        travelled += np.hypot(*movers[Mover.moved].T).mean() / 30
        blocked += movers[Mover.blocked].mean()
    assert travelled > 50 and 15 < blocked < 45


def depths(g, movers, things, thing_radii, allowed):
    """Which are more than `allowed` into a thing or into each other."""
    shapes, radii = g.figures(movers)
    cores = np.where(radii > 0, shapes, shapely.buffer(shapes, -allowed))
    reach = np.maximum(radii - allowed, 0)[:, None] + np.append(radii, thing_radii)
    deep = shapely.distance(cores[:, None], np.append(shapes, things)) <= reach
    np.fill_diagonal(deep, False)
    return deep.any(1)


def test_it_never_gets_out_of_a_pen_of_thin_fences_or_diagonal_walls(game, drawn):
    rng = np.random.default_rng(1)
    g = game(drawn("..#...........", ".#.#..........", "#...#.........", ".#.#..........", "..#..........."))
    for x, y, size in [(8, 2.5, (0, 3)), (11, 2.5, (0, 3)), (9.5, 1, (3, 0)), (9.5, 4, (3, 0))]:
        g.world.spawn(Position(x, y), Collider(size=size, layer="fence"))
    movers = g.world.spawn_batch(40, Mover(), Collider(0.02, mask="fence"))
    movers[Position.xy] = homes = np.repeat([(2.5, 2.5), (9.5, 2.5)], 20, 0)
    movers.where(movers.ids % 2 == 0)[Collider.size] = (0.05, 0.05)
    for _ in range(150):
        aim = rng.choice([-1, 0, 1, 0.3], (40, 2))
        movers[Mover.velocity] = aim * 10 ** rng.uniform(0, 6, (40, 1))
        g.step()
        away = abs(movers[Position.xy] - homes)
        assert (away < 1.5).all() and (away[:20].min(1) < 0.5).all()


def test_a_box_with_no_thickness_slides_too(game):
    g = game(Grid(np.ones((4, 30))))
    blade = g.world.spawn(Position(2, 1), Mover((15, -15)), Collider(size=(1, 0)))
    g.step(40)
    assert g.xy(blade) == pytest.approx((22, 0), abs=0.02)


def test_triggers_and_layers_outside_its_mask_do_not_stop_it(game):
    g = game()
    g.world.spawn(Position(2, 0), Collider(trigger=True, layer="wall"))
    g.world.spawn(Position(4, 0), Collider(layer="ghost"))
    stop = g.world.spawn(Position(8, 0), Collider(layer="wall"))
    player = g.world.spawn(Mover((1000, 0)), Collider(mask="wall"))
    g.step()
    assert g.xy(player) == pytest.approx((7, 0)) and g.world.get(player, Mover).blocked_by == stop


def test_a_door_pushes_it_but_never_through_a_wall(game, drawn):
    g = game(drawn("......#..", "......#..", "......#.."))
    door = g.world.spawn(Position(1, 1.5), Collider(size=(1, 3)))
    player = g.world.spawn(Position(3, 1.5), Mover())
    for _ in range(39):
        g.world.get(door, Position).x += 0.1
        g.step()
        assert g.xy(player)[0] == pytest.approx(min(max(3, g.xy(door)[0] + 1), 5.5), abs=2e-3)
    teleport(g.world, player, (6.9, 1.5))
    g.step()
    assert g.xy(player) == pytest.approx((7.5, 1.5))


def test_a_crowd_walks_round_it_and_does_not_push_it(game):
    g = game(None, steering_plugin)
    player = g.world.spawn(Position(10, 0), Mover(), Collider(1.2))
    crowd = g.world.spawn_batch(30, Steering(0.4, mode=SteerMode.ARRIVE), Collider())
    crowd[Position.xy] = np.mgrid[0:6, -2:3].reshape(2, -1).T
    crowd[Steering.target] = crowd[Position.xy] + (20, 0)
    nearest = math.inf
    for _ in range(450):
        g.step()
        nearest = min(nearest, np.hypot(*(crowd[Position.xy] - (10, 0)).T).min())
    assert g.xy(player) == (10, 0) and 1.45 < nearest < 1.8 and crowd[Position.x].min() > 15
    g.world.get(player, Mover).velocity = (0, -2)
    g.step()
    assert g.world.get(player, Steering).velocity == pytest.approx((0, -2), abs=1e-4)
    g.world.remove(player, Mover)
    assert g.world.get(player, Steering).mode is SteerMode.IDLE
