import math

import numpy as np
import pytest

from rabble.components import (
    BrainFSM,
    BTree,
    Facing,
    Faction,
    Flight,
    Health,
    Position,
    Projectile,
    Sprite,
    Steering,
    TokenHolder,
    TokenPool,
    Weapon,
)
from rabble.engine import NO_ENTITY, App, Grid
from rabble.systems.combat import Died, Hit, combat_plugin
from rabble.systems.perception import line_of_sight


def game(grid=None):
    app = App(grid)
    app.add_plugins(combat_plugin)
    return app, app.world


def hits_by_tick(app, ticks):
    found = {}
    for _ in range(ticks):
        app.step()
        if hits := app.world.events(Hit):
            found[app.world.tick - 1] = hits
    return found


def test_blows_land_after_the_windup_and_once_a_cooldown():
    app, world = game()
    victim = world.spawn(Position(0.4, 0), Health(100))
    attacker = world.spawn(Weapon(damage=7, cooldown=1.0, windup=0.2, target=victim))
    hits = hits_by_tick(app, 70)
    assert list(hits) == [6, 36, 66]
    assert hits[6] == [Hit(victim, attacker, 7.0, pytest.approx((0.4, 0)))]
    assert world.get(victim, Health) == Health(79, 100, last_hit_tick=66, last_attacker=attacker)


def test_three_blows_on_one_target_all_count():
    app, world = game()
    victim = world.spawn(Position(), Health(100))
    world.spawn_batch(3, Weapon(damage=10, windup=0, target=victim))
    app.step()
    assert world.get(victim, Health).current == 70


@pytest.mark.parametrize(("x", "lands"), [(1.99, True), (2.01, False)])
def test_reach_is_between_the_edges_of_the_bodies(x, lands):
    app, world = game()
    victim = world.spawn(Position(x, 0), Steering(radius=1.0), Health())
    attacker = world.spawn(Steering(radius=0.5), Weapon(reach=0.5, windup=0, target=victim))
    assert bool(hits_by_tick(app, 3)) == lands == world.get(attacker, Weapon).in_reach


@pytest.mark.parametrize(("x", "lands"), [(1.4, True), (1.6, False)])
def test_a_blow_under_way_follows_its_target_one_cell_further(x, lands):
    app, world = game()
    victim = world.spawn(Position(0.4, 0), Health())
    world.spawn(Weapon(reach=0.5, target=victim))
    app.step()
    world.get(victim, Position).x = x
    assert len(hits_by_tick(app, 60)) == lands


def test_a_change_of_target_wastes_the_blow():
    app, world = game()
    first, second = world.spawn_batch(2, Position(), Health())
    weapon = world.get(world.spawn(Weapon(cooldown=1, windup=0.2, target=first)), Weapon)
    app.step()
    weapon.target = second
    assert {tick: hits[0].target for tick, hits in hits_by_tick(app, 40).items()} == {36: second}


def test_two_units_can_kill_each_other():
    app, world = game()
    pair = world.spawn_batch(2, Health(5), Weapon(windup=0), Position(2, 3))
    world.add(1, Faction("elves"))
    pair[Weapon.target] = [2, 1]
    app.step()
    assert world.events(Died) == [Died(1, (2, 3), "elves", 2), Died(2, (2, 3), "", 1)]
    assert not pair.alive()


def test_any_loss_of_health_kills_and_the_target_is_then_dropped():
    app, world = game()
    victim = world.spawn(Position(9, 9), Health(5))
    weapon = world.get(world.spawn(Weapon(target=victim)), Weapon)
    world.get(victim, Health).current = 0
    app.step()
    assert world.events(Died) == [Died(victim, (9, 9), "", NO_ENTITY)]
    app.step()
    assert weapon.target == NO_ENTITY


def test_a_standing_unit_turns_to_its_target_and_a_walking_one_only_aims():
    app, world = game()
    victim = world.spawn(Position(0, 3), Health(1e9))
    units = world.spawn_batch(2, Steering(turn_rate=3), Weapon(reach=5, target=victim))
    units[Steering.velocity] = [(0, 0), (2, 0)]
    app.step()
    assert units[Facing.angle].tolist() == pytest.approx([0.1, 0])
    app.step(30)
    assert units[Facing.angle].tolist() == pytest.approx([math.pi / 2, 0])
    assert units[Weapon.aim].tolist() == pytest.approx([math.pi / 2] * 2)


