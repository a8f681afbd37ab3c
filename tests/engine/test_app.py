"""Ticks, the order of systems, plugins and hooks."""

import functools
import itertools
import math
import sys

import numpy as np
import pytest

from rabble.components import Faction, Health, Position, Steering
from rabble.engine import App, InvalidValueError, NotFoundError, Phase, RabbleError


@pytest.fixture
def app():
    with App() as app:
        yield app


def recorder(name, log):
    def system(world, dt):
        log.append(name)

    system.__name__ = name
    return system


def order(**systems):
    log = []
    with App() as app:
        for name, options in systems.items():
            app.add_system(recorder(name, log), **options)
        app.step()
    return "".join(log)


def test_the_time_step_is_fixed_and_counted_in_ticks():
    seen = []
    with App(tick_rate=20) as app:
        app.add_system(lambda world, dt: seen.append((world.tick, dt)))
        app.step(2)
        app.step(0)
        app.step()
        assert seen == [(0, 0.05), (1, 0.05), (2, 0.05)]
        assert (app.world.tick, app.world.ticks(0.26)) == (3, 5)


@pytest.mark.parametrize("options", [{"seed": 1.5}, {"tick_rate": 0}, {"tick_rate": math.nan}], ids=repr)
def test_bad_settings_are_refused(options):
    with pytest.raises(InvalidValueError, match=next(iter(options))):
        App(**options)


@pytest.mark.parametrize("ticks", [-1, 0.5, None])
def test_step_takes_whole_ticks(app, ticks):
    with pytest.raises(InvalidValueError, match="whole number of ticks"):
        app.step(ticks)


def test_phases_run_in_the_documented_order_and_update_is_the_default(app):
    log = []
    for phase in reversed(Phase):
        app.add_system(recorder(phase.name, log), **({} if phase is Phase.UPDATE else {"phase": phase}))
    app.step()
    expected = "INPUT STRATEGY PERCEPTION DECISION NAVIGATION STEERING UPDATE COMBAT ANIMATION CLEANUP"
    assert " ".join(log) == expected


def test_only_a_system_that_asks_for_a_place_moves():
    assert order(a={}, b={}, c={}) == "abc"
    assert order(a={}, b={}, c={"before": "b"}) == "acb"
    assert order(a={}, b={}, c={"after": "a"}) == "abc"
    assert order(a={"after": "c"}, b={}, c={}, d={}) == "bcad"
    assert order(a={}, b={"before": "c"}, c={}, d={"before": "a"}) == "dabc"
    assert order(a={}, b={"after": "commands"}, c={"before": "a"}) == "cab"
    assert order(a={"after": "b"}, b={"before": "a"}) == "ba"


def test_random_constraints_are_all_met_and_a_newcomer_reorders_nobody():
    random = np.random.default_rng(0)
    for _ in range(150):
        hidden = [str(name) for name in random.permutation(list("abcdef"))]
        systems = {name: {"before": [], "after": []} for name in "abcdef"}
        pairs = [pair for pair in itertools.combinations(hidden, 2) if random.random() < 0.25]
        for first, second in pairs:
            if random.random() < 0.5:
                systems[first]["before"].append(second)
            else:
                systems[second]["after"].append(first)
        found = order(**systems)
        assert sorted(found) == sorted(hidden)
        assert all(found.index(first) < found.index(second) for first, second in pairs)
        assert order(**systems, z={"before": hidden[3]}).replace("z", "") == found


def test_a_system_is_named_by_itself_or_by_a_label_that_its_replacement_inherits(app):
    log = []
    first = recorder("a", log)
    app.add_system(first)
    app.add_system(recorder("b", log), before=first)
    app.step()
    assert log == ["b", "a"]
    assert order(a={"after": "move"}, b={"label": "move"}) == "ba"
    assert order(a={"after": "move"}, c={"label": "move"}, d={"label": "move"}) == "cda"


def test_a_cycle_names_every_system_in_it_before_any_runs(app):
    log = []
    app.add_system(recorder("bystander", log), phase=Phase.INPUT)
    for name, other in (("eat", "sleep"), ("sleep", "work"), ("work", "eat")):
        app.add_system(recorder(name, log), before=other)
    with pytest.raises(InvalidValueError, match="cycle") as raised:
        app.step()
    assert all(name in str(raised.value) for name in ("eat", "sleep", "work"))
    assert "bystander" not in str(raised.value) and not log and app.world.tick == 0


def test_other_ordering_errors_name_the_systems():
    with pytest.raises(NotFoundError, match=r"'a' is to run after 'mvoe'.*Did you mean 'move'"):
        order(a={"after": "mvoe"}, b={"label": "move"})
    with pytest.raises(InvalidValueError, match="'a' cannot run before 'b': it is in COMBAT"):
        order(a={"phase": Phase.COMBAT, "before": "b"}, b={})
    with pytest.raises(InvalidValueError, match="Did you mean 'COMBAT'"):
        order(a={"phase": "combat"})


def test_a_system_that_could_not_work_is_refused_when_added(app):
    def forgetful(world):
        pass

    def lazy(world, dt):
        yield

    async def waiting(world, dt):
        pass

    for system, message in ((forgetful, r"takes \(world\)"), (lazy, "never run"), (waiting, "never run")):
        with pytest.raises(TypeError, match=message):
            app.add_system(system)
    system = recorder("a", [])
    app.add_system(system)
    with pytest.raises(InvalidValueError, match="'a' was added to UPDATE twice"):
        app.add_system(system)


def test_a_system_added_during_a_tick_starts_with_the_next(app):
    log = []
    app.add_system(lambda world, dt: world.tick or app.add_system(recorder("new", log), phase=Phase.CLEANUP))
    app.step(3)
    assert log == ["new", "new"]


