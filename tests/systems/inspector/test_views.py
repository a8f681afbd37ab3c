import importlib

import numpy as np
import pytest

from rabble.components import BrainFSM, BTree, Faction, Health, Position, Sight, Steering, Wander
from rabble.engine import App, Grid, InvalidValueError
from rabble.systems import default_plugins
from rabble.systems.choices import Ask, DecisionTree
from rabble.systems.cover import cover_plugin
from rabble.systems.decision import (
    BehaviourTree,
    Condition,
    Selector,
    State,
    StateMachine,
    Transition,
    Wait,
    add_brains,
)
from rabble.systems.inspector.panels import brain_drawing
from rabble.systems.inspector.panels.brain import GraphView
from rabble.systems.inspector.time_breakpoints import Breakpoints
from rabble.systems.navigation import Movement, MoveTo, WaypointGraph, add_movements
from rabble.systems.navigation.mesh import NavMesh
from rabble.systems.rendering import draw_directions

pytestmark = pytest.mark.gl
OVERLAYS = ("Sight", "Paths", "Flow field", "Navmesh", "Cover", "Terrain", "Selected unit")
PANELS = ("Brain", "Mind", "Entities", "States", "Systems", "Director")


def hurt(world, units):
    return units[Health.current] < 50


def yard():
    costs = np.ones((20, 30))
    costs[4:16, 15] = np.inf
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    app.require(cover_plugin)
    mood = DecisionTree("mood", Ask(Health.current, below=50, yes="glum", no="merry"))
    tree = Selector(
        Condition(hurt), mood.switch({"glum": Wait(9), "merry": Wait(9, name="stand")}), reactive=True
    )
    watch = State("100% ##watch", tree=tree, transitions=Transition("rest", when=hurt))
    add_brains(app, StateMachine("guard", State("duty", watch), State("rest", tree=Wait(9, name="sleep"))))
    square = [[(1, 1), (12, 1), (12, 12), (1, 12)]]
    rails = WaypointGraph([(2, 18), (25, 18)], [(0, 1)])
    add_movements(
        app, Movement("foot", follows=NavMesh.from_polygons(square)), Movement("tram", follows=rails)
    )
    for y, side in ((9, "red"), (11, "blue"), (13, "blue")):
        app.world.spawn(Position(5, y), Steering(), Sight(), Faction(side), Health(), BrainFSM("guard"))
    app.world.add(3, Wander())
    app.world.get(2, Steering).movement = "foot"
    app.send(MoveTo([1, 2], (25, 10)))
    app.step(3)
    return app


def run(driver, ticks):
    for _ in range(ticks):
        driver.app.step()
        driver.frame()


def box_of(driver, label):
    view = driver.inspection.keep(GraphView)
    return next((box for box in view.graph.boxes if box.shape.label == label), None)


def pixel_of(driver, label, x=3.0, y=10.0):
    view, box = driver.inspection.keep(GraphView), box_of(driver, label)
    return round(view.origin[0] + (box.x + x) * view.zoom), round(view.origin[1] + (box.y + y) * view.zoom)


def test_the_graph_lights_what_runs_and_folds_pans_zooms_and_sets_breakpoints(inspect):
    driver = inspect(yard())
    driver.inspector.desk.panel_shown["Why"] = False
    run(driver, 2)
    driver.inspection.select(1)  # after its last think, so that statuses must come from the past
    driver.show("Brain")
    driver.frame(3)
    view = driver.inspection.keep(GraphView)
    leaf = next(box.shape.label for box in view.graph.boxes if box.shape.label.startswith("merry"))
    assert driver.screenshot().getpixel(pixel_of(driver, leaf))[:3] == tuple(
        brain_drawing.RUNNING.to_bytes(4)[:3]
    )
    driver.point(pixel_of(driver, "hurt"))
    driver.frame()
    assert "It failed at tick" in driver.text

    shown = len(view.graph.boxes)
    driver.click(pixel_of(driver, "rest"))
    assert len(view.graph.boxes) == shown + 1
    start = pixel_of(driver, "rest", x=20)
    driver.drag(start, (start[0] + 30, start[1] + 12))
    assert pixel_of(driver, "rest", x=20) == (start[0] + 30, start[1] + 12)
    assert len(view.graph.boxes) == shown + 1
    zoom, driver.controls.scroll = view.zoom, 2
    driver.frame(2)
    assert view.zoom > zoom
    assert pixel_of(driver, "rest", x=20) == pytest.approx((start[0] + 30, start[1] + 12), abs=1)
    driver.click("Fit")
    assert pixel_of(driver, "rest", x=20) == start

    driver.click(start, button="mouse_right")
    driver.click("Break when any unit enters it")
    assert list(map(str, driver.inspection.keep(Breakpoints).points)) == ["any unit enters rest"]


def test_a_count_lists_its_units_and_a_row_selects_one_whose_mind_is_shown(inspect):
    app = yard()
    app.world.get(2, Health).current = 10
    app.step(2)
    driver = inspect(app)
    driver.show("States")
    driver.click("100% ##watch##1")
    driver.frame(3)
    assert "2 of 3" in driver.text
    driver.fill("##search", "state:duty faction:blue")
    driver.click(next(each.label for each in driver.widgets if each.label.endswith("###3")))
    assert driver.inspection.selected == 3
    driver.show("Mind")
    run(driver, 2)
    assert all(words in driver.text for words in ("picked merry", "entity 1,", "Wander", "avoidance"))
    driver.fill("##search", "Helth.current < 3")
    assert "Health.current" in driver.text


