"""The inspector of one window. The engine imports this by name, when the key is first pressed."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from rabble.engine import App, Scenes
from rabble.engine.graphics import Controls, InputEvent, graphics_plugin
from rabble.engine.scenes.stack import top_app
from rabble.systems.inspector import builtin, style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.shell import keys, layout
from rabble.systems.inspector.shell.desk import Desk, attempt, attempt_widgets
from rabble.systems.inspector.shell.menu import Captions, draw_menu
from rabble.systems.inspector.shell.painter import Painter
from rabble.systems.inspector.shell.routing import Router
from rabble.systems.inspector.shell.viewing import Viewing
from rabble.systems.inspector.time_keeping import keeping

if TYPE_CHECKING:
    from rabble.engine.graphics.inspector_key import Desktop, DrawGame, OrderedDraw

_OVERLAYS_ORDER, _HUD_ORDER = 99, 100


class Inspector:
    def __init__(self, game: App | Scenes, desktop: Desktop) -> None:
        self._game, self._desktop = game, desktop
        self.router, self.desk, self.captions = Router(self._toggled), Desk(), Captions()
        self._inspections: dict[App, Inspection] = {}
        self._seconds = 0.0
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        io, platform = imgui.get_io(), imgui.get_platform_io()
        io.set_ini_filename(None)
        io.config_flags |= imgui.ConfigFlags_.docking_enable
        io.config_error_recovery_enable_debug_log = False
        platform.platform_get_clipboard_text_fn = lambda _: desktop.paste()
        platform.platform_set_clipboard_text_fn = lambda _, text: desktop.copy(text)
        style.apply()
        self._painter = Painter(desktop.renderer.gl)

    @property
    def is_open(self) -> bool:
        return self.router.is_open

    @property
    def inspection(self) -> Inspection:
        """That of the scene on top. A frozen scene keeps its own."""
        app = top_app(self._game)
        if app not in self._inspections:
            app.require(graphics_plugin)
            inspection = self._inspections[app] = Inspection(app, self._game)
            _keep_selection(inspection)
            for start in builtin.ON_OPEN:
                if error := attempt(start, inspection):
                    inspection.notice(error, error=True)
        return self._inspections[app]

    def read(self, window: Controls) -> Controls:
        """Given the window's controls, returns the game's."""
        router, scale = self.router, self._desktop.scale
        games = router.route(window)
        if not self.is_open:
            return games
        imgui.set_current_context(self._context)
        io, viewing, self._seconds = imgui.get_io(), self._viewing, window.dt
        self.inspection._game_has_input = router.playing
        if window._interrupted:  # these releases are no clicks
            self._forget_input()
            viewing.let_go()
        if router.playing and io.want_text_input:
            imgui.internal.clear_active_id()
        for heard in router.heard:
            keys.feed(heard, scale)
            if isinstance(heard, InputEvent):
                viewing.hear(heard, router.screen, scale)
        viewing.drag(window.mouse, scale)
        if router.game_has_mouse or not (window.mouse_inside or imgui.is_any_mouse_down()):
            io.add_mouse_pos_event(-imgui.FLT_MAX, -imgui.FLT_MAX)
        else:
            io.add_mouse_pos_event(window.mouse[0] / scale, window.mouse[1] / scale)
        if router.scroll and router.screen.shows_game_at(window.mouse):
            viewing.zoom(router.screen.in_view(window.mouse), router.scroll)
        elif router.scroll:
            io.add_mouse_wheel_event(0.0, router.scroll)
        return games

    def draw(self, size: tuple[int, int], draw_game: DrawGame) -> Any:
        """The panels come first, as they may move the game in time. Returns the framebuffer to show."""
        for app in [app for app in self._inspections if app._closed]:
            attempt(self._inspections.pop(app).close)
        imgui.set_current_context(self._context)
        scale = self._desktop.scale
        self._draw_widgets(size, scale)
        if self.router.playing:
            self._viewing.give_back()
        with self._viewing.in_use():
            game = draw_game(self.router.screen.view_size, self._arrange).target
        return self._painter.paint(imgui.get_draw_data(), game, size, scale)

    def release(self) -> None:
        self._close_inspections()
        self._painter.release()
        imgui.set_current_context(self._context)
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = platform.platform_set_clipboard_text_fn = None
        imgui.destroy_context(self._context)

    @property
    def _viewing(self) -> Viewing:
        return self.inspection.keep(Viewing, self.inspection)

    def _arrange(self, games: list[OrderedDraw]) -> list[OrderedDraw]:
        viewing, scale = self._viewing, self._desktop.scale
        with_hud = self.desk.hud_shown or self.router.playing
        return [
            *(each for each in games if with_hud or each[0] < _HUD_ORDER),
            (-math.inf, viewing.aim),
            *((_OVERLAYS_ORDER, draw) for draw in self.desk.overlay_draws(self.inspection)),
            (_OVERLAYS_ORDER, lambda world, canvas: viewing.highlight(canvas, scale)),
        ]

    def _draw_widgets(self, size: tuple[int, int], scale: float) -> None:
        io, inspection = imgui.get_io(), self.inspection
        io.display_size = imgui.ImVec2(size[0] / scale, size[1] / scale)
        io.display_framebuffer_scale = imgui.ImVec2(scale, scale)
        io.delta_time = max(self._seconds, 1e-4)
        imgui.new_frame()
        if imgui.is_key_pressed(imgui.Key.escape):  # Dear ImGui does this only with keyboard navigation on
            imgui.internal.close_popups_except_modals()
        for hook in list(inspection._frame_hooks):
            if error := attempt_widgets(hook):
                inspection._frame_hooks.remove(hook)
                inspection.notice(error, error=True)
        self.desk.gather(inspection)
        draw_menu(inspection, self.desk, self.router, self._viewing)
        self.desk.draw_panels(inspection)
        screen = self.router.screen = layout.screen(scale)
        left, top, right, bottom = view = [edge / scale for edge in screen.view]
        picture = self._painter.game_picture(screen.view_size)
        imgui.get_background_draw_list().add_image(picture, (left, top), (right, bottom), (0, 1), (1, 0))
        self.captions.draw(inspection, self.router.playing, view)
        imgui.render()

    def _toggled(self) -> None:
        self._close_inspections()
        self.desk.errors.clear()
        self._forget_input()

    def _forget_input(self) -> None:
        self.router.heard.clear()
        imgui.set_current_context(self._context)
        io = imgui.get_io()
        io.clear_events_queue()
        io.clear_input_keys()
        io.clear_input_mouse()
        imgui.internal.clear_active_id()

    def _close_inspections(self) -> None:
        while self._inspections:
            attempt(self._inspections.popitem()[1].close)


def _keep_selection(inspection: Inspection) -> None:
    kept = keeping(inspection.app)
    inspection.select(kept.selected)
    inspection.on_close(lambda: setattr(kept, "selected", inspection._chosen))
