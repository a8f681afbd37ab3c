import math

import numpy as np
import pytest

from rabble.components import Faction, Health, Place, Position, Steering, SteerMode, Surrounding, Weapon
from rabble.engine import NO_ENTITY, App, Grid, InvalidValueError
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.navigation import move_to
from rabble.systems.orders import Surround, patrol, resume_orders, surround

RADIUS, GAP, REACH = 0.5, 0.1, 0.4


def build(wall_from=None):
    costs = np.ones((40, 90))
    if wall_from:
        costs[:, wall_from:] = np.inf
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    return app


def siege(seed, size, wall_from=None, count=30):
    app, rng = build(wall_from), np.random.default_rng(seed)
    at = (wall_from - size if wall_from else 25, 20 + rng.random())
    target = app.world.spawn(
        Position(*at), Steering(size, max_speed=1.0, mode=SteerMode.HOLD), Faction("red")
    )
    band = app.world.spawn_batch(count, Steering(RADIUS), Faction("blue"))
    places = np.column_stack(np.divmod(np.arange(count), 6)) * 1.3
    band[Position.xy] = places + np.array([10, rng.uniform(8, 24)]) + rng.uniform(-0.1, 0.1, (count, 2))
    app.send(Surround(band.ids, target))
    return app, target, band


def gaps(app, target, band):
    position, body = app.world.get(target, Position), app.world.get(target, Steering)
    return np.hypot(*(band[Position.xy] - position.xy).T) - body.radius - band[Steering.radius]


def places(size, by_wall=False):
    """How many bodies fit side by side in the ring, or in the arc of it that a wall behind leaves."""
    ring = size + RADIUS + GAP
    each = 2 * math.asin(RADIUS / ring)
    return (
        int(2 * (math.pi - math.acos((size - RADIUS) / ring)) / each) + 1 if by_wall else int(math.tau / each)
    )


def assert_calm(app, band):
    before = band[Position.xy]
    app.step(60)
    assert np.abs(band[Position.xy] - before).max() < 0.02
    apart = np.hypot(*(before[:, None] - before).T) + 99 * np.eye(len(band))
    assert (apart > 0.75 * (band[Steering.radius][:, None] + band[Steering.radius])).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("wall_from", [None, 28])
@pytest.mark.parametrize("size", [0.5, 1, 2, 3.5])
def test_attackers_fill_the_places_round_a_target_and_the_rest_wait_calmly(size, wall_from, seed):
    app, target, band = siege(seed, size, wall_from)
    app.step(720)
    in_reach = gaps(app, target, band) < REACH
    assert in_reach.sum() >= 0.8 * places(size, bool(wall_from))
    assert (in_reach == (band[Surrounding.place] == Place.TAKEN)).all()
    assert_calm(app, band)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("size", [0.5, 2])
def test_attackers_close_round_a_target_that_walks(size, seed):
    app, target, band = siege(seed, size)
    app.world.get(target, Steering).max_speed = 0.8
    move_to(app.world, app.world.batch([target]), (85, 20))
    app.step(1000)
    filled = []
    for _ in range(10):
        app.step(15)
        filled.append((gaps(app, target, band) < REACH).sum())
    assert app.world.get(target, Position).x > 35
    assert np.mean(filled) >= 0.8 * places(size)


def test_those_who_wait_fill_the_places_of_the_fallen_and_all_stand_down_with_the_target():
    app, target, band = siege(0, 1)
    app.step(750)
    for _ in range(2):
        app.world.despawn(band.where(band[Surrounding.place] == Place.TAKEN).ids[::2])
        band = band.alive()
        app.step(300)
        assert (gaps(app, target, band) < REACH).sum() == places(1)
    app.world.despawn(target)
    app.step(3)
    assert (band[Surrounding.place] == Place.NONE).all() and (band[Steering.mode] == SteerMode.IDLE).all()


def door(width):
    costs = np.ones((24, 30))
    costs[:11, 18] = costs[11 + width :, 18] = np.inf
    return costs, (18.5, 11 + width / 2)


def passage():
    costs = np.ones((24, 30))
    costs[:11, 13:] = costs[14:, 13:] = np.inf
    return costs, (19, 12.5)


def corner(x, y):
    return np.ones((24, 20)), (20 - x, 24 - y)


def beset(costs, at, size):
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    target = app.world.spawn(Position(*at), Steering(size, mode=SteerMode.HOLD), Faction("red"))
    band = app.world.spawn_batch(30, Steering(RADIUS), Faction("blue"))
    band[Position.xy] = np.mgrid[:5, :6].reshape(2, -1).T * 1.3 + (5, 8.3)
    surround(app.world, band, target)
    return app, target, band


