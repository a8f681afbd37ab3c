"""A commander knows only what its side sees, and acts only as a player can."""

import ast
import dataclasses
from pathlib import Path

import numpy as np

from rabble.components import Health, Position
from rabble.engine import Phase
from rabble.engine.saving.differences import first_difference
from rabble.engine.state import capture
from rabble.engine.testing import assert_survives_save
from rabble.systems import commanding, economy, strategy, transport
from rabble.systems.fog import is_explored
from rabble.systems.strategy import Staff, add_commander
from tests.systems.strategy.colony import Colony

EAGER = {"army": dataclasses.replace(strategy.Skill().army, first_scout=8, wave=3, patience=20)}


def spelt(command):
    return type(command).__name__, [np.asarray(each).tolist() for each in vars(command).values()]


def orders(meddle, seconds):
    """Blue's orders, each with its tick. Red has a few grunts, which `meddle` may move before each second."""
    with Colony(EAGER, army=True) as colony:
        world, found = colony.world, []
        grunts = world.batch([colony.put("grunt", 90.5, 2.5 + each, "red") for each in range(5)])
        sent = colony.spy()
        for _ in range(seconds):
            meddle(colony, grunts)
            for _ in range(10):
                colony.app.step()
                found += [(world.tick, *spelt(each)) for each in sent]
                sent.clear()
        return found


def test_moving_unseen_enemies_changes_no_order_and_moving_them_into_view_does():
    rng = np.random.default_rng(1)

    def in_the_fog(colony, grunts):
        """They stay far enough from all that blue has explored not to be seen within the second."""
        places = rng.uniform((37, 1), (95, 35), (400, 2))
        own = np.vstack([colony.own(name)[Position.xy] for name in ("drone", "grunt", "keep", "turret")])
        far = np.linalg.norm(places[:, None] - own, axis=2).min(axis=1) > 22
        x, y = places.astype(int).T
        hidden = places[far & ~is_explored(colony.world, "blue", places) & ~colony.world.grid.walls[y, x]]
        grunts[Position.xy], grunts[Health.current] = hidden[:5], rng.uniform(1, 60, 5)
        economy.grant(colony.world, "red", {"ore": 100})

    def into_view(colony, grunts):
        if colony.world.tick == 20:
            grunts[Position.xy] = [(24.5, 16.5 + each) for each in range(5)]

    left_alone = orders(lambda colony, grunts: None, 16)
    assert {"Gather", "Train", "Construct", "Move"} <= {name for _, name, _ in left_alone}
    assert orders(in_the_fog, 16) == left_alone
    assert orders(into_view, 7) != [each for each in left_alone if each[0] <= 70]


def test_a_turn_changes_nothing_but_its_own_notes_and_sends_only_a_players_commands():
    def state(world):
        found = capture(world)
        resources = {kind: each for kind, each in found.resources.items() if kind is not Staff}
        streams = {name: each for name, each in found.streams.items() if not name.startswith("commander")}
        return dataclasses.replace(found, resources=resources, streams=streams, commands=[])

    def watch(app):
        app.add_system(lambda world, dt: note(world), phase=Phase.STRATEGY, after="fog", before="commanders")
        app.add_system(lambda world, dt: compare(world), phase=Phase.STRATEGY, after="commanders")

    def note(world):
        before[:] = [state(world)] if world.tick < 15 or world.tick % 7 == 0 else []

    def compare(world):
        assert not before or not first_difference(before[0], state(world))

    before = []
    with Colony(EAGER, army=True, prepare=watch) as colony:
        sent = colony.spy()
        colony.run(32)
    public = {getattr(each, name) for each in (commanding, economy, transport) for name in each.__all__}
    kinds = {type(each) for each in sent}
    assert len(kinds) >= 5 and kinds <= {each for each in public if isinstance(each, type)}


def test_no_manager_can_reach_the_world():
    folder = Path(strategy.__file__).parent
    knowing = set()
    for path in folder.rglob("*.py"):
        names = {
            getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(ast.parse(path.read_text()))
        }
        if names & {"World", "App", "world", "_world", "esper"}:
            knowing.add(path.relative_to(folder).as_posix())
    assert knowing == {"looking.py", "plugin.py", "checks.py"}


def test_it_survives_a_save_in_the_midst_of_building_and_scouting():
    def build():
        colony = Colony(EAGER, army=True)
        colony.put("drone", 78.5, 18.5, "red")
        add_commander(colony.app, "red", "easy")
        return colony.app

    with build() as app:
        app.step(205)
        assert any(note.manager == "treasury" for note in strategy.commander(app.world, "blue").log)
        assert_survives_save(app, build, 40)
