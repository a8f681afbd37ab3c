"""Functions of one unit."""

import functools

import esper
import pytest

from rabble.components import BrainFSM, BTree, Faction, Health, Position
from rabble.engine import App, InvalidValueError, NotFoundError
from rabble.systems.callbacks import OneByOne, batched
from rabble.systems.decision import (
    Action,
    BehaviourTree,
    Condition,
    Do,
    Question,
    RunMachine,
    Sequence,
    State,
    StateMachine,
    add_brains,
)


def game(root, count=3):
    app = App()
    add_brains(app, BehaviourTree("guard", root))
    return app, app.world.spawn_batch(count, BTree("guard"), Health(100), Position(), Faction("red"))


def test_a_unit_reads_and_writes_plain_values():
    found = []

    def meddle(unit):
        unit[Position.xy] = (unit.id, 2)
        unit[Faction.name] += "dish"
        unit[Health].current -= unit.id
        found.append((unit[Position.xy], unit[Faction.name], unit[Health.current], list(unit.batch)))
        assert Health in unit and BrainFSM not in unit

    app, _ = game(Do(meddle), 2)
    app.step()
    assert found == [((1.0, 2.0), "reddish", 99.0, [1]), ((2.0, 2.0), "reddish", 98.0, [2])]


def test_a_unit_stays_itself_when_rows_move_and_the_despawned_are_passed_over():
    seen = []

    def cull(unit):
        if unit.id == 2:
            unit.world.despawn(1)
            esper.delete_entity(3, immediate=True)
            unit.world.spawn_batch(3000, Health())
        unit[Health.current] += unit.id
        seen.append((unit.id, unit[Health.current], *unit.batch[Health.current]))
        return unit.id == 4

    app, units = game(Condition(cull), 5)
    app.step()
    assert seen == [(entity, 100 + entity, 100 + entity) for entity in (1, 2, 4, 5)]
    assert units.alive()[BTree.status].tolist() == [0, 1, 0]


def test_an_error_names_the_brain_the_node_the_entity_and_the_tick():
    def share(unit):
        return 1 / (unit.id + unit.world.tick - 5) > 0 or True

    inner = StateMachine("errand", State("go", tree=Condition(share, name="has gold")))
    for root, place in (
        (Action(share, name="loot"), "In the action 'loot' of tree 'guard'."),
        (
            RunMachine(inner),
            "In the condition 'has gold' of the tree of state 'go' of machine 'errand' in tree 'guard'.",
        ),
    ):
        app, _ = game(root)
        with pytest.raises(ZeroDivisionError) as caught:
            app.step(9)
        notes = caught.value.__notes__
        assert notes[:2] == ["share was called for entity 3.", place] and notes[-1].endswith("at tick 2.")


@pytest.mark.parametrize("node", [Condition, Action])
@pytest.mark.parametrize("answer", [None, "yes", [True, False], 7])
def test_a_wrong_answer_names_its_entity(node, answer):
    app, _ = game(Sequence(node(lambda unit: answer if unit.id == 2 else True, name="ready")))
    with pytest.raises(InvalidValueError, match=r"'ready' of tree 'guard'.* a bool, got .* for entity 2"):
        app.step()


def test_a_missing_component_is_named():
    app, _ = game(Do(lambda unit: unit[BrainFSM.state]))
    with pytest.raises(NotFoundError, match="Entity 1 has no BrainFSM"):
        app.step()


@pytest.mark.parametrize(
    ("function", "is_of_one"),
    [
        (lambda unit: 0, True),
        (lambda unit, limit=3: 0, True),
        (functools.partial(lambda limit, unit: 0, 3), True),
        (lambda world, units: 0, False),
        (lambda world, units, limit=3: 0, False),
        (lambda *given: 0, False),
    ],
)
def test_the_required_parameters_tell_the_two_forms_apart(function, is_of_one):
    assert isinstance(batched("Here", "run", function), OneByOne) == is_of_one


def wounded(share: float) -> Question:
    return lambda world, units: units[Health.current] < share


def yields(unit):
    yield


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda: 0, r"takes \(\)"),
        (lambda units: 0, r"takes \(units\)"),
        (lambda world, units, dt: 0, r"takes \(world, units, dt\)"),
        (wounded, r"Call it: wounded\(\.\.\.\)"),
        (yields, "would never run"),
    ],
)
def test_a_function_of_another_form_is_refused_when_it_is_given(function, text):
    with pytest.raises(
        TypeError, match=rf"State 'a': expected a function of \(world, units\) or \(unit\).*{text}"
    ):
        State("a", enter=function)
