"""What is saved comes back, through a file and through a snapshot alike."""

import enum
import math
import random
from dataclasses import dataclass, field
from typing import NamedTuple

import esper
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from rabble.engine import (
    App,
    Column,
    Component,
    Entity,
    Grid,
    InvalidValueError,
    NotFoundError,
    Phase,
    RabbleError,
    Vec2,
    column,
    transient,
)


class Mood(enum.Enum):
    CALM = "calm"
    CROSS = ("any", "value")


class Gear(enum.Flag):
    HAT = 1
    BOOTS = 2


class Beast(Component):
    weight: Column[float] = column(1.0, low=0)
    legs: Column[int] = column(4, dtype=np.int8)
    tame: Column[bool] = column(False)
    called: Column[str] = column("")
    mood: Column[Mood] = column(Mood.CALM)
    gear: Column[Gear] = column(Gear(0))
    den: Column[Vec2] = column((0.0, 0.0), dtype=np.float32)
    rival: Column[Entity] = column(0)
    lit: Column[bool] = column(False, transient=True)


@dataclass
class Pack:
    items: list = field(default_factory=list)
    picture: object = transient(lambda: None)


class Asleep:
    pass


class Point(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Sealed:
    held: object


@dataclass
class Box:
    held: object = None
    cache: dict = transient(dict)


@dataclass
class Bell:
    loudness: int
    at: Vec2
    mood: Mood


@dataclass
class Feed:
    ids: np.ndarray


def game(grid=None, **options):
    app = App(grid, **options)
    app.add_resource(Box())
    app.add_command(Feed, lambda world, command: world.accumulate(Beast.weight, command.ids, 1.0))
    return app


@pytest.fixture(params=["file", "snapshot"])
def carry(request, path):
    """`carry(app)` keeps its state, and gives a function that puts that into any app."""

    def by_file(app):
        app.save(path)
        return lambda other: (other.load(path), other)[1]

    def by_snapshot(app):
        snapshot = app.snapshot()
        return lambda other: (other.restore(snapshot), other)[1]

    return by_file if request.param == "file" else by_snapshot


def test_every_kind_of_column_and_component_comes_back_under_its_id(carry):
    app = game(seed=7, tick_rate=50)
    beast = Beast(math.inf, -3, True, "Зорька 🐄", Mood.CROSS, Gear.HAT | Gear.BOOTS, (1.5, -2), rival=1)
    app.world.spawn_batch(3, Beast(called="first"))
    app.world.spawn(beast, Pack([1, "two"]), Asleep(), "a plain string")
    app.world.spawn()
    app.world.despawn([1, app.world.spawn()])
    app.step(3)
    other = game()
    other.world.spawn_batch(9, Beast(called="other codes"), Pack())
    world = carry(app)(other).world
    assert world.query().ids.tolist() == [2, 3, 4, 5]
    assert (world.get(4, Beast), world.get(4, Pack), world.get(4, str)) == (
        beast,
        Pack([1, "two"]),
        "a plain string",
    )
    assert world.query(Asleep).ids.tolist() == world.query(Pack).ids.tolist() == [4]
    assert (world.tick, world.dt, other.checksum()) == (3, 1 / 50, app.checksum())
    assert world.spawn() == 7


def test_the_edited_grid_replaces_the_apps_own(carry):
    app = game(Grid(np.ones((2, 3))))
    app.world.grid.set((2, 1), math.inf)
    into = carry(app)
    for other in (game(), game(Grid(np.ones((5, 5)))), game(Grid(np.full((2, 3), 2.0)))):
        assert into(other).world.grid.walls.tolist() == [[False] * 3, [False, False, True]]
    grid, version = app.world.grid, app.world.grid.version
    assert into(app).world.grid is grid
    assert grid.version == version  # so cached paths and pictures are kept
    assert carry(game())(app).world.grid is None


def test_random_streams_go_on_from_where_they_were(carry):
    app = game(seed=3)
    app.world.rng("used").integers(9, dtype=np.uint32)  # leaves half a word in hand
    other = game(seed=4)
    held = other.world.rng("unused")
    held.random()
    carry(app)(other)
    assert other.world.rng("used").integers(2**30, size=3, dtype=np.uint32).tolist() == (
        app.world.rng("used").integers(2**30, size=3, dtype=np.uint32).tolist()
    )
    assert held.random() == app.world.rng("unused").random()


def test_waiting_events_and_commands_arrive_once(carry):
    def build(heard):
        def ring(world, dt):
            if world.tick == 0:
                world.emit(Bell(1, (0, 0), Mood.CALM))
                world.emit_many(Bell, loudness=[2, 3], at=[(1, 2), (3, 4)], mood=[Mood.CROSS, Mood.CALM])

        app = game()
        app.add_system(lambda world, dt: heard.extend(world.events(Bell)), phase=Phase.INPUT)
        app.add_system(ring)
        app.add_system(lambda world, dt: heard.extend(bell.loudness for bell in world.events(Bell)))
        return app

    app, heard = build([]), []
    app.world.spawn(Beast())
    app.step()
    app.send(Feed(np.array([1, 1])))
    other = carry(app)(build(heard))
    other.step(2)
    assert heard == [Bell(1, (0, 0), Mood.CALM), Bell(2, (1, 2), Mood.CROSS), Bell(3, (3, 4), Mood.CALM)]
    assert other.world.get(1, Beast).weight == 3


HASHABLE = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(st.characters())
    | st.sampled_from([*Mood, *Gear, -0.0]),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3) | st.builds(Sealed, inner),
    max_leaves=4,
)
DTYPES = st.sampled_from(["?", "i1", "u8", "f2", "f4", ">f8", "c16", "U3"]).map(np.dtype)
VALUES = st.recursive(
    HASHABLE
    | st.floats()
    | npst.arrays(DTYPES, npst.array_shapes(min_dims=0, min_side=0, max_side=3))
    | st.sampled_from(
        [np.float32(0.1), np.int16(-4), np.bool_(True), np.str_("é"), Beast(2.0), Point(1, 2.5)]
    ),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(HASHABLE, inner, max_size=3)
        | st.sets(HASHABLE, max_size=3)
        | st.builds(Box, inner)
        | st.lists(inner, max_size=3).map(lambda items: np.fromiter(items, object, len(items)))
    ),
    max_leaves=8,
)


