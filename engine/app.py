"""The app: a world, the plugins that give it rules, and the loop that steps it."""

import dataclasses
import math
import numbers
from collections.abc import Callable, Mapping
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

import esper

from rabble.engine import edits, state
from rabble.engine.batch import Batch
from rabble.engine.errors import InvalidValueError, RabbleError
from rabble.engine.events import OUTSIDE
from rabble.engine.files import FilePath, is_rehearsing
from rabble.engine.grid import Grid
from rabble.engine.plugins import (
    Configurable,
    PluginReference,
    installed_plugin,
    is_configurable,
    with_defaults,
)
from rabble.engine.plugins import Plugin as Plugin
from rabble.engine.saving import loading
from rabble.engine.saving.recording import Recorder
from rabble.engine.saving.renames import Renames
from rabble.engine.saving.restoring import note_first_values, restore
from rabble.engine.saving.snapshots import Snapshot, Watcher, check_between_ticks, check_whole
from rabble.engine.schedule import Entry, Phase, References, Schedule, name_of
from rabble.engine.signatures import check_callable
from rabble.engine.store import check_kinds
from rabble.engine.world import World

if TYPE_CHECKING:
    from PIL.Image import Image

    from rabble.engine.graphics import Canvas, Controls

T = TypeVar("T")
System: TypeAlias = Callable[[World, float], None]

_NO_TIMES = dict.fromkeys(Phase, 0.0)
_stepping: list["App"] = []


