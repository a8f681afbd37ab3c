import json
import os
import runpy

import pytest

from rabble.cli.explain import ExplainFlags
from rabble.cli.explainer import explain, in_words
from rabble.cli.scene_replays import ScenesRecorder
from rabble.components import BrainFSM
from rabble.demos import rts
from rabble.engine import RabbleError, Scenes
from rabble.systems.explain import Trace

GAME = """
from rabble.cli import launch
from rabble.components import BrainFSM, Position
from rabble.engine import App, ReplaceScene
from rabble.systems.decision import State, StateMachine, Transition, add_brains

def fate(world, dt):
    if world.tick == 5:
        world.spawn(BrainFSM("lamp"), Position(1, 2))
    if world.tick == 20:
        world.despawn(2)

def build(seed=0, seconds=1):
    app = App(seed=seed, tick_rate=10)
    off = State("off", transitions=Transition("on\\x1b", after=seconds))
    add_brains(app, StateMachine("lamp", off, State("on\\x1b")))
    app.add_system(fate)
    app.world.spawn(Position())
    return app

def title(seed):
    app = App(seed=seed)
    app.add_system(lambda world, dt: world.tick == 2 and world.emit(ReplaceScene("build", seconds=0.5)))
    return app

SCENES = title, build
if __name__ == "__main__":
    launch(*SCENES)
"""


@pytest.fixture
def ask(tmp_path):
    (script := tmp_path / f"lamps_{tmp_path.name}.py").write_text(GAME)
    with runpy.run_path(str(script))["build"]() as app, app.record_replay(tmp_path / "a.replay"):
        app.step(30)
    return lambda **flags: explain(ExplainFlags(tmp_path / "a.replay", game=f"{script}:build", **flags))


def test_a_life_in_words(ask):
    assert in_words(ask(entity=2, tick=14)).splitlines() == [
        "Entity 2 at tick 14: machine lamp, at 1,2",
        "",
        "tick 5: born at 1,2 with the machine lamp, because the system fate spawned it",
        "tick 6: started in off",
        "",
        "Now: off",
        "  not off -> on\\x1b, because it has been in off for 0.8 of 1 s",
    ]
    assert [each["what"] for each in ask(entity=2, last=2)["decisions"]] == ["off -> on\x1b", "despawned"]
    assert [(each["entity"], each["doing"]) for each in ask(tick=9)["units"]] == [(2, ["off"])]
    assert in_words(ask()) == "No entity has a brain at tick 29."


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"entity": 2, "tick": 3}, "Entity 2 is not born yet at tick 3. It is born in tick 5."),
        ({"entity": 2, "tick": 25}, "Entity 2 is gone at tick 25. In tick 20 it despawned.* Try --tick 20."),
        ({"entity": 1}, "Entity 1 has no brain"),
        ({"entity": 9}, "There is no entity 9 in this replay. Leave out --entity"),
        ({"entity": 2, "tick": 31}, "holds ticks 0 to 30"),
        ({"tick": -1}, "holds ticks 0 to 30"),
        ({"scene": "play"}, "--scene is for a game of scenes"),
    ],
)
def test_what_cannot_be_explained(ask, flags, message):
    with pytest.raises(RabbleError, match=message):
        ask(**flags)


def test_a_game_of_scenes(tmp_path):

    (script := tmp_path / "lamp_scenes.py").write_text(GAME)
    with Scenes(*runpy.run_path(str(script))["SCENES"]) as scenes:
        recorder = ScenesRecorder(
            scenes, path := tmp_path / "s.replay", {"scene": "title", "seed": 0, "plugins": []}
        )
        scenes.step(20)
        recorder.close()
    result = explain(ExplainFlags(path, entity=2, game=f"{script}:SCENES"))
    assert (result["scene"], result["scenes"]) == ("build", ["title", "build"])
    assert result["decisions"][-1]["text"].startswith("tick 11: off -> on")  # by the scene's own argument
    with pytest.raises(RabbleError, match=r"--game main\.py:SCENES"):
        explain(ExplainFlags(path))
    with pytest.raises(RabbleError, match="Did you mean 'title'"):
        explain(ExplainFlags(path, scene="titel"))


def test_a_demos_replay_with_no_window_no_gl_and_no_extra(rabble):
    setup = {"demo": "rts", "flags": {"seed": 1, "units": 40}, "bot": True}
    with (
        rts.build(seed=1, bot=True, units=40) as app,
        app.record_replay(rabble.folder / "b.replay", setup=setup),
    ):
        live = Trace(app, unit := app.world.query(BrainFSM).ids.item(0))
        app.step(60)
    for name in ("moderngl", "pyglet", "imgui_bundle"):
        (rabble.folder / f"{name}.py").write_text("raise ImportError('not to be used')")
    paths = os.pathsep.join([str(rabble.folder), os.environ.get("PYTHONPATH", "")])
    done = rabble(
        "explain",
        "b.replay",
        "--entity",
        unit,
        "--tick",
        59,
        "--json",
        env={"PYTHONPATH": paths, "DISPLAY": None},
    )
    assert done.returncode == 0, done.stderr
    assert (
        [each["text"] for each in json.loads(done.stdout)["decisions"]] == [*map(str, live.decisions)] != []
    )
