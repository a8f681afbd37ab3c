import pytest

from rabble.engine import App
from rabble.engine.graphics import Controls
from rabble.engine.input import Bindings, StickAction
from rabble.systems.inspector import Inspection, keep_history

MOVE = StickAction("move")


@pytest.fixture
def app():
    with App() as app:
        app.add_plugins(Bindings(MOVE), keep_history)
        yield app


def play(app, controls, ticks):
    for _ in range(ticks):
        for read in app.controls:
            read(app.world, controls)
        app.step()
        controls.next_frame()


@pytest.mark.parametrize("back_by", ["seeking", "playing"])
def test_a_visit_to_the_past_does_not_overrule_a_bot(app, back_by):
    controls, timeline = Controls((100, 100)), Inspection(app).timeline
    MOVE.set(app.world, (1, 0))
    play(app, controls, 40)
    timeline.seek(10)
    if back_by == "seeking":
        timeline.seek(40)
    play(app, controls, 45 - app.world.tick)
    assert MOVE.value(app.world) == (1, 0)


@pytest.mark.parametrize("takes_over", [False, True])
def test_a_key_that_is_let_go_in_the_past_is_up_when_the_game_is_live(app, takes_over):
    controls, timeline = Controls((100, 100)), Inspection(app).timeline
    controls.press("d")
    play(app, controls, 40)
    timeline.seek(10)
    controls.release("d")
    play(app, controls, 5)
    assert MOVE.value(app.world) == (1, 0)
    if takes_over:
        timeline.take_over()
    play(app, controls, 2 if takes_over else 27)
    assert MOVE.value(app.world) == (0, 0)