def test_an_error_names_the_system_the_tick_and_the_entity(app):
    def curse(world, dt):
        world.query(Health)[Health.current] = [1, math.nan if world.tick == 2 else 1]

    app.world.spawn_batch(2, Health())
    app.add_system(curse)
    with pytest.raises(InvalidValueError, match=r"(?s)of entity 2.*In system 'curse', at tick 2"):
        app.step(5)
    app.close()


@pytest.mark.parametrize("call", ["step", "close"])
@pytest.mark.parametrize("observer", [False, True])
def test_an_app_cannot_be_stepped_or_closed_from_inside(app, call, observer):
    (app.after_tick if observer else app.add_system)(lambda *_: getattr(app, call)())
    with pytest.raises(RabbleError, match="inside its own step"):
        app.step()


def test_a_closed_app_can_be_read_but_not_stepped(app):
    app.world.spawn(Health(4))
    app.close()
    assert app.world.get(1, Health).current == 4
    with pytest.raises(RabbleError, match="closed"):
        app.step()


def test_observers_see_each_finished_tick(app):
    seen = []
    app.after_tick(lambda app: seen.append(app.world.tick))
    app.step(2)
    assert seen == [1, 2]


def test_a_plugin_is_any_callable_and_is_added_once(app):
    log = []

    def base(app):
        log.append("base")

    class Configured:
        def __call__(self, app):
            app.require(base)
            log.append("object")

    app.add_plugins(Configured(), functools.partial(lambda word, app: log.append(word), "partial"), base)
    app.require(base)
    assert log == ["base", "object", "partial"]
    with pytest.raises(InvalidValueError, match="'base' was added twice"):
        app.add_plugins(base)
    with pytest.raises(TypeError, match=r"\*default_plugins"):
        app.add_plugins([base])


def test_plugins_may_require_each_other(app):
    log = []

    def hen(app):
        app.require(egg)
        log.append("hen")

    def egg(app):
        app.require(hen)
        log.append("egg")

    app.add_plugins(hen, egg)
    assert log == ["egg", "hen"]


def test_an_installed_plugin_can_be_named_and_is_off_until_it_is(tmp_path, monkeypatch):
    (tmp_path / "weather_pack.py").write_text("def plugin(app):\n    app.world.spawn()\n")
    info = tmp_path / "weather_pack-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: weather-pack\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[rabble.plugins]\nweather = weather_pack:plugin\n")
    monkeypatch.syspath_prepend(tmp_path)
    with App() as app:
        app.step()
        with pytest.raises(NotFoundError, match="Did you mean 'weather'"):
            app.add_plugins("wether")
        assert "weather_pack" not in sys.modules
        app.add_plugins("weather")
        app.require("weather")
        assert len(app.world.query()) == 1
        with pytest.raises(InvalidValueError, match="added twice"):
            app.add_plugins(sys.modules.pop("weather_pack").plugin)


def watch(app, *kinds):
    log = []
    for kind in kinds:
        app.on_add(kind, lambda _, batch, name=kind.__name__: log.append((f"+{name}", list(batch))))
        app.on_remove(kind, lambda _, batch, name=kind.__name__: log.append((f"-{name}", list(batch))))
    return log


def test_hooks_hear_of_every_way_in_and_out(app):
    world, log = app.world, watch(app, Position)
    world.spawn(Steering())
    world.spawn_batch(2, Position())
    world.spawn_batch(0, Position())
    world.spawn()
    world.add([3, 4], Position())
    world.remove([1, 99], Position)
    world.despawn([1, 2, 3])
    signs, ids = zip(*log, strict=True)
    assert "".join(sign[0] for sign in signs) == "++-+--"
    assert ids == ([1], [2, 3], [3], [3, 4], [1], [2, 3])


def test_hooks_see_whole_entities(app):
    seen = []
    for add_hook in (app.on_add, app.on_remove):
        add_hook(Position, lambda _, batch: seen.extend(batch[Health.current].tolist()))
    app.world.despawn(app.world.spawn(Position(), Health(7)))
    assert seen == [7, 7]


@pytest.mark.parametrize("meddler", [Faction, Health, Position])
@pytest.mark.parametrize("start", ["despawn", "remove"])
def test_each_remove_hook_runs_once_though_one_of_them_despawns(app, meddler, start):
    app.on_remove(meddler, lambda world, batch: world.despawn(batch))
    log = watch(app, Faction, Health, Position)
    units = app.world.spawn_batch(2, Faction(), Health(), Position())
    log.clear()
    app.world.despawn(units) if start == "despawn" else app.world.remove(units, Faction, Health, Position)
    assert sorted(log) == [("-Faction", [1, 2]), ("-Health", [1, 2]), ("-Position", [1, 2])]
    assert not app.world.query()


def test_a_hook_may_spawn_enough_to_move_the_rows(app):
    app.on_remove(Health, lambda world, batch: world.spawn_batch(5000, Position()))
    app.world.despawn(app.world.spawn_batch(9))
    first, second = app.world.spawn_batch(2, Health())
    app.world.despawn(first)
    assert list(app.world.query(Health)) == [second] and len(app.world.query(Position)) == 5000


def test_an_entity_stays_if_its_remove_hook_fails(app):
    failures = [1]
    app.on_remove(Health, lambda world, batch: failures and 1 / (failures.pop() - 1))
    log = watch(app, Health)
    entity = app.world.spawn(Health())
    with pytest.raises(ZeroDivisionError):
        app.world.despawn(entity)
    assert app.world.has(entity, Health)
    app.world.despawn(entity)
    assert log == [("+Health", [1]), ("-Health", [1])]
