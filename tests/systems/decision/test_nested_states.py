"""What `transitions` has no twin for: history, timers, the stack, and trees and machines in each other."""

import math

import pytest

from rabble.components import BrainFSM, BTree, Health, Sight, Think
from rabble.engine import App, InvalidValueError, NotFoundError
from rabble.engine.testing import assert_survives_save
from rabble.systems.decision import (
    Action,
    BehaviourTree,
    Condition,
    Cooldown,
    Parallel,
    Received,
    Repeat,
    RunMachine,
    Selector,
    Sequence,
    State,
    StateMachine,
    Status,
    Timeout,
    Transition,
    Wait,
    add_brains,
    in_state,
    tell,
)
from rabble.systems.decision.plugin import replace_brains

FAILURE, SUCCESS, RUNNING = Status


class Log(list):
    def note(self, text):
        return lambda unit: self.append(text)

    def state(self, name, *children, **own):
        return State(name, *children, **{"enter": self.note(f"+{name}"), "exit": self.note(f"-{name}")} | own)

    def action(self, name):
        return Action(
            lambda unit: RUNNING, start=self.note(f"start {name}"), halt=self.note(f"halt {name}"), name=name
        )

    def take(self):
        taken, self[:] = " ".join(self), []
        return taken


def game(brain, count=1):
    app = App()
    add_brains(app, brain)
    kind = BrainFSM if isinstance(brain, StateMachine) else BTree
    units = app.world.spawn_batch(count, kind(brain.name), Health(100))
    app.step()
    return app, units


def after(app, *messages):
    for message in messages:
        tell(app.world, 1, message)
    app.step()
    return app.world.get(1, BrainFSM).state if app.world.has(1, BrainFSM) else None


def on(*names, **more):
    return [Transition(name, on=name, **more) for name in names]


def below(health):
    return lambda unit: unit[Health.current] < health


def test_children_inherit_and_override_handlers_and_transitions():
    log = Log()
    stubborn = State(
        "b", update=log.note("b"), message=lambda unit, text: None, transitions=Transition(on="out")
    )
    parent = State(
        "p",
        State("a"),
        stubborn,
        update=log.note("p"),
        message=lambda unit, text: log.append(text),
        transitions=on("out", "a", "b"),
    )
    app, _ = game(StateMachine("m", parent, State("out")))
    assert (after(app, "b"), after(app, "out"), log.take()) == ("b", "b", "p b b b")
    assert after(app, "a", "out") == "out"


def test_an_inherited_condition_does_not_restart_the_state_that_it_leads_to():
    log = Log()
    parent = log.state("p", log.state("a"), log.state("b"), transitions=Transition("b", when=below(200)))
    app, _ = game(StateMachine("m", parent))
    app.step(3)
    assert log.take() == "+p +a -a +b"


def test_any_state_transitions_come_first_and_in_order_without_flicker():
    log = Log()
    urgent = [Transition("dead", when=below(1)), Transition("flee", when=below(30))]
    states = [
        log.state("idle", transitions=Transition("work", when=below(50))),
        log.state("work"),
        log.state("flee"),
    ]
    app, units = game(
        StateMachine(
            "m", *states, log.state("dead", transitions=Transition("work", after=1)), transitions=urgent
        )
    )
    for health in (20, 0):
        units[Health.current] = health
        app.step(5)
    assert log.take() == "+idle -idle +flee -flee +dead"
    app.step(26)
    assert log.take() == "-dead +work"


@pytest.mark.parametrize(("history", "back"), [(False, "a"), (True, "b1"), ("deep", "b2")])
def test_history(history, back):
    work = State("work", State("a"), State("b", State("b1"), State("b2")), history=history)
    app, _ = game(StateMachine("m", State("idle"), work, transitions=on("idle", "work", "b", "b2")))
    assert [after(app, name) for name in ("work", "b2", "idle", "work")] == ["a", "b2", "idle", back]
    assert after(app, "b2", "idle", "b") == "b1"
    app.world.add(1, BrainFSM("m", "work"))
    assert after(app) == "a"


