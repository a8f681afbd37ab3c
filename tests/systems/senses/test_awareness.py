import math

import numpy as np
import pytest
import shapely

from rabble.components import (
    Awareness,
    Faction,
    Health,
    Hearing,
    Noisy,
    Position,
    Relations,
    Sense,
    Sight,
    Stance,
    Steering,
    Targeting,
    Think,
    Weapon,
)
from rabble.engine import NO_ENTITY, App, Grid, InvalidValueError, NotFoundError
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.combat import Hit
from rabble.systems.navigation import MoveTo
from rabble.systems.senses import Noise, alert_allies, emit_noise, forget_threat, inform, senses_plugin


def build(grid=None):
    app = App(grid)
    app.add_plugins(*default_plugins(), senses_plugin)
    return app


def place(world, points, *components):
    units = world.spawn_batch(len(points), Position(), *components)
    units[Position.xy] = points
    return units


def knows(world, unit):
    known = world.get(unit, Awareness)
    return known.threat, known.place, known.sense


@pytest.mark.parametrize("walled", [False, True])
def test_hearing_agrees_with_brute_force(walled):
    rng = np.random.default_rng(1)
    walls = rng.random((40, 40)) < 0.15 * walled
    app = build(Grid(np.where(walls, np.inf, 1)) if walled else None)
    world = app.world
    y, x = walls.nonzero()
    squares = shapely.STRtree(shapely.box(x, y, x + 1, y + 1))
    listeners = place(world, rng.uniform(0, 40, (120, 2)), Hearing())
    listeners[Faction.name] = rng.choice(["a", "b", ""], 120)
    listeners[Hearing.acuity] = rng.choice([0, 0.5, 1, 2], 120)
    listeners[Hearing.muffling] = rng.choice([0, 2, math.inf], 120)
    places, loudness = rng.uniform(0, 40, (60, 2)).astype(np.float32), rng.uniform(0, 9, 60)
    sources = rng.choice([NO_ENTITY, *listeners], 60)
    emit_noise(world, places, loudness, sources)
    app.step()
    heard = 0
    for unit in listeners:
        ear, here, side = (
            world.get(unit, Hearing),
            world.get(unit, Position).xy,
            world.get(unit, Faction).name,
        )
        levels = []
        for there, loud, source in zip(map(tuple, places.tolist()), loudness, sources, strict=True):
            level = ear.acuity * loud - math.dist(here, there)
            if level < 0 or source == unit or (side and source and world.get(source, Faction).name == side):
                continue
            crossed = set(squares.query(shapely.LineString([here, there]), "intersects"))
            crossed -= set(squares.query(shapely.MultiPoint([here, there]), "intersects"))
            level -= ear.muffling * len(crossed) if crossed else 0
            levels += [(level, source, there)] * int(level >= 0)
        assert (ear.heard_tick == 0) == bool(levels)
        if levels:
            heard += 1
            level, source, there = max(levels)
            assert (ear.level, ear.source, ear.place) == (pytest.approx(level, abs=1e-4), source, there)
            enemy = side and source and world.get(source, Faction).name
            assert knows(world, unit) == (source if enemy else NO_ENTITY, there, Sense.HEARING)
    assert 20 < heard < 100


@pytest.mark.parametrize(("pace", "is_heard"), [(1, True), (0.4, False)])
def test_running_is_heard_where_sneaking_is_not(pace, is_heard):
    app = build()
    guard = app.world.spawn(Position(5, 3), Faction("guards"), Hearing())
    thief = app.world.spawn(Faction("thieves"), Noisy(), Steering(max_speed=4, pace=pace))
    app.send(MoveTo([thief], (10, 0)))
    app.step(200)
    assert app.world.get(thief, Position).x > 9
    assert (app.world.get(guard, Awareness).threat == thief) == is_heard


def test_a_bad_noise_from_arrays_is_refused_before_it_is_heard():
    app = build()
    app.world.spawn(Hearing())
    app.world.emit_many(Noise, position=[(math.nan, 0)], loudness=[5], source=[NO_ENTITY])
    with pytest.raises(InvalidValueError, match=r"Noise\.position"):
        app.step()


