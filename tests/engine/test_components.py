import copy
import enum
import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest

from rabble.components import Position
from rabble.engine import (
    NO_ENTITY,
    App,
    Column,
    Component,
    Entity,
    InvalidValueError,
    NotFoundError,
    Vec2,
    column,
)


class Mood(enum.Enum):
    CALM = "calm"
    ANGRY = "angry"


class Powers(enum.Flag):
    FLY = 1
    SWIM = 2


class Unit(Component):
    speed: Column[float] = column(1.0, low=0, high=10)
    light: Column[float] = column(0.0, dtype=np.float32)
    heavy: Column[float] = column(0.0)
    kills: Column[int] = column(0)
    small: Column[int] = column(0, dtype=np.int8, low=-math.inf, high=1000)
    awake: Column[bool] = column(True)
    mood: Column[Mood] = column(Mood.CALM)
    powers: Column[Powers] = column(Powers.FLY)
    name: Column[str] = column("")
    home: Column[Vec2] = column((0.0, 0.0))
    foe: Column[Entity] = column(NO_ENTITY)
    LEGS: ClassVar[int] = 2


class Named(Component):
    name: Column[str] = column()


@dataclass
class Bag:
    items: list


@pytest.fixture
def world():
    with App() as app:
        yield app.world


@pytest.mark.parametrize(
    ("field", "value", "dtype"),
    [
        ("speed", 0.1, np.float64),
        ("light", 0.5, np.float32),
        ("light", math.inf, np.float32),
        ("kills", 2**63 - 1, np.int64),
        ("small", -128, np.int8),
        ("awake", False, np.bool_),
        ("mood", Mood.ANGRY, object),
        ("powers", Powers.FLY | Powers.SWIM, object),
        ("name", "Ярослав 兵", object),
        ("home", (1.5, -2.0), np.float64),
        ("foe", 7, np.int64),
    ],
)
def test_each_type_of_field_reads_back_by_every_route(world, field, value, dtype):
    key = getattr(Unit, field)
    ids = [world.spawn(Unit(**{field: value})), *world.spawn_batch(4, Unit())]
    setattr(world.get(ids[1], Unit), field, value)
    world.batch(ids[2])[key] = value
    world.batch(ids[3:])[key] = [value, value]
    for entity in ids:
        read = getattr(world.get(entity, Unit), field)
        assert read == value and type(read) is type(value)
    for array in (world.query(Unit)[key], world.gather(key, ids)):
        assert array.dtype == dtype
        assert array.tolist() == [list(value) if field == "home" else value] * 5


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("speed", math.nan),
        ("speed", -0.1),
        ("speed", math.inf),
        ("speed", "3"),
        ("speed", None),
        ("light", 1e39),
        ("heavy", math.nan),
        ("heavy", 10**400),
        ("kills", 1.5),
        ("kills", math.nan),
        ("kills", 2**63),
        ("small", 128),
        ("awake", 2),
        ("mood", "sleepy"),
        ("mood", Powers.FLY),
        ("name", 3),
        ("home", (0.0, math.nan)),
        ("home", (1.0, 2.0, 3.0)),
        ("foe", -1),
    ],
    ids=lambda each: f"{each!r:.20}",
)
def test_a_bad_value_is_refused_wherever_it_enters_and_changes_nothing(world, field, value):
    units, key = world.spawn_batch(2, Unit()), getattr(Unit, field)
    good = getattr(Unit(), field)
    with pytest.raises(InvalidValueError, match=f"Unit.{field}: expected"):
        Unit(**{field: value})
    with pytest.raises(InvalidValueError, match=f"Unit.{field} of entity 2: expected"):
        setattr(world.get(2, Unit), field, value)
    for values in (value, [good if field != "name" else "", value]):
        with pytest.raises(InvalidValueError, match=f"Unit.{field}"):
            units[key] = values
    assert world.get(1, Unit) == world.get(2, Unit) == Unit()


