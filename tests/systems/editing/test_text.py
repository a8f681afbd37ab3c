import json
import os
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from rabble.engine import InvalidValueError
from rabble.systems.editing.spelling import read_typed, spell
from rabble.systems.editing.text import KEPT, assign, insert, lift, move, put, remove, rename, swap, wrap

REPO = Path(__file__).resolve().parents[3]
SHIPPED = [
    path for top in ("cli", "demos", "examples", "tests") for path in sorted(REPO.glob(f"{top}/**/*.yaml"))
]
ROUNDS = int(os.environ.get("RABBLE_EDIT_ROUNDS", "1"))
VALUES = [3, -0.5, "flee", "a: b, #c", "true", "", True, None, [1, [2]], {"wait": 1}, {"a": [], "b": "$x"}]

TREE = """\
tree: &t  # on the key
  # above a
  - a  # after a
       # and more

  # above b
  - b: 1  # after b
    c: [x, y: 2]
  - - d  # after d
    # above e
    - e
next: 'quoted'
"""

AWKWARD = """\
# The head
level:
- one  # 1
# 2
- two: {}
  empty:
  # 3
  "quoted key": "a # b"
-
  - lone  # 4
- - - deep  # 5
    # 6
    - deeper
  - |
    # no comment
    text
- plain, with [brackets]

flow: [  # 7
  a,  # 8
  # 9
  {b: , c},
  d: [e,  # 10
      f]  # 11
]
commas: {
  g: 1,  # 12
  h: [],
}
shared: &s
  # 13
  - 1
again: *s
last: {i: 1}  # 14"""


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (lambda text: put(text, ("tree", 1, "b"), 2.5), "b: 1 ", "b: 2.5 "),
        (lambda text: put(text, ("next",), "it's"), "'quoted'", "'it''s'"),
        (lambda text: put(text, ("tree", 0), {"a": 4}), "- a ", "- a: 4 "),
        (lambda text: put(text, ("tree", 1, "z", "k"), 1), "y: 2]\n", "y: 2]\n    z: {k: 1}\n"),
        (lambda text: put(text, ("tree", 1, "c", 1, "z"), 1), "y: 2]", "{y: 2, z: 1}]"),
        (lambda text: insert(text, ("tree",), 1, {"wait": 1}), "  # above b", "  - wait: 1\n  # above b"),
        (lambda text: insert(text, ("tree", 2), 0, "n"), "- - d", "- - n\n    - d"),
        (lambda text: insert(text, ("tree", 1, "c"), 2, "n"), "y: 2]", "y: 2, n]"),
        (lambda text: remove(text, ("tree", 0)), "  # above a\n  - a  # after a\n       # and more\n", ""),
        (lambda text: remove(text, ("tree", 1, "c", 0)), "x, y", "y"),
        (lambda text: remove(text, ("tree", 1, "c", 1)), "x, y: 2", "x"),
        (lambda text: move(text, ("tree", 1, "c", 1), 0), "x, y: 2", "y: 2, x"),
        (
            lambda text: move(text, ("tree", 0), 1),
            "  # above a\n  - a  # after a\n       # and more\n\n"
            "  # above b\n  - b: 1  # after b\n    c: [x, y: 2]\n",
            "  # above b\n  - b: 1  # after b\n    c: [x, y: 2]\n\n"
            "  # above a\n  - a  # after a\n       # and more\n",
        ),
        (lambda text: wrap(text, ("tree", 0), [KEPT, "n"]), "- a ", "- [a, n] "),
        (
            lambda text: wrap(text, ("tree", 1), {"invert": KEPT}),
            "- b: 1  # after b\n    c:",
            "- invert:\n      b: 1  # after b\n      c:",
        ),
        (
            lambda text: lift(text, ("tree", 2), (1,)),
            "  - - d  # after d\n    # above e\n    - e",
            "  # above e\n  - e",
        ),
        (lambda text: rename(text, ("tree", 1), {"b": "q"}), "- b:", "- q:"),
    ],
)
def test_only_what_must_change_changes(edit, old, new):
    assert TREE.count(old) == 1
    assert edit(TREE) == TREE.replace(old, new)


def test_a_typed_collection_changes_only_where_it_differs():
    text = "route:\n  - [0, 0]  # gate\n  - [1, 1]  # well\n  - [2, 2]  # tower\n"
    wanted = "route:\n  - [0, 5]  # gate\n  - [2, 2]  # tower\n  - [3, 3]\n"
    assert assign(assign(text, ("route",), [[0, 0], [2, 2], [3, 3]]), ("route", 0), [0, 5]) == wanted
    assert assign("a: {x: 1.0,  y: 2}", ("a",), {"x": 1.0, "z": 3}) == "a: {x: 1.0,  z: 3}"


def test_values_are_exchanged_between_block_and_flow_unless_a_comment_would_go():
    text = "then:\n  - a\nelse: {then: b}\n"
    assert swap(text, ("then",), ("else", "then")) == "then: b\nelse: {then: [a]}\n"
    with pytest.raises(InvalidValueError, match="would lose a comment near line 2"):
        swap(text.replace("- a", "- a  # why"), ("then",), ("else", "then"))


@pytest.mark.parametrize("text", ["", "# Nothing yet.", "---\n"])
def test_an_empty_file_takes_a_first_value(text):
    assert (
        put(text, ("tuning", "Pace", "x"), 1)
        == f"{text}\n".strip() + "\n" * bool(text) + "tuning: {Pace: {x: 1}}\n"
    )


