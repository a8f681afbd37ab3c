import math

import numpy as np
import pytest

from rabble.components import (
    Agility,
    AnimationLayer,
    Animator,
    BrainFSM,
    Collider,
    Facing,
    Faction,
    FullBody,
    Health,
    HitReactions,
    Legs,
    Mover,
    Position,
    Reaction,
    Sprite,
    Steering,
    TokenHolder,
    TokenPool,
    Torso,
    Weapon,
)
from rabble.engine import NO_ENTITY, App, Grid, InvalidValueError
from rabble.engine.graphics import Camera
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.animation import Clip, Rig, add_rigs, is_striking, play
from rabble.systems.collisions import collisions_plugin
from rabble.systems.combat import Died, Hit
from rabble.systems.navigation import Movement, MoveTo, add_movements
from rabble.systems.navigation.mesh import NavMesh
from rabble.systems.reactions import (
    FinishedOff,
    FinishOff,
    Reacted,
    Recovered,
    finish_off,
    finishable,
    force_reaction,
    is_reacting,
    reactions_plugin,
)
from rabble.systems.rules import add_rules, spawn

LADDER = {"light_twitch": 2, "heavy_twitch": 10, "falter": 20, "pushback": 30, "knockdown": 40, "stagger": 50}


def game(grid=None, plugins=(collisions_plugin, reactions_plugin)):
    app = App(grid)
    app.add_plugins(*default_plugins(), *plugins)
    return app, app.world


def walled():
    costs = np.ones((12, 20))
    costs[:, 8] = math.inf
    return Grid(costs)


def hit(app, unit, *amounts, by=NO_ENTITY):
    """As a game's own rule would deal it, and then the rest of the tick."""
    for amount in amounts:
        app.world.get(unit, Health).current -= amount
        app.world.emit(Hit(unit, by, amount, app.world.get(unit, Position).xy))
    app.step()
    return app.world.get(unit, HitReactions).reaction


def test_damage_picks_the_strongest_reaction_that_it_reaches():
    app, world = game()
    found = [hit(app, world.spawn(HitReactions(**LADDER)), amount) for amount in (1, 2, 19, 20, 30, 49, 50)]
    assert found == list(Reaction)
    unit = world.spawn(Position(3, 4), HitReactions(**LADDER))
    assert hit(app, unit, 8, 8, 8) is Reaction.FALTER
    assert world.events(Reacted) == [Reacted(unit, Reaction.FALTER, "damage", 24, NO_ENTITY, (3, 4))]
    app.step(11)
    assert world.get(unit, HitReactions).reaction is Reaction.FALTER
    app.step()
    assert Recovered(unit, Reaction.FALTER) in world.events(Recovered)


@pytest.mark.parametrize(("gap", "third"), [(14, Reaction.FALTER), (15, Reaction.LIGHT_TWITCH)])
def test_hits_within_the_window_add_up(gap, third):
    app, world = game()
    unit = world.spawn(HitReactions(**LADDER, window=0.5))
    for _ in range(2):
        assert hit(app, unit, 8) is Reaction.LIGHT_TWITCH
        app.step(gap)
    assert hit(app, unit, 8) is third


def test_low_health_staggers_once_until_it_has_healed():
    app, world = game()
    unit = world.spawn(HitReactions(stagger_below=0.5, stagger_seconds=0.2, grace=0.1))
    assert hit(app, unit, 50) is Reaction.LIGHT_TWITCH
    assert hit(app, unit, 1) is Reaction.STAGGER and world.events(Reacted)[0].cause == "health"
    app.step(20)
    assert hit(app, unit, 1) is Reaction.LIGHT_TWITCH
    world.get(unit, Health).current = 50
    app.step()
    assert hit(app, unit, 1) is Reaction.STAGGER


@pytest.mark.parametrize("heals", [False, True])
def test_no_rate_of_fire_keeps_a_unit_from_fighting(heals):
    app, world = game()
    hero = world.spawn(Position(1, 0), Health(1000))
    reactions = HitReactions(**LADDER, window=9, stagger_below=0.5, stagger_seconds=1, push=0)
    unit, free = world.spawn(Health(1e4), reactions, Weapon(1, 5, 0.3, 0.1, target=hero)), []
    for tick in range(200):
        if heals:
            world.get(unit, Health).current = 5001 + tick % 2 * 100
        free.append(hit(app, unit, 12) < Reaction.FALTER)
    runs = "".join(".x"[not each] for each in free)
    assert max(map(len, runs.split("."))) <= 36 and min(map(len, runs.replace("x", " ").split()[1:-1])) >= 29
    assert world.get(hero, Health).current <= 1000 - 8


