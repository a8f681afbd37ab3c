import math

import numpy as np
import pytest

from rabble.components import (
    Attached,
    Awareness,
    BrainFSM,
    BTree,
    Bullet,
    Collider,
    DeadBody,
    Facing,
    Faction,
    Health,
    HitReactions,
    LeavesBody,
    Mover,
    Position,
    Sense,
    Sight,
    Sprite,
    Status,
    Steering,
    Targeting,
    Think,
    TokenHolder,
    TokenPool,
    Weapon,
)
from rabble.engine import NO_ENTITY, App, Grid, Phase
from rabble.engine.graphics import Camera
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems import standard as do
from rabble.systems.collisions import collisions_plugin
from rabble.systems.combat import Died
from rabble.systems.decision import BehaviourTree, add_brains
from rabble.systems.navigation import MoveTo
from rabble.systems.reactions import bodies_plugin, force_reaction, reactions_plugin
from rabble.systems.rules import add_rules, spawn


def game():
    costs = np.ones((12, 20))
    costs[:, 15] = math.inf
    app = App(Grid(costs))
    app.add_plugins(*default_plugins(), collisions_plugin, bodies_plugin, reactions_plugin)
    add_brains(app, BehaviourTree("attack", do.attack()))
    return app, app.world


def kill(app, unit):
    app.world.get(unit, Health).current = 0
    app.step()


@pytest.mark.parametrize("body", [Steering, Mover, Sprite])
@pytest.mark.parametrize(("x", "end"), [(5, 7), (14, 14.5)])
def test_a_body_dies_once_slides_lies_and_is_removed(body, x, end):
    app, world = game()
    unit = world.spawn(Position(x, 5), body(), Health(5), Faction("orcs"), LeavesBody(seconds=1, slide=2))
    killer, deaths, places = world.spawn(Position(1, 5), Weapon(reach=20, windup=0, target=unit)), [], []
    while world.exists(unit):
        places.append(world.get(unit, Position).x)
        app.step()
        deaths += world.events(Died)
    assert deaths == [Died(unit, (x, 5), "orcs", killer)] and len(places) == 31
    assert places[10:] == pytest.approx([14.95 if body is Sprite and x == 14 else end] * 21, abs=0.02)


def test_what_dies_of_no_hit_does_not_slide_and_a_healer_can_still_save_it():
    app, world = game()
    poisoned, saved = (world.spawn(Position(x, 5), Health(0), LeavesBody(math.inf)) for x in (3, 5))

    def rescue(world, dt):
        world.get(saved, Health).current = 1

    app.add_system(rescue, phase=Phase.CLEANUP, before="deaths")
    app.step(20)
    assert list(world.query(DeadBody)) == [poisoned] and world.get(poisoned, Position).xy == (3, 5)


@pytest.mark.parametrize("eyes", [[Sight()], [Targeting()], []], ids=["sight", "targeting", "hit"])
def test_a_body_is_no_target_and_no_threat(eyes):
    app, world = game()
    hunter = world.spawn(Position(2, 5), Faction("men"), BTree("attack"), Weapon(1, 5), Health(), *eyes)
    weapon = Weapon(1, 5, 0.1, 0, target=hunter)
    orc = world.spawn(Position(5, 5), Faction("orcs"), LeavesBody(), weapon)
    app.step(5)
    known = world.get(hunter, Awareness)
    assert known.threat == orc and (eyes or known.sense is Sense.HIT)
    kill(app, orc)
    health = world.get(hunter, Health).current
    app.step()
    assert known.threat == NO_ENTITY and world.get(hunter, BTree).status is Status.SUCCESS
    world.get(hunter, Weapon).target, weapon.target = orc, hunter
    app.step(20)
    assert world.get(hunter, Weapon).target == NO_ENTITY and world.get(hunter, Health).current == health
    assert (world.get(orc, Faction).name, world.get(orc, DeadBody).faction) == ("", "orcs")


