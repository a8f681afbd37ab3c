"""The outcome, the flags, and that each thing in rules.yaml is worth its price somewhere."""

import numpy as np
import pytest

from rabble.components import Animator, Archetype, Faction, Health, Labourer, Position, Sprite, Weapon
from rabble.demos.skirmish import build, is_over, report, scenes
from rabble.demos.skirmish.state import RULES, Blurbs, Match, Records, Resign, buildings
from rabble.engine import InvalidValueError, ResetScenes, Scenes
from rabble.systems.commanding import AttackMove
from rabble.systems.economy import Economy, Research, grant
from rabble.systems.rules import spawn, spawn_batch


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    rows = ["." * 110] * 36
    rows[3] = "...H" + "." * 101 + "H...."
    path = tmp_path_factory.mktemp("maps") / "field.map"
    path.write_text("\n".join(rows))
    return path


@pytest.fixture
def app(field):
    """Nobody leads either side."""
    with build(bot=False, red="rush", map_path=field, tick_rate=10) as app:
        app.world.resource(Match).players["red"] = "player"
        yield app


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ({"soldier": 7}, {"archer": 7}),
        ({"elephant": 2}, {"soldier": 7}),
        ({"archer": 21}, {"elephant": 6}),
        ({"soldier": 10, "archer": 11}, {"soldier": 21}),
        ({"tower": 1}, {"soldier": 2}),
    ],
    ids=lambda army: "+".join(army),
)
def test_for_the_same_price_each_fighter_beats_another(app, winner, loser):
    world, prices, armies = app.world, [], []
    for team, army, x, back in (("blue", winner, 47, -1), ("red", loser, 63, 1)):
        armies.append([])
        for kind, count in army.items():
            gap, files = (2.2, 4) if kind == "elephant" else (1.1, 7)
            rank, file = np.divmod(np.arange(count), files)
            places = np.column_stack([x + back * rank * gap, 22 + (file - (min(count, files) - 1) / 2) * gap])
            armies[-1] += spawn_batch(world, kind, count, Faction(team), {Position.xy: places}).ids.tolist()
            x += back * (rank[-1] + 1) * gap
        app.send(AttackMove(np.array(armies[-1]), (55 - back * 9, 22)))
        catalogue = world.resource(Economy).catalogue
        prices.append(sum(sum(catalogue[kind].cost.values()) * count for kind, count in army.items()))
    while world.tick < 600 and all(world.exists(army).any() for army in armies):
        app.step(10)
    assert prices[0] == pytest.approx(prices[1], rel=0.03)
    assert [world.exists(army).any() for army in armies] == [True, False]
    assert world.resource(Records).lost["red"] == prices[1]


def test_each_upgrade_improves_all_that_it_names_for_its_own_side(app):
    world, economy = app.world, app.world.resource(Economy)
    assert {*world.resource(Blurbs).text} == {*economy.catalogue, *economy.upgrades}
    grant(world, "blue", {"gold": 1000, "wood": 1000})
    spawn(world, "barracks", Faction("blue"), Position(20.5, 30.5))
    for number, (name, upgrade) in enumerate(economy.upgrades.items()):
        upgrade.time = 0.1
        app.send(
            Research(spawn(world, upgrade.made_at, Faction("blue"), Position(26 + 6 * number, 30)), name)
        )
    app.step(5)
    for name, column in (
        ("peasant", Labourer.capacity),
        ("soldier", Weapon.damage),
        ("soldier", Health.maximum),
        ("elephant", Weapon.damage),
        ("archer", Weapon.reach),
        ("archer", Health.maximum),
        ("tower", Weapon.damage),
    ):
        pair = [spawn(world, name, Faction(team), Position(50, 20)) for team in ("blue", "red")]
        app.step()
        blue, red = world.gather(column, pair)
        assert blue > red
        world.despawn(pair)


def test_a_side_loses_with_its_last_building_whatever_units_it_has(app):
    world = app.world
    (hall,), farm = buildings(world, "red").ids, spawn(world, "farm", Faction("red"), Position(60, 30))
    world.get(hall, Health).current = 0
    app.step(20)
    assert not is_over(world) and report(world)["winner"] is None
    world.get(farm, Health).current = 0
    app.step(5)
    result, samples = report(world), len(world.resource(Records).seconds)
    assert is_over(world) and (result["winner"], result["units"]["red"]) == ("blue", 5)
    world.despawn(buildings(world, "blue").ids)
    app.send(Resign("blue"))
    app.step(60)
    assert [report(world)[key] for key in ("winner", "seconds")] == ["blue", result["seconds"]]
    assert len(world.resource(Records).seconds) == samples


def test_nobody_wins_if_both_fall_at_once(app):
    for team in ("blue", "red"):
        buildings(app.world, team)[Health.current] = 0
    app.step()
    assert report(app.world)["winner"] == "nobody"


def test_resigning_ends_the_game_and_its_records(app):
    app.step(13)
    app.send(Resign("blue"))
    app.step(10)
    assert report(app.world)["winner"] == "red" and app.world.resource(Records).seconds == [0, 1.3]
    with pytest.raises(InvalidValueError, match="blue and red, not 'green'"):
        Resign("green")


def test_a_kind_that_the_rules_add_has_the_looks_that_it_names(tmp_path):
    added = """archetypes:
  ranger: {extends: archer, components: {Unit: archer}}
  keep: {extends: tower, components: {Structure: tower}}
"""
    (tmp_path / "mine.yaml").write_text(RULES.read_text().replace("archetypes:\n", added, 1))
    with build(rules=tmp_path / "mine.yaml") as app:
        world = app.world
        ranger, keep = (spawn(world, name, Faction("red"), Position(50, 50)) for name in ("ranger", "keep"))
        assert (world.get(ranger, Archetype).name, world.get(ranger, Animator).rig) == (
            "ranger",
            "red/archer",
        )
        assert world.get(keep, Sprite).image == "red/tower"


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ({"red": "player"}, "--red is easy, normal, hard or rush, not 'player'"),
        ({"blue": "Hard"}, "--blue is player, easy, normal, hard or rush, not 'Hard'"),
        ({"terrain": "island"}, "--terrain is land or islands, not 'island'"),
        ({"terrain": "islands", "map_path": "level.map"}, "Give --terrain or --map, not both"),
    ],
)
def test_wrong_flags_are_refused_before_a_window_opens(flags, told):
    for start in (build, scenes):
        with pytest.raises(InvalidValueError, match=told):
            start(**flags)


def test_the_start_screen_opens_the_game_that_was_chosen_and_again_is_another_map():
    with Scenes(*scenes(red="easy"), seed=100) as game:
        maps = []
        for _ in range(2):
            game.send(ResetScenes("play", blue="player", red="rush", terrain="islands"))
            game.step()
            assert game.app.world.resource(Match).players == {"blue": "player", "red": "rush"}
            maps.append(game.app.world.grid.terrain_mask("water"))
        assert maps[0].any() and (maps[0] != maps[1]).any()