@pytest.mark.parametrize("reaction", list(Reaction)[1:], ids=lambda each: each.name)
@pytest.mark.parametrize("body", [Steering, Mover])
def test_what_each_reaction_stops(reaction, body):
    app, world = game()
    hero = world.spawn(Position(0, 9), Health(100), TokenPool(1))
    weapon = Weapon(reach=20, windup=0.3, cooldown=0.5, target=hero)
    unit = world.spawn(HitReactions(push=0), body(), weapon, TokenHolder(), Agility())
    if body is Mover:
        world.get(unit, Mover).velocity = (2, 0)
    else:
        app.send(MoveTo([unit], (50, 0)))
    app.step(5)
    force_reaction(world, unit, reaction)
    before = world.get(unit, Position).x
    app.step(10)
    assert (world.get(hero, Health).current == 100) == (reaction >= Reaction.FALTER)
    assert (world.get(unit, TokenHolder).held_for == NO_ENTITY) == (reaction >= Reaction.FALTER)
    assert (world.get(unit, Position).x == before) == (reaction >= Reaction.PUSHBACK)
    app.step(100)
    assert world.get(hero, Health).current < 100 and world.get(unit, Position).x > before + 0.5


def test_a_unit_stunned_in_a_moving_crowd_keeps_no_velocity_of_its_own():
    app, world = game()
    crowd = world.spawn_batch(49, Steering(radius=0.4), HitReactions(), Agility(acceleration=3))
    crowd[Position.xy] = np.mgrid[:7, :7].reshape(2, -1).T
    app.send(MoveTo(crowd.ids, (60, 3)))
    app.step(40)
    unit, others = int(crowd.ids[31]), crowd.where(np.arange(49) != 31)
    assert world.get(unit, Steering).velocity[0] > 1
    force_reaction(world, unit, "stagger")
    place, facing, start = (
        world.get(unit, Position).xy,
        world.get(unit, Facing).angle,
        others[Position.x].mean(),
    )
    for _ in range(90):
        app.step()
        assert world.get(unit, Steering).velocity == world.get(unit, Agility).velocity == (0, 0)
        assert (world.get(unit, Position).xy, world.get(unit, Facing).angle) == (place, facing)
    assert others[Position.x].mean() > start + 4 and world.get(unit, Steering).max_speed == 2
    app.step(45)
    assert world.get(unit, Position).x > place[0] + 1


@pytest.mark.parametrize("body", [Steering(), Mover(), Sprite()], ids=lambda each: type(each).__name__)
@pytest.mark.parametrize(
    "plugins", [(collisions_plugin, reactions_plugin), (reactions_plugin, collisions_plugin)]
)
def test_a_push_goes_away_from_the_attacker_and_stops_at_walls(body, plugins):
    app, world = game(walled(), plugins)
    hero = world.spawn(Position(1, 2))
    free, pinned = world.spawn_batch(2, body, HitReactions(pushback=1, push=2.5))
    world.get(free, Position).xy, world.get(pinned, Position).xy = (4, 6), (6, 2)
    world.get(pinned, HitReactions).push = 900
    hit(app, free, 1, by=hero), hit(app, pinned, 1, by=hero)
    app.step(20)
    assert world.get(free, Position).xy == pytest.approx((5.5, 8), abs=1e-3)
    assert 7.3 < world.get(pinned, Position).x < 8


@pytest.mark.parametrize("first", [False, True])
def test_the_edge_of_a_navmesh_stops_a_thrown_unit(first):
    app = App()
    app.add_plugins(*[reactions_plugin] * first, *default_plugins(), *[reactions_plugin] * (not first))
    rooms = [[(x, 0), (x + 4, 0), (x + 4, 4), (x, 4)] for x in (0, 4.2)]
    add_movements(app, Movement("foot", follows=NavMesh(rooms)))
    unit = app.world.spawn(Position(6, 2), Steering(movement="foot"), HitReactions(push=5))
    app.step()
    force_reaction(app.world, unit, Reaction.PUSHBACK)
    for _ in range(15):
        app.step()
        assert app.world.get(unit, Position).x > 4.19
    assert app.world.get(unit, Position).x < 4.3


def test_a_solid_collider_stops_a_thrown_mover():
    app, world = game()
    world.spawn(Position(-2, 0), Collider(size=(1, 4)))
    unit = world.spawn(Mover(), HitReactions(push=5))
    force_reaction(world, unit, Reaction.KNOCKDOWN)
    app.step(20)
    assert world.get(unit, Position).x == pytest.approx(-1, abs=0.01)


class Wincing(AnimationLayer):
    pass


@pytest.mark.parametrize("on_demand", [False, True])
@pytest.mark.parametrize("reaction", [Reaction.HEAVY_TWITCH, Reaction.FALTER])
def test_a_twitch_lets_the_clip_go_on_and_a_falter_cuts_it_short(reaction, on_demand):
    app, world = game()
    how = {"on_demand": True} if on_demand else {"when": is_striking}
    swing = Clip("swing", ["a", "b", "c", "d"], fps=5, loop=False, hit=3, **how)
    layers = {
        Torso: [swing, Clip("idle", ["a"])],
        Legs: [Clip("stand", ["a"])],
        Wincing: [Clip("wince", ["a"], when=is_reacting(Reaction.HEAVY_TWITCH))],
        FullBody: [Clip("down", ["a"], when=is_reacting(Reaction.KNOCKDOWN))],
    }
    add_rigs(app, Rig("duellist", layers))
    hero = world.spawn(Position(0.3, 0), Health(100))
    weapon = Weapon(windup=0.6, cooldown=9, target=NO_ENTITY if on_demand else hero)
    unit = world.spawn(Animator("duellist"), HitReactions(falter_seconds=0.1), weapon)
    if on_demand:
        play(world, unit, "swing", target=hero)
    app.step(3)
    force_reaction(world, unit, reaction)
    app.step(2)
    twitched = reaction is Reaction.HEAVY_TWITCH
    clips = world.get(unit, Torso).clip, world.get(unit, Wincing).clip
    assert clips == (("swing", "wince") if twitched else ("idle", ""))
    app.step(40)
    assert world.get(hero, Health).current == (90 if twitched else 100)


