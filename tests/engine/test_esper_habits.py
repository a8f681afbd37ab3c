import gc
import weakref
from dataclasses import dataclass

import esper
import pytest

from rabble.components import Health, Position, Steering
from rabble.engine import App, InvalidValueError, Phase


@dataclass
class Shape:
    size: int = 1


@dataclass
class Circle(Shape):
    pass


class Enemy:
    pass


class Noting(esper.Processor):
    def __init__(self, name, log):
        self.name, self.log = name, log

    def process(self, dt):
        self.log.append((self.name, dt))


@pytest.fixture
def app():
    with App(tick_rate=10) as app:
        yield app


@pytest.fixture
def world(app):
    return app.world


def test_both_ways_share_entities_instances_and_values(world):
    health, shape = Health(5), Shape()
    raw = esper.create_entity(shape, health, Enemy())
    health.current += 1
    crowd = world.spawn_batch(2, Health(7))
    assert [raw, *crowd] == [1, 2, 3] and list(world.query(Enemy, Shape)) == [raw]
    for _, each in esper.get_component(Health):
        each.current *= 2
    assert world.query(Health)[Health.current].tolist() == [12, 14, 14]
    assert world.get(raw, Health) is health and world.get(raw, Shape) is shape
    assert esper.components_for_entity(raw)[:2] == (shape, health)


def test_esper_answers_for_what_is_no_entity_as_it_always_does(world):
    world.spawn_batch(1, Health())
    for nothing in (None, 0, -1, 2, "1", 2**70):
        assert not esper.entity_exists(nothing) and esper.try_component(nothing, Health) is None
        with pytest.raises(KeyError):
            esper.component_for_entity(nothing, Health)
    with pytest.raises(KeyError):
        esper.remove_component(1, Shape)
    assert esper.get_components(Health, Shape) == [] and list(world.query(Health)) == [1]


def test_a_cached_raw_query_follows_the_worlds_changes(world):
    assert esper.get_component(Health) == []
    for change, count in (
        (lambda: world.spawn_batch(3, Health()), 3),
        (lambda: world.despawn(1), 2),
        (lambda: world.remove(2, Health), 1),
        (lambda: world.add([2], Health()), 2),
        (lambda: world.spawn(Health()), 3),
    ):
        change()
        assert len(esper.get_component(Health)) == count


def test_raw_changes_are_picked_up_before_each_system_and_each_world_call(app, world):
    seen = []
    app.on_add(Position, lambda _, batch: seen.append("hook"))
    app.add_system(lambda *_: esper.create_entity(Steering()))
    app.add_system(lambda *_: seen.append(esper.has_component(1, Position)))
    app.step()
    assert seen == ["hook", True]
    held = world.query(Position)
    esper.add_component(1, Position(3, 4))
    assert held[Position.xy].tolist() == [[3, 4]]


def test_picking_up_one_change_touches_one_entity(world):
    world.spawn_batch(10_000, Health(), Position())
    esper.add_component(5000, Health(1))
    assert world.query(Health)[Health.current].argmin() == 4999
    assert list(world._link.entities.held) == [5000]


def test_a_deferred_delete_happens_at_the_next_world_call_and_its_handles_keep_their_values(world):
    entity = world.spawn(Health(5))
    health = world.get(entity, Health)
    esper.delete_entity(entity)
    assert not world.exists(entity) and esper.get_component(Health) == []
    assert world.get(world.spawn(health), Health).current == 5


@pytest.mark.parametrize("finish", [esper.process, lambda: None])
def test_deleting_twice_or_too_early_is_harmless(app, world, finish):
    gone, twice = world.spawn_batch(2, Health())
    world.despawn(gone)
    esper.delete_entity(gone)
    esper.delete_entity(twice)
    esper.delete_entity(twice, immediate=True)
    esper.delete_entity(3)
    assert esper.create_entity(Health()) == 3
    finish()
    app.step()
    assert list(world.query(Health)) == [3]


def test_clear_database_does_not_restart_the_ids(world):
    esper.clear_database()
    assert world.spawn(Health()) == 1
    esper.clear_database()
    assert esper.create_entity(Health()) == 2
    assert list(world.query(Health)) == [2] and world.spawn() == 3


@pytest.mark.parametrize("make", [Health, Shape])
def test_two_entities_can_swap_instances(world, make):
    one, two = make(1), make(2)
    first, second = world.spawn(one), world.spawn(two)
    esper.add_component(first, two)
    esper.add_component(second, one)
    assert world.get(first, make) is two and world.get(second, make) is one
    assert (one, two) == (make(1), make(2))


