import numpy as np
import pytest
from scipy.spatial import cKDTree

from rabble.components import Agility, Blend, Destination, Facing, Flee, Flock, Position, Steering, Travel
from rabble.systems.behaviours import flocking, looking, state
from rabble.systems.navigation import MoveTo

BIRD = Steering(radius=0.3, max_speed=4)


def block(side, corner, spacing=1.2):
    return np.mgrid[:side, :side].reshape(2, -1).T * spacing + corner


def order(units):
    """1 if all fly the same way, and about 0 if each has its own."""
    velocity = units[Steering.velocity]
    return np.hypot(*velocity.mean(axis=0)) / np.hypot(*velocity.T).mean()


def assert_at_rest(scene, units):
    angles, walk = units[Facing.angle], scene.record(units, 1)
    assert units[Flock.resting].all() and (walk == walk[0]).all() and (units[Facing.angle] == angles).all()


def test_copied_constants_agree():
    assert state.CRUMBS == looking.CRUMBS == flocking.CRUMBS


def test_the_three_rules_agree_with_brute_force(scene_of):
    scene, random = scene_of(), np.random.default_rng(0)
    units = scene.crowd(random.uniform(0, 20, (150, 2)), Flock(separation=0.5, cohesion=2), BIRD)
    units[Steering.velocity], units[Facing.angle] = random.uniform(-2, 2, (150, 2)), random.uniform(0, 6, 150)
    xy, velocity, angle = scene.at(units), units[Steering.velocity], units[Facing.angle]
    scene.app.step()
    for i, drift in enumerate(units[Flock.drift]):
        distances = np.hypot(*(xy - xy[i]).T)
        near = [j for j in distances.argsort()[1:11] if distances[j] < 4]
        offsets, closeness = xy[near] - xy[i], np.clip((1.2 - distances[near]) / 0.6, 0, 1)
        wish = flocking.CRUISE * 4 * np.array([np.cos(angle[i]), np.sin(angle[i])])
        wish -= flocking.SEPARATION * 0.5 * 4 * (closeness / distances[near]) @ offsets
        wish += flocking.ALIGNMENT * (velocity[near].mean(axis=0) - velocity[i])
        wish += flocking.COHESION * 2 * offsets.mean(axis=0)
        assert drift == pytest.approx(wish * min(4 / np.hypot(*wish), 1) / 7, abs=1e-4)


def test_with_no_leader_they_fall_into_one_heading(scene_of):
    scene = scene_of()
    units = scene.crowd(block(7, (0, 0)), Flock(), BIRD)
    units[Facing.angle] = np.random.default_rng(0).uniform(-1.8, 1.8, 49)
    scene.run(0.2)
    assert order(units) < 0.7
    scene.run(12)
    assert order(units) > 0.95 and np.ptp(scene.at(units), axis=0).max() < 20


def test_a_flock_keeps_its_gaps_beside_its_leader_then_rests_round_it(scene_of):
    scene = scene_of(tick_rate=12)
    leader = scene.world.spawn(Position(14, 6), Steering(max_speed=3))
    units = scene.crowd(block(11, (0, 0)), Flock(leader), BIRD)
    scene.app.send(MoveTo([leader], (80, 6)))
    scene.run(18)
    xy = scene.at(units)
    gaps = cKDTree(xy).query(xy, 2)[0][:, 1] - 0.6
    assert order(units) > 0.98 and 0.3 < np.median(gaps) < 0.8 and gaps.min() > 0
    assert np.hypot(*(xy - scene.at(leader)).T).max() < 16
    scene.run(16)
    assert_at_rest(scene, units)
    assert np.hypot(*(scene.at(units) - scene.at(leader)).T).max() < 10
    scene.app.send(MoveTo([leader], (80, 60)))
    scene.run(3)
    assert units[Steering.velocity][:, 1].mean() > 2


