import collections
import enum
import os
import subprocess
import sys
from dataclasses import dataclass, field
from typing import NamedTuple

import esper
import numpy as np
import pytest

from rabble.components import Faction, Health, Position
from rabble.engine import App, Column, Component, Grid, InvalidValueError, column, transient


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2


class Mind(Component):
    mood: Column[Mood] = column(Mood.CALM)
    scratch: Column[float] = column(0.0, transient=True)


class Enemy:
    pass


class Slim:
    __slots__ = ()


class Secretive:
    __slots__ = ("secret",)


class Pair(NamedTuple):
    a: int
    b: int


@dataclass
class Box:
    held: object = None
    cache: dict = transient(dict)


@dataclass
class Note:
    words: list = field(default_factory=list)


def game(**options):
    app = App(**{"grid": Grid(np.ones((2, 3))), **options})
    app.world.spawn_batch(3, Position(), Health(), Faction("red"), Mind(), Note())
    app.add_resource(Box())
    app.add_command(Note, lambda world, note: None)
    return app


def checksum_after(lines, **options):
    with game(**options) as app:
        exec(lines, {**globals(), "collections": collections, "app": app, "world": app.world})
        return app.checksum()


def test_every_kind_of_state_counts():
    changes = [
        "",
        "app.step()",
        "world.spawn()",
        "world.despawn(world.spawn())",
        "world.despawn(1)",
        "world.despawn(2)",
        "esper.delete_entity(3)",
        "world.add(1, Enemy())",
        "world.add(2, Enemy())",
        "world.add(2, Slim())",
        "world.remove(1, Health)",
        "world.get(1, Position).x = 1",
        "world.get(1, Position).y = 1",
        "world.get(1, Health).current += 1e-13",
        "world.get(1, Health).last_hit_tick = 1",
        "world.get(1, Faction).name = 'blue'",
        "world.get(2, Faction).name = 'blue'",
        "world.query(Faction)[Faction.name] = 'blue'",
        "world.query(Mind)[Mind.mood] = Mood.ANGRY",
        "world.get(1, Note).words.append('a')",
        "world.resource(Box).held = 1",
        "app.add_resource(Note())",
        "world.grid.set((0, 0), 2)",
        "world.rng('a').random()",
        "world.rng('b').random()",
        "world.emit(Note())",
        "world.emit(Note(['a']))",
        "world.emit_many(Note, words=[['b']])",
        "app.send(Note())",
        "app.send(Note(['a']))",
    ]
    settings = [{"seed": 1}, {"tick_rate": 60}, {"grid": None}, {"grid": Grid(np.ones((3, 2)))}]
    sums = [*map(checksum_after, changes), *(checksum_after("", **each) for each in settings)]
    assert len(set(sums)) == len(sums)


def test_values_that_would_behave_differently_differ():
    values = [
        *("None", "0", "0.0", "False", "'0'", "[]", "()", "{}", "set()", "frozenset()", "[[]]", "[1, 2]"),
        *("[2, 1]", "(1, 2)", "{1, 2}", "Pair(1, 2)", "{1: 2}", "{'1': 2}", "{1: 2, 3: 4}", "{3: 4, 1: 2}"),
        *("Mood.CALM", "Mood.ANGRY", "np.zeros(4)", "np.zeros((2, 2))", "np.zeros(4, int)", "np.ones(4)"),
        *("np.float32(0)", "np.array(['a'])", "np.array(['a'], object)", "Note()", "Box(Note())"),
        *("Health(1)", "Health(2)", "float('inf')", "2**80", "{'tuple': []}", "'\\ud800'"),
    ]
    sums = {checksum_after(f"world.resource(Box).held = {value}") for value in values}
    assert len(sums) == len(values)


@pytest.mark.parametrize(
    "lines",
    [
        "app.checksum()",
        "world.rng('unused')",
        "world.query(Enemy); world.get(1, Health); esper.get_components(Health, Position)",
        "world.add(1, Enemy()); world.remove(1, Enemy)",
        "world.remove([1, 2], Health); esper.add_component(2, Health()); world.add(1, Health())",
        "world.get(1, Faction).name = 'blue'; world.get(1, Faction).name = 'red'",
        "world.grid.set((0, 0), 2); world.grid.set((0, 0), 1)",
        "world.get(1, Mind).scratch = 1",
        "world.resource(Box).cache[1] = print",
        "app.add_resource(collections.deque([print]), transient=True)",
    ],
)
def test_what_is_not_state_does_not_count(lines):
    assert checksum_after(lines, tick_rate=30.0) == checksum_after("")


def test_history_does_not_count():
    def play(names, chunk):
        with App() as app:
            world = app.world
            for name in names:
                world.code(name)
            for _ in range(0, 3000, chunk):
                world.despawn(world.spawn_batch(chunk, Faction(names[0]), Health(chunk)))
            for name in ("red", "blue"):
                parts = [Faction(name), Health(), Position()]
                world.spawn(*parts) if chunk == 10 else esper.create_entity(*reversed(parts))
            app.add_resource(Box([set(names), np.ones((2, 3), order="C" if chunk == 10 else "F")]))
            return app.checksum()

    assert play(["red", "blue"], 10) == play(["blue", "red"], 1000)


@pytest.mark.parametrize(
    "value",
    ["print", "lambda: 0", "object()", "Secretive()", "np.longdouble(1)", "collections.Counter()", "world"],
)
def test_anything_else_raises_and_says_where(value):
    with pytest.raises(InvalidValueError, match=r"resource Box\.held\['a'\]\[0\] is a"):
        checksum_after(f"world.resource(Box).held = {{'a': [{value}]}}")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("world.resource(Box).extra = 1", r"Box\.extra is not a field"),
        ("world.resource(Box).held = world.resource(Box)", "holds itself"),
        ("world.resource(Box).held = np.random.default_rng()", r"world\.rng"),
        ("enemy = Enemy(); enemy.rage = 1; world.add(2, enemy)", r"component Enemy\[2\].*dataclass"),
    ],
)
def test_state_that_would_be_missed_raises(lines, message):
    with pytest.raises(InvalidValueError, match=message):
        checksum_after(lines)


PROGRAM = """
from dataclasses import dataclass
import esper
from rabble.components import Faction, Health, Position
from rabble.engine import App

@dataclass
class Log:
    names: set
    heard: list

def churn(world, dt):
    name = f"side{world.rng('sides').integers(9)}"
    world.resource(Log).names.add(name)
    esper.create_entity(Faction(name), Health(), Position())
    if world.tick % 3 == 2:
        for kind in {Faction, Health, Position}:
            esper.remove_component(world.tick, kind)
        world.despawn(world.tick - 1)

app = App(seed=3)
log = app.add_resource(Log(set(), []))
for kind in {Faction, Health, Position}:
    app.on_remove(kind, lambda world, batch, kind=kind: log.heard.append(kind.__name__))
app.add_system(churn)
app.step(30)
print(len(log.heard), app.checksum())
"""


def test_the_hash_seed_does_not_count():
    outputs = {
        subprocess.check_output([sys.executable, "-c", PROGRAM], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in ("1", "2", "3")
    }
    assert len(outputs) == 1 and outputs.pop().startswith(b"60 ")
