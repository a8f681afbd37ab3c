import pytest

from rabble.components import Relations, Stance
from rabble.engine import App, InvalidValueError
from rabble.systems.factions import factions_plugin


def test_factions_like_themselves_hate_others_and_ignore_the_nameless():
    relations = Relations()
    assert relations.get("elves", "elves") is Stance.FRIENDLY
    assert relations.get("elves", "orcs") is Stance.HOSTILE
    assert relations.get("", "orcs") is relations.get("orcs", "") is relations.get("", "") is Stance.NEUTRAL


def test_a_stance_is_mutual_unless_said_otherwise():
    relations = Relations()
    relations.set("elves", "men", Stance.FRIENDLY)
    relations.set("sheep", "wolves", Stance.NEUTRAL, mutual=False)
    assert relations.get("men", "elves") is Stance.FRIENDLY
    assert relations.get("sheep", "wolves") is Stance.NEUTRAL
    assert relations.get("wolves", "sheep") is Stance.HOSTILE


def test_the_hostility_table_agrees_with_each_pair():
    relations = Relations()
    relations.set("orcs", "orcs", Stance.HOSTILE)
    relations.set("orcs", "", Stance.HOSTILE, mutual=False)
    relations.set("elves", "men", Stance.FRIENDLY)
    relations.set("elves", "absent", Stance.NEUTRAL)
    names = ["men", "", "orcs", "elves"]
    expected = [[relations.get(a, b) is Stance.HOSTILE for b in names] for a in names]
    assert relations.hostility(names).tolist() == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a", "b", "freindly"), "Did you mean 'friendly'"),
        (("a", 2, Stance.HOSTILE), "faction's name, got 2"),
    ],
)
def test_a_bad_relation_is_refused_and_changes_nothing(arguments, message):
    relations = Relations()
    with pytest.raises(InvalidValueError, match=message):
        relations.set(*arguments)
    assert relations == Relations()


def test_relations_are_state():
    with App() as app:
        app.add_plugins(factions_plugin)
        before = app.checksum()
        app.world.resource(Relations).set("elves", "men", Stance.FRIENDLY)
        assert app.checksum() != before
