import numpy as np

from rabble.components import Health, OrderQueue, Position
from rabble.systems.commanding import HoldGround, Move


def test_a_worker_finds_the_enemy_and_comes_back(stage):
    game = stage(first_scout=1)
    workers = game.band("blue", "peasant", 6, 5, 24)
    game.put("red", "hall", 62, 24)
    game.until(lambda: game.plan.drafted)
    (scout,) = game.plan.drafted
    assert scout in workers
    game.until(lambda: game.plan.enemy_home)
    assert game.plan.enemy_home == (62, 24)
    game.until(lambda: not game.plan.drafted)
    game.wait(0.2)
    assert game.world.get(scout, Position).x < 20
    assert game.world.get(scout, OrderQueue).tag == 0


def test_it_does_not_look_where_nobody_can_go(stage):
    game = stage("sealed", wave=4)
    game.band("blue", "soldier", 4, 12, 10)
    game.put("red", "hall", 40, 6)
    game.until(lambda: game.plan.enemy_home)
    assert game.plan.boats_wanted == 0


def test_the_last_few_workers_are_not_sent(stage):
    game = stage(first_scout=0)
    game.band("blue", "peasant", 3, 5, 24)
    game.wait(5)
    assert not game.plan.drafted


def test_a_scout_turns_back_from_fighters(stage):
    game = stage(first_scout=0)
    workers = game.band("blue", "peasant", 6, 5, 24)
    sentries = [game.put("red", "soldier", 36, y) for y in (10, 33)]
    game.app.send(HoldGround(sentries))
    trail = game.until(lambda: game.said("turns back") and not game.plan.drafted, watching=workers)
    assert 22 < trail[:, 0].max() < 36
    assert (workers[Health.current] == 40).all()


def test_it_counts_fighters_out_of_sight_but_not_those_that_it_saw_die(stage):
    game = stage(memory=40)
    reds = game.band("red", "soldier", 4, 14, 22)
    game.app.send(Move(reds.ids, (60, 40)))
    game.wait(1)
    assert np.isclose(game.plan.enemy_strength, 4 * np.sqrt(16 * 100))
    game.world.despawn(reds.ids[0])
    game.wait(30)  # the fog has forgotten them by now
    assert np.isclose(game.plan.enemy_strength, 3 * np.sqrt(16 * 100))
    game.wait(15)
    assert game.plan.enemy_strength == 0