def test_only_a_staggered_foe_in_reach_can_be_finished():
    app, world = game(walled())
    hero = world.spawn(Position(7, 5), Faction("marines"), Steering(), HitReactions())
    places = {
        "near": (6, 4),
        "next": (7, 7),
        "far": (3, 5),
        "walled": (9.1, 5),
        "friend": (7, 4),
        "down": (6, 5),
    }
    units = {
        name: world.spawn(
            Position(*xy), HitReactions(push=0), Faction("marines" if name == "friend" else "imps")
        )
        for name, xy in places.items()
    }
    assert finishable(world, hero) == NO_ENTITY
    for name, unit in units.items():
        force_reaction(world, unit, "knockdown" if name == "down" else "stagger")
    assert finishable(world, hero, 2) == units["near"]
    app.send(FinishOff(hero, 2))
    app.step()
    assert world.events(FinishedOff) == [FinishedOff(units["near"], hero, (6, 4))]
    assert world.events(Died) == [Died(units["near"], (6, 4), "imps", hero)]
    force_reaction(world, hero, "falter")
    assert finish_off(world, hero, 2) == NO_ENTITY
    app.step(14)
    assert [finish_off(world, each, 2) for each in (hero, hero, units["near"])] == [units["next"], 0, 0]


def test_brains_in_yaml_reel_and_finish(tmp_path):
    (tmp_path / "rules.yaml").write_text("""
archetypes:
  imp: {components: {Faction: imps, HitReactions: }, brain: imp}
  hunter: {components: {Faction: marines}, brain: hunter}
machines:
  imp:
    states:
      start: {enter: {react: stagger}, transitions: {to: reel, when: [is_stunned, is_reacting: stagger]}}
      reel:
trees:
  hunter: [wait: 0.2, can_finish: 3, finishing_move: 3]
""")
    app, world = game(plugins=())
    add_rules(app, tmp_path / "rules.yaml")
    imp = spawn(world, "imp", Position(0, 0))
    _, nearer = (spawn(world, "hunter", Position(x, 0)) for x in (2, -1))
    app.step(3)
    assert world.get(imp, BrainFSM).state == "reel"
    while world.exists(imp) and world.tick < 20:
        app.step()
    assert world.events(FinishedOff) == [FinishedOff(imp, nearer, (0, 0))]


def test_reactions_survive_a_save():
    app, world = game(walled())
    hero = world.spawn(Position(1, 1), Health(1e4))
    for row, reaction in enumerate(list(Reaction)[1:]):
        for x, body in ((3, Steering()), (6, Mover((0.2, 0)))):
            reactions = HitReactions(**LADDER, window=2, knockdown_seconds=0.5, stagger_seconds=0.6)
            unit = world.spawn(Position(x, 1 + 1.5 * row), body, reactions, Weapon(1, 20, target=hero))
            world.spawn(Position(1, 5), Weapon(7, 20, 0.2, 0.1, target=unit))
            force_reaction(world, unit, reaction, hero)
    app.step(4)
    assert_survives_save(app, lambda: game(walled())[0], 30)


def test_mistakes_are_named():
    app, world = game()
    with pytest.raises(InvalidValueError, match=r"force_reaction: .*'stager'.*'stagger'"):
        force_reaction(world, [], "stager")
    with pytest.raises(InvalidValueError, match=r"FinishOff: .* reach"):
        FinishOff(1, reach=-1)
    with pytest.raises(TypeError, match=r"finish_off: .*app.world"):
        finish_off(app, 1)


@pytest.mark.gl
@pytest.mark.parametrize("look", [Sprite("triangle"), Steering()], ids=["sprite", "disc"])
def test_each_reaction_looks_different_and_drawing_changes_nothing(look):
    app, world = game()
    (unit,), pictures = world.spawn_batch(1, look, HitReactions(push=0)), []
    camera = world.resource(Camera)
    camera.center, camera.zoom = (0, 0), 30
    for reaction in [*Reaction, Reaction.NONE]:
        if reaction:
            force_reaction(world, unit, reaction)
        app.step(3 if reaction else 100)
        before = app.checksum()
        pictures.append(app.screenshot(size=(64, 64)).tobytes())
        assert app.checksum() == before
    assert len(set(pictures)) == 7 and pictures[0] == pictures[-1]
