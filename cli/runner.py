"""Plays any game the way its flags ask: in a window, headless, or offscreen where there is no display."""

import abc
import contextlib
import gc
import math
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from rabble.cli.compile_ahead import route_some_units
from rabble.cli.compiling import CompilerClock, compile_progress
from rabble.cli.flags import Flags
from rabble.cli.output import say, unused_name
from rabble.cli.quick_saves import quick_save_path
from rabble.cli.recording import recording
from rabble.cli.setups import Setup
from rabble.components import Steering
from rabble.engine import App, InvalidValueError, Plugin, RabbleError, Scenes, World, graphics
from rabble.engine.files import writable
from rabble.engine.graphics.inspector_key import open_with_the_window
from rabble.engine.graphics.output import recording_path, screenshot_path
from rabble.engine.saving.snapshots import is_repeating
from rabble.engine.saving.timeline import Timeline
from rabble.engine.scenes.stack import top_app

LONGEST_GAME = 1200  # seconds of game time, after which a headless run with no --ticks is stopped
RECORDING_LENGTH = 30  # seconds of game time that are recorded offscreen with no --ticks
SCREENSHOT_SIZE = (1280, 720)
GIF_SIZE = (960, 540)
UNASKED_GIF_SIZE = (800, 450)


class Demo(Protocol):
    """What the package of a demo exports, or its `GAME` has. It may also have a `LONGEST_GAME` of its own."""

    def build(self, *, seed: int, bot: bool, **own_flags: Any) -> App:
        """A new game. With `bot`, a bot plays the player's part."""

    def warm_up(self) -> None:
        """Compile or load every kernel, so that none stalls the game."""

    def watch_only(self, world: World) -> None:
        """Have the interface offer no orders, since a replay is being played."""

    def count_units(self, world: World) -> int: ...

    def is_over(self, world: World) -> bool: ...

    def report(self, world: World) -> dict[str, Any]:
        """The demo's own part of the result."""


def check_output_files(flags: Flags) -> None:
    """Refuse now what would otherwise fail only after the whole run."""
    if flags.inspect and flags.headless:
        raise InvalidValueError("--inspect needs a window, and --headless opens none.")
    check_pictures(flags.screenshot, flags.record)
    if flags.save_replay:
        replay = writable(flags.save_replay, "replay").resolve()
        for other in (flags.screenshot, flags.record, *flags.own().values()):
            if isinstance(other, Path) and other.resolve() == replay:
                raise InvalidValueError(f"--save-replay {flags.save_replay}: another flag names that file.")


def check_pictures(screenshot: Path | None, gif: Path | None) -> None:
    if screenshot:
        screenshot_path(screenshot)
    if gif:
        recording_path(gif)


class Game(contextlib.ExitStack, abc.ABC):
    """One game, with the time of each of its ticks. Progress shows until `launched()`."""

    longest: float = LONGEST_GAME

    def __init__(self, title: str, size: tuple[int, int]) -> None:
        super().__init__()
        self.title, self.size = title, size
        self._tick_seconds: list[float] = []
        self._compiler = CompilerClock()
        with contextlib.ExitStack() as opened:
            self._launching = opened.enter_context(contextlib.ExitStack())
            self._launching.enter_context(compile_progress())
            self.app = self._build(opened)
            self._units_start = self.count_units()
            opened.enter_context(self._compiler.running())
            gc.freeze()  # all this stays to the end: spare ticks, and the exit, a walk over it
            self.push(opened.pop_all())

    @abc.abstractmethod
    def _build(self, opened: contextlib.ExitStack) -> App | Scenes:
        """Make the game, `watch` each of its apps, and leave on `opened` what must be closed."""

    @abc.abstractmethod
    def count_units(self) -> int: ...

    @abc.abstractmethod
    def is_over(self) -> bool: ...

    @abc.abstractmethod
    def report(self) -> dict[str, Any]:
        """The game's own part of the result."""

    def watch(self, app: App) -> None:
        app.after_tick(self._note_time)

    def launched(self) -> None:
        self._launching.close()

    @property
    def ticks(self) -> int:
        return len(self._tick_seconds)

    def _note_time(self, app: App) -> None:
        compiling = self._compiler.take_within_last(app.tick_seconds)
        if not is_repeating(app):
            self._tick_seconds.append(max(0.0, app.tick_seconds - compiling))

    def step_to(self, ticks: int | None) -> None:
        """Step until `ticks` have run in all, or with None until the game is over."""
        if ticks is not None:
            self.app.step(ticks - self.ticks)
            return
        limit = top_app(self.app).world.ticks(self.longest)
        while not self.is_over():
            if self.ticks >= limit:
                say(f"Stopped after {limit} ticks with the game not over. Give --ticks to run for longer.")
                return
            self.app.step()

    def result(self) -> dict[str, Any]:
        return self.summarise(
            {"checksum": self.app.checksum(), "units_end": self.count_units(), **self.report()}
        )

    def summarise(self, end: dict[str, Any]) -> dict[str, Any]:
        """The result, given the `checksum`, `units_end` and the game's own keys."""
        median = p99 = None
        if self._tick_seconds:
            median, p99 = (np.percentile(self._tick_seconds, [50, 99]) * 1000).round(4).tolist()
        return {
            "ticks": self.ticks,
            "checksum": end["checksum"],
            "units_start": self._units_start,
            "units_end": end["units_end"],
            "tick_ms": {"median": median, "p99": p99},
            **end,
        }


