import math

import numpy as np

from rabble.components import Health, Position
from rabble.systems.commanding import AttackMove, AttackTarget, Move


def test_fighters_gather_before_the_depot_and_then_get_no_more_orders(stage, monkeypatch):
    game = stage()
    game.put("red", "hall", 62, 18)
    game.show()
    soldiers = game.world.batch([game.put("blue", "soldier", x, y) for x in (2, 17) for y in (2, 30, 41)])
    game.wait(14)
    rally = game.plan.rally
    assert math.dist(rally, (21, 10.5)) < math.dist((9, 18), (21, 10.5)) - 5
    assert np.hypot(*(soldiers[Position.xy] - rally).T).max() < 6
    sent = []
    monkeypatch.setattr(type(game.world), "send", lambda world, command: sent.append(command))
    game.wait(4)
    assert not sent


def test_a_raid_on_an_outlying_farm_is_met_by_enough_and_no_more(stage):
    game = stage()
    farm = game.put("blue", "farm", 4, 40)
    soldiers = game.band("blue", "soldier", 10, 12, 12)
    game.wait(2)
    raider = game.put("red", "soldier", 6, 41)
    game.world.get(farm, Health).current = 1000
    game.until(lambda: game.gone(raider), 20)
    assert 2 <= np.count_nonzero(soldiers[Position.y] > 28) <= 4
    game.until(lambda: not game.plan.alarms and soldiers[Position.y].max() < 31, 20)
    game.until(lambda: game.plan.rally[1] > 22, 10)  # it expects the next from that side


def test_a_building_that_is_shot_from_the_fog_gets_help(stage):
    game = stage()
    farm = game.put("blue", "farm", 4, 36)
    game.band("blue", "soldier", 4, 12, 12)
    sniper = game.put("red", "sniper", 14, 41)
    game.app.send(AttackTarget([sniper], farm))
    game.until(lambda: game.said("unseen"), 10)
    game.put("red", "farm", 70, 2)
    game.until(lambda: game.gone(sniper), 20)
    assert not game.gone(farm)


def test_workers_tip_the_scales_and_then_stand_down(stage):
    def fight(**tuning):
        game = stage(tick_rate=10, **tuning)  # a melee needs short steps
        game.band("blue", "peasant", 10, 2, 22)
        game.band("blue", "soldier", 2, 12, 22)
        raiders = game.band("red", "soldier", 3, 12, 28)
        game.app.send(AttackMove(raiders.ids, (12, 22)))
        game.wait(12)
        return game, len(raiders.alive())

    game, left = fight()
    assert left == 0 and game.said("Workers join")
    game.until(lambda: not game.plan.drafted, 6)
    assert fight(militia_range=0)[1] > 0


def test_workers_run_from_a_raid_that_they_cannot_beat(stage):
    def survivors(**tuning):
        game = stage(**tuning)
        workers = game.band("blue", "peasant", 6, 8, 22)
        game.app.send(AttackMove(game.band("red", "soldier", 8, 8, 36).ids, (9, 22)))
        game.wait(8)
        return len(workers.alive())

    assert survivors() == 6
    assert survivors(militia_range=0) < 3


def test_a_passing_worker_is_no_alarm(stage):
    game = stage()
    game.band("blue", "peasant", 6, 8, 22)
    game.app.send(Move([game.put("red", "peasant", 14, 20)], (14, 21)))
    game.wait(3)
    assert (game.plan.alarms, game.plan.danger, game.plan.drafted) == ([], 0, [])


def test_a_few_do_not_run_into_a_large_raid(stage):
    game = stage()
    game.world.get(game.put("blue", "farm", 16, 40), Health).current = 1000
    soldiers = game.band("blue", "soldier", 2, 12, 12)
    game.band("red", "soldier", 8, 15, 42)
    trail = game.until(lambda: game.world.tick > 20, watching=soldiers)
    assert game.said("Falling back") and game.plan.danger > 2
    assert trail[:, 1].max() < 22


def test_an_attack_turns_back_for_a_raid_and_the_next_leaves_a_guard(stage):
    game = stage(wave=8, odds=1)
    game.put("red", "hall", 62, 18)
    game.show()
    game.world.get(game.hall, Health).current = 5000
    soldiers = game.band("blue", "soldier", 16, 12, 10)
    game.until(lambda: soldiers[Position.x].mean() > 24)
    raiders = game.band("red", "soldier", 5, 6, 24)
    game.until(lambda: not raiders.alive(), 30)
    assert game.said("Calling 16 back")
    game.until(lambda: soldiers.alive()[Position.x].max() > 45, 30)
    assert 3 <= np.count_nonzero(soldiers.alive()[Position.x] < 20) <= 6
