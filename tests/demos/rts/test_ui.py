import functools
import subprocess
import sys

import numpy as np
import pytest

from rabble.components import Health, Position, Sight
from rabble.demos.rts import build, game
from rabble.demos.rts.armies import Unit, army
from rabble.demos.rts.art import units as unit_art
from rabble.demos.rts.commander import Bots
from rabble.demos.rts.orders import Order, Orders
from rabble.demos.rts.ui import Interface, effects, hud, minimap, notices, overlays
from rabble.demos.rts.ui.effects import Effects, Trail
from rabble.demos.rts.ui.pen import Pen
from rabble.demos.rts.ui.state import within
from rabble.engine.graphics import Atlas, Camera, Canvas, Controls, Playback
from rabble.systems.combat import Died, Hit
from rabble.systems.rendering import Terrain

SIZE = (1280, 720)


class Session:
    """A game played through `Controls`, frame by frame as a window would, on plain ground."""

    def __init__(self, app):
        self.app, self.world, self.controls = app, app.world, Controls(SIZE)
        self.ui, self.camera = self.world.resource(Interface), self.world.resource(Camera)
        self.world.resource(Terrain).use([])
        self.frame()

    def frame(self, seconds=0.02):
        self.controls.dt = seconds
        for read in self.app.controls:
            read(self.world, self.controls)
        self.controls.next_frame()
        for draw in self.app.draws:
            draw(self.world, Canvas(self.world.resource(Atlas), self.camera))

    def keys(self, *names):
        for name in names:
            self.controls.press(name)
        self.controls.release()
        self.frame()

    def click(self, pixel, *held, button="mouse_left", to=None):
        self.controls.move(tuple(pixel))
        for name in (*held, button):
            self.controls.press(name)
        self.controls.move(tuple(pixel if to is None else to))
        self.controls.release(button)
        self.keys()

    def right_click(self, pixel):
        self.click(pixel, button="mouse_right")

    def press_button(self, action):
        left, top, right, bottom = next(spot.box for spot in self.ui.hotspots if spot.action == action)
        self.click(((left + right) / 2, (top + bottom) / 2))

    def pixels(self, units):
        return self.camera.to_screen(units[Position.xy])

    def on_minimap(self, point):
        left, top, zoom = minimap.placement(self.world)
        return left + point[0] * zoom, top + point[1] * zoom

    def picture(self):
        return np.asarray(self.app.screenshot(size=SIZE)).astype(int)

    def patch(self, point, cells=0.8):
        x, y = np.rint(self.camera.to_screen(point)).astype(int)
        reach = round(cells * self.camera.zoom)
        return self.picture()[y - reach : y + reach, x - reach : x + reach]

    @property
    def blue(self):
        return army(self.world, "blue")

    @property
    def selected(self):
        return self.ui.selected.tolist()