class DemoGame(Game):
    def __init__(self, name: str, demo: Demo, flags: Flags, plugins: Sequence[Plugin], bot: bool) -> None:
        self._setup = Setup(name, flags, bot, flags.plugin or ())
        self._demo, self._plugins = demo, plugins
        self.longest = getattr(demo, "LONGEST_GAME", LONGEST_GAME)
        super().__init__(f"Rabble: {name}", SCREENSHOT_SIZE)

    def _build(self, opened: contextlib.ExitStack) -> App | Scenes:
        app = self._prepare(opened)
        self.watch(app)
        opened.enter_context(recording(app, self._setup))
        return app

    def _prepare(self, opened: contextlib.ExitStack) -> App:
        """A game at its start, with the kernels that it needs."""
        setup, flags = self._setup, self._setup.flags
        # Built first, so that a bad map or plugin is refused before the long wait.
        app = opened.enter_context(self._demo.build(seed=flags.seed, bot=setup.bot, **flags.own()))
        self._equip(app)
        if app.world.grid is not None and app.world.query(Steering):
            route_some_units()
        self._demo.warm_up()
        app.activate()
        return app

    def _equip(self, app: App) -> None:
        """Make this the game that the result is about."""
        app.add_plugins(graphics.quick_save_plugin(quick_save_path(self._setup.demo)), *self._plugins)
        app.step(0)
        if self._plugins:
            app.checksum()  # state that it refuses must not cost the whole run
        self._played = app

    def count_units(self) -> int:
        return self._demo.count_units(self._played.world)

    def is_over(self) -> bool:
        return self._demo.is_over(self._played.world)

    def report(self) -> dict[str, Any]:
        return self._demo.report(self._played.world)


def play(name: str, start: Callable[[bool], Game], flags: Flags) -> tuple[dict[str, Any], RabbleError | None]:
    """Run the game that `start(bot)` makes.

    Returns its result, and the error if a picture that was asked for could not be made.
    """
    if not flags.headless:
        try:
            return _play_in_window(start, flags), None
        except graphics.NoDisplayError as error:
            say(f"{error}\nRunning offscreen instead, with a bot in your place.")
        except graphics.NoOpenGLError as error:
            say(f"Cannot open a window. {error}\nRunning without one, with a bot in your place.")

    with start(True) as game:
        if flags.screenshot or flags.record or not flags.headless:
            try:
                _play_offscreen(name, game, flags)
                return game.result(), None
            except graphics.NoOpenGLError as error:
                say(f"{error}\nSimulating without a picture.")
        game.launched()
        game.step_to(flags.ticks)
        unwritten = " or ".join(str(path) for path in (flags.screenshot, flags.record) if path)
        failure = graphics.NoOpenGLError(f"Cannot write {unwritten} without OpenGL.") if unwritten else None
        return game.result(), failure


def require_display() -> None:
    """Spares building a game for nobody."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise graphics.NoDisplayError("There is no display to open a window on: DISPLAY is not set.")


def _play_in_window(start: Callable[[bool], Game], flags: Flags) -> dict[str, Any]:
    require_display()
    with start(False) as game:
        top_app(game.app).add_draw(
            lambda world, canvas: game.launched(), order=math.inf
        )  # it has kernels too
        open_with_the_window(flags.inspect)
        game.app.run(
            title=game.title,
            size=game.size,
            ticks=flags.ticks,
            screenshot=flags.screenshot,
            record=flags.record,
        )
        announce(flags.record, flags.screenshot)
        if timeline := Timeline.of(top_app(game.app)):
            timeline.close()  # the result is that of the latest tick, as a replay's is
        return game.result()


def _play_offscreen(name: str, game: Game, flags: Flags) -> None:
    length = top_app(game.app).world.ticks(RECORDING_LENGTH) if flags.ticks is None else flags.ticks
    unasked = not (flags.headless or flags.screenshot or flags.record)  # the user came to see something
    size = UNASKED_GIF_SIZE if unasked else GIF_SIZE if flags.record else game.size
    game.app.screenshot(size=size)  # finds out early if there is no OpenGL, and compiles drawing's kernels
    game.launched()
    if gif := unused_name(f"rabble-{name}", ".gif") if unasked else flags.record:
        say(f"Recording {length} ticks to {gif}...")
        graphics.record(game.app, gif, length, size=size)
        announce(gif)
    game.step_to(flags.ticks if flags.headless else length)
    if flags.screenshot:
        game.app.screenshot(flags.screenshot, size=game.size)
        announce(flags.screenshot)


def announce(*paths: Path | None) -> None:
    for path in filter(None, paths):
        say(f"Wrote {path.absolute()}")
