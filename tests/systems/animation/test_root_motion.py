import math

import numpy as np
import pytest

from rabble.components import (
    AnimationState,
    Animator,
    BTree,
    Collider,
    Destination,
    Facing,
    FullBody,
    Health,
    Mover,
    Position,
    Steering,
    Travel,
    Weapon,
)
from rabble.engine import App, Grid
from rabble.engine.testing import assert_survives_save
from rabble.systems.animation import Clip, Rig, add_rigs, play
from rabble.systems.collisions import collisions_plugin
from rabble.systems.decision import BehaviourTree, add_brains
from rabble.systems.movement import Movement, add_movements
from rabble.systems.navigation import MoveTo, navigation_plugin
from rabble.systems.standard import look_round
from rabble.systems.steering import steering_plugin

CLIPS = [
    Clip("down", "d", fps=0.5, loop=False, immobile=True),
    Clip("pushed", list("ab"), loop=False, motion=-2, immobile=True),
    Clip("dodge", list("abc"), loop=False, motion=[(0, 0), (1, 2), (0.5, 0)]),
    Clip("leap", list("abcd"), loop=False, motion=[(0, 0), (1, 1), (1, -1), (0, 0)], bend=4),
    Clip("lunge", list("abcd"), loop=False, motion=[0, 1.5, 0.5, 0], bend=4, gap=0.1, hit=3),
    Clip("roll", list("ab"), motion=[1, 3]),
]


def game(grid=None, tick_rate=30):
    app = App(grid, tick_rate=tick_rate)
    add_rigs(app, Rig("r", {FullBody: CLIPS}))
    return app


def test_a_unit_goes_the_clips_way_as_it_faces():
    app = game(tick_rate=10)
    units = app.world.spawn_batch(1, Animator("r"), Facing(math.pi / 2))
    play(app.world, units, "dodge")
    places = [app.step() or units[Position.xy][0] for _ in range(5)]
    assert np.allclose(places, [(0, 0), (0, 0), (-2, 1), (-2, 1.5), (-2, 1.5)], atol=1e-6)


def test_a_loop_covers_its_way_in_each_pass_at_any_rate():
    app = game()
    units = app.world.spawn_batch(4, Animator("r"))
    units[AnimationState.rate] = rates = [0, 0.2, 1, 25]
    play(app.world, units, "roll")
    app.step(31)
    assert units[Position.x] == pytest.approx(np.multiply(rates, 5 * 4), rel=1e-5)


@pytest.mark.parametrize("tick_rate", [2, 17, 60])
def test_bent_motion_ends_at_its_point(tick_rate):
    app, rng = game(tick_rate=tick_rate), np.random.default_rng(2)
    units = app.world.spawn_batch(200, Animator("r"))
    starts = units[Position.xy] = rng.uniform(-20, 20, (200, 2))
    units[AnimationState.rate] = rng.choice([0.5, 1, 40], 200)
    goals = starts + rng.uniform(-4, 4, (200, 2))
    play(app.world, units.ids[::-1], "leap", point=goals[::-1])
    app.step(tick_rate + 1)
    assert np.abs(units[Position.xy] - goals).max() < 1e-4


def test_a_lunge_ends_at_a_target_that_moves_and_its_blow_lands_through_a_save():
    app = game()
    prey = app.world.spawn_batch(1, Position(3, 1), Steering(radius=0.3), Health())
    units = app.world.spawn_batch(1, Animator("r"), Steering(), Weapon(reach=0.2, target=1))

    def flee(app):
        app.world.get(1, Position).y += 0.2

    play(app.world, units, "lunge")
    for _ in range(5):
        flee(app)
        app.step()
    assert 0.5 < units[Position.x][0] < 1
    assert_survives_save(app, game, 5, play=flee)
    assert math.dist(units[Position.xy][0], prey[Position.xy][0]) == pytest.approx(0.5 + 0.3 + 0.1, abs=1e-5)
    assert prey[Health.current].tolist() == [90]


def test_a_lunge_falls_short_of_a_far_target_and_goes_on_straight_without_one():
    app = game()
    far, gone = app.world.spawn(Position(0, 50)), app.world.spawn(Position(-2, 0))
    units = app.world.spawn_batch(3, Animator("r"))
    play(app.world, units, "lunge", target=[far, gone, 0])
    app.step(3)
    app.world.despawn(gone)
    app.step(20)
    assert np.allclose(units[Position.xy], [(0, 6), (-2, 0), (2, 0)], atol=1e-5)


