"""How formations move."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from rabble.components import (
    Agility,
    Destination,
    Facing,
    Formation,
    InFormation,
    Position,
    Steering,
    SteerMode,
    Travel,
)
from rabble.systems.formations import MoveInFormation
from rabble.systems.navigation import Movement, MoveTo, add_movements
from rabble.systems.navigation.mesh import NavMesh


def gate(width, thickness=2):
    costs = np.ones((30, 60))
    costs[:, 28 : 28 + thickness] = np.inf
    costs[14 : 14 + width] = 1
    return costs


def lengths(points):
    """What no turn or shift changes, nor any swapping of slots."""
    return np.sort(pdist(points))


@pytest.mark.parametrize("degrees", [45, -90, 135, 180])
@pytest.mark.parametrize("shape", ["line", "column", "wedge", "box"])
def test_a_formation_is_back_in_its_slots_5_s_after_a_turn(parade, shape, degrees):
    p = parade(count=15, seed=abs(degrees))
    p.order((200, 10), shape)
    p.app.step(210)
    drawn_up, angle = lengths(p.xy), math.radians(degrees)
    p.order(p.xy.mean(axis=0) + 200 * np.array((math.cos(angle), math.sin(angle))), shape)
    p.app.step(149)
    assert p.lag() < 0.25
    if shape != "column":  # which is still bent, as it turns where its head is
        assert np.abs(lengths(p.xy) - drawn_up).max() < 0.3


def test_an_about_turn_is_made_on_the_spot(parade):
    p = parade()
    p.order((10, 10), "line", facing=0)
    p.finish(15)
    before = p.xy
    p.order((-30, 10), "line")
    p.app.step(60)
    assert np.abs(p.xy - before - (-4, 0)).max() < 0.4


def test_a_line_wheels_whole_and_ends_as_ordered(parade):
    p = parade()
    p.order((10, 10), "line", facing=0)
    p.finish(15)
    drawn_up, errors = pdist(p.xy), []
    p.order((10, 30), "line", facing=math.pi)
    p.finish(40, lambda: errors.append(np.abs(pdist(p.xy) - drawn_up).max()))
    assert max(errors) < 0.4
    p.assert_stands(math.pi)
    assert np.abs(p.xy[:, 0] - 10).max() < 0.05


def test_it_keeps_the_pace_of_its_slowest(parade):
    p = parade(max_speed=5)
    p.world.get(p.units.ids[3], Steering).max_speed = 1.5
    p.order((200, 10))
    p.app.step(240)
    before = p.xy
    p.app.step(60)
    assert np.abs(p.xy - before - (3, 0)).max() < 0.15


def test_it_waits_for_a_straggler_but_not_for_the_stunned(parade):
    p = parade()
    p.order((200, 10))
    p.app.step(150)
    late, stunned = p.units.ids[p.xy[:, 0].argsort()[:2]]
    p.world.get(late, Position).x -= 6
    p.app.step(360)
    assert p.lag() < 0.3
    p.world.get(stunned, Steering).max_speed = 0
    before = np.median(p.xy[:, 0])
    p.app.step(150)
    assert np.median(p.xy[:, 0]) - before > 8.5


@pytest.mark.parametrize(("shape", "width"), [("line", 1), ("box", 2), ("wedge", 3)])
def test_it_narrows_at_a_gate_and_forms_again(parade, shape, width):
    p = parade(gate(width), 21, (10, 15), max_speed=4, radius=0.4)
    p.order((54, 15), shape, facing=0)
    drawn_up, gaps, errors = lengths(p.units[InFormation.place]), [], []

    def watch():
        gaps.append(pdist(p.xy).min())
        if p.xy[:, 0].min() > 42:
            errors.append(np.abs(lengths(p.xy) - drawn_up).max())

    p.finish(35, watch)
    assert min(gaps) > 0.6 and len(errors) > 5 and max(errors) < 1
    p.assert_stands(0)


@pytest.mark.parametrize("shape", ["line", "box"])
def test_nobody_twitches_or_spins_in_a_gate(parade, shape):
    p = parade(gate(4, 3), 25, (18, 16))
    p.order((42, 16), shape, facing=0)
    p.app.step(120)
    angles = []
    for _ in range(750):
        p.app.step()
        angles.append(np.array(p.units[Facing.angle]))
    turns = np.diff(np.unwrap(angles, axis=0), axis=0)
    reversals = (turns[1:] * turns[:-1] < 0) & (np.minimum(abs(turns[1:]), abs(turns[:-1])) > 0.02)
    assert p.xy[:, 0].min() > 31 and reversals.sum(axis=0).max() <= 5
    assert np.abs(turns.cumsum(axis=0)).max() < math.tau


def test_it_walks_round_trees_without_narrowing(parade):
    costs = np.ones((30, 60))
    costs[[10, 15, 16, 20], [25, 28, 28, 31]] = np.inf
    p = parade(costs, 12, (8, 15), max_speed=4)
    p.order((50, 15), "line", facing=0)
    p.app.step(90)
    widths = []
    p.finish(20, lambda: widths.append(np.ptp(p.xy[:, 1])))
    assert min(widths) > 14
    p.assert_stands(0)


def test_a_member_behind_a_wall_finds_its_own_way(parade):
    costs = np.ones((30, 60))
    costs[20, :25] = np.inf
    p = parade(costs, 9, (10, 14), max_speed=4)
    p.world.get(p.units.ids[0], Position).xy = (8, 23)
    p.order((50, 14))
    p.finish(30)
    p.assert_stands()


def test_it_stops_at_a_shut_gate_and_goes_on_when_that_opens(parade):
    p = parade(gate(3), 9, (10, 15), max_speed=4)
    p.order((50, 15))
    p.app.step(30)
    p.world.grid.set([(28, y) for y in (14, 15, 16)], np.inf)
    p.finish(20)
    p.assert_stands(status=Travel.BLOCKED)
    assert 25 < p.xy[:, 0].max() < 28
    p.world.grid.set([(28, y) for y in (3, 4, 5)] + [(29, y) for y in (3, 4, 5)], 1)
    p.app.step(40)
    p.finish(40)
    p.assert_stands()
    assert p.xy.mean(axis=0) == pytest.approx((50, 15), abs=0.1)


def test_a_point_outside_the_grid_leaves_all_blocked_whatever_is_built(parade):
    p = parade(np.ones((20, 20)), 9, max_speed=9)
    p.order((-1000, 5))
    p.finish(10)
    p.world.grid.set([(15, 15)], np.inf)
    p.app.send(MoveTo([p.world.spawn(Position(18, 2), Steering())], (18, 18)))
    p.assert_stands(status=Travel.BLOCKED)
    assert p.xy[:, 0].min() < 1.5


def test_one_that_is_cut_off_holds_nobody_up_and_follows_when_it_can(parade):
    costs = np.ones((30, 60))
    costs[25] = np.inf
    p = parade(costs, 12, (8, 5), max_speed=4)
    p.world.get(p.units.ids[0], Position).xy = (8, 28)
    p.order((50, 5))
    assert p.finish(30) < 16
    assert p.units[Destination.status].tolist() == [Travel.BLOCKED] + [Travel.ARRIVED] * 11
    p.world.grid.set([(45, 25)], 1)
    p.app.step(10)
    p.finish(30)
    p.assert_stands()


def test_each_class_keeps_to_its_own_ground(parade):
    p = parade(gate(4), 9, (10, 6), max_speed=4)
    p.world.grid.set([(x, y) for x in (28, 29) for y in range(12)], 1, terrain="ford")
    add_movements(p.app, Movement("cart", terrain={"ford": np.inf}))
    cart = p.units.ids[0]
    p.world.get(cart, Steering).movement = "cart"
    p.order((50, 6))
    lowest = []
    p.finish(40, lambda: lowest.append(p.xy[:, 1].copy()))
    assert np.max(lowest, axis=0)[0] > 14 and np.max(lowest, axis=0)[1:].max() < 12
    p.assert_stands()


def test_units_on_a_mesh_form_up_at_the_end(parade):
    p = parade(count=9, at=(5, 5), max_speed=4)
    mesh = NavMesh.from_polygons([[(0, 0), (30, 0), (30, 30), (20, 30), (20, 10), (0, 10)]], radius=0.5)
    add_movements(p.app, Movement("foot", follows=mesh))
    p.units[Steering.movement] = "foot"
    p.order((25, 24), facing=1)
    p.finish(30)
    p.assert_stands(1)


def test_members_make_way_and_step_back_unless_they_hold(parade):
    p = parade(count=16)
    p.order((10, 10), facing=0)
    p.finish(15)
    before, moved = p.xy, 0
    runner = p.world.spawn(Position(2, 10), Steering(radius=0.8))
    p.app.send(MoveTo([runner], (20, 10)))
    for _ in range(40):
        p.app.step(10)
        moved = max(moved, np.abs(p.xy - before).max())
        assert (p.units[Destination.status] == Travel.ARRIVED).all()
    assert moved > 0.2
    p.assert_stands(0)
    p.units[Steering.mode] = SteerMode.HOLD
    p.world.despawn(p.units.ids[:5])
    before = p.xy
    p.app.step(60)
    assert (p.xy == before).all() and (p.members[Steering.mode] == SteerMode.HOLD).all()


@pytest.mark.parametrize(
    "limits", [{"acceleration": 2}, {"acceleration": 3, "turn_rate": 1.5}, {"turn_radius": 2}]
)
def test_those_that_brake_or_turn_badly_come_to_rest_too(parade, limits):
    p = parade(count=9)
    p.world.add(p.units, Agility(**limits))
    p.order((30, 14), facing=1, spacing=2.5)
    p.finish(30)
    p.app.step(150)
    assert not p.units[Steering.velocity].any()
    assert np.hypot(*(p.units[InFormation.place] - p.xy).T).max() < 0.5 + 2 * limits.get("turn_radius", 0)


@pytest.mark.parametrize("point", [(10, 10), (10.5, 10), (25, 3)])
def test_one_unit_is_a_formation_too(parade, point):
    p = parade(np.ones((20, 30)), 1)
    p.order(point, "wedge", facing=2)
    p.finish(15)
    p.assert_stands(2)
    assert p.xy[0] == pytest.approx(point, abs=0.03)


def test_a_hundred_groups_are_planned_in_turn_and_all_arrive(parade):
    p = parade(count=1, at=(-50, 0))
    for index in range(100):
        at = np.array((index % 10, index // 10)) * 20
        p.app.send(MoveInFormation(p.crowd(5, at, max_speed=4).ids, at + np.array((8, 3))))
    p.app.step()
    groups = p.world.query(Formation)
    assert len(groups) == 100 and 0 < groups[Formation.formed].sum() < 20
    p.app.step(200)
    assert (groups[Formation.status] == Travel.ARRIVED).all()


def test_two_thousand_form_a_box(parade):
    p = parade(count=2000, max_speed=6)
    p.order((50, 20), facing=0.3)
    p.finish(25)
    p.assert_stands(0.3)