def test_a_parents_timer_runs_on_while_its_children_change():
    tick, tock = (
        State(a, transitions=Transition(b, after=0.1)) for a, b in (("tick", "tock"), ("tock", "tick"))
    )
    app, _ = game(
        StateMachine("m", State("p", tick, tock, transitions=Transition("out", after=1 / 3)), State("out"))
    )
    assert [after(app) for _ in range(10)] == ["tick"] * 2 + ["tock"] * 3 + ["tick"] * 3 + ["tock", "out"]


def test_a_timer_and_a_condition_must_both_hold_and_do_comes_before_the_exit():
    log = Log()
    move = Transition("b", after=0.1, when=below(50), do=log.note("do"))
    app, units = game(StateMachine("m", log.state("a", transitions=move), State("b")), 2)
    units[Health.current] = [100, 10]
    app.step(2)
    assert units[BrainFSM.state].tolist() == ["a", "a"]
    app.step()
    assert (units[BrainFSM.state].tolist(), log.take()) == (["a", "b"], "+a +a do -a")


def test_push_and_pop_go_back_through_the_last_eight_states():
    names = [f"s{number}" for number in range(11)]
    moves = [*on(*names, push=True), Transition(pop=True, on="back")]
    app, _ = game(StateMachine("m", *map(State, names), transitions=moves))
    assert after(app, "back") == "s0"
    assert after(app, *names[1:], "s10") == "s10"
    assert [after(app, "back") for _ in range(9)] == [*names[9:1:-1], "s2"]


def test_a_think_rate_and_a_view_hold_inside_their_state_and_are_then_put_back():
    alert = State("alert", State("look"), State("stare", view=0.5), think=0.0, view=2.0)
    app = App()
    add_brains(app, StateMachine("m", State("calm"), alert, transitions=on("calm", "look", "stare")))
    units = app.world.spawn_batch(1, BrainFSM("m"), Think(0.5), Sight(angle=1))
    found = [
        (after(app, name), *units[Think.interval], *units[Sight.angle]) for name in ("stare", "look", "calm")
    ]
    assert found == [("stare", 0, 0.5), ("look", 0, 2), ("calm", 0.5, 1)]
    after(app, "look")
    units[Sight.angle] = 3
    assert (after(app, "calm"), *units[Sight.angle]) == ("calm", 3)


def test_assigning_a_parent_enters_its_first_child_and_in_state_sees_both():
    log = Log()
    app, units = game(StateMachine("m", log.state("idle"), log.state("p", log.state("a"), log.state("b"))), 2)
    log.clear()
    app.world.get(1, BrainFSM).state = "p"
    assert (after(app), log.take()) == ("a", "-idle +p +a")
    assert [in_state(name)(app.world, units).tolist() for name in ("p", "a", "b")] == [[1, 0], [1, 0], [0, 0]]
    with pytest.raises(NotFoundError, match="Did you mean 'idle'"):
        in_state("idel")(app.world, units)


def test_a_machine_extends_another():
    log = Log()
    base = StateMachine(
        "base",
        log.state("idle", transitions=on("fight")),
        log.state("fight", log.state("melee"), transitions=Transition("idle", on="done")),
    )
    elite = StateMachine(
        "elite",
        State(
            "fight",
            log.state("shoot"),
            enter=log.note("roar"),
            transitions=Transition("shoot", on="done", when=below(50)),
        ),
        State("melee", exit=log.note("sheathe")),
        log.state("calm", State("idle")),
        extends=base,
    )
    app, units = game(elite)
    assert [after(app, name) for name in ("fight", "done", "fight")] == ["melee", "idle", "melee"]
    assert log.take().startswith("+calm +idle -idle -calm roar +melee sheathe -fight +calm +idle")
    units[Health.current] = 10
    assert after(app, "done") == "shoot"
    assert list(base.states) == ["idle", "fight", "melee"]
    with pytest.raises(InvalidValueError, match="hold one another"):
        StateMachine("loop", State("melee", State("fight")), extends=base)


