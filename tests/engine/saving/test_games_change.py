"""A save from one version of a game, loaded by the next. Each version is a module, run from its text."""

import sys
import types

import pytest

from rabble.components import Animator, BrainFSM, BTree, Legs, Status
from rabble.engine import App, InvalidValueError, NotFoundError, Phase, RabbleError
from rabble.systems.animation import Clip, Rig, add_rigs
from rabble.systems.decision import Action, BehaviourTree, Sequence, State, StateMachine, add_brains

PRELUDE = """
import enum
from dataclasses import dataclass, field
from rabble.engine import *
app = App()
world = app.world
"""


@pytest.fixture
def upgrade(path, monkeypatch):
    def run(name, text):
        module = types.ModuleType(name)
        monkeypatch.setitem(sys.modules, name, module)
        exec(PRELUDE + text, vars(module))
        return module

    def upgrade(old, new, renames=None, moved_to="a_game"):
        before = run("a_game", old)
        before.app.save(path)
        before.app.close()
        # In a new process the old classes would not be there to find.
        for each in vars(before).values():
            if isinstance(each, type) and each.__module__ == "a_game":
                each.__name__ = each._stored_name = "gone"
        after = run(moved_to, new)
        for step in renames if isinstance(renames, list) else [renames or {}]:
            after.app.add_renames(step)
        checksum = after.app.checksum()
        try:
            after.app.load(path)
        except RabbleError:
            assert after.app.checksum() == checksum
            raise
        finally:
            made.append(after)
        return after

    made = []
    yield upgrade
    for module in made:
        for each in vars(module).values():
            if isinstance(each, type) and each.__module__ == module.__name__:
                each.__name__ = each._stored_name = "gone"


def columnar(name, **fields):
    lines = [
        f"    {key}: Column[{type(value).__name__}] = column({value!r})" for key, value in fields.items()
    ]
    return "\n".join([f"class {name}(Component):", *lines, ""])


def plain(name, **fields):
    lines = [f"    {key}: {type(value).__name__} = {value!r}" for key, value in fields.items()]
    return "\n".join(["@dataclass", f"class {name}:", *lines, ""])


ROLES = {
    "column component": (columnar, "world.spawn({})", "world.get(1, {})"),
    "plain component": (plain, "world.spawn({})", "world.get(1, {})"),
    "resource": (plain, "app.add_resource({})", "world.resource({})"),
    "event": (plain, "world.emit({})", "world.events({})[0]"),
    "event in arrays": (
        plain,
        "e = {}; world.emit_many(type(e), **{{k: [v] for k, v in vars(e).items()}})",
        "world.events({})[0]",
    ),
    "command": (plain, "c = {}; app.add_command(type(c), print); app.send(c)", "world._commands[0]"),
}
SET_UP = {"resource": "app.add_resource({}())", "command": "app.add_command({}, print)"}


@pytest.fixture(params=ROLES)
def change(request, upgrade):
    """Save Lamp(oil=7, lit=True) in one role, and read it back as the class that the game has now."""
    define, make, read = ROLES[request.param]

    def change(name, fields, renames=None, **more):
        old = define("Lamp", oil=0, lit=False) + make.format("Lamp(7, True)")
        new = define(name, **fields) + SET_UP.get(request.param, "").format(name)
        return repr(eval(read.format(name), vars(upgrade(old, new, renames, **more))))

    return change


def test_a_new_field_gets_its_default(change):
    assert change("Lamp", {"wick": "long", "lit": False, "oil": 0}) == "Lamp(wick='long', lit=True, oil=7)"


def test_a_class_may_move_to_another_module(change):
    assert change("Lamp", {"oil": 0, "lit": False}, moved_to="a_game_parts") == "Lamp(oil=7, lit=True)"


@pytest.mark.parametrize("owner", ["Lamp", "Lantern"])
def test_renames_can_be_declared_and_chained(change, owner):
    renames = [{"Lamp": "Light", f"{owner}.oil": "spirit"}, {"Light": "Lantern", "Light.spirit": "fuel"}]
    assert change("Lantern", {"fuel": 0, "lit": False}, renames) == "Lantern(fuel=7, lit=True)"


def test_a_name_can_be_given_up_and_used_again(change):
    assert (
        change("Lamp", {"fuel": 0, "oil": 1, "lit": False}, {"Lamp.oil": "fuel"})
        == "Lamp(fuel=7, oil=1, lit=True)"
    )