@pytest.mark.parametrize("make", [Health, Shape])
def test_one_instance_on_two_entities_is_refused_and_stops_no_other_change(world, make):
    shared = make()
    for _ in range(2):
        esper.create_entity(shared, Enemy())
    esper.create_entity(Position())
    with pytest.raises(InvalidValueError, match=r"(?s)belongs to entity 1.*put it on entity 2"):
        world.query()
    assert [list(world.query(kind)) for kind in (make, Enemy, Position)] == [[1], [1, 2], [3]]
    assert not esper.has_component(2, make)


def test_a_failing_hook_loses_no_other_raw_change(app, world):
    app.on_add(Enemy, lambda *_: 1 / 0)
    esper.create_entity(Enemy())
    esper.create_entity(Health(3))
    with pytest.raises(ZeroDivisionError):
        world.query()
    assert world.get(2, Health).current == 3


def test_a_hook_may_make_raw_calls(app, world):
    app.on_add(Enemy, lambda _, batch: esper.create_entity(Health()))
    app.on_remove(Health, lambda _, batch: [esper.delete_entity(entity, immediate=True) for entity in batch])
    esper.create_entity(Enemy())
    esper.create_entity(Enemy())
    assert list(world.query(Health)) == [3, 4]
    world.remove(3, Health)
    world.despawn(4)
    assert list(world.query()) == sorted(esper.get_entities()) == [1, 2]


def test_type_alias_is_for_plain_components_only(world):
    entity = world.spawn()
    esper.add_component(entity, Circle(3), type_alias=Shape)
    assert world.get(entity, Shape) == Circle(3) and not world.query(Circle)
    for component, alias in ((Health(), Enemy), (Shape(), Health)):
        esper.add_component(entity, component, type_alias=alias)
        with pytest.raises(InvalidValueError, match="type_alias"):
            world.query()
    assert esper.components_for_entity(entity) == (Circle(3),)


def test_processors_run_in_update_and_are_given_dt(app):
    log = []
    app.add_system(Noting("combat", log), phase=Phase.COMBAT)
    app.add_system(Noting("system", log))
    app.add_system(Noting("steering", log), phase=Phase.STEERING)
    esper.add_processor(Noting("low", log))
    esper.add_processor(Noting("high", log), priority=1)
    app.step()
    assert log == [(name, 0.1) for name in ("steering", "high", "low", "system", "combat")]


def test_mistakes_with_processors_are_explained(app):
    class Timeless(esper.Processor):
        def process(self):
            pass

    with pytest.raises(TypeError, match=r"Write Timeless\(\)"):
        app.add_system(Timeless)
    with pytest.raises(TypeError, match=r"function of \(dt\)"):
        app.add_system(Timeless())
    esper.add_processor(Timeless())
    with pytest.raises(TypeError, match="In the processor Timeless"):
        app.step()


def test_espers_own_events_work_and_belong_to_one_app(app):
    log = []

    def handler(word):
        log.append(word)

    esper.set_handler("shout", handler)
    with App():
        esper.dispatch_event("shout", "inner")
    esper.dispatch_event("shout", "outer")
    assert log == ["outer"]


def test_raw_calls_go_to_the_app_last_created_stepped_or_activated(app):
    with App() as other:
        esper.create_entity(Health(1))
        app.world.spawn(Health(2))
        esper.create_entity(Health(3))
        app.step()
        esper.create_entity(Health(4))
        other.activate()
        esper.create_entity(Health(5))
        assert app.world.query(Health)[Health.current].tolist() == [2, 4]
        assert other.world.query(Health)[Health.current].tolist() == [1, 3, 5]
    assert esper.create_entity() == 3 and app.world.exists(3)


@pytest.mark.parametrize("place", ["add_system", "after_tick"])
@pytest.mark.parametrize("fail", [False, True])
def test_a_nested_step_restores_the_outer_app(app, place, fail):
    def imagine(*_):
        with pytest.raises(ZeroDivisionError) if fail else inner:
            inner.step()
        esper.create_entity(Health())

    inner = App()
    inner.add_system(lambda *_: esper.create_entity(Enemy()) / (not fail))
    getattr(app, place)(imagine)
    app.step()
    assert [len(each.world.query(kind)) for each in (app, inner) for kind in (Health, Enemy)] == [1, 0, 0, 1]
    inner.close()


def test_an_app_leaves_other_esper_worlds_alone_and_gives_its_own_up():
    esper.switch_world("menu")
    button = esper.create_entity(Shape())
    with App() as app:
        name = esper.current_world
        assert not app.world.query()
    assert esper.current_world == "menu" and esper.has_component(button, Shape)
    assert name not in esper.list_worlds()
    esper.switch_world("default")
    esper.delete_world("menu")


def test_an_app_that_is_never_closed_is_still_freed():
    def play():
        app = App()
        app.on_remove(Health, lambda *_: app.send(None))
        app.world.spawn(Health())
        return esper.current_world, weakref.ref(app.world)

    name, world = play()
    gc.collect()
    with App():
        assert world() is None and name not in esper.list_worlds()