class App:
    """One game. It owns an esper world until `close()`, and works as a context manager."""

    def __init__(self, grid: Grid | None = None, *, seed: int = 0, tick_rate: float = 30) -> None:
        if grid is not None and not isinstance(grid, Grid):
            raise TypeError(f"App: expected a Grid, as in load_map(path).grid, got a {type(grid).__name__}")
        if not isinstance(seed, numbers.Integral):
            raise InvalidValueError(f"App: expected a whole number as seed, got {seed!r:.60}")
        if not isinstance(tick_rate, numbers.Real) or not 0 < float(tick_rate) < math.inf:
            raise InvalidValueError(f"App: expected a tick_rate above 0, got {tick_rate!r:.60}")
        # Its own grid, so that one game's edits never reach the next that starts from the same map.
        self.world: World = World(None if grid is None else grid.copy(), int(seed), tick_rate)
        self.draws: list[Callable[[World, Canvas], None]] = []
        self.controls: list[Callable[[World, Controls], None]] = []
        self.phase_times: dict[Phase, float] = dict.fromkeys(Phase, 0.0)
        self.tick_seconds: float = 0.0
        self._draw_orders: list[float] = []
        self._observers: list[Callable[[App], None]] = []
        self._watchers: list[Watcher] = []
        self._load_hooks: list[Callable[[World], None]] = []
        # For data files: a look at a save or a replay before it is read, and a call at each frame.
        self._load_previews: list[Callable[[Any, Any, bool], None]] = []
        self._each_frame: list[Callable[[], None]] = []
        self._restore_hooks: list[Callable[[World], None]] = []
        self._renames: Renames = Renames()
        self._plugins: list[Plugin] = []
        self._only_required: list[Plugin] = []
        self._coming: list[list[Configurable]] = []
        self._installing: str = ""
        self._schedule: Schedule = Schedule()
        self._order: list[Entry] | None = None
        self._closed: bool = False
        self._half_way: bool = False  # a tick has begun and not ended
        self.add_system(apply_commands, phase=Phase.INPUT, label="commands")
        self.add_system(run_processors, label="processors")
        self.add_command(edits.ComponentEdit, edits.handle_edit)
        self.add_command(edits.TagEdit, edits.handle_tag)

    def add_plugins(self, *plugins: PluginReference) -> None:
        """Call each plugin with this app. A string names one that an installed package offers."""
        given = [installed_plugin(each) if isinstance(each, str) else each for each in plugins]
        # So that one which requires another of these gets it with the settings given here.
        self._coming.append([each for each in given if isinstance(each, Configurable)])
        try:
            for plugin in given:
                there = self._installed(plugin)
                if there is None:
                    self._install(with_defaults(plugin) if is_configurable(plugin) else plugin)
                elif there in self._only_required:
                    self._only_required.remove(there)
                else:
                    raise InvalidValueError(
                        f"The plugin {name_of(plugin)!r} was added twice. "
                        "app.require adds one unless it is there."
                    )
        finally:
            self._coming.pop()

    def require(self, plugin: PluginReference) -> None:
        """Add a plugin unless it is there. It may still be listed in `add_plugins` afterwards."""
        wanted: Any = installed_plugin(plugin) if isinstance(plugin, str) else plugin
        if self._installed(wanted) is None:
            if is_configurable(wanted):
                coming = (each for listed in self._coming for each in listed if type(each) is wanted)
                wanted = next(coming, None) or with_defaults(wanted)
            self._install(wanted)
            self._only_required.append(wanted)

    def replace_plugin(self, plugin: Plugin, replacement: PluginReference) -> None:
        """Add `replacement`, and pass over `plugin` wherever it is listed or required from now on."""
        check_callable(plugin, "plugin", "app")
        if plugin in self._plugins:
            raise InvalidValueError(
                f"The plugin {name_of(plugin)!r} is there already. Replace it before anything adds it."
            )
        self._plugins.append(plugin)
        self._only_required.append(plugin)
        self.require(replacement)

    def _installed(self, plugin: object) -> Plugin | None:
        kind = type(plugin) if isinstance(plugin, Configurable) else plugin
        there = next((each for each in self._plugins if each == kind or type(each) is kind), None)
        if there is not None and kind is not plugin and there != plugin:
            raise InvalidValueError(
                f"{plugin!r} cannot be added, as the app has {there!r}. An app has one of each plugin: "
                "add yours before any that requires it, or in the same call."
            )
        return there

    def _install(self, plugin: Any) -> None:
        if isinstance(plugin, list | tuple):
            raise TypeError(
                "Expected plugins as separate arguments, as in app.add_plugins(*default_plugins())"
            )
        check_callable(plugin, "plugin", "app")
        self._plugins.append(plugin)
        self.activate()
        outer, self._installing = self._installing, name_of(plugin)
        try:
            plugin(self)
        except BaseException:
            self._plugins.remove(plugin)
            raise
        finally:
            self._installing = outer

    def add_system(
        self,
        system: System | esper.Processor,
        *,
        phase: Phase = Phase.UPDATE,
        before: References = (),
        after: References = (),
        label: str | None = None,
        when: Callable[[World], object] | None = None,
    ) -> None:
        """Run `system(world, dt)`, or a processor's `process(dt)`, at each tick where `when(world)` holds."""
        if isinstance(system, esper.Processor):
            process = system.process
            check_callable(process, "processor's process", "dt")
            run: System = lambda _, dt: process(dt)  # noqa: E731
        else:
            check_callable(system, "system", "world", "dt")
            run = system
        if when is not None:
            check_callable(when, "run condition", "world")
        entry = self._schedule.add(system, run, phase, label, before, after)
        entry.plugin, entry.when = self._installing, when
        if when is not None:
            entry.run = lambda world, dt: run(world, dt) if when(world) else None
        self._order = None

    def add_resource(self, resource: T, *, transient: bool = False) -> T:
        """Keep one object of a type, for `world.resource`. A transient one is no part of the game's state."""
        kind = type(resource)
        if isinstance(resource, type):
            raise TypeError(f"Expected a resource, got its class. Write {resource.__name__}().")
        for other in self.world._resources:
            is_state = not transient and other not in self.world._transient
            if other is kind or (is_state and other.__name__ == kind.__name__):
                raise InvalidValueError(f"There is already a resource named {kind.__name__}")
        self.world._resources[kind] = resource
        if transient:
            self.world._transient.add(kind)
        else:
            self.world._new_resources.append(kind)
        return resource

    def add_command(self, kind: type[T], handler: Callable[[World, T], None]) -> None:
        """Have `handler(world, command)` carry out the commands of one dataclass."""
        if not isinstance(kind, type) or not dataclasses.is_dataclass(kind):
            raise TypeError(f"A command type must be a dataclass, got {kind!r:.60}")
        check_callable(handler, "command handler", "world", "command")
        for other, taken in self.world._handlers.items():
            if other.__name__ == kind.__name__:
                raise InvalidValueError(
                    f"A command named {kind.__name__} is already handled by {name_of(taken)!r}"
                )
        self.world._handlers[kind] = handler

    def on_add(self, kind: type, hook: Callable[[World, Batch], None]) -> None:
        """Call `hook(world, batch)` just after entities gain this component."""
        check_callable(hook, "hook", "world", "batch")
        check_kinds(kind)
        self.world._hooks.watch_add(kind, hook)

    def on_remove(self, kind: type, hook: Callable[[World, Batch], None]) -> None:
        """Call `hook(world, batch)` just before entities lose this component, or are despawned with it."""
        check_callable(hook, "hook", "world", "batch")
        check_kinds(kind)
        self.world._hooks.watch_remove(kind, hook)

    def after_tick(self, observer: Callable[["App"], None]) -> None:
        """Call `observer(app)` after each tick, to watch the game. It must not change it."""
        check_callable(observer, "observer", "app")
        self._observers.append(observer)

    def on_load(self, hook: Callable[[World], None]) -> None:
        """Call `hook(world)` with a file's state before it replaces the game, to update or refuse it."""
        check_callable(hook, "hook", "world")
        self._load_hooks.append(hook)

    def on_restore(self, hook: Callable[[World], None]) -> None:
        """Call `hook(world)` after each load, restore and rewind, to drop caches. It must change no state."""
        check_callable(hook, "hook", "world")
        self._restore_hooks.append(hook)

    def add_renames(self, renames: Mapping[str, str | type | None]) -> None:
        """Say what one version renamed, as in {"Hp": "Life", "Life.hp": "left"}. None lets a thing go."""
        self._renames.add(renames)

    def add_draw(self, draw: "Callable[[World, Canvas], None]", *, order: float = 0) -> None:
        """Call `draw(world, canvas)` for each frame. A higher order draws on top."""
        check_callable(draw, "draw function", "world", "canvas")
        place = sum(other <= order for other in self._draw_orders)
        self._draw_orders.insert(place, order)
        self.draws.insert(place, draw)

    def add_controls(self, read: "Callable[[World, Controls], None]") -> None:
        """Call `read(world, controls)` for each frame in a window, to turn keys and clicks into commands."""
        check_callable(read, "controls function", "world", "controls")
        self.controls.append(read)

    def send(self, command: object) -> None:
        """Queue a copy of a command, for the start of the next tick."""
        self.world.send(command)

    def step(self, ticks: int = 1) -> None:
        """Run whole ticks, with no window."""
        if not (type(ticks) is int or isinstance(ticks, numbers.Integral)) or ticks < 0:
            raise InvalidValueError(f"step: expected a whole number of ticks, 0 or more, got {ticks!r:.60}")
        if self in _stepping:
            raise RabbleError("An app cannot be stepped from inside its own step")
        link = self.world._link
        if self._closed or esper.current_world != link.name:
            self.activate()
        if self._order is None:
            self._systems()
        if ticks and self.world._new_resources:
            note_first_values(self.world)
        observers = [] if is_rehearsing() else self._observers
        _stepping.append(self)
        try:
            for _ in range(ticks):
                if self._watchers:
                    self._watched_tick()
                else:
                    self._tick()
                for observer in observers:
                    observer(self)
        finally:
            _stepping.pop()
            if _stepping or self._closed or esper.current_world != link.name:
                (_stepping[-1] if _stepping else self).activate()

    def _systems(self) -> list[Entry]:
        if self._order is None:
            self._order = self._schedule.ordered()
            self.world._events.positions = {entry.name: place for place, entry in enumerate(self._order)}
        return self._order

    def _phases(self) -> dict[str, int]:
        return {entry.name: int(entry.phase) for entry in self._systems()}

    def _check_not_stepping(self, doing: str) -> None:
        if self in _stepping:
            raise RabbleError(f"Cannot {doing} from inside the app's own step, since that runs ticks too")

    def _watched_tick(self) -> None:
        for watcher in list(self._watchers):
            watcher._before_tick()
        try:
            self._tick()
        except BaseException as error:
            for watcher in list(self._watchers):
                watcher._tick_failed(error)
            raise
        for watcher in list(self._watchers):
            watcher._after_tick()

    def _tick(self) -> None:
        world = self.world
        dt = 1.0 / world._tick_rate
        events, journal, link = world._events, world._journal, world._link
        times = _NO_TIMES.copy()
        started = last = perf_counter()
        if journal:
            world._pick_up_raw_changes()
        systems = self._order or self._systems()
        self._half_way = True
        try:
            for entry in systems:
                events.system = entry.name
                if esper.current_world != link.name:
                    link.activate()
                entry.run(world, dt)
                if journal:
                    world._pick_up_raw_changes()
                now = perf_counter()
                times[entry.phase] += now - last
                last = now
        except Exception as error:
            error.add_note(f"In system {events.system!r}, at tick {world.tick}.")
            raise
        finally:
            events.system = OUTSIDE
        if events.runs:
            events.keep_only(world._tick)
        world._tick += 1
        self._half_way = False
        self.phase_times, self.tick_seconds = times, perf_counter() - started

    def checksum(self) -> str:
        """A digest of all state. Equal games have equal checksums, in any process."""
        return state.checksum(state.capture(self.world))

    def save(self, path: FilePath) -> None:
        """Write all state to a file. Until that is whole, any earlier file there stays as it was."""
        check_whole(self, "save")
        loading.save(self, path)

    def load(self, path: FilePath) -> None:
        """Replace all state with a save's. The app needs the same plugins. A failed load changes nothing."""
        check_between_ticks(self.world, "load")
        self.activate()
        self.restore(Snapshot(loading.read_save(self, path)))

    def snapshot(self) -> Snapshot:
        """A copy of all state, in memory."""
        check_whole(self, "take a snapshot")
        return Snapshot(state.capture(self.world))

    def restore(self, snapshot: Snapshot) -> None:
        """Replace all state with a snapshot's, from this app or another with the same plugins."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"restore: expected what app.snapshot() returns, got {snapshot!r:.60}")
        check_between_ticks(self.world, "restore a snapshot")
        self.activate()
        try:
            restore(self.world, snapshot._state)
            self._half_way = False
            for hook in self._restore_hooks:
                hook(self.world)
            for watcher in list(self._watchers):
                watcher._restored()
        finally:
            (_stepping[-1] if _stepping else self).activate()

    def record_replay(
        self, path: FilePath, *, setup: Mapping[str, Any] | None = None, ticks_per_check: int = 1
    ) -> Recorder:
        """Record the game from here on. `setup` is for whoever builds an app to play it in."""
        return Recorder(self, path, setup or {}, ticks_per_check)

    def run(
        self,
        *,
        title: str = "Rabble",
        size: tuple[int, int] = (1280, 720),
        ticks: int | None = None,
        screenshot: FilePath | None = None,
        record: FilePath | None = None,
    ) -> None:
        """Play in a window, until it is closed or `ticks` have run."""
        from rabble.engine import graphics

        self.step(0)
        graphics.run(self, title=title, size=size, ticks=ticks, screenshot=screenshot, record=record)

    def screenshot(self, path: FilePath | None = None, size: tuple[int, int] = (1280, 720)) -> "Image":
        """Draw the game as it stands, with no window."""
        from rabble.engine import graphics

        return graphics.screenshot(self, path, size)

    def activate(self) -> None:
        """Send raw esper calls to this app's world."""
        if self._closed:
            raise RabbleError("This app is closed")
        self.world._link.activate()

    def close(self) -> None:
        """Give up the esper world. The app can no longer be stepped."""
        if self in _stepping:
            raise RabbleError("An app cannot be closed from inside its own step")
        try:
            while self._watchers:
                self._watchers[-1].close()
        finally:
            self._closed = True
            self.world._link.close()
            if _stepping:
                _stepping[-1].activate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def apply_commands(world: World, dt: float) -> None:
    # Those that a handler sends wait for the next tick.
    for _ in range(len(world._commands)):
        command = world._commands.popleft()
        try:
            world._handlers[type(command)](world, command)
        except Exception as error:
            error.add_note(f"While handling {command!r:.200}.")
            raise


def run_processors(world: World, dt: float) -> None:
    for processor in list(world._link.processors):
        try:
            world._link.activate()
            processor.process(dt)
            world._sync()
        except Exception as error:
            error.add_note(f"In the processor {type(processor).__name__}.")
            raise