def test_a_field_that_would_be_dropped_is_an_error_that_names_it(change):
    with pytest.raises(NotFoundError, match=r"field Lamp\.oil, which this game lacks\. Did you mean 'oils'"):
        change("Lamp", {"oils": 0, "lit": False})


def test_a_field_can_be_let_go(change):
    assert change("Lamp", {"lit": False}, {"Lamp.oil": None}) == "Lamp(lit=True)"


def test_a_class_that_would_be_dropped_is_an_error_that_names_it(change):
    with pytest.raises(NotFoundError, match=r"Lamp, which this game lacks.*add_renames"):
        change("Torch", {"oil": 0, "lit": False})


@pytest.mark.parametrize("role", ROLES)
def test_a_class_can_be_let_go(upgrade, role):
    define, make, _ = ROLES[role]
    game = upgrade(define("Lamp", oil=0) + make.format("Lamp(7)"), "", {"Lamp": None})
    fresh = App()
    fresh.world.spawn_batch(len(game.world.query()))
    assert game.app.checksum() == fresh.checksum()


def test_saves_made_after_a_rename_are_not_renamed(upgrade):
    text = columnar("Lamp", fuel=0, oil=0)
    game = upgrade(
        text + "world.spawn(Lamp(1, 2)); app.add_renames({'Lamp.oil': 'fuel'})", text, {"Lamp.oil": "fuel"}
    )
    assert game.world.get(1, game.Lamp) == game.Lamp(1, 2)


def test_a_name_that_was_let_go_starts_afresh(change):
    assert change("Lamp", {"oil": "whale", "lit": False}, {"Lamp.oil": None}) == "Lamp(oil='whale', lit=True)"


def test_two_names_can_swap(change):
    assert (
        change("Lamp", {"oil": False, "lit": 0}, {"Lamp.oil": "lit", "Lamp.lit": "oil"})
        == "Lamp(oil=True, lit=7)"
    )


def test_a_rename_wins_over_a_class_that_has_the_old_name(upgrade):
    old = columnar("Lamp", oil=0)
    game = upgrade(old + "world.spawn(Lamp(7))", old + columnar("Torch", oil=0), {"Lamp": "Torch"})
    assert (game.world.try_get(1, game.Lamp), game.world.get(1, game.Torch).oil) == (None, 7)
    game = upgrade(old + "world.spawn(Lamp(7))", old, {"Lamp": None})
    assert not game.world.has(1, game.Lamp)


def test_a_deleted_class_is_not_taken_for_the_built_in_of_its_name(upgrade):
    with pytest.raises(NotFoundError, match="component TokenPool, which this game lacks"):
        upgrade(columnar("TokenPool", size=0) + "world.spawn(TokenPool(5))", "")


def test_a_rename_on_a_base_class_reaches_its_subclasses(upgrade):
    def text(field):
        return plain("Light", **{field: 0}) + "@dataclass\nclass Lamp(Light): pass\n"

    game = upgrade(text("oil") + "world.spawn(Lamp(7))", text("fuel"), {"Light.oil": "fuel"})
    assert game.world.get(1, game.Lamp).fuel == 7


def test_flags_go_by_name(upgrade):
    def text(members):
        blade = "class Blade(Component):\n    magic: Column[Magic] = column()\n"
        return f"Magic = enum.IntFlag('Magic', '{members}')\n{blade}"

    old = text("FIRE ICE HOLY") + "world.spawn(Blade(Magic.FIRE | Magic.HOLY), Magic.ICE | 64)"
    game = upgrade(old, text("HOLY FROST FIRE"), {"Magic.ICE": "FROST"})
    assert game.world.get(1, game.Blade).magic == game.Magic.FIRE | game.Magic.HOLY
    assert game.world.get(1, game.Magic) == game.Magic.FROST | 64
    with pytest.raises(NotFoundError, match=r"member Magic\.ICE"):
        upgrade(old, text("FIRE HOLY"))


def test_a_dataclass_field_is_held_to_its_type_only_when_that_has_changed(upgrade):
    old = plain("Lamp", oil=0) + "world.spawn(Lamp(7)); world.spawn(Lamp(None))"
    game = upgrade(old, plain("Lamp", oil=0))
    assert game.world.get(2, game.Lamp).oil is None
    old = plain("Lamp", oil=0) + "world.spawn(Lamp(7))"
    game = upgrade(old, plain("Lamp", oil=0.5))
    assert game.world.get(1, game.Lamp).oil == 7
    with pytest.raises(InvalidValueError, match=r"It has 7 for Lamp\.oil, whose type is now str"):
        upgrade(old, plain("Lamp", oil=""))


