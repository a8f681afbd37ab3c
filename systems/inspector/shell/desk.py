"""The panels and overlays: which are shown, and what went wrong in them."""

import functools
import traceback
from collections.abc import Callable
from typing import Any

from imgui_bundle import imgui

from rabble.engine import World
from rabble.engine.graphics import Canvas
from rabble.systems.inspector import builtin, style
from rabble.systems.inspector.extensions import Overlay, Panel, extensions
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.shell import layout


class Desk:
    """It outlives scenes, and the closing of the inspector."""

    def __init__(self) -> None:
        self.panels: dict[str, Panel] = {}
        self.overlays: dict[str, Overlay] = {}
        self.panel_shown: dict[str, bool] = {}
        self.overlay_shown: dict[str, bool] = {}
        self.hud_shown = True
        self.errors: dict[str, str] = {}
        """By title: why a panel is not drawn."""
        self._docked: dict[str, Panel] | None = None
        self._to_front: list[str] = []

    def gather(self, inspection: Inspection) -> None:
        """A plugin's panel or overlay replaces a built-in of its name."""
        added = extensions(inspection.world)
        self.panels = {panel.title: panel for panel in builtin.PANELS} | added.panels
        self.overlays = {overlay.name: overlay for overlay in builtin.OVERLAYS} | added.overlays
        for title, panel in self.panels.items():
            self.panel_shown.setdefault(title, panel.shown)
        for name, overlay in self.overlays.items():
            self.overlay_shown.setdefault(name, overlay.shown)

    def reset_layout(self) -> None:
        self._docked = None
        self.panel_shown = {title: panel.shown for title, panel in self.panels.items()}

    def draw_panels(self, inspection: Inspection) -> None:
        to_front, self._to_front = self._to_front + inspection._wanted_panels, []
        inspection._wanted_panels = []
        if self._docked is None or self.panels.keys() - self._docked.keys():
            self._docked = (self._docked or {}) | self.panels
            layout.dock(self._docked.values())
            shown = [panel for panel in self.panels.values() if self.panel_shown[panel.title]]
            self._to_front = [*{panel.place: panel.title for panel in reversed(shown)}.values(), *to_front]
        elif layout.would_squeeze_the_game():
            in_front = layout.in_front(self._docked)
            layout.dock(self._docked.values())
            self._to_front = [*in_front, *to_front]
        layout.dock_space()
        for title, panel in self.panels.items():
            if self.panel_shown[title] or title in to_front:
                self._draw_panel(panel, inspection)
        for title in to_front:
            if title in self.panels:
                layout.bring_to_front(title)

    def overlay_draws(self, inspection: Inspection) -> list[Callable[[World, Canvas], None]]:
        def as_draw(overlay: Overlay) -> Callable[[World, Canvas], None]:
            @functools.wraps(overlay.draw)  # so that the engine names it, should it change the game
            def draw(world: World, canvas: Canvas) -> None:
                if error := attempt(overlay.draw, inspection, canvas):
                    self.overlay_shown[overlay.name] = False
                    inspection.notice(f"The overlay {overlay.name} is switched off. {error}", error=True)

            return draw

        return [as_draw(overlay) for name, overlay in self.overlays.items() if self.overlay_shown[name]]

    def _draw_panel(self, panel: Panel, inspection: Inspection) -> None:
        title = panel.title
        is_seen, stays = imgui.begin(
            layout.window_name(title), True, imgui.WindowFlags_.no_focus_on_appearing
        )
        self.panel_shown[title] = bool(stays)
        if is_seen and title in self.errors:
            style.wrapped(self.errors[title], style.ALARM)
            if imgui.button("Try again"):
                del self.errors[title]
        elif is_seen and (error := attempt_widgets(panel.draw, inspection)):
            self.errors[title] = error
        imgui.end()


def attempt(call: Callable[..., object], *arguments: Any) -> str:
    """Returns what went wrong, if anything. The traceback goes to stderr."""
    try:
        call(*arguments)
    except Exception as error:
        traceback.print_exception(error)
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__}: {error}\n{place.filename}, line {place.lineno}"
    return ""


def attempt_widgets(call: Callable[..., object], *arguments: Any) -> str:
    """Also ends whatever the call began and left open."""
    state, io = imgui.internal.ErrorRecoveryState(), imgui.get_io()
    imgui.internal.error_recovery_store_state(state)
    error = attempt(call, *arguments)
    io.config_error_recovery_enable_assert = False
    imgui.internal.error_recovery_try_to_recover_state(state)
    io.config_error_recovery_enable_assert = True
    return error
