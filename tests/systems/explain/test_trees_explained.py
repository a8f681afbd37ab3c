import numpy as np
import pytest

from rabble.components import BTree
from rabble.systems.choices import (
    Ask,
    Consideration,
    DecisionTree,
    FuzzyRules,
    Option,
    Triangle,
    Utility,
    Variable,
)
from rabble.systems.decision import (
    Action,
    BehaviourTree,
    Condition,
    Cooldown,
    Do,
    Inverter,
    Parallel,
    Received,
    Selector,
    Sequence,
    Status,
    Timeout,
    Wait,
    tell,
)
from rabble.systems.decision.plugin import replace_brains
from rabble.systems.explain import Trace, Tripwire, outlines
from tests.systems.explain.scenes import Mood, angry, lines, refusals, tired


def forever(name):
    return Action(lambda world, units: Status.RUNNING, name=name)


@pytest.fixture
def traced(game):
    def build(root):
        app = game(BehaviourTree("t", root), plugins=False)
        app.world.spawn_batch(3, BTree("t"), Mood())
        return app, app.world.get(2, Mood), Trace(app, 2)

    return build


def test_only_the_change_that_mattered_is_named(traced):
    def starving(world, units):
        return units[Mood.hunger] > 5

    app, mood, trace = traced(
        Selector(
            Sequence(Condition(tired), Condition(starving), forever("beg"), reactive=True),
            Sequence(Condition(angry), forever("fight"), reactive=True),
            forever("idle"),
            reactive=True,
        )
    )
    wire = Tripwire(app, failed="starving")
    app.step(2)
    mood.angry = mood.tired = True
    app.step(2)
    assert refusals(trace) == ["not beg, because starving is false (Mood.hunger is 0)"]
    statuses = {key.rpartition(" > ")[2]: (each.status, each.halted) for key, each in trace.outcomes.items()}
    assert statuses["idle"] == (Status.RUNNING, True) and statuses["fight"] == (Status.RUNNING, False)
    mood.angry = False
    app.step()
    assert lines(trace)[1:] == [
        "tick 2: idle (halted) -> fight, because angry became true (Mood.angry is true)",
        "tick 4: fight (halted) -> idle, because angry became false (Mood.angry is false)",
    ]
    assert [(hit.tick, hit.entities) for hit in wire.hits] == [(2, (2,)), (3, (2,)), (4, (2,))]


def test_timeouts_messages_and_cooldowns(traced):
    app, _, trace = traced(
        Selector(
            Cooldown(Wait(0.1, name="shout"), 0.5),
            Sequence(Received("go"), Timeout(forever("run"), 0.2)),
            forever("sit"),
            reactive=True,
        )
    )
    app.step(4)
    assert refusals(trace) == [
        "not shout, because its cooldown has 0.3 of 0.5 s left",
        "not run, because it has not been told 'go'",
    ]
    tell(app.world, 2, "go", sender=3)
    app.step(3)
    assert "tick 4: sit (halted) -> run, because entity 3 told it 'go'" in lines(trace)
    assert lines(trace)[-1].endswith("-> shout, because its cooldown of 0.5 s was over")

    app, _, trace = traced(Selector(Timeout(forever("run"), 0.2), forever("sit")))
    app.step(5)
    assert lines(trace)[1:] == ["tick 2: run (halted) -> sit, because its timeout of 0.2 s ran out"]
    assert refusals(trace) == ["not run, because its timeout of 0.2 s ran out"]


def test_a_lambda_goes_by_its_text(traced):
    app, _, trace = traced(Sequence(Condition(lambda unit: unit[Mood.hunger] > 1), Do(print, name="eat")))
    app.step()
    assert refusals(trace) == ["not eat, because `unit[Mood.hunger] > 1` is false (Mood.hunger is 0)"]


