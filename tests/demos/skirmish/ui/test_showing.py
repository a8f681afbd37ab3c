"""What the screen tells, and what it keeps to itself."""

import itertools

import numpy as np
import pytest

from rabble.components import Health, OrderQueue, Position
from rabble.demos.rts.ui import minimap
from rabble.demos.skirmish import scenes, watch_only
from rabble.demos.skirmish.state import Match, Records
from rabble.demos.skirmish.ui.ending import round_step
from rabble.demos.skirmish.ui.minimap import paint
from rabble.demos.skirmish.ui.start import Lobby
from rabble.engine import ResetScenes
from rabble.engine.graphics import Atlas, Camera, Canvas, Controls, Playback
from rabble.systems.commanding import Order
from rabble.systems.economy import Train
from rabble.systems.fog import shown_faction
from rabble.systems.rendering import Terrain
from rabble.systems.strategy import Staff


def red_on_minimap(s):
    return int((paint(s.world, s.world.grid) == (255, 72, 60)).all(axis=2).sum())


@pytest.mark.gl
def test_no_pixel_depends_on_what_the_fog_hides(s):
    hall, peasants = s.find("hall", "red"), s.find("peasant", "red")
    s.choose(s.first(s.find("peasant")))
    s.hover(s.aim_at(hall))
    for _ in range(3):
        s.step(0.5)  # the fog's edge comes to rest
    before = s.picture()
    hall[Health.current] = 5
    peasants[Position.xy] += 2
    peasants[Health.current] = 1
    s.world.despawn(s.first(peasants))
    assert (s.picture() == before).all()
    s.click(s.aim_at(hall))
    assert not s.selected and not red_on_minimap(s)


def test_a_seen_building_hides_its_queue_and_is_attacked_from_memory(s):
    hall = s.find("hall", "red")
    scout = s.add("soldier", hall[Position.xy][0] + (0, 6))
    s.app.send(Train(hall.ids[0], "peasant"))
    s.step()
    s.choose(hall)
    assert s.selected == hall.ids.tolist() and "Peasant" not in s.words.splitlines()
    assert not [each for each in s.buttons if each.startswith(("train", "unqueue", "demolish"))]
    scout[Position.xy] = s.free_spot()
    s.step(1)
    assert "Hall" not in s.words.splitlines() and (remembered := red_on_minimap(s))

    pixel, place = s.aim_at(hall), hall[Position.xy][0]
    s.add("farm", s.home + 30, "red")  # or the game would end
    s.world.despawn(hall)
    s.step(1)
    s.keys("z")
    s.right_click(pixel)
    s.step()
    assert red_on_minimap(s) == remembered and scout[OrderQueue.tag][0] == Order.ATTACK_MOVE
    assert np.hypot(*(scout[OrderQueue.point][0] - place)) < 4


def test_the_minimap_follows_an_edit_of_the_grid_such_as_a_load_makes(s):
    before = paint(s.world, s.world.grid)
    s.world.grid.set(np.mgrid[3:7, 3:7].reshape(2, -1).T + s.home.astype(int), np.inf)
    assert (paint(s.world, s.world.grid) != before).any()


@pytest.mark.gl
def test_the_ghost_is_green_where_it_can_stand_and_red_where_it_cannot(s):
    s.choose(s.first(s.find("peasant")))
    s.press_button("build farm")
    for spot, channel in ((s.free_spot(), 1), (s.home, 0)):
        s.hover(s.aim_at(spot))
        x, y = np.rint(s.camera.to_screen(spot - (1, 0.5))).astype(int)
        edge = s.picture()[y, x - 2 : x + 3, :3]
        assert (edge[:, channel] - edge[:, 1 - channel]).max() > 90