def test_a_state_runs_a_tree_and_leaves_on_its_result():
    log = Log()
    tree = Sequence(Condition(below(200)), Timeout(log.action("dig"), 0.1), reactive=True)
    ends = [Transition("tired", on=FAILURE), Transition("rich", on=SUCCESS)]
    app, _ = game(
        StateMachine("m", log.state("work", tree=tree, transitions=ends), State("tired"), State("rich"))
    )
    assert [after(app) for _ in range(3)] == ["work", "work", "tired"]
    assert log.take() == "+work start dig halt dig -work"


def test_a_parents_tree_runs_on_across_its_children_but_for_one_with_its_own():
    log = Log()
    parent = State("p", State("a"), State("b"), State("c", tree=log.action("own")), tree=log.action("shared"))
    app, _ = game(StateMachine("m", parent, transitions=on("a", "b", "c")))
    for name in "bca":
        after(app, name)
    assert log.take() == "start shared halt shared start own halt own start shared"


def errand(log):
    go = log.state("out", log.state("go", tree=log.action("walk")), transitions=on("done", "lost"))
    return StateMachine("errand", go, log.state("done", result=SUCCESS), State("lost", result=FAILURE))


@pytest.mark.parametrize(("message", "status"), [("done", SUCCESS), ("lost", FAILURE)])
def test_a_leaf_runs_a_machine_until_its_result(message, status):
    log = Log()
    app, units = game(BehaviourTree("t", RunMachine(errand(log))), 2)
    app.step()
    log.clear()
    after(app, message)
    assert log.take() == "halt walk -go -out" + " +done -done" * (status == SUCCESS)
    assert units[BTree.status].tolist() == [status, RUNNING]
    app.step()
    assert log.take() == "+out +go"


@pytest.mark.parametrize(
    "end",
    [
        lambda world: world.despawn(1),
        lambda world: world.remove(1, BrainFSM),
        lambda world: setattr(world.get(1, BrainFSM), "machine", "other"),
        lambda world: tell(world, 1, "quit"),
    ],
)
def test_every_state_exits_and_every_leaf_halts_once_from_the_inside_out(end):
    log = Log()
    inner = log.state("inner", tree=Parallel(RunMachine(errand(log)), log.action("hum")))
    app, _ = game(StateMachine("m", log.state("outer", inner), State("quit"), transitions=on("quit")))
    add_brains(app, StateMachine("other", State("x")))
    app.step()
    assert log.take() == "+outer +inner +out +go start hum start walk"
    end(app.world)
    app.step(2)
    assert log.take() == "halt walk -go -out halt hum -inner -outer"


@pytest.mark.parametrize("role", ["do", "exit", "message", "when", "enter", "update"])
@pytest.mark.parametrize("by_assignment", [True, False])
def test_any_function_may_change_the_machine(role, by_assignment):
    def swap(unit):
        if by_assignment:
            unit[BrainFSM.machine] = "other"
        elif unit[BrainFSM.machine] == "m" and not log:
            log.append("swap")
            unit.world.add(unit.id, BrainFSM("other"))
        return True

    log, given = Log(), {role: (lambda unit, text: swap(unit)) if role == "message" else swap}
    move = Transition("b", on="go", do=given.pop("do", None), when=given.pop("when", None))
    app = App()
    add_brains(app, StateMachine("m", State("a", transitions=move, **given), State("b")))
    add_brains(app, StateMachine("other", log.state("x")))
    app.world.spawn(BrainFSM("m"))
    assert (after(app), after(app, "go"), after(app))[-1] == "x" and log.count("+x") == 1


