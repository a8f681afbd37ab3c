import itertools
import math

import numpy as np
import pytest

from rabble.components import (
    Archetype,
    AvoidObstacles,
    Behaviour,
    Blend,
    BrainFSM,
    BTree,
    Faction,
    Flee,
    Flock,
    Health,
    InSquad,
    Position,
    Seek,
    Sight,
    Steering,
    SteerMode,
    TokenHolder,
    TokenPool,
    Wander,
    Weapon,
)
from rabble.engine import App, Column, Component, Entity, Grid, RabbleError, column
from rabble.systems import default_plugins
from rabble.systems.behaviours import add_behaviour, behaviours_plugin
from rabble.systems.decision import (
    BehaviourTree,
    Condition,
    Selector,
    Sequence,
    State,
    StateMachine,
    Transition,
    Wait,
    add_brains,
)
from rabble.systems.explain import Trace
from rabble.systems.inspector.readings.census import census
from rabble.systems.inspector.readings.forces import forces_on
from rabble.systems.inspector.readings.graph_layout import HEADER, Shape, lay_out
from rabble.systems.inspector.readings.knowledge import knowledge_of
from rabble.systems.inspector.readings.routes import field_for, path_of
from rabble.systems.inspector.readings.search import find_entities, quoted
from rabble.systems.inspector.readings.timings import SystemTimes
from rabble.systems.navigation import MoveTo
from rabble.systems.squads import squad_of, squads_plugin


class Notes(Component):
    rounds: Column[int] = column(3)
    friend: Column[Entity] = column(0)


class Drift(Behaviour):
    pass


def hurt(world, units):
    return units[Health.current] < 50


@pytest.fixture(scope="module")
def town():
    with App() as app:
        resting = State("in bed", tree=Wait(9, name="sleep"))
        add_brains(
            app,
            StateMachine(
                "guard", State("watch", transitions=Transition("off", when=hurt)), State("off", resting)
            ),
            BehaviourTree(
                "clerk", Selector(Sequence(Condition(hurt), Wait(9, name="rest")), Wait(9, name="file"))
            ),
        )
        random = np.random.default_rng(1)
        for brain in (BrainFSM("guard"), BTree("clerk")):
            units = app.world.spawn_batch(40, brain, Health(100), Faction(), Archetype("man"), Position())
            units[Health.current] = random.integers(1, 100, 40)
            units[Faction.name] = random.choice(["red", "Reddish", "青"], 40).tolist()
        app.world.spawn(Position(), Steering(mode=SteerMode.HOLD), Sight(angle=1))
        app.step(2)
        yield app.world


def is_hurt(world, entity):
    return world.has(entity, Health) and world.get(entity, Health).current < 50


def side(world, entity):
    return world.get(entity, Faction).name


@pytest.mark.parametrize(
    ("query", "holds"),
    [
        ("", lambda w, e: True),
        (" #7 ", lambda w, e: e == 7),
        ("RED", lambda w, e: side(w, e) == "red"),
        (
            "re -rest",
            lambda w, e: side(w, e).lower().startswith("re") and not (w.has(e, BTree) and is_hurt(w, e)),
        ),
        ("faction:青 -has:btree", lambda w, e: side(w, e) == "青" and not w.has(e, BTree)),
        ('faction:"RED"', lambda w, e: False),
        ("archetype:man Faction.name != red", lambda w, e: e <= 80 and side(w, e) != "red"),
        ("health.current<50", is_hurt),
        ("state:off", lambda w, e: w.has(e, BrainFSM) and is_hurt(w, e)),
        ('state:"in bed" action:sleep', lambda w, e: w.has(e, BrainFSM) and is_hurt(w, e)),
        ("tree:clerk action:file", lambda w, e: w.has(e, BTree) and not is_hurt(w, e)),
        (
            "Steering.mode = hold Sight.angle > 57 Sight.angle < 58 Sight.visible = false",
            lambda w, e: e == 81,
        ),
    ],
)
def test_a_search_finds_what_a_loop_does(town, query, holds):
    assert find_entities(town, query).tolist() == [each for each in town.query() if holds(town, each)]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("stat:off", "no filter 'stat'.*state"),
        ("Health.curent < 3", "no field 'Health.curent'.*Health.current"),
        ("Health.current <", "Expected a number"),
        ("Position.xy = 3", "is a point"),
        ("Faction.name > a", "no number"),
        ("Steering.mode = run", "one of idle, seek, arrive, hold"),
    ],
)
def test_a_search_that_cannot_be_read_says_why(town, query, words):
    with pytest.raises(RabbleError, match=words):
        find_entities(town, query)


