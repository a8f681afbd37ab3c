import math

import pytest

from rabble.components import (
    Ammunition,
    Bullet,
    DeadBody,
    Facing,
    Firearm,
    GoalZone,
    Health,
    HitReactions,
    LeavesBody,
    Position,
    Protagonist,
    Reaction,
    Relations,
    Stance,
)
from rabble.engine.graphics import Controls
from rabble.engine.input import Bindings
from rabble.systems.reactions import force_reaction
from rabble.systems.senses import Noise
from rabble.systems.topdown import (
    ACTIONS,
    AIM,
    AIM_STICK,
    FIRE,
    MELEE,
    MOVE,
    PlayerFell,
    PlayerFired,
    PlayerSwung,
)


def test_it_walks_at_its_speed_and_faces_that_way_until_it_aims(new_room):
    room = new_room(plane=True, speed=3)
    MOVE.set(room.world, (0, 1))
    room.step(30)
    assert room[Position].xy == pytest.approx((5.5, 8.5), abs=1e-4)
    assert room[Facing].angle == pytest.approx(math.pi / 2)
    AIM.set(room.world, (100, 8.5))
    room.step()
    assert room[Facing].angle == pytest.approx(0, abs=1e-4)


def test_a_mouse_that_only_drifts_with_the_camera_does_not_take_the_aim_from_the_stick(room):
    AIM.set(room.world, (15, 5.5))
    AIM_STICK.set(room.world, (0, -1))
    room.step()
    AIM_STICK.set(room.world, (0, 0))
    for pointer, angle in (((15.2, 5.5), -math.pi / 2), ((17, 5.5), 0)):
        AIM.set(room.world, pointer)
        room.step()
        assert room[Facing].angle == pytest.approx(angle)


def test_a_game_may_bind_the_keys_itself(new_room):
    keys = Bindings(*ACTIONS)
    keys["fire"] = "f"
    room, controls = new_room(keys), Controls()
    controls.press("f")
    for read in room.app.controls:
        read(room.world, controls)
    room.step()
    assert room[Ammunition].current == 49


def test_shots_keep_the_cooldown_spend_rounds_and_are_heard(room):
    target, shots, noises = room.dummy(12, 5.5), room.listen(PlayerFired), room.listen(Noise)
    room[Ammunition].current = 3
    FIRE.set(room.world, True)
    room.step(30)
    assert [shot.empty for shot in shots] == [False, False, False, True, True]
    assert room.health(target) == [40] and room[Ammunition].current == 0
    assert noises == [Noise((5.5, 5.5), 14, room.player)] * 3


def test_pellets_fill_the_cone_for_one_round_and_stop_at_the_range(new_room):
    room = new_room(plane=True)
    room[Firearm].pellets, room[Firearm].spread, room[Firearm].range = 200, 0.5, 4
    FIRE.tap(room.world)
    room.step()
    angles = room.world.query(Bullet)[Facing.angle]
    assert (len(angles), room[Ammunition].current) == (200, 49)
    assert -0.25 <= angles.min() < -0.2 and 0.2 < angles.max() <= 0.25
    room.step(2)
    assert not room.world.query(Bullet)


def test_a_blow_strikes_only_enemies_ahead_in_reach_and_in_the_open(room):
    room.world.resource(Relations).set("people", "cats", Stance.NEUTRAL)
    room.world.grid.set((6, 6), math.inf)
    struck = [room.dummy(7.1, 5.5), room.dummy(6.3, 4.7)]
    spared = [room.dummy(7.2, 5.4), room.dummy(4.5, 5.5), room.dummy(6.2, 7.0)]
    spared += [room.dummy(6.5, 5.5, faction=name) for name in ("people", "cats", "")]
    blows = room.listen(PlayerSwung)
    MELEE.set(room.world, True)
    room.step(18)
    assert room.health(*struck, *spared) == [70] * 2 + [100] * 6
    assert [(blow.hits, blow.finishing) for blow in blows] == [(2, False)]


def test_the_blow_finishes_a_staggered_enemy_even_behind(room):
    behind, ahead = room.dummy(3.8, 5.5, HitReactions()), room.dummy(6.5, 5.5)
    blows = room.listen(PlayerSwung)
    force_reaction(room.world, room.world.batch([behind]), Reaction.STAGGER)
    MELEE.tap(room.world)
    room.step()
    assert room.health(behind, ahead) == [0, 100] and blows[0].finishing


def test_a_player_that_is_knocked_down_does_not_shoot(room):
    room.world.add(room.player, HitReactions())
    force_reaction(room.world, room.world.batch([room.player]), Reaction.KNOCKDOWN)
    FIRE.set(room.world, True)
    room.step(30)
    assert room[Ammunition].current == 50
    room.step(30)
    assert room[Ammunition].current < 50


@pytest.mark.parametrize("leaves_body", [False, True])
def test_lives_checkpoints_and_grace(new_room, leaves_body):
    room = new_room(lives=3, grace=1, speed=6)
    world, falls = room.world, room.listen(PlayerFell)
    if leaves_body:
        world.add(room.player, LeavesBody())
    world.spawn(Position(14.5, 5.5), GoalZone(checkpoint=True))
    MOVE.set(world, (1, 0))
    for ticks, back_at in ((20, 5.5), (40, 14.5)):
        room.step(ticks)
        room[Health].current = 0
        room.step()
        assert (room[Position].x, room[Health].current) == (back_at, 100)
        room.step(29)
        room[Health].current = -50
        room.step()
        assert room[Health].current == 100
    assert room[Protagonist].deaths == 2
    room[Health].current = 0
    FIRE.set(world, True)
    room.step(10)
    assert [fall.lives_left for fall in falls] == [2, 1, 0]
    assert world.has(room.player, DeadBody) == world.exists(room.player) == leaves_body
    assert not world.query(Bullet)


def test_it_can_come_back_where_it_fell(new_room):
    room = new_room(lives=2, in_place=True)
    room.step()
    room[Position].x, room[Health].current = 20, 0
    room.step()
    assert (room[Position].x, room[Health].current) == (20, 100)
