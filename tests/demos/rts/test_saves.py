"""The battle goes on the same from a save, and its interface keeps up with a load."""

import numpy as np
import pytest

from rabble.components import Position
from rabble.demos.rts import build, count_units, is_over, watch_only
from rabble.demos.rts.armies import army
from rabble.demos.rts.ui import Interface
from rabble.demos.rts.ui.effects import Effects
from rabble.engine.graphics import Atlas, Camera, Canvas, Controls
from rabble.engine.testing import assert_survives_save
from rabble.systems.commanding import AttackMove, Halt, Move
from rabble.systems.rendering import Terrain

UNITS = 120


def command(app):
    """A player who sends most of blue at the enemy, and keeps moving and halting the rest."""
    blue, red, turn = army(app.world, "blue").ids, army(app.world, "red"), app.world.tick % 30
    if red and turn in (0, 8, 21):
        goal = tuple(red[Position.xy][0].tolist())
        app.send({0: AttackMove(blue[8:], goal), 8: Move(blue[:8], goal), 21: Halt(blue[:4])}[turn])


def play_until(app, reached):
    while not reached(app.world):
        assert app.world.tick < 9000
        command(app)
        app.step()


def test_a_players_battle_survives_a_save_at_every_stage():
    stages = (
        lambda world: True,
        lambda world: world.tick >= 200,
        lambda world: count_units(world) < UNITS,
        lambda world: count_units(world) < UNITS * 0.6,
        is_over,
    )
    with build(bot=False, units=UNITS, seed=2) as app:
        for reached in stages:
            play_until(app, reached)
            command(app)  # so that some saves hold an order that is still waiting
            assert_survives_save(app, lambda: build(bot=False, units=UNITS, seed=2), 35, play=command)


def test_a_save_carries_on_in_a_battle_with_another_map_size_and_leader(tmp_path):
    (tmp_path / "field.txt").write_text(("." * 50 + "\n") * 20)
    with build(units=UNITS, map_path=tmp_path / "field.txt") as app:
        play_until(app, lambda world: count_units(world) < UNITS - 5)
        assert_survives_save(app, lambda: build(bot=False, units=10, seed=9), 45)


def frame(app, *keys):
    world, controls = app.world, Controls()
    world.resource(Terrain).use([])
    for key in keys:
        controls.press(key)
    for read in app.controls:
        read(world, controls)
    for draw in app.draws:
        draw(world, Canvas(world.resource(Atlas), world.resource(Camera)))


@pytest.fixture
def fought():
    """A battle with some fallen, and all of blue selected and in group 1."""
    with build(bot=False, units=UNITS) as app:
        play_until(app, lambda world: count_units(world) < UNITS - 5)
        frame(app, "ctrl", "a", "1")
        app.world.resource(Camera).zoom_at((300, 300), 3)
        yield app


def fallen(app):
    return len(app.world.resource(Effects).fallen.recent(app.world, 1000))


def test_a_load_of_the_same_battle_keeps_the_groups_and_the_view(fought):
    interface, camera = fought.world.resource(Interface), fought.world.resource(Camera)
    saved, view, blue = fought.snapshot(), camera.view, army(fought.world, "blue").ids.tolist()
    play_until(fought, lambda world: len(army(world, "blue")) < len(blue))
    frame(fought, "a")
    assert interface.aiming
    fought.restore(saved)
    assert not interface.aiming
    frame(fought, "escape", "escape", "1")
    assert (interface.selected.tolist(), camera.view) == (blue, view)


def test_a_load_of_another_battle_drops_all_that_was_of_this_one(fought):
    world = fought.world
    with build(bot=False, units=30, seed=5) as other:
        other.step(world.tick + 1)
        frame(other)
        assert fallen(fought) > 5
        fought.restore(other.snapshot())
        frame(fought, "1")
        assert (len(world.resource(Interface).selected), fallen(fought)) == (0, 0)
        ours, theirs = world.resource(Camera), other.world.resource(Camera)
        assert ours.bounds == theirs.bounds
        assert np.allclose(ours.view, theirs.view)


def test_a_watcher_gives_no_orders_and_seeking_back_keeps_those_who_had_fallen(fought):
    watch_only(fought.world)
    earlier, count = fought.snapshot(), fallen(fought)
    frame(fought, "s")
    assert fought.checksum() == earlier.checksum()
    play_until(fought, lambda world: fallen(fought) > count)
    fought.restore(earlier)
    assert fallen(fought) == count > 5