def test_each_attack_makes_one_noise():
    app, noises = build(), []
    app.add_system(lambda world, dt: noises.extend(world.events(Noise)))
    dummy = app.world.spawn(Position(3, 0), Health(1000))
    gunner = app.world.spawn(Noisy(attacks=20), Weapon(reach=5, target=dummy))
    app.step(75)
    assert noises == [Noise((0, 0), 20, gunner)] * 3


def test_one_shot_from_behind_learns_of_the_archer_and_gets_a_turn():
    app = build()
    world = app.world
    victim = world.spawn(Faction("a"), Health(), Sight(angle=1), Awareness(), Think(1000))
    archer = world.spawn(Position(-20, 0), Faction("b"), Weapon(reach=25, projectile_speed=30, target=victim))
    while world.get(victim, Health).current == 100:
        assert knows(world, victim)[2] is Sense.NONE and not world.get(victim, Think).due
        app.step()
    app.step()
    assert knows(world, victim) == (archer, (-20, 0), Sense.HIT) and world.get(victim, Think).due
    app.step()
    assert not world.get(victim, Think).due


def test_the_hardest_hit_that_is_not_a_friends_is_felt():
    app = build()
    world = app.world
    victim, friend = place(world, [(0, 0), (1, 0)], Faction("a"), Awareness())
    weak, strong, gone = place(world, [(2, 0), (3, 0), (4, 0)])
    world.despawn(gone)
    for attacker, damage in ((friend, 50), (weak, 1), (strong, 5), (gone, 9), (NO_ENTITY, 9)):
        world.emit(Hit(victim, attacker, damage, (0, 0)))
    app.step(5)
    assert knows(world, victim) == (strong, (3, 0), Sense.HIT)


def test_memory_fades_and_only_surer_or_later_news_replaces_it():
    app = build()
    world = app.world
    guard = world.spawn(Faction("guards"), Sight(range=5), Hearing(), Awareness(memory=2))
    thief = world.spawn(Position(4, 0), Faction("thieves"))
    known = world.get(guard, Awareness)
    app.step()
    assert knows(world, guard) == (thief, (4, 0), Sense.SIGHT) and known.in_sight
    world.get(thief, Position).x = 9
    world.emit(Noise((0, 1), 9))
    app.step(15)
    assert knows(world, guard) == (thief, (4, 0), Sense.SIGHT) and not known.in_sight
    assert known.confidence == pytest.approx(0.75)
    world.emit(Noise((9, 0), 9, thief))
    app.step(18)
    assert knows(world, guard) == (thief, (9, 0), Sense.HEARING) and known.confidence == pytest.approx(0.45)
    world.emit(Noise((0, 1), 9))
    app.step(30)
    assert knows(world, guard) == (NO_ENTITY, (0, 1), Sense.HEARING)
    app.step()
    assert (known.sense, known.confidence) == (Sense.NONE, 0)


@pytest.mark.parametrize("end", ["despawn", Stance.FRIENDLY, Stance.NEUTRAL])
def test_a_threat_that_is_one_no_more_is_forgotten_between_turns(end):
    app = build()
    world = app.world
    guard, thief = world.spawn(Faction("a"), Sight(), Awareness()), world.spawn(Position(1, 0), Faction("b"))
    app.step()
    world.get(guard, Think).interval = 1000
    world.despawn(thief) if end == "despawn" else world.resource(Relations).set("a", "b", end)
    app.step()
    assert knows(world, guard)[::2] == (NO_ENTITY, Sense.NONE) and not world.get(guard, Awareness).in_sight


def test_a_chosen_target_is_the_threat():
    app = build()
    enemies = place(app.world, [(2, 0), (4, 0)], Faction("b"))
    units = place(app.world, [(0, 0), (-1, 0), (-2, 0)], Faction("a"), Sight(), Targeting(), Awareness())
    units[Sight.range] = [10, 10, 1]
    app.step()
    assert units[Awareness.threat].tolist() == [*enemies, NO_ENTITY]