def archery(grid=None, speed=15):
    app, world = game(grid)
    victim = world.spawn(Position(10.5, 0.5), Health(100))
    bow = Weapon(
        reach=20, windup=0, cooldown=100, projectile_speed=speed, projectile_image="arrow", target=victim
    )
    return app, world, victim, world.spawn(Position(0.5, 0.5), bow)


def test_an_arrow_takes_its_time_and_outlives_its_archer():
    app, world, victim, archer = archery()
    app.step()
    assert world.query(Projectile)[Sprite.image].tolist() == ["arrow"]
    world.despawn(archer)
    assert hits_by_tick(app, 40) == {20: [Hit(victim, archer, 10.0, (10.5, 0.5))]}
    assert not world.query(Projectile)


def test_an_arrow_follows_its_target():
    app, world, victim, _ = archery()
    app.step(5)
    world.get(victim, Position).y = 9
    app.step(60)
    assert world.get(victim, Health).current == 90


def test_an_arrow_whose_target_is_gone_flies_on_and_falls():
    app, world, victim, _ = archery()
    app.step(5)
    world.despawn(victim)
    app.step(5)
    assert world.query(Projectile)[Position.x].tolist() == pytest.approx([5.0])
    assert not hits_by_tick(app, 20)
    assert not world.query(Projectile)


@pytest.mark.parametrize("speed", [15, 1000])
def test_walls_stop_shots_and_arrows_in_flight(speed):
    app, world, _, archer = archery(Grid(np.ones((1, 12))), speed)
    app.step()
    world.grid.set((6, 0), math.inf)
    assert not hits_by_tick(app, 40)
    assert not world.query(Projectile)
    assert not world.get(archer, Weapon).in_reach


@pytest.mark.parametrize("speed", [0, 2, 15, 1000])
@pytest.mark.parametrize("walls", [[0], [10], [0, 10], [0, 1], [9, 10]])
def test_only_the_cells_of_attacker_and_target_do_not_block(speed, walls):
    app, world, victim, _ = archery(Grid(np.ones((1, 12))), speed)
    world.grid.set([(x, 0) for x in walls], math.inf)
    app.step(160)
    assert world.get(victim, Health).current == (100 if {1, 9} & set(walls) else 90)


@pytest.mark.parametrize("speed", [2, 15, 1000])
def test_an_arrow_in_flight_stops_at_the_wall_before_a_tower(speed):
    app, world, _, _ = archery(Grid(np.ones((1, 12))), speed)
    app.step()
    world.grid.set([(9, 0), (10, 0)], math.inf)
    assert not hits_by_tick(app, 160)
    assert not world.query(Projectile)


def siege(xs, size, lease=math.inf):
    app, world = game()
    victim = world.spawn(Position(), Health(1e9), TokenPool(size))
    units = world.spawn_batch(len(xs), TokenHolder(lease), Weapon(reach=10, windup=0, target=victim))
    units[Position.x] = xs
    return app, world, units


def holding(units):
    return (units.alive()[TokenHolder.held_for] != NO_ENTITY).tolist()


def test_tokens_go_to_the_nearest_and_then_the_lowest_id():
    app, _, units = siege([3, 2, 1, 2], size=2)
    hits = hits_by_tick(app, 100)
    assert holding(units) == [False, True, True, False]
    assert {hit.attacker for each in hits.values() for hit in each} == set(units.ids[1:3])


@pytest.mark.parametrize(("lease", "expected"), [(math.inf, [True, False]), (0.5, [False, True])])
def test_a_holder_keeps_its_token_for_its_lease(lease, expected):
    app, _, units = siege([2, 3], size=1, lease=lease)
    app.step()
    units[Position.x] = [2, 1]
    app.step(14)
    assert holding(units) == [True, False]
    app.step()
    assert holding(units) == expected


