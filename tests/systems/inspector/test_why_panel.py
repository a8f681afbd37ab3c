import pytest

from rabble.components import BrainFSM, Position
from rabble.engine import App
from rabble.engine.input import Bindings, StickAction
from rabble.systems.decision import State, StateMachine, Transition, add_brains
from rabble.systems.inspector import keep_history, why_ledger

pytestmark = pytest.mark.gl


def test_the_past_is_filled_in_and_a_line_leads_to_its_tick(inspect, monkeypatch):
    monkeypatch.setattr(why_ledger, "SLICE", 1000)  # or a busy machine would need more frames
    with App(tick_rate=10) as app:
        day = State("day##1 %s", transitions=Transition("night", after=4))
        add_brains(app, StateMachine("sky", day, State("night", transitions=Transition(day.name, after=3))))
        unit = app.world.spawn(Position(1, 1), BrainFSM("sky"))
        app.add_plugins(keep_history)
        app.step(120)
        checksum, driver = app.checksum(), inspect(app)
        driver.show("Why")
        assert "Click a unit" in driver.text
        driver.inspection.select(unit)
        driver.frame(8)
        assert "because 3 s had passed in night" in driver.text and "started in" not in driver.text
        driver.click("Look further back")
        driver.frame(4)
        assert "started in day" in driver.text
        assert (app.world.tick, app.checksum()) == (120, checksum)

        driver.click("70")
        driver.frame(8)
        assert app.world.tick == 70
        driver.click("Why not")
        assert "because it has been in night for 2.9 of 3 s" in driver.text
        driver.click("Decisions")
        driver.click("110")  # what is still to come stays in the list
        driver.frame(4)
        assert app.world.tick == 110


def test_filling_in_the_past_does_not_overrule_a_bot(inspect):
    with App() as app:
        add_brains(app, StateMachine("m", State("a")))
        app.add_plugins(Bindings(move := StickAction("move")))
        unit = app.world.spawn(BrainFSM("m"))
        app.add_plugins(keep_history)
        move.set(app.world, (1, 0))
        app.step(20)
        checksum, driver = app.checksum(), inspect(app)
        driver.inspection.select(unit)
        driver.show("Why")
        driver.frame(4)
        assert "started in a" in driver.text and app.checksum() == checksum