@pytest.mark.parametrize("size", [(640, 360), (1100, 680), (1920, 1080), (900, 1400)])
@pytest.mark.parametrize("blue", ["player", "easy", "replay"])
def test_no_panel_leaves_the_window_or_covers_another(start, size, blue):
    s = start() if blue == "player" else start(blue="easy", red="easy")
    s.ui.watching = blue == "replay"
    s.camera.viewport = s.controls.size = size
    s.ui.selected = s.find("peasant").ids
    s.frame()
    panels = [box for box, action in s.ui.hud.claims if action in ("", minimap.ACTION)]
    assert len(panels) >= 6
    for box, _ in s.ui.hud.claims:
        assert min(box) >= 0 and box[2] <= size[0] and box[3] <= size[1]
    for a, b in itertools.combinations(panels, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_the_menu_and_the_help_hold_the_game_and_take_the_keys(s):
    playback = s.world.resource(Playback)
    s.choose(s.find("hall"))
    s.keys("f10")
    s.keys("q")
    assert playback.paused and not s.desk.ordered_jobs
    s.keys("h")
    assert s.ui.shown == {"help"} and playback.paused
    s.keys("escape")
    assert not playback.paused and s.selected
    s.keys("space")
    s.keys("h")
    s.keys("h")
    assert playback.paused


def test_resigning_shows_the_graphs_and_play_again_asks_for_the_same_game(s):
    s.step(12)
    s.keys("escape")
    s.press_button("resign")
    s.step()
    assert "DEFEAT" in s.words and shown_faction(s.world) is None
    assert str(s.world.resource(Records).series["workers"]["blue"][-1]) in s.words.splitlines()
    s.press_button("result")
    assert "DEFEAT" not in s.words and red_on_minimap(s)
    s.keys("escape")
    s.press_button("play")
    s.app.step()
    (change,) = s.world.events(ResetScenes)
    assert (change.name, change.arguments) == ("play", {"blue": "player", "red": "rush", "terrain": "land"})


def test_victory_is_shown_after_a_moment(s):
    s.world.despawn(s.find("hall", "red"))
    s.until(lambda: s.world.resource(Match).winner)
    assert "play" not in s.buttons
    s.frame(3)
    assert "play" in s.buttons and "VICTORY" in s.words and "Take on" not in s.words


def test_a_winner_is_offered_the_next_level(start):
    s = start(red="easy")
    s.world.despawn(s.find("hall", "red"))
    s.until(lambda: s.world.resource(Match).winner)
    s.frame(3)
    s.press_button("play normal")
    s.app.step()
    (change,) = s.world.events(ResetScenes)
    assert change.arguments["red"] == "normal"


@pytest.mark.parametrize(
    ("span", "step"), [(0, 1), (4, 1), (5, 2), (9, 5), (40, 10), (41, 20), (12345, 5000)]
)
def test_a_graphs_steps_are_round(span, step):
    assert round_step(span, 4) == step


def test_a_spectator_visits_both_halls_or_those_of_the_side_in_view(start):
    s = start(blue="easy", red="easy")
    halls, visited = [s.find("hall", team).ids[0] for team in ("blue", "red")], []
    for keys in (["home"], ["home"], ["v", "home"], ["v", "home"]):
        s.keys(*keys)
        visited += s.selected
    assert visited == halls * 2


def test_a_spectator_switches_the_fog_and_reads_the_commanders(start):
    s = start(blue="easy", red="easy")
    s.step(3)
    effort = s.world.resource(Staff).commanders["red"].effort
    assert "Blue, easy" in s.words and f"{effort['economy']:.0%}" in s.words and red_on_minimap(s)
    s.keys("v")
    assert shown_faction(s.world) == "blue" and "Red, easy" not in s.words and not red_on_minimap(s)
    s.press_button("fog red")
    assert shown_faction(s.world) == "red" and "Red, easy" in s.words


@pytest.mark.parametrize("replay", [False, True])
def test_nothing_that_a_spectator_does_changes_the_game(start, replay):
    flags = {} if replay else {"blue": "easy", "red": "easy"}
    s = start(**flags)
    s.app.step(3)
    untouched = s.app.checksum()
    s = start(**flags)
    if replay:
        watch_only(s.world)
    for thing in (s.find("hall"), s.first(s.find("peasant"))):
        s.choose(thing)
        assert s.selected
        for key in ("q", "s", "x", "delete", "delete", "v", "v", "v"):
            s.keys(key)
        s.right_click(s.aim_at(s.nearest("tree")))
    s.app.step(3)
    assert s.app.checksum() == untouched


def test_the_start_screen_takes_clicks_and_keys(borrow_pictures):
    with scenes()[0](0) as app:
        borrow_pictures(app)
        world, controls = app.world, Controls((1280, 720))
        world.resource(Terrain).use([])

        def press(name, action=None):
            for draw in app.draws:
                draw(world, Canvas(world.resource(Atlas), world.resource(Camera)))
            if action:
                box = next(box for box, does in world.resource(Lobby).pen.claims if does == action)
                controls.move((box[0] + 5, box[1] + 5))
            controls.press(name)
            controls.release()
            for read in app.controls:
                read(world, controls)
            controls.next_frame()

        press("right")
        press("mouse_left", "terrain islands")
        press("down")
        press("right")
        press("enter")
        app.step()
        assert world.events(ResetScenes)[0].arguments == {"blue": "easy", "red": "hard", "terrain": "islands"}
