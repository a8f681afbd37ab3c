import math

import pytest

from rabble.components import AnimationLayer, Animator, Health, Legs, Position, Steering, Torso, Weapon
from rabble.engine import App, InvalidValueError, NotFoundError
from rabble.systems.animation import Clip, Rig, add_rigs, is_aiming, is_hurt, is_moving, is_striking
from rabble.systems.combat import combat_plugin

KNIGHT = Rig(
    "knight",
    {
        Legs: [Clip("walk", ["w0", "w1", "w2"], fps=15, when=is_moving), Clip("stand", "s")],
        Torso: [
            Clip("strike", ["raise", "swing", "hit"], fps=10, when=is_striking, loop=False, aims=True),
            Clip("hurt", "ouch", when=is_hurt),
            Clip("aim", "aim", when=is_aiming, aims=True),
            Clip("idle", "i"),
        ],
    },
)


def game(*rigs):
    app = App()
    app.add_plugins(combat_plugin)
    add_rigs(app, KNIGHT, *rigs)
    return app, app.world


def shown(app, entity, layer, ticks):
    images = []
    for _ in range(ticks):
        app.step()
        images.append(app.world.get(entity, layer).image)
    return images


def test_a_unit_has_its_layers_and_a_picture_before_its_first_tick():
    _, world = game()
    knight = world.spawn(Animator("knight"), Torso(tint=0xFF0000FF))
    assert world.get(knight, Legs).image == "s"
    assert world.get(knight, Torso) == Torso("i", tint=0xFF0000FF)


def test_legs_walk_while_the_torso_aims_elsewhere():
    app, world = game()
    victim = world.spawn(Position(0, -9), Health())
    knight = world.spawn(Animator("knight"), Steering(velocity=(2, 0)), Weapon(target=victim))
    assert shown(app, knight, Legs, 8) == ["w2", "w2", "w0", "w0", "w1", "w1", "w2", "w2"]
    legs, torso = world.get(knight, Legs), world.get(knight, Torso)
    assert (legs.clip, torso.clip) == ("walk", "aim")
    assert (legs.angle, torso.angle) == pytest.approx((0, -math.pi / 2))
    world.despawn(victim)
    app.step(10)
    assert (legs.clip, torso.clip, torso.angle) == ("walk", "idle", 0)


def test_the_blow_lands_on_its_frame_and_each_strike_starts_over():
    app, world = game()
    victim = world.spawn(Animator("knight"), Position(0.2, 0), Health())
    knight = world.spawn(Animator("knight"), Weapon(windup=0.2, cooldown=0.3, target=victim))
    once = ["raise"] * 3 + ["swing"] * 3 + ["hit"] * 2 + ["aim"]
    assert shown(app, knight, Torso, 18) == once * 2
    assert world.get(victim, Health).last_hit_tick == 15
    assert shown(app, victim, Torso, 4) == ["ouch"] * 3 + ["i"]


def test_units_do_not_march_in_lockstep():
    app, world = game()
    army = world.spawn_batch(9, Animator("knight"), Steering(velocity=(2, 0)))
    app.step()
    assert set(army[Legs.image]) == {"w0", "w1", "w2"}


class Halo(AnimationLayer):
    pass


def test_a_condition_is_asked_once_and_only_about_the_units_whose_rig_uses_it():
    asked = []

    def healthy(world, units):
        asked.append(units.ids.tolist())
        return units[Health.current] > 50

    app, world = game(
        Rig("saint", {Halo: [Clip("on", "halo", when=healthy)], Legs: [Clip("a", "a", when=healthy)]})
    )
    world.spawn(Animator("knight"))
    saints = world.spawn_batch(2, Animator("saint"), Health(100))
    app.step()
    saints[Health.current] = [100, 1]
    app.step()
    assert asked == [[2, 3], [2, 3]]
    assert saints[Halo.image].tolist() == ["halo", ""]
    assert not world.has(1, Halo)


def test_a_change_of_rig_brings_its_layers_and_blanks_the_rest():
    app, world = game(Rig("ghost", {Halo: [Clip("glow", "glow")]}))
    units = world.spawn_batch(1, Animator("knight"))
    app.step()
    units[Animator.rig] = "ghost"
    app.step()
    assert (units[Halo.image][0], units[Legs.image][0]) == ("glow", "")


def test_bad_rigs_are_refused():
    with pytest.raises(InvalidValueError, match="'walk' can never play"):
        Rig("r", {Legs: [Clip("stand", "s"), Clip("walk", "w", when=is_moving)]})
    with pytest.raises(InvalidValueError, match="one or more images"):
        Clip("stand", [])
    with pytest.raises(TypeError, match="another AnimationLayer"):
        Rig("r", {"legs": []})
    app, world = game()
    world.spawn(Animator("night"))
    with pytest.raises(NotFoundError, match=r"entity 1 is 'night'.*Did you mean 'knight'"):
        app.step()


def test_a_condition_may_be_of_one_unit_and_another_form_is_refused_when_given():
    limp = Clip("limp", "l", when=lambda unit: unit[Health.current] < 50)
    app, world = game(Rig("old", {Legs: [limp, Clip("stand", "s")]}))
    units = world.spawn_batch(2, Animator("old"), Health())
    units[Health.current] = [100, 10]
    app.step()
    assert units[Legs.clip].tolist() == ["stand", "limp"]
    with pytest.raises(TypeError, match=r"Clip 'limp'.*takes \(\)"):
        Clip("limp", "l", when=lambda: True)
