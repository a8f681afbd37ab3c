"""The controls and the panels, with no window."""

import random
from pathlib import Path

import numpy as np
import pytest

from rabble.demos.paths import build, watch_only
from rabble.demos.paths.commands import Choose
from rabble.demos.paths.ui import results
from rabble.demos.paths.ui.controls import KEYS
from rabble.demos.paths.ui.view import BOTTOM, SIDE, TOP
from rabble.engine import load_replay

VILLAGE = Path(__file__).parents[3] / "examples" / "village" / "village.tmx"


def test_drags_paint_erase_and_move_the_ends(s):
    s.drag((20, 34), (30, 34))
    s.keys("s")
    s.drag((31, 34), (31, 34))
    s.drag((22, 34), (23, 34), "mouse_right")
    assert s.world.grid.costs[34, 19:33].tolist() == [1, np.inf, np.inf, 1, 1, *[np.inf] * 7, 4, 1]
    before = s.world.grid.costs.copy()
    s.drag((6, 16), (14, 30))
    s.drag((53, 21), (70, 1))
    assert (s.query.start, s.query.goal) == ((14, 30), (59, 1)) and (s.world.grid.costs == before).all()


def test_buttons_and_keys_choose_and_no_click_goes_through_a_panel(s):
    s.camera.zoom = 60
    s.press_button("choose method 5")
    s.press_button("choose weight 2")
    s.controls.move((180, 680))
    s.keys("mouse_left", "mouse_right")
    s.keys("h", "h", "d", "tab")
    assert (s.query.method, s.query.weight, s.query.heuristic, s.query.directions) == (
        "flow",
        2,
        "manhattan",
        4,
    )
    assert s.world.grid.version == 0


def test_the_panels_say_why_there_is_no_whole_path(s):
    s.keys("5")
    assert "It needs ground of one cost. Press X to drain the swamp." in s.words()
    s.keys("x", "d")
    assert "It needs eight directions. Press D to change that." in s.words()
    s.keys("d")
    assert {"complete", "55.0", "jump points"} <= set(s.words())
    s.drag((53, 21), (53, 5))
    assert "partial" in s.words()
    s.drag((6, 16), (2, 16))
    assert "blocked" in s.words()


def test_a_slow_map_takes_a_stroke_whole_at_the_release(start, monkeypatch):
    monkeypatch.setattr(results, "SMALL_MAP", 0)
    monkeypatch.setattr(results, "_SLOW", 0)
    s = start()
    s.point_at((20, 34))
    s.controls.press("mouse_left")
    for cell in ((24, 34), (24, 35)):
        s.point_at(cell)
        s.frame()
    assert s.world.grid.version == 0
    s.controls.release()
    s.frame()
    assert s.world.grid.version == 1 and s.world.grid.walls[34:].sum() == 6


@pytest.mark.parametrize("size", [(640, 400), (1100, 680), (700, 1200), (2560, 1080)])
def test_the_map_and_every_button_fit_after_a_resize(s, size):
    s.camera.viewport = s.controls.size = size
    s.frame()
    scale, ((left, top), (right, bottom)) = s.ui.hud.scale, s.camera.to_screen([(0, 0), (60, 36)])
    assert SIDE * scale < left < right < size[0] and TOP * scale < top < bottom < size[1] - BOTTOM * scale
    for (left, top, right, bottom), action in s.ui.hud.claims:
        if action:
            assert right <= size[0] and bottom <= size[1]
            assert s.ui.action_at((left, top)) == s.ui.action_at((right - 0.1, bottom - 0.1)) == action


def test_a_view_that_was_moved_outlasts_a_resize_until_f(s):
    fitted = s.camera.zoom
    s.controls.scroll = 3
    s.frame()
    for size in ((900, 700), (1280, 720)):
        s.camera.viewport = size
        s.frame()
        assert s.camera.zoom == pytest.approx(fitted * 1.2**3)
    s.keys("f")
    assert s.camera.zoom == pytest.approx(fitted)


def test_a_replay_takes_no_edits(s):
    watch_only(s.world)
    s.drag((20, 34), (30, 34))
    s.keys("2", "m", "u")
    assert s.world.grid.version == 0 and s.query.method == "astar" and "A replay" in s.words()


@pytest.mark.parametrize("rows", [None, ["#"], [".#..", ".#.#", "..#."]])
def test_random_input_breaks_nothing_and_replays_exactly(start, rows, tmp_path):
    if rows:
        (tmp_path / "map.txt").write_text("\n".join(rows))
    s, rng = start(map_path=rows and tmp_path / "map.txt"), random.Random(str(rows))
    names = [*KEYS, "shift", "left", "mouse_middle", *["mouse_left"] * 14, *["mouse_right"] * 4]
    with s.app.record_replay(tmp_path / "random.replay"):
        for _ in range(50):
            for _ in range(rng.randrange(12)):
                s.controls.move((rng.uniform(-50, 1330), rng.uniform(-50, 770)))
                name = rng.choice(names)
                s.controls.press(name)
                if name in KEYS or rng.random() < 0.6:
                    s.controls.release(name)
            s.controls.scroll = rng.choice([0, 0, 0, -4, 4])
            s.frame()
    assert s.world.grid.version > 0
    with build(bot=False) as unseen:
        player = load_replay(tmp_path / "random.replay").play(unseen)
        unseen.step(50)
        assert player.mismatch is None and unseen.checksum() == s.app.checksum()


@pytest.mark.gl
def test_the_explored_cells_spread_from_the_start_and_a_rewind_takes_them_back():
    def blueness():
        picture = np.asarray(app.screenshot()).astype(int)
        # Ground two cells from the start, and far from it.
        return [picture[y, x, 2] > 90 for x, y in ((453, 320), (1010, 180))], picture

    with build(bot=False) as app:
        app.send(Choose("method", "dijkstra"))
        app.step(10)
        snapshot, (early, picture) = app.snapshot(), blueness()
        app.step(60)
        assert early == [True, False] and blueness()[0] == [True, True]
        app.restore(snapshot)
        assert (blueness()[1] == picture).all()


def test_a_tiled_map_without_its_images_is_drawn_plainly(start, tmp_path):
    assert not start(map_path=VILLAGE).ui.note
    for name in ("village.tmx", "village.tsx"):
        (tmp_path / name).write_bytes(VILLAGE.with_name(name).read_bytes())
    words = start(map_path=tmp_path / "village.tmx").words()
    assert "complete" in words and any("art is not drawn" in text for text in words)
