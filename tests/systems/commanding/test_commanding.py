from math import inf, nan

import numpy as np
import pytest

from rabble.components import (
    BrainFSM,
    Faction,
    Footprint,
    Health,
    Job,
    Labourer,
    OrderQueue,
    Position,
    Sight,
    Steering,
    Think,
    TokenHolder,
    TokenPool,
    Weapon,
)
from rabble.engine import App, Grid, InvalidValueError
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.commanding import (
    FIGHTER,
    TOWER,
    AttackMove,
    AttackTarget,
    Escort,
    Halt,
    HoldGround,
    Move,
    Order,
    PatrolTo,
    commanding_plugin,
    on_new_order,
)
from rabble.systems.fog import fog_plugin
from rabble.systems.navigation import Movement, MoveTo, add_movements
from rabble.systems.rules import add_rules, spawn

BOW = {"reach": 5, "projectile_speed": 15}


def build(*plugins):
    app = App(Grid(np.ones((24, 48)), terrain={"water": np.mgrid[:24, :48][0] >= 18}), tick_rate=10)
    app.add_plugins(*default_plugins(), commanding_plugin, *plugins)
    add_movements(app, Movement("foot", terrain={"water": inf}))
    return app


@pytest.fixture
def app():
    with build() as made:
        yield made


def fighters(world, count=1, at=(4, 10), *more, side="blue", **weapon):
    body = Steering(radius=0.4, max_speed=5, movement="foot"), Health(100), Sight(range=7, memory=1)
    mind = BrainFSM(FIGHTER.name), Think(0.2), Faction(side)
    units = world.spawn_batch(count, Weapon(**{"damage": 20, "cooldown": 0.5} | weapon), *body, *mind, *more)
    units[Position.xy] = np.add(at, np.mgrid[:5, :4].reshape(2, -1).T[:count])
    return units


def dummy(world, x, y, health=60, *more):
    return world.spawn(Position(x, y), Health(health), Faction("red"), *more)


def health(world, *ids):
    return world.gather(Health.current, ids, default=0).tolist()


@pytest.mark.parametrize("weapon", [{}, BOW], ids=["melee", "ranged"])
@pytest.mark.parametrize(("command", "left"), [(Move, [60, 60]), (AttackMove, [0, 0])])
def test_only_an_attack_move_fights_on_the_way(app, weapon, command, left):
    world = app.world
    units = fighters(world, 2, **weapon)
    enemies = dummy(world, 14, 13), dummy(world, 24, 6, 60, Footprint(3, 3))
    app.send(command(units.ids, (42, 10)))
    app.step(130)
    assert health(world, *enemies) == left
    assert units[Position.x].min() > 39 and set(units[BrainFSM.state]) == {"guard"}


def test_a_holder_fights_only_what_is_in_reach_and_a_guard_gives_chase(app):
    world = app.world
    archer, near, far = fighters(world, **BOW), dummy(world, 8, 10), dummy(world, 4, 16.5)
    app.send(HoldGround(archer.ids))
    app.step(50)
    assert health(world, near, far) == [0, 60] and archer[Position.xy].tolist() == [[4, 10]]
    app.send(Halt(archer.ids))
    app.step(40)
    assert not world.exists(far)


def test_targets_are_attacked_in_the_order_queued_and_others_are_left(app):
    world = app.world
    units = fighters(world, 3)
    bystander, first = dummy(world, 12, 8), dummy(world, 26, 10, 200, Footprint(3, 3))
    second = dummy(world, 38, 4, 200)
    app.send(AttackTarget(units.ids, first))
    app.send(AttackTarget(units.ids, second, queue=True))
    app.send(Move(units.ids, (44, 15), queue=True))
    while world.exists(first) and world.tick < 100:
        assert health(world, second) == [200]
        app.step()
    app.step(100)
    assert health(world, bystander, first, second) == [60, 0, 0]
    assert np.abs(units[Position.xy] - (44, 15)).max() < 3


def test_a_hunter_does_not_see_through_fog():
    with build(fog_plugin) as app:
        world = app.world
        hunter, quarry = fighters(world), dummy(world, 10, 10)
        app.send(AttackTarget(hunter.ids, quarry))
        app.step(3)
        world.get(quarry, Position).xy = 40, 3
        app.step(60)
        assert hunter[OrderQueue.tag] == Order.GUARD and np.abs(hunter[Position.xy] - (10, 10)).max() < 1.5


@pytest.mark.parametrize("weapon", [{}, BOW], ids=["melee", "ranged"])
def test_a_building_is_left_for_what_can_fight_back(app, weapon):
    world = app.world
    fighters(world, **weapon)
    farm = dummy(world, 7, 10, 1000, Footprint(2, 2))
    app.step(20)
    tower, (before,) = dummy(world, 4, 5, 100, Footprint(2, 2), Weapon()), health(world, farm)
    app.step(20)
    assert 960 >= before >= health(world, farm)[0] >= before - 20 and health(world, tower) < [100]
    app.step(50)
    assert not world.exists(tower) and health(world, farm) < [before - 20]


