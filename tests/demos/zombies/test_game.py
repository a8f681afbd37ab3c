"""Whole games, played by the bot at ten ticks a second. `python dev.py bench zombies` plays many more."""

import dataclasses
import itertools
from dataclasses import dataclass

import numpy as np
import pytest

from rabble.components import BrainFSM, Difficulty, Firearm, Health, MeleeBlow, Position, Protagonist
from rabble.demos.topdown import Match
from rabble.demos.zombies import GAME
from rabble.demos.zombies.overlay import read_keys
from rabble.demos.zombies.route import next_step, safe_room
from rabble.engine.graphics import Controls
from rabble.engine.testing import assert_survives_save
from rabble.systems.collisions import teleport
from rabble.systems.director import Pacing, PacingCurve, PacingState
from rabble.systems.navigation import connected_regions, find_path

SEEDS, STRONG, MIDDLING, WEAK = (1, 2, 3, 4), 0.9, 0.4, 0.0
WHILE = 45  # seconds of most runs


@dataclass
class Run:
    report: dict
    curve: PacingCurve

    @property
    def level(self):
        return np.interp(WHILE, self.curve.seconds, self.curve.level)


def play(referee, seed, skill, seconds, fixed_level=None):
    with GAME.build(seed=seed, skill=skill, tick_rate=10) as app:
        app.world.resource(Pacing).fixed_level = fixed_level
        referee.watch(app)
        return Run(GAME.play_out(app, seconds), app.world.resource(PacingState).curve)


@pytest.fixture(scope="module")
def runs(referee):
    """A middling bot, whose games are the shortest, plays whole ones until it has won."""
    whole = []
    for seed in SEEDS[:3]:
        if not any(run.report["outcome"] == "won" for run in whole):
            whole.append(play(referee, seed, MIDDLING, 500))
    strong = [play(referee, seed, STRONG, WHILE) for seed in SEEDS[:3]]
    level = max(run.curve.level.max() for run in strong)
    return {
        "whole": whole,
        "strong": strong,
        "weak": [play(referee, seed, WEAK, WHILE) for seed in SEEDS],
        "fixed": [play(referee, seed, WEAK, WHILE, level) for seed in SEEDS],
    }


@pytest.fixture(scope="module")
def brawls(referee, tmp_path_factory):
    """A gun kills most of the wounded before they are safe or cornered, so here the bot has none."""
    cell, halls = "@y#X\nm###", [f"w.{letter}................@###X" for letter in "ym"]
    for seed, (plan, health) in enumerate([(cell, 28), (cell, 60), *((hall, 28) for hall in halls)]):
        folder = tmp_path_factory.mktemp("cellar")
        (folder / "level.map").write_text(plan)
        cellar = dataclasses.replace(GAME, folder=folder, begin=lambda world, level: None)
        with cellar.build(seed=seed, skill=0.5, rules=GAME.folder / "rules.yaml", tick_rate=10) as app:
            world = app.world
            world.remove(players := world.query(Protagonist), Firearm)
            players[Health.current], players[MeleeBlow.damage] = 1000, 4
            world.query(BrainFSM)[Health.current] = health
            referee.watch(app)
            app.step(60)


@pytest.mark.long
def test_attackers_never_outnumber_tokens(runs, brawls, referee):
    assert referee.token_faults == [] and referee.full_pools["claws"] > 20


@pytest.mark.long
def test_no_spawn_is_in_view_in_a_wall_or_on_another_unit(runs, referee):
    assert referee.bad_spawns == [] and min(referee.spawns[name] for name in GAME.cast) > 10


@pytest.mark.long
def test_every_state_and_leaf_is_reached_but_the_classics_retreat(runs, brawls, referee):
    missed = referee.coverage.missed()
    assert list(missed) == ["classic"], missed
    assert {part.partition(" > ")[0] for part in missed["classic"]} == {"retreat", "run", "cornered"}


@pytest.mark.long
def test_a_strong_bot_draws_a_higher_level_than_a_weak_one(runs):
    assert min(run.level for run in runs["strong"]) > max(run.level for run in runs["weak"])
    assert set(np.concatenate([run.curve.phase for run in runs["whole"]])) == {0, 1, 2, 3}


@pytest.mark.long
def test_the_weak_bot_lives_longer_than_at_the_strong_ones_level(runs):
    directed, fixed = ([run.report["seconds"] for run in runs[name]] for name in ("weak", "fixed"))
    assert sum(directed) > sum(fixed)


@pytest.mark.long
def test_it_can_be_won_and_lost(runs):
    assert {"won", "lost"} <= {run.report["outcome"] for each in runs.values() for run in each}


@pytest.mark.parametrize(
    ("difficulty", "trend", "floor"), [("easy", -1, 0.3), ("normal", 0, 0.6), ("hard", 1, 1.3)]
)
def test_the_difficulty_sets_what_the_director_aims_for_and_its_floor(difficulty, trend, floor):
    with GAME.build(difficulty=difficulty, tick_rate=10) as app:
        world = app.world
        world.despawn(world.query(BrainFSM))
        world.query(Protagonist)[Health.current] = 48  # with all its rounds, a rating of 0.61
        world.resource(Difficulty).level = 0
        app.step(6)
        assert world.resource(PacingState).trend == trend
        assert world.resource(Difficulty).level == pytest.approx(floor, abs=0.01)


def test_it_survives_a_save_in_a_fight():
    with GAME.build(seed=4) as app:
        world = app.world
        teleport(world, world.query(Protagonist).ids.item(0), (30.5, 12.5))
        world.resource(Pacing).delay = (1, 1.5)
        app.step(130)
        before = world.resource(PacingState).mobs, world.resource(Match).shots
        assert_survives_save(app, GAME.build, 60)
        assert world.resource(PacingState).mobs > before[0] > 0 and world.resource(Match).shots > before[1]


def test_the_town_is_one_long_way_with_a_word_for_each_part_of_it():
    town = GAME.level.grid
    with GAME.build(difficulty="hard") as app:
        world, advice = app.world, []
        (player,) = world.query(Protagonist)
        route = find_path(town, world.get(player, Position).xy, safe_room(world))
        assert connected_regions(town).max() == 1 and route.cost > 400
        for place in route.points[::4]:
            teleport(world, player, place)
            advice.append(next_step(world, town)[0])
        assert len(set(advice)) == 9 == 1 + sum(a != b for a, b in itertools.pairwise(advice))
        assert world.resource(Difficulty).level == 1.6


@pytest.mark.gl
def test_a_key_shows_the_directors_curve(tmp_path):
    with GAME.build(tick_rate=10) as app:
        app.step(20)
        before, controls = np.asarray(app.screenshot(tmp_path / "a.png", size=(1100, 680))), Controls()
        controls.press("tab")
        read_keys(app.world, controls)
        after = np.asarray(app.screenshot(tmp_path / "b.png", size=(1100, 680)))
    changed = (before != after).any(axis=2)
    assert changed[70:450, 20:480].mean() > 0.9 and not changed[:, 500:].any()
    assert (after[70:450, 20:480, :3] == (0xFF, 0xD8, 0x60)).all(axis=2).any()  # the level's line
