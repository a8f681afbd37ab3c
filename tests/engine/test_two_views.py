"""World calls and raw esper calls, mixed at random, against a model made of plain dicts."""

import gc
from dataclasses import dataclass
from unittest import mock

import esper
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rabble.engine import App, Column, Component, NotFoundError, column, rows


class Number(Component):
    value: Column[int] = column(0)


class Word(Component):
    value: Column[str] = column("0")


class Needy(Component, requires=(Number,)):
    value: Column[float] = column(0.0, dtype=np.float32)


@dataclass
class Plain:
    value: int = 0


KINDS = (Number, Word, Needy, Plain)


def stored(kind, number):
    return str(number) if kind is Word else number


class Game:
    """Makes each call on an app, and says in `model` what it should have done."""

    def __init__(self, app):
        self.app, self.world = app, app.world
        self.model = {}
        self.next_id = 1
        self.doomed = set()
        self.bringing = set()  # entities whose Needy came by a raw call, and has yet to bring its Number
        self.hooked = {kind: set() for kind in KINDS}
        for kind in KINDS:
            app.on_add(kind, lambda world, batch, kind=kind: self.heard(kind, batch, added=True))
            app.on_remove(kind, lambda world, batch, kind=kind: self.heard(kind, batch, added=False))

    def heard(self, kind, batch, added):
        for entity in batch:
            assert (entity in self.hooked[kind]) != added
            assert self.world.has(entity, kind) and esper.has_component(entity, kind)
        self.hooked[kind] ^= set(batch)

    def settle(self):
        """What the next World call does first."""
        for entity in self.doomed:
            self.model.pop(entity, None)
        for entity in self.bringing & self.model.keys():
            self.model[entity].setdefault(Number, 0)
        self.doomed, self.bringing = set(), set()

    def give(self, entity, kinds, number, raw=False):
        self.model.setdefault(entity, {}).update({kind: stored(kind, number) for kind in kinds})
        if Needy in kinds and raw:
            self.bringing.add(entity)
        elif Needy in kinds:
            self.model[entity].setdefault(Number, 0)

    def new(self, count):
        self.next_id += count
        return list(range(self.next_id - count, self.next_id))

    def play(self, name, picks, kinds, number):
        # Recent ids, of which some are dead and one is not yet born.
        ids = [max(1, self.next_id - pick) for pick in picks]
        if not name.startswith("raw"):
            self.settle()
        getattr(self, name)(ids, kinds, number, [kind(stored(kind, number)) for kind in kinds])

    def spawn(self, ids, kinds, number, made):
        (entity,) = self.new(1)
        assert self.world.spawn(*made) == entity
        self.give(entity, kinds, number)

    def spawn_batch(self, ids, kinds, number, made):
        new = self.new(number % 5)
        assert list(self.world.spawn_batch(len(new), *made)) == new
        for entity in new:
            self.give(entity, kinds, number)

    def churn(self, ids, kinds, number, made):
        """Enough to make the rows move."""
        self.world.despawn(self.world.spawn_batch(700))
        self.new(700)

    def despawn(self, ids, kinds, number, made):
        self.world.despawn(ids)
        for entity in ids:
            self.model.pop(entity, None)

    def add(self, ids, kinds, number, made):
        if ids[0] in self.model:
            self.world.add(ids[0], *made)
            self.give(ids[0], kinds, number)
        else:
            with pytest.raises(NotFoundError):
                self.world.add(ids[0], *made)

    def add_many(self, ids, kinds, number, made):
        self.world.add(ids, *made)
        for entity in self.model.keys() & ids:
            self.give(entity, kinds, number)

    def remove(self, ids, kinds, number, made):
        self.world.remove(ids, *kinds)
        for entity in self.model.keys() & ids:
            for kind in kinds:
                self.model[entity].pop(kind, None)

    def write(self, ids, kinds, number, made):
        for kind in (Number, Word, Needy):
            batch = self.world.batch(ids).having(kind)
            batch[kind.value] = stored(kind, number)
            for entity in batch:
                self.model[entity][kind] = stored(kind, number)

    def accumulate(self, ids, kinds, number, made):
        self.world.accumulate(Number.value, ids, number)
        for entity in ids:
            if Number in self.model.get(entity, ()):
                self.model[entity][Number] += number

    def step(self, ids, kinds, number, made):
        self.app.step()

    def raw_create(self, ids, kinds, number, made):
        (entity,) = self.new(1)
        assert esper.create_entity(*made) == entity
        self.give(entity, kinds, number, raw=True)

    def raw_delete(self, ids, kinds, number, made):
        esper.delete_entity(ids[0])
        self.doomed |= self.model.keys() & ids[:1]

    def raw_delete_now(self, ids, kinds, number, made):
        if self.model.pop(ids[0], None) is not None:
            esper.delete_entity(ids[0], immediate=True)
        else:
            with pytest.raises(KeyError):
                esper.delete_entity(ids[0], immediate=True)

    def raw_process(self, ids, kinds, number, made):
        esper.process()
        self.model = {entity: each for entity, each in self.model.items() if entity not in self.doomed}

    def raw_add(self, ids, kinds, number, made):
        for component in made:
            if ids[0] in self.model:
                esper.add_component(ids[0], component)
                self.give(ids[0], [type(component)], number, raw=True)
            else:
                with pytest.raises(KeyError):
                    esper.add_component(ids[0], component)

    def raw_remove(self, ids, kinds, number, made):
        for kind in kinds if ids[0] in self.model else ():
            taken = esper.try_remove_component(ids[0], kind)
            assert getattr(taken, "value", None) == self.model[ids[0]].pop(kind, None)
            if kind is Needy:
                self.bringing.discard(ids[0])

    def raw_move(self, ids, kinds, number, made):
        source, target = ids[0], ids[-1]
        for kind in kinds:
            if kind is not Needy and kind in self.model.get(source, ()) and target in self.model:
                esper.add_component(target, esper.remove_component(source, kind))
                self.model[target][kind] = self.model[source].pop(kind)

    def raw_write(self, ids, kinds, number, made):
        for kind in kinds:
            if component := esper.try_component(ids[0], kind):
                component.value = self.model[ids[0]][kind] = stored(kind, number)

    def raw_clear(self, ids, kinds, number, made):
        if number % 4 == 0:
            esper.clear_database()
            self.model.clear()

    def raw_look(self, *_):
        assert sorted(esper.get_entities()) == sorted(self.model)
        for kind in KINDS:
            expected = [(entity, each[kind]) for entity, each in sorted(self.model.items()) if kind in each]
            assert sorted((entity, each.value) for entity, each in esper.get_component(kind)) == expected
        both = [entity for entity, each in sorted(self.model.items()) if Word in each and Plain in each]
        assert sorted(entity for entity, _ in esper.get_components(Word, Plain)) == both
        for entity in range(max(0, self.next_id - 12), self.next_id + 1):
            assert esper.entity_exists(entity) == (entity in self.model and entity not in self.doomed)
        for entity, expected in self.model.items():
            assert {type(each): each.value for each in esper.components_for_entity(entity)} == expected

    def look(self, *_):
        """Through the columns alone, so that some entities stay unseen by esper."""
        world, model = self.world, self.model
        assert list(world.query()) == sorted(model)
        everyone = np.arange(-1, self.next_id + 1)
        assert everyone[world.exists(everyone)].tolist() == sorted(model)
        for kind in KINDS:
            expected = sorted(entity for entity in model if kind in model[entity])
            assert list(world.query(kind)) == expected == sorted(self.hooked[kind])
            lean = [entity for entity in expected if Word not in model[entity]]
            assert list(world.query(kind, without=Word)) == lean
            if kind is not Plain:
                assert world.query(kind)[kind.value].tolist() == [model[each][kind] for each in expected]

    def look_at_both(self, *_):
        self.look()
        self.raw_look()
        for entity, components in self.model.items():
            for kind in components:
                assert self.world.get(entity, kind) is esper.component_for_entity(entity, kind)

    def checksum_of_the_model(self):
        """The same state, reached by the shortest way."""
        with App() as fresh:
            everyone = fresh.world.spawn_batch(self.next_id - 1)
            fresh.world.despawn(set(everyone) - self.model.keys())
            for entity, components in self.model.items():
                fresh.world.add(entity, *(kind(value) for kind, value in components.items()))
                fresh.world.remove(entity, *(kind for kind in KINDS if kind not in components))
            fresh.step(self.world.tick)
            return fresh.checksum()


