import codecs
import importlib
import os
from pathlib import Path

import pytest

from rabble.components import BTree, Steering
from rabble.engine import App, History, RabbleError, load_replay
from rabble.systems import default_plugins
from rabble.systems.editing import disk
from rabble.systems.editing.changes import template
from rabble.systems.editing.session import Session
from rabble.systems.explain import outlines
from rabble.systems.rules import RulesError, RulesReloaded, add_rules, blackboard_key, rules_text, spawn
from rabble.systems.rules.calls import NODES

RULES = """\
# Cats, и кошки.
blackboard: {naps: 0, purrs: 0}
archetypes:
  pet:
    abstract: true
    stats: {speed: 2, rest: 5}  # of all pets
    components: {Steering: {max_speed: $speed}}
  cat: {extends: pet, brain: cat}
  dog: {extends: pet, brain: dog}

trees:
  cat:
    reactive: true
    selector:
      # First things first.
      - add: {naps: 1}  # always succeeds

      - add: {purrs: 1}
      - wander
      - doze
  doze:
    parameters: {time: 3}
    root: [wait: $time, wait: $rest]

machines:
  dog:
    states:
      sit:
        tree:
          choose: mood
          branches:
            calm: stop
            glad: wander  # round the yard
            tired: doze
        transitions: {to: lie, after: 60}
      lie:

decision_trees:
  mood:
    if: naps > 1  # asked first
    then: tired
    else:
      # Asked second.
      if: purrs > 1
      then: glad  # at last
      else: calm
"""


def build(path, watch=None):
    app = App()
    app.add_plugins(*default_plugins())
    add_rules(app, path, watch=watch)
    return app


class Game:
    def __init__(self, path, archetype="cat", watch=None):
        self.path, self.app = path, build(path, watch)
        self.unit, self.session = spawn(self.app.world, archetype), Session(self.app)
        self.editor = self.session.editor

    def item(self, label):
        self.session.follow(self.unit)
        return next(each for top in self.session.items for each in top.walk() if each.label == label)

    def do(self, verb, label, *arguments, **keywords):
        item = self.item(label)
        self.session.make(lambda changes: getattr(changes, verb)(item, *arguments, **keywords))

    def parameter(self, label, name):
        found = next(each for each in self.item(label).parameters if each.name == name.lstrip("$"))
        return found.stat if name.startswith("$") else found

    def set(self, label, name, typed):
        parameter = self.parameter(label, name)
        self.session.make(lambda changes: changes.set(parameter, typed))

    def key(self, name):
        return self.app.world.gather(blackboard_key(self.app.world, name), [self.unit])[0]

    @property
    def text(self):
        return rules_text(self.app.world)["rules.yaml"]


@pytest.fixture
def start(tmp_path):
    games = []

    def start(archetype="cat", data=None, **options):
        (tmp_path / "rules.yaml").write_bytes(data or RULES.encode())
        games.append(Game(tmp_path / "rules.yaml", archetype, **options))
        return games[-1]

    yield start
    for game in games:
        game.app.close()


