import enum

import numpy as np
import pytest

from rabble.components import BrainFSM, BTree, Health, InSquad, Position, Squad, Think
from rabble.engine import (
    App,
    Column,
    Component,
    InvalidValueError,
    NotFoundError,
    RabbleError,
    Vec2,
    column,
)
from rabble.engine.testing import assert_survives_save
from rabble.systems.decision import (
    BehaviourTree,
    Condition,
    Do,
    Sequence,
    State,
    StateMachine,
    Transition,
    Unit,
    Wait,
    add_brains,
)
from rabble.systems.squads import (
    add_to_squad,
    copy_from_squad,
    copy_to_squad,
    in_squad,
    set_squad,
    squad_above,
    squad_below,
    squad_is,
    squad_members,
    squad_of,
    squads_plugin,
    tell_squad,
)


class Mode(enum.Enum):
    HOLD = 1
    RUSH = 2


class Plan(Component):
    count: Column[int] = column(0, low=0)
    risk: Column[float] = column(0.5, dtype=np.float32)
    alarm: Column[bool] = column(False)
    word: Column[str] = column("")
    mode: Column[Mode] = column(Mode.HOLD)
    rally: Column[Vec2] = column((0.0, 0.0))


class Loot(Component):
    gold: Column[int] = column(0)


def game(*names):
    app = App()
    app.add_plugins(squads_plugin)
    units = app.world.spawn_batch(len(names), InSquad(), Position())
    units[InSquad.name] = list(names)
    return app, units


def test_batches_and_single_units_agree_with_a_dict_of_boards():
    rng = np.random.default_rng(0)
    names = list("abcde")
    (batched, units), (single, twins) = (game(*["a"] * 12) for _ in range(2))
    boards = {name: Plan() for name in names}
    draws = {
        Plan.count: lambda: int(rng.integers(9)),
        Plan.risk: lambda: rng.integers(8) / 8,
        Plan.alarm: lambda: bool(rng.integers(2)),
        Plan.word: lambda: str(rng.choice(["x", "y", "a"])),
        Plan.mode: lambda: rng.choice(list(Mode)),
        Plan.rally: lambda: tuple(rng.random(2).tolist()),
    }
    for _ in range(150):
        units[InSquad.name] = twins[InSquad.name] = rng.choice(names, 12)
        key = list(draws)[rng.integers(len(draws))]
        writers = units.where(rng.random(12) < 0.4)
        values = [draws[key]() for _ in writers]
        adding = key in (Plan.count, Plan.risk) and rng.random() < 0.5
        if adding:
            squad_of(writers)[key] += values
        else:
            squad_of(writers)[key] = values
        for entity, name, value in zip(writers, writers[InSquad.name], values, strict=True):
            board = squad_of(Unit(single.world, entity))
            board[key] = board[key] + value if adding else value
            setattr(boards[name], key.name, getattr(boards[name], key.name) + value if adding else value)
        expected = [getattr(boards[name], key.name) for name in units[InSquad.name]]
        assert np.array_equal(np.asarray(squad_of(units)[key]), expected)
        assert [squad_of(Unit(single.world, entity))[key] for entity in twins] == expected
    assert batched.checksum() == single.checksum()


def test_the_best_bid_wins_and_then_the_highest_id():
    _, units = game("a", "b", "a", "b", "a")
    squad_of(units).set(Plan.count, units.ids, by=[7, -np.inf, 7, -np.inf, 3])
    assert squad_of(units)[Plan.count].tolist() == [3, 4, 3, 4, 3]
    squad_of(units).set(Plan.count, units.ids, by=2**60 - units.ids)  # too close for floats
    assert squad_of(units)[Plan.count].tolist() == [1, 2, 1, 2, 1]


def test_only_an_addition_to_the_same_key_accumulates():
    _, units = game("a", "a", "a")
    squad = squad_of(units)
    squad[Plan.count] += 3
    squad[Plan.count] -= np.array([1, 0, 1], np.uint8)
    tally = squad[Plan.count]
    tally += 1
    squad[Loot.gold] = tally
    squad[Plan.count] = squad[Plan.count]
    assert (squad[Plan.count][0], squad[Loot.gold][0]) == (7, 8)
    with pytest.raises(InvalidValueError, match="would be lost"):
        squad[Plan.count][0] = 1


def test_reading_makes_nothing_and_gives_the_defaults():
    app, _ = game("a", "a", "")
    loner = app.world.spawn(Position())
    everyone, before = app.world.query(), app.checksum()
    assert squad_of(everyone)[Plan.risk].tolist() == [0.5] * 4
    assert squad_of(Unit(app.world, loner))[Plan.mode] is Mode.HOLD
    assert squad_of(everyone).size.tolist() == [2, 2, 0, 0] and squad_of(Unit(app.world, 1)).size == 2
    assert list(squad_of(everyone).members) == [1, 2] and not squad_members(app.world, "")
    assert app.checksum() == before


def test_a_unit_that_left_reads_its_old_squad_no_more():
    app, units = game("a", "a")
    squad_of(units)[Plan.alarm] = True
    app.world.remove(2, InSquad)
    assert squad_of(units)[Plan.alarm].tolist() == [True, False]


def test_squads_that_die_out_go_unless_kept():
    app, _ = game()
    world = app.world
    world.spawn(Squad("reserve", keep=True), Plan(count=5))
    for wave in range(20):
        units = world.spawn_batch(2, InSquad(f"wave {wave}"))
        squad_of(units)[Plan.count] += 1
        world.despawn(units.ids[0])
        app.step()
        assert squad_of(units.alive())[Plan.count].tolist() == [2]
        world.despawn(units)
    app.step()
    assert world.query()[Squad.name].tolist() == ["reserve"]
    late = world.batch([world.spawn(InSquad("reserve")), world.spawn(InSquad("wave 3"))])
    assert squad_of(late)[Plan.count].tolist() == [5, 0]


