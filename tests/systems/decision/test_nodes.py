"""The nodes and cases that py_trees has no twin for."""

from collections import Counter

import numpy as np
import pytest

from rabble.components import BTree, Health, Think
from rabble.engine import App, Column, Component, InvalidValueError, NotFoundError, column
from rabble.systems.decision import (
    Action,
    BehaviourTree,
    Condition,
    Cooldown,
    Do,
    Parallel,
    Received,
    Repeat,
    Retry,
    Selector,
    Sequence,
    Status,
    Subtree,
    Switch,
    Timeout,
    Wait,
    add_brains,
    tell,
)

FAILURE, SUCCESS, RUNNING = Status


def game(root, count=1, seed=0, **more):
    app = App(seed=seed)
    add_brains(app, BehaviourTree("t", root, **more))
    return app, app.world.spawn_batch(count, BTree("t"), Health(100))


def scripted(log, name, *answers, **more):
    """An action that gives these answers in turn, and then the same again."""
    turns = Counter()

    def run(unit):
        log.append(name)
        turns[unit.id] += 1
        return answers[(turns[unit.id] - 1) % len(answers)]

    return Action(run, halt=lambda unit: log.append(f"halt {name}"), name=name, **more)


def statuses(app, ticks):
    return [app.step() or app.world.get(1, BTree).status for _ in range(ticks)]


def test_repeat_until_success_over_a_leaf_that_always_fails_runs_once_a_tick():
    log = []
    app, _ = game(Retry(scripted(log, "a", FAILURE)))
    assert statuses(app, 3) == [RUNNING] * 3
    assert log == ["a"] * 3


def test_repeat_without_a_count_goes_on_until_a_failure():
    app, _ = game(Repeat(scripted([], "a", SUCCESS, SUCCESS, SUCCESS, FAILURE)))
    assert statuses(app, 5) == [RUNNING, RUNNING, RUNNING, FAILURE, RUNNING]


def test_a_parallel_node_completed_twice_gives_the_same_trace_both_times():
    log = []
    children = scripted(log, "a", SUCCESS), scripted(log, "b", RUNNING, SUCCESS), scripted(log, "c", RUNNING)
    app, _ = game(Parallel(*children, success=2))
    assert statuses(app, 4) == [RUNNING, SUCCESS] * 2
    assert log == ["a", "b", "c", "b", "c", "halt c"] * 2


@pytest.mark.parametrize("success", [1, 2, 3])
@pytest.mark.parametrize("failure", [None, 1, 2, 3])
def test_the_thresholds_of_a_parallel_node_on_every_mix_of_answers(success, failure):
    answers = np.array(list(np.ndindex(3, 3, 3)))
    children = [Action(lambda world, units, n=n: answers[units.ids - 1, n]) for n in range(3)]
    app, units = game(Parallel(*children, success=success, failure=failure), len(answers))
    app.step()
    for given, status in zip(answers.tolist(), units[BTree.status], strict=True):
        hopeless = given.count(FAILURE) >= failure if failure else 3 - given.count(FAILURE) < success
        unfinished = RUNNING if RUNNING in given else FAILURE
        assert status == (FAILURE if hopeless else SUCCESS if given.count(SUCCESS) >= success else unfinished)


def test_an_action_that_starts_halts_only_what_it_takes_over_from():
    log = []
    urgent = scripted(log, "new", RUNNING, start=lambda unit: log.append("start new"))
    choice = Selector(
        Sequence(Condition(lambda world, units: world.tick > 0), urgent),
        scripted(log, "old", RUNNING),
        reactive=True,
    )
    app, _ = game(Parallel(choice, scripted(log, "beside", RUNNING)))
    app.step(2)
    assert log == ["old", "beside", "halt old", "start new", "beside"]