NAPS = "      # First things first.\n      - add: {naps: 1}  # always succeeds\n"
PURRS = "      - add: {purrs: 1}\n"
CALM = "            calm: stop\n"
GLAD = "            glad: wander  # round the yard\n"
SECOND = (
    "    else:\n      # Asked second.\n      if: purrs > 1\n      then: glad  # at last\n      else: calm\n"
)
CASES = {
    "an argument": (
        "cat",
        "set",
        "selector(reactive=true)",
        "reactive",
        "false",
        {"ive: true": "ive: false"},
    ),
    "a default": ("cat", "set", "wander", "pace", "0.25", {"- wander": "- wander: {pace: 0.25}"}),
    "back to a default": (
        "cat",
        "set",
        "selector(reactive=true)",
        "reactive",
        "",
        {"    reactive: true\n": ""},
    ),
    "a stat": ("cat", "set", "wait($rest)", "$seconds", "7", {"rest: 5": "rest: 7"}),
    "a subtree's": (
        "cat",
        "set",
        "subtree doze",
        "time",
        "1",
        {"- doze": "- {subtree: doze, with: {time: 1}}"},
    ),
    "in a subtree": ("cat", "add", "wait($time)", "stop", False, {"$time, ": "$time, stop, "}),
    "a last child": (
        "cat",
        "add",
        "selector(reactive=true)",
        "wait: 2",
        True,
        {"- doze\n": "- doze\n      - wait: 2\n"},
    ),
    "a removal": ("cat", "remove", "add({naps: 1})", {NAPS: ""}),
    "a move": ("cat", "move", "add({naps: 1})", 1, {f"{NAPS}\n{PURRS}": f"{PURRS}\n{NAPS}"}),
    "a wrapper": ("cat", "wrap", "wander", "timeout", {"- wander": "- {timeout: wander, seconds: 3}"}),
    "an unwrapping": ("cat", "lift", "wait($rest)", {"[wait: $time, wait: $rest]": "{wait: $rest}"}),
    "a transition's": ("dog", "set", "to lie, after 60", "when", "naps > 2", {"60}": "60, when: naps > 2}"}),
    "a state's tree": ("dog", "add", "lie", "stop", True, {"lie:\n": "lie: {tree: stop}\n"}),
    "in a state": ("dog", "add", "stop", "doze", False, {"calm: stop": "calm: [stop, doze]"}),
    "a question": (
        *("dog", "ask", "calm", "naps < 0", "odd"),
        {
            "else: calm": "else: {if: naps < 0, then: odd, else: calm}",
            "d: doze\n": "d: doze\n            odd: {wait: 1}\n",
        },
    ),
    "an option's name": ("dog", "set", "glad", "option", "wild", {"glad": "wild"}),
    "a branch's removal": ("dog", "remove", "glad", {SECOND: "    else: calm\n", GLAD: ""}),
    "the other branch's": ("dog", "remove", "calm", {SECOND: "    # at last\n    else: glad\n", CALM: ""}),
    "a swap": (
        *("dog", "swap_branches", "if purrs > 1"),
        {"then: glad  # at last\n      else: calm": "then: calm\n      else: glad  # at last"},
    ),
    "the order of questions": (
        *("dog", "move", "if purrs > 1", -1),
        {
            "    if: naps > 1  # asked first\n    then: tired\n" + SECOND: "    # Asked second.\n"
            "    if: purrs > 1\n    then: glad  # at last\n    else:\n"
            "      if: naps > 1  # asked first\n      then: tired\n      else: calm\n"
        },
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_an_edit_reaches_the_game_and_the_file_and_is_undone(start, case):
    archetype, verb, label, *arguments, replaced = CASES[case]
    game, wanted = start(archetype), RULES
    for old, new in replaced.items():
        assert old in wanted
        wanted = wanted.replace(old, new)
    if verb == "set":
        game.set(label, *arguments)
    elif verb == "add":
        game.do(verb, label, arguments[0], inside=arguments[1])
    else:
        game.do(verb, label, *arguments)
    game.app.step()
    assert game.path.read_text(encoding="utf-8") == game.text == wanted
    assert len(game.app.world.events(RulesReloaded)) == 1 and game.editor.unsaved() == {}
    game.editor.undo()
    assert game.path.read_text(encoding="utf-8") == game.text == RULES
    game.editor.redo()
    assert game.path.read_text(encoding="utf-8") == wanted


def test_units_follow_an_edit_which_reloads_once_and_is_replayed(start, tmp_path):
    game, reloads = start(watch=True), []
    game.app.after_tick(lambda app: reloads.extend(app.world.events(RulesReloaded)))
    with game.app.record_replay(tmp_path / "a.replay"):
        game.app.step(3)
        game.do("move", "add({purrs: 1})", -1)
        assert game.session.selected.label == "add({purrs: 1})"
        game.set("Stats of cat", "speed", "6")
        os.utime(game.path, (1.5, 1.5))  # the watcher need not wait for it to settle
        game.app.step(4)
    assert (game.key("naps"), game.key("purrs"), len(reloads)) == (3, 4, 2)
    assert game.app.world.get(game.unit, Steering).max_speed == 6
    with build(game.path) as app:
        replay = load_replay(tmp_path / "a.replay")
        replay.verify(app)
        with replay.play(game.app), pytest.raises(RabbleError, match="Editing is off"):
            game.set("Stats of cat", "speed", "1")
    assert "speed: 6" in game.path.read_text(encoding="utf-8")


def test_an_edit_with_problems_changes_nothing(start):
    game = start()
    before = game.app.checksum()
    with pytest.raises(RulesError, match="Did you mean 'wander'"):
        game.do("add", "wander", "wandr", inside=False)
    with pytest.raises(RulesError, match="speed: expected a number from 0 to 1000"):
        game.set("Stats of cat", "speed", "-1")
    with pytest.raises(RabbleError, match="not YAML"):
        game.set("wander", "pace", "[1")
    assert (game.app.checksum(), game.path.read_bytes(), game.editor.done) == (before, RULES.encode(), [])


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF16_BE + text.replace("\n", "\r").encode("utf-16-be"),
        lambda text: text.rstrip().encode("utf-16-le"),
        lambda text: text.replace("\n", "\r\n", 9).encode() + b"\x1a",
    ],
    ids=["BOM and CRLF", "UTF-16 and CR", "unmarked UTF-16", "mixed line ends"],
)
def test_a_file_stays_as_its_editor_saved_it(start, encode):
    game = start(data=encode(RULES))
    game.set("Stats of cat", "rest", "6")
    game.do("add", "wander", "stop", inside=False)
    wanted = RULES.replace("rest: 5", "rest: 6").replace("- wander\n", "- wander\n      - stop\n")
    assert game.path.read_bytes() == encode(wanted)
    game.editor.undo()
    game.editor.undo()
    assert game.path.read_bytes() == encode(RULES)


