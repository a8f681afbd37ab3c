import subprocess
import sys
import threading
from dataclasses import dataclass

import numpy as np
import pytest

from rabble.components import Faction, Health, Position
from rabble.engine import App, Grid, InvalidValueError, NotFoundError, kernel, rows


class Enemy:
    pass


@dataclass
class Bag:
    items: list


@pytest.fixture
def app():
    with App() as app:
        yield app


@pytest.fixture
def world(app):
    return app.world


def test_get_try_get_has_add_and_remove(world):
    entity = world.spawn(Position(1, 2), Enemy())
    assert type(entity) is int
    assert world.has(entity, Position, Enemy) and not world.has(entity, Position, Health)
    assert world.try_get(entity, Health) is world.try_get(99, Health) is None
    world.add(np.int64(entity), Health(5), Position(3, 4))
    world.remove(entity, Enemy, Faction)
    assert (world.get(entity, Health).current, world.get(entity, Position).xy) == (5, (3, 4))
    with pytest.raises(NotFoundError, match="Entity 1 has no Enemy. It has Health, Position"):  # noqa: RUF043
        world.get(entity, Enemy)
    with pytest.raises(NotFoundError, match="entity 99, which does not exist"):
        world.get(99, Enemy)
    with pytest.raises(NotFoundError, match="entity 99, which does not exist"):
        world.add(99, Enemy())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("world.spawn(Health)", r"Write Health\(\)"),
        ("world.spawn([Health()])", "separate arguments"),
        ("world.add(1, None)", "separate arguments"),
        ("world.spawn(Enemy(), Health(), Health())", "two of Health"),
        ("world.spawn_batch(-1, Health())", "count of 0 or more"),
        ("world.spawn_batch(Health())", "count of 0 or more"),
        ("world.spawn_batch(2, Health(), Bag([threading.Lock()]))", "lock"),
        ("world.add([1], Health(7), Bag([threading.Lock()]))", "lock"),
        ("world.query(Health())", "component class"),
        ("world.query(Health.current)", "component class"),
        ("world.query(Health, without=Enemy())", "component class"),
        ("world.get(1, Health())", "component class"),
        ("world.has(1, Health())", "component class"),
        ("world.remove(1, Health, Position())", "component class"),
        ("world.query().having(Health())", "component class"),
        ("world.gather(Health, [1])", "Expected a column"),
        ("world.array(Health)", "Expected a column"),
    ],
)
def test_a_mistaken_call_is_explained_and_changes_nothing(app, world, call, message):
    world.spawn(Health())
    before = app.checksum()
    with pytest.raises((TypeError, InvalidValueError), match=message):
        exec(call, {**globals(), "world": world, "threading": threading})
    assert app.checksum() == before


def test_each_of_a_batch_gets_its_own_copy(world):
    bag, health = Bag([1]), Health(7)
    world.spawn(health)
    first, second = world.spawn_batch(2, bag, health, Enemy())
    world.get(first, Bag).items.append(2)
    health.current = 0
    assert (bag.items, world.get(second, Bag).items, world.get(first, Health).current) == ([1], [1], 7)
    assert world.get(first, Enemy) is not world.get(second, Enemy)


def test_query_is_in_id_order_whatever_the_history(world):
    world.spawn_batch(6, Position())
    assert not world.query(Position, Enemy)
    for entity in (5, 2, 6, 1):
        world.add(entity, Enemy())
    assert list(world.query(Enemy, without=Health)) == [1, 2, 5, 6]
    world.add([2, 3], Health())
    assert list(world.query(Enemy, without=Health)) == [1, 5, 6]
    assert list(world.query(without=[Health, Enemy])) == [4]