def test_the_conditions_and_effects():
    app, units = game("a", "a", "b", "")
    world = app.world
    units[Position.x] = [1, 2, 3, 4]
    first_and_loner = units.where([True, False, False, True])
    for key, value in ((Plan.alarm, True), (Plan.mode, Mode.RUSH), (Plan.risk, 0.1), (Plan.rally, (0, 2))):
        set_squad(key, value)(world, first_and_loner)
        assert squad_is(key, value)(world, units).tolist() == [True, True, False, False]
    add_to_squad(Plan.count, 2)(world, units)
    assert squad_above(Plan.count, 2)(world, units).tolist() == [True, True, False, False]
    assert squad_below(Plan.count, 2)(world, units).tolist() == [False, False, False, True]
    assert in_squad()(world, units).tolist() == [True, True, True, False]
    assert in_squad("b")(world, units).tolist() == [False, False, True, False]
    copy_to_squad(Position.xy, Plan.rally)(world, units)
    copy_from_squad(Plan.rally, Position.xy)(world, units)
    assert units[Position.x].tolist() == [2, 2, 3, 4]


def soldier(delay):
    hit = Transition("wait", when=lambda unit: unit[Health.current] < 100, do=tell_squad("help", delay))
    heal = State("wait", enter=lambda unit: unit.__setitem__(Health.current, 100), transitions=[hit])
    hear = Transition(on="help", do=add_to_squad(Plan.count))
    return StateMachine("soldier", heal, transitions=[hear])


def test_a_message_reaches_each_of_the_others_once():
    app = App(tick_rate=10)
    add_brains(app, soldier(delay=0.5))  # which brings the plugin
    units = app.world.spawn_batch(9, BrainFSM("soldier"), Health(100), InSquad())
    units[InSquad.name] = ["a", "a", "a", "b", "b", "b", "c", "", ""]
    app.step()
    app.world.batch([2, 4, 5, 8])[Health.current] = 1
    app.step(4)
    assert not squad_of(units)[Plan.count].any()
    app.step(4)
    assert squad_of(units)[Plan.count].tolist() == [2, 2, 2, 3, 3, 3, 0, 0, 0]
    assert units[Think.sender].tolist() == [2, 0, 2, 5, 4, 5, 0, 0, 0]


def test_squads_survive_a_save_in_mid_action():
    def skirmish(world, dt):
        rng, units = world.rng("skirmish"), world.query(Health)
        units.where(rng.random(len(units)) < 0.1)[Health.current] = 1
        world.despawn(units.where(rng.random(len(units)) < 0.08))
        name = f"squad {rng.integers(8)}"
        world.spawn(BrainFSM("soldier"), BTree("looter"), Health(100), InSquad(name))

    def loot(unit):
        squad_of(unit)[Loot.gold] += unit.id

    def build():
        app = App(seed=2)
        looter = Sequence(Condition(squad_below(Loot.gold, 300)), Wait(0.1), Do(loot))
        add_brains(app, soldier(delay=0.2), BehaviourTree("looter", looter))
        app.add_system(skirmish)
        return app

    app = build()
    app.step(40)
    before = set(app.world.query(Squad, Plan, Loot))
    assert_survives_save(app, build, 60)
    after = set(app.world.query(Squad))
    assert before - after and after - before


def test_mistakes_are_named():
    app, units = game("a", "")
    member = units.where([True, False])
    with pytest.raises(NotFoundError, match=r"Plan\.alarm to the squad of entity 2, which is in none"):
        squad_of(units)[Plan.alarm] = True
    with pytest.raises(NotFoundError, match="entity 2, which is in none"):
        squad_of(Unit(app.world, 2))[Plan.alarm] = True
    with pytest.raises(InvalidValueError, match=r"Plan\.risk of entity 1: expected a number, got nan"):
        squad_of(member)[Plan.risk] = [np.nan]
    with pytest.raises(InvalidValueError, match="no NaN as by"):
        squad_of(member).set(Plan.risk, 1, by=[np.nan])
    with pytest.raises(InvalidValueError, match="BTree is made on demand, so its fields need defaults"):
        squad_of(member)[BTree.tree] = "x"
    with pytest.raises(InvalidValueError, match=r"BTree\.tree has no default, and entity 1"):
        squad_of(member)[BTree.tree]
    assert not app.world.query(Squad)
    with pytest.raises(TypeError, match="expected a column of a blackboard"):
        squad_of(member)[Plan]
    with pytest.raises(InvalidValueError, match=r"Plan\.alarm: expected True or False, got 'yes'"):
        set_squad(Plan.alarm, "yes")
    with pytest.raises(InvalidValueError, match=r"Position\.xy holds points, but Plan\.risk numbers"):
        copy_to_squad(Position.xy, Plan.risk)
    with pytest.raises(InvalidValueError, match=r"Plan\.word holds text"):
        squad_above(Plan.word, 1)
    with pytest.raises(TypeError, match="tell_squad: expected some text"):
        tell_squad(None)
    app.world.spawn_batch(2, Squad("a"))
    with pytest.raises(InvalidValueError, match="Entities 3 and 4 are both the Squad 'a'"):
        app.step()
    with pytest.raises(RabbleError, match="need squads_plugin"):
        squad_of(App().world.query())