def test_alerts_agree_with_brute_force():
    rng, app = np.random.default_rng(2), build()
    world = app.world
    senders, others = (place(world, rng.uniform(0, 50, (count, 2)), Awareness()) for count in (70, 200))
    for group in (senders, others):
        group[Faction.name] = rng.choice(["a", "b", "c"], len(group))
    world.resource(Relations).set("a", "b", Stance.FRIENDLY, mutual=False)
    sure, radii, places = rng.uniform(0.1, 1, 70), rng.uniform(0, 9, 70), rng.integers(0, 99, (70, 2))
    inform(world, senders, places, confidence=sure)
    alert_allies(world, senders, radii)
    calls = list(zip(sure, places.tolist(), radii, senders[Position.xy], senders[Faction.name], strict=True))
    world.despawn(senders)
    app.step()
    for unit in others:
        here, side = world.get(unit, Position).xy, world.get(unit, Faction).name
        near = [call for call in calls if math.dist(here, call[3]) <= call[2]]
        best = max(
            (call[:2] for call in near if call[4] == side or side + call[4] == "ab"), default=(0, [0, 0])
        )
        known = world.get(unit, Awareness)
        assert (known.confidence, list(known.place)) == (pytest.approx(0.75 * best[0]), best[1])
    assert 50 < np.count_nonzero(others[Awareness.confidence]) < 190


def alarmed():
    app = build()
    app.add_system(lambda world, dt: alert_allies(world, world.query(Awareness), 6))
    return app


def test_an_alarm_runs_down_a_line_and_never_echoes():
    app = alarmed()
    world = app.world
    line = place(world, [(5 * i, 0) for i in range(5)], Faction("a"), Awareness(memory=math.inf))
    thief = world.spawn(Position(-50, 0), Faction("b"))
    inform(world, world.batch(line.ids[:1]), (-3, 0), thief)
    app.step(20)
    assert line[Awareness.confidence] == pytest.approx(0.75 ** np.arange(5))
    assert (line[Awareness.place] == (-3, 0)).all() and (line[Awareness.threat] == thief).all()
    for count in range(1, 6):
        forget_threat(world, world.batch(line.ids[count - 1]))
        app.step(3)
        assert np.count_nonzero(line[Awareness.confidence]) == 5 - count
    inform(world, world.batch(line.ids[-1]), (30, 0), thief)
    app.step(6)
    assert (line[Awareness.place] == (30, 0)).all()


def test_all_the_senses_survive_a_save():
    rng, app = np.random.default_rng(3), alarmed()
    parts = Hearing(), Noisy(), Sight(range=2), Steering(), Health(), Weapon(reach=30), Think(0.2)
    reds, blues = (place(app.world, rng.uniform(0, 20, (12, 2)), Faction(side), *parts) for side in "rb")
    reds[Weapon.target] = blues.ids
    app.send(MoveTo(blues.ids, (0, 0)))
    app.step(8)
    assert_survives_save(app, alarmed, ticks=15)
    assert len(set(app.world.query(Awareness)[Awareness.sense])) > 2


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda world, units: Noise((0, math.nan), 1), InvalidValueError, "Noise.position"),
        (lambda world, units: Noise((0, 0), -1), InvalidValueError, "Noise.loudness"),
        (lambda world, units: emit_noise(world, 3, 1), InvalidValueError, "one .x, y."),
        (lambda world, units: emit_noise(world, (0, 0), [1, 2]), InvalidValueError, "one loudness"),
        (lambda world, units: emit_noise(world, (0, 0), math.nan), InvalidValueError, "loudness"),
        (lambda world, units: alert_allies(world, units, -1), InvalidValueError, "radius"),
        (lambda world, units: alert_allies(world, units, [1, 2]), InvalidValueError, "one radius"),
        (lambda world, units: alert_allies(world, [1]), TypeError, "expected a Batch"),
        (lambda world, units: inform(world, units, 3), InvalidValueError, "a point"),
        (lambda world, units: inform(world, units, (0, 0), confidence=2), InvalidValueError, "0 to 1"),
        (
            lambda world, units: forget_threat(world, world.spawn_batch(1, Health())),
            NotFoundError,
            "Awareness",
        ),
    ],
)
def test_bad_arguments_are_refused(call, error, words):
    world = build().world
    with pytest.raises(error, match=words):
        call(world, world.spawn_batch(1, Awareness()))