def test_root_motion_never_passes_a_wall():
    costs, rng = np.ones((12, 12)), np.random.default_rng(3)
    costs[range(12), range(12)] = math.inf  # its cells meet only at their corners
    app = game(Grid(costs), tick_rate=5)
    units = app.world.spawn_batch(300, Animator("r"), Position(6.5, 3.5))
    app.world.add(units.ids[::2], Steering(radius=0.4))
    units[AnimationState.rate] = rng.choice([1, 20], 300)
    for clip in ("leap", "roll", "pushed", "lunge", "leap"):
        play(app.world, units, clip, point=rng.uniform(0, 12, (300, 2)))
        for _ in range(4):
            app.step()
            x, y = np.floor(units[Position.xy]).T
            assert ((x > y) & (y >= 0) & (x < 12)).all()
    assert units[Position.x].std() > 1


def test_a_movement_class_has_its_own_walls():
    app = game(Grid(np.ones((3, 9)), terrain={"water": np.indices((3, 9))[1] == 3}))
    add_movements(app, Movement("cat", terrain={"water": math.inf}))
    units = app.world.spawn_batch(2, Animator("r"), Position(1.5, 1.5), Steering())
    units[Steering.movement] = ["", "cat"]
    play(app.world, units, "leap", point=(6.5, 1.5))
    app.step(20)
    assert units[Position.x] == pytest.approx([6.5, 2.5], abs=0.02)


def test_a_unit_that_is_pushed_back_and_knocked_down_goes_on_with_its_journey():
    app = game(Grid(np.ones((9, 20))))
    app.add_plugins(navigation_plugin, steering_plugin)
    units = app.world.spawn_batch(1, Animator("r"), Position(5.5, 4.5), Steering(max_speed=4))
    app.send(MoveTo(units.ids, (15.5, 4.5)))
    app.step(10)
    x, y = units[Position.xy][0]
    play(app.world, units, "pushed", point=(x, 9))
    app.step(6)
    play(app.world, units, "down")
    app.step(60)
    assert units[Position.xy][0] == pytest.approx((x, y - 2 * 5 / 6), abs=1e-4)
    assert units[Steering.max_speed].tolist() == [4]
    app.step(120)
    assert units[Destination.status].tolist() == [Travel.ARRIVED]


@pytest.mark.parametrize("collisions_first", [True, False])
def test_a_mover_ignores_its_velocity_and_is_stopped_by_a_crate(collisions_first):
    app = App()
    if collisions_first:
        app.add_plugins(collisions_plugin)
    add_rigs(app, Rig("r", {FullBody: CLIPS}))
    app.require(collisions_plugin)
    app.world.spawn(Position(-1.5, 0), Collider(size=(0.2, 4)))
    units = app.world.spawn_batch(2, Animator("r"), Mover(velocity=(0, 3)))
    units[Position.y] = [0, 9]
    play(app.world, units, "pushed")
    app.step(7)
    assert np.allclose(units[Position.xy], [(-0.9, 0), (-2, 9)], atol=0.01)
    assert units[Facing.angle].tolist() == [0, 0]
    app.step(10)
    assert units[Position.y] == pytest.approx([1, 10], abs=0.01)


def test_an_immobile_unit_is_turned_neither_by_its_brain_nor_by_its_weapon():
    app = App()
    add_brains(app, BehaviourTree("look", look_round()))
    add_rigs(app, Rig("r", {FullBody: CLIPS}))
    app.world.spawn(Animator("r"), BTree("look"))
    app.world.spawn(Animator("r"), Weapon(target=app.world.spawn(Position(0, 0.2), Health())))
    units = app.world.query(Animator)
    play(app.world, units, "down")
    app.step(61)
    assert units[Facing.angle].tolist() == [0, 0]
    app.step()
    assert (units[Facing.angle] > 0).all()


@pytest.mark.parametrize("projectile_speed", [0, 30])
@pytest.mark.parametrize(("hit", "fps"), [(0, 10), (1, 10), (1, 1000)])
def test_a_blow_goes_to_the_target_of_play_and_of_no_later_clip(hit, fps, projectile_speed):
    def build():
        app = App()
        clip = Clip("swing", list("ab"), fps=fps, loop=False, hit=hit, when=lambda w, units: w.tick == 40)
        add_rigs(app, Rig("r", {FullBody: [clip]}))
        return app

    with build() as app:
        world = app.world
        near, far, usual = (world.spawn(Position(x, 0), Health(50)) for x in (0.8, 9, -0.8))
        hero = world.spawn(
            Animator("r"), Position(), Weapon(reach=1, damage=10, projectile_speed=projectile_speed)
        )

        def health():
            return [world.get(each, Health).current for each in (near, far, usual)]

        play(world, hero, "swing", target=far)
        app.step(10)
        play(world, hero, "swing", target=near)
        assert_survives_save(app, build, 10)
        app.step(30 - world.tick)
        assert health() == [40, 50, 50]
        world.get(hero, Weapon).target = usual
        app.step(25)
        assert health() == [40, 50, 40]
