import numpy as np
import pytest

from rabble.components import Faction, Health, Position, ProductionQueue, Weapon
from rabble.engine import InvalidValueError, NotFoundError
from rabble.systems.economy import (
    CancelJob,
    Construct,
    Delivered,
    Gather,
    Research,
    Researched,
    SetRally,
    Train,
    account,
    grant,
    placeable,
    placement_problem,
    queued,
    stock,
    supply,
    why_not,
)
from rabble.systems.rules import reload_rules, rules_text


def test_a_queue_makes_one_at_a_time_for_its_owner_and_sends_them_to_the_rally(town):
    hall = town.put("hall", 10, 10, "red")
    town.do(SetRally([hall], (25, 12)), *[Train(hall, "peasant")] * 3)
    assert queued(town.world, hall) == ["peasant"] * 3 and supply(town.world, "red") == (3, 6)
    assert (town.stock("red")["gold"], town.stock("blue")["gold"]) == (850, 1000)
    town.until(lambda: town.made("peasant"), 2.2)
    assert town.world.get(town.made("peasant")[0], Position).x > 14
    assert town.until(lambda: len(town.made("peasant")) == 3) == pytest.approx(4)
    town.wait(6)
    made = town.world.batch(town.made("peasant"))
    assert (made[Faction.name] == "red").all() and np.abs(made[Position.xy] - (25, 12)).max() < 2
    assert town.world.get(hall, ProductionQueue).making == "" and supply(town.world, "red") == (3, 6)


def test_workers_rallied_on_a_deposit_gather_it(town):
    hall = town.put("hall", 10, 10)
    town.put("mine", 18, 10)
    town.do(SetRally([hall], (19, 11)), Train(hall, "peasant"))
    town.until(lambda: town.events[Delivered], 10)


def test_cancelling_and_losing_the_building_give_all_back(town):
    town.put("farm", 2, 2)
    barracks = town.put("barracks", 10, 10)
    town.do(Train(barracks, "soldier"), Research(barracks, "sharp swords"), Train(barracks, "soldier"))
    town.wait(1)
    town.do(CancelJob(barracks))
    assert queued(town.world, barracks) == ["soldier", "sharp swords"]
    assert town.world.get(barracks, ProductionQueue).progress > 0.3
    town.do(CancelJob(barracks, 0))
    assert town.world.get(barracks, ProductionQueue).progress < 0.1 and town.stock()["gold"] == 850
    assert town.do(CancelJob(barracks, 1)) == ["There is nothing to cancel"]
    town.world.get(barracks, Health).current = 0
    town.wait(5)
    assert town.stock() == {"gold": 1000, "wood": 500} and not town.events[Researched]


def test_what_cannot_be_had_says_why_and_costs_nothing(town):
    world, worker = town.world, town.crew(1, 2, 2)
    assert why_not(world, "blue", "elephant") == "Requires barracks and sharp swords"
    assert town.do(Construct(worker, "barracks", (5, 5))) == ["Requires farm"]
    assert town.do(Construct(worker, "soldier", (5, 5))) == ["Workers cannot make soldier"]
    hall, barracks = town.put("hall", 10, 10), town.put("barracks", 20, 10)
    assert town.do(Train(hall, "peasent")) == ["Nobody can make 'peasent'. Did you mean 'peasant'?"]
    assert town.do(Train(hall, "soldier"), Train(barracks, "sharp swords"), Train(hall, "farm")) == [
        "It cannot train soldier",
        "It cannot train sharp swords",
        "It cannot train farm",
    ]
    assert town.do(Gather([hall], hall), Gather(worker, hall), Train(999, "peasant")) == [
        "Only workers can do that",
        "There is nothing to gather there",
    ]
    assert town.stock() == {"gold": 1000, "wood": 500}
    assert town.do(*[Train(barracks, "soldier")] * 3) == ["Needs more supply"]
    assert town.do(*[Research(barracks, "sharp swords")] * 2) == ["The queue is full"]
    assert why_not(world, "blue", "sharp swords") == "Already being researched"
    grant(world, "blue", {"gold": -700, "wood": -400})
    assert why_not(world, "blue", "hall") == "Needs 170 more gold and 10 more wood"
    for x in (2, 6, 10):
        town.put("farm", x, 25)
    town.crew(15, 30, 2)
    assert supply(world, "blue") == (20, 20) and why_not(world, "blue", "peasant") == "Supply is at its limit"