def test_machines_side_by_side_and_inside_a_state_give_the_view_back():
    def stare(name, view, seconds):
        look = State("look", view=view, transitions=Transition("end", after=seconds))
        return RunMachine(StateMachine(name, look, State("end", result=SUCCESS)))

    both = Parallel(stare("a", 1.0, 0.1), stare("b", 2.0, 0.2), Wait(9))
    app, units = game(
        StateMachine("m", State("in", view=3.0, tree=both), State("out"), transitions=on("out"))
    )
    assert units[Sight.angle].tolist() == [2]
    app.step(9)
    assert units[Sight.angle].tolist() == [3]
    after(app, "out")
    assert units[Sight.angle].tolist() == [pytest.approx(math.tau)]


@pytest.mark.parametrize(("view", "inside"), [(None, math.tau), (2.0, 1.0)])
def test_a_view_that_was_saved_does_not_stick_when_the_state_has_another(tmp_path, view, inside):
    old, new = (
        game(StateMachine("m", State("a", view=each, transitions=on("b")), State("b")))
        for each in (1.0, view)
    )
    old[0].save(tmp_path / "a.save")
    app, units = new
    app.load(tmp_path / "a.save")
    assert units[Sight.angle].tolist() == [pytest.approx(inside)]
    after(app, "b")
    assert units[Sight.angle].tolist() == [pytest.approx(math.tau)]


def test_a_save_is_refused_for_a_nested_or_pushed_name_that_has_gone_until_it_is_declared(tmp_path):
    def build(pushed, inner, leaf):
        errand = StateMachine(
            "errand", State("no"), State(inner, tree=Wait(0.2, name=leaf)), transitions=on(inner)
        )
        busy = State("busy", tree=RunMachine(errand), transitions=Transition(pop=True, on="back"))
        return game(
            StateMachine("m", State("first"), State(pushed), busy, transitions=on(pushed, "busy", push=True))
        )[0]

    old = build("idle", "go", "walk")
    for message in ("idle", "busy", "go"):
        after(old, message)
    old.save(tmp_path / "a.save")
    app = build("rest", "run", "jog")
    for name, new in (("m.idle", None), ("m.go", "run"), ("m.walk", "jog")):
        with pytest.raises(NotFoundError, match=f"{name}, which this game lacks"):
            app.load(tmp_path / "a.save")
        app.add_renames({name: new})
    app.load(tmp_path / "a.save")
    assert after(app, "back") == "first"


def busy_game():
    """Everything that a brain remembers, at once."""

    def tire(world, units):
        units[Health.current] -= world.rng("tire").random(len(units))
        tell(world, units.where(units.ids % 3 == 0), "boo", delay=0.3, sender=1)
        return RUNNING

    inner = StateMachine(
        "inner",
        State("a", tree=Timeout(Action(tire), 0.1), transitions=Transition("b", on=FAILURE)),
        State("b", think=0.1, transitions=Transition("end", after=0.2)),
        State("end", result=SUCCESS),
    )
    tree = Selector(
        Sequence(Received("boo"), Cooldown(Wait(0.1, up_to=0.4), 0.5)),
        Parallel(Repeat(RunMachine(inner), 2), Sequence(Wait(0.1), Wait(0.3), Wait(0.2), random=True)),
        reactive=True,
    )
    work = State(
        "work",
        State("dig", tree=tree, view=math.pi, transitions=Transition("haul", on=SUCCESS)),
        State("haul", transitions=Transition("dig", after=0.3)),
        history=True,
        transitions=[Transition("rest", after=1.5), Transition("start", on="boo", push=True, when=below(97))],
    )
    rest = State("rest", transitions=Transition("work", after=0.2))
    app = App(seed=3)
    start = State("start", transitions=Transition(pop=True, after=0.2))
    add_brains(app, StateMachine("m", work, rest, start), BehaviourTree("t", tree))
    app.world.spawn_batch(12, BrainFSM("m"), Health(100), Think(0.06))
    app.world.spawn_batch(12, BTree("t"), Health(100))
    return app


