"""What keys and clicks do."""

import numpy as np
import pytest

from rabble.components import Facing, OrderQueue, Position
from rabble.demos.rts import build, game
from rabble.demos.rts.armies import Unit, army
from rabble.demos.rts.ui.effects import Effects
from rabble.demos.rts.ui.pen import PATROL
from rabble.demos.rts.ui.plans import planned_orders
from rabble.demos.rts.ui.state import within
from rabble.engine.graphics import Camera, Controls, Playback
from rabble.systems.commanding import Order
from rabble.systems.orders import queued_orders


def of_kind(units, kind):
    return units.where(units[Unit.kind] == kind).ids.tolist()


# Selecting


@pytest.mark.parametrize("backwards", [False, True])
def test_a_box_selects_the_blue_units_in_it(s, backwards):
    pixels = s.pixels(s.blue)
    split = np.median(np.unique(pixels[:, 0])[2:4])
    corners = [(split, 100), (1270, 560)][:: -1 if backwards else 1]  # round all of red too
    s.click(corners[0], to=corners[1])
    assert s.selected == s.blue.ids[pixels[:, 0] > split].tolist()
    assert 0 < len(s.selected) < len(s.blue)


def test_a_click_selects_one_and_shift_adds_or_takes_away(s):
    pixels, ids = s.pixels(s.blue), s.blue.ids.tolist()
    s.click(pixels[0] + 2)
    assert s.selected == [ids[0]]
    s.click(pixels[5], "shift")
    s.click(pixels[9] - 4, "shift", to=pixels[9] + 4)
    assert s.selected == [ids[0], ids[5], ids[9]]
    s.click(pixels[0], "shift")
    assert s.selected == [ids[5], ids[9]]
    s.click(s.pixels(army(s.world, "red"))[0])
    assert s.selected == []


def test_a_double_click_takes_the_kind_but_two_slow_clicks_do_not(s):
    archer = s.pixels(s.blue)[-1]
    s.click(archer)
    s.frame(seconds=1)
    s.click(archer)
    assert len(s.selected) == 1
    s.click(archer)
    assert s.selected == of_kind(s.blue, "archer")


def test_keys_and_cards_select_by_kind(s):
    s.keys("q")
    assert s.selected == of_kind(s.blue, "soldier")
    s.keys("shift", "e")
    assert s.selected == s.blue.ids.tolist()
    s.press_button("only archer")
    assert s.selected == of_kind(s.blue, "archer")
    s.keys("escape")
    assert s.selected == []
    s.keys("ctrl", "a")
    assert s.selected == s.blue.ids.tolist()
    assert not s.ui.aiming


def test_a_control_group_outlives_its_dead_and_a_second_tap_looks_at_it(s):
    s.keys("e")
    s.keys("ctrl", "3")
    s.world.despawn(s.selected[:4])
    s.keys("q")
    s.keys("7")
    assert s.selected == of_kind(s.blue, "soldier")
    s.camera.zoom, s.camera.center = 70, (70, 30)
    s.keys("3")
    assert s.selected == of_kind(s.blue, "archer")
    assert s.camera.center[0] > 60
    s.keys("3")
    assert np.hypot(*(s.world.batch(s.selected)[Position.xy].mean(0) - s.camera.center)) < 5


# Orders


def orders(s):
    s.app.step()
    units = s.world.batch(s.selected)
    (order,), (goal,) = set(units[OrderQueue.tag]), np.unique(units[OrderQueue.point], axis=0)
    return order, pytest.approx(tuple(goal), abs=0.01)


def test_right_click_moves_the_selected_and_nobody_else_and_s_stops_them(s):
    s.keys("q")
    before, goal = s.blue[Position.xy], s.blue[Position.xy].mean(0) + np.array([9, 0])
    s.right_click(s.camera.to_screen(goal))
    assert orders(s) == (Order.MOVE, tuple(goal))
    s.app.step(30)
    s.keys("s")
    assert orders(s)[0] == Order.GUARD
    s.app.step(15)
    stopped = s.blue[Position.xy]
    s.app.step(30)
    moved, is_soldier = (stopped - before)[:, 0], s.blue[Unit.kind] == "soldier"
    assert moved[is_soldier].mean() > 1.5
    assert np.abs(moved[~is_soldier]).max() < 0.1
    assert np.abs(s.blue[Position.xy] - stopped).max() < 0.3


def test_the_ways_to_attack(s):
    s.keys("ctrl", "a")
    s.keys("a")
    s.click((600, 300))
    assert orders(s) == (Order.ATTACK_MOVE, tuple(s.camera.to_world((600, 300))))
    assert len(s.selected) == len(s.blue)
    enemy = s.first(army(s.world, "red"))
    s.right_click(s.pixels(enemy)[0] + 2)
    assert orders(s) == (Order.ATTACK_MOVE, tuple(enemy[Position.xy][0]))
    s.press_button("attack")
    s.click(s.on_minimap((50, 20)))
    assert orders(s) == (Order.ATTACK_MOVE, (50, 20))