def test_walkers_movers_and_bullets_pass_over_a_body():
    app, world = game()
    body = world.spawn(Position(6, 5), Steering(max_speed=0), Collider(), LeavesBody(99))
    world.spawn(Attached(world.spawn(Attached(body))), Collider())
    kill(app, body)
    target = world.spawn(Position(14, 5), Collider(), Health(10))
    world.spawn(Position(2, 5), Bullet((600, 0), damage=1))
    app.step()
    assert world.get(target, Health).current == 9
    walker, mover = world.spawn(Position(4, 5), Steering()), world.spawn(Position(1, 5), Mover((2, 0)))
    app.send(MoveTo([walker], (13, 5)))
    for _ in range(100):
        app.step()
        assert world.get(walker, Position).y == pytest.approx(5, abs=0.01)
    assert world.get(mover, Position).x > 7.5 and world.get(body, Position).xy == (6, 5)


def test_a_body_gives_up_its_token_and_its_stagger():
    app, world = game()
    hero = world.spawn(Position(1, 1), Health(999), TokenPool(1))
    first, second = world.spawn_batch(2, TokenHolder(99), Weapon(target=hero), LeavesBody(), HitReactions())
    app.step()
    kill(app, first)
    app.step()
    assert [world.get(each, TokenHolder).held_for for each in (first, second)] == [NO_ENTITY, hero]
    force_reaction(world, second, "stagger")
    kill(app, second)
    assert not world.get(second, HitReactions).reaction and not force_reaction(world, second, "stagger")


def test_its_brain_learns_of_its_death_at_once_and_can_make_it_do_nothing(tmp_path):
    (tmp_path / "rules.yaml").write_text("""
archetypes:
  zombie: {components: {Position: [5, 5], LeavesBody: , Faction: dead, Think: 30}, brain: zombie}
machines:
  zombie:
    transitions: {to: dead, when: is_dead}
    states:
      lurk:
      dead:
        enter: {set: {Think.interval: 0}}
        update: heal
        tree: {parallel: [go_to: [1, 1], look_round]}
""")
    app = App()
    app.add_plugins(*default_plugins())
    add_rules(app, tmp_path / "rules.yaml")
    world = app.world
    zombie = spawn(world, "zombie")
    app.step(2)
    kill(app, zombie)
    app.step()
    assert world.get(zombie, BrainFSM).state == "dead"
    app.step(30)
    assert world.get(zombie, Think).interval == 0 and world.get(zombie, Health).current == 0
    assert (world.get(zombie, Position).xy, world.get(zombie, Facing).angle) == ((5, 5), 0)


def test_a_melee_with_bodies_survives_a_save():
    app, world = game()
    for x, side in ((5, "men"), (7, "orcs")):
        band = world.spawn_batch(
            5, Faction(side), BTree("attack"), Sight(), Weapon(40, 1, 0.3), LeavesBody(0.6)
        )
        band[Position.xy] = [(x, y) for y in range(3, 8)]
    while not world.query(DeadBody):
        app.step()
    app.step(2)
    first = world.query(DeadBody)
    assert_survives_save(app, lambda: game()[0], 25)
    assert not first.alive()


@pytest.mark.gl
def test_a_body_darkens_lies_under_the_living_and_fades():
    app, world = game()
    camera = world.resource(Camera)
    camera.center, camera.zoom = (5, 5), 30

    def middle():
        return app.screenshot(size=(32, 32)).getpixel((16, 16))[:3]

    ground = middle()
    walker = world.spawn(Position(9, 5), Sprite("square", tint=0x00FF00FF))
    kill(app, world.spawn(Position(5, 5), Sprite("square"), LeavesBody(seconds=2, tint=0xC00000FF)))
    app.step(15)
    assert middle() == (192, 0, 0)
    world.get(walker, Position).x = 5
    app.step(2)
    assert middle() == (0, 255, 0)
    world.despawn(walker)
    app.step(28)
    assert middle() == pytest.approx(np.mean([ground, (192, 0, 0)], axis=0), abs=8)