@pytest.fixture(scope="module")
def painted_once():
    """Painting the units takes longer than any test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unit_art, "unit_images", functools.cache(unit_art.unit_images))
        yield


@pytest.fixture
def start(painted_once):
    apps = []

    def start(**flags):
        apps.append(build(**{"bot": False, "units": 120, **flags}))
        session = Session(apps[-1])
        session.keys("h")
        return session

    yield start
    for app in apps:
        app.close()


@pytest.fixture
def s(start):
    session = start()
    session.world.resource(Bots).attack_from.clear()
    return session


def count(picture, color, tolerance=24):
    return int(
        (np.abs(picture - [color >> 24, color >> 16 & 255, color >> 8 & 255]).max(-1) < tolerance).sum()
    )


def first(units, index=0):
    return units.where(np.arange(len(units)) == index)


def of_kind(units, kind):
    return units.where(units[Unit.kind] == kind).ids.tolist()


def face_to_face(s):
    """Bring red's army next to blue's, and look at the two."""
    red = army(s.world, "red")
    red[Position.x] -= red[Position.x].min() - s.blue[Position.x].max() - 3
    s.camera.center, s.camera.zoom = first(red)[Position.xy][0], 24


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
    (order,), (goal,) = set(units[Orders.order]), np.unique(units[Orders.goal], axis=0)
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
    enemy = first(army(s.world, "red"))
    s.right_click(s.pixels(enemy)[0] + 2)
    assert orders(s) == (Order.ATTACK_MOVE, tuple(enemy[Position.xy][0]))
    s.press_button("attack")
    s.click(s.on_minimap((50, 20)))
    assert orders(s) == (Order.ATTACK_MOVE, (50, 20))


def test_what_gives_no_order(s):
    s.right_click((600, 300))
    s.keys("a")
    assert not s.ui.aiming
    s.keys("q")
    for cancel in (lambda: s.keys("escape"), lambda: s.right_click((600, 300))):
        s.keys("a")
        cancel()
        assert not s.ui.aiming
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
            s.controls.move(tuple(rng.uniform(-20, np.add(SIZE, 20)).tolist()))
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


def test_help_is_shown_at_the_start_until_a_click(painted_once):
    with build(bot=False, units=2) as app:
        s = Session(app)
        assert s.ui.shown == {"help"}
        s.click((100, 300))
        assert s.ui.shown == set()


def assert_armies_in_view(app):
    app.controls[0](app.world, Controls(SIZE))
    pixels = app.world.resource(Camera).to_screen(app.world.query(Unit)[Position.xy])
    assert (pixels > (10, 50)).all()
    assert (pixels < np.subtract(SIZE, (10, 50))).all()
    assert (np.ptp(pixels, axis=0) / SIZE).max() > 0.4


@pytest.mark.parametrize("units", [2, 200, 20_000])
def test_the_first_view_is_filled_by_the_armies(units):
    with build(units=units) as app:
        assert_armies_in_view(app)


@pytest.mark.parametrize("name", ["arena", "den520d", "brc202d"])
def test_the_first_view_of_a_published_map(shared_data, name):
    with build(units=400, map_path=shared_data / "maps" / f"{name}.map") as app:
        assert_armies_in_view(app)


def test_a_view_set_by_code_is_kept(painted_once):
    with build(units=20) as app:
        camera = app.world.resource(Camera)
        camera.center, camera.zoom = (30, 20), 40
        Session(app)
        assert (camera.center, camera.zoom) == ((30, 20), 40)


# Effects


def test_each_hit_and_death_is_noted_with_its_tick_and_place(s):
    face_to_face(s)
    hits, deaths = [], []
    for _ in range(150):
        s.app.step()
        hits += [(s.world.tick, *hit.position) for hit in s.world.events(Hit)]
        deaths += [(s.world.tick, *died.position, died.faction == "red") for died in s.world.events(Died)]
    s.world.despawn(s.blue)  # which is no death
    s.app.step()
    noted = s.world.resource(Effects)
    assert len(deaths) > 3
    assert [(*row[:3], row[3] >= 2) for row in noted.fallen.recent(s.world, 60)] == deaths
    assert [tuple(row[:3]) for row in noted.sparks.recent(s.world, 60)] == hits


def test_a_trail_keeps_only_the_latest(s):
    trail, everything, rng = Trail(10), [], np.random.default_rng(1)
    for _ in range(60):
        s.app.step()
        points = rng.random((rng.choice([0, 1, 3, 9, 35]), 2))
        trail.add(s.world.tick, points)
        everything += points.tolist()
        assert trail.recent(s.world, 60)[:, 1:3].tolist() == everything[-10:]


@pytest.mark.parametrize("drawn", [False, True])
def test_effects_from_the_future_are_dropped(s, drawn):
    fallen = s.world.resource(Effects).fallen
    fallen.add(0, np.ones((1, 2)))
    fallen.add(3, np.full((1, 2), 2.0))
    if drawn:
        s.frame()
    s.app.step(5)
    assert fallen.recent(s.world, 60)[:, 1].tolist() == [1]


def test_a_headless_battle_loads_no_gl_and_no_pillow():
    script = """
import sys
from rabble.demos.rts import build
build(units=20).step(400)
print([name for name in ("PIL", "moderngl", "pyglet") if name in sys.modules])
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert run.stdout.strip() == "[]", run.stderr


# Pixels

RING, GREEN_BAR, RED_BAR = 0x8CFF78FF, 0x62E250FF, 0xF0483CFF


