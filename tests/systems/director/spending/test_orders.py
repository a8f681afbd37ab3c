"""Orders: when they are bought, and how brains obey them."""

import numpy as np
import pytest

from rabble.components import Awareness, Directed, Directive, Facing, Health, Home, Position
from rabble.engine import InvalidValueError
from rabble.engine.testing import assert_survives_save
from rabble.systems.director import DirectorLedger, expected_damage, obey, order_done, ordered

HERO = np.array((30.5, 20.5))
NO_SPAWNS = {"brains": True, "recruits": {}}


def trails(made, units, seconds):
    """Ticks x units x 2."""
    places = []
    for _ in range(made.world.ticks(seconds)):
        made.app.step()
        places.append(made.world.gather(Position.xy, units))
    return np.array(places)


def arrivals(trail):
    there = np.hypot(*(trail - HERO).transpose(2, 0, 1)) < 4
    assert there.any(axis=0).all()
    return there.argmax(axis=0) / 15


def test_an_order_follows_a_report_and_leads_to_the_last_known_place(scene):
    made = scene(**NO_SPAWNS, orders={"go": 3})
    soldier = made.enlist("soldier", 10.5, 20.5)
    made.run(2)
    assert not made.bought
    watcher = made.enlist("watcher", 30.5, 28.5)
    made.world.get(watcher, Health).current = 1  # too hurt to be sent
    made.run(0.5)
    made.world.get(made.hero, Position).xy = (55, 3)
    made.run(7)
    (order,) = made.bought
    assert (order.order, order.units, order.place, order.points) == ("go", (soldier,), tuple(HERO), 3)
    assert order.reason.startswith("it can't spawn")
    assert np.hypot(*(made.world.get(soldier, Position).xy - HERO)) < 2
    assert made.world.get(soldier, Directed).order is Directive.NONE


def test_those_that_attack_together_arrive_at_once(scene):
    gaps = {}
    for order in ("go", "together"):
        made = scene(**NO_SPAWNS, orders={order: 1})
        squad = [made.enlist("soldier", 22.5, 20.5), made.enlist("soldier", 52.5, 20.5)]
        made.report(squad[0])
        gaps[order] = np.ptp(arrivals(trails(made, squad, 7)))
    assert gaps["go"] > 3 and gaps["together"] < 0.5


def test_one_alone_is_not_told_to_attack_together(scene):
    made = scene(recruits={}, orders={"together": 1})
    made.report(made.enlist("ant", 22.5, 20.5))
    made.run(3)
    assert not made.bought


def test_a_flanker_comes_from_another_side(scene):
    turned = {}
    for order in ("go", "flank"):
        made = scene(**NO_SPAWNS, orders={order: 1}, walls=[np.s_[17, 20:33], np.s_[24, 20:33]])
        made.world.add(made.hero, Facing(np.pi))  # toward the soldier
        soldier = made.enlist("soldier", 14.5, 20.5)
        made.report(soldier)
        trail = trails(made, [soldier], 11)[:, 0] - HERO
        x, y = trail[-1]  # from where it attacks
        assert np.hypot(x, y) < 4.5
        turned[order] = abs(np.degrees(np.arctan2(y, -x)))
    assert turned["go"] < 10 and turned["flank"] > 50


def test_one_that_is_losing_falls_back_out_of_sight_and_holds_there(scene):
    hidden, exposed, beyond = (18.5, 12.5), (20.5, 26.5), (42.5, 12.5)
    walls = [np.s_[10:16, 22], np.s_[10:16, 38]]
    made = scene(**NO_SPAWNS, orders={"fall_back": 1}, marks=[exposed, beyond, hidden], walls=walls)
    loser, fresh = made.enlist("soldier", 25.5, 20.5), made.enlist("soldier", 24.5, 24.5)
    made.hit(made.hero, loser, 20)
    made.report(fresh)
    made.run(6)
    assert [(each.units, each.place) for each in made.bought] == [((loser,), hidden)]
    assert made.world.get(loser, Home).point == hidden
    assert np.hypot(*np.subtract(made.world.get(loser, Position).xy, hidden)) < 2