def test_anchors_reach_their_aliases_and_merges_are_overridden():
    text = "a: &n 1\nb: *n\nbase: &m {x: 1, y: [1]}\nheir: {<<: *m}\n"
    assert put(text, ("a",), 2) == text.replace("&n 1", "&n 2")
    assert put(text, ("b",), 2) == text.replace("*n", "2")
    assert put(text, ("heir", "x"), 2) == text.replace("*m}", "*m, x: 2}")
    assert insert(text, ("heir", "y"), 1, 2) == text.replace("[1]", "[1, 2]")
    with pytest.raises(InvalidValueError, match=r"alias \*n would have no anchor"):
        remove(text, ("a",))
    with pytest.raises(InvalidValueError, match="merged in from line 3"):
        remove(text, ("heir", "x"))


@pytest.mark.parametrize(
    "value", [*VALUES, "a\nb\u2028\x85", "- x", "*x", "1e3", "é😀 ", 1e-9, float("inf"), "a:"]
)
def test_a_spelled_value_reads_back(value):
    assert load(spell([value])) == read_typed(spell([value])) == [value]


def load(text):
    return YAML(typ="safe", pure=True).load(text)


def places(data, path=()):
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield (*path, key), data
        yield from places(data[key], (*path, key))


def comments(text):
    return Counter(re.findall(r"(?<!\S)# (?!b\"|c\"|no comment).*", text))


def comments_of(text, path):
    """Those from the lines above a node to those below it, by ruamel's own marks."""
    node = YAML(typ="safe", pure=True).compose(text)
    for key in path:
        is_list = isinstance(key, int)
        first, node = (node.value[key],) * 2 if is_list else next(p for p in node.value if p[0].value == key)
    while isinstance(node.value, list) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node.value[-1], tuple) else node.value[-1]
    lines, top, bottom = text.split("\n"), first.start_mark.line, max(node.end_mark.line, first.end_mark.line)
    while top and lines[top - 1].strip()[:1] in ("#", "-") and not re.search(r"^ *- \S", lines[top - 1]):
        top -= 1
    deeper = max(first.start_mark.column - 2 * is_list, 0) + 1
    while bottom + 1 < len(lines) and re.match(f" {{{deeper},}}#", lines[bottom + 1]):
        bottom += 1
    return comments("\n".join(lines[top : bottom + 1]))


def random_edit(rng, text, data):
    """The edit of the text, and the comments that it may take along. `data` is changed likewise."""
    path, outer = rng.choice(list(places(data)))
    key, value = path[-1], json.loads(json.dumps(rng.choice(VALUES)))
    held, kind = outer[key], rng.choice(["put", "add", "remove", "move", "wrap", "lift"])
    if kind == "add" and isinstance(outer, list):
        index = rng.randint(0, len(outer))
        outer.insert(index, value)
        return lambda: insert(text, path[:-1], index, value), None
    if kind == "add":
        name = f"key {rng.randrange(10**6)}"
        outer[name] = value
        return lambda: put(text, (*path[:-1], name), value), None
    if kind == "remove" and len(path) > 1:
        del outer[key]
        return lambda: remove(text, path), path
    if kind in ("move", "remove"):
        to, items = rng.randrange(len(outer)), list(outer.items()) if isinstance(outer, dict) else outer
        items.insert(to, items.pop(list(outer).index(key) if isinstance(outer, dict) else key))
        if isinstance(outer, dict):
            outer.clear()
            outer.update(items)
        return lambda: move(text, path, to), None
    # In the file an anchor names a place, so its aliases follow. Loaded data has no such thing.
    is_shared = sum(there[each[-1]] is held for each, there in places(data)) > 1 and isinstance(
        held, dict | list
    )
    if is_shared:
        return lambda: text, None
    if kind == "wrap":
        as_list = rng.random() < 0.5
        outer[key] = [held, value] if as_list else {"if": value, "then": held}
        return lambda: wrap(text, path, [KEPT, value] if as_list else {"if": value, "then": KEPT}), None
    if kind == "lift" and isinstance(held, dict | list) and held:
        inner = rng.choice(list(held) if isinstance(held, dict) else range(len(held)))
        outer[key] = held[inner]
        return lambda: lift(text, path, (inner,)), path
    outer[key] = value
    return lambda: put(text, path, value), path if isinstance(held, dict | list | str) else None


def check_random_edits(text, seed, count):
    rng, data, refused = random.Random(seed), load(text), 0
    for _ in range(count):
        edit, gone = random_edit(rng, text, data)
        try:
            new = edit()
        except InvalidValueError as error:
            assert "would have no anchor above it" in str(error), text
            data, refused = load(text), refused + 1
            continue
        wanted, data = json.dumps(data), load(new)
        assert json.dumps(data) == wanted, text
        assert not comments(new) - comments(text), text
        if lost := comments(text) - comments(new):
            assert gone and not lost - comments_of(text, gone), (text, new)
        text = new
    return refused


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.relative_to(REPO).as_posix())
def test_random_edits_of_a_shipped_file_are_those_of_its_data(path):
    text = path.read_text(encoding="utf-8")
    for seed in range(ROUNDS):
        check_random_edits(text, f"{path.parent.name} {path.name} {seed}", 2 if ROUNDS == 1 else 10)


def test_random_edits_of_awkward_yaml_are_those_of_its_data():
    assert len(SHIPPED) > 10
    for seed in range(10 * ROUNDS):
        check_random_edits(AWKWARD if seed % 2 else TREE, seed, 4)