@pytest.mark.gl
def test_rings_and_health_bars(s):
    unit = first(s.blue)
    s.world.despawn(s.blue.ids[1:])
    (place,) = unit[Position.xy]
    s.camera.zoom, s.camera.center = 60, place
    assert count(s.patch(place), RING) == count(s.patch(place), GREEN_BAR, 4) == 0
    s.keys("q")
    assert count(s.patch(place), RING) > 150
    full = count(s.patch(place), GREEN_BAR, 4)
    assert full > 100
    s.keys("escape")
    unit[Health.current] = 25
    assert count(s.patch(place), RED_BAR, 4) == pytest.approx(full / 4, rel=0.15)


@pytest.mark.gl
def test_the_drag_box_and_the_order_marker(s):
    s.controls.move((500, 200))
    s.controls.press("mouse_left")
    s.controls.move((700, 300))
    s.frame()
    assert count(s.picture()[190:310, 490:710], RING) == pytest.approx(600, abs=10)
    s.keys("q")
    s.keys("q")
    s.right_click((640, 360))
    assert count(s.picture()[320:400, 600:680], RING) > 100
    s.app.step(30)
    assert count(s.picture()[320:400, 600:680], RING) == 0


@pytest.mark.gl
def test_a_death_leaves_a_spark_then_a_body_then_blood_then_nothing(s):
    place = tuple(s.blue[Position.xy][0] + np.array([4, 0]))
    s.camera.zoom, s.camera.center = 60, place
    ground = s.patch(place)
    victim = first(s.blue)
    victim[Position.xy], victim[Health.current] = place, 0
    s.world.emit(Hit(int(victim.ids[0]), 0, 1.0, place))
    s.app.step()
    assert count(s.patch(place), 0xFFE878FF) > 40
    s.world.despawn(s.world.query(Unit))

    def after(seconds):
        s.app.step(s.world.ticks(seconds) - s.world.tick)
        patch = s.patch(place)
        return (patch[..., 2] > patch[..., 0] + 30).sum(), (patch[..., 0] > patch[..., 2] + 30).sum(), patch

    blue, _, patch = after(2)
    assert blue > 300
    assert count(patch, 0xFFE878FF) == 0
    blue, red, _ = after(effects.CORPSE_SECONDS + 1)
    assert blue == 0
    assert red > 300
    assert (after(effects.BLOOD_SECONDS + 1)[2] == ground).all()


@pytest.mark.gl
def test_from_afar_and_on_the_minimap_each_unit_is_a_dot_of_its_colour(s):
    s.camera.bounds, s.camera.zoom = None, 4.5
    picture = s.picture()
    for team, channel in (("blue", 2), ("red", 0)):
        units = army(s.world, team)
        for pixels in (s.pixels(units), np.array([s.on_minimap(xy) for xy in units[Position.xy]])):
            x, y = pixels.astype(int).T
            colors = picture[y, x]
            assert ((colors.argmax(1) == channel) & (colors.max(1) > 170)).mean() > 0.7


@pytest.mark.gl
def test_the_strength_bars_follow_the_armies(s):
    s.world.despawn(s.blue.ids[::2])
    s.app.step(5)
    row = s.picture()[33]
    assert count(row, 0x2C70F0FF, 4) == pytest.approx(count(row, 0xE22C28FF, 4) / 2, abs=3)
    assert count(row, 0x2C70F0FF, 4) > 50


@pytest.mark.gl
@pytest.mark.parametrize(
    ("bot", "losers", "headline"),
    [
        (False, ["red"], "VICTORY"),
        (False, ["blue"], "DEFEAT"),
        (True, ["blue"], "RED WINS"),
        (True, ["red"], "BLUE WINS"),
        (False, ["blue", "red"], "DRAW"),
    ],
)
def test_the_result_is_announced(start, bot, losers, headline):
    s = start(bot=bot, units=10)
    assert notices.outcome(s.world) is None
    s.keys("ctrl", "a")
    s.keys("v", "f", "b")
    for team in losers:
        s.world.despawn(army(s.world, team))
    s.app.step(11)
    s.keys("home", "c", "s", "a")
    text, color = notices.outcome(s.world)
    assert text == headline
    assert count(s.picture()[130:210, 480:800], color) > 1000


