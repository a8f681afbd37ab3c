"""Frames of unequal length, rates, frame events, and blows that land on a frame."""

import itertools
import json
import math
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from rabble.components import (
    AnimationState,
    Animator,
    FullBody,
    Health,
    Legs,
    Position,
    Projectile,
    Steering,
    TokenHolder,
    TokenPool,
    Torso,
    Weapon,
)
from rabble.engine import App, Grid, InvalidValueError
from rabble.engine.graphics import load_aseprite
from rabble.engine.testing import assert_survives_save
from rabble.systems.animation import Clip, ClipEnded, FrameEvent, Rig, add_rigs, is_moving, is_striking, play
from rabble.systems.combat import Hit, combat_plugin

MILLISECONDS = [100, 30, 250, 20]
EVENTS = {0: "left", 1: ["dust", "right"], 3: "last"}


def game(layers, tick_rate=30, grid=None):
    app = App(grid, tick_rate=tick_rate)
    add_rigs(app, Rig("r", layers))
    return app, app.world


def uneven(**options):
    return Clip("c", list("abcd"), durations=[each / 1000 for each in MILLISECONDS], events=EVENTS, **options)


def heard(app, kind=FrameEvent):
    """The events of one more tick."""
    app.step()
    return app.world.events(kind)


def frames_begun(seconds, loop):
    """In exact arithmetic: every frame that has begun by then."""
    start = 0
    for frame in itertools.cycle(range(4)) if loop else range(4):
        if start > seconds:
            return
        yield frame
        start += Fraction(MILLISECONDS[frame], 1000)


@pytest.mark.parametrize("tick_rate", [1, 7, 30, 240])
@pytest.mark.parametrize("loop", [True, False])
def test_an_event_fires_once_a_pass_at_any_rate(tick_rate, loop):
    app, world = game({Legs: [uneven(loop=loop)]}, tick_rate)
    steady = [0, Fraction(1, 1000), Fraction(1, 10), 1, Fraction(3, 2), 12, 37]
    units = world.spawn_batch(len(steady) + 1, Animator("r"))
    changing = np.random.default_rng(1).choice([0, 0, Fraction(1, 8), 1, 5, 30], 40)
    seconds, got, ends = [0] * len(units), {unit: [] for unit in units}, []
    for tick, rate in enumerate(changing):
        rates = [*steady, rate]
        units[AnimationState.rate] = [float(each) for each in rates]
        seconds = [
            old + Fraction(each) / tick_rate * (tick > 0) for old, each in zip(seconds, rates, strict=True)
        ]
        for event in heard(app):
            got[event.entity].append(event.name)
        ends += [event.entity for event in world.events(ClipEnded)]
        for unit, time in zip(units, seconds, strict=True) if tick % 4 == 3 else ():
            frames = list(frames_begun(time, loop))
            assert got[unit] == [str(name) for each in frames for name in np.ravel(EVENTS.get(each, []))]
            assert world.get(unit, Legs).image == "abcd"[frames[-1]]
    over = [unit for unit, time in zip(units, seconds, strict=True) if time >= Fraction(2, 5) and not loop]
    assert sorted(ends) == over


def test_frames_last_as_long_as_their_durations():
    app, world = game({Legs: [uneven()]}, tick_rate=100)
    unit, seen = world.spawn(Animator("r"), Position(2, 3)), ""
    assert heard(app) == [FrameEvent(unit, "left", "c", (2, 3))]
    for _ in range(80):
        seen += world.get(unit, Legs).image
        app.step()
    assert seen == ("a" * 10 + "b" * 3 + "c" * 25 + "d" * 2) * 2


def test_a_clip_takes_frames_times_and_looping_from_an_aseprite_tag(tmp_path):
    Image.new("RGBA", (24, 8)).save(tmp_path / "h.png")
    frames = [{"frame": {"x": 8 * n, "y": 0, "w": 8, "h": 8}, "duration": 100 * (n + 1)} for n in range(3)]
    tags = [{"name": "back", "from": 0, "to": 2, "direction": "reverse", "repeat": "1"}]
    (tmp_path / "h.json").write_text(
        json.dumps({"frames": frames, "meta": {"image": "h.png", "frameTags": tags}})
    )
    tag = load_aseprite(tmp_path / "h.json").tag("back")
    app, world = game({Legs: [Clip("back", tag)], Torso: [Clip("on", tag, loop=True, events={0: "go"})]}, 10)
    unit = world.spawn(Animator("r"))
    seen = [
        app.step() or world.get(unit, Legs).image[2:] + world.get(unit, Torso).image[2:] for _ in range(8)
    ]
    assert seen == ["22", "22", "22", "11", "11", "00", "02", "02"]


def test_feet_fall_a_stride_apart_at_any_speed():
    walk = Clip("walk", list("abcd"), stride=1.5, events={0: "step"})
    app, world = game({Legs: [walk]}, tick_rate=60)
    units, speeds, prints = world.spawn_batch(4, Animator("r")), np.array([0, 1, 3, 9]), {}
    for _ in range(200):
        for event in heard(app):
            prints.setdefault(event.entity, []).append(event.position[0])
        units[Position.x] += speeds / 60
    assert prints[1] == [0]
    for unit, speed in zip(units.ids[1:], speeds[1:], strict=True):
        assert prints[unit] == pytest.approx(np.arange(0, speed * 199 / 60, 1.5), abs=speed / 60 + 1e-3)
    units[Position.x] += 50
    assert heard(app) == []


