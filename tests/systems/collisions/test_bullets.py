import math
import runpy
from pathlib import Path

import numpy as np
import pytest
import shapely

from rabble.components import (
    Attached,
    Bullet,
    Collider,
    Health,
    Mover,
    Position,
    Projectile,
    Unguided,
    Weapon,
)
from rabble.engine import NO_ENTITY
from rabble.engine.testing import assert_survives_save
from rabble.systems.collisions import Struck
from rabble.systems.combat import Died, Hit, combat_plugin


@pytest.mark.parametrize("seed", range(2))
def test_each_strikes_the_first_moving_body_or_wall(game, rubble, seed):
    rng = np.random.default_rng(seed)
    g = game(rubble(rng, 30, 0.02))
    bodies = g.scatter(rng, 40, 30)
    g.step()
    shapes, radii = g.figures(bodies)
    shapes, radii, ids = np.append(shapes, g.walls()), np.append(radii, 0), np.append(bodies.ids, NO_ENTITY)
    steps = np.append(rng.uniform(-2.5, 2.5, (40, 2)), [(0, 0)], 0)
    bodies[Position.xy] += steps[:40]
    bullets = g.world.spawn_batch(300, Bullet(radius=0.05))
    bullets[Position.xy] = rng.uniform(0, 30, (300, 2))
    bullets[Bullet.velocity] = rng.normal(0, 1, (300, 2)) * 10 ** rng.uniform(1, 4, (300, 1))
    starts, flights = bullets[Position.xy].astype(float), bullets[Bullet.velocity].astype(float) / 30
    g.step()
    struck = {event.bullet: event for event in g.log}
    assert list(struck) == sorted(struck) and 100 < len(struck) < 270
    assert list(bullets.alive()) == [each for each in bullets if each not in struck]
    for bullet, start, flight in zip(bullets, starts, flights, strict=True):
        event = struck.get(bullet)
        time = math.dist(event.position, start) / math.hypot(*flight) if event else 1
        ends = start + (flight - steps) * time  # as each body sees it
        if time > 0:
            ways = shapely.linestrings(np.stack([np.broadcast_to(start, ends.shape), ends], 1))
            assert (shapely.distance(ways, shapes) > radii + 0.05 - 1e-4).all()
        if event:
            met = ids.tolist().index(event.target)
            assert shapely.Point(ends[met]).distance(shapes[met]) < radii[met] + 0.05 + 1e-4


def test_a_fast_mover_runs_into_a_slow_bullet(game):
    g = game()
    runner = g.world.spawn(Position(-20, 0), Mover((1200, 0)))
    g.world.spawn(Bullet((0, 1)))
    g.world.spawn(Position(20, -15), Bullet((0, 900)))  # it passes before the runner gets there
    g.step()
    assert [event.target for event in g.log] == [runner] and len(g.world.query(Bullet)) == 1


def test_damage_goes_through_combat_and_passes_the_owner(game):
    g = game(None, combat_plugin)
    world = g.world
    shooter = world.spawn(Collider(), Health())
    gun = world.spawn(Attached(shooter, (1, 0)), Collider())
    friend = world.spawn(Position(5, 0), Collider(), Health(25))
    first, second, third = world.spawn_batch(3, Position(-2, 0), Bullet((600, 0), 10, shooter))
    world.get(third, Bullet).owner = gun
    g.step()
    assert g.log[0] == Struck(first, shooter, friend, (4.5, 0), (-1, 0), (600, 0))
    assert world.events(Hit) == [Hit(friend, each, 10, (5, 0)) for each in (shooter, shooter, gun)]
    assert [each.entity for each in world.events(Died)] == [friend] and not world.exists(second)


def test_masks_choose_what_stops_it(game, drawn):
    g = game(drawn("..#......."))
    g.world.spawn(Position(4, 0.5), Collider(trigger=True, layer="zone"))
    weak_spot = g.world.spawn(Position(6, 0.5), Collider(trigger=True, layer="weak"))
    body = g.world.spawn(Position(8, 0.5), Collider(), Health())
    for mask in ("weak", "-walls", "* weak -walls"):
        g.world.spawn(Position(0.5, 0.5), Bullet((1e6, 0), mask=mask))
    g.step()
    assert [event.target for event in g.log] == [NO_ENTITY, body, weak_spot] and not g.world.events(Hit)


def test_it_goes_no_farther_than_its_lifetime_allows(game):
    g = game()
    near = g.world.spawn(Position(10.9, 0), Collider())
    g.world.spawn(Position(-11.1, 0), Collider())
    bullets = g.world.spawn_batch(2, Bullet(lifetime=0.35))
    bullets[Bullet.velocity] = [(30, 0), (-30, 0)]
    g.step(10)
    assert len(bullets.alive()) == 2
    g.step()
    assert [event.target for event in g.log] == [near] and not bullets.alive()


def test_unguided_shots_stray_into_whoever_is_in_the_way(game):
    g = game(None, combat_plugin)
    world = g.world
    target, between = (world.spawn(Position(x, 0), Collider(), Health(1000)) for x in (9, 4))
    gun = {"reach": 20, "projectile_speed": 20, "cooldown": 0.1, "windup": 0, "target": target}
    shooter = world.spawn(Weapon(1, **gun), Unguided(spread=math.radians(30), range=12), Collider())
    world.spawn(Position(9, 3), Weapon(100, **gun | {"cooldown": 99}))
    g.step()
    assert len(world.query(Projectile)) == len(world.query(Bullet)) == 1
    g.step(500)
    assert_survives_save(g.app, lambda: game(None, combat_plugin).app, 20)
    hits = [event.target for event in g.log]
    assert world.get(target, Health).current == 900 and set(hits) == {between}
    assert world.get(between, Health).last_attacker == shooter
    assert len(hits) / 172 == pytest.approx(2 * math.asin(0.5 / 4) / math.radians(30), abs=0.1)
    assert len(world.query(Bullet)) <= 7


def test_the_example_can_be_played():
    found = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "shooting_range.py"))
    with found["game"] as app:
        world, intent = app.world, found["Intent"]
        for move, ticks in [((0, 1), 18), ((0, -1), 15), ((1, 0), 28)]:  # over a coin, and out of the door
            app.send(intent(move))
            app.step(ticks)
        app.send(intent(aim=(24.5, 11.5), fire=True))
        app.step(60)
        assert world.resource(found["Score"]).coins == 1 and world.query(found["Spark"])
        assert len(world.query(Weapon)) == 3  # a crate is in the way
        app.send(intent((1, 0.6)))
        app.step(24)
        app.send(intent())
        app.step(60)
        assert world.resource(found["Score"]).falls == 1
        assert world.get(found["player"], Position).xy == found["START"]


@pytest.mark.parametrize(
    ("middle", "health"), [("bare", (41, None)), ("mortal", (50, 11)), ("shield", (50, None))]
)
def test_damage_to_a_child_goes_to_the_first_above_it_with_health(game, middle, health):
    g = game()
    body = g.world.spawn(Position(8, 5), Health(50))
    own = [Health(20)] if middle == "mortal" else []
    arm = g.world.spawn(Attached(body, offset=(0, -1), shields=middle == "shield"), *own)
    hand = g.world.spawn(Attached(arm, offset=(0, -1)), Collider(0.5))
    g.world.spawn(Position(4, 3), Bullet((30, 0), damage=9))
    g.step(9)
    assert [each.target for each in g.log] == [hand]
    assert (g.world.get(body, Health).current, g.world.get(arm, Health).current if own else None) == health