def test_an_attack_move_is_not_held_by_an_enemy_out_at_sea(app):
    world = app.world
    units = fighters(world, 3, (4, 14))
    dummy(world, 16, 21.5)
    app.send(AttackMove(units.ids, (44, 15)))
    app.step(170)
    assert units[Position.x].min() > 40


@pytest.mark.parametrize("off_shore", [1.7, 3])
def test_a_boat_does_not_hide_a_harbour(app, off_shore):
    world = app.world
    fighters(world, 1, (14, 16))
    harbour, _ = dummy(world, 18, 17, 100, Footprint(2, 2)), dummy(world, 15, 18 + off_shore)
    app.step(100)
    assert not world.exists(harbour)


def test_an_enemy_behind_a_hedge_does_not_keep_drawing_it_back(app):
    world = app.world
    world.spawn(Position(26, 5.5), Footprint(44, 1))  # the way round is behind them
    unit, _ = fighters(world, 1, (10, 10)), dummy(world, 24, 4)
    app.send(AttackMove(unit.ids, (44, 10)))
    app.step(130)
    assert unit[Position.x] > 42


def test_a_mob_takes_turns_by_tokens(app):
    world = app.world
    mob, giant = fighters(world, 6, (4, 10), TokenHolder(lease=0.5)), dummy(world, 9, 11, 1500, TokenPool(2))
    world.add(giant, Steering(radius=1, max_speed=0))
    for _ in range(60):
        app.step()
        assert np.count_nonzero(mob[Weapon.striking]) <= 2
    assert np.count_nonzero(mob[Weapon.last_attack_tick] > 0) >= 4


def test_a_tower_shoots_the_nearest_unless_it_is_aimed(app):
    world = app.world
    parts = Footprint(2, 2), Weapon(damage=20, cooldown=0.5, **BOW), Sight(range=7), BrainFSM(TOWER.name)
    tower = world.spawn(Position(10, 10), Faction("blue"), *parts)
    near, far = dummy(world, 13, 10, 500), dummy(world, 10, 15.8, 60)
    app.step(12)
    assert health(world, near) < [500] and health(world, far) == [60]
    app.send(AttackTarget([tower], far))
    app.step(30)
    assert not world.exists(far) and world.get(tower, Weapon).target == near


def test_the_unarmed_and_brainless_obey_and_hooks_hear_of_it(app):
    world, heard = app.world, []
    on_new_order(app, lambda world, units: heard.append(units.ids.tolist()))
    cart, mule = (world.spawn(Position(4, y), Steering(max_speed=5)) for y in (5, 8))
    app.send(PatrolTo([cart, 999], (20, 5)))
    app.send(Escort([mule], cart))
    app.send(AttackTarget([mule], dummy(world, 4, 15)))
    app.step(34)
    assert world.gather(Position.x, [cart, mule]).min() > 15 and heard == [[cart], [mule]]
    app.step(25)
    assert world.get(cart, Position).x < 10


def test_a_worker_with_a_job_is_left_alone_and_an_idle_one_gives_no_chase(app):
    world = app.world
    workers, enemy = fighters(world, 2, (4, 10), Labourer()), dummy(world, 9, 10)
    workers[Labourer.job] = [Job.GATHER, Job.NONE]
    app.step(20)
    assert workers[BrainFSM.state].tolist() == ["work", "guard"] and health(world, enemy) == [60]
    workers[Labourer.job] = Job.NONE
    app.send(MoveTo(workers.ids[:1], (4, 2)))
    app.step(30)
    assert workers[Position.y][0] < 2.5


def test_naming_a_brain_in_rules_brings_the_plugin(tmp_path):
    (tmp_path / "rules.yaml").write_text(
        "archetypes:\n  man: {components: {Faction: blue}, brain: obedient fighter}"
    )
    with App() as app:
        app.add_plugins(*default_plugins())
        add_rules(app, tmp_path / "rules.yaml")
        man, enemy = spawn(app.world, "man"), dummy(app.world, 2, 0, 10)
        app.send(AttackTarget([man], enemy))
        app.step(60)
        assert not app.world.exists(enemy)


def test_it_survives_a_save_in_mid_fight(app):
    world = app.world
    blue, red = fighters(world, 8), fighters(world, 6, (18, 10), side="red", **BOW)
    hall = dummy(world, 16, 5, 300, Footprint(3, 3))
    app.send(AttackTarget(blue.ids[:3], hall))
    app.send(AttackMove(blue.ids, (40, 10), queue=True))
    app.step(18)
    assert {"hunt", "charge"} <= {*blue.alive()[BrainFSM.state]} and "fight" in red[BrainFSM.state]
    assert_survives_save(app, build, 40)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: Move([1], (nan, 0)), "Move.point"),
        (lambda: AttackMove([1], (1, 1), facing=1.0), "AttackMove.shape: a facing needs a formation"),
        (lambda: AttackTarget([1], "orc"), "AttackTarget.target"),
    ],
)
def test_a_bad_command_is_refused_where_it_is_made(make, said):
    with pytest.raises(InvalidValueError, match=said):
        make()