@pytest.mark.gl
def test_the_sight_overlay_shows_the_range_and_the_target(s):
    face_to_face(s)
    s.app.step(8)
    unit = first(s.blue)
    s.world.despawn(np.setdiff1d(s.world.query(Unit).ids, [unit.ids[0], unit[Sight.target][0]]))
    s.ui.selected = unit.ids
    (place,), (target,) = unit[Position.xy], unit[Sight.last_seen]
    spots = [place - (unit[Sight.range][0], 0), (place + target) / 2, place - (5, 0)]
    plain = [s.patch(spot, 0.2) for spot in spots]
    s.keys("v")
    changed = [bool((s.patch(spot, 0.2) != before).any()) for spot, before in zip(spots, plain, strict=True)]
    assert changed == [True, True, False]


@pytest.mark.gl
def test_the_flow_overlay_points_along_the_field(s):
    s.keys("q")
    goal = np.floor(first(s.blue)[Position.xy][0]) + np.array([8.5, 0.5])
    s.right_click(s.camera.to_screen(goal))
    s.app.step()
    s.world.despawn(s.blue.ids[:-22])
    s.camera.zoom, s.camera.center = 30, goal
    s.keys("f")
    for offset, axis in (((-3, 0), 0), ((0, 3), 1), ((0, -3), 1)):
        y, x = (s.patch(goal + offset, 0.5).min(-1) > 150).nonzero()
        along, across = (x, y) if axis == 0 else (y, x)
        assert np.ptp(along) > 1.5 * np.ptp(across)
        assert (along.mean() - 14.5) * offset[axis] < 0  # its head is heavier than its tail


@pytest.mark.gl
def test_the_states_overlay_colours_each_unit_by_what_it_does(s):
    s.keys("e")
    s.right_click((640, 360))
    s.app.step(8)
    s.camera.zoom, s.camera.center = 20, s.blue[Position.xy].mean(0)
    s.keys("b")
    x, y = s.pixels(s.blue).astype(int).T
    picture, is_archer = s.picture(), s.blue[Unit.kind] == "archer"
    assert count(picture[y, x][is_archer], overlays.STATE_COLORS["march"]) == is_archer.sum()
    assert count(picture[y, x][~is_archer], overlays.STATE_COLORS["guard"]) == (~is_archer).sum()
    assert count(picture[300:640, 1100:], overlays.STATE_COLORS["fight"]) > 100  # the legend


@pytest.mark.gl
@pytest.mark.parametrize("size", [(1, 1), (480, 270), (800, 450), (500, 900), (2560, 1440)])
def test_the_panels_fit_any_frame_and_do_not_overlap(s, size):
    s.keys("ctrl", "a")
    s.keys("v", "f", "b", "t")
    s.app.step(2)
    assert s.app.screenshot(size=size).size == size
    panels = np.array([spot.box for spot in s.ui.hotspots if spot.action in ("", minimap.ACTION)])
    assert len(panels) == 7
    if size != (1, 1):
        assert (panels[:, :2] >= 0).all()
        assert (panels[:, 2:] <= size).all()
        overlaps = (panels[:, None, :2] < panels[None, :, 2:]).all(-1)
        assert (overlaps & overlaps.T).sum() == len(panels)


def test_the_end_stops_the_clock_and_says_how_to_quit(start, monkeypatch):
    s, texts = start(units=10), []
    s.app.step(65)
    s.world.despawn(army(s.world, "red"))
    s.app.step(90)
    assert hud.clock(s.world) == "0:02"
    monkeypatch.setattr(Pen, "text", lambda pen, text, *_, **__: texts.append(text))
    s.frame()
    assert {"VICTORY", "Press F10 to quit"} <= set(texts)


@pytest.mark.parametrize(("name", "units"), [("Berlin_0_256.map", 2000), ("arena.map", 1000)])
def test_the_opening_view_hides_nobody_under_the_minimap(start, shared_data, name, units):
    s = start(units=units, map_path=shared_data / "maps" / name)
    pixels = s.pixels(s.world.query(Unit))
    assert within((0, 0, *SIZE), pixels).all()
    assert not within(next(spot.box for spot in s.ui.hotspots if spot.action == "minimap"), pixels).any()