def test_it_orders_the_nearest_that_obey_and_that_it_can_pay_for(scene):
    recruits = {"bee": {"cost": 99, "obeys": ["flank"]}}
    made = scene(recruits=recruits, orders={"go": 2}, level_budget=5, order_range=20)
    made.enlist("bee", 29.5, 20.5)
    ants = [made.enlist("ant", x, 20.5) for x in (2.5, 15.5, 20.5, 25.5)]
    made.report(ants[0])
    made.run(4)
    assert [(each.units, each.points) for each in made.bought] == [(tuple(ants[2:]), 4)]
    assert made.world.get(ants[3], Awareness).threat == made.hero
    made.run(20)
    assert made.world.get(ants[3], Directed).order is Directive.NONE  # it has lapsed


@pytest.mark.parametrize("orders_work", [True, False])
def test_while_it_can_spawn_it_buys_orders_only_as_they_promise_more(scene, orders_work):
    made = scene(orders={"go": 2, "flank": 2}, order_lasts=1, informants_share=0, news=0)
    veteran = made.enlist("ant", 20.5, 20.5)
    made.rig_fights(lambda name, place: 6)

    def carry_out(world, dt):
        made.report(veteran)
        if orders_work and world.get(veteran, Directed).order is Directive.FLANK:
            made.hit(veteran, made.hero, 30)

    made.app.add_system(carry_out)
    made.run(60)
    late = [each.order for each in made.bought[20:]]
    assert late.count("flank" if orders_work else "none") > 0.8 * len(late)
    assert all("promises more" in each.reason for each in made.bought[1:])


def test_one_that_is_on_the_trail_is_not_ordered_again_until_the_news_differs(scene):
    made = scene(recruits={}, orders={"go": 1}, order_lasts=1)
    ant = made.enlist("ant", 20.5, 20.5)
    for place in [(30.5, 20.5)] * 3 + [(33.5, 20.5), (45.5, 20.5), (45.5, 20.5)]:
        made.report(ant, place)
        made.run(2)
    assert [each.place for each in made.bought] == [(30.5, 20.5), (45.5, 20.5)]


def test_it_keeps_its_points_from_an_order_that_never_works(scene):
    made = scene(recruits={"ant": {"cost": 2, "cooldown": 99}}, orders={"go": 2}, order_lasts=1, news=0)
    veteran = made.enlist("ant", 20.5, 20.5)
    made.rig_fights(lambda name, place: 6)
    made.app.add_system(lambda world, dt: made.report(veteran))
    made.run(60)
    assert 2 <= sum(each.order == "go" for each in made.bought) < 10


def test_whoever_reported_has_a_share_of_the_credit(scene):
    made = scene(
        recruits={"ant": {"cost": 1, "cooldown": 99}, "bee": {"cost": 9999}}, orders={"go": 1}, half_life=1e6
    )
    made.world.resource(DirectorLedger).next_team = ["ant"]
    made.run(1)
    ((ant,),) = [each.units for each in made.bought]
    made.report(made.enlist("bee", 1.5, 1.5), made.world.get(ant, Position).xy)
    made.run(3)
    made.hit(ant, made.hero, 10)
    made.run(1)
    tallies = made.world.resource(DirectorLedger).by_archetype
    assert (tallies["ant"].damage, tallies["bee"].damage, tallies["ant"].points) == pytest.approx(
        (8, 2, 2), rel=1e-3
    )
    assert expected_damage(made.world)["order"]["go"] > 0


def test_a_brain_may_carry_out_an_order_in_its_own_way(scene):
    made = scene(recruits={}, orders={"flank": 1})
    units = made.world.batch([made.enlist("ant", 20.5, 20.5)])
    made.report(int(units.ids[0]))
    made.run(2)
    assert [bool(ordered(each)(made.world, units)[0]) for each in (None, "flank", ["go", "together"])] == [
        1,
        1,
        0,
    ]
    order_done()(made.world, units)
    assert not ordered()(made.world, units)[0]
    with pytest.raises(InvalidValueError, match=r"obey: there is no order 'flnk'.*flank"):
        obey("flnk")


@pytest.mark.parametrize("choice", ["learning", "random"])
def test_it_survives_a_save(scene, choice):
    recruits = {"soldier": {"cost": 3, "cooldown": 2}, "walker": {"cost": 1, "waypoints": 4, "obeys": []}}
    made = scene(brains=True, tick_rate=10, recruits=recruits, choice=choice, window_budget=14, window=4)
    made.enlist("watcher", 30.5, 28.5)
    made.run(9)
    assert {each.order == "none" for each in made.bought} == {True, False}
    assert_survives_save(made.app, made.again, ticks=50)
    assert made.world.resource(DirectorLedger).damage > 0