def test_a_file_that_changed_meanwhile_is_not_written_over(start):
    game = start()
    game.path.write_text(theirs := RULES.replace("speed: 2", "speed: 3"), encoding="utf-8")
    game.set("Stats of cat", "rest", "6")
    assert "rest: 6" in game.text and game.path.read_text(encoding="utf-8") == theirs
    assert "not written over" in game.editor.unsaved()["rules.yaml"]
    game.editor.load("rules.yaml")
    assert (game.text, game.editor.unsaved()) == (theirs, {})
    game.editor.undo()
    assert "rest: 6" in game.text and game.path.read_text(encoding="utf-8") == theirs


def test_a_rewind_takes_an_edit_out_of_the_game_and_leaves_it_in_the_file(start):
    game = start()
    history = History(game.app)
    game.set("Stats of cat", "rest", "6")
    game.app.step(2)
    history.rewind_to(0)
    assert game.text == RULES and "differs" in game.editor.unsaved()["rules.yaml"]
    game.editor.undo()
    assert game.path.read_bytes() == RULES.encode()


def test_a_read_only_file_takes_the_edit_in_the_game(start, tmp_path):
    game = start(watch=True)
    game.path.chmod(0o444)
    game.set("Stats of cat", "speed", "6")
    game.app.step(2)
    assert game.app.world.get(game.unit, Steering).max_speed == 6
    assert game.path.read_bytes() == RULES.encode() and "is read-only" in game.editor.unsaved()["rules.yaml"]
    for name in ("rules-edited.yaml", "rules-edited-2.yaml"):
        assert name in game.editor.save_copy("rules.yaml", tmp_path)
        assert (tmp_path / name).read_text(encoding="utf-8") == RULES.replace("speed: 2", "speed: 6")


def test_a_write_that_fails_leaves_the_file_whole(start, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    game = start()
    monkeypatch.setattr(os, "fsync", full)
    game.set("Stats of cat", "speed", "6")
    assert "No space left" in game.editor.unsaved()["rules.yaml"] and "speed: 6" in game.text
    assert [each.read_bytes() for each in game.path.parent.iterdir()] == [RULES.encode()]
    monkeypatch.undo()
    game.set("Stats of cat", "rest", "6")
    assert game.path.read_text(encoding="utf-8") == game.text


def test_the_battle_is_tuned_and_its_own_file_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "write", lambda path, data: (tmp_path / path.name).write_bytes(data))
    with importlib.import_module("rabble.demos.rts").build(seed=1, units=20) as app:
        session = Session(app)
        session.follow(int(app.world.query(Steering).ids[0]))
        brain, tactics = session.items[0], next(each for each in session.items if each.label == "Tactics")
        assert "written in Python" in brain.note
        retreat = next(each for each in tactics.parameters if each.name == "retreat")
        session.make(lambda changes: changes.set(retreat, "4.5"))
        app.step()
        assert [
            each.retreat for kind, each in app.world._resources.items() if kind.__name__ == "Tactics"
        ] == [4.5]
        assert (
            list(tmp_path.iterdir()) == [] and "belongs to the demo" in session.editor.unsaved()["rules.yaml"]
        )
        assert "rabble demo rts --rules rts-edited.yaml" in session.editor.save_copy("rules.yaml", tmp_path)


@pytest.mark.parametrize("archetype", ["cat", "dog"])
def test_every_state_and_node_leads_to_its_place(start, archetype):
    game = start(archetype)
    game.session.follow(game.unit)
    (outline,) = outlines(game.app.world, game.unit)
    lines = [game.session.by_key[part.key].place.line for part in outline.walk()]
    cat, dog = [13, 16, 18, 19, 20, 23, 23, 23], [29, 30, 34, 23, 23, 23, 33, 32, 36]
    assert lines == (cat if game.app.world.has(game.unit, BTree) else dog)


def test_the_draft_of_a_word_can_be_added_as_it_is(start):
    game = start()
    words = game.session.reader.words(NODES)
    for name in ("timeout", "sequence", "patrol", "wait"):
        game.do("add", "wander", template(words[name]), inside=False)
        assert game.session.selected.word == name


def test_a_place_in_a_folder_of_files_is_in_its_own_file(tmp_path):
    first, _, second = RULES.partition("trees:\n")
    for name, text in (("a.yaml", first), ("b.yaml", f"trees:\n{second}")):
        Path(tmp_path, name).write_text(text, encoding="utf-8")
    game = Game(tmp_path)
    with game.app:
        game.set("wait($rest)", "$seconds", "7")
        game.do("remove", "wander")
    assert "rest: 7" in (tmp_path / "a.yaml").read_text(encoding="utf-8")
    assert "- wander" not in (tmp_path / "b.yaml").read_text(encoding="utf-8")