def test_a_utility_gives_the_winner_the_runner_up_and_what_holds_a_pick(traced):
    options = [
        Option("eat", [Consideration(Mood.hunger)]),
        Option("nap", weight=0.5),
        Option("sing", weight=0.1),
    ]
    need = Utility("need", options, inertia=0.2)
    app, mood, trace = traced(need.switch({each.name: forever(each.name) for each in options}))
    app.step()
    mood.hunger = 0.6
    app.step()
    assert trace.choices["need"].scores == {"eat": 0.6, "nap": 0.5, "sing": 0.1}
    assert "kept by its inertia against eat at 0.6" in trace.outcomes["tree t > (Switch need)"].detail
    mood.hunger = 0.9
    need.scores(app.world, app.world.batch(2))  # as a panel would
    assert trace.choices["need"].inputs == {"Mood.hunger": 0.6}
    app.step()
    assert lines(trace)[2:] == [
        "tick 2: need: nap -> eat, because eat scored 0.9, ahead of nap at 0.5 (Mood.hunger is 0.9)",
        "tick 2: nap (halted) -> eat, because need picked eat (eat scored 0.9, ahead of nap at 0.5)",
    ]
    assert outlines(app.world, 2)[0].choices == (need,)


def test_a_decision_tree_gives_its_questions(traced):
    plan = DecisionTree("plan", Ask(angry, "fight", Ask(Mood.hunger, "eat", "nap", above=3)))
    app, mood, trace = traced(plan.switch({name: forever(name) for name in plan.names}))
    app.step()
    mood.hunger = 3.5
    app.step()
    assert (
        lines(trace)[2]
        == "tick 1: plan: nap -> eat, because angry is false (Mood.angry is false) and Mood.hunger is 3.5 > 3"
    )


def random_node(rng, depth, log, names):
    if depth == 0 or rng.random() < 0.2:
        name, kind = f"leaf{next(names)}", rng.integers(2)

        def answer(world, units):
            answers = world.rng("leaves").integers(2 + kind, size=len(units))
            log.update(
                {(world.tick, entity, name): each for entity, each in zip(units, answers, strict=True)}
            )
            return answers if kind else answers == 1

        return Action(answer, name=name) if kind else Condition(answer, name=name)
    children = [random_node(rng, depth - 1, log, names) for _ in range(rng.integers(2, 4))]
    kind, reactive = rng.integers(6), bool(rng.integers(2))
    if kind < 4:
        return (Sequence, Selector)[kind % 2](*children, reactive=reactive, random=bool(rng.random() < 0.2))
    return Parallel(*children, success=1, reactive=reactive) if kind == 4 else Inverter(children[0])


@pytest.mark.parametrize("seed", range(25))
def test_in_random_trees_every_change_is_told_and_every_reason_was_really_answered(traced, seed):
    logs = {}, {}
    (app, _, trace), (plain, _, off) = (
        traced(random_node(np.random.default_rng(seed), 3, log, iter(range(999)))) for log in logs
    )
    off.close()
    changes, running = set(), ""
    for tick in range(30):
        app.step()
        if running != (running := app.world.get(2, BTree).running):
            changes.add(tick)
    plain.step(30)
    assert app.checksum() == plain.checksum() and logs[0] == logs[1]
    assert changes <= {each.tick for each in trace.decisions}
    for decision in trace.decisions:
        assert decision.reasons or not decision.before, decision
        for reason in (each for each in decision.reasons if each.kind != "order"):
            assert logs[0][decision.tick, 2, reason.name] == reason.value, decision


def test_fuzzy_rules_give_their_crisp_value(traced):
    hunger = Variable("hunger", Mood.hunger, {"high": Triangle(0, 1, 2)})
    urge = FuzzyRules(
        "urge", [hunger], {"strong": Triangle(2, 3, 4)}, ["if hunger is high then urge is strong"]
    )
    app, mood, trace = traced(Sequence(Condition(urge.above(3.5)), forever("eat")))
    mood.hunger = 0.5
    app.step()
    assert refusals(trace) == ["not eat, because urge above 3.5 is false (urge is 3, as hunger is 0.5)"]
    assert trace.choices["urge"].scores == {"strong": 0.5}


def test_a_trace_outlasts_an_edit_of_the_tree_and_an_exception(traced):
    def faulty(world, units):
        assert world.tick != 4 or units[Mood.angry].any()
        return units[Mood.angry]

    app, mood, trace = traced(forever("sit"))
    app.step(2)
    root = Selector(Sequence(Condition(faulty), forever("run")), forever("stand"), reactive=True)
    replace_brains(app.world, BehaviourTree("t", root))
    app.step(2)
    with pytest.raises(AssertionError):
        app.step()
    mood.angry = True
    app.step()
    assert [each.after for each in trace.decisions] == ["sit", "stand", "run"]
    assert trace.decisions[-1].because == "faulty became true (Mood.angry is true)"
