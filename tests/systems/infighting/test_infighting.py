import math

import numpy as np
import pytest

from rabble.components import (
    Awareness,
    BTree,
    Faction,
    Feuding,
    Health,
    LeavesBody,
    Position,
    Protagonist,
    Relations,
    Sight,
    Stance,
    Targeting,
    Weapon,
)
from rabble.engine import NO_ENTITY, App, Grid, InvalidValueError
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.collisions import collisions_plugin
from rabble.systems.combat import Hit
from rabble.systems.infighting import (
    FeudBegan,
    FeudEnded,
    FeudRule,
    Grievances,
    Infighting,
    WarBegan,
    WarEnded,
    infighting_plugin,
)
from rabble.systems.reactions import bodies_plugin
from rabble.systems.rules import RulesError, add_rules, spawn
from rabble.systems.senses import forget_threat


def game(*rules, grid=None):
    app = App(grid)
    app.add_resource(Infighting(list(rules), truce=0.5))
    app.add_plugins(infighting_plugin, bodies_plugin)
    app.world.resource(Relations).set("imps", "knights", Stance.FRIENDLY)
    return app, app.world


def unit(world, faction, x, *more):
    return world.spawn(Position(x, 0.5), Faction(faction), Sight(), Awareness(), Health(), *more)


def strike(app, *pairs):
    for victim, attacker in pairs:
        app.world.emit(Hit(victim, attacker, 1, (0, 0)))
    app.step()


def feuds(world):
    units = world.query(Feuding)
    return {each: foe for each, foe in zip(units, units[Feuding.foe].tolist(), strict=True) if foe}


@pytest.mark.parametrize("seed", range(2))
def test_feuds_begin_on_the_hits_that_a_plain_count_gives(seed):
    app, world = game(FeudRule("imps", attacker="knights", hits=3, window=0.3, seconds=0))
    rng, recent, expected, found = np.random.default_rng(seed), [], [], []
    for tick in range(120):
        pairs = [(unit(world, "imps", 1), unit(world, "knights", 2)) for _ in range(rng.poisson(0.35))]
        recent = [each for each in recent if tick - each <= 9]
        for pair in pairs:
            recent.append(tick)
            if len(recent) == 3:
                expected.append(pair)
                recent = []
        strike(app, *pairs, *(pair[::-1] for pair in pairs))
        found += [(event.entity, event.foe) for event in world.events(FeudBegan)]
    assert found == expected and len(found) > 5


def test_each_pair_of_factions_has_its_own_response():
    app, world = game(
        FeudRule("knights", attacker="imps", response="ignore"),
        FeudRule("imps", attacker="knights", response="kin", hits=1, radius=3),
        FeudRule(hits=1),
    )
    imp, kin, far = (unit(world, "imps", x) for x in (0, 2.9, 3.1))
    player = unit(world, "imps", 1, Protagonist())
    knight, other = unit(world, "knights", 5), unit(world, "knights", 1)
    strike(app, (knight, imp))
    assert feuds(world) == {}
    strike(app, (imp, knight))
    assert world.events(FeudBegan) == [FeudBegan(imp, knight, "strays"), FeudBegan(kin, knight, "kin")]
    strike(app, (other, knight), (player, far))
    assert feuds(world) == {imp: knight, kin: knight, other: knight}
    assert world.get(far, Awareness).threat == NO_ENTITY


def test_pellets_enemies_and_aimed_blows_are_not_counted_as_strays():
    app, world = game(FeudRule(hits=2))
    imp, marine = unit(world, "imps", 0), unit(world, "marines", 3)
    knight, bully = unit(world, "knights", 1), unit(world, "knights", 2, Weapon(target=imp))
    strike(app, *[(imp, knight)] * 5, (imp, marine), (imp, bully), (imp, imp), (imp, NO_ENTITY))
    assert world.resource(Grievances).strays == {("imps", "knights"): [0]} and feuds(world) == {}


@pytest.mark.parametrize("retaliation", [True, False])
def test_the_blows_of_a_feud_do_not_keep_it_going(retaliation):
    app, world = game(FeudRule(hits=1, seconds=1, retaliation=retaliation))
    imp, knight, marine = (
        unit(world, "imps", 0, Targeting()),
        unit(world, "knights", 5),
        unit(world, "marines", 1),
    )
    strike(app, (imp, knight))
    for _ in range(29):
        strike(app, (knight, imp), (imp, knight))
        assert feuds(world) == {imp: knight} | ({knight: imp} if retaliation else {})
        assert [world.get(imp, Awareness).threat, world.get(imp, Targeting).target] == [knight, knight]
    app.step()
    assert FeudEnded(imp, knight, "faded") in world.events(FeudEnded)
    strike(app, (knight, imp))
    assert feuds(world) == {} and world.get(imp, Awareness).threat == marine
    app.step(15)
    assert not world.query(Feuding)
    strike(app, (knight, imp))
    assert feuds(world) == {knight: imp}


