import subprocess
import sys

import pytest

from rabble.components import Health, Position, Sight, Weapon
from rabble.engine import App, load_replay
from rabble.systems import default_plugins
from rabble.systems.rules import add_rules, blackboard_key, rules_text, spawn
from tests.engine.graphics.test_window import Game, xdotool

RULES = """\
blackboard: {naps: 0, purrs: 0}
archetypes:
  cat:
    stats: {sight: 5}
    components: {Position: [5, 5], Health: 9, Sight: $sight, Weapon: , Steering: , Sprite: circle}
    brain: cat
trees:
  cat:
    selector:
      - add: {naps: 1}  # always succeeds
      # So this is never reached.
      - add: {purrs: 1}
"""
NAPS, PURRS = RULES.splitlines(True)[9], "".join(RULES.splitlines(True)[10:])


class Marked:
    pass


def build(path):
    app = App()
    app.add_plugins(*default_plugins())
    add_rules(app, path)
    spawn(app.world, "cat")
    return app


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules.yaml").write_text(RULES)
    return tmp_path / "rules.yaml"


@pytest.fixture
def app(rules):
    with build(rules) as app:
        app.step()
        yield app


def opened(inspect, app, title):
    driver = inspect(app, size=(800, 900))
    driver.inspection.select(1)
    driver.show(title)
    return driver


@pytest.mark.gl
def test_a_paused_game_shows_an_edit_of_a_component_at_once(inspect, app):
    world = app.world
    other = world.spawn(Position(9, 9), Health(), Marked())
    driver = opened(inspect, app, "Components")
    driver.click("Marked")
    assert (world.has(1, Marked), world.tick) == (True, 2)
    driver.fill("##find field", "sight.angle")
    driver.fill("##Sight.angle", "400")
    assert "expected degrees, at least 0, at most 360" in driver.text and world.tick == 2
    driver.fill("##Sight.angle", "90")
    assert (world.get(1, Sight).angle, world.tick) == (pytest.approx(1.5707963), 3)
    driver.fill("##find field", "weapon.target")
    driver.fill("##Weapon.target", str(other))
    assert world.get(1, Weapon).target == other
    driver.click("##go to Weapon.target")
    assert driver.inspection.selected == other


@pytest.mark.gl
def test_a_node_is_added_tuned_and_taken_back(inspect, app, rules):
    driver = opened(inspect, app, "Edit")
    driver.click("add({purrs: 1})")
    driver.click("##Add")
    driver.type("wai")
    driver.frame()
    driver.click("wait")
    driver.click("Add it")
    driver.frame(2)  # the outline grows by a row
    assert rules.read_text() == RULES + "      - wait: 1\n"
    driver.fill("##up_to", "0.5")
    assert "Nothing was changed. Wait: up_to is 0.5, which is less" in driver.text
    driver.fill("##up_to", "2")
    assert (
        rules.read_text()
        == rules_text(app.world)["rules.yaml"]
        == RULES + "      - wait: 1\n        up_to: 2\n"
    )
    driver.click("##Undo")
    driver.click("##Remove")
    assert (rules.read_text(), app.world.tick) == (RULES, 5)


@pytest.mark.gl
def test_the_form_that_adds_a_node_holds_still_and_is_worked_by_keys(inspect, app, rules):
    driver = opened(inspect, app, "Edit")
    driver.click("add({purrs: 1})")
    driver.click("##Add")
    driver.type("flee")
    driver.frame(2)
    button = driver.find("Add it").box
    driver.click("flee")  # its note takes two lines
    assert driver.find("Add it").box == button
    driver.press("escape")
    assert "Add it" not in driver.text and rules.read_text() == RULES
    driver.click("##Add")
    driver.type("wai")
    driver.press("enter")
    assert rules.read_text() == RULES
    driver.press("enter")
    assert rules.read_text() == RULES + "      - wait: 1\n"


@pytest.mark.gl
def test_an_edit_in_the_past_begins_a_new_future(inspect, app):
    driver = opened(inspect, app, "Components")
    app.step(9)
    driver.inspection.go_to(4)
    driver.frame(3)
    driver.fill("##find field", "health.current")
    driver.fill("##Health.current", "2")
    timeline = driver.inspection.timeline
    assert (app.world.get(1, Health).current, timeline.tick, timeline.latest) == (2, 5, 5)
    edited = app.checksum()
    timeline.seek(1)
    timeline.seek(5)
    assert (app.checksum(), timeline.drift) == (edited, "")


@pytest.mark.gl
def test_editing_is_off_in_a_replay(inspect, app, rules, tmp_path):
    with app.record_replay(tmp_path / "a.replay"):
        app.step(3)
    with load_replay(tmp_path / "a.replay").play(app):
        driver = opened(inspect, app, "Components")
        assert "Editing is off" in driver.text and "input_text_with_hint" not in [
            each.kind for each in driver.widgets if "Health" in each.label
        ]
        assert "Take over makes it a live game" in driver.text and "An edit" not in driver.text
        driver.show("Edit")
        driver.click("add({purrs: 1})")
        driver.click("##Remove")
        assert "Editing is off" in driver.text and (rules.read_text(), app.world.tick) == (RULES, 1)


GAME = """
import json, sys
from imgui_bundle import imgui
from rabble.engine import App
from rabble.engine.graphics.inspector_key import InspectorKey
from rabble.systems import default_plugins
from rabble.systems.rules import add_rules, blackboard_key, spawn

app, state = App(), {"open": False, "at": {}}
app.add_plugins(*default_plugins())
add_rules(app, "rules.yaml")
world, read = app.world, InspectorKey.read
spawn(world, "cat")

def noting(call):
    def noted(label, *arguments):
        result = call(label, *arguments)
        name = label.partition("###")[0].rpartition("##")[2]
        state["at"][name] = [round(each) + 8 for each in imgui.get_item_rect_min()]
        return result
    return noted

def report(key, window):
    if key.inspector and key.inspector.is_open and not state["open"]:
        state["open"] = True
        key.inspector.inspection.show_panel("Edit")
    state["purrs"] = float(world.gather(blackboard_key(world, "purrs"), [1])[0])
    print(json.dumps({**state, "tick": world.tick}), flush=True)
    if state["purrs"] > 3:
        sys.exit()
    return read(key, window)

imgui.button, imgui.tree_node_ex, InspectorKey.read = noting(imgui.button), noting(imgui.tree_node_ex), report
with app.record_replay("game.replay"):
    app.run(title="under test", size=(960, 540))
"""


def test_a_tree_is_edited_in_a_real_window(xvfb, rules, tmp_path):
    def click(name):
        seen = game.until(lambda state: name in state["at"])
        x, y = game.until(lambda state: state["tick"] > seen["tick"] + 3)["at"][name]
        xdotool("mousemove", x + 30 * (name != "Up"), y, "click", 1)

    with subprocess.Popen(
        [sys.executable, "-P", "-c", GAME], stdout=subprocess.PIPE, text=True, cwd=tmp_path
    ) as process:
        game = Game(process)
        try:
            game.show()
            xdotool("key", "F12")
            click("add({purrs: 1})")
            assert game.until(lambda state: "Up" in state["at"])["purrs"] == 0
            click("Up")
            assert process.wait(30) == 0
        finally:
            process.kill()
            game.reader.join()
    assert rules.read_text() == RULES.replace(NAPS + PURRS, PURRS + NAPS)
    rules.write_text(RULES)  # the replay holds the edit
    with build(rules) as app:
        load_replay(tmp_path / "game.replay").verify(app)
        assert app.world.gather(blackboard_key(app.world, "purrs"), [1]) > 3
