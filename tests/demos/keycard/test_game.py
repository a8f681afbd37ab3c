"""Whole games against the resource director."""

import numpy as np
import pytest

from rabble.components import Archetype, Directed, TopDownPlayer
from rabble.demos.keycard import GAME
from rabble.demos.keycard.lockers import Locker
from rabble.engine.graphics import Controls
from rabble.engine.testing import assert_survives_save
from rabble.systems.director import DirectorLedger, ResourceDirector

SEEDS, TICK_RATE, SECONDS = range(4), 8, 120
COSTS, ORDER_PRICE = {"scout": 4, "grunt": 4}, 1


class Auditor:
    """What is spent in each tick, from the units that appear and the orders that they get."""

    def __init__(self, app):
        self.paid, self._orders = [], {}
        app.after_tick(self._count)

    def _count(self, app):
        units, paid = app.world.query(Directed), 0
        for unit, name, order in zip(units, units[Archetype.name], units[Directed.news_tick], strict=True):
            paid += ORDER_PRICE * (order != self._orders[unit]) if unit in self._orders else COSTS[name]
            self._orders[unit] = order
        self.paid.append(paid)


@pytest.fixture(scope="module")
def games(referee):
    """Each lasts as long, since the bot has lives to spare and searches in vain. It steadies the figures."""
    played = {"learning": [], "random": []}
    for choice, results in played.items():
        for seed in SEEDS:
            with GAME.build(seed=seed, tick_rate=TICK_RATE) as app:
                world, director = app.world, app.world.resource(ResourceDirector)
                director.choice, director.level_budget = choice, 150  # so that it runs out
                world.query(TopDownPlayer)[TopDownPlayer.lives] = 99
                world.query(Locker)[Locker.has_keycard] = False
                referee.watch(app)
                auditor = Auditor(app)
                report = GAME.play_out(app, SECONDS)
                results.append((report, np.array(auditor.paid)))
    return played


@pytest.mark.long
def test_attackers_never_outnumber_tokens(games, referee):
    assert referee.token_faults == [] and referee.full_pools["heavy"] and referee.full_pools["light"]


@pytest.mark.long
def test_no_spawn_is_in_view_in_a_wall_or_on_another_unit(games, referee):
    assert referee.bad_spawns == [] and min(referee.spawns[name] for name in COSTS) > 30


@pytest.mark.long
def test_every_leaf_of_every_archetype_is_reached(games, referee):
    assert referee.coverage.missed() == {}


@pytest.mark.long
def test_the_director_never_overspends(games):
    payments = [paid for results in games.values() for _, paid in results]
    assert 146 < max(paid.sum() for paid in payments) <= 150
    assert max(np.convolve(paid, np.ones(10 * TICK_RATE)).max() for paid in payments) == 16
    assert all(report["points_spent"] == paid.sum() for results in games.values() for report, paid in results)


@pytest.mark.long
def test_it_deals_more_damage_per_point_than_at_random(games):
    learning, random = (
        sum(report["damage_taken"] for report, _ in results) / sum(paid.sum() for _, paid in results)
        for results in games.values()
    )
    print(f"damage per point: {learning:.2f}, and at random {random:.2f}")
    assert learning > random


def test_it_can_be_won_and_survives_a_save_in_a_fight():
    def build():
        return GAME.build(seed=2, skill=1, difficulty="easy", tick_rate=TICK_RATE)

    with build() as app:
        ledger = app.world.resource(DirectorLedger)
        while not (ledger.encounters and ledger.by_order):
            assert not GAME.is_over(app.world)
            app.step()
        assert_survives_save(app, build, ticks=40)
        assert GAME.play_out(app)["outcome"] == "won"


def test_it_can_be_lost():
    with GAME.build(seed=3, skill=0, difficulty="hard", tick_rate=TICK_RATE) as app:
        app.world.query(TopDownPlayer)[TopDownPlayer.lives] = 1
        assert GAME.play_out(app)["outcome"] == "lost"


@pytest.mark.gl
def test_a_key_shows_the_ledger():
    def corner_after(key):
        controls = Controls()
        controls.size = (640, 360)
        controls.press(key)
        for read in app.controls:
            read(app.world, controls)
        return np.asarray(app.screenshot(size=(640, 360)).convert("RGB"), float)[40:200, 10:200]

    with GAME.build(tick_rate=TICK_RATE) as app:
        app.step(100)
        checksum = app.checksum()
        before, shown, hidden = map(corner_after, ("f9", "tab", "tab"))
        assert np.abs(shown - before).mean() > 10 and (hidden == before).all()
        assert app.checksum() == checksum
