"""The player's part, by injected clicks and keys."""

import numpy as np
import pytest

from rabble.components import (
    Deposit,
    Ferry,
    Health,
    Job,
    Labourer,
    OrderQueue,
    Position,
    ProductionQueue,
    UnderConstruction,
)
from rabble.demos.skirmish.maps import WATER
from rabble.demos.skirmish.state import RULES
from rabble.demos.skirmish.ui import card
from rabble.demos.skirmish.ui.pending import problem_with
from rabble.demos.skirmish.ui.things import idle_workers
from rabble.systems.commanding import Halt, Order
from rabble.systems.economy import Economy, account, grant, planned_sites, queued, stock, supply, why_not
from rabble.systems.footprints import covered_cells
from rabble.systems.transport import Board, Unload, passengers


@pytest.fixture
def peasant(s):
    s.app.send(Halt(s.find("peasant").ids))
    s.step()
    s.choose(one := s.first(s.find("peasant")))
    assert s.selected == one.ids.tolist()
    return one


def key_of(s, action):
    return next(entry.key for entry in card.entries(s.world) if entry.action == action)


def price(s, name, good):
    return s.world.resource(Economy).catalogue[name].cost[good]


def test_a_drag_takes_units_before_buildings_and_never_deposits(s):
    s.click((300, 100), to=(1000, 560))
    assert s.selected == s.find("peasant").ids.tolist()
    middle = np.array(s.aim_at(s.find("hall")))
    s.click(middle - 12, to=middle + 12)
    assert s.selected == s.find("hall").ids.tolist()
    s.choose(peasant := s.first(s.find("peasant")), "shift")
    assert s.selected == peasant.ids.tolist()


def test_a_click_on_a_mine_tells_what_is_left_and_offers_nothing(s):
    s.choose(mine := s.nearest("mine"))
    assert f"{mine[Deposit.amount][0]:,} gold left" in s.words
    assert not card.entries(s.world)
    s.keys("a")
    s.right_click((300, 300))
    assert not s.ui.aiming and not s.ui.sent


@pytest.mark.parametrize(("kind", "good"), [("mine", "gold"), ("tree", "wood")])
def test_a_right_click_on_a_deposit_gathers_it(s, peasant, kind, good):
    s.right_click(s.aim_at(s.nearest(kind)))
    s.until(lambda: account(s.world, "blue").gathered.get(good))
    assert f"{stock(s.world, 'blue')[good]:,}" in s.words.splitlines()


def test_a_friend_at_the_mines_edge_does_not_catch_the_click(s, peasant):
    edge = s.nearest("mine")[Position.xy][0] + (1.4, 0)
    s.first(s.find("peasant"), 1)[Position.xy] = np.add(edge, (0.5, 0))
    s.right_click(s.aim_at(edge))
    s.step()
    assert peasant[Labourer.job][0] == Job.GATHER


def test_a_mine_that_runs_out_is_news(s, peasant):
    (mine := s.nearest("mine"))[Deposit.amount] = 5
    s.right_click(s.aim_at(mine))
    s.until(lambda: not mine.alive())
    s.step()
    assert "A mine has run out" in s.words


def test_a_low_mine_is_pointed_out_until_a_hall_is_begun_by_another(s, peasant):
    mine, mines = s.nearest("mine"), s.find("mine", "")
    s.right_click(s.aim_at(mine))
    s.step(1)
    assert "running" not in s.words
    mine[Deposit.amount] = 900
    s.step(1)
    assert "A mine is running low" in s.words and "find another mine" in s.words
    place = mines[Position.xy][np.hypot(*(mines[Position.xy] - s.home).T).argsort()[1]]
    s.add("soldier", np.add(place, (0, 2)))
    s.enrich()
    s.keys(key_of(s, "build hall"))
    s.click(s.aim_at(s.free_spot("hall", 4, place)))
    s.step()
    assert "find another mine" not in s.words


def test_soldiers_in_the_selection_just_walk_to_the_mine(s, peasant):
    s.choose(soldier := s.add("soldier", s.free_spot()), "shift")
    s.right_click(s.aim_at(s.nearest("mine")))
    s.step()
    assert peasant[Labourer.job][0] == Job.GATHER and soldier[OrderQueue.tag][0] == Order.MOVE


