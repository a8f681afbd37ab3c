import copy

import numpy as np

from benchmarks.skirmish import TICK_RATE, play_out
from rabble.components import Archetype, Faction, Health, Position
from rabble.demos.skirmish import build, report
from rabble.demos.skirmish.rush import Raids
from rabble.demos.skirmish.state import Match, Records
from rabble.systems.economy import account
from rabble.systems.rules import spawn_batch


def note_commands(world):
    """Every command, by the tick in which it takes effect."""
    sent, send = {}, world.send

    def noting(command):
        sent.setdefault(world.tick + 1, []).append(copy.deepcopy(command))
        send(command)

    world.send = noting
    return sent


def things(world):
    found = world.query(Archetype, Health, Position)
    return [found[column].tolist() for column in (Archetype.name, Health.current, Position.xy)]


def test_it_beats_a_commander_that_neglects_defence():
    with build(seed=103, blue="easy", red="rush", tick_rate=TICK_RATE) as app:
        assert play_out(app, 6 * 60) == []
        assert report(app.world)["winner"] == "red"
        assert app.world.resource(Records).first_blood < 3.5 * 60


def test_a_player_who_gives_its_commands_gets_the_same_game():
    with build(seed=100, bot=False, red="rush", tick_rate=TICK_RATE) as app:
        sent = note_commands(app.world)
        app.step(650)
        made, books = things(app.world), account(app.world, "red")
    assert "soldier" in made[0]
    with build(seed=100, bot=False, red="rush", tick_rate=TICK_RATE) as app:
        app.world.resource(Match).players["red"] = "player"
        for tick in range(650):
            for command in sent.get(tick, ()):
                app.send(command)
            app.step()
        assert things(app.world) == made and account(app.world, "red") == books


def test_it_heeds_only_the_enemies_that_it_sees():
    def orders(enemies_at):
        with build(seed=100, bot=False, red="rush", tick_rate=TICK_RATE) as app:
            world, homes = app.world, app.world.resource(Match).homes
            spawn_batch(
                world, "soldier", 2, Faction("red"), {Position.xy: np.add(homes["red"], [(3, 0), (3, 1)])}
            )
            spawn_batch(
                world, "farm", 2, Faction("blue"), {Position.xy: np.add(enemies_at(homes), [(0, 0), (0, 2)])}
            )
            sent = note_commands(world)
            app.step(25)
            return repr(sent), world.resource(Raids).goals

    unseen = orders(lambda homes: np.add(homes["blue"], (5, 0)))
    assert orders(lambda homes: np.add(homes["blue"], (-5, -5))) == unseen
    assert "AttackMove" not in unseen[0]
    assert "AttackMove" in orders(lambda homes: np.add(homes["red"], (-6, -6)))[0]