def test_a_load_hook_can_read_a_resource_that_the_game_no_longer_has(upgrade):
    new = plain("OldBank", gold=0) + plain("Vault", coins=0) + "vault = app.add_resource(Vault())\n"
    new += "app.add_renames({'Bank': OldBank})\n"
    new += "app.on_load(lambda world: setattr(world.resource(Vault), 'coins', world.resource(OldBank).gold))"
    game = upgrade(plain("Bank", gold=0) + "app.add_resource(Bank(9))", new)
    assert game.vault.coins == 9
    with pytest.raises(NotFoundError):
        game.world.resource(game.OldBank)


def test_a_missing_plugin_is_offered_as_the_cause(upgrade):
    with pytest.raises(NotFoundError, match=r"resource Bank.*build the app with that plugin"):
        upgrade(plain("Bank", gold=0) + "app.add_resource(Bank(9))", "")


def test_actions_that_share_a_function_keep_their_places_when_reordered(path):
    def carry_on(world, units):
        return Status.RUNNING

    def work(world, units):
        pass

    def flee(world, units):
        pass

    def game(*starts):
        app = App()
        add_brains(app, BehaviourTree("t", Sequence(*(Action(carry_on, start=each) for each in starts))))
        return app

    old, new = game(work, flee), game(flee, work)
    old.world.spawn(BTree("t"))
    old.step()
    old.save(path)
    new.load(path)
    new.step()
    assert new.world.get(1, BTree).running == "carry_on/work"


def test_a_new_field_needs_a_default(upgrade):
    with pytest.raises(InvalidValueError, match=r"lacks the field Lamp\.wick, which has no default"):
        upgrade(
            columnar("Lamp", oil=0) + "world.spawn(Lamp())",
            columnar("Lamp", oil=0) + "    wick: Column[int] = column()",
        )


def test_a_column_may_change_its_type_if_the_values_fit(upgrade):
    old = columnar("Lamp", oil=0) + "world.spawn(Lamp(1)); world.spawn(Lamp(300))"
    game = upgrade(old, columnar("Lamp", oil=0.0))
    assert game.world.query(game.Lamp)[game.Lamp.oil].tolist() == [1.0, 300.0]
    with pytest.raises(InvalidValueError, match=r"Lamp\.oil of entity 2: expected .* at most 99, got 300"):
        upgrade(old, columnar("Lamp", oil=0).replace("(0)", "(0, high=99)"))
    with pytest.raises(InvalidValueError, match=r"Lamp\.oil: it is saved as numbers"):
        upgrade(old, columnar("Lamp", oil=""))


def test_a_plain_component_may_become_a_column_one(upgrade):
    game = upgrade(
        plain("Lamp", oil=0, wick="") + "world.spawn(Lamp(7, 'long'))", columnar("Lamp", oil=0, wick="")
    )
    assert game.world.query(game.Lamp)[game.Lamp.wick].tolist() == ["long"]


@pytest.mark.parametrize("define", [plain, columnar])
def test_a_tag_may_gain_fields(upgrade, define):
    game = upgrade("class Lamp: pass\nworld.spawn(Lamp())", define("Lamp", oil=3))
    assert game.world.get(1, game.Lamp).oil == 3


def test_enum_members_go_by_name(upgrade):
    def text(members):
        face = "class Face(Component):\n    mood: Column[Mood] = column()\n"
        return f"Mood = enum.Enum('Mood', '{members}')\n{face}"

    old = text("CALM CROSS") + "world.spawn(Face(Mood.CROSS)); world.spawn(Mood.CROSS)"
    for members, renames, name in (
        ("GLAD CROSS CALM", {}, "CROSS"),
        ("ANGRY CALM", {"Mood.CROSS": "ANGRY"}, "ANGRY"),
    ):
        game = upgrade(old, text(members), renames)
        assert game.world.get(1, game.Face).mood is game.world.get(2, game.Mood) is game.Mood[name]
    with pytest.raises(NotFoundError, match=r"member Mood\.CROSS"):
        upgrade(old, text("ANGRY CALM"))


def test_a_component_brings_what_it_has_come_to_require_but_not_what_was_taken_off(upgrade):
    def text(needs):
        return (
            columnar("Oil", left=3)
            + columnar("Wick", length=2)
            + f"class Lamp(Component, requires={needs}): pass\n"
        )

    game = upgrade(text("(Oil,)") + "world.remove(world.spawn(Lamp()), Oil)", text("(Oil, Wick)"))
    assert (game.world.try_get(1, game.Oil), game.world.get(1, game.Wick).length) == (None, 2)