def test_a_farm_is_built_where_the_ghost_was_and_announced(s, peasant):
    wood, spot = stock(s.world, "blue")["wood"], s.free_spot()
    s.keys(key_of(s, "build farm"))
    s.hover(pixel := s.aim_at(spot + 0.3))
    s.click(pixel)
    assert not s.ui.aiming and s.selected == peasant.ids.tolist()
    s.until(lambda: s.find("farm") and not s.find("farm").having(UnderConstruction))
    assert s.find("farm")[Position.xy].tolist() == [spot.tolist()]
    assert stock(s.world, "blue")["wood"] == wood - price(s, "farm", "wood")
    assert "Farm finished" in s.words


def test_a_bad_place_is_refused_with_its_reason_and_the_ghost_stays(s, peasant):
    s.press_button("build farm")
    s.click(s.aim_at(s.find("hall")))
    s.step()
    assert s.desk.refusal.text in s.words and s.ui.aiming == "build farm"
    assert not planned_sites(s.world, "blue")
    s.right_click((300, 300))
    assert not s.ui.aiming and not s.ui.sent
    s.frame(4)
    assert s.desk.refusal.text not in s.words


def test_shift_places_several(s, peasant):
    s.keys(key_of(s, "build farm"))
    s.controls.press("shift")
    for _ in range(2):
        s.controls.move(s.aim_at(s.free_spot()))
        s.controls.press("mouse_left")
        s.controls.release("mouse_left")
        s.frame()
        s.step()
    assert len(planned_sites(s.world, "blue")) + len(s.find("farm")) == 2 and s.ui.aiming
    s.keys()
    assert not s.ui.aiming


def test_what_is_bought_in_a_pause_counts_before_the_next_tick(s, peasant):
    grant(s.world, "blue", {"wood": 2 * price(s, "farm", "wood") + 7 - stock(s.world, "blue")["wood"]})
    first, second = s.free_spot(), s.free_spot(near=s.home + 3)
    for spot in (first, first + 1, second):
        s.keys(key_of(s, "build farm"))
        s.click(s.aim_at(spot))
    assert s.desk.refusal.text == "A farm is planned there" and "7" in s.words.splitlines()
    s.keys(key_of(s, "build farm"))
    assert not s.ui.aiming and s.desk.refusal.text == f"Needs {price(s, 'farm', 'wood') - 7} more wood"


def test_supply_and_cancellations_count_in_a_pause_too(s):
    s.enrich()
    gold, hall, room = stock(s.world, "blue")["gold"], s.find("hall"), supply(s.world, "blue")
    s.add("elephant", s.free_spot())
    s.choose(hall)
    s.keys("shift", "q")
    assert f"{room.limit}/{room.limit}" in s.words and s.desk.refusal is None
    s.keys("q")
    assert s.desk.refusal.text == "Needs more supply: build a farm"
    s.keys("x")
    shown = s.words
    assert f"{room.limit - 1}/{room.limit}" in shown and f"{gold - price(s, 'peasant', 'gold'):,}" in shown
    s.step()
    assert queued(s.world, hall.ids[0]) == ["peasant"]


def test_the_card_gives_the_economys_own_reasons(s):
    def agree():
        economy = s.world.resource(Economy)
        names = [*economy.catalogue, *economy.upgrades]
        offered = [name for name in names if economy.entry(name).made_at in ("", "hall")]
        assert [problem_with(s.world, name) for name in offered] == [
            why_not(s.world, "blue", name) for name in offered
        ]

    agree()
    s.add("barracks", s.free_spot("barracks", 3))
    agree()
    s.enrich()
    s.choose(s.find("hall"))
    s.keys(key_of(s, "research wheelbarrows"))
    assert problem_with(s.world, "wheelbarrows") == "Already being researched"
    s.step()
    agree()


def test_a_peasant_ordered_in_a_pause_is_no_longer_idle(s, peasant):
    idle = len(idle_workers(s.world))
    s.right_click(s.aim_at(s.nearest("mine")))
    s.keys("i")
    s.right_click(s.aim_at(s.free_spot()))
    assert f"Idle {idle - 2}" in s.words


def test_a_remembered_mine_that_is_gone_takes_the_same_order(s, peasant):
    mine = s.find("mine", "")
    mine = s.first(mine, np.hypot(*(mine[Position.xy] - s.home).T).argmax())
    place = mine[Position.xy][0]
    scout = s.add("soldier", np.add(place, (0, 2)))
    s.world.despawn(scout)
    s.step(1)
    s.world.despawn(mine)
    s.right_click(s.aim_at(place))
    s.step(1)
    assert peasant[Labourer.job][0] == Job.GATHER and s.desk.refusal is None


