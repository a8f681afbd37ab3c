"""All that engine/esper_link.py assumes of esper's insides. If one fails, esper has changed."""

import ast
import inspect

import esper
import pytest

SLOTS = (
    "_entity_count",
    "_components",
    "_entities",
    "_dead_entities",
    "_get_component_cache",
    "_get_components_cache",
    "_processors",
    "_processors_dict",
    "_cache_dirty",
    "process_times",
    "event_registry",
)


class A:
    pass


class B:
    pass


class Spy:
    """Stands for a table, and notes each operation on it. One that it does not list is an error."""

    def __init__(self, target, log, name):
        self.target, self.log, self.name = target, log, name

    def _call(self, operation, *arguments):
        self.log.append((self.name, operation))
        result = getattr(self.target, operation)(*arguments)
        return Spy(result, self.log, "members") if isinstance(result, set) else result

    def __bool__(self):
        return bool(self.target)


def _spied(operation):
    return lambda self, *arguments: self._call(operation, *arguments)


for _name in ("getitem", "setitem", "delitem", "contains", "iter", "len", "next"):
    setattr(Spy, f"__{_name}__", _spied(f"__{_name}__"))
for _name in ("get", "add", "discard", "clear"):
    setattr(Spy, _name, _spied(_name))

# What the link's stand-ins answer to.
SUPPORTED = {
    "counter": {"__next__"},
    "types": {"__contains__", "__getitem__", "__setitem__", "__delitem__", "get", "clear"},
    "members": {"add", "discard", "__iter__", "__len__"},
    "entities": {"__contains__", "__getitem__", "__setitem__", "__delitem__", "__iter__", "get", "clear"},
    "doomed": {"add", "__contains__", "__iter__", "clear"},
}

READS = {
    "entity_exists": lambda: esper.entity_exists(1),
    "get_entities": lambda: list(esper.get_entities()),
    "component_for_entity": lambda: esper.component_for_entity(1, A),
    "components_for_entity": lambda: esper.components_for_entity(1),
    "has_component": lambda: esper.has_component(1, A),
    "has_components": lambda: esper.has_components(1, A, B),
    "get_component": lambda: esper.get_component(A),
    "get_components": lambda: esper.get_components(A, B),
    "try_component": lambda: esper.try_component(1, A),
    "try_components": lambda: esper.try_components(1, A, B),
}
# Each change, and the operation by which the link hears of it.
CHANGES = {
    "create_entity": (lambda: esper.create_entity(A()), ("entities", "__setitem__")),
    "delete_entity": (lambda: esper.delete_entity(1), ("doomed", "add")),
    "delete_entity at once": (lambda: esper.delete_entity(1, immediate=True), ("entities", "__delitem__")),
    "add_component": (lambda: esper.add_component(1, A()), ("members", "add")),
    "remove_component": (lambda: esper.remove_component(1, A), ("members", "discard")),
    "try_remove_component": (lambda: esper.try_remove_component(1, A), ("members", "discard")),
    "clear_database": (esper.clear_database, ("entities", "clear")),
    "clear_dead_entities": (esper.clear_dead_entities, ("entities", "__delitem__")),
    "process": (esper.process, ("entities", "__delitem__")),
    "timed_process": (esper.timed_process, ("entities", "__delitem__")),
}


@pytest.fixture
def log():
    """A plain esper world, in which entity 1 has A and B, and entity 2 is about to be deleted."""
    notes = []
    tables = (iter(range(3, 99)), {A: {1}, B: {1}}, {1: {A: A(), B: B()}, 2: {}}, {2})
    names = ("counter", "types", "entities", "doomed")
    spies = [Spy(table, notes, name) for table, name in zip(tables, names, strict=True)]
    esper._context_map["contract"] = (*spies, {}, {}, [], {}, False, {}, {})
    esper.switch_world("contract")
    yield notes
    esper.switch_world("default")
    esper.delete_world("contract")


def test_a_world_is_eleven_slots_in_a_known_order(log):
    given = tuple(object() for _ in SLOTS)
    esper._context_map["slots"] = given
    esper.switch_world("slots")
    assert tuple(vars(esper)[name] for name in SLOTS) == given
    assert esper.current_world == "slots"
    esper._entity_count = counter = object()
    esper.switch_world("contract")
    assert esper._context_map["slots"] == (counter, *given[1:])
    esper.delete_world("slots")
    assert "slots" not in esper.list_worlds()


def test_no_other_function_touches_the_tables():
    touching = {
        node.name.lstrip("_")
        for node in ast.parse(inspect.getsource(esper)).body
        if isinstance(node, ast.FunctionDef)
        and any(isinstance(each, ast.Name) and each.id in SLOTS[:4] for each in ast.walk(node))
    }
    assert "create_entity" in touching
    assert touching <= READS.keys() | CHANGES.keys() | {"switch_world"}


@pytest.mark.parametrize("name", READS)
def test_reads_use_only_what_the_link_answers(log, name):
    READS[name]()
    assert log
    for table, operation in log:
        assert operation in SUPPORTED[table] - {"add", "discard", "clear", "__setitem__", "__delitem__"}


@pytest.mark.parametrize("name", CHANGES)
def test_each_change_is_heard(log, name):
    change, signal = CHANGES[name]
    change()
    assert signal in log
    assert all(operation in SUPPORTED[table] for table, operation in log)


@pytest.mark.parametrize("name", ["add_component", "remove_component", "try_remove_component"])
def test_the_member_set_hears_before_the_entitys_dict_changes(log, name):
    components = esper._entities.target[1]
    before, seen = dict(components), []

    class Members(set):
        def add(self, entity):
            seen.append(dict(components))

        discard = add

    esper._components.target[A] = Members({1})
    CHANGES[name][0]()
    assert seen == [before]
    assert components != before


def test_a_new_entity_is_entered_whole_with_the_next_id(log):
    first = A()
    assert esper.create_entity(first) == 3
    assert log[-1] == ("entities", "__setitem__")
    assert esper._entities.target[3] == {A: first}


def test_a_type_that_the_table_claims_to_have_gets_no_set_of_espers(log):
    esper.create_entity(A())
    esper.add_component(1, B())
    assert ("types", "__setitem__") not in log


def test_clear_database_restarts_the_ids_before_it_clears_the_entities(log):
    counter = esper._entity_count

    class Entities(dict):
        def clear(self):
            esper._entity_count = counter

    esper._entities = Entities()
    esper.clear_database()
    assert esper.create_entity() == 3


def test_emptying_the_two_caches_outdates_every_query(log):
    caches = esper._context_map["contract"][4:6]
    one, both = esper.get_component(A), esper.get_components(A, B)
    assert esper.get_component(A) is one and esper.get_components(A, B) is both
    esper.clear_cache()
    one, both = esper.get_component(A), esper.get_components(A, B)
    for cache in caches:
        cache.clear()
    assert esper.get_component(A) is not one and esper.get_components(A, B) is not both


def test_processors_stay_in_the_list_given_highest_priority_first(log):
    class Early(esper.Processor):
        pass

    class Late(esper.Processor):
        pass

    processors, late, early = esper._context_map["contract"][6], Late(), Early()
    esper.add_processor(late)
    esper.add_processor(early, priority=5)
    assert processors == [early, late]
    esper.remove_processor(Early)
    assert processors == [late]