def test_an_upgrade_reaches_old_and_new_units_and_sites_once_and_only_ours(town):
    town.put("farm", 2, 2), town.put("farm", 6, 2)
    barracks, worker = town.put("barracks", 10, 10), town.crew(1, 4, 20)
    old, theirs = town.put("soldier", 15, 5), town.put("soldier", 38, 28, "red")
    town.world.get(old, Health).current = 30
    town.do(Research(barracks, "sharp swords"), Train(barracks, "soldier"))
    town.wait(1)
    town.do(Construct(worker, "tower", (5, 20)))
    town.wait(7)
    assert town.events[Researched] == [Researched("blue", "sharp swords")]
    assert account(town.world, "blue").researched == ["sharp swords"]
    everyone = [
        old,
        *town.made("soldier"),
        town.put("soldier", 3, 9),
        *town.finished("tower"),
        theirs,
        *worker,
    ]
    assert town.world.gather(Weapon.damage, everyone).tolist() == [7, 7, 7, 13, 4, 5]
    assert town.world.gather(Health.current, everyone).tolist() == [45, 90, 90, 300, 60, 50]
    assert town.do(Research(barracks, "sharp swords"), Train(barracks, "elephant")) == ["Already researched"]


def test_a_boat_comes_out_on_water_and_a_unit_waits_for_room(make_town):
    water = np.zeros((30, 40), bool)
    water[:, 25:] = True
    town = make_town(water=water)
    assert placement_problem(town.world, "blue", "dock", (21, 5)) == "It must be beside water"
    assert placement_problem(town.world, "blue", "dock", (23, 5)) == "It cannot stand on that ground"
    assert placement_problem(town.world, "blue", "dock", (22, 5)) == ""
    dock, hall = town.put("dock", 22, 5), town.put("hall", 0, 0)
    town.world.grid.set([(4, n) for n in range(4)] + [(n, 4) for n in range(4)], np.inf)
    town.do(Train(dock, "boat"), Train(hall, "peasant"))
    town.wait(3)
    assert town.world.get(town.made("boat")[0], Position).x == 26 and not town.made("peasant")
    town.world.grid.set((4, 1), 1)
    town.wait(0.5)
    assert town.world.get(town.made("peasant")[0], Position).xy == pytest.approx((4.5, 1.5))


def test_a_reload_changes_prices_and_what_it_drops_is_refunded_as_paid(town):
    hall, worker = town.put("hall", 10, 10), town.crew(1, 2, 2)
    town.do(Train(hall, "peasant"), Construct(worker, "farm", (9, 2)))
    ((name, text),) = rules_text(town.world).items()
    kept = [line for line in text.splitlines() if "peasant: {cost" not in line and "farm: {cost" not in line]
    reload_rules(town.world, {name: "\n".join(kept).replace("{gold: 70}", "{gold: 1070}")})
    town.wait(4)
    assert town.stock() == {"gold": 1000, "wood": 500} and not queued(town.world, hall)
    assert why_not(town.world, "blue", "tower") == "Needs 70 more gold"


def test_reading_changes_nothing(town):
    before = town.app.checksum()
    stock(town.world, "green")["gold"] = 0
    account(town.world, "green").stock.clear()
    supply(town.world, "green"), why_not(town.world, "green", "farm"), queued(town.world, 5)
    assert placeable(town.world, "green", "farm", [(3, 3), (-4, 3), (1e12, 0)]).tolist() == [
        True,
        False,
        False,
    ]
    assert town.app.checksum() == before and stock(town.world, "green")["gold"] == 1000


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda world: Construct([1], "farm", (1.5, 2)), "Construct.cell: expected a cell"),
        (lambda world: Construct([1], "farm", (float("nan"), 2)), "Construct.cell: expected a cell"),
        (lambda world: Train([1, 2], "peasant"), "Train.building: expected one whole number"),
        (lambda world: Research(1, None), "Research.upgrade: expected a name"),
        (lambda world: SetRally([1], (1, 2, 3)), "SetRally.point: expected"),
        (lambda world: placement_problem(world, "blue", "fram", (1, 1)), "Did you mean 'farm'"),
        (lambda world: placeable(world, "blue", "farm", (1, 1)), "n x 2"),
        (lambda world: grant(world, "blue", {"glod": 1}), "Did you mean 'gold'"),
        (lambda world: grant(world, "blue", {"gold": 5, "wood": -501}), "from -500 up"),
    ],
)
def test_bad_arguments_are_refused_where_they_are_given(town, call, words):
    with pytest.raises((InvalidValueError, NotFoundError), match=words):
        call(town.world)
    assert town.stock() == {"gold": 1000, "wood": 500}
