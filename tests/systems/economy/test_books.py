"""Random play, with every command and many deaths."""

import numpy as np
import pytest

from rabble.components import Deposit, Faction, Footprint, Health, Labourer, ProductionQueue
from rabble.engine.testing import assert_survives_save
from rabble.systems import economy
from rabble.systems.commanding import AttackTarget, Halt, Move
from rabble.systems.economy import account, planned_sites, queued

SIDES = ("blue", "red")


def settle(town):
    for faction, x in zip(SIDES, (3, 30), strict=True):
        town.put("hall", x, 3, faction), town.put("barracks", x, 24, faction), town.put("farm", x, 15, faction)
        town.crew(5, x, 9, "peasant", faction), town.crew(2, x, 12, "serf", faction)
        town.put("mine", 10 if x < 10 else 24, 3)
    for y in range(8, 20):
        town.put("tree", 12, y), town.put("tree", 26, y)
    return town


def play(app):
    world = app.world
    rng = np.random.default_rng(world.tick)

    def pick(kind):
        found = world.query(kind).ids
        return int(rng.choice(found)) if len(found) else 0

    ids, maker, cell = [pick(Labourer), pick(Labourer)], pick(ProductionQueue), rng.integers(0, 30, 2)
    choices = [
        *[economy.Gather(ids, pick(Deposit), rng.random() < 0.5)] * 6,
        *[economy.Construct(ids, rng.choice(["farm", "mill", "tower", "hall"]), cell, rng.random() < 0.5)] * 3,
        *[economy.Repair(ids, pick(Footprint))] * 3,
        *[economy.Train(maker, rng.choice(["peasant", "peasant", "soldier"]))] * 4,
        economy.Research(maker, "sharp swords"),
        economy.CancelJob(maker, int(rng.integers(-2, 2))),
        economy.SetRally([maker], cell + 0.5),
        economy.Demolish([pick(Faction)]),
        AttackTarget(ids, pick(Health)),
        Halt(np.array(ids)),
        Move(np.array(ids), tuple(cell + 0.5)),
    ]
    if rng.random() < 0.5:
        app.send(choices[rng.integers(len(choices))])


def all_there_is(world, good):
    workers, deposits = world.query(Labourer), world.query(Deposit)
    total = workers[Labourer.load][workers[Labourer.carrying] == good].sum()
    total += deposits[Deposit.amount][deposits[Deposit.good] == good].sum()
    for books in (account(world, faction) for faction in SIDES):
        assert min(books.stock[good], books.spent[good]) >= 0
        total += books.stock[good] + books.spent[good] + books.lost[good]
    return total


@pytest.mark.parametrize("fog", [False, True])
def test_goods_are_never_made_or_lost(make_town, fog):
    town, rng = settle(make_town(fog=fog)), np.random.default_rng(3)
    world = town.world
    for _ in range(250):
        play(town.app)
        town.app.step(2)
        assert all_there_is(world, "gold") == 2 * 1000 + 2 * 5000
        assert all_there_is(world, "wood") == 2 * 500 + 24 * 25
        if rng.random() < 0.12:
            world.get(rng.choice(world.query(Health).ids), Health).current -= 70
    for kind in (economy.Delivered, economy.Completed, economy.Exhausted, economy.Refused):
        assert town.events[kind]
    assert any(sum(account(world, faction).lost.values()) for faction in SIDES)


def test_what_is_spent_is_the_price_of_what_there_is_or_is_coming(make_town):
    """The sum above would hold even if a refund were paid twice, or never."""
    town = settle(make_town())
    world, tuning = town.world, town.world.resource(economy.Economy)
    tuning.repair_cost, tuning.refund = 0, 0
    for _ in range(200):
        play(town.app)
        town.app.step(2)
    for faction in SIDES:
        makers = world.query(ProductionQueue)
        names = [each.archetype for each in town.events[economy.Produced] if each.faction == faction]
        names += [name for each in makers.where(makers[Faction.name] == faction) for name in queued(world, each)]
        names += [each.archetype for each in planned_sites(world, faction)] + account(world, faction).researched
        prices = {good: sum(tuning.entry(name).cost.get(good, 0) for name in names) for good in tuning.goods}
        assert account(world, faction).spent == prices and len(names) > 3


@pytest.mark.parametrize("fog", [False, True])
def test_it_goes_on_exactly_from_a_save(make_town, fog):
    town = settle(make_town(fog=fog))
    for _ in range(60):
        play(town.app)
        town.app.step()
    barracks, workers = town.put("barracks", 17, 25), town.crew(3, 17, 22)
    town.put("farm", 22, 27)
    economy.grant(town.world, "blue", {"gold": 500, "wood": 500})
    town.do(
        economy.Research(barracks, "sharp swords"),
        *(economy.Construct(workers, "mill", (x, 19), queue=True) for x in (15, 19)),
        AttackTarget([town.put("soldier", 21, 22, "red")], workers.ids[2]),
    )
    town.wait(1.5)
    assert planned_sites(town.world, "blue") and queued(town.world, barracks)
    assert_survives_save(town.app, lambda: make_town(fog=fog).app, 35, play=play)
