import math

import numpy as np
import pytest

from rabble.components import Animator, Arm, Facing, FullBody, Position
from rabble.engine import App, InvalidValueError
from rabble.engine.graphics import Camera
from rabble.engine.testing import assert_survives_save
from rabble.systems.animation import Clip, Rig, add_rigs, arms_plugin, play, two_bone_ik


class OtherArm(Arm):
    pass


def lengths(ways):
    return np.hypot(*ways.T)


def game():
    app = App()
    app.add_plugins(arms_plugin)
    return app


def test_bones_keep_their_lengths_and_the_hand_comes_as_near_as_it_can():
    rng = np.random.default_rng(4)
    shoulders, (upper, lower) = rng.uniform(-50, 50, (5000, 2)), rng.uniform(0.1, 3, (2, 5000))
    lower[:20] = upper[:20]
    angle, far, left = rng.uniform(0, math.tau, 5000), rng.uniform(0, 6, 5000), rng.random(5000) < 0.5
    far[10:30], far[30:40], far[40:50] = 0, (upper + lower)[30:40], abs(upper - lower)[40:50]
    way = np.column_stack([np.cos(angle), np.sin(angle)])
    targets = shoulders + way * far[:, None]
    elbows, hands = two_bone_ik(shoulders, targets, upper, lower, left=left)
    assert lengths(elbows - shoulders) == pytest.approx(upper, abs=1e-6)
    assert lengths(hands - elbows) == pytest.approx(lower, abs=1e-6)
    short, near = (far - upper - lower).clip(0), (abs(upper - lower) - far).clip(0)
    assert lengths(hands - targets) == pytest.approx(short + near, abs=1e-6)
    bent = (short + near == 0) & (np.arange(5000) >= 50)
    to_the_right = way[:, 0] * (elbows - shoulders)[:, 1] > way[:, 1] * (elbows - shoulders)[:, 0]
    assert bent.sum() > 1000 and (to_the_right == ~left)[bent].all()


def test_one_arm_and_bad_arguments():
    assert np.allclose(two_bone_ik((0, 0), (5, 0), 3, 4), [(1.8, 2.4), (5, 0)])
    with pytest.raises(InvalidValueError, match="lengths above 0 as lower"):
        two_bone_ik((0, 0), (1, 0), 1, 0)
    with pytest.raises(InvalidValueError, match="as targets"):
        two_bone_ik((0, 0), (math.nan, 0), 1, 1)
    with pytest.raises(InvalidValueError, match="as many of each"):
        two_bone_ik(np.zeros((2, 2)), np.ones((3, 2)), 1, 1)


def test_hands_reach_every_point_in_range_and_stretch_toward_the_rest():
    app, rng = game(), np.random.default_rng(5)
    units = app.world.spawn_batch(1000, Arm(0.7, 0.5, shoulder=(0, 0.3), reaching=True))
    units[Position.xy], units[Facing.angle] = rng.uniform(-500, 500, (1000, 2)), rng.uniform(-3, 3, 1000)
    angle, turn, far = units[Facing.angle], rng.uniform(0, math.tau, 1000), rng.uniform(0.2, 2, 1000)
    shoulders = units[Position.xy] + 0.3 * np.column_stack([-np.sin(angle), np.cos(angle)])
    way = np.column_stack([np.cos(turn), np.sin(turn)])
    units[Arm.point] = shoulders + way * far[:, None]
    app.step(12)
    assert lengths(units[Arm.hand] - (shoulders + way * far.clip(0, 1.2)[:, None])).max() < 0.001
    assert (units[Arm.reached] == (far <= 1.21)).all()


def test_a_hand_travels_to_a_thing_and_back_to_rest_through_a_save():
    app = game()
    cup = app.world.spawn(Position(0.5, -0.3))
    unit = app.world.spawn(Arm(speed=3, target=cup), OtherArm(left=True))
    arm = app.world.get(unit, Arm)
    app.step(2)
    assert arm.hand == pytest.approx((0.5, 0.1)) and not arm.reached
    assert_survives_save(app, game, 4)
    assert arm.reached and app.world.get(unit, OtherArm).hand == pytest.approx((0.5, -0.3))
    app.world.despawn(cup)
    app.step(6)
    assert arm.hand == pytest.approx((0.5, 0.3)) and not arm.reached


@pytest.mark.gl
def test_both_bones_are_drawn_except_under_a_full_body_clip():
    app = game()
    add_rigs(app, Rig("r", {FullBody: [Clip("down", [""])]}))
    camera = app.world.resource(Camera)
    camera.fit((-1, -3, 6, 4))
    arm = Arm(3, 4, (0, 0), speed=999, point=(5, 0), reaching=True, width=0.4, tint=0xFF0000FF)
    unit = app.world.spawn(Animator("r"), arm)

    def red():
        app.step()
        picture = app.screenshot(size=(140, 140))
        pixels = camera.to_screen(np.array([(0.9, 1.2), (3.4, 1.2), (2.5, 0)])).astype(int).tolist()
        return [picture.getpixel(tuple(each))[:3] == (255, 0, 0) for each in pixels]

    assert red() == [True, True, False]
    play(app.world, unit, "down")
    assert red() == [False, False, False]
