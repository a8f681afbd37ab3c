"""Random play, with every command and many deaths."""

import numpy as np
import pytest

from rabble.components import Deposit, Doing, Faction, Footprint, Health, Labourer, ProductionQueue
from rabble.engine.testing import assert_survives_save
from rabble.systems import economy
from rabble.systems.commanding import AttackTarget, Halt, Move
from rabble.systems.economy import account, planned_sites, queued
from rabble.systems.transport import Board, passengers

SIDES = ("blue", "red")


def settle(town):
    for faction, x in zip(SIDES, (3, 30), strict=True):
        (
            town.put("hall", x, 3, faction),
            town.put("barracks", x, 24, faction),
            town.put("farm", x, 15, faction),
        )
        trees = [town.put("tree", 12 if x < 10 else 26, y) for y in range(8, 20)]
        mine = town.put("mine", 10 if x < 10 else 24, 3)
        town.app.send(economy.Gather(town.crew(5, x, 9, "peasant", faction), mine))
        town.app.send(economy.Gather(town.crew(4, x, 12, "serf", faction), trees[0]))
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
        *[economy.Construct(ids, rng.choice(["farm", "mill", "fence", "tower"]), cell, rng.random() < 0.5)]
        * 3,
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
    if rng.random() < 0.4:
        app.send(choices[rng.integers(len(choices))])


def all_there_is(world, good):
    workers, deposits = world.query(Labourer), world.query(Deposit)
    total = workers[Labourer.load][workers[Labourer.carrying] == good].sum()
    total += deposits[Deposit.amount][deposits[Deposit.good] == good].sum()
    for books in (account(world, faction) for faction in SIDES):
        assert min(books.stock[good], books.spent[good]) >= 0
        total += books.stock[good] + books.spent[good] + books.lost[good]
    return total


def price_of_all_made_or_coming(town, faction):
    world, tuning = town.world, town.world.resource(economy.Economy)
    makers = world.query(ProductionQueue)
    names = [each.archetype for each in town.events[economy.Produced] if each.faction == faction]
    names += [name for each in makers.where(makers[Faction.name] == faction) for name in queued(world, each)]
    names += [each.archetype for each in planned_sites(world, faction)] + account(world, faction).researched
    return {good: sum(tuning.entry(name).cost.get(good, 0) for name in names) for good in tuning.goods}


@pytest.mark.parametrize("plain", [False, True])
def test_goods_are_never_made_or_lost(make_town, plain):
    """The sum would hold even if a refund were paid twice, so a plain game checks what is spent too."""
    town, rng = settle(make_town(fog=not plain)), np.random.default_rng(3)
    world = town.world
    if plain:
        world.resource(economy.Economy).repair_cost = world.resource(economy.Economy).refund = 0
    for _ in range(150):
        play(town.app)
        town.app.step(2)
        assert all_there_is(world, "gold") == 2 * 1000 + 2 * 5000
        assert all_there_is(world, "wood") == 2 * 500 + 24 * 25
        for faction in SIDES * plain:
            assert account(world, faction).spent == price_of_all_made_or_coming(town, faction)
        if rng.random() < 0.12:
            world.get(rng.choice(world.query(Health).ids), Health).current -= 70
    for kind in (economy.Delivered, economy.Produced, economy.Completed, economy.Exhausted, economy.Refused):
        assert town.events[kind], kind
    assert any(sum(account(world, faction).lost.values()) for faction in SIDES)


def test_it_goes_on_exactly_from_a_save(make_town):
    town = settle(make_town(fog=True))
    town.wait(3)
    barracks, workers = town.put("barracks", 17, 25), town.crew(3, 17, 22)
    town.wait(0.5)
    assert not town.do(
        economy.Research(barracks, "sharp swords"),
        economy.Train(barracks, "soldier"),
        *(economy.Construct(workers, "mill", (x, 19), queue=True) for x in (15, 19)),
        AttackTarget([town.put("soldier", 21, 22, "red")], workers.ids[2]),
    )
    town.until(lambda: (workers[Labourer.doing] == Doing.DEFENDING).any(), 3)
    assert planned_sites(town.world, "blue") and queued(town.world, barracks) and town.made("mill")
    assert_survives_save(town.app, lambda: make_town(fog=True).app, 50, play=play)


def test_going_back_to_a_save_refunds_and_upgrades_nothing_twice(town, tmp_path):
    settle(town).wait(0.1)
    hall, barracks = town.world.query(ProductionQueue).ids[:2]
    town.do(economy.Research(barracks, "sharp swords"), *[economy.Train(barracks, "soldier")] * 2)
    town.wait(7.4)
    town.until(lambda: town.world.query(Labourer)[Labourer.load].any())
    town.do(economy.Train(hall, "peasant"))
    assert town.made("soldier") and queued(town.world, hall)
    town.app.save(tmp_path / "town.save")
    before = town.app.checksum()
    town.do(economy.Demolish([hall, barracks]))
    town.world.despawn(town.made("soldier"))
    town.app.load(tmp_path / "town.save")
    assert town.app.checksum() == before


def test_a_passenger_keeps_its_supply_and_its_load_until_the_boat_sinks(make_town):
    water = np.zeros((30, 40), bool)
    water[:, 10:] = True
    town = make_town(water=water)
    worker, boat = town.crew(1, 7, 5), town.put("boat", 11, 5)
    town.do(economy.Gather(worker, town.put("tree", 6, 5)))
    town.until(lambda: worker[Labourer.load][0])
    town.do(economy.Construct(worker, "farm", (2, 25)), Board(worker.ids, boat))
    town.until(lambda: len(passengers(town.world, boat)))
    assert economy.supply(town.world, "blue").used == 1 and town.stock()["wood"] == 500
    town.world.get(boat, Health).current = 0
    town.wait(0.5)
    assert economy.supply(town.world, "blue").used == 0 and account(town.world, "blue").lost["wood"] == 10
