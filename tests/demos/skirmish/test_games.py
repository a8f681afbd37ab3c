"""Short forms of benchmarks/skirmish.py. Each game is played once, and looked at by several tests."""

import functools
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.skirmish import TICK_RATE, Game, Pairing, play_out, verdicts, walled_in
from rabble.components import Faction, Labourer, Passenger, Position
from rabble.demos.skirmish import build, report
from rabble.demos.skirmish.state import SERIES, TEAMS, Match, Records, buildings, units
from rabble.engine.testing import assert_survives_save
from rabble.systems.economy import account
from rabble.systems.rules import spawn

LIMIT = 15 * 60


def under_fire(world):
    return world.resource(Records).first_blood is not None


def at_sea(world):
    return len(world.query(Passenger)) > 3


GAMES = {
    "easy": ({"seed": 100, "blue": "hard", "red": "easy"}, under_fire),
    "rush": ({"seed": 101, "blue": "rush", "red": "hard"}, under_fire),
    "islands": ({"seed": 102, "blue": "easy", "red": "hard", "terrain": "islands"}, at_sea),
}


@functools.cache
def played(name):
    flags, time_to_fork = GAMES[name]
    with build(**flags, tick_rate=TICK_RATE) as app:
        world, faults, fork_error = app.world, [], "the moment never came"
        while not time_to_fork(world) and world.tick < world.ticks(LIMIT) and not report(world)["winner"]:
            faults += play_out(app, world.tick * world.dt + 4)
        if time_to_fork(world):
            try:  # into a game with another map and other players, as a quick-save may be
                fork_error = assert_survives_save(app, lambda: build(tick_rate=TICK_RATE), ticks=25)
            except AssertionError as error:
                fork_error = str(error)
        faults += play_out(app, LIMIT)
        return SimpleNamespace(
            **report(world),
            faults=faults,
            fork_error=fork_error,
            records=world.resource(Records),
            accounts={team: account(world, team) for team in TEAMS},
        )


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.long
def test_hard_wins_by_taking_the_last_building(name):
    game = played(name)
    assert game.players.get(game.winner) == "hard"
    assert sorted(game.buildings.values())[0] == 0 < game.buildings[game.winner]
    assert 3 * 60 < game.seconds < LIMIT


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.long
def test_no_worker_is_ever_walled_in(name):
    assert played(name).faults == []


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.long
def test_a_save_in_the_thick_of_it_goes_on_alike(name):
    assert played(name).fork_error is None


@pytest.mark.long
def test_an_island_game_is_won_by_a_landing_and_a_land_game_has_none():
    game = played("islands")
    assert game.landed[game.winner] >= 4
    assert played("easy").landed == {"blue": 0, "red": 0}


@pytest.mark.long
def test_the_records_tell_the_game_from_first_tick_to_last():
    game = played("rush")
    seconds, series = game.records.seconds, game.records.series
    assert seconds[0] == 0 and seconds[-1] == pytest.approx(game.seconds)
    assert np.diff(seconds)[:-1] == pytest.approx(5)
    assert 1.5 * 60 < game.records.first_blood < 4 * 60
    for team in TEAMS:
        assert [series[name][team][0] for name in SERIES] == [5, 0, 1, 0, 0]
        assert {len(series[name][team]) for name in SERIES} == {len(seconds)}
        assert series["buildings"][team][-1] == game.buildings[team]
        assert series["gathered"][team] == sorted(series["gathered"][team])
        assert 0 <= sum(game.accounts[team].gathered.values()) - series["gathered"][team][-1] < 200
    assert series["lost"]["blue"][-1] > series["lost"]["red"][-1] > 0


def test_the_flood_fill_finds_a_worker_whom_its_own_farms_shut_in():
    with build(seed=100, bot=False) as app:
        world = app.world
        x, y = np.array(world.resource(Match).homes["red"])
        world.despawn([*buildings(world, "red").ids, *units(world, "red").ids])
        worker = spawn(world, "peasant", Faction("blue"), Position(x, y))
        sides = [(-2, 0), (2, 0), (0, -2), (0, 2)]  # they meet only at their corners
        farms = [spawn(world, "farm", Faction("blue"), Position(x + dx, y + dy)) for dx, dy in sides]
        assert len(world.query(Labourer)) == 6 and walled_in(world) == [worker]
        world.get(farms[0], Faction).name = "red"
        assert walled_in(world) == []


def test_the_verdicts_follow_the_swapped_sides_and_miss_where_they_should():
    def game(winner, landed=0, faults=()):
        return Game(0, "", "", "", winner, winner is not None, 600, 180, landed, list(faults), 1.0)

    games = {
        Pairing("hard", "easy"): [game("blue"), game("red"), game("blue"), game("blue"), game(None)],
        Pairing("hard", "easy", "islands"): [game("blue", 5), game("red", 0, ["worker 7"])],
    }
    found = [
        (measure.strip(), ours, holds) for measure, ours, *_, holds in verdicts(games) if holds is not None
    ]
    assert found == [
        ("Hard beats easy, land", "3 of 5", False),
        ("ended within 30 minutes", "4 of 5", False),
        ("ended within 30 minutes", "2 of 2", True),
        ("won by a landing", "1 of 2", False),
        ("Workers walled in", "1", False),
    ]


def test_where_a_level_meets_itself_the_verdict_counts_blues_wins():
    games = [Game(0, "", "", "", team, True, 600, 180, 0, [], 1.0) for team in ("blue", "blue", "red")]
    assert next(verdicts({Pairing("hard", "hard"): games}))[:2] == ("Blue hard beats hard, land", "2 of 3")