@pytest.mark.parametrize("ending", ["despawn", "body", "wall", "forget", "died", "switched"])
def test_a_feud_ends_early(ending):
    app, world = game(FeudRule(hits=1, patience=0.2), grid=Grid(np.ones((1, 9))))
    imp, knight = unit(world, "imps", 0.5, LeavesBody()), unit(world, "knights", 5.5, LeavesBody())
    strike(app, (imp, knight))
    app.step(10)
    if ending == "despawn":
        world.despawn(knight)
    elif ending == "wall":
        world.grid.set([(3, 0)], math.inf)
    elif ending == "forget":
        forget_threat(world, world.batch([imp]))
    elif ending == "switched":
        world.emit(Hit(imp, unit(world, "knights", 7.5), 1, (0, 0)))
    else:
        world.get(knight if ending == "body" else imp, Health).current = 0
    ended = []
    for _ in range(8):
        app.step()
        ended += world.events(FeudEnded)
    reason = {"despawn": "foe gone", "body": "foe gone", "wall": "lost", "forget": "lost"}.get(ending, ending)
    assert ended == [FeudEnded(imp, knight, reason)]
    assert knight not in (world.get(imp, Awareness).threat, world.get(imp, Sight).target)


@pytest.mark.parametrize(
    ("other", "stance"), [("knights", Stance.FRIENDLY), ("knights", Stance.NEUTRAL), ("imps", None)]
)
def test_a_war_makes_factions_hostile_and_leaves_relations_as_they_were(other, stance):
    app, world = game(FeudRule(response="faction", hits=1, seconds=0.5))
    if stance:
        world.resource(Relations).set("imps", other, stance)
    before = dict(world.resource(Relations).table)
    imp, attacker = unit(world, "imps", 0), unit(world, other, 2)
    far_imp, far_other, sniper = unit(world, "imps", 90), unit(world, other, 92), unit(world, "imps", 200)
    strike(app, (imp, attacker))
    assert world.events(WarBegan) == [WarBegan("imps", other)]
    strike(app, (sniper, far_other))
    everyone = world.query(Awareness)
    assert everyone[Awareness.threat].tolist() == [attacker, imp, far_other, far_imp, far_other]
    app.step(14)
    assert world.events(WarEnded) == [WarEnded("imps", other)]
    assert world.resource(Relations).table == before and not everyone[Awareness.threat].any()
    strike(app, (far_imp, far_other))
    assert not world.resource(Grievances).wars


RULES = """
archetypes:
  knight:
    components:
      Faction: knights
      Health: 1000
      Steering: {max_speed: 4}
      Collider:
      Sight: {angle: 90}
      Weapon: {reach: 4, cooldown: 0.3}
    brain: fight
  imp:
    extends: knight
    components:
      Faction: imps
      Sight: {range: 20}
      Weapon: {reach: 20, projectile_speed: 30}
      Unguided:
trees:
  fight:
    reactive: true
    selector:
      - [is_feuding, set: {Weapon.damage: 11}, attack]
      - [can_see, attack]
tuning:
  Infighting:
    pairs:
      - {victim: knights, attacker: imps, hits: 2, seconds: 2, response: RESPONSE}
"""


def crossfire(tmp_path, response):
    (tmp_path / "rules.yaml").write_text(RULES.replace("RESPONSE", response))
    app = App()
    app.add_plugins(*default_plugins(), collisions_plugin, infighting_plugin)
    app.world.resource(Relations).set("imps", "knights", Stance.FRIENDLY)
    add_rules(app, tmp_path / "rules.yaml")
    return app


def line_up(world):
    marine = world.spawn(Position(10, 0), Faction("marines"), Health(1e4))
    return spawn(world, "imp", Position(0, 0)), spawn(world, "knight", Position(7, 0)), marine


@pytest.mark.parametrize("response", ["ignore", "victim"])
def test_one_that_is_shot_in_the_back_turns_from_its_enemy_and_comes_back(tmp_path, response):
    app = crossfire(tmp_path, response)
    world, aims = app.world, []
    imp, knight, marine = line_up(world)
    for _ in range(95):
        app.step()
        aim = world.get(knight, Weapon).target, world.get(imp, Weapon).target
        aims += [aim] if all(aim) and aim not in aims[-1:] else []
    if response == "ignore":
        assert aims == [(marine, marine)] and world.get(imp, Health).current == 1000
    else:
        assert aims[:3] == [(marine, marine), (imp, marine), (imp, knight)]
        assert world.get(imp, Health).current < 1000 and feuds(world) == {}
        assert world.get(imp, BTree).running == "attack" and world.get(imp, Weapon).target == marine


@pytest.mark.parametrize("ticks", [18, 40])
def test_infighting_survives_a_save(tmp_path, ticks):
    app = crossfire(tmp_path, "faction")
    line_up(app.world)
    app.step(ticks)
    state = app.world.resource(Grievances)
    assert state.strays if ticks == 18 else state.wars
    assert_survives_save(app, lambda: crossfire(tmp_path, "faction"), 12 if ticks == 18 else 50)


def test_mistakes_are_named(tmp_path):
    with pytest.raises(RulesError, match=r"rules.yaml, line 28.*'victim'"):
        crossfire(tmp_path, "victm")
    with pytest.raises(InvalidValueError, match=r"FeudRule: .* hits"):
        FeudRule(hits=0)