def test_every_running_leaf_halts_once_though_a_halt_despawns_its_unit():
    log = []
    fatal = Action(
        lambda unit: RUNNING, halt=lambda unit: (log.append("halt a"), unit.world.despawn(unit.id))
    )
    app, units = game(Timeout(Parallel(fatal, scripted(log, "b", RUNNING)), 1 / 30))
    app.step(3)
    assert log == ["b", "b", "halt a", "halt b"] and not units.alive()


def test_a_cooldown_begins_at_success_and_outlasts_a_halt():
    log = []
    shot = Cooldown(scripted(log, "shoot", FAILURE, RUNNING, SUCCESS), 0.1)
    app, _ = game(shot)
    assert statuses(app, 7) == [FAILURE, RUNNING, SUCCESS, FAILURE, FAILURE, FAILURE, RUNNING]
    assert len(log) == 5
    app.step()
    app.world.add(1, BTree("t"))
    app.step(2)
    assert len(log) == 6


def test_timers_count_game_time_whatever_the_think_rate():
    app, units = game(Sequence(Wait(1.0), Do(lambda unit: unit.world.despawn(unit.id))), 6)
    units[Think.interval] = 0.2
    assert [app.step() or len(units.alive()) for _ in range(37)][29:] == [6, 5, 4, 3, 2, 1, 0, 0]


def test_a_random_wait_is_spread_evenly():
    app, units = game(Sequence(Wait(1, up_to=3), Action(lambda world, units: RUNNING, name="done")), 2000)
    app.step(92)
    waited = units[BTree.since_tick] / 30
    assert set(units[BTree.running]) == {"done"} and (waited.min(), waited.max()) == (1, 3)
    assert np.quantile(waited, [0.25, 0.5, 0.75]) == pytest.approx([1.5, 2, 2.5], abs=0.08)


def orders(seed, reactive=False):
    tried = dict.fromkeys(range(1, 1201), "")

    def child(name):
        def run(unit):
            tried[unit.id] += name
            return RUNNING if unit.world.tick == 0 and len(tried[unit.id]) == 2 else FAILURE

        return Action(run, name=name)

    app, _ = game(Selector(*map(child, "abc"), random=True, reactive=reactive), len(tried), seed)
    app.step(2)
    return list(tried.values())


def test_a_random_selector_draws_every_order_equally_and_keeps_it_while_running():
    found = orders(seed=1)
    assert all(each[1] == each[2] and sorted(each[:2] + each[3]) == list("abc") for each in found)
    counts = Counter(found)
    assert len(counts) == 6 and min(counts.values()) > 160 and max(counts.values()) < 240
    assert found == orders(seed=1) != orders(seed=2)
    assert all(each[:2] == each[2:4] and len(each) == 5 for each in orders(seed=1, reactive=True))


@pytest.mark.parametrize("as_numbers", [False, True])
def test_a_switch_halts_the_old_branch_before_it_runs_the_new(as_numbers):
    log = []

    def choose(world, units):
        weak = units[Health.current] < 50
        return weak.astype(int) if as_numbers else np.where(weak, "flee", "fight")

    app, units = game(Switch(choose, {name: scripted(log, name, RUNNING) for name in ("fight", "flee")}), 2)
    app.step()
    log.clear()
    units[Health.current] = [100, 10]
    app.step()
    assert log == ["halt fight", "fight", "flee"]
    assert units[BTree.running].tolist() == ["fight", "flee"]


@pytest.mark.parametrize(
    ("answer", "error", "text"),
    [
        ("flea", NotFoundError, "entity 1 chose 'flea'.*Did you mean 'flee'"),
        (1, InvalidValueError, "from 0 to 0"),
    ],
)
def test_a_switch_refuses_what_is_no_branch(answer, error, text):
    app, _ = game(Switch(lambda unit: answer, {"flee": Wait(1)}))
    with pytest.raises(error, match=text):
        app.step()