def test_a_refusal_in_a_batch_names_the_entity(world):
    units = world.spawn_batch(4, Unit())
    with pytest.raises(InvalidValueError, match="of entity 3: expected a number from 0 to 10, got 11"):
        units[Unit.speed] = [1, 2, 11, 3]
    with pytest.raises(InvalidValueError, match="of entity 4"):
        units[Unit.home] = [(0, 0), (0, 0), (0, 0), (0, math.nan)]
    with pytest.raises(InvalidValueError, match=r"shape \(4,\), got shape \(3,\)"):
        units[Unit.speed] = [1, 2, 3]


def test_a_bound_that_float32_cannot_hold_still_admits_itself(world):
    class Thin(Component):
        size: Column[float] = column(0.01, dtype=np.float32, low=0.01, high=0.3)

    things = world.spawn_batch(2, Thin())
    things[Thin.size] = [0.01, 0.3]
    things[Thin.size] = things[Thin.size]
    assert things[Thin.size].tolist() == [np.float32(0.01), np.float32(0.3)]


def test_arguments_work_as_in_a_dataclass():
    assert Unit(2.0, kills=3) == Unit(speed=2, kills=3.0) != Unit()
    assert repr(Named("a")) == "Named(name='a')"
    assert Unit.LEGS == 2
    with pytest.raises(TypeError, match="Did you mean 'speed'"):
        Unit(sped=1)
    with pytest.raises(TypeError, match="two values for 'speed'"):
        Unit(1, speed=1)
    with pytest.raises(TypeError, match="needs a value for 'name'"):
        Named()
    with pytest.raises(TypeError, match="at most 1 values"):
        Named("a", "b")
    with pytest.raises(AttributeError):
        Unit().sped = 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x: float = 1.0", r"Bad.x must be a Column, as in `x: Column\[float\]"),
        ("x = column(1.0)", "Bad.x needs a type"),
        ("x: Column[list] = column([])", "plain dataclass"),
        ("x: Column[int] = column(0, dtype=np.float32)", "Bad.x cannot be stored as float32"),
        ("x: Column[float] = column(0, dtype=int)", "Bad.x cannot be stored as int64"),
        ("x: Column[str] = column('', low=1)", "Bad.x cannot have low="),
        ("x: Column[float] = column(-1, low=0)", "Bad.x: expected a number of at least 0"),
        ("x: 'Column[Nowhere]' = column(0)", "cannot resolve"),
    ],
)
def test_a_bad_declaration_is_explained(line, message):
    with pytest.raises((TypeError, InvalidValueError), match=message):
        exec(f"class Bad(Component):\n    {line}", dict(globals()))


def test_habits_that_would_break_a_class_are_refused():
    with pytest.raises(TypeError, match="needs no @dataclass"):

        @dataclass
        class Decorated(Component):
            pass

    with pytest.raises(TypeError, match="requires= takes component classes"):

        class Wanting(Component, requires=(Unit(),)):
            pass

    with pytest.raises(TypeError, match=r"Unit\.speed is a key"):
        Unit.speed = 3


def test_string_annotations_work():
    class Late(Component):
        mood: "Column[Mood]" = column(Mood.ANGRY)
        foe: "Column[Entity]" = column(NO_ENTITY)

    assert Late(foe=3).mood is Mood.ANGRY


def test_a_subclass_is_a_type_of_its_own(world):
    class Titled(Named):
        title: Column[str] = column("sir")

    entity = world.spawn(Named("a"), Titled("b"))
    world.spawn(Titled("c"))
    assert list(world.query(Named)) == [entity]
    assert world.query(Titled)[Titled.name].tolist() == ["b", "c"]


def test_a_clash_of_names_raises_within_one_app_only(world):
    other = type(Component)("Named", (Component,), {})
    renamed = type(Component)("Named", (Component,), {}, name="Other")
    world.spawn(Named("a"), renamed())
    with pytest.raises(InvalidValueError, match="Two components are named 'Named'"):
        world.spawn(other())
    assert len(world.query()) == 1
    with App() as app:
        assert app.world.has(app.world.spawn(other()), other)


def test_position_has_x_y_and_xy_on_one_storage(world):
    place = Position(1, 2)
    place.xy = (3, 4)
    places = world.batch(world.spawn(place))
    places[Position.y] += 1
    assert place.xy == (3, 5)
    places[Position.xy] = (7, 8)
    assert (place.x, places[Position.y].tolist()) == (7, [8])


def test_a_handle_follows_its_entity_as_rows_move(world):
    first = world.spawn_batch(50, Unit())
    unit = Unit(kills=4)
    entity = world.spawn(unit)
    world.despawn(first)
    for _ in range(6):
        world.despawn(world.spawn_batch(900, Unit(kills=9)))
    assert world.get(entity, Unit) is unit
    unit.kills += 1
    assert world.query(Unit)[Unit.kills].tolist() == [5]


def test_a_handle_raises_after_despawn_and_touches_no_other_row(world):
    unit = Unit()
    world.despawn(world.spawn(unit))
    others = world.spawn_batch(5000, Unit(kills=1))
    with pytest.raises(NotFoundError, match=r"Unit\.kills: entity 1 was despawned"):
        _ = unit.kills
    with pytest.raises(NotFoundError):
        unit.kills = 9
    assert (others[Unit.kills] == 1).all()
    assert "gone" in repr(unit)


@pytest.mark.parametrize("replace", [False, True])
def test_a_handle_that_is_taken_off_keeps_its_values_and_can_be_used_again(world, replace):
    entity = world.spawn(Unit(kills=3, name="a", home=(1, 2)))
    unit = world.get(entity, Unit)
    world.add(entity, Unit()) if replace else world.remove(entity, Unit)
    unit.kills += 1
    assert world.try_get(entity, Unit) == (Unit() if replace else None)
    assert world.get(world.spawn(unit), Unit) == Unit(kills=4, name="a", home=(1, 2))


@pytest.mark.parametrize("make", [Unit, lambda: Bag([])], ids=["columns", "plain"])
def test_one_instance_on_two_entities_raises(world, make):
    component = make()
    first, second = world.spawn(component), world.spawn()
    with pytest.raises(InvalidValueError, match="belongs to entity 1"):
        world.spawn(component)
    with pytest.raises(InvalidValueError, match="belongs to entity 1"):
        world.add(second, component)
    world.add(first, component)
    world.add(second, copy.copy(component))
    assert list(world.query()) == list(world.query(type(component))) == [first, second]


def test_what_cannot_change_may_be_shared(world):
    @dataclass(frozen=True)
    class Team:
        name: str

    @dataclass
    class Tag:
        pass

    shared = (Team("red"), Tag(), Mood.CALM)
    assert [world.spawn(*shared), world.spawn(*shared)] == list(world.query(Team, Tag, Mood))


def test_a_component_brings_those_it_needs_and_overwrites_none(world):
    class Stilts(Component, requires=(Position,)):
        pass

    class Rider(Component, requires=Stilts):
        pass

    bare, placed = world.spawn(Rider()), world.spawn(Rider(), Position(1, 2))
    one, two, three = world.spawn(Position(3, 4)), world.spawn(Position(5, 6)), world.spawn()
    world.add(one, Rider())
    world.add([two, three], Rider())
    world.get(bare, Position).x = 9
    world.spawn_batch(1, Rider())
    expected = [[9, 0], [1, 2], [3, 4], [5, 6], [0, 0], [0, 0]]
    assert world.query(Rider, Stilts)[Position.xy].tolist() == expected
    assert world.has(placed, Stilts)


def test_a_needed_component_with_no_default_must_be_given_or_be_there(world):
    class Badge(Component, requires=(Named,)):
        pass

    with pytest.raises(TypeError, match="Another component requires Named"):
        world.spawn(Badge())
    assert not world.query()
    one, other = world.spawn(Named("a")), world.spawn(Named("b"))
    world.add(one, Badge())
    world.add([other], Badge())
    assert world.query(Badge)[Named.name].tolist() == ["a", "b"]


def test_a_copy_of_a_column_reads_and_writes_as_itself():
    class Raised(Position):
        pass

    place = Raised(1, 2)
    place.x = 5
    assert place.xy == (5, 2) and Raised.x is not Position.x
    assert repr(copy.deepcopy(Raised.xy)) == "Raised.xy"
    with pytest.raises(InvalidValueError, match=r"Raised\.x"):
        place.x = "far"