def same(a, b):
    if type(a) is not type(b):
        return False
    if isinstance(a, np.ndarray):
        alike = (a.dtype, a.shape) == (b.dtype, b.shape)
        return alike and (same(list(a), list(b)) if a.dtype == object else a.tobytes() == b.tobytes())
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, dict):
        return same(list(a.items()), list(b.items()))
    if isinstance(a, Box | Sealed):
        return same(a.held, b.held)
    return repr(a) == repr(b) if isinstance(a, float) else a == b


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(value=VALUES)
def test_any_value_of_state_comes_back_the_same(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "value.save"
    with game() as app, game() as other:
        app.world.resource(Box).held = value
        app.save(path)
        other.load(path)
        assert same(other.world.resource(Box).held, value)
        assert other.checksum() == app.checksum()


def test_two_classes_of_one_name_stay_apart(carry):
    other_mood = enum.Enum("Mood", "CALM GLAD", module=__name__, qualname="Other.Mood")
    app = game()
    app.world.resource(Box).held = [Mood.CALM, other_mood.CALM]
    assert carry(app)(game()).world.resource(Box).held == [Mood.CALM, other_mood.CALM]


def test_what_is_kept_is_a_copy(carry):
    app = game()
    app.world.spawn(Beast(), Pack([np.zeros(2)]))
    before, into = app.checksum(), carry(app)
    for _ in range(2):
        app.world.get(1, Pack).items[0] += 1
        app.world.get(1, Beast).weight = 9
        assert into(app).checksum() == before


def test_references_that_the_game_holds_follow_the_state(carry):
    app = game()
    world, beast, pack, box = app.world, Beast(5.0), Pack([1]), app.world.resource(Box)
    world.spawn(beast, pack)
    into, everyone = carry(app), world.query(Beast)
    beast.weight, pack.items, box.held = 6.0, [], "later"
    newcomer = world.get(world.spawn(Beast()), Beast)
    into(app)
    assert (beast.weight, pack.items, box.held, everyone[Beast.weight].tolist()) == (5.0, [1], None, [5.0])
    assert world.spawn(Beast(8.0)) == 2
    with pytest.raises(NotFoundError, match="entity 2 was despawned"):
        newcomer.weight = 1


def test_what_is_transient_is_not_kept(carry):
    app = game()
    app.add_resource(random.Random(), transient=True)
    app.world.spawn(Beast(lit=True), Pack(picture=print))
    app.world.resource(Box).cache["path"] = print
    into = carry(app)
    world = into(game()).world
    assert (world.get(1, Beast).lit, world.get(1, Pack).picture, world.resource(Box).cache) == (
        False,
        None,
        {},
    )
    world = into(app).world
    assert (world.get(1, Pack).picture, world.resource(Box).cache) == (print, {"path": print})


def test_a_transient_column_needs_a_default():
    with pytest.raises(TypeError, match=r"Lamp\.lit is transient, so it needs a default"):

        class Lamp(Component):
            lit: Column[bool] = column(transient=True)


def test_only_the_restore_hooks_run(carry):
    app, calls = game(), []
    app.world.spawn(Beast())
    into = carry(app)
    app.world.despawn(1)
    app.world.spawn(Beast())
    app.on_add(Beast, lambda world, batch: calls.append("add"))
    app.on_remove(Beast, lambda world, batch: calls.append("remove"))
    app.on_restore(lambda world: calls.append(world.query(Beast).ids.tolist()))
    into(app)
    assert calls == [[1]]


def test_random_games_return_to_any_snapshot_in_both_views():
    def view(world):
        found = {kind: dict(esper.get_component(kind)) for kind in (Beast, Pack, Asleep)}
        for kind, instances in found.items():
            assert sorted(instances) == world.query(kind).ids.tolist()
            assert all(world.get(entity, kind) is each for entity, each in instances.items())
        return [
            sorted(
                (entity, repr(each)[:200] if kind is not Asleep else "")
                for entity, each in found[kind].items()
            )
            for kind in found
        ]

    for seed in range(12):
        rng, app, kept = random.Random(seed), game(), []
        world = app.world
        for _ in range(80):
            ids = world.query().ids.tolist()
            some, roll = rng.sample(ids, min(len(ids), 2)), rng.randrange(8)
            if roll == 0:
                world.spawn_batch(rng.choice([1, 3, 700]), Beast(rng.random()))
                world.despawn(world.query().ids[12:])
            elif roll == 1:
                esper.create_entity(Pack([rng.random()]), Asleep())
            elif roll == 2:
                world.add(some, rng.choice([Beast(called=str(rng.random())), Pack([seed]), Asleep()]))
            elif roll == 3:
                world.remove(some, rng.choice([Beast, Pack, Asleep]))
            elif roll == 4 and some:
                esper.delete_entity(some[0])
            elif roll == 5:
                kept.append((app.snapshot(), app.checksum(), view(world)))
            elif roll == 6 and kept:
                snapshot, checksum, seen = rng.choice(kept)
                app.restore(snapshot)
                assert (app.checksum(), view(world)) == (checksum, seen)


def test_high_ids_come_back(carry):
    app = game()
    app.world.spawn(Beast(2.0))
    app.world.despawn(app.world.spawn_batch(2**20 + 5))
    last = app.world.spawn(Beast(3.0))
    other = carry(app)(game())
    assert other.world.gather(Beast.weight, [1, last, 77], default=0).tolist() == [2, 3, 0]


def test_a_system_can_plan_with_a_second_app():
    def grow(world, dt):
        world.query(Beast)[Beast.weight] *= 2

    app, model, foreseen = game(), game(), []

    def look_ahead(app):
        model.restore(app.snapshot())
        model.step(3)
        foreseen.append(model.world.get(1, Beast).weight)
        assert [beast.weight for _, beast in esper.get_component(Beast)] == [2**app.world.tick]

    for each in (app, model):
        each.add_system(grow)
    app.world.spawn(Beast())
    app.after_tick(look_ahead)
    app.step(2)
    assert foreseen == [16, 32]


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda world: world.spawn(Pack([{"key": print}])), r"component Pack\[2\]\.items\[0\]\['key'\] is a"),
        (
            lambda world: setattr(world.resource(Box), "held", 2**5000),
            r"resource Box\.held is a whole number",
        ),
        (lambda world: setattr(world.resource(Box), "held", np.ma.zeros(2)), r"Box\.held is a masked array"),
        (lambda world: world.spawn(Pack([world.get(1, Beast)])), r"items\[0\] is the Beast of entity 1"),
        (lambda world: world.array(Beast.weight).fill(math.nan), r"Beast\.weight of entity 1: .* got nan"),
    ],
)
def test_what_cannot_be_saved_is_named_and_the_earlier_save_stays(path, spoil, named):
    app = game()
    app.world.spawn(Beast())
    app.save(path)
    earlier = path.read_bytes()
    spoil(app.world)
    with pytest.raises(InvalidValueError, match=f"Cannot save to .*{named}"):
        app.save(path)
    assert path.read_bytes() == earlier


@pytest.mark.parametrize("call", ["save", "load", "snapshot", "restore"])
def test_none_of_it_works_in_the_middle_of_a_tick(path, call):
    app = game()
    app.save(path)
    arguments = {"snapshot": (), "restore": (app.snapshot(),)}.get(call, (path,))
    app.add_system(lambda world, dt: getattr(app, call)(*arguments))
    with pytest.raises(RabbleError, match=r"in the middle of a tick.*after_tick"):
        app.step()