def test_shift_queues_orders_of_every_kind(s):
    s.keys("q")
    leader, pixels = s.first(s.blue, len(s.blue) - 1), [(500, 300), (560, 400), (600, 300), (620, 420)]
    s.right_click(pixels[0])
    s.click(pixels[1], "shift", button="mouse_right")
    s.keys("a")
    s.click(pixels[2], "shift")
    s.click(s.pixels(leader)[0], "shift", button="mouse_right")
    s.keys("p")
    s.click(pixels[3], "shift")
    s.app.step()
    s.frame()
    queue = queued_orders(s.world, s.first(s.blue))
    assert [Order(tag).name for tag in queue.tag] == [
        "MOVE",
        "MOVE",
        "ATTACK_MOVE",
        "FOLLOW",
        *["PATROL"] * 3,
    ]
    assert np.allclose(s.camera.to_screen(queue.point[[0, 1, 2, 4]]), pixels, atol=0.1)
    assert not s.ui.aiming
    s.keys("d")
    s.app.step()
    assert queued_orders(s.world, s.first(s.blue)).tag.tolist() == [Order.HOLD]


def test_a_drag_shows_the_slots_in_which_the_units_then_stand_facing_its_way(s):
    s.keys("e")
    s.keys("g")
    s.press_button("shape")
    s.keys("g")
    assert s.ui.shape == "wedge"
    archers = s.world.batch(s.selected)
    start = s.camera.to_screen(s.blue[Position.xy].mean(0) + np.array([11, 0]))
    s.controls.move(tuple(start))
    s.controls.press("mouse_right")
    s.controls.move((start[0], start[1] - 60))
    s.frame()
    s.frame()
    slots = s.ui.draft.slots
    s.keys()
    s.app.step(450)
    assert (
        len(slots) == len(archers) and np.hypot(*(slots[:, None] - archers[Position.xy]).T).min(0).max() < 0.4
    )
    assert archers[Facing.angle] == pytest.approx(-np.pi / 2, abs=0.1)
    assert (archers[OrderQueue.tag] == Order.GUARD).all()


def test_what_gives_no_order(s):
    s.right_click((600, 300))
    s.keys("a")
    assert not s.ui.aiming
    s.keys("q")
    for cancel in (lambda: s.keys("escape"), lambda: s.right_click((600, 300))):
        s.keys("a")
        cancel()
        assert not s.ui.aiming
    s.click((600, 300), "mouse_right")
    s.right_click((640, 25))  # the strength bars
    s.click((640, 25))
    assert orders(s)[0] == Order.GUARD


def test_an_order_beyond_the_map_is_brought_inside(s):
    s.keys("q")
    s.camera.zoom = 1
    s.right_click(s.camera.to_screen((-5, 20)))
    assert orders(s) == (Order.MOVE, (0.5, 20))


def test_a_watcher_changes_nothing_whatever_is_pressed(start, monkeypatch):
    s, rng = start(bot=True, units=60), np.random.default_rng(0)
    names = [*"asqecvfbth1", "ctrl", "shift", "escape", "home", "space", "minus", "left"]
    names += ["mouse_left", "mouse_right", "mouse_middle"] * 4
    for _ in range(160):
        for name in rng.choice(names, 4).tolist():
            s.controls.move(tuple(rng.uniform(-20, np.add(s.size, 20)).tolist()))
            (s.controls.release if s.controls.held(name) else s.controls.press)(name)
        s.controls.scroll = rng.normal(0, 3)
        s.frame()
        s.app.step(3)
    assert len(s.world.query(Unit)) < 60
    monkeypatch.setattr(game, "ui_plugin", lambda app: None)
    with build(units=60) as bare:
        bare.step(480)
        assert not bare.controls
        assert bare.checksum() == s.app.checksum()


# The view and the pace


def test_the_ways_to_pan(s):
    def after(action):
        s.camera.zoom, s.camera.center = 50, (40, 23)
        action()
        return np.sign(np.round(np.subtract(s.camera.center, (40, 23)), 3)).tolist()

    def hold(name=None, mouse=(640, 360)):
        s.controls.move(mouse)
        if name:
            s.controls.press(name)
        s.frame()
        s.controls.release()

    assert after(hold) == [0, 0]
    assert after(lambda: hold("left")) == [-1, 0]
    assert after(lambda: hold(mouse=(1278, 1))) == [1, -1]
    assert after(lambda: hold(mouse=(1290, 300))) == [0, 0]
    hold()
    assert after(lambda: hold("mouse_middle", (600, 400))) == [1, -1]