def test_a_plain_rig_takes_a_rate_too_beside_units_that_have_none():
    app, world = game({Legs: [Clip("c", list("abcdefgh"), fps=10, loop=False)]})
    usual, quick = world.spawn(Animator("r")), world.spawn(Animator("r"), AnimationState(rate=2))
    app.step(10)
    assert (world.get(usual, Legs).image, world.get(quick, Legs).image) == ("d", "g")
    assert not world.has(usual, AnimationState)


def fighter():
    strike = Clip("strike", list("abcde"), fps=10, hit=3, when=is_striking, loop=False)
    jab = Clip("jab", list("jkl"), hit=[1, 2], loop=False)
    stagger = Clip("stagger", ["s"], fps=1, loop=False, immobile=True)
    return {FullBody: [stagger, jab], Torso: [strike, Clip("idle", "i")]}


@pytest.mark.parametrize(("rate", "windup", "ticks"), [(1, 0, 9), (1, 0.9, 9), (0.25, 0.1, 36), (3, 0.25, 3)])
def test_the_blow_lands_on_its_frame_whatever_the_windup(rate, windup, ticks):
    app, world = game(fighter())
    victim = world.spawn(Position(0.3, 0), Health())
    unit = world.spawn(Animator("r"), AnimationState(rate), Weapon(windup=windup, cooldown=3, target=victim))
    hits = [(tick, world.get(unit, Torso).image) for tick in range(180) if heard(app, Hit)]
    assert hits == [(ticks, "d"), (90 + ticks, "d")]
    assert world.get(victim, Health).current == 80
    assert world.get(unit, Weapon).windup == pytest.approx(windup)


def test_a_strike_that_is_longer_than_the_cooldown_is_played_out_each_time():
    app, world = game(fighter())
    world.spawn(Animator("r"), Weapon(cooldown=0.01, target=world.spawn(Position(0.3, 0), Health())))
    assert [tick for tick in range(50) if heard(app, Hit)] == [9, 25, 41]


def test_a_stagger_loses_the_blow_and_no_attack_begins_until_it_ends():
    app, world = game(fighter())
    unit = world.spawn(Animator("r"), Weapon(cooldown=0.2, target=world.spawn(Position(0.3, 0), Health())))
    app.step(9)
    play(world, unit, "stagger")
    assert [tick for tick in range(45) if heard(app, Hit)] == [31 + 9]


def test_a_played_blow_needs_reach_a_clear_line_and_a_token():
    costs = np.ones((9, 9))
    costs[4, 1] = math.inf
    app, world = game({FullBody: [Clip("jab", list("jkl"), hit=[1, 2], loop=False)]}, grid=Grid(costs))
    units = world.spawn_batch(5, Animator("r"), Position(0.5, 0), Weapon(reach=2.5))
    victims = world.spawn_batch(5, Position(), Health())
    units[Position.y] = [0.5, 2.5, 4.5, 6.5, 8.5]
    victims[Position.xy] = [(2.5, 0.5), (3.2, 2.5), (2.5, 4.5), (2.5, 6.5), (2.5, 8.5)]
    units[Weapon.target], units[Weapon.projectile_speed] = victims.ids, [0, 0, 0, 0, 0.1]
    world.add(4, TokenHolder())
    world.add(9, TokenPool(0))
    play(world, units, "jab")
    app.step(9)
    assert victims[Health.current].tolist() == [80, 100, 100, 100, 100]
    assert len(world.query(Projectile)) == 2
    app.step(15)  # the weapon goes back to attacking by itself
    assert victims[Health.current][0] == 70


def test_a_fork_in_mid_swing_goes_on_alike():
    def build():
        app = game(fighter() | {Legs: [Clip("walk", "w", when=is_moving), uneven()]})[0]
        app.add_plugins(combat_plugin)
        return app

    app = build()
    victim = app.world.spawn(Position(0.3, 0), Health())
    app.world.spawn(Animator("r"), AnimationState(0.7), Steering(), Weapon(target=victim))
    app.step(6)
    assert_survives_save(app, build, 20)
    assert app.world.get(victim, Health).current == 90


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"durations": [0.1]}, "durations for its 2 frames"),
        ({"durations": [0.1, 0]}, "each of durations"),
        ({"fps": math.nan}, "an fps above 0"),
        ({"events": {2: "step"}}, "a frame from 0 to 1 in events"),
        ({"events": {0: 3}}, "the name of an event"),
        ({"events": ["step"]}, "events such as"),
        ({"hit": True}, "a frame from 0 to 1 in hit"),
        ({"stride": 0}, "as stride"),
        ({"fade": -1}, "as fade"),
        ({"motion": [1, 2, 3]}, "as motion"),
        ({"motion": math.nan}, "as motion"),
        ({"bend": 1}, "no motion to bend"),
        ({"stride": 1, "motion": 1}, "plays only as its unit walks"),
        ({"when": is_moving, "on_demand": True}, "takes no condition"),
    ],
)
def test_a_bad_clip_is_refused(options, words):
    with pytest.raises(InvalidValueError, match=f"Clip 'c'.*{words}"):
        Clip("c", ["a", "b"], **options)