CALLS = [
    *("spawn", "spawn_batch", "spawn_batch", "churn", "despawn", "add", "add_many", "remove", "write"),
    *("accumulate", "step", "look", "look_at_both", "raw_create", "raw_create", "raw_delete"),
    *("raw_delete_now", "raw_process", "raw_add", "raw_remove", "raw_move", "raw_write", "raw_clear"),
    "raw_look",
]
MOVES = st.tuples(
    st.sampled_from(CALLS),
    st.lists(st.integers(0, 6), min_size=1, max_size=4),
    st.lists(st.sampled_from(KINDS), unique=True),
    st.integers(0, 99),
)


def check(moves, flat_ids):
    with mock.patch.object(rows, "FLAT_IDS", flat_ids), App() as app:
        game = Game(app)
        for move in moves:
            game.play(*move)
        game.settle()
        game.look_at_both()
        assert app.checksum() == game.checksum_of_the_model()


@settings(derandomize=True, database=None, deadline=None, max_examples=120, suppress_health_check=HealthCheck)
@given(st.lists(MOVES, min_size=8, max_size=40), st.sampled_from([300, rows.FLAT_IDS]))
def test_both_views_agree_with_the_model(moves, flat_ids):
    check(moves, flat_ids)


@pytest.mark.parametrize("seed", range(12))
def test_both_views_agree_through_long_runs_of_raw_calls(seed):
    random = np.random.default_rng(seed)
    weights = np.array([6.0 if name.startswith("raw") and name != "raw_clear" else 1.0 for name in CALLS])
    moves = [
        (
            str(random.choice(CALLS, p=weights / weights.sum())),
            random.integers(0, 7, 3).tolist(),
            [kind for kind in KINDS if random.random() < 0.6],
            int(random.integers(100)),
        )
        for _ in range(600)
    ]
    check(moves, 1500 if seed % 2 else rows.FLAT_IDS)


def test_a_crowd_gives_the_garbage_collector_nothing_to_walk():
    with App() as app:
        before = len(gc.get_objects())
        crowd = app.world.spawn_batch(50_000, Number(), Word(), Needy())
        app.world.despawn(crowd.ids[::7])
        esper.add_component(2, Number(5))
        app.step()
        app.checksum()
        assert len(gc.get_objects()) - before < 1000
        assert len(esper.get_component(Number)) == len(app.world.query(Number)) == 42_857