def test_a_faction_is_never_listed_as_if_it_were_a_state(inspect):
    app = App()
    add_brains(app, BehaviourTree("idler", Condition(hurt)))
    app.world.spawn(Position(), Health(), Faction("asleep"), BTree("idler"))
    app.world.spawn(Position(), Faction("dead"))
    app.step(2)
    lines = set(inspect(app).text.splitlines())
    assert {"no action", "faction dead"} <= lines and not {"asleep", "dead"} & lines


def test_the_help_of_the_search_gives_way_to_its_answer(inspect):
    driver = inspect(App())
    driver.click("##search")
    driver.frame(20)
    assert "Every word must hold" in driver.text
    driver.type("stat:chase")
    driver.frame(2)
    assert "Every word must hold" not in driver.text and "'state'" in driver.text


def test_a_window_that_shrinks_keeps_room_for_the_game_and_for_every_button(inspect):
    driver = inspect(App(), size=(1280, 720))
    driver.show("Components")
    driver.press("period")
    driver.press("comma")
    driver.controls.size = (800, 500)
    driver.frame(5)
    left, _, right, _ = driver.inspector.router.screen.view
    assert right - left > 250 and "edit its components" in driver.text
    assert all(driver.find(each).box[2] <= right for each in ("##take over", "Keep while closed"))


def test_systems_are_timed_only_while_their_panel_is_seen(inspect):
    driver = inspect(yard())
    runs = [entry.run for entry in driver.app._systems()]
    for leave in (lambda: driver.show("States"), lambda: driver.press("f12")):
        driver.show("Systems")
        run(driver, 2)
        assert "steer" in driver.text and "ms a tick" in driver.text
        leave()
        assert [entry.run for entry in driver.app._systems()] == runs


def test_each_overlay_draws_in_the_world_and_no_view_changes_the_game(inspect, monkeypatch):
    monkeypatch.setattr("rabble.systems.inspector.overlays.everyone.note", lambda *_: None)
    monkeypatch.setattr("rabble.systems.inspector.overlays.terrain.note", lambda *_: None)
    driver, unwatched = inspect(yard(), size=(900, 500)), yard()
    driver.inspection.select(1)
    driver.overlay("Selected unit", on=False)
    left, top, right, bottom = driver.inspector.router.screen.view
    bare = np.asarray(driver.screenshot())[top:bottom, left:right]
    for name in OVERLAYS:
        driver.overlay(name)
        assert (np.asarray(driver.screenshot())[top:bottom, left:right] != bare).any(2).sum() > 100, name
        driver.overlay(name, on=False)
    driver.inspector.desk.overlay_shown |= dict.fromkeys(OVERLAYS, True)
    for number, title in enumerate(PANELS):
        driver.inspection.select(number % 3 + 1)
        driver.show(title)
        run(driver, 1)
        unwatched.step()
        assert driver.app.checksum() == unwatched.checksum()


def test_in_a_bare_game_each_view_says_why_it_is_empty(inspect, monkeypatch):
    notes = set()
    monkeypatch.setattr("rabble.systems.inspector.overlays.everyone.note", lambda *given: notes.add(given[2]))
    app = App()
    driver = inspect(app, size=(900, 500))
    driver.inspection.select(app.world.spawn(Position()))
    driver.inspector.desk.overlay_shown |= dict.fromkeys(OVERLAYS, True)
    reasons = (
        "has no state machine",
        "has no blackboard",
        "1 of 1",
        "No unit has",
        "Play or step",
        "has no pacing",
    )
    for title, reason in zip(PANELS, reasons, strict=True):
        driver.show(title)
        assert reason in driver.text
    assert len(notes) == 5
    assert "Flow field: this game has no grid" in notes


@pytest.mark.parametrize(("demo", "words"), [("zombies", "intensity"), ("keycard", "points left")])
def test_the_demos_directors_are_shown(inspect, demo, words):
    app = importlib.import_module(f"rabble.demos.{demo}").GAME.build(seed=1)
    app.step(70)
    app.draws.clear()
    app._draw_orders.clear()
    driver, before = inspect(app, size=(900, 500)), app.checksum()
    driver.show("Director")
    assert words in driver.text
    assert app.checksum() == before


def test_directions_must_be_a_field_of_vectors():
    app = App()
    app.add_draw(lambda world, canvas: draw_directions(canvas, np.zeros((4, 4))))
    with pytest.raises(InvalidValueError, match=r"height x width x 2 vectors, got the shape \(4, 4\)"):
        app.screenshot(size=(32, 32))


def test_a_commanders_effort_wishes_and_log_are_shown(inspect):
    from tests.systems.strategy.colony import Colony

    with Colony() as colony:
        colony.run(3)
        driver, before = inspect(colony.app, size=(900, 600)), colony.app.checksum()
        driver.show("Commanders")
        driver.click("Outlook")
        assert "staffing" in driver.text and f"{colony.commander.effort['army']:.0%}" in driver.text
        driver.click("Outlook")
        assert "Builds yard: grunt needs it" in driver.text
        assert colony.app.checksum() == before
