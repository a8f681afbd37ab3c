import numpy as np
import pytest

from rabble.components import (
    BTree,
    Faction,
    Footprint,
    Health,
    Position,
    Relations,
    Sight,
    Stance,
    Steering,
    Weapon,
)
from rabble.engine import App, Grid, NotFoundError
from rabble.engine.testing import assert_survives_save
from rabble.systems.fog import FogOfWar, fog_plugin
from rabble.systems.influence import (
    InfluenceMaps,
    influence,
    influence_plugin,
    odds_here,
    outmatched,
    support_here,
    threat_here,
    threat_layer,
    threatened,
)
from rabble.systems.navigation import Movement, MoveTo, add_movements, navigation_plugin
from rabble.systems.rules import add_rules, spawn
from rabble.systems.steering import steering_plugin

UPDATE = 5  # ticks


def game(*plugins, **tuning):
    water = np.indices((40, 80))[1] == 70
    app = App(Grid(np.ones((40, 80)), terrain={"water": water}), tick_rate=10)
    app.add_resource(InfluenceMaps(**tuning))
    app.add_plugins(influence_plugin, *plugins)
    add_movements(
        app, Movement("wary", avoid={threat_layer("blue"): 20}), Movement("foot", terrain={"water": np.inf})
    )
    return app


def fighter(app, faction, x, y, strength=50, *more, moves=True):
    parts = Position(x, y), Faction(faction), Health(strength), Weapon(damage=strength, reach=4)
    return app.world.spawn(*parts, *([Steering()] if moves else []), *more)


def test_units_project_past_their_reach_and_towers_do_not():
    app = game()
    fighter(app, "blue", 10, 10, 30), fighter(app, "green", 10, 10, 20), fighter(app, "", 10, 10)
    fighter(app, "red", 50, 10, moves=False)
    app.world.resource(Relations).set("blue", "green", Stance.FRIENDLY)
    app.step()
    blue, red, steps = (
        influence(app.world, "blue"),
        influence(app.world, "red"),
        np.arange(5)[:, None] * (4, 0),
    )
    assert blue.own_at(steps + 10) == pytest.approx([50, 50, 100 / 3, 50 / 3, 0])
    assert blue.threat_at(np.add(steps, (50, 10))).tolist() == [50, 50, 0, 0, 0]
    assert (blue.own == red.threat).all() and (blue.threat == red.own).all()
    assert not influence(app.world, "nobody").threat.any()


def test_a_threat_that_is_gone_halves_in_each_fade_and_ends():
    app = game(fade=2)
    fighter(app, "blue", 10, 10)
    foe = fighter(app, "red", 50, 10)
    app.step(3)
    app.world.despawn(foe)
    app.step(20)
    assert influence(app.world, "blue").threat_at((50, 10)) == pytest.approx(25)
    app.step(100)
    assert not influence(app.world, "blue").threat.any()


def test_it_spreads_as_its_movement_walks_and_buildings_do_not_stop_it():
    for movement, crosses in (("", True), ("foot", False)):
        app = game(navigation_plugin, movement=movement)
        fighter(app, "red", 62, 10)
        app.world.spawn(Position(66, 20), Footprint(2, 40))
        app.step(2 * UPDATE)
        assert (influence(app.world, "red").own_at([(68, 10), (73, 10)]) > 0).tolist() == [True, crosses]
    with pytest.raises(NotFoundError, match=r"'fot'.*foot"):
        influence(game(movement="fot").world, "red")


def test_under_fog_it_goes_by_what_is_known_and_old_news_counts_for_less():
    app = game(fog_plugin, fade=0)
    app.world.resource(FogOfWar).memory = 10
    world, scout = app.world, fighter(app, "blue", 30, 10, 50, Sight(range=8))
    seen, _ = fighter(app, "red", 34, 10), fighter(app, "red", 60, 30)
    fighter(app, "red", 26, 14, 20, moves=False)
    app.step()
    assert influence(world, "blue").threat_at([(34, 10), (60, 30)]).tolist() == [50, 0]
    world.get(scout, Position).x, world.get(seen, Position).x = 2, 60
    app.step(53)
    assert influence(world, "blue").threat_at([(34, 10), (60, 10)]) == pytest.approx([25, 0], abs=1)
    app.step(60)
    assert influence(world, "blue").threat_at([(34, 10), (26, 14)]).tolist() == [0, 20]