def test_a_new_resource_starts_as_the_set_up_left_it(upgrade):
    new = (
        plain("Score", points=0)
        + "score = app.add_resource(Score()); score.points = 5; app.step(); score.points = 9"
    )
    assert upgrade("", new).score.points == 5


def test_an_event_outlives_the_name_of_its_sender(upgrade):
    def text(sender):
        return plain("Bell").replace(":\n", ": pass\n") + (
            f"heard = []\ndef {sender}(world, dt):\n    if world.tick == 0: world.emit(Bell())\n"
            f"app.add_system({sender}, phase=Phase.{Phase.COMBAT.name})\n"
            "app.add_system(lambda world, dt: heard.extend(world.events(Bell)))\n"
        )

    game = upgrade(text("ring") + "app.step()", text("toll"))
    game.app.step(3)
    assert game.heard == [game.Bell()]


def test_a_load_hook_can_update_or_refuse_a_save(upgrade):
    old = columnar("Lamp", oil=0) + "world.spawn(Lamp(7))"
    new = columnar("Lamp", oil=0, full=False) + "def hook(world):\n    lamps = world.query(Lamp)\n"
    game = upgrade(old, new + "    lamps[Lamp.full] = lamps[Lamp.oil] > 5\napp.on_load(hook)")
    assert game.world.get(1, game.Lamp).full
    with pytest.raises(InvalidValueError, match=r"Cannot load the save .* Too oily"):
        upgrade(old, new + "    raise InvalidValueError('Too oily')\napp.on_load(hook)\nworld.spawn()")


def test_a_class_is_never_imported_for_a_save(path, tmp_path, monkeypatch, opened):
    (tmp_path / "unwanted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    app = App()
    app.world.spawn(BrainFSM("m"))
    app.save(path)
    file = opened(path)
    file.state["components"]["Trap"] = {
        **file.state["components"].pop("BrainFSM"),
        "class": ["record", "unwanted", "Trap"],
    }
    file.seal()
    with pytest.raises(NotFoundError, match="module unwanted; loading imports nothing"):
        app.load(path)


def brains(
    log, machine="guard", states=("watch", "flee"), tree="scout", actions=("look", "run"), rig="knight"
):
    def noting(text, answer=None):
        return lambda world, units: (log.append(text), answer)[1]

    app = App()
    leaves = [Action(noting(name, name == "look" or Status.RUNNING), name=name) for name in actions]
    add_brains(app, BehaviourTree(tree, Sequence(*leaves)))
    add_brains(
        app,
        StateMachine(
            machine, *(State(name, enter=noting(f"enter {name}"), update=noting(name)) for name in states)
        ),
    )
    add_rigs(app, Rig(rig, {Legs: [Clip("stand", "s")]}))
    return app


@pytest.fixture
def mid_action(path):
    app = brains([])
    app.world.spawn(BrainFSM("guard", "flee"), BTree("scout"), Animator("knight"))
    app.step()
    app.save(path)
    return path


@pytest.mark.parametrize(
    ("now", "renames", "expected"),
    [
        ({"states": ("new", "flee", "watch"), "actions": ("look", "look", "run")}, {}, ["flee", "run"]),
        (
            {"states": ("watch", "bolt"), "actions": ("look", "dash")},
            {"guard.flee": "bolt", "scout.run": "dash"},
            ["bolt", "dash"],
        ),
        (
            {"machine": "m", "tree": "t", "rig": "r"},
            {"guard": "m", "scout": "t", "knight": "r"},
            ["flee", "run"],
        ),
        (
            {"states": ("watch",), "actions": ("look",)},
            {"guard.flee": None, "scout.run": None},
            ["enter watch", "watch", "look"],
        ),
    ],
)
def test_states_and_actions_go_on_by_name(mid_action, now, renames, expected):
    log = []
    app = brains(log, **now)
    app.add_renames(renames)
    app.load(mid_action)
    app.step()
    assert log == expected


@pytest.mark.parametrize(
    ("now", "named"),
    [
        ({"states": ("watch", "flea")}, r"state guard\.flee.*Did you mean 'flea'"),
        ({"actions": ("look",)}, r"action scout\.run"),
        ({"machine": "m"}, "machine guard"),
        ({"tree": "t"}, "tree scout"),
        ({"rig": "r"}, "rig knight"),
    ],
)
def test_a_brain_that_the_game_lacks_is_refused_at_the_load(mid_action, now, named):
    app = brains([], **now)
    with pytest.raises(NotFoundError, match=named):
        app.load(mid_action)
    assert not app.world.query()
