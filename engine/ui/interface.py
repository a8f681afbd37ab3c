"""An app's widgets: it draws them, and gives them the input before the game sees any."""

import sys
from collections.abc import Callable

from rabble.engine.app import App
from rabble.engine.errors import InvalidValueError, NotFoundError, suggest
from rabble.engine.graphics.canvas import _ANCHORS, Canvas
from rabble.engine.graphics.controls import Controls, InputEvent
from rabble.engine.graphics.frames import graphics_plugin
from rabble.engine.graphics.notice import ALARM, draw_notice
from rabble.engine.graphics.quick_save import default_controls
from rabble.engine.graphics.replay_viewer import Viewer
from rabble.engine.graphics.values import Point
from rabble.engine.input.bindings import Bindings
from rabble.engine.ui.choices import Button, Choice, Rebind, Slider
from rabble.engine.ui.layer import Layer
from rabble.engine.ui.navigation import (
    ACCEPT,
    BACK,
    DIRECTIONS,
    FIRST_REPEAT,
    NEXT_REPEATS,
    Grace,
    cycle,
    steer,
)
from rabble.engine.ui.panels import Menu, Panel, as_widget
from rabble.engine.ui.theme import Theme, length
from rabble.engine.ui.widget import Node, Response, Text, Widget, now
from rabble.engine.world import World

UI_ORDER = 500
_JUST_OVER_SCENES_BENEATH = -sys.float_info.max
_PLAIN = Theme()


def add_ui(
    app: App,
    *widgets: Widget | Text,
    anchor: str | None = None,
    margin: float | Point = 16,
    theme: Theme = _PLAIN,
) -> None:
    """Show widgets in a column at `anchor`: "top_left", or for a Menu "center", unless it is given.

    A later call with the same anchor, margin and theme adds to that column.
    """
    if not isinstance(app, App):
        raise TypeError(f"add_ui takes the app first, not {app!r:.60}")
    if anchor is not None and anchor not in _ANCHORS:
        raise NotFoundError(f"There is no anchor {anchor!r}. {suggest(str(anchor), _ANCHORS)}")
    if not isinstance(theme, Theme):
        raise InvalidValueError(f"Expected a Theme, not {theme!r:.60}.")
    x, y = margin if isinstance(margin, tuple) else (margin, margin)
    margins, given = (length(x, "margin"), length(y, "margin")), [as_widget(each) for each in widgets]
    app.require(_ui_plugin)
    interface = app.world.resource(Interface)
    for widget in given:
        if isinstance(widget, Menu):
            interface.menus.append(Layer(widget, anchor or "center", margins, theme))
        else:
            interface.column(anchor or "top_left", margins, theme).children.append(widget)


def _ui_plugin(app: App) -> None:
    app.require(graphics_plugin)
    interface = app.add_resource(Interface(app), transient=True)
    app.controls.insert(0, interface.read)
    app.add_draw(interface.shade_scenes_beneath, order=_JUST_OVER_SCENES_BENEATH)
    app.add_draw(interface.draw, order=UI_ORDER)


