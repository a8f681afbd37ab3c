import numpy as np
import pytest

from rabble.components import Doing, Health, Job, Labourer, Position, UnderConstruction, Weapon
from rabble.systems.combat import Hit
from rabble.systems.commanding import Halt
from rabble.systems.economy import (
    Construct,
    Delivered,
    Demolish,
    Gather,
    Refused,
    Repair,
    Train,
    grant,
    planned_sites,
    site_cell,
    supply,
)
from rabble.systems.navigation import MoveTo

START = {"gold": 1000, "wood": 500}


def test_a_farm_is_paid_for_at_once_begun_on_arrival_and_provides_when_done(town):
    worker = town.crew(1, 3, 3)
    assert site_cell(town.world, "farm", (15.2, 10.9)) == (14, 10)
    assert town.do(Construct(worker, "farm", (14, 10))) == []
    assert town.stock()["wood"] == 439 and not town.made("farm")
    assert [(each.archetype, each.cell) for each in planned_sites(town.world, "blue")] == [("farm", (14, 10))]
    town.until(lambda: town.made("farm"), 6)
    (farm,) = town.made("farm")
    assert town.world.get(farm, Position).xy == (15, 11) and not planned_sites(town.world, "blue")
    assert town.world.get(farm, Health).current == 20 and supply(town.world, "blue") == (1, 0)
    assert town.until(lambda: town.finished("farm")) == pytest.approx(6, abs=0.21)
    assert town.world.get(farm, Health).current == 200 and supply(town.world, "blue") == (1, 8)
    town.wait(0.5)
    assert worker[Labourer.job][0] == Job.NONE
    town.do(MoveTo(worker, (15, 11)))
    town.wait(3)
    assert np.abs(worker[Position.xy][0] - (15, 11)).max() > 1.3


def test_three_builders_take_half_the_time(town):
    workers = town.world.batch([town.put("peasant", *cell) for cell in ((13, 10), (16, 10), (14, 12))])
    town.do(Construct(workers, "farm", (14, 10)))
    town.until(lambda: town.made("farm"))
    assert town.until(lambda: town.finished("farm")) == pytest.approx(3, abs=0.3)


def test_queued_sites_are_built_in_order_and_then_it_gathers_again(town):
    town.put("hall", 4, 10)
    mine, worker = town.put("mine", 14, 10), town.crew(1, 9, 11)
    town.do(Gather(worker, mine))
    town.do(*(Construct(worker, "mill", (x, 4), queue=True) for x in (14, 6, 10)))
    town.until(lambda: len(town.finished("mill")) == 3)
    assert town.world.gather(Position.x, town.finished("mill")).tolist() == [15, 7, 11]
    town.until(lambda: town.events[Delivered], 10)


@pytest.mark.parametrize("how", ["halted", "killed", "walked off", "cut off", "forestalled"])
def test_a_site_that_is_never_begun_costs_nothing(town, how):
    worker = town.crew(1, 3, 3)
    town.do(Construct(worker, "farm", (20, 10)))
    if how == "halted":
        town.do(Halt(worker.ids))
    elif how == "killed":
        worker[Health.current] = 0
    elif how == "walked off":
        town.do(MoveTo(worker, (3, 20)))
    elif how == "cut off":
        town.world.grid.set([(12, y) for y in range(30)], np.inf)
    else:
        town.put("farm", 21, 11, "red")
    town.wait(9)
    assert town.stock() == START and not planned_sites(town.world, "blue") and not town.made("farm")
    assert (worker.alive()[Labourer.job] == Job.NONE).all()
    told = {"cut off": ["There is no way there"], "forestalled": ["Something is in the way"]}
    assert [each.reason for each in town.events[Refused]] == told.get(how, [])


def test_a_site_can_be_moved_with_the_last_of_the_wood_and_a_refusal_leaves_it(town):
    grant(town.world, "blue", {"wood": -439})
    worker = town.crew(1, 3, 3)
    assert town.do(Construct(worker, "farm", (20, 10)), Construct(worker, "farm", (21, 10))) == []
    assert town.do(Construct(worker, "farm", (39, 10))) == ["It would be off the map"]
    assert town.do(Construct(worker, "farm", (9, 9), queue=True)) == ["Needs 61 more wood"]
    assert [each.cell for each in planned_sites(town.world, "blue")] == [(21, 10)]
    assert town.stock()["wood"] == 0


def test_a_site_does_nothing_until_another_worker_finishes_it(town):
    first, second = town.crew(1, 9, 10), town.crew(1, 9, 25)
    town.do(Construct(first, "tower", (10, 10)))
    town.until(lambda: town.made("tower"))
    (tower,) = town.made("tower")
    town.world.despawn(first)
    victim = town.put("farm", 16, 10, "red")
    town.wait(5)
    assert town.world.has(tower, UnderConstruction) and not town.events[Hit]
    town.do(Repair(second, tower))
    town.until(lambda: town.events[Hit])
    assert town.events[Hit][0].target == victim and town.world.has(tower, Weapon)
    assert town.stock()["gold"] == 930


def test_demolishing_gives_back_most_of_a_site_and_none_of_a_building(town):
    worker, farm = town.crew(1, 9, 10), town.put("farm", 20, 20)
    town.do(Construct(worker, "hall", (10, 10)))
    town.until(lambda: town.made("hall"))
    (site,) = town.made("hall")
    assert town.do(Train(site, "peasant")) == ["It is not finished"]
    town.do(Demolish([site, farm, *worker]), Demolish([site]))
    town.wait(0.5)
    assert town.world.exists([site, farm, *worker]).tolist() == [False, False, True]
    assert town.stock() == {"gold": 950, "wood": 475} and worker[Labourer.doing][0] == Doing.NOTHING


def test_repair_costs_its_share_and_stops_when_the_purse_is_empty(town):
    hall, worker = town.put("hall", 10, 10), town.crew(1, 9, 10)
    assert town.do(Repair(worker, hall)) == ["It needs no repair"]
    assert town.do(Repair(worker, town.put("farm", 34, 25, "red"))) == [
        "Only your side's buildings can be repaired"
    ]
    health = town.world.get(hall, Health)
    health.current = 100
    town.do(Repair(worker, hall))
    assert town.until(lambda: health.current == 200) == pytest.approx(4, abs=0.5)
    assert town.stock() == {"gold": 950, "wood": 475}

    health.current = 100
    grant(town.world, "blue", {"wood": -465})
    town.do(Repair(worker, hall))
    town.wait(5)
    assert health.current == pytest.approx(140) and town.stock() == {"gold": 930, "wood": 0}
    assert (
        town.events[Refused][-1].reason == "Needs more wood to repair" and worker[Labourer.job][0] == Job.NONE
    )
