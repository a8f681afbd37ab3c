import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from rabble.components import Health
from rabble.engine import InvalidValueError
from rabble.systems.choices import Ask, Consideration, DecisionTree, Linear, Option, Utility
from rabble.systems.decision import State, StateMachine, Transition
from rabble.systems.rules import diagram
from rabble.systems.rules.book import rules_of

AWKWARD = [
    'say "hi"] --> x',
    "<b>&amp;</b>",
    "%%{init}%% `a` *b* _c_ #35;",
    "a\\nb \\N",
    "end",
    "1. fa:fa-car $$x$$",
]
MACHINE = StateMachine(
    "m",
    State("duty", State("left", transitions=Transition("right", after=2)), State("right"), history=True),
    State("chat", transitions=Transition(pop=True, on="bye")),
    transitions=Transition("chat", on="hello", push=True),
)


def read_mermaid(text):
    """Each box's label by its id, and the arrows between labels."""

    def words(label):
        return re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label.replace("<br>", "\n"))

    boxes = {id: words(label) for id, label in re.findall(r'(n\d+) ?[\[({]+"([^"]*)"', text)}
    arrows = re.findall(r'^  (n\d+) -\.?->(?:\|"([^"]*)"\|)? (n\d+)$', text, re.MULTILINE)
    return boxes, {(boxes[start], words(label), boxes[end]) for start, label, end in arrows}


def test_a_machine_shows_its_nesting_and_every_transition():
    text = diagram(MACHINE)
    assert read_mermaid(text)[1] == {
        (" ", "", "duty; history"),
        (" ", "", "left"),
        ("left", "after 2 s", "right"),
        ("chat", "pop, on bye", "the pushed state"),
        ("any state", "push, on hello", "chat"),
    }
    inside = text[text.index("subgraph") : text.index("  end\n")]
    assert '"left"' in inside and '"right"' in inside and '"chat"' not in inside


def test_a_tree_from_a_file_is_drawn_as_it_was_written(game):
    app = game("trees: {t: {selector: [[health_below: 0.3, flee: 12], face: {rate: 90}, weaker_than: 5]}}")
    assert read_mermaid(diagram(rules_of(app.world).brains["t"]))[1] == {
        ("selector", "1", "sequence"),
        ("sequence", "1", "health_below(0.3)"),
        ("sequence", "2", "flee(12)"),
        ("selector", "2", "face(rate=90)"),
        ("selector", "3", "weaker_than(5)"),
    }


def test_choices():
    tree = DecisionTree("d", Ask(Health.current, "run", "stay", below=30))
    utility = Utility("u", [Option("eat", [Consideration(Health.current, Linear(9, 0))])])
    assert read_mermaid(diagram(tree, utility))[1] == {
        ("Health.current\nbelow 30", "yes", "run"),
        ("Health.current\nbelow 30", "no", "stay"),
        ("Health.current", "linear 9, 0", "eat"),
    }


def awkward_machine():
    return StateMachine("m", *(State(name, transitions=Transition(name, on=name)) for name in AWKWARD))


def test_a_users_text_stays_text_in_mermaid():
    text = diagram(awkward_machine())
    assert {(name, f"on {name}", name) for name in AWKWARD} < read_mermaid(text)[1]
    assert not re.search(r"[<>`*%$\\\]:]|&|\b_", "".join(re.findall(r'"([^"]*)"', text)))


def test_a_users_text_stays_text_in_dot():
    text = diagram(awkward_machine(), MACHINE, format="dot")
    assert r'label="say \"hi\"] --> x"' in text and r'label="a\\nb \\N"' in text and "&amp;amp;" in text
    if shutil.which("dot"):
        drawn = subprocess.run(["dot", "-Tsvg"], input=text, capture_output=True, text=True, check=True)
        shown = {
            each.text for each in ElementTree.fromstring(drawn.stdout).iter() if each.tag.endswith("text")
        }
        assert shown > set(AWKWARD) and not drawn.stderr


def test_what_cannot_be_drawn():
    with pytest.raises(TypeError, match="expected a machine, a tree or a choice"):
        diagram("knight")
    with pytest.raises(InvalidValueError, match="'mermaid' or 'dot'"):
        diagram(MACHINE, format="png")