def test_the_wary_go_round_a_threat_and_the_rest_go_through():
    app = game(navigation_plugin, steering_plugin)
    fighter(app, "red", 30, 18, 300, moves=False)
    pair = [
        app.world.spawn(Position(14, y), Faction("blue"), Steering(max_speed=4, movement=way))
        for y, way in ((18, "wary"), (17, ""))
    ]
    app.send(MoveTo(pair, (46, 18)))
    worst = np.zeros(2)
    for _ in range(40):
        app.step(3)
        places = app.world.gather(Position.xy, pair)
        worst = np.maximum(worst, influence(app.world, "blue").threat_at(places))
    assert worst.tolist() == [0, 300] and np.abs(places - (46, 18)).max() < 2
    assert list(app.world.grid.layers) == [threat_layer("blue")]


def test_a_wavering_threat_leaves_the_layer_alone_and_one_that_is_gone_clears_it():
    app = game(fade=0)
    fighter(app, "blue", 2, 2)
    foe = fighter(app, "red", 30, 18, 104, moves=False)  # just over two steps
    app.step()
    layer = app.world.grid.layers[threat_layer("blue")]
    first = layer.copy()
    for health in (85, 120, 70, 110):
        app.world.get(foe, Health).current = health
        app.step(20)
        assert (layer == first).all() and layer[18, 30] == 0.5
    app.world.despawn(foe)
    app.step(25)
    assert not layer.any()


def test_words_read_each_units_own_map():
    app = game()
    units = app.world.batch(
        [
            fighter(app, *each)
            for each in (("blue", 9, 9, 30), ("red", 10, 9, 90), ("blue", 60, 9, 5), ("", 9, 9))
        ]
    )
    app.step()
    answers = [word(app.world, units).tolist() for word in (threat_here(), support_here(), odds_here())]
    assert answers == [[90, 30, 0, 0], [30, 90, 5, 0], [0.25, 0.75, 1, 1]]
    assert threatened(above=40)(app.world, units).tolist() == [True, False, False, False]
    assert outmatched(by=0.3)(app.world, units).tolist() == [True, True, False, False]


RULES = """
archetypes:
  runner: {components: {Faction: blue, Steering: {max_speed: 5}, Weapon: }, brain: runner}
  raider: {extends: runner, brain: raider}
  reserve: {extends: runner, brain: reserve}
trees:
  runner: [threatened, seek_safety]
  raider: [go_to_weak_spot]
  reserve: [go_to_front]
"""


def from_rules(folder):
    (folder / "rules.yaml").write_text(RULES)
    app = App(Grid(np.where(np.indices((40, 80))[1] == 70, np.inf, 1.0)), tick_rate=10)
    app.add_plugins(navigation_plugin, steering_plugin, fog_plugin)
    add_rules(app, folder / "rules.yaml")
    add_movements(app, Movement("wary", avoid={threat_layer("blue"): 5}))
    return app


def test_brains_in_yaml_run_raid_and_reinforce_and_it_all_survives_a_save(tmp_path):
    app = from_rules(tmp_path)
    world = app.world
    (
        world.spawn(Position(69, 39), Faction("blue"), Sight(range=99)),
        world.spawn(Position(75, 9), Faction("blue"), Sight()),
    )
    fighter(app, "red", 30, 6, 400), fighter(app, "blue", 46, 6, 400)
    world.spawn(Position(6, 34), Faction("red"))
    world.spawn_batch(3, Position(76, 6), Faction("red"))  # weaker still, but beyond the wall
    units = [
        spawn(world, kind, Position(x, y))
        for kind, x, y in (("runner", 26, 6), ("raider", 40, 34), ("reserve", 62, 8))
    ]
    world.get(units[1], Steering).movement = "wary"
    app.step(14)
    world.grid.set((33, 9), np.inf)
    assert_survives_save(app, lambda: from_rules(tmp_path), 25)
    app.step(50)
    found, (runner, raider, reserve) = influence(world, "blue"), world.gather(Position.xy, units)
    assert found.threat_at(runner) == 0 and 10 < runner[0] < 26 and found.weak_spots[0, 0] > 70
    assert np.hypot(*(raider - (6, 34))) < 3 and 36 < reserve[0] < 44 and world.has(units[0], BTree)