def test_the_ghost_goes_when_the_builder_is_no_longer_selected(s, peasant):
    s.keys(key_of(s, "build farm"))
    s.keys("home")
    assert s.selected == s.find("hall").ids.tolist() and not s.ui.aiming


def test_what_is_locked_says_why_and_unlocks(s, peasant):
    def tower():
        return next(entry for entry in card.entries(s.world) if entry.product == "tower")

    s.press_button("build tower")
    assert tower().locked and not s.ui.aiming
    assert s.words.count("Requires barracks") == 2  # in the tip, and as the refusal
    s.add("barracks", s.free_spot("barracks", 3))
    grant(s.world, "blue", {"wood": -stock(s.world, "blue")["wood"]})
    assert not tower().locked and "more wood" in tower().problem
    s.enrich()
    s.keys(tower().key)
    assert s.ui.aiming == "build tower"


def test_training_queues_and_a_click_on_a_slot_cancels_it(s):
    s.enrich()
    gold, hall = stock(s.world, "blue")["gold"], s.find("hall")
    s.choose(hall)
    for _ in range(3):
        s.keys("q")
    s.step(0.5)
    assert queued(s.world, hall.ids[0]) == ["peasant"] * 3
    s.press_button("unqueue-at 1")
    s.keys("x")
    s.step()
    assert queued(s.world, hall.ids[0]) == ["peasant"] and hall[ProductionQueue.progress][0] > 0
    assert stock(s.world, "blue")["gold"] == gold - price(s, "peasant", "gold")


def test_several_buildings_share_the_training_even_in_a_pause(s):
    s.enrich()
    pair = [s.add("barracks", s.free_spot("barracks", 3)) for _ in range(2)]
    s.choose(pair[0])
    s.choose(pair[1], "shift")
    s.keys("shift", "q")
    s.step()
    assert [len(queued(s.world, each.ids[0])) for each in pair] == [3, 2]


def test_a_rally_point_on_a_tree_puts_recruits_to_work(s):
    before = set(s.find("peasant"))
    s.choose(s.find("hall"))
    s.right_click(s.aim_at(s.nearest("tree")))
    s.keys("q")
    s.until(lambda: set(s.find("peasant")) - before)
    s.step(1)
    (recruit,) = set(s.find("peasant")) - before
    assert s.world.get(recruit, Labourer).good == "wood" and "Peasant ready" in s.words


def test_a_right_click_repairs_only_what_is_damaged(s, peasant):
    hall = s.find("hall")
    s.right_click(s.aim_at(hall))
    s.step()
    assert peasant[Labourer.job][0] == Job.NONE
    hall[Health.current] = 100
    s.right_click(s.aim_at(hall))
    s.until(lambda: hall[Health.current][0] > 110)


def test_razing_takes_two_presses_with_nothing_between(s):
    s.choose(farm := s.add("farm", s.free_spot()))
    for key in ("delete", "c", "delete"):
        s.keys(key)
    s.step(0.3)
    assert farm.alive()
    s.keys("delete")
    s.step(0.3)
    assert not farm.alive()


def test_the_idle_key_visits_each_idle_peasant_in_turn(s, peasant):
    s.right_click(s.aim_at(s.nearest("mine")))
    s.step()
    idle, visited = idle_workers(s.world).ids.tolist(), []
    assert idle == s.find("peasant").ids[1:].tolist() and f"Idle {len(idle)}" in s.words
    for _ in range(len(idle) + 1):
        s.camera.center = (60, 60)
        s.keys("i")
        visited += s.selected
        assert s.camera.to_screen(s.world.get(visited[-1], Position).xy)[1] == pytest.approx(360, abs=99)
    assert visited == [*idle, idle[0]]
    s.keys("shift", "i")
    assert s.selected == idle


def test_the_army_is_sent_at_the_very_enemy_that_was_clicked(s):
    soldier, enemy = s.add("soldier", s.free_spot()), s.add("farm", s.free_spot(near=s.home + 2), "red")
    s.keys("z")
    assert s.selected == soldier.ids.tolist()
    s.right_click(s.aim_at(enemy))
    s.step()
    assert (soldier[OrderQueue.tag][0], soldier[OrderQueue.leader][0]) == (Order.ATTACK, enemy.ids[0])