@pytest.mark.parametrize(
    "end",
    [
        lambda world: world.despawn(2),
        lambda world: world.remove(2, BrainFSM),
        lambda world: world.remove(2, BTree),
        lambda world: world.remove(2, Weapon),
        lambda world: setattr(world.get(2, Weapon), "target", NO_ENTITY),
    ],
)
def test_a_token_is_freed_however_its_holder_stops(end):
    app, world, _ = siege([1, 2], size=1)
    world.add(2, BrainFSM("m"), BTree("t"))
    app.step()
    end(world)
    app.step()
    assert world.get(3, TokenHolder).held_for == 1


def test_a_target_without_a_pool_has_tokens_for_all():
    app, world, units = siege([1] * 9, size=0)
    app.step()
    assert not any(holding(units))
    world.remove(1, TokenPool)
    app.step()
    assert len(world.events(Hit)) == 9


def test_a_walled_off_rival_never_takes_the_token():
    app, world = game(Grid([[1, math.inf, 1, 1, 1, 1, 1]]))
    victim = world.spawn(Position(2.5, 0.5), Health(1000), TokenPool(1))
    units = world.spawn_batch(2, Position(0, 0.5), Weapon(reach=8, target=victim), TokenHolder())
    units[Position.x] = [0.5, 6.5]
    for _ in range(150):
        app.step()
        assert holding(units) == [False, True]
    assert world.get(victim, Health).current == 950


def test_those_in_reach_take_turns():
    app, _, _ = siege([3, 1, 2, 11], size=1, lease=1)
    assert [hit.attacker for each in hits_by_tick(app, 180).values() for hit in each] == [3, 4, 2] * 2


@pytest.mark.parametrize("lease", [math.inf, 0.1])
def test_in_a_random_brawl_grants_match_brute_force(lease):
    rng = np.random.default_rng(5)
    costs = np.ones((5, 5))
    costs[1:4, 2] = math.inf
    ground = np.argwhere(costs.T == 1) + 0.5
    app, world = game(Grid(costs))
    units = world.spawn_batch(
        60, Health(1e9), TokenPool(), TokenHolder(lease), Weapon(cooldown=0.2, windup=0.15), Steering(0.25)
    )
    units[TokenPool.size] = rng.integers(4, size=60)
    units[Weapon.reach] = reach = rng.choice([0.5, 2, 50], 60)
    since, last_held = np.zeros(60), np.full(60, -1)
    for tick in range(80):
        units[Position.xy] = xy = rng.choice(ground, 60)
        wanted = np.where(rng.random(60) < 0.2, rng.integers(9, size=60), units[Weapon.target])
        units[Weapon.target] = wanted = np.where(wanted == units.ids, NO_ENTITY, wanted)
        lasts = (tick - since < lease * 30 - 0.5) | (units[Weapon.striking] == wanted)
        keeps = (units[TokenHolder.held_for] == wanted) & lasts
        distance = np.sqrt(((xy - xy[wanted - 1]) ** 2).sum(axis=1))
        in_reach = (distance - 0.5 <= reach) & line_of_sight(world.grid, xy, xy[wanted - 1])
        order = np.lexsort((distance, np.where(in_reach, last_held, np.inf), ~keeps))
        expected = np.zeros(60, int)
        for target in range(1, 9):
            expected[order[wanted[order] == target][: world.get(target, TokenPool).size]] = target
        since[(expected > 0) & ~keeps] = last_held[expected > 0] = tick
        app.step()
        assert units[TokenHolder.held_for].tolist() == expected.tolist()
        assert all(expected[hit.attacker - 1] == hit.target for hit in world.events(Hit))
    assert (units[Health.current] < 1e9).any()


def test_a_weapon_turns_a_tower_but_not_a_craft():
    app = App()
    app.add_plugins(combat_plugin)
    victim = app.world.spawn(Position(0, 3), Health(100))
    armed = app.world.spawn_batch(2, Weapon(reach=5, target=victim))
    app.world.add(armed.ids[1], Flight())
    app.step(15)
    assert armed[Facing.angle].tolist() == [pytest.approx(np.pi / 2), 0]
    assert app.world.get(victim, Health).current == 80
