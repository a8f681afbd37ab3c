import enum
import math
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pytest
from annotated_types import Gt, Le

from rabble import components
from rabble.components import BrainFSM, Destination, Health, Position, Sight, Steering
from rabble.engine import (
    Angle,
    App,
    Column,
    Component,
    Entity,
    History,
    RabbleError,
    Vec2,
    column,
    load_replay,
)
from rabble.engine.edits import ComponentEdit, TagEdit
from rabble.engine.testing import assert_survives_save
from rabble.systems.editing import edit_component, edit_tag
from rabble.systems.editing.fields import fields_of, grouped, tags
from rabble.systems.rules import add_rules, blackboard_key, spawn


class Temper(enum.Enum):
    CALM = "c"
    CROSS = "x"


class Beast(Component):
    __read_only__ = ("den",)

    weight: Column[float] = column(1.0, low=0, high=10)
    legs: Column[int] = column(4, dtype=np.uint8)
    tame: Column[bool] = column(False)
    temper: Column[Temper] = column(Temper.CALM)
    called: Column[str] = column("Rex")
    home: Column[Vec2] = column((0.0, 0.0))
    mate: Column[Entity] = column(0)
    gaze: Column[Angle] = column(0.0, low=0, high=math.pi)
    den: Column[int] = column(0)


class Coin(NamedTuple):
    metal: str
    worth: int


@dataclass(frozen=True)
class Purse:
    coins: tuple[Coin, ...] = (Coin("tin", 1),)


@dataclass
class Bag:
    load: Annotated[float, Gt(0), Le(5)] = 1
    owner: Entity | None = None
    shape: Literal["sack", "box"] = "sack"
    counts: dict[str, int] = field(default_factory=lambda: {"nuts": 2})
    purse: Purse = Purse()
    _cursor: int = 0

    def __post_init__(self):
        if self.counts["nuts"] > 99:
            raise ValueError("too many nuts")


class Marked:
    pass


@pytest.fixture
def app():
    with App() as app:
        app.world.spawn(Beast(), Bag(), Purse(), Health(10), Position(), Steering())
        app.world.spawn(Marked())
        yield app


def row(app, kind, *path):
    return next(each for each in fields_of(1, app.world.get(1, kind)) if each.path == path)


@pytest.mark.parametrize(
    ("kind", "path", "typed", "value"),
    [
        (Beast, ("weight",), "2.5", 2.5),
        (Beast, ("legs",), "6", 6),
        (Beast, ("tame",), "true", True),
        (Beast, ("temper",), "CROSS", Temper.CROSS),
        (Beast, ("called",), "Шарик ##%s", "Шарик ##%s"),
        (Beast, ("home",), "3, -4.5", (3, -4.5)),
        (Beast, ("mate",), "2", 2),
        (Beast, ("gaze",), "90", math.pi / 2),
        (Bag, ("load",), "4.5", 4.5),
        (Bag, ("owner",), "2", 2),
        (Bag, ("shape",), "box", "box"),
        (Bag, ("counts", "nuts"), "7", 7),
        (Bag, ("purse", "coins", 0, "worth"), "3", 3),
        (Purse, ("coins", 0, "metal"), "gold", "gold"),
    ],
)
def test_what_is_typed_applies_at_the_next_tick_and_is_shown_the_same(app, kind, path, typed, value):
    before = row(app, kind, *path).slot.value
    row(app, kind, *path).send(app, typed)
    assert row(app, kind, *path).slot.value == before != value
    app.step()
    assert (row(app, kind, *path).slot.value, row(app, kind, *path).text) == (value, typed)
    assert Bag().purse == Purse((Coin("tin", 1),))  # a shared default stays as it was


@pytest.mark.parametrize(
    ("kind", "path", "typed", "message"),
    [
        (Beast, ("weight",), "11", "Beast.weight: expected a number, at least 0, at most 10; got '11'"),
        (Beast, ("weight",), "nan", "expected a number"),
        (Beast, ("legs",), "2.5", "a whole number, at least 0, at most 255"),
        (Beast, ("gaze",), "181", "degrees, at least 0, at most 180"),
        (Beast, ("temper",), "CROS", "Did you mean 'CROSS'"),
        (Beast, ("home",), "3", "a point"),
        (Beast, ("home",), "3, inf", "a finite number"),
        (Health, ("current",), "inf", "a finite number"),
        (Beast, ("mate",), "9", "there is no entity 9"),
        (Beast, ("den",), "1", "read-only"),
        (Bag, ("load",), "0", "above 0, at most 5"),
        (Bag, ("shape",), "jar", "one of 'sack', 'box'"),
        (Bag, ("counts", "nuts"), "100", "too many nuts"),
        (Bag, ("_cursor",), "1", "read-only"),
        (Destination, ("route_first",), "1", "read-only: its system keeps it"),
    ],
)
def test_a_bad_value_is_refused_before_it_is_sent(app, kind, path, typed, message):
    before = app.checksum()
    with pytest.raises(RabbleError, match=message):
        row(app, kind, *path).send(app, typed)
    assert app.checksum() == before


class Trail(Destination):
    scent: Column[float] = column(0.0)


