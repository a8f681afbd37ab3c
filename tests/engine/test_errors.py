import pytest

from rabble.engine.errors import suggest


@pytest.mark.parametrize(
    ("typed", "ending"),
    [("MCTS", "Did you mean 'mcts'?"), ("rhae", "Did you mean 'rhea'?"), ("zzz", "Known: mcts, rhea.")],
)
def test_a_suggestion_is_the_name_in_another_case_or_a_near_one(typed, ending):
    assert suggest(typed, ["rhea", "mcts"]) == ending


def test_a_faint_likeness_counts_only_with_the_same_first_letter():
    assert suggest("armies", ["army", "repair"]) == "Did you mean 'army'?"
    assert suggest("Creep", ["BTree", "Health"]) == "Known: BTree, Health."