def test_the_wheel_zooms_at_the_cursor_and_home_goes_back(s):
    view, held = s.camera.view, s.camera.to_world((400, 300))
    s.controls.move((400, 300))
    s.controls.scroll = 4
    s.frame()
    assert s.camera.view[2] - s.camera.view[0] < 0.6 * (view[2] - view[0])
    assert s.camera.to_world((400, 300)) == pytest.approx(held)
    s.keys("home")
    assert s.camera.view == pytest.approx(view)


def test_the_minimap_pans_and_gives_orders(s):
    s.keys("q")
    s.camera.zoom = 60
    s.click(s.on_minimap((30, 30)), to=s.on_minimap((55, 15)))
    assert s.camera.center == pytest.approx((55, 15))
    s.right_click(s.on_minimap((25, 12)))
    assert orders(s) == (Order.MOVE, (25, 12))


def test_pause_speed_and_switches_by_key_and_by_button(s):
    playback = s.world.resource(Playback)
    s.keys("space")
    assert playback.paused
    s.press_button("pause")
    assert not playback.paused
    for _ in range(9):
        s.keys("equal")
    s.press_button("slower")
    assert playback.speed == 4
    s.keys("v", "f", "t")
    s.press_button("show flow")
    s.press_button("show states")
    assert s.ui.shown == {"sight", "times", "states"}


def test_help_is_shown_at_the_start_until_a_click(play):
    with build(bot=False, units=2) as app:
        s = play(app)
        assert s.ui.shown == {"help"}
        s.click((100, 300))
        assert s.ui.shown == set()


def assert_armies_in_view(app, size=(1280, 720)):
    app.controls[0](app.world, Controls(size))
    pixels = app.world.resource(Camera).to_screen(app.world.query(Unit)[Position.xy])
    assert (pixels > (10, 50)).all()
    assert (pixels < np.subtract(size, (10, 50))).all()
    assert (np.ptp(pixels, axis=0) / size).max() > 0.4


@pytest.mark.parametrize("units", [2, 200, 20_000])
def test_the_first_view_is_filled_by_the_armies(units):
    with build(units=units) as app:
        assert_armies_in_view(app)


@pytest.mark.parametrize("name", ["arena", "den520d", "brc202d"])
def test_the_first_view_of_a_published_map(shared_data, name):
    with build(units=400, map_path=shared_data / "maps" / f"{name}.map") as app:
        assert_armies_in_view(app)


def test_a_view_set_by_code_is_kept(play):
    with build(units=20) as app:
        camera = app.world.resource(Camera)
        camera.center, camera.zoom = (30, 20), 40
        play(app)
        assert (camera.center, camera.zoom) == ((30, 20), 40)


@pytest.mark.parametrize(("name", "units"), [("Berlin_0_256.map", 2000), ("arena.map", 1000)])
def test_the_opening_view_hides_nobody_under_the_minimap(start, shared_data, name, units):
    s = start(units=units, map_path=shared_data / "maps" / name)
    pixels = s.pixels(s.world.query(Unit))
    assert within((0, 0, *s.size), pixels).all()
    assert not within(next(box for box, action in s.ui.hud.claims if action == "minimap"), pixels).any()


@pytest.mark.parametrize(("button", "order"), [("mouse_left", Order.GUARD), ("mouse_right", Order.MOVE)])
def test_a_click_on_the_help_closes_it_and_a_right_click_gives_its_order(s, button, order):
    s.keys("q", "h")
    assert "help" in s.ui.shown
    s.click((640, 360), button=button)
    s.app.step()
    assert "help" not in s.ui.shown
    assert set(s.world.batch(s.selected)[OrderQueue.tag].tolist()) == {order}


def test_orders_given_in_a_pause_are_drawn_as_they_will_be_queued(s):
    s.keys("q", "space")
    units = s.world.batch(s.selected)
    s.right_click((600, 150))
    s.right_click((560, 200))
    s.click((640, 400), "shift", button="mouse_right")
    s.click((700, 300), "shift", "a")
    s.keys("shift", "d")
    drawn = planned_orders(s.world, units)
    assert len(drawn.tag) == 4 * len(units)
    s.app.step()
    for orders in (queued_orders(s.world, units), planned_orders(s.world, units)):
        assert orders.entity.tolist() == drawn.entity.tolist() and orders.tag.tolist() == drawn.tag.tolist()
        assert np.allclose(orders.point, drawn.point) and np.allclose(orders.start, drawn.start, atol=0.3)
    s.keys("s")
    assert not len(planned_orders(s.world, units).tag)
    s.keys("p")
    s.click((640, 300))
    assert s.world.resource(Effects).markers.recent(s.world, 1)[-1, 3] == PATROL