def test_no_half_typed_search_breaks_or_coins_a_name(town):
    names, random = list(town.names), np.random.default_rng(2)
    pieces = ["Health.current", "Faction.name", "state", "red", "1e99", "9" * 30, *'"-:<=!# \0']
    for _ in range(300):
        try:
            find_entities(town, "".join(pieces[each] for each in random.integers(len(pieces), size=4)))
        except RabbleError as error:
            assert str(error)
    assert list(town.names) == names


def test_the_census_counts_nested_states_and_the_actions_inside_them(town):
    guards, clerks = (
        [is_hurt(town, each) for each in town.query(kind)].count(True) for kind in (BrainFSM, BTree)
    )
    rows = [(group.state, group.action, len(group.ids)) for each in census(town) for group in each.groups]
    assert rows == [
        ("watch", "", 40 - guards), ("off", "", guards), ("in bed", "", guards), ("in bed", "sleep", guards),
        ("", "rest", clerks), ("", "file", 40 - clerks),
    ]  # fmt: skip


def random_brain(random, keys, depth, role):
    def shape(role, **more):
        return Shape(next(keys), role, "x" * random.integers(1, 20), **more)

    if role == "node":
        kinds = random.choice(["node", "machine"], random.integers(4) * (depth > 0), p=[0.85, 0.15])
        return shape(
            "node",
            children=[random_brain(random, keys, depth - 1, each) for each in kinds],
            folds=random.random() < 0.2,
        )
    machine = shape("machine")
    states = [machine]
    for _ in range(random.integers(1, 6)):
        states.append(shape("state", folds=True))
        states[random.integers(len(states) - 1)].children.append(states[-1])
    for state in states:
        exits = [
            shape("exit", target=states[random.integers(1, len(states))].key)
            for _ in range(random.integers(3))
        ]
        tree = [random_brain(random, keys, depth - 1, "node")] if state.folds and depth > 0 else []
        state.children[:0] = exits + tree
    return machine


@pytest.mark.parametrize("seed", range(12))
def test_in_a_graph_no_label_is_covered_and_each_arrow_ends_at_its_state(seed):
    random = np.random.default_rng(seed)
    roots = [
        random_brain(random, itertools.count(start), 3, role)
        for start, role in ((0, "machine"), (9000, "node"))
    ]
    unfolded = {shape.key for root in roots for shape in root.walk() if random.random() < 0.7}
    graph = lay_out(roots, lambda label: 7.0 * len(label), unfolded, 400)
    boxes = {box.shape.key: box for box in graph.boxes}
    labels = np.array(
        [(b.x, b.y, b.x + 7 * len(b.shape.label), b.y + min(b.height, HEADER)) for b in graph.boxes]
    )

    def touched(left, top, right, bottom):
        return np.count_nonzero(
            (labels[:, :2] < (right, bottom)).all(1) & (labels[:, 2:] > (left, top)).all(1)
        )

    assert all(touched(*label) == 1 for label in labels)
    assert all(
        b.x >= 0 and b.y >= 0 and b.x + b.width <= graph.width and b.y + b.height <= graph.height
        for b in graph.boxes
    )
    for line in graph.lines:
        for ends in itertools.pairwise(line.points):
            assert not touched(*np.min(ends, 0), *np.max(ends, 0))
        for leaving in line.exits:
            box, (x, y) = boxes[leaving.target], line.points[-1]
            assert x == box.x + box.width and box.y < y < box.y + HEADER
    drawn = {each.key for line in graph.lines for each in line.exits}
    assert drawn == {each.key for box in graph.boxes for each in box.shape.children if each.role == "exit"}


def test_the_pulls_add_up_to_the_next_ticks_wish_and_asking_changes_nothing():
    costs = np.ones((30, 30))
    costs[8:14, 14] = np.inf
    with App(Grid(costs)) as app:
        app.add_plugins(*default_plugins())
        app.require(behaviours_plugin)
        add_behaviour(app, Drift, lambda world, units: world.rng("drift").normal(size=(len(units), 2)))
        world = app.world
        leader = world.spawn(Position(10, 10), Seek((25, 10)), AvoidObstacles(), Flee((9, 14), range=5))
        others = [
            world.spawn(Position(5, 8 + each), Flock(leader, weight=0.4), Wander(), Drift(weight=0.3))
            for each in range(3)
        ]
        counted = set()
        for _ in range(8):
            app.step(6)
            before, forces = app.checksum(), {each: forces_on(world, each) for each in (leader, others[1])}
            assert app.checksum() == before
            app.step()
            for entity, each in forces.items():
                counted |= {pull.name for pull in each.pulls if pull.share}
                total = sum(pull.share * pull.velocity for pull in each.pulls)
                assert total * min(2 / abs(total), 1) == pytest.approx(
                    complex(*world.get(entity, Blend).wish), abs=1e-3
                )
        assert counted == {"Seek", "Flee", "AvoidObstacles", "Flock", "Wander", "Drift"}


