"""The stack of scenes. Only the top one runs."""

import copy
import hashlib
import inspect
import json
import numbers
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from rabble.engine.app import App, Plugin
from rabble.engine.errors import InvalidValueError, NotFoundError, RabbleError, suggest
from rabble.engine.files import FilePath
from rabble.engine.saving.timeline import is_behind
from rabble.engine.scenes.changes import (
    Change,
    Opening,
    PopScene,
    ReplaceScene,
    ResetScenes,
    chosen_change,
    scenes_plugin,
)

if TYPE_CHECKING:
    from PIL.Image import Image

BuildScene: TypeAlias = Callable[..., App]

MAX_DEPTH = 64


@dataclass(eq=False)
class Scene:
    name: str
    app: App
    arguments: dict[str, Any]
    number: int  # how many scenes were opened before it
    backdrop_size: tuple[int, int] | None = None  # the size at which it holds a picture of those beneath


class Scenes:
    """A game of several apps. Each scene is a function `(seed, **arguments) -> App`, known by its name.

    The first, or the one that `start` names, is opened at once. `plugins` are added to every scene.
    """

    def __init__(
        self,
        *scenes: BuildScene,
        seed: int = 0,
        start: str | None = None,
        plugins: Iterable[Plugin | str] = (),
    ) -> None:
        if not isinstance(seed, numbers.Integral):
            raise InvalidValueError(f"Scenes: expected a whole number as seed, got {seed!r:.60}")
        self._builders: dict[str, BuildScene] = by_name(scenes)
        self._seed: int = int(seed)
        self._plugins: tuple[Plugin | str, ...] = tuple(plugins)
        self._times_opened: Counter[str] = Counter()
        self._ticks: int = 0
        self._has_quit: bool = False
        self._stack: list[Scene] = []
        self._on_open: list[Callable[[Scene], None]] = []  # called while the scene that asked is still on top
        self._before_tick: list[Callable[[Scene], None]] = []
        self._after_tick: list[Callable[[], None]] = []  # and after the change that it chose
        self._stack.append(self._open(next(iter(self._builders)) if start is None else start, {}))

    @property
    def app(self) -> App:
        """The scene on top."""
        return self._top.app

    @property
    def name(self) -> str:
        """The name of the scene on top."""
        return self._top.name

    @property
    def names(self) -> list[str]:
        """The open scenes, lowest first."""
        return [scene.name for scene in self._stack]

    @property
    def ticks(self) -> int:
        """The ticks that all scenes together have run."""
        return self._ticks

    @property
    def has_quit(self) -> bool:
        """After a `Quit` no more ticks run. The scenes stay as they were, to be looked at."""
        return self._has_quit

    def __getitem__(self, name: str) -> App:
        """The highest open scene of this name."""
        for scene in reversed(self._stack):
            if scene.name == name:
                return scene.app
        raise NotFoundError(f"No scene named {name!r:.60} is open. These are: {', '.join(self.names)}.")

    def send(self, command: object) -> None:
        """Queue a command for the scene on top."""
        self.app.send(command)

    def step(self, ticks: int = 1) -> None:
        """Run whole ticks, each in the scene that is then on top, or as many as come before a `Quit`."""
        if not isinstance(ticks, numbers.Integral) or ticks < 0:
            raise InvalidValueError(f"step: expected a whole number of ticks, 0 or more, got {ticks!r:.60}")
        for _ in range(ticks):
            if self._has_quit:
                return
            scene = self._top
            if is_behind(scene.app):  # the changes of scene that it asks for have been made
                scene.app.step()
            else:
                self._new_tick(scene)
            for after in self._after_tick:
                after()

    def _new_tick(self, scene: Scene) -> None:
        for before in self._before_tick:
            before(scene)
        scene.app.step()
        self._ticks += 1
        if change := chosen_change(scene.app.world):
            try:
                self._change(change)
            except Exception as error:
                tick = scene.app.world.tick - 1
                error.add_note(f"Scene {scene.name!r} asked for {change!r:.200} at its tick {tick}.")
                raise

    def checksum(self) -> str:
        """A digest of every open scene. With only one, it is that app's own."""
        parts = [(scene.name, scene.app.checksum()) for scene in self._stack]
        return parts[0][1] if len(parts) == 1 else hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]

    def run(
        self,
        *,
        title: str = "Rabble",
        size: tuple[int, int] = (1280, 720),
        ticks: int | None = None,
        screenshot: FilePath | None = None,
        record: FilePath | None = None,
    ) -> None:
        """Play in one window, until it is closed, the game quits or `ticks` have run."""
        from rabble.engine import graphics

        graphics.run(self, title=title, size=size, ticks=ticks, screenshot=screenshot, record=record)

    def screenshot(self, path: FilePath | None = None, size: tuple[int, int] = (1280, 720)) -> "Image":
        """Draw the top scene over those beneath, with no window."""
        from rabble.engine import graphics

        return graphics.screenshot(self, path, size)

    def close(self) -> None:
        """Close every scene."""
        self._close_down_to(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _top(self) -> Scene:
        if not self._stack:
            raise RabbleError("These scenes are closed")
        return self._stack[-1]

    def _change(self, change: Change) -> None:
        depth = len(self._stack)
        if isinstance(change, Opening):
            kept = 0 if isinstance(change, ResetScenes) else depth - isinstance(change, ReplaceScene)
            if kept >= MAX_DEPTH:
                raise InvalidValueError(
                    f"{MAX_DEPTH} scenes are open, and none is ever popped. Was ReplaceScene meant?"
                )
            # Opened first, so that a scene which cannot be built costs no game.
            scene = self._open(change.name, change.arguments)
            try:
                self._close_down_to(kept)
            finally:
                self._stack.append(scene)
        elif isinstance(change, PopScene) and depth > 1:
            self._close_down_to(depth - 1)
        else:
            self._has_quit = True
        self.app.activate()

    def _close_down_to(self, depth: int) -> None:
        while len(self._stack) > depth:
            self._stack.pop().app.close()

    def _open(self, name: str, arguments: dict[str, Any]) -> Scene:
        if name not in self._builders:
            raise NotFoundError(f"There is no scene {name!r:.60}. {suggest(str(name), self._builders)}")
        build, seed = self._builders[name], self._seed + self._times_opened[name]
        signature = inspect.signature(build)
        try:
            signature.bind(seed, **arguments)
        except TypeError as error:
            raise InvalidValueError(
                f"The scene {name!r} takes ({', '.join(signature.parameters)}), "
                f"and was given ({', '.join(['seed', *arguments])}): {error}."
            ) from None
        app = build(seed, **copy.deepcopy(arguments))
        if not isinstance(app, App):
            raise InvalidValueError(f"The scene {name!r} must return an App, and returned {app!r:.60}.")
        if app._closed or any(app is scene.app for scene in self._stack):
            raise InvalidValueError(f"The scene {name!r} must return a new App each time that it is called.")
        scene = Scene(name, app, arguments, self._times_opened.total())
        try:
            app.add_plugins(*self._plugins)
            app.require(scenes_plugin)
            app.step(0)
            for opened in self._on_open:
                opened(scene)
        except BaseException:
            app.close()
            raise
        self._times_opened[name] += 1
        return scene


def top_app(game: App | Scenes) -> App:
    return game.app if isinstance(game, Scenes) else game


def by_name(scenes: Iterable[BuildScene]) -> dict[str, BuildScene]:
    found: dict[str, BuildScene] = {}
    for build in scenes:
        name = getattr(getattr(build, "func", build), "__name__", None)  # a partial goes by its function
        if not callable(build) or name is None:
            raise InvalidValueError(
                f"A scene is a function that takes a seed and returns an App, not {build!r:.60}."
            )
        if name in found:
            raise InvalidValueError(f"Two scenes are named {name!r}.")
        found[name] = build
    if not found:
        raise InvalidValueError("A game needs a scene: a function that takes a seed and returns an App.")
    return found
