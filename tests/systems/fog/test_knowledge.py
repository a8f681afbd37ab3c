import numpy as np
import pytest

from rabble.components import (
    Archetype,
    DeadBody,
    Faction,
    Footprint,
    Health,
    Position,
    Projectile,
    Relations,
    Sight,
    Sprite,
    Stance,
    Steering,
    Weapon,
)
from rabble.engine import App, Grid, InvalidValueError, NotFoundError, RabbleError
from rabble.engine.testing import assert_survives_save
from rabble.systems.fog import (
    FogOfWar,
    explored_cells,
    field_of_view,
    fog_plugin,
    has_fog,
    is_explored,
    is_visible,
    reveal,
    sightings,
    visible_cells,
    visible_entities,
)
from rabble.systems.fog.state import Fog
from rabble.systems.rules import RulesError, add_rules

LOOK = 8  # ticks, in which every faction has looked


def game(**tuning):
    costs = np.ones((30, 70))
    costs[5:25, 35] = np.inf
    app = App(Grid(costs))
    app.add_resource(FogOfWar(**tuning))
    app.add_plugins(fog_plugin)
    return app


def unit(app, faction, x, y, *more):
    return app.world.spawn(Position(x, y), Faction(faction), Steering(), Sight(range=6), *more)


def put(app, entity, x, y):
    app.world.get(entity, Position).xy = x, y
    app.step(LOOK)


def known(app, faction="blue"):
    return sightings(app.world, faction).ids.tolist()


def test_a_faction_sees_what_its_eyes_do_and_keeps_what_it_has_explored():
    app = game()
    world, scout = app.world, unit(app, "blue", 33.5, 10.5)
    unit(app, "red", 60, 10)
    assert not explored_cells(world, "blue").any()
    app.step()
    first, there = visible_cells(world, "blue"), field_of_view(world.grid, (33.5, 10.5), 6)
    assert (first == there).all() and not first.flags.writeable
    put(app, scout, 5, 5)
    here = field_of_view(world.grid, (5, 5), 6)
    assert (visible_cells(world, "blue") == here).all() and (first == there).all()
    assert (explored_cells(world, "blue") == here | there).all()
    points = [(5, 5), (33, 10), (37, 10), (-0.5, 5), (1e9, 1e9)]
    assert is_visible(world, "blue", points).tolist() == [True, False, False, False, False]
    assert is_explored(world, "blue", points).tolist() == [True, True, False, False, False]
    assert is_visible(world, "red", (60, 10)) is True and is_visible(world, "green", (60, 10)) is False


def test_a_unit_is_remembered_as_last_seen_and_then_forgotten():
    app = game(memory=2)
    unit(app, "blue", 10, 10)
    foe = unit(app, "red", 13, 10, Archetype("archer"), Health(50, 80), Weapon(damage=4, cooldown=2, reach=7))
    app.step()
    assert list(visible_entities(app.world, "blue")) == [foe]
    app.world.get(foe, Health).current = 1
    put(app, foe, 50, 10)
    seen = sightings(app.world, "blue")
    assert (seen.faction[0], seen.archetype[0], seen.position.tolist()) == ("red", "archer", [[13, 10]])
    assert (seen.health[0], seen.max_health[0], seen.strength[0], seen.reach[0]) == (50, 80, 10, 7)
    assert (seen.tick[0], seen.age[0]) == (0, pytest.approx(0.3))
    assert seen.hostile[0] and not seen.in_view[0] and not seen.fixed[0]
    assert not visible_entities(app.world, "blue") and len(seen.where(seen.in_view)) == 0
    app.world.despawn(foe)  # which blue cannot know
    app.step(45)
    assert known(app) == [foe]
    app.step(15)
    assert known(app) == []


@pytest.mark.parametrize("end", [lambda w, e: w.despawn(e), lambda w, e: w.add(e, DeadBody())])
def test_a_unit_that_dies_in_view_is_forgotten_at_once(end):
    app = game()
    unit(app, "blue", 10, 10)
    foe = unit(app, "red", 13, 10)
    app.step()
    end(app.world, foe)
    app.step(LOOK)
    assert known(app) == [] and not visible_cells(app.world, "red").any()


def test_a_building_is_seen_by_a_corner_and_remembered_until_its_place_is_seen_empty():
    app = game(memory=0)
    scout = unit(app, "blue", 10.5, 10.5)
    hall = app.world.spawn(Position(18, 10), Faction("red"), Footprint(4, 4))
    app.world.spawn(Position(19, 10), Faction("red"), Footprint(4, 4))
    mine = app.world.spawn(Position(10.5, 12.5), Footprint())
    app.world.spawn(Position(10, 9), Sprite("circle"))
    app.world.spawn(Position(10, 9), Faction("red"), Projectile())
    app.step()
    seen = sightings(app.world, "blue")
    assert seen.ids.tolist() == [hall, mine] and not is_visible(app.world, "blue", (18, 10))
    assert (
        seen.size.tolist() == [[4, 4], [1, 1]] and seen.hostile.tolist() == [True, False] and seen.fixed.all()
    )
    put(app, scout, 60, 10)
    app.world.despawn(hall)
    app.step(100)
    assert known(app) == [hall, mine]
    put(app, scout, 10.5, 10.5)
    assert known(app) == [mine]


