import pytest

from rabble.engine import App, RabbleError
from rabble.engine.input import Bindings, ButtonAction, StickAction

FIRE, MOVE = ButtonAction("fire", "space"), StickAction("move", "wasd")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "keys.yaml"


def keys_in(file, text=None, encoding="utf-8"):
    if text is not None:
        file.write_bytes(text.encode(encoding))
    return Bindings(FIRE, MOVE, file=file)


def test_changes_last_to_the_next_run(tmp_path):
    file = tmp_path / "settings" / "keys.yaml"
    keys = keys_in(file)
    keys["fire"] = ["1", "y", "pad_a"]
    keys["move.up"] = []
    keys.dead_zone = 0.35
    again = keys_in(file)
    assert [again[slot] for slot in again] == [("1", "y", "pad_a"), (), ("a",), ("s",), ("d",)]
    assert again.dead_zone == 0.35
    again.reset()
    assert keys_in(file)["fire"] == ("space",) and keys_in(file).dead_zone == 0.2


FORMS = [
    "fire: [1, mouse_left]",
    "Fire : 1, Mouse Left  # mine\r\n\r\n",
    "fire:\n  - '1'\n  - mouse-left\nmove.down: s\n",
    "---\n  fire: [1, mouse_left, 1]\n...\n",
    '{"fire": ["1", "mouse_left"]}',
    "fire:\t[1,\tmouse_left]\t\n",
    "fire:\u00a0[1, mouse_left]",
]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", FORMS)
def test_it_is_read_and_changed_as_people_type_it(file, text, encoding):
    keys = keys_in(file, text, encoding)
    assert keys["fire"] == ("1", "mouse_left") and keys["move.up"] == ("w",)
    keys.rebind("move.up", "i")
    assert keys_in(file)["fire"] == ("1", "mouse_left") and keys_in(file)["move.up"] == ("i",)
    keys.rebind("fire", "2")
    assert keys_in(file)["fire"] == ("2", "mouse_left") and keys_in(file)["move.up"] == ("i",)


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n"])
def test_an_empty_file_is_the_defaults(file, text):
    assert keys_in(file, text)["fire"] == ("space",)


def test_a_change_keeps_comments_old_actions_and_edits_made_meanwhile(file):
    keys = keys_in(file, "# mine\nfire:   # none\njmp: x\nmove.up: z  # AZERTY\n")
    with pytest.warns(UserWarning, match="line 3: the game has no action 'jmp'"):
        assert keys["fire"] == ()
    file.write_text(file.read_text() + "move.left: q\n")
    keys["fire"], keys["move.up"] = "f", "i"
    assert file.read_text() == "# mine\nfire: [f]   # none\njmp: x\nmove.up: [i]  # AZERTY\nmove.left: q\n"


@pytest.mark.parametrize(
    "text, words",
    [
        ("\nfire: [a,\n  spcae]", "line 3: .*Did you mean 'space'"),
        ("fire: Esc", "line 1: .*Did you mean 'escape'"),
        ("fire: a\nFIRE: b", "line 2: .* on line 1 too"),
        ("fire = space", "line 1: expected lines such as"),
        ("move:\n  up: w", "line 2: expected lines such as"),
        ("fire: [a\nmove.up: w", "line [12]: .*expected lines such as"),
        ("fire: " + "[" * 2000, "line 1"),
        ("move.up: &a [w]\nfire: *a", "line 2"),
        ("dead_zone: 20%", "line 1: dead_zone must be a number from 0 to 0.9"),
        ("dead_zone: nan", "line 1: dead_zone"),
        ("\nfire: \x07", "line 2"),
        ("#" * 70_000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_names_the_line_and_is_left_alone(file, text, words):
    keys = keys_in(file, text)
    with App() as app:  # with no window it is never read
        app.add_plugins(keys)
        app.step()
    with pytest.raises(RabbleError, match=f"keys.yaml.*{words}"):
        keys.rebind("fire", "f")
    assert file.read_text() == text


def test_a_failed_reload_keeps_the_keys(file):
    keys = keys_in(file, "fire: f")
    assert keys["fire"] == ("f",)
    file.write_text("fire: g\nmove.up: nothing")
    with pytest.raises(RabbleError, match="line 2"):
        keys.reload()
    assert keys["fire"] == ("f",)
