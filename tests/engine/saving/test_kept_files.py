"""Files written by released versions. They must open, whole, for good: never write them again.

When a built-in changes, give its plugin the renames or the load hook that keep these tests passing.
"""

import enum
import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from rabble.cli.demo import load_demo
from rabble.components import Archetype, BrainFSM, BTree, Health, OrderQueue, Position, Projectile
from rabble.demos import rts
from rabble.engine import App, Column, Component, Vec2, column, load_replay
from rabble.systems import default_plugins
from rabble.systems.combat import Hit
from rabble.systems.commanding import Order

KEPT = Path(__file__).parent / "kept"
RENAMED = {(name, "since"): "since_tick" for name in ("BrainFSM", "BTree", "Legs", "Torso", "FullBody")}


class Season(enum.Enum):
    SPRING = 1
    WINTER = 2


class Rights(enum.Flag):
    READ = 1
    WRITE = 2


class Relic(Component):
    title: Column[str] = column("")
    season: Column[Season] = column(Season.SPRING)
    rights: Column[Rights] = column(Rights(0))
    found_at: Column[Vec2] = column((0.0, 0.0))
    age: Column[int] = column(0)
    cursed: Column[bool] = column(False)


class Hidden:
    pass


class Page(NamedTuple):
    number: int
    text: str


@dataclass
class Satchel:
    pages: list


@dataclass
class Archive:
    held: dict


@dataclass
class Chime:
    pitch: float


@dataclass
class Polish:
    years: int


HELD = {
    "plain": [None, True, -7, 2**70, 0.1, math.inf, "naïve 字"],
    (1, 2): {Season.WINTER, frozenset({"a"})},
    "scalar": np.float32(0.25),
}


def museum():
    def polish(world, command):
        world.query(Relic)[Relic.age] -= command.years

    app = App()
    app.add_plugins(*default_plugins())
    app.add_resource(Archive({}))
    app.add_command(Polish, polish)
    return app


def test_version_1_with_every_kind_of_state():
    app = museum()
    app.load(KEPT / "1-museum.save")
    world = app.world
    assert (world.tick, world.dt, world.query().ids.tolist(), world.spawn()) == (4, 0.05, [1, 3], 5)
    assert world.grid.costs.tolist() == [[1, 2.5, math.inf]]
    assert world.get(1, Relic) == Relic(
        "Чаша", Season.WINTER, Rights.READ | Rights.WRITE, (0.1, -2), 900, True
    )
    assert (world.get(1, Position).xy, world.get(1, Health).current) == ((0.5, 0.5), 40)
    assert world.get(3, Satchel) == Satchel([Page(1, "one")])
    assert world.query(Hidden).ids.tolist() == [3]
    held = world.resource(Archive).held
    array, objects = held.pop("array"), held.pop("objects")
    assert (array.dtype, array.tolist(), objects.tolist()) == (
        np.int16,
        [[1, 2], [3, 4]],
        [Season.SPRING, None],
    )
    assert held == HELD
    assert world.events(Chime) == [Chime(1.0), Chime(2.0), Chime(3.0)]
    assert world.rng("guide").integers(10**9) == 216888937
    app.step()
    assert world.get(1, Relic).age == 800


def test_version_1_of_a_battle_keeps_every_value_and_is_fought_out(opened):
    file = opened(KEPT / "1-battle.save")
    with rts.build(units=2) as app:
        app.load(file.path)
        world = app.world
        kinds = {kind.__name__: kind for kind in world.component_types()}
        for name, saved in file.state["components"].items():
            members = world.query(kinds["OrderQueue" if name == "Orders" else name])
            assert members.ids.tolist() == file.arrays[saved["ids"]].tolist()
            if name == "Orders":  # a unit's one order is now the first of a queue
                held, goals = saved["columns"]["order"], file.arrays[saved["columns"]["goal"]]
                orders = [Order[held["values"][place]] for place in file.arrays[held["places"]]]
                assert members[OrderQueue.tag].tolist() == orders and any(orders)
                assert (members[OrderQueue.point] == goals)[members[OrderQueue.tag] > 0].all()
                continue
            for field, held in saved["columns"].items():
                if (name, field) == ("Destination", "route_from"):  # it named a cached path, found anew now
                    continue
                found = members[getattr(kinds[name], RENAMED.get((name, field), field))].tolist()
                if isinstance(held, dict):
                    expected = [held["values"][place] for place in file.arrays[held["places"]]]
                    assert [getattr(each, "name", each) for each in found] == expected
                else:
                    assert found == file.arrays[held].tolist()
        assert world.query(Projectile) and world.events(Hit)
        assert set(world.query(Archetype)[Archetype.name]) == {"soldier", "archer"}
        assert "fight" in world.query(BrainFSM)[BrainFSM.state]
        assert "shoot" in world.query(BTree)[BTree.running]
        app.step(2000)
        assert rts.is_over(world)


def test_version_1_of_a_replay_plays_its_commands():
    replay, app = load_replay(KEPT / "1-museum.replay"), museum()
    assert (replay.start, replay.end, replay.seed, replay.setup) == (4, 14, 11, {"wing": "east"})
    replay.play(app).seek(14)
    assert app.world.get(1, Relic).age == 777


def stored(file):
    """The value of every column, and the name of everything else that a save holds."""

    def values(held):
        if isinstance(held, dict):
            return [held["values"][place] for place in file.arrays[held["places"]]]
        return file.arrays[held].tobytes()

    found = dict.fromkeys(file.state["resources"], "a resource")
    for name, saved in file.state["components"].items():
        found[name] = values(saved["ids"])
        found |= {f"{name}.{field}": values(held) for field, held in saved.get("columns", {}).items()}
    return found


def assert_opens_whole(app, name, opened, path):
    app.load(KEPT / name)
    app.save(path)
    then, now = stored(opened(KEPT / name)), stored(opened(path))
    assert then and [key for key in then if now.get(key) != then[key]] == []


def test_version_1_with_the_built_in_components_that_need_no_plugin(opened, path):
    with App() as app:
        assert_opens_whole(app, "1-components.save", opened, path)
        assert len(app.world.query()) == 106


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "units"),
    [
        ("rts", 66),
        ("skirmish", 49),
        ("paths", 0),
        ("crowd", 250),
        ("arena", 7),
        ("dogfight", 16),
        ("zombies", 49),
        ("keycard", 7),
        ("race", 8),
        ("vgdl", 226),
    ],
)
def test_version_1_of_each_demo_opens_in_mid_game_and_plays_on(name, units, opened, path):
    demo = load_demo(name)
    with demo.build(seed=2, bot=True) as app:
        assert_opens_whole(app, f"1-{name}.save", opened, path)
        assert demo.count_units(app.world) == units
        app.step(60)