def test_friends_lend_their_eyes():
    app = game()
    unit(app, "blue", 5, 5)
    friend, foe = unit(app, "green", 60, 10), unit(app, "red", 62, 10)
    relations = app.world.resource(Relations)
    relations.set("green", "blue", Stance.FRIENDLY, mutual=False)
    relations.set("green", "blind", Stance.FRIENDLY)
    app.step()
    assert known(app) == known(app, "blind") == [friend, foe]
    assert not is_visible(app.world, "green", (5, 5))


def test_a_crowd_is_known_as_brute_force_has_it():
    app, rng, expected = game(interval=0, memory=0.2), np.random.default_rng(5), {}
    world = app.world
    for _ in range(60):
        for faction in ("blue", "red", "red"):
            unit(app, faction, *rng.random(2) * (70, 30))
        everyone = world.query(Position)
        everyone[Position.xy] += rng.normal(0, 2, (len(everyone), 2))
        world.despawn(everyone.where(rng.random(len(everyone)) < 0.1))
        app.step()
        tick, reds = world.tick - 1, world.query(Faction)
        reds = reds.where(reds[Faction.name] == "red")
        expected = {
            entity: (place, when)
            for entity, (place, when) in expected.items()
            if tick - when <= 6
            and (entity in reds or when < tick - 1 or not is_visible(world, "blue", tuple(place)))
        }
        for entity, place in zip(reds, reds[Position.xy].tolist(), strict=True):
            if is_visible(world, "blue", tuple(place)):
                expected[entity] = place, tick
        seen = sightings(world, "blue")
        found = list(
            zip(seen.ids.tolist(), zip(seen.position.tolist(), seen.tick.tolist(), strict=True), strict=True)
        )
        assert found == sorted(expected.items())
    assert len(expected) > 5


def test_factions_look_in_different_ticks():
    app = game()
    unit(app, "blue", 10, 10), unit(app, "red", 13, 10)
    app.step(17)
    assert [sightings(app.world, side).tick[0] for side in ("blue", "red")] == [16, 12]


def test_a_glimpse_explores_and_notes_but_leaves_the_fog():
    app = game()
    mine = app.world.spawn(Position(60.5, 12.5), Footprint())
    reveal(app.world, "blue", np.indices((30, 70))[1] >= 50)
    assert explored_cells(app.world, "blue").sum() == 600 and not visible_cells(app.world, "blue").any()
    app.step(LOOK)
    assert known(app) == [mine] and not visible_entities(app.world, "blue")


def test_it_survives_a_save_though_texts_get_other_codes():
    def build(*texts):
        app = game(memory=1)
        for text in texts:
            app.world.code(text)
        return app

    def play(app):
        units = app.world.query(Steering)
        units[Position.x] = (units[Position.x] + 1.3) % 70
        if app.world.tick == 40:
            unit(app, "purple", 20, 10, Archetype("late"))

    app = build()
    for number in range(6):
        unit(app, ("blue", "red")[number % 2], number * 5, 3 + number * 2, Archetype(f"kind {number}"))
        app.world.spawn(Position(number * 11, 6), Footprint(2, 2), Sprite(f"house {number}"))
    for _ in range(30):
        play(app)
        app.step()
    assert len(known(app)) > 4
    assert_survives_save(app, lambda: build("late", "house 5", "red"), 40, play=play)


def test_a_save_whose_memory_is_out_of_shape_is_refused(tmp_path):
    app, other = game(), game()
    unit(app, "blue", 10, 10), unit(app, "red", 13, 10)
    app.step()
    blue = app.world.resource(Fog).factions["blue"]
    blue.figures = blue.figures[:0]
    app.save(tmp_path / "bad.save")
    with pytest.raises(RabbleError, match="'blue' knows through the fog"):
        other.load(tmp_path / "bad.save")
    assert other.world.tick == 0


def test_its_tuning_brings_it_and_is_checked(tmp_path):
    path, app = tmp_path / "rules.yaml", App(Grid(np.ones((4, 4))))
    path.write_text("tuning:\n  FogOfWar: {memory: -1}\n")
    with pytest.raises(RulesError, match=r"rules.yaml, line 2.*memory"):
        add_rules(App(), path)
    path.write_text("tuning:\n  FogOfWar: {explored: true}\n")
    assert not has_fog(app.world)
    add_rules(app, path)
    assert has_fog(app.world) and explored_cells(app.world, "blue").all()


def test_mistakes_are_named():
    with pytest.raises(NotFoundError, match="Add fog_plugin"):
        sightings(App().world, "blue")
    with pytest.raises(TypeError, match=r"Give app.world"):
        sightings(game(), "blue")
    with pytest.raises(InvalidValueError, match="a faction's name"):
        visible_cells(game().world, None)
    with pytest.raises(InvalidValueError, match=r"mask of bools of shape \(30, 70\)"):
        reveal(game().world, "blue", [(1, 2)])
    plane = App()
    plane.add_plugins(fog_plugin)
    unit(plane, "blue", 1, 1)
    with pytest.raises(InvalidValueError, match="needs a grid"):
        plane.step()