@pytest.mark.parametrize(
    ("where", "size", "least"),
    [
        (door(1), 0.5, 1),
        (door(2), 0.5, 2),
        (door(3), 1, 3),
        (passage(), 0.5, 2),
        (corner(0.5, 0.5), 0.5, 2),
        (corner(2.2, 1.9), 1, 4),
    ],
)
def test_where_walls_keep_attackers_from_some_places_they_take_the_rest_and_stand_still(where, size, least):
    app, target, band = beset(*where, size)
    app.step(660)
    taken = band[Surrounding.place] == Place.TAKEN
    assert taken.sum() >= least and (gaps(app, target, band)[taken] < REACH).all()
    assert (band[Surrounding.place][~taken] == Place.WAITING).all()
    assert_calm(app, band)


def test_long_after_all_stood_still_at_a_door_a_freed_place_and_the_far_side_are_taken():
    app, target, band = beset(*door(2), 0.5)
    app.step(600)
    app.world.despawn(band.where(band[Surrounding.place] == Place.TAKEN).ids[0])
    behind = app.world.spawn_batch(1, Position(27, 12), Steering(RADIUS), Faction("blue"))
    surround(app.world, behind, target)
    app.step(240)
    assert (band.alive()[Surrounding.place] == Place.TAKEN).sum() == 2
    assert behind[Surrounding.place][0] == Place.TAKEN


def test_a_brain_may_call_it_at_every_think():
    (once, _, _), (often, target, band) = siege(1, 1), siege(1, 1)
    for tick in range(200):
        once.step()
        often.step()
        surround(often.world, band.where(band.ids % 6 == tick % 6), target)
    assert once.checksum() == often.checksum()


@pytest.mark.parametrize(("starts", "winner"), [([(8, 10.5), (8, 10.5)], 0), ([(7, 10.5), (9, 10.5)], 1)])
def test_the_one_place_goes_to_the_nearer_and_then_to_the_lower_id(starts, winner):
    costs = np.ones((21, 21))
    costs[[9, 11], 12:] = costs[10, 13] = np.inf
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    target = app.world.spawn(Position(12.5, 10.5), Steering(0.45, mode=SteerMode.HOLD))
    rivals = app.world.spawn_batch(2, Steering(0.45))
    rivals[Position.xy] = starts
    rivals[Steering.max_speed] = 0
    surround(app.world, rivals, target, gap=0)
    app.step(3)
    assert (rivals[Surrounding.place] == Place.CLAIMED).tolist() == [winner == 0, winner == 1]


def test_bodies_of_two_sizes_share_a_ring_and_keep_clear_of_the_targets_guard():
    app, target, band = siege(2, 2, count=24)
    band.where(band.ids % 8 == 0)[Steering.radius] = 0.8
    x, y = app.world.get(target, Position).xy
    guard = app.world.spawn(Position(x - 2.6, y), Steering(mode=SteerMode.HOLD), Faction("red"))
    app.step(1000)
    placed = band.where(gaps(app, target, band) < REACH)
    assert placed[Steering.radius].sum() > 0.6 * RADIUS * places(2)
    assert_calm(app, app.world.batch([*band, guard]))


def test_weapons_reach_from_the_places_on_the_plane_and_orders_can_be_resumed():
    app = App()
    app.add_plugins(*default_plugins())
    world = app.world
    post, band = world.spawn(Position(6, 0), Health(300)), world.spawn_batch(2, Steering(), Weapon(reach=0.3))
    band[Position.y] = [0, 2]
    patrol(world, band, (0, 20))
    band[Weapon.target] = post
    surround(world, band, post)
    app.step(600)
    assert not world.exists(post)
    resume_orders(world, band)
    app.step(150)
    assert band[Position.y].min() > 6


def test_another_order_or_no_target_gives_the_place_up():
    app, _, band = siege(0, 1, count=2)
    app.step(450)
    move_to(app.world, band.where([True, False]), (5, 5))
    surround(app.world, band.where([False, True]), NO_ENTITY)
    app.step(3)
    assert (band[Surrounding.place] == Place.NONE).all() and (band[Steering.mode] != SteerMode.HOLD).all()
    with pytest.raises(InvalidValueError, match=r"Surround\.gap"):
        Surround(band.ids, 1, gap=math.nan)


def test_a_siege_survives_a_save():
    app, _, _ = siege(0, 1, wall_from=28)
    for _ in range(3):
        app.step(130)
        assert_survives_save(app, lambda: build(28), 20)