def test_an_attack_raises_one_alert_which_j_jumps_to(s):
    farm = s.add("farm", spot := s.free_spot())
    s.camera.center = (70, 70)
    s.add("archer", spot + (spot - s.home) * 0.4, "red")
    s.until(lambda: farm[Health.current][0] < farm[Health.maximum][0] - 20 or s.desk.alerts)
    s.step(3)
    assert s.words.count("under attack") == 1
    s.keys("j")
    assert np.hypot(*(s.camera.center - s.home)) < 16


@pytest.fixture
def coast(start):
    """A game on islands, the middle of a cell by the sea, and the way out to sea."""
    s = start(terrain="islands")
    water = s.world.grid.terrain_mask(WATER)
    land = ~(water | s.world.grid.walls | covered_cells(s.world))
    found = []
    for step in (1, -1):
        straight = [
            np.roll(water if out > 0 else land, (down, -step * out), (0, 1))
            for down in (-1, 0, 1)
            for out in range(-6, 5)
        ]
        found += [(cell[::-1] + 0.5, np.array([step, 0])) for cell in np.argwhere(np.all(straight, axis=0))]
    return s, *min(found, key=lambda each: np.hypot(*(each[0] - s.home)))


def test_a_dock_snaps_to_the_shore(coast):
    s, shore, out = coast
    s.enrich()
    s.add("barracks", s.free_spot("barracks", 3))
    s.choose(s.add("peasant", shore - 4 * out))
    s.press_button("build dock")
    s.click(s.aim_at(shore))  # where a third of it would be in the sea
    s.until(lambda: s.find("dock"))
    assert np.abs(s.find("dock")[Position.xy][0] - shore).max() <= 2


def test_troops_board_by_a_right_click_and_land_by_another(coast):
    s, shore, out = coast
    soldier, boat = s.add("soldier", shore), s.add("boat", shore + 3 * out)
    s.choose(soldier)
    s.right_click(s.aim_at(boat))
    s.until(lambda: passengers(s.world, boat.ids[0]))
    s.choose(boat)
    assert "1 of " in s.words
    s.hover(s.aim_at(s.find("hall", "red")))
    assert s.desk.label is None  # for all that the player knows, it is sea
    s.hover(s.aim_at(shore))
    assert s.desk.label[1] == "Right-click: unload"
    s.right_click(s.aim_at(shore))
    s.until(lambda: soldier.having(Position))
    assert np.hypot(*(soldier[Position.xy][0] - shore)) < 4


def test_those_who_do_not_fit_take_the_next_boat_or_are_told(coast):
    s, shore, out = coast
    boats = [s.add("boat", shore + far * out) for far in (2, 4)]
    for boat in boats:
        boat[Ferry.capacity] = 1
    for far in range(3):
        s.add("soldier", shore - far * out)
    s.keys("z")
    s.right_click(s.aim_at(boats[0]))
    assert s.desk.refusal.text == "No room aboard for 1 of them"
    s.until(lambda: all(passengers(s.world, boat.ids[0]) for boat in boats))


@pytest.mark.parametrize("watched", [False, True])
def test_a_landing_is_news_only_where_it_is_seen(coast, watched):
    s, shore, out = coast
    shore, out = np.array([s.world.grid.width, s.world.grid.height]) - shore, -out  # red's side
    peasant, boat = s.add("peasant", shore, "red"), s.add("boat", shore + 2 * out, "red")
    s.app.send(Board(peasant.ids, boat.ids[0]))
    s.until(lambda: passengers(s.world, boat.ids[0]))
    if watched:
        s.add("boat", shore + 4 * out)
    s.app.send(Unload(boat.ids, tuple(shore)))
    s.until(lambda: peasant.having(Position))
    assert ("Red is landing" in s.words) == watched


def test_what_the_rules_add_is_on_the_card_and_can_be_placed(start, tmp_path):
    wall = "  keep: {extends: tower, components: {Structure: {kind: tower}}}\n\n  mine:"
    text = RULES.read_text().replace("  mine:", wall, 1)
    rules = tmp_path / "rules.yaml"
    rules.write_text(
        text.replace("    upgrades:", "      keep: {cost: {wood: 5}, time: 1}\n    upgrades:", 1)
    )
    s = start(rules=rules)
    s.choose(s.first(s.find("peasant")))
    s.press_button("build keep")
    s.hover(pixel := s.aim_at(s.free_spot("keep")))
    s.click(pixel)
    s.until(lambda: s.find("keep"))
