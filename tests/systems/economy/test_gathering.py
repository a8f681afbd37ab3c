import numpy as np
import pytest

from rabble.components import Deposit, Doing, Health, Job, Labourer, Position, Steering, SteerMode
from rabble.systems.combat import Hit
from rabble.systems.commanding import AttackTarget, Halt, HoldGround, Move
from rabble.systems.economy import Delivered, Demolish, Exhausted, Gather, Refused, account
from rabble.systems.navigation import MoveTo


def loads(town):
    return [each.amount for each in town.events[Delivered]]


@pytest.mark.parametrize("tick_rate", [10, 30])
def test_a_round_trip_takes_the_walk_and_the_work(make_town, tick_rate):
    town = make_town(tick_rate=tick_rate)
    town.put("hall", 4, 10)
    mine, worker = town.put("mine", 18, 10), town.crew(1, 9, 11)
    town.do(Gather(worker, mine))
    town.until(lambda: loads(town))
    took = town.until(lambda: len(loads(town)) == 3) / 2
    ideal = 2 * (10 - 1) / 3 + 10 / 5
    assert ideal - 0.4 < took < ideal + 0.9
    assert town.stock() == {"gold": 1030, "wood": 500}
    assert account(town.world, "blue").gathered == {"gold": 30, "wood": 0}
    assert town.world.get(mine, Deposit).amount == 4970


def test_a_wood_is_felled_to_the_last_tree_from_a_click_in_its_middle(town):
    town.put("hall", 4, 10)
    trees = [town.put("tree", x, y) for x in range(13, 17) for y in range(9, 14)]
    beyond, workers = town.put("tree", 38, 28), town.crew(8, 9, 10)
    town.do(Gather(workers, trees[12]))
    town.until(lambda: (workers[Labourer.job] == Job.NONE).all(), 80)
    assert town.stock()["wood"] == 500 + 25 * 20
    assert sorted(each.entity for each in town.events[Exhausted]) == trees
    assert town.world.exists(beyond) and not town.events[Refused]


def test_the_depot_is_the_nearest_by_walking_that_takes_the_good_and_is_ours(make_town):
    walls = np.zeros((30, 40), bool)
    walls[:27, 17] = True
    town = make_town(walls)
    town.put("hall", 12, 3), town.put("mill", 23, 3), town.put("hall", 19, 8, "red")
    right, mine, worker = town.put("hall", 32, 3), town.put("mine", 19, 1), town.crew(1, 22, 6, "serf")
    town.do(Gather(worker, mine))
    town.until(lambda: loads(town))
    assert worker[Position.x][0] > 30 and worker[Labourer.depot][0] == right


def test_with_no_depot_it_keeps_its_load_until_there_is_one(town):
    hall, mine, worker = town.put("hall", 4, 10), town.put("mine", 14, 10), town.crew(1, 12, 11)
    town.do(Gather(worker, mine))
    town.until(lambda: worker[Labourer.doing][0] == Doing.RETURNING)
    town.do(Demolish([hall]))
    town.wait(3)
    assert (worker[Labourer.doing][0], worker[Labourer.load][0]) == (Doing.WAITING, 10)
    town.put("hall", 14, 20)
    town.until(lambda: loads(town) == [10], 8)


def test_a_crowd_takes_turns_at_a_mine_and_nobody_sticks(town):
    town.put("hall", 4, 10)
    mine, workers = town.put("mine", 14, 10), town.crew(24, 9, 14)
    town.do(Gather(workers, mine))
    for _ in range(200):
        town.wait(0.2)
        assert (workers[Labourer.doing] == Doing.WORKING).sum() <= 5
    trips = np.bincount([each.entity for each in town.events[Delivered]])[workers.ids]
    assert trips.sum() > 0.75 * 40 * 5 / 2  # of what five at a time could dig
    assert trips.min() >= 1


def test_far_work_is_reached_round_a_wall_and_work_out_of_reach_is_given_up(make_town):
    walls = np.zeros((30, 70), bool)
    walls[4:, 30] = walls[:, 55] = True
    town = make_town(walls)
    town.put("hall", 2, 20)
    far, cut_off = town.put("mine", 40, 20), town.put("mine", 66, 4)
    one, other = town.crew(1, 8, 20), town.crew(1, 50, 4)
    town.do(Gather(one, far), Gather(other, cut_off))
    town.until(lambda: loads(town), 42)
    assert other[Labourer.job][0] == Job.NONE
    assert town.events[Refused] == [Refused("blue", "There is no way there")]