def maze(seed):
    costs, random = np.ones((30, 60)), np.random.default_rng(seed)
    costs[random.random(costs.shape) < 0.02] = np.inf
    costs[:, 18] = costs[:22, 28] = costs[:, 38] = costs[10, 8:14] = costs[10:20, 14] = np.inf
    costs[3:5, 17:20] = costs[14:17, 37:40] = costs[14, 3] = costs[8, 50] = 1
    return costs


@pytest.mark.parametrize(("seed", "extra"), [(0, ()), (2, (Agility(10, 6),))])
def test_nobody_is_lost_behind_walls_and_only_the_leader_travels(scene_of, seed, extra):
    scene = scene_of(maze(seed), tick_rate=12)
    leader = scene.world.spawn(Position(3.5, 14.5), Steering(radius=0.3, max_speed=4))
    units = scene.crowd(block(9, (5, 8)), Flock(leader), BIRD, *extra)
    scene.app.send(MoveTo([leader], (50.5, 8.5)))
    for _ in range(30):
        scene.run(4)
        if units[Flock.resting].all():
            break
    scene.run(3)
    assert_at_rest(scene, units)
    assert (scene.at(units)[:, 0] > 39).all() and (units[Destination.status] == Travel.IDLE).all()


def test_a_flock_too_big_for_the_room_still_comes_to_rest(scene_of):
    costs = np.ones((20, 30))
    costs[:8, 22:] = costs[12:, 22:] = np.inf
    scene = scene_of(costs, tick_rate=12)
    leader = scene.world.spawn(Position(16, 10), Steering(max_speed=3))
    units = scene.crowd(block(10, (2, 4)), Flock(leader), BIRD)
    scene.app.send(MoveTo([leader], (28, 10)))
    scene.run(35)
    assert_at_rest(scene, units)


def test_those_scared_from_their_rest_come_back(scene_of):
    scene = scene_of(tick_rate=12)
    units = scene.crowd(block(4, (1, 1)), Flock(scene.world.spawn(Position())), BIRD)
    scene.run(8)
    assert units[Flock.resting].all()
    scene.world.add(units, Flee((0, 0), range=15))
    scene.run(3)
    assert np.hypot(*scene.at(units).T).min() > 10
    scene.world.remove(units, Flee)
    scene.run(8)
    assert np.hypot(*scene.at(units).T).max() < 5


def test_two_flocks_cross_and_each_keeps_to_its_own(scene_of):
    scene, flocks = scene_of(tick_rate=12), []
    for start, goal in (((0, 0), (40, 1)), ((40, 0), (0, -1))):
        leader = scene.world.spawn(Position(*start), Steering(max_speed=3))
        flocks.append((goal, scene.crowd(block(6, start) - 3, Flock(leader), BIRD)))
        scene.app.send(MoveTo([leader], goal))
    scene.run(22)
    for goal, units in flocks:
        assert np.hypot(*(scene.at(units) - goal).T).max() < 7


def test_a_leader_may_be_moved_by_hand_be_a_member_and_die(scene_of):
    scene = scene_of(tick_rate=12)
    hand = scene.world.spawn(Position(8, 2))
    units = scene.crowd(block(4, (0, 0)), Flock(hand), BIRD)
    for _ in range(96):
        scene.world.get(hand, Position).x += 0.25
        scene.app.step()
    assert np.hypot(*(scene.at(units) - scene.at(hand)).T).max() < 7
    first = int(units.ids[0])
    units[Flock.leader] = first
    scene.app.send(MoveTo([first], (30, 30)))
    scene.run(20)
    assert np.hypot(*(scene.at(units) - (30, 30)).T).max() < 5 and not units[Blend.wish].any()
    scene.world.despawn(first)
    scene.run(3)
    assert np.hypot(*units.alive()[Steering.velocity].T).mean() > 2
    assert not len(scene.world.resource(state.Trails).leaders)
    scene.world.despawn(units.ids)
    scene.app.step()
