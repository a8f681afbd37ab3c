"""Formations, and the bodies that will not make way for them."""

import numpy as np
import pytest
import shapely
from scipy import ndimage
from scipy.spatial.distance import cdist, pdist

from rabble.components import (
    Destination,
    Faction,
    Formation,
    InFormation,
    OrderQueue,
    Position,
    Steering,
    SteerMode,
    Travel,
)
from rabble.engine.testing import assert_survives_save
from rabble.systems.formations import MoveInFormation
from rabble.systems.formations.barriers import touching
from rabble.systems.formations.ground import discs_of, with_bodies
from rabble.systems.orders import MoveVia, orders_plugin

DOOR = [(20.5, 9.5), (20.5, 10.5)]


def doors(*tops):
    costs = np.ones((26, 40))
    costs[:, 20] = np.inf
    for top in tops:
        costs[top : top + 2, 20] = 1
    return costs


def post(p, points, kind="holders"):
    p.world.add(p.units, Faction("ours"))
    mode, side = {"holders": (SteerMode.HOLD, "ours"), "enemies": (SteerMode.IDLE, "theirs")}[kind]
    bodies = p.world.spawn_batch(len(points), Steering(mode=mode), Faction(side))
    bodies[Position.xy] = points
    return bodies


def finish_apart(p, seconds):
    everyone, gaps = p.world.query(Steering), []
    p.finish(seconds, lambda: gaps.append(pdist(everyone[Position.xy]).min()))
    assert min(gaps) > 0.75


@pytest.mark.parametrize(("kind", "shape"), [("holders", "box"), ("enemies", "wedge"), ("holders", "column")])
def test_it_takes_the_other_door(parade, kind, shape):
    p = parade(doors(9, 20), 16, (7, 10), max_speed=4)
    post(p, DOOR, kind)
    p.order((32, 10), shape, facing=0)
    finish_apart(p, 22)
    p.assert_stands(0)
    assert p.xy.mean(axis=0) == pytest.approx((32, 10), abs=0.1)


def test_with_no_other_door_it_waits_calmly_until_they_leave(parade):
    p = parade(doors(9), 16, (7, 10), max_speed=4)
    guards = post(p, DOOR)
    p.order((32, 10), facing=0)
    p.app.step(210)
    p.assert_stands(status=Travel.MOVING)
    assert 17 < p.xy[:, 0].max() < 20 and pdist(p.xy).min() > 1
    assert p.world.query(Formation)[Formation.status].tolist() == [Travel.MOVING]
    p.world.despawn(guards)
    finish_apart(p, 15)
    p.assert_stands(0)
    assert p.xy.mean(axis=0) == pytest.approx((32, 10), abs=0.1)


def test_waiting_at_a_door_is_not_reaching_a_waypoint(parade):
    p = parade(doors(9), 9, (12, 10), max_speed=4)
    post(p, DOOR)
    p.app.require(orders_plugin)
    p.app.send(MoveVia(p.units.ids, [(32, 10), (5, 20)], shape="box"))
    p.app.step(450)
    assert (p.units[OrderQueue.point] == (32, 10)).all()


@pytest.mark.parametrize("tops", [(9, 20), (9,)])
def test_those_whom_a_guard_cuts_off_go_round_or_wait(parade, tops):
    p = parade(doors(*tops), 16, (28, 10), max_speed=4)
    p.world.batch(p.units.ids[:4])[Position.xy] = [(18, 9), (18, 11), (16, 9), (16, 11)]
    guards = post(p, DOOR)
    p.order((33, 10), facing=0)
    if len(tops) == 1:
        p.app.step(240)
        before = p.xy
        p.app.step(60)
        assert (p.xy == before).all()
        assert p.units[Destination.status].tolist() == [Travel.MOVING] * 4 + [Travel.ARRIVED] * 12
        p.world.despawn(guards)
    finish_apart(p, 18)
    p.assert_stands(0)


@pytest.mark.parametrize("grid", [True, False])
@pytest.mark.parametrize(
    ("kind", "side", "gap"), [("holders", 1, 1), ("enemies", 3, 1.1), ("holders", 7, 1.4)]
)
def test_it_forms_up_beside_those_who_stand_on_its_places(parade, grid, kind, side, gap):
    p = parade(np.ones((30, 44)) if grid else None, 16, (6, 15), max_speed=4)
    spots = (np.mgrid[:side, :side].reshape(2, -1).T - (side - 1) / 2) * gap + (30, 15)
    bodies = post(p, spots, kind)
    p.order((30, 15), facing=0)
    finish_apart(p, 12)
    p.assert_stands(0)
    assert 1 < cdist(p.xy, spots).min() < 3 and np.abs(bodies[Position.xy] - spots).max() < 0.05


def test_two_that_are_sent_to_one_place_make_room(parade):
    p = parade(np.ones((30, 44)), 12, (6, 8), max_speed=4)
    p.app.send(MoveInFormation(p.crowd(12, (6, 22), max_speed=4).ids, (30, 15), facing=0))
    p.order((30, 15), facing=0)
    p.units = p.world.query(Steering)
    finish_apart(p, 14)
    p.assert_stands(0)
    assert pdist(p.units[InFormation.place]).min() > 1


def test_waiting_and_going_round_survive_a_save(parade):
    p = parade(doors(9), 9, (14, 10), max_speed=6)
    post(p, DOOR)
    p.world.get(p.units.ids[0], Position).xy = (23, 10)
    p.order((32, 10))
    p.app.step(45)
    assert p.world.query(Formation)[Formation.waiting].all()

    def play(app):
        if app.world.tick == 80:
            app.world.grid.set([(20, 3), (20, 4)], 1)

    assert_survives_save(p.app, p.build, 110, play=play)


@pytest.mark.parametrize("seed", range(20))
def test_the_cells_show_no_way_through_bodies_that_a_unit_would_not_find(seed):
    rng = np.random.default_rng(seed)
    centres = np.column_stack((rng.uniform(5.4, 6.6, 7), np.arange(7) * 1.6 + rng.uniform(1, 1.4, 7)))
    discs = discs_of(centres, np.full(7, 0.5))
    room = shapely.box(0.5, 0.5, 11.5, 11.5) - shapely.union_all(
        shapely.buffer(shapely.points(centres), 0.985)
    )
    passable = any(part.bounds[0] < 1 and part.bounds[2] > 11 for part in shapely.get_parts(room))
    regions, _ = ndimage.label(~with_bodies(np.zeros((12, 12), bool), discs, 0.5))
    assert passable or regions[6, 0] != regions[6, 11]
    points = rng.uniform(0, 12, (50, 2))
    assert (touching(points, 0.4, discs) == (cdist(points, centres) < 0.899).any(axis=1)).all()


def test_a_member_that_is_wedged_near_its_place_makes_do(parade):
    p = parade(None, 4, (10, 10), max_speed=4)
    p.world.get(p.units.ids[0], Position).xy = (15, 10)
    angles = np.arange(5) * np.pi * 2 / 5
    post(p, 1.1 * np.column_stack((np.cos(angles), np.sin(angles))) + (15, 10))
    p.order((9, 10), facing=0)
    p.finish(20)
    p.assert_stands()


def test_a_member_backs_out_of_a_notch(parade):
    p = parade(None, 6, (44, 33), max_speed=4, radius=0.4)
    p.world.get(p.units.ids[0], Position).xy = (35.9, 20)
    post(p, [(36, 19), (37, 20), (36, 21), (38, 21)])
    p.order((44, 33), facing=0)
    p.finish(15)
    p.assert_stands(0)
    assert p.xy[:, 1].min() > 30