def test_a_message_is_received_once_and_only_while_it_is_news():
    app, units = game(
        Sequence(Condition(lambda unit: unit[Health.current] > 0), Received("go", window=0.1)), 3
    )
    units[Health.current] = 0
    tell(app.world, units, "go")
    tell(app.world, units, "other")
    app.step(3)
    units[Health.current] = [1, 0, 0]
    assert statuses(app, 2) == [SUCCESS, FAILURE]
    units[Health.current] = 1
    app.step()
    assert units[BTree.status].tolist() == [FAILURE] * 3


def test_a_slow_thinker_receives_what_came_since_its_last_think():
    app, units = game(Sequence(Received("go", window=0.1), Wait(9)), 60)
    units[Think.interval] = 2
    app.step(70)
    tell(app.world, units, "go")
    app.step(60)
    assert set(units[BTree.running]) == {"wait"}


def test_a_do_that_answers_running_is_refused():
    with pytest.raises(InvalidValueError, match="Make it an Action"):
        game(Do(lambda unit: RUNNING), 2)[0].step()


def test_subtrees_take_parameters_and_keep_their_own_places():
    def rest(seconds, heal=1):
        def mend(unit):
            unit[Health.current] += heal

        return Sequence(Wait(seconds), Do(mend))

    app, units = game(Sequence(Subtree(rest, "nap", seconds=0.1), Subtree(rest, seconds=1, heal=10), Wait(9)))
    app.step(3)
    assert units[BTree.running].tolist() == ["nap/wait"]
    app.step(30)
    assert (units[BTree.running].tolist(), units[Health.current].tolist()) == (["rest/wait"], [101])
    app.step()
    assert units[Health.current].tolist() == [111]
    with pytest.raises(TypeError, match=r"Subtree 'rest': no parameter 'second'\. Did you mean 'seconds'"):
        Subtree(rest, second=1)


class Notes(Component):
    alarms: Column[int] = column(0, low=0)


def test_a_blackboard_is_given_to_those_that_lack_it_and_is_typed():
    def count(unit):
        unit[Notes.alarms] += 1

    inner = BehaviourTree("inner", Do(count), blackboard=Notes)
    app, units = game(Subtree(inner), 2)
    app.world.add(2, Notes(5))
    app.step(2)
    assert units[Notes.alarms].tolist() == [2, 7]
    app, _ = game(Do(lambda unit: unit.__setitem__(Notes.alarms, "two")), blackboard=[Notes])
    with pytest.raises(InvalidValueError, match=r"Notes\.alarms of entity 1: expected a whole number"):
        app.step()


def test_the_memory_of_the_despawned_is_let_go():
    app, units = game(Wait(9), 500)
    app.step()
    size = app.snapshot().nbytes
    for _ in range(5):
        app.world.despawn(units)
        units = app.world.spawn_batch(500, BTree("t"), Health(100))
        app.step()
    assert app.snapshot().nbytes < 1.05 * size


@pytest.mark.parametrize(
    ("build", "text"),
    [
        (lambda: Wait(-1), "Wait: expected seconds from 0"),
        (lambda: Wait(float("nan")), "Wait: expected seconds"),
        (lambda: Wait(2, up_to=1), "less than"),
        (lambda: Timeout(1, Wait(1)), "Timeout: expected a node, got 1"),
        (lambda: Repeat(Wait(1), 0), "whole number from 1"),
        (lambda: Parallel(Wait(1), success=2), "from 1 to 1 as success"),
        (lambda: Condition(None), "expected a function"),
        (lambda: Do(Wait(1)), "got the node"),
        (lambda: Received(3), "text or class"),
        (lambda: Sequence(BehaviourTree("t", Wait(1))), "Wrap a tree in Subtree"),
        (lambda: BehaviourTree("t", Wait(1), blackboard=Notes()), "component classes"),
    ],
)
def test_bad_nodes_are_refused(build, text):
    with pytest.raises((InvalidValueError, TypeError), match=text):
        build()