def test_a_load_is_delivered_before_another_good_is_gathered(town):
    town.put("hall", 4, 10)
    mine, tree, worker = town.put("mine", 14, 10), town.put("tree", 14, 15), town.crew(1, 12, 11)
    town.do(Gather(worker, mine))
    town.until(lambda: worker[Labourer.load][0])
    town.do(Gather(worker, tree))
    town.until(lambda: len(loads(town)) == 2)
    assert town.stock() == {"gold": 1010, "wood": 510}


@pytest.mark.parametrize("name", ["peasant", "serf"])
@pytest.mark.parametrize("order", [Halt, HoldGround, Move, MoveTo])
def test_another_order_ends_the_job(town, name, order):
    town.put("hall", 4, 10)
    mine, worker = town.put("mine", 14, 10), town.crew(1, 12, 11, name)
    town.do(Gather(worker, mine))
    town.until(lambda: worker[Labourer.doing][0] == Doing.WORKING)
    goal = (20, 20) if order in (Move, MoveTo) else tuple(worker[Position.xy][0])
    town.do(order(worker.ids, goal) if order in (Move, MoveTo) else order(worker.ids))
    town.wait(6)
    assert (worker[Labourer.job][0], worker[Labourer.doing][0]) == (Job.NONE, Doing.NOTHING)
    assert np.allclose(worker[Position.xy][0], goal, atol=1.1) and not loads(town)
    assert (worker[Steering.mode][0] == SteerMode.HOLD) == (order is HoldGround)
    town.do(Gather(worker, mine))
    town.until(lambda: loads(town), 12)


@pytest.mark.parametrize("name", ["peasant", "serf"])
def test_workers_fight_off_a_raider_together_and_go_back_to_work(town, name):
    town.put("hall", 4, 10)
    mine, workers = town.put("mine", 11, 10), town.crew(4, 8, 14, name)
    aloof = town.crew(1, 30, 25, name)
    town.do(Gather(workers, mine))
    town.wait(2)
    raider = town.put("soldier", 10, 18, "red")
    town.do(AttackTarget([raider], workers.ids[0]))
    town.until(lambda: not town.world.exists(raider), 20)
    defenders = {each.attacker for each in town.events[Hit] if each.target == raider}
    assert len(defenders) > 1 and aloof.ids[0] not in defenders
    town.events[Delivered].clear()
    town.wait(10)
    assert {each.entity for each in town.events[Delivered]} == set(workers)


def test_a_worker_is_not_lured_away_nor_runs_at_a_tower(town):
    town.put("hall", 4, 10)
    mine, worker = town.put("mine", 11, 10), town.crew(1, 9, 11)
    worker[Health.current] = 1000
    town.do(Gather(worker, mine))
    raider = town.put("soldier", 9, 14, "red")
    town.until(lambda: worker[Labourer.doing][0] == Doing.DEFENDING)
    town.do(Move([raider], (38, 28)))
    town.until(lambda: worker[Labourer.doing][0] != Doing.DEFENDING, 5)
    assert np.linalg.norm(worker[Position.xy][0] - (9.5, 11.5)) < 7
    town.put("tower", 9, 16, "red")
    health = worker[Health.current][0]
    for _ in range(40):
        town.wait(0.2)
        assert worker[Labourer.doing][0] != Doing.DEFENDING
    assert worker[Health.current][0] < health and loads(town)


def test_a_deposit_that_ran_out_under_the_fog_is_found_out_by_going_there(make_town):
    town = make_town(fog=True)
    town.put("hall", 1, 10)
    gone, other, worker = town.put("tree", 30, 10), town.put("tree", 32, 12), town.crew(1, 28, 11)
    town.wait(1)
    worker[Position.xy] = (6, 11)
    town.wait(1)
    town.world.despawn(gone)
    assert town.do(Gather(worker, gone)) == []
    town.until(lambda: loads(town))
    assert town.world.get(other, Deposit).amount == 15


def test_one_at_work_makes_way_for_one_that_it_shuts_in(make_town):
    walls = np.zeros((30, 40), bool)
    walls[8:13, 12:16] = True
    walls[10, 12:15] = walls[9, 11] = False
    town = make_town(walls)
    town.put("hall", 2, 8)
    inner, outer = town.crew(1, 13, 10), town.crew(1, 11, 10)
    outer[Labourer.rate], outer[Position.xy] = 0, (11.8, 10.4)
    town.do(Gather(inner, town.put("tree", 14, 10)), Gather(outer, town.put("tree", 11, 9)))
    town.wait(1)
    assert outer[Steering.mode][0] == SteerMode.HOLD
    town.until(lambda: loads(town), 8)