def test_every_kind_of_memory_survives_a_save_in_mid_action():
    app, seen = busy_game(), set()
    app.after_tick(lambda app: seen.update(app.world.query(BrainFSM)[BrainFSM.state]))
    for _ in range(6):
        app.step(4)
        assert_survives_save(app, busy_game, 17)
    assert seen == {"dig", "haul", "rest", "start"}


def test_units_keep_their_place_in_an_edited_tree_and_timers_run_on():
    log = Log()
    app, units = game(BehaviourTree("t", Parallel(Wait(0.2, name="pause"), log.action("hum"), success=1)))
    app.step(2)
    edited = Sequence(log.action("new"), Parallel(log.action("hum"), Wait(0.2, name="pause"), success=1))
    replace_brains(app.world, BehaviourTree("t", edited))
    assert [app.step() or units[BTree.status][0] for _ in range(4)] == [RUNNING] * 3 + [SUCCESS]
    app.step()
    replace_brains(app.world, BehaviourTree("t", log.action("other")))
    assert units[BTree.running].tolist() == [""]
    app.step()
    assert log.take() == "start hum halt hum start new halt new start other"


def test_units_leave_the_states_that_an_edit_removes_or_changes():
    log = Log()
    app, units = game(StateMachine("m", log.state("a"), log.state("b"), log.state("c", view=1.0)), 3)
    units[BrainFSM.state] = ["a", "b", "c"]
    app.step()
    log.clear()
    replace_brains(app.world, StateMachine("m", log.state("new"), log.state("a"), log.state("c", view=2.0)))
    app.step()
    assert (units[BrainFSM.state].tolist(), log.take()) == (["a", "new", "c"], "-b -c +new +c")
    assert units[Sight.angle][2] == 2


def test_a_save_follows_the_renames_of_states_and_leaves(tmp_path):
    def build(machine, state, leaf):
        work = State(
            "work",
            State("first"),
            State(state, tree=Wait(0.2, name=leaf), transitions=Transition("end", on=SUCCESS)),
            history=True,
        )
        return game(StateMachine(machine, work, State("end"), transitions=on("work", "end", state)), 2)

    old, _ = build("m", "old", "pause")
    tell(old.world, [1, 2], "old")
    tell(old.world, 2, "end")
    old.step(4)
    old.save(tmp_path / "a.save")
    app, units = build("n", "new", "pause")
    app.add_renames({"m": "n", "m.old": "new"})
    app.load(tmp_path / "a.save")
    tell(app.world, 2, "work")
    app.step(3)
    assert units[BrainFSM.state].tolist() == ["end", "new"]


@pytest.mark.parametrize(
    ("build", "text"),
    [
        (lambda: Transition("a", pop=True), "takes no to"),
        (lambda: Transition(push=True), "push needs a state"),
        (lambda: Transition("a", on=RUNNING), "SUCCESS or FAILURE"),
        (lambda: Transition("a", after=-1), "seconds from 0"),
        (lambda: State("a", view=120), "radians from 0 to 6.28"),
        (lambda: State("a", [State("b")]), "separate arguments"),
        (lambda: State("a", update=Wait(1)), "as tree="),
        (lambda: StateMachine("m", State("a", history=True)), "history but no children"),
        (lambda: StateMachine("m", State("a", State("a"))), "two states named 'a'"),
        (lambda: StateMachine("m", State("a"), transitions=on("b")), "Machine 'm' has a transition to 'b'"),
        (lambda: game(StateMachine("m", State("a", transitions=Transition("a", on=SUCCESS)))), "but no tree"),
        (lambda: Sequence(StateMachine("m", State("a"))), "RunMachine"),
    ],
)
def test_bad_states_are_refused(build, text):
    with pytest.raises((InvalidValueError, NotFoundError, TypeError), match=text):
        build()
