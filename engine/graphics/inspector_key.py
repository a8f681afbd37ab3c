"""The key that opens the inspector. Nothing of the inspector is imported until it is pressed."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from rabble.engine.graphics.canvas import Canvas
from rabble.engine.graphics.controls import NAMES, Controls, known_name
from rabble.engine.graphics.notice import GOLD, ON_TOP, draw_notice

if TYPE_CHECKING:
    from rabble.engine.app import App
    from rabble.engine.graphics.renderer import Renderer
    from rabble.engine.scenes.stack import Scenes
    from rabble.engine.world import World

    OrderedDraw = tuple[float, Callable[[World, Canvas], None]]
    Arrange = Callable[[list[OrderedDraw]], list[OrderedDraw]]
    DrawGame = Callable[[tuple[int, int], Arrange | None], Renderer]

MISSING = 'The inspector needs Dear ImGui. Install it with: pip install "rabble[inspector]"'
_SHELL = "rabble.systems.inspector.shell.inspector"
_NOTICE_SECONDS = 10.0
_key: str | None = "f12"
_opens_at_once = False


def set_inspector_key(key: str | None) -> None:
    """Have another key than F12 open the inspector, or with None switch it off, as for a released game."""
    global _key
    _key = None if key is None else known_name(key, NAMES - {"f11"})


def open_with_the_window(wanted: bool) -> None:
    """For `--inspect`: the next window starts as if the key had been pressed."""
    global _opens_at_once
    _opens_at_once = wanted


def inspector_key() -> str | None:
    return _key


class Desktop(Protocol):
    """What the inspector needs of a window."""

    renderer: Renderer

    @property
    def scale(self) -> float: ...
    def paste(self) -> str: ...
    def copy(self, text: str) -> None: ...


class InspectorKey:
    """Stands between a window and its game."""

    def __init__(self, game: App | Scenes, desktop: Desktop) -> None:
        self._game, self._desktop = game, desktop
        self.inspector: Any = None
        self._notice_left = 0.0

    def read(self, controls: Controls) -> Controls:
        """Given the window's controls, returns the game's."""
        self._notice_left -= controls.dt
        if _opens_at_once and _key:
            open_with_the_window(False)
            controls.press(_key)
            controls.release(_key)
        if self.inspector is None and _key and (presses := controls.pressed(_key)):
            try:
                self.inspector = importlib.import_module(_SHELL).Inspector(self._game, self._desktop)
            except ImportError as error:
                if not (error.name or "").lstrip("_").startswith("imgui_bundle"):
                    raise
                print(f"{MISSING}\n({error})", file=sys.stderr)
                self._notice_left = _NOTICE_SECONDS
                for press in presses:
                    controls.take(press)
        games: Controls = controls if self.inspector is None else self.inspector.read(controls)
        return games

    def draw(self, size: tuple[int, int], draw_game: DrawGame) -> Any:
        """Returns the framebuffer to show."""
        if self.inspector is not None and self.inspector.is_open:
            return self.inspector.draw(size, draw_game)
        return draw_game(size, _with_notice if self._notice_left > 0 else None).target

    def close(self) -> None:
        if self.inspector is not None:
            self.inspector.release()
            self.inspector = None


def _with_notice(draws: list[OrderedDraw]) -> list[OrderedDraw]:
    return [*draws, (ON_TOP, lambda world, canvas: draw_notice(canvas, MISSING, GOLD))]