class Interface:
    """A transient resource."""

    def __init__(self, app: App) -> None:
        self._app = app
        self.huds: list[Layer] = []
        self.menus: list[Layer] = []
        self._open: list[Layer] = []  # the menus that are visible, in the order that they came up
        self._pressed: Widget | None = None
        self._mouse: Point | None = None
        self._repeating, self._repeat_in = "", 0.0
        self._listening: list[Bindings] = []
        self._called: list[Widget] = []  # in this frame
        self._grace = Grace(0)
        self._answering = False  # a menu that opens now is one that the player asked for

    def column(self, anchor: str, margin: Point, theme: Theme) -> Panel:
        for layer in self.huds:
            if (layer.anchor, layer.margin, layer.theme) == (anchor, margin, theme):
                return layer.root
        self.huds.append(Layer(Panel(background=False), anchor, margin, theme))
        return self.huds[-1].root

    def shade_scenes_beneath(self, world: World, canvas: Canvas) -> None:
        if (menu := self._menu(world, canvas.size)) and self._scene_is_a_menu():
            canvas.screen.rect((0, 0), canvas.size, menu.theme.shade)

    def _scene_is_a_menu(self) -> bool:
        """Then what the scene draws is the menu's own art, and no game that the menu interrupts."""
        return any(isinstance(each.root, Menu) and each.root._shown_from_start for each in self._open)

    def draw(self, world: World, canvas: Canvas) -> None:
        menu = self._menu(world, canvas.size)
        for layer in self.huds:
            layer.update(world, canvas.size)
            layer.draw(canvas, self._pressed)
        if menu:
            if not self._scene_is_a_menu():
                canvas.screen.rect((0, 0), canvas.size, menu.theme.shade)
            menu.draw(canvas, self._pressed)
        for bindings in _bindings([menu] if menu else self.huds):
            if bindings._problem:
                draw_notice(canvas, bindings._problem, ALARM)

    def read(self, world: World, controls: Controls) -> None:
        self._menu(world, controls.size)
        self._grace.pass_time(controls.dt)
        self._answering = True
        try:
            self._answer(world, controls)
        finally:
            self._answering = False

    def _answer(self, world: World, controls: Controls) -> None:
        self._called.clear()
        self._stop_listening_if_hidden(world, controls)
        if controls._interrupted:
            self._pressed = None
        for release in controls._taken_releases:
            self._release(world, controls, release)
        self._hover(world, controls)
        self._repeat(world, controls)
        while self._take_a_press(world, controls):
            pass
        if self._pressed and "mouse_left" in controls._taken:
            self._drag(world, controls, controls.mouse)
        else:
            self._pressed = None
        layers = self._in_reach(world, controls.size, refresh=bool(controls.scroll))
        for bindings in _bindings(layers):
            bindings._hear(controls)
        self._listening = [each for each in _bindings(layers) if each.listening]
        controls._analog_taken |= bool(self._open)
        if controls.scroll and (self._open or _hit(layers, controls.mouse)[0]):
            controls.scroll = 0.0
        self._move_camera(world, controls)

    def _move_camera(self, world: World, controls: Controls) -> None:
        """Widgets do not count as a game's own controls, which would put an end to the camera's."""
        readers = self._app.controls
        if isinstance(viewer := getattr(readers[0], "__self__", None), Viewer):
            readers = viewer.games_controls
        for read in default_controls([each for each in readers if each != self.read]):
            read(world, controls)

    def _menu(self, world: World, size: tuple[int, int]) -> Layer | None:
        """The menu on top, up to date and with a focus."""
        visible = [layer for layer in self.menus if now(layer.root.visible, world)]
        self._open = [layer for layer in self._open if layer in visible]
        for layer in visible:
            if layer not in self._open:
                self._open.append(layer)
                layer.focus = None
                assert isinstance(layer.root, Menu)
                self._grace = Grace(0 if self._answering else layer.root.grace)
        if not self._open:
            return None
        menu = self._open[-1]
        menu.update(world, size)
        choices = [node.widget for node in menu.choices()]
        if menu.focus not in choices:
            menu.focus = choices[0] if choices else None
        return menu

    def _in_reach(self, world: World, size: tuple[int, int], refresh: bool = True) -> list[Layer]:
        """The layers that input can reach, from the top. Without `refresh` the HUD is as it was drawn."""
        if menu := self._menu(world, size):
            return [menu]
        for layer in self.huds if refresh else ():
            layer.update(world, size)
        return self.huds[::-1]

    def _stop_listening_if_hidden(self, world: World, controls: Controls) -> None:
        for bindings in self._listening:
            if bindings not in _bindings(self._in_reach(world, controls.size)):
                bindings.listen(None)

    def _take_a_press(self, world: World, controls: Controls) -> bool:
        for press in [event for event in controls.events if event.down]:
            layers = self._in_reach(world, controls.size)
            if listening := [each for each in _bindings(layers) if each.listening]:
                listening[0]._hear(controls)
                return not listening[0].listening
            if self._open and press.name in (*ACCEPT, "mouse_left") and self._grace.swallows_a_press():
                controls.take(press)
                return True
            if press.name.startswith("mouse_") and self._click(world, controls, layers, press):
                return True
            if respond := self._response(layers, press):
                controls.take(press)
                respond()
                return True
        return False

    def _hover(self, world: World, controls: Controls) -> None:
        """A menu's focus follows the mouse only as that moves, so that it does not fight the keys."""
        moved, self._mouse = self._mouse not in (None, controls.mouse), controls.mouse
        layers = self._in_reach(world, controls.size, refresh=False)
        if self._pressed or any(each.listening for each in _bindings(layers)):
            return
        for hud in self.huds:
            hud.focus = None
        if controls.mouse_inside and (moved or not self._open):
            layer, node = _hit(layers, controls.mouse)
            if layer and node:
                layer.focus = node.widget

    def _click(self, world: World, controls: Controls, layers: list[Layer], press: InputEvent) -> bool:
        layer, node = _hit(layers, press.position)
        if layer is None and not self._open:
            return False
        release = controls.take(press)
        if layer and node and press.name == "mouse_left":
            layer.focus = widget = node.widget
            x = layer.units(press.position)[0]
            if not isinstance(widget, Slider) or widget._grips(node, layer.pen, x):
                self._pressed = widget
        if release and not controls._interrupted:
            self._release(world, controls, release)
        return True

    def _release(self, world: World, controls: Controls, release: InputEvent) -> None:
        if release.name == "mouse_left" and self._pressed:
            self._drag(world, controls, release.position)
            _, node = _hit(self._in_reach(world, controls.size), release.position)
            pressed, self._pressed = self._pressed, None
            if node and node.widget is pressed:
                self._activate(node)

    def _drag(self, world: World, controls: Controls, pixel: Point) -> None:
        if isinstance(slider := self._pressed, Slider):
            for layer in self._in_reach(world, controls.size):
                for node in layer.choices():
                    if node.widget is slider:
                        slider._drag(node, layer.pen, layer.units(pixel)[0])

    def _response(self, layers: list[Layer], press: InputEvent) -> Callable[[], object] | None:
        """What a key does, or None if it is the game's."""
        name, choices = press.name, [node for layer in layers for node in layer.choices()]
        if keyed := [
            node for node in choices if isinstance(node.widget, Button) and name in node.widget.keys
        ]:
            return lambda: self._activate(keyed[0])
        if not self._open:
            menus = (layer.root for layer in self.menus if isinstance(layer.root, Menu))
            return next((menu.open for menu in menus if name in menu.keys), None)
        layer, menu = layers[0], layers[0].root
        assert isinstance(menu, Menu)
        if (back := menu.on_back) and name in BACK + menu.keys:
            return lambda: self._call(back, menu)
        focused = next((node for node in choices if node.widget is layer.focus), None)
        if focused is None:
            return None
        if name in ACCEPT:
            return lambda: self._activate(focused)
        if name in DIRECTIONS:
            self._repeating, self._repeat_in = name, FIRST_REPEAT
            return lambda: steer(layer, DIRECTIONS[name])
        if name == "tab":
            return lambda: cycle(layer, -1 if "shift" in press.held else 1)
        return None

    def _repeat(self, world: World, controls: Controls) -> None:
        let_go = any(release.name == self._repeating for release in controls._taken_releases)
        if let_go or self._repeating not in controls._taken or not self._open:
            self._repeating = ""
            return
        self._repeat_in -= controls.dt
        if self._repeat_in <= 0:
            self._repeat_in = NEXT_REPEATS
            steer(self._open[-1], DIRECTIONS[self._repeating])

    def _activate(self, node: Node) -> None:
        if isinstance(widget := node.widget, Button):
            self._call(widget.on_click, widget)
        elif isinstance(widget, Choice):
            widget._activate(node)

    def _call(self, response: Response, source: Widget) -> None:
        """A change of scene may wait for the frame's end, and a double click must not ask for two."""
        if source not in self._called:
            self._called.append(source)
            if callable(response):
                response()
            else:
                self._app.send(response)


def _bindings(layers: list[Layer]) -> list[Bindings]:
    widgets = (node.widget for layer in layers for node in layer.choices())
    return list(dict.fromkeys(each.bindings for each in widgets if isinstance(each, Rebind)))


def _hit(layers: list[Layer], pixel: Point) -> tuple[Layer | None, Node | None]:
    """The layer that stops a click there, and the widget if that can be worked."""
    for layer in layers:
        if node := layer.solid_at(pixel):
            return layer, node if isinstance(node.widget, Choice) and node.shown.enabled else None
    return None, None
