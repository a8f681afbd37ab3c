"""Runs the inspector offscreen, with made-up clicks and keys. Tests get it from the `inspect` fixture.

    driver = inspect(app)        # open and paused; inspect(app, paused=False) runs a tick in each frame
    driver.click_unit(entity)
    driver.show("Why")           # a panel, by its title
    driver.click("Step")         # a widget, by its label: whole, or its part before or from the ##
    driver.fill("Search", "orc")
    assert "orc" in driver.text  # all text and labels of the last frame
    driver.screenshot(path)

It sees widgets that are called as `imgui.name(...)`. A panel, overlay or hook that raises fails the test.
"""

import functools
from dataclasses import dataclass

from imgui_bundle import imgui

from rabble.components import Position
from rabble.engine.graphics import Controls, Playback, camera_controls, context, frames
from rabble.engine.graphics.inspector_key import InspectorKey
from rabble.systems.inspector.shell import desk

_PREFIXES = ("input_", "slider_", "drag_", "text", "tree_node", "menu_item", "checkbox", "color_edit")
_NAMES = (
    *("button", "small_button", "invisible_button", "arrow_button", "radio_button", "selectable"),
    *("combo", "begin_combo", "begin_menu", "begin_tab_item", "collapsing_header", "list_box"),
    *("bullet_text", "label_text", "separator_text", "set_tooltip", "progress_bar"),
)
_OPENERS = ("begin_combo", "begin_menu")


@dataclass
class Widget:
    kind: str
    label: str
    box: tuple
    visible: bool
    window: str

    def is_called(self, name):
        shown, hashes, key = self.label.partition("##")
        return name in [
            each.replace("\u200b", "") for each in (self.label, shown, shown.strip(), hashes + key)
        ]


class Driver:
    def __init__(self, game, monkeypatch, size=(1280, 720), scale=1.0, strict=True):
        self.game, self.scale, self.renderer = game, scale, context.current_renderer()
        self.controls = Controls(size)
        """The window's."""
        self.games_controls = self.controls
        self.widgets, self.clipboard, self.errors, self._strict = [], "", [], strict
        self.key = InspectorKey(game, self)
        for name in dir(imgui):
            if name in _NAMES or name.startswith(_PREFIXES):
                monkeypatch.setattr(imgui, name, self._noting(name, getattr(imgui, name)))
        monkeypatch.setattr(desk.traceback, "print_exception", self.errors.append)

    def paste(self):
        return self.clipboard

    def copy(self, text):
        self.clipboard = text

    @property
    def inspector(self):
        return self.key.inspector

    @property
    def inspection(self):
        return self.inspector.inspection

    @property
    def app(self):
        return frames._on_top(self.game)

    @property
    def text(self):
        return "\n".join(widget.label.partition("##")[0] for widget in self.widgets).replace("\u200b", "")

    def frame(self, count=1):
        """As the window's loop, with one tick in each frame unless paused."""
        for _ in range(count):
            app, self.widgets, self.controls.dt = self.app, [], 1 / 30
            controls = self.games_controls = self.key.read(self.controls)
            frames._aimed_camera(app.world, controls.size)
            app.activate()
            for read in list(app.controls) or [camera_controls]:
                read(app.world, controls)
            for look in app._each_frame:
                look()
            if not app.world.resource(Playback).paused:
                self.game.step()
            draw_game = functools.partial(frames._draw_game, self.game, self.renderer)
            self._shown = self.key.draw(self.controls.size, draw_game)
            self.controls.next_frame()
            if self._strict and self.errors:
                raise self.errors.pop()

    def press(self, *names):
        """Press keys together, and let them go."""
        for name in names:
            self.controls.press(name)
        self.frame()
        for name in reversed(names):
            self.controls.release(name)
        self.frame(2)

    def type(self, text):
        self.controls._typed.append((len(self.controls.events), text))
        self.frame()

    def find(self, name, nth=0):
        found = [each for each in self.widgets if each.is_called(name)]
        found.sort(key=lambda each: each.kind.startswith("text"))
        assert len(found) > nth, f"No widget {name!r} among {[each.label for each in self.widgets]}"
        assert found[nth].visible, f"{name!r} is scrolled out of sight"
        return found[nth]

    def point(self, target, nth=0):
        """Move the mouse to a widget's label, or to a pixel."""
        if isinstance(target, str):
            left, top, right, bottom = self.find(target, nth).box
            target = (left + min((right - left) / 2, 24)) * self.scale, (top + bottom) / 2 * self.scale
        self.controls.move(tuple(map(float, target)))
        self.frame()

    def click(self, target, nth=0, button="mouse_left"):
        self.point(target, nth)
        self.press(button)

    def drag(self, start, end, button="mouse_left"):
        self.point(start)
        self.controls.press(button)
        self.frame()
        self.point(end)
        self.frame()
        self.controls.release(button)
        self.frame(2)

    def fill(self, name, text, nth=0):
        """Replace the text of a field, a drag or a slider, and press enter."""
        self.point(name, nth)
        self.press("ctrl", "mouse_left")
        self.press("ctrl", "a")
        self.type(text)
        self.press("enter")

    def pixel_of(self, entity):
        screen = self.inspector.router.screen
        return (
            self.inspector._viewing.camera.to_screen(self.app.world.get(entity, Position).xy)
            + screen.view[:2]
        )

    def click_unit(self, entity):
        self.click(self.pixel_of(entity))

    def show(self, title):
        assert title in self.inspector.desk.panels, f"No panel {title!r}"
        self.inspection.show_panel(title)
        self.frame(3)

    def overlay(self, name, on=True):
        assert name in self.inspector.desk.overlays, f"No overlay {name!r}"
        self.inspector.desk.overlay_shown[name] = on
        self.frame()

    @property
    def notices(self):
        return [text for text, _ in self.inspector.captions.notices]

    def screenshot(self, path=None):
        image = self.renderer.image(self._shown)
        if path:
            image.save(path)
        return image

    def close(self):
        self.key.close()

    def _noting(self, kind, call):
        call = getattr(call, "real", call)

        def noted(*arguments, **keywords):
            window, corner = imgui.internal.get_current_window().name, imgui.get_cursor_screen_pos()
            result = call(*arguments, **keywords)
            texts = [each for each in (*arguments, *keywords.values()) if isinstance(each, str)]
            if kind in _OPENERS and result:  # the last item is now the popup
                box, visible = (corner.x, corner.y, corner.x + 16, corner.y + 16), True
            else:
                box, visible = (
                    (*imgui.get_item_rect_min(), *imgui.get_item_rect_max()),
                    imgui.is_item_visible(),
                )
            for text in texts[: 2 if kind in ("label_text", "tree_node_ex", "tree_node") else 1]:
                self.widgets.append(Widget(kind, text, box, visible, window))
            return result

        noted.real = call
        return noted