@pytest.mark.parametrize("seed", range(3))
def test_queries_follow_every_change_though_most_are_kept_and_some_share_their_arrays(app, world, seed):
    rng, kinds = np.random.default_rng(seed), (Position, Health, Faction, Enemy)
    model, saved = {}, None
    asked = [(kinds[:2], ()), (kinds[1::-1], ()), (kinds[:1], kinds[3:]), (kinds[1:], ()), ((), kinds[:1])]
    for _ in range(300):
        some = [kind for kind in kinds if rng.random() < 0.5]
        ids = [each for each in model if rng.random() < 0.3][: rng.choice([1, 400])]
        match rng.integers(8):
            case 0 | 1:
                model |= {
                    each: {*some} for each in world.spawn_batch(rng.choice([1, 90]), *(k() for k in some))
                }
            case 2 | 3:
                world.despawn(ids)
                model = {each: has for each, has in model.items() if each not in ids}
            case 4:
                world.add(ids, *(kind() for kind in some))
                model |= {each: model[each] | {*some} for each in ids}
            case 5:
                world.remove(ids, *some)
                model |= {each: model[each] - {*some} for each in ids}
            case 6:
                saved = app.snapshot(), dict(model)
            case _ if saved:
                app.restore(saved[0])
                model = dict(saved[1])
        for wanted, unwanted in asked:
            found = world.query(*wanted, without=unwanted)
            assert list(found) == [
                each for each, has in model.items() if has >= {*wanted} and not has & {*unwanted}
            ]
            assert (world.row_ids[found.rows] == found.ids).all()


def test_despawn_is_immediate_and_harmless_twice_and_ids_are_never_reused(world):
    entity = world.spawn(Health())
    world.despawn(entity)
    assert not world.exists(entity) and not world.query(Health)
    world.despawn([entity, entity, 0, 99])
    assert world.spawn() == entity + 1


def test_changing_the_world_while_iterating_is_safe(world):
    world.spawn_batch(4, Health())
    visited = []
    for entity in world.query(Health):
        visited.append(entity)
        world.despawn(entity + 1)
        world.spawn_batch(700, Health())
    assert visited == [1, 2, 3, 4]


def test_memory_follows_the_living_not_the_ids_ever_given(world):
    veteran = world.spawn(Health(3))
    for _ in range(300):
        last = world.spawn_batch(10_000, Health(5))
        world.despawn(last.ids[:-1])
    assert last.ids[-1] > 2 * rows.FLAT_IDS
    assert len(world.row_ids) < 20_000 and world._table._slots.nbytes < 2_000_000
    ids = [veteran, last.ids[-1], last.ids[-2], 10_001, 10_002, 2**40, -1]
    assert world.gather(Health.current, ids, default=0).tolist() == [3, 5, 0, 5, 0, 0, 0]
    assert world.get(veteran, Health).current == 3


def test_the_app_has_its_own_grid():
    grid = Grid(np.ones((2, 3)))
    with App(grid) as app, App() as plane:
        app.world.grid.set((2, 1), np.inf)
        assert app.world.grid.costs[1, 2] == np.inf and grid.costs[1, 2] == 1
        assert plane.world.grid is None


def test_resources_are_one_of_a_type(app, world):
    bag = app.add_resource(Bag([]))
    assert world.resource(Bag) is bag
    with pytest.raises(InvalidValueError, match="already a resource named Bag"):
        app.add_resource(Bag([]))
    with pytest.raises(NotFoundError, match="no resource Enemy"):
        world.resource(Enemy)
    with pytest.raises(TypeError, match=r"Write Enemy\(\)"):
        app.add_resource(Enemy)


def test_a_random_stream_depends_on_the_seed_and_its_name_alone():
    def draw(seed, name, other_draws):
        with App(seed=seed) as app:
            app.world.rng("other").random(other_draws)
            return [app.world.rng(name).random() for _ in range(2)]

    first = draw(1, "loot", 0)
    assert first == draw(1, "loot", 9) and first[0] != first[1]
    assert first != draw(2, "loot", 0) and first != draw(1, "dice", 0)


def test_a_kernel_reads_and_writes_through_the_door(world):
    def heal(rows, present, health, side, red):
        for row in rows:
            if row >= 0 and present[row] and side[row] == red:
                health[row] += 1

    world.spawn_batch(5, Health(1), Faction("red"))
    world.add(2, Faction("blue"))
    world.remove(3, Faction)
    world.despawn(1)
    rows = world.rows([5, 1, 2, 3, 5])
    door = (world.present(Faction), world.array(Health.current), world.array(Faction.name), world.code("red"))
    kernel(heal)(rows, *door)
    living = world.query(Health)
    assert living[Health.current].tolist() == [1, 1, 1, 3]
    assert world.row_ids[living.rows].tolist() == [2, 3, 4, 5]
    assert world.names[world.code("blue")] == "blue"


def test_numba_and_gl_are_not_imported_until_needed_and_a_kernel_needs_no_file():
    program = """
import sys
from rabble.engine import App, kernel
App().step()
assert not {"numba", "pyglet", "moderngl"} & sys.modules.keys()
print(kernel(lambda x: 1 / x)(0.0))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "inf"
