"""What the player is shown."""

import subprocess
import sys

import numpy as np
import pytest

from rabble.components import Health, Position, Sight
from rabble.demos.rts.armies import Unit, army
from rabble.demos.rts.ui import effects, hud, minimap, notices, overlays
from rabble.demos.rts.ui.effects import Effects, Trail
from rabble.demos.rts.ui.pen import Pen
from rabble.systems.combat import Died, Hit


def count(picture, color, tolerance=24):
    return int(
        (np.abs(picture - [color >> 24, color >> 16 & 255, color >> 8 & 255]).max(-1) < tolerance).sum()
    )


# Effects


def test_each_hit_and_death_is_noted_with_its_tick_and_place(s):
    s.face_to_face()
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
    unit = s.first(s.blue)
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
    assert 20 < count(s.picture()[320:400, 600:680], RING) < 100  # the line of the order stays...
    s.keys("escape")  # ...while its units are selected
    assert count(s.picture()[320:400, 600:680], RING) == 0


@pytest.mark.gl
def test_a_death_leaves_a_spark_then_a_body_then_blood_then_nothing(s):
    place = tuple(s.blue[Position.xy][0] + np.array([4, 0]))
    s.camera.zoom, s.camera.center = 60, place
    ground = s.patch(place)
    victim = s.first(s.blue)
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
    s.face_to_face()
    s.app.step(8)
    unit = s.first(s.blue)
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
    goal = np.floor(s.first(s.blue)[Position.xy][0]) + np.array([8.5, 0.5])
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
    panels = np.array([box for box, action in s.ui.hud.claims if action in ("", minimap.ACTION)])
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