def test_avoidance_is_what_another_body_makes_of_a_wish():
    with App() as app:
        app.add_plugins(*default_plugins())
        free, hindered = (app.world.spawn(Position(0, y), Steering()) for y in (0, 50))
        app.world.spawn(Position(2.2, 50.1), Steering(mode=SteerMode.HOLD))
        app.send(MoveTo([free], (30, 0)))
        app.send(MoveTo([hindered], (30, 50)))
        app.step(15)
        assert forces_on(app.world, free).wanted == pytest.approx(2)
        assert abs(forces_on(app.world, free).avoidance) < 0.01
        assert forces_on(app.world, hindered).avoidance.real < -0.5


def test_reading_paths_and_fields_changes_nothing_through_queues_edits_and_a_rewind():
    def play(look):
        random = np.random.default_rng(3)
        costs = np.where(random.random((40, 40)) < 0.2, np.inf, 1.0).repeat(8, 0).repeat(8, 1)
        costs[:24, :24] = costs[-16:, -16:] = 1
        with App(Grid(costs)) as app:
            app.add_plugins(*default_plugins())
            world, sums = app.world, []
            units = world.spawn_batch(60, Position(), Steering(radius=0.4))
            units[Position.xy] = np.mgrid[2:22:2, 2:14:2].reshape(2, -1).T + 0.5
            world.get(units.ids[-1], Steering).radius = 1.0
            app.send(MoveTo(units.ids[:30], (310.5, 310.5)))
            for entity in units.ids[30:]:
                app.send(MoveTo([entity], tuple(random.uniform(100, 300, 2))))
            for tick in range(14):
                app.step()
                if tick == 3:
                    earlier = app.snapshot()
                if tick in (5, 6):
                    world.grid.set([(30, y) for y in range(20 * tick - 100, 20 * tick - 80)], np.inf)
                if tick == 9:
                    app.restore(earlier)
                if look:
                    lengths.append(max(len(path_of(world, each)) for each in units.ids[::14].tolist()))
                    assert field_for(world, 0).sharers == 30
                    if tick % 4 == 0:
                        assert field_for(world, units.ids.item(-1)).sharers == 1
                sums.append(app.checksum())
            return sums

    lengths = []
    assert play(look=True) == play(look=False)
    assert max(lengths) > 10


def test_what_a_unit_knows_is_told_in_words():
    with App() as app:
        app.add_plugins(*default_plugins())
        app.require(squads_plugin)
        add_brains(app, BehaviourTree("clerk", Wait(9), blackboard=Notes))
        world = app.world
        prey = world.spawn(Position(3, 4), Faction("red"), Health(), TokenPool(2), Archetype("deer"))
        wolf = world.spawn(
            Position(),
            Faction("grey"),
            Sight(angle=math.tau),
            BTree("clerk"),
            InSquad("pack"),
            Weapon(target=prey),
            TokenHolder(),
        )
        squad_of(world.batch([wolf]))[Notes.friend] = prey
        app.step(2)

        def facts():
            return {
                (title, fact.label): fact.text
                for title, some in knowledge_of(world, wolf).items()
                for fact in some
            }

        assert facts().items() >= {
            (("Blackboard", "Notes.rounds"), "3"), (("Blackboard", "Notes.friend"), "nobody"),
            (("Squad", "Notes.friend"), "deer 1"), (("Senses", "sees"), "deer 1, 5.0 away"),
            (("Token", "that pool"), "1 of 2 held"),
        }  # fmt: skip
        world.get(prey, Position).x = 90
        app.step(29)
        assert facts()["Senses", "last seen"] == "at (3.0, 4.0), 1.0 s ago"
        assert knowledge_of(world, world.spawn(Position())) == {}


def test_each_system_gets_its_own_time_and_is_left_as_it_was(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("rabble.engine.schedule.perf_counter", lambda: clock[0])

    def slow(world, dt):
        clock[0] += world.tick + 1

    with App() as app:
        app.add_system(slow)
        runs, times = [entry.run for entry in app._systems()], SystemTimes()
        with Trace(app, app.world.spawn()):
            for _ in range(3):
                times.start(app)
                app.step()
        assert [(each.name, each.mean, each.worst) for each in times.by_system() if each.mean] == [
            ("slow", 2, 3)
        ]
        assert times.by_tick() == [1, 2, 3]
        times.stop()
        assert [entry.run for entry in app._systems()] == runs


def test_a_quoted_name_finds_exactly_that_name():
    names = ['the "old" guard', '"', "the ", 'old"', "old"]
    with App() as app:
        units = [app.world.spawn(Faction(name)) for name in names]
        for unit, name in zip(units, names, strict=True):
            assert find_entities(app.world, f"faction:{quoted(name)} has:Faction").tolist() == [unit]
