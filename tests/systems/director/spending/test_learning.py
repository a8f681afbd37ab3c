"""Encounters, and the shift toward what has worked."""

import numpy as np
import pytest

from rabble.components import Health, Position
from rabble.systems.director import DirectorLedger, EncounterRecord, expected_damage

WEST, EAST = (8.5, 20.5), (52.5, 20.5)


def share(names, name):
    return names.count(name) / len(names)


def test_an_encounter_is_recorded_when_it_goes_quiet_or_the_unit_dies_or_is_removed(scene):
    made = scene(level_budget=0, quiet=3)
    ant, bee, wasp = (
        made.enlist("ant", 27.5, 16.5),
        made.enlist("bee", 31.5, 20.5),
        made.enlist("wasp", 0.5, 20.5),
    )
    for attacker, target, damage in [
        (ant, made.hero, 7),
        (ant, made.hero, 4),
        (made.hero, ant, 30),
        (bee, ant, 9),
    ]:
        made.hit(attacker, target, damage)
    made.hit(wasp, made.hero, 1)
    made.run(1)
    made.world.get(ant, Position).x = 3
    made.world.get(bee, Health).current = 0
    made.hit(made.hero, bee, 100)
    made.run(1)
    made.world.despawn(wasp)
    made.run(5)
    assert made.met == made.world.resource(DirectorLedger).encounters
    assert made.met == [
        EncounterRecord(1, bee, "bee", (31.5, 20.5), 1, 0, 1, 0, 100, died=True),
        EncounterRecord(2, wasp, "wasp", (0.5, 20.5), 30, 1, 0, 1, 0, died=False),
        EncounterRecord(3, ant, "ant", (27.5, 16.5), 5, 2, 1, 11, 30, died=False),
    ]
    assert made.world.resource(DirectorLedger).damage == 12


def test_the_ledger_is_bounded(scene):
    made = scene(records=5, window=3)
    made.rig_fights(lambda name, place: 1)
    made.run(30)
    ledger = made.world.resource(DirectorLedger)
    assert (ledger.purchases, ledger.encounters, len(ledger.payments)) == (made.bought[-5:], made.met[-5:], 3)


@pytest.mark.parametrize(("first", "second"), [("ant", "bee"), ("bee", "ant")])
def test_it_learns_which_archetype_works_and_follows_a_reversal(scene, first, second):
    made, good = scene(half_life=10), [first]
    made.rig_fights(lambda name, place: 12 if name == good[0] else 3)
    assert len(set(expected_damage(made.world)["archetype"].values())) == 1
    made.run(30)
    assert share(made.names(10), first) > 0.8
    assert expected_damage(made.world)["archetype"][first] == pytest.approx(6, rel=0.4)
    good[0] = second
    made.run(70)
    assert share(made.names(75), second) > 0.8


def test_it_weighs_damage_against_cost(scene):
    made = scene(recruits={"ant": {"cost": 1}, "bee": {"cost": 10}})
    made.rig_fights(lambda name, place: {"ant": 4, "bee": 10}[name])
    made.run(50)
    assert share(made.names(25), "ant") > 0.8


def test_at_random_it_does_not_shift_and_deals_less(scene):
    games = {choice: scene(choice=choice) for choice in ("learning", "random")}
    for made in games.values():
        made.rig_fights(lambda name, place: 12 if name == "ant" else 1)
        made.run(80)
    ledgers = [made.world.resource(DirectorLedger) for made in games.values()]
    assert 0.35 < share(games["random"].names(), "ant") < 0.65
    assert {each.reason for each in games["random"].bought} == {"at random"}
    assert ledgers[0].damage / ledgers[0].spent > 1.3 * ledgers[1].damage / ledgers[1].spent


@pytest.mark.parametrize("good", [WEST, EAST])
def test_it_learns_which_place_works(scene, good):
    made = scene(marks=[WEST, EAST])
    made.rig_fights(lambda name, place: 12 if abs(place[0] - good[0]) < 9 else 2)
    made.run(40)
    assert np.mean([abs(each.place[0] - good[0]) < 9 for each in made.bought[15:]]) > 0.8
    places = expected_damage(made.world)["place"]
    assert max(places, key=places.get) == good


@pytest.mark.parametrize("good", ["near", "far"])
def test_it_learns_which_distance_works_wherever_the_protagonist_is(scene, good):
    made = scene(marks=[(8.5, 5.5), (52.5, 5.5)], bands={"near": [0, 20], "far": [20, 99]}, orders={})
    lookout, seen, right = made.enlist("ant", 2, 38), [0.0], []

    def damage(name, place):
        right.append((abs(place[0] - seen[0]) < 20) == (good == "near"))
        return 12 if right[-1] else 2

    made.rig_fights(damage)
    for second in range(50):
        made.report(lookout, ((8.5, 52.5)[second % 2], 15.5))
        made.run(1)
        seen[0] = (8.5, 52.5)[second % 2]
    assert np.mean(right[len(right) // 2 :]) > 0.8