@pytest.mark.parametrize(
    "command",
    [
        ComponentEdit(1, "Destination", ("route_end",), 10**6),
        ComponentEdit(1, "Trail", ("route_end",), 10**6),
        ComponentEdit(1, "Steering", ("radius",), -1.0),
        ComponentEdit(1, "Steering", ("mode",), 99),
        ComponentEdit(1, "Beast", ("_entity",), 2),
        ComponentEdit(1, "Beast", ("called", 0), "x"),
        ComponentEdit(1, "Beast", ("home",), (10**400, 1)),
        ComponentEdit(1, "Bag", ("__class__", "load"), 2.0),
        ComponentEdit(1, "Bag", ("counts",), {"nuts": 1}),
        ComponentEdit(1, "Bag", ("counts", "figs"), 1),
        ComponentEdit(1, "Bag", ("shape",), Marked()),
        ComponentEdit(1, "Bag", ([],), 1),
        ComponentEdit(1, "Bag", (), 1),
        ComponentEdit(1, ["Bag"], "load", 1),
        ComponentEdit(10**30, "Bag", ("load",), 1),
        ComponentEdit(7, "Bag", ("load",), 1),
        TagEdit(1, Health(), False),
        TagEdit(1, 5, True),
        TagEdit("1", Marked(), True),
    ],
    ids=lambda command: repr(command)[:60].partition("<")[0],
)
def test_a_command_that_no_sender_checked_is_passed_over(app, command):
    app.world.add(1, Trail())
    start = app.snapshot()
    app.step()
    untouched = app.checksum()
    app.restore(start)
    app.send(command)
    app.step()
    assert app.checksum() == untouched


def test_every_editable_field_of_a_built_in_is_one():
    kinds = [getattr(components, name) for name in components.__all__]
    listed = [(kind, name) for kind in kinds for name in getattr(kind, "__editable__", ())]
    assert len(listed) > 200
    assert [pair for pair in listed if not isinstance(getattr(*pair, None), Column)] == []


def test_a_field_may_go_back_to_an_endless_default(app):
    app.world.add(1, components.Agility(acceleration=3))
    row(app, components.Agility, "acceleration").send(app, "inf")
    app.step()
    assert app.world.get(1, components.Agility).acceleration == math.inf


def test_tags_go_on_and_off(app):
    assert tags(app.world, 1) == {Marked: False}
    edit_tag(app, 1, Marked, True)
    edit_tag(app, 2, Marked, False)
    app.step()
    assert app.world.query(Marked).ids.tolist() == [1]
    with pytest.raises(RabbleError, match="Health is not a tag"):
        edit_tag(app, 1, Health, False)


def test_blackboards_and_states_of_a_file(tmp_path):
    (tmp_path / "rules.yaml").write_text(
        "blackboard: {fear: 0, lair: [1, 2]}\n"
        "archetypes: {rat: {components: {Position: , Sight: }, brain: rat,"
        " blackboard: {fear: 1, lair: [0, 0]}}}\n"
        "machines: {rat: {states: {idle: , hide: {external: true}}}}\n"
    )
    with App() as app:
        add_rules(app, tmp_path / "rules.yaml")
        rat = spawn(app.world, "rat")
        fear, lair = (next(fields_of(rat, each)) for each in grouped(app.world, rat)["blackboard"])
        assert (fear.text, lair.text) == ("1", "0, 0")
        fear.send(app, "5")
        assert row(app, BrainFSM, "state").options(app.world) == ["idle", "hide"]
        assert row(app, Sight, "angle").text == "360"
        with pytest.raises(RabbleError, match="Did you mean 'hide'"):
            edit_component(app, rat, BrainFSM, "state", "hid")
        edit_component(app, rat, BrainFSM, "state", "hide")
        app.step()
        assert app.world.gather(blackboard_key(app.world, "fear"), [rat]) == [5]
        assert app.world.get(rat, BrainFSM).entered == "hide"


def test_edits_survive_a_rewind_and_a_save(app):
    history = History(app)
    edit_component(app, 1, Bag, ("counts", "nuts"), 5)
    edit_tag(app, 1, Marked, True)
    app.step(3)
    then = app.checksum()
    app.step(2)
    history.rewind_to(3)
    assert app.checksum() == then
    edit_component(app, 1, Beast, "temper", Temper.CROSS)
    edit_tag(app, 2, Marked, False)
    assert_survives_save(app, App, ticks=2)


def test_a_replay_repeats_edits_with_no_set_up_and_takes_no_others(tmp_path):
    with App() as app:
        app.world.spawn(Health(10))
        with app.record_replay(tmp_path / "a.replay"):
            edit_component(app, 1, Health, "current", np.float32(3))
            app.step(2)
        with load_replay(tmp_path / "a.replay").play(app), pytest.raises(RabbleError, match="Editing is off"):
            edit_component(app, 1, Health, "current", 4)
    script = (
        "import sys; from rabble.engine import *; from rabble.components import Health\n"
        "app = App(); load_replay(sys.argv[1]).verify(app)\n"
        "print(app.world.get(1, Health).current, 'rabble.systems.editing' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "a.replay"], capture_output=True, text=True
    )
    assert done.stdout.split() == ["3.0", "False"], done.stderr
