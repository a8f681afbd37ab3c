"""F5 saves and F9 loads."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rabble.engine.errors import InvalidValueError, RabbleError
from rabble.engine.files import FilePath
from rabble.engine.graphics.canvas import Canvas
from rabble.engine.graphics.controls import Controls
from rabble.engine.graphics.frames import camera_controls, graphics_plugin
from rabble.engine.graphics.notice import ALARM, GOLD, ON_TOP, draw_notice

if TYPE_CHECKING:
    from rabble.engine.app import App, Plugin
    from rabble.engine.world import World

    ReadControls = Callable[[World, Controls], None]

SAVE_KEY, LOAD_KEY = "f5", "f9"
_NOTICE_SECONDS, _FAILURE_SECONDS = 1.5, 6.0


def quick_save_plugin(path: FilePath) -> Plugin:
    """A plugin with which F5 saves to `path` and F9 loads it. A failure is shown, and the game goes on.

    The file's folder is made at the first save. If an app is given two of these, the later path holds.
    """
    if not isinstance(path, str | os.PathLike):
        raise InvalidValueError(
            f"quick_save_plugin needs a file's path, not {path!r:.60}. "
            'Write app.add_plugins(quick_save_plugin("quick.save")).'
        )
    target = Path(path).absolute()

    def quick_save(app: App) -> None:
        app.require(_add_keys)
        app.world.resource(QuickSave).path = target

    return quick_save


def _add_keys(app: App) -> None:
    app.require(graphics_plugin)
    keys = app.add_resource(QuickSave(app), transient=True)
    app.add_controls(keys.read)
    app.add_draw(keys.draw, order=ON_TOP)


def default_controls(controls: Sequence[ReadControls]) -> list[ReadControls]:
    """The camera's, for a game with no controls of its own. These two keys do not count as such."""
    has_own = any(not isinstance(getattr(read, "__self__", None), QuickSave) for read in controls)
    return [] if has_own else [camera_controls]


class QuickSave:
    """A transient resource: the file, and the notice that is on screen."""

    path: Path

    def __init__(self, app: App) -> None:
        self._app = app
        self.notice, self._color, self._seconds_left = "", GOLD, 0.0

    def read(self, world: World, controls: Controls) -> None:
        for read in default_controls(self._app.controls):
            read(world, controls)
        self._seconds_left -= controls.dt
        if self._seconds_left <= 0:
            self.notice = ""
        for event in controls.events:
            if event.down and event.name == SAVE_KEY:
                self._save()
            elif event.down and event.name == LOAD_KEY:
                self._load()

    def draw(self, world: World, canvas: Canvas) -> None:
        if self.notice:
            draw_notice(canvas, self.notice, self._color)

    def _save(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._app.save(self.path)
        except OSError as error:
            self._fail(f"Not saved. Cannot make the folder {self.path.parent}: {error.strerror or error}.")
        except RabbleError as error:
            self._fail(f"Not saved. {error}")
        else:
            self._tell("Saved")

    def _load(self) -> None:
        if not os.path.lexists(self.path):
            self._fail("There is no save yet. F5 makes one.")
            return
        try:
            self._app.load(self.path)
        except RabbleError as error:
            self._fail(str(error))
        else:
            self._tell("Loaded")

    def _tell(self, text: str) -> None:
        self.notice, self._color, self._seconds_left = text, GOLD, _NOTICE_SECONDS

    def _fail(self, text: str) -> None:
        self.notice, self._color, self._seconds_left = text, ALARM, _FAILURE_SECONDS
