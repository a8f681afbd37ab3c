"""One widget at its anchor: laid out and painted again only when what it shows has changed."""

from rabble.engine.graphics.atlas import Atlas
from rabble.engine.graphics.camera import Camera
from rabble.engine.graphics.canvas import _ANCHORS, Canvas
from rabble.engine.graphics.hud import Hud
from rabble.engine.graphics.values import Point
from rabble.engine.ui.choices import Choice
from rabble.engine.ui.panels import Menu, Panel
from rabble.engine.ui.theme import Theme
from rabble.engine.ui.widget import Node, Pen, Widget
from rabble.engine.world import World

_SHRINK = 0.92
_LEAST_SCALE = 0.1
_LEGIBLE_HUD, _LEGIBLE_MENU = 0.5, 0.75  # scales


class Layer:
    def __init__(self, root: Panel, anchor: str, margin: Point, theme: Theme) -> None:
        self.root, self.anchor, self.margin, self.theme = root, anchor, margin, theme
        self.focus: Widget | None = None
        self.node: Node | None = None
        self.pen: Pen
        self._size = (0, 0)
        self._painted_for: object = None

    def update(self, world: World, size: tuple[int, int]) -> None:
        node = self.root._node(world)
        if node != self.node or size != self._size:
            if node:
                self._lay_out(node, world, size)
            self.node, self._size, self._painted_for = node, size, None

    def choices(self) -> list[Node]:
        nodes = self.node.walk() if self.node else ()
        return [node for node in nodes if isinstance(node.widget, Choice) and node.shown.enabled]

    def solid_at(self, pixel: Point) -> Node | None:
        """The innermost widget there that stops a click."""
        nodes = self.node.walk() if self.node else ()
        found = [node for node in nodes if node.widget._is_solid() and node.covers(self.units(pixel))]
        return found[-1] if found else None

    def units(self, pixel: Point) -> Point:
        return pixel[0] / self.pen.hud.scale, pixel[1] / self.pen.hud.scale

    def draw(self, canvas: Canvas, pressed: Widget | None) -> None:
        if self.node is None:
            return
        if self._painted_for != (self.focus, pressed):
            self.pen = Pen(self._hud(canvas, self.pen.hud.scale), self.theme, self.focus, pressed)
            for node in self.node.walk():
                node.widget._paint(node, self.pen)
            self._painted_for = self.focus, pressed
        self.pen.hud.draw(canvas)

    def _hud(self, canvas: Canvas, scale: float) -> Hud:
        return Hud(canvas, scale=scale, font=self.theme.font, shadow=self.theme.shadow)

    def _lay_out(self, node: Node, world: World, size: tuple[int, int]) -> None:
        camera = Camera()
        camera.viewport = size
        canvas = Canvas(world.resource(Atlas), camera)
        legible = _LEGIBLE_MENU if isinstance(self.root, Menu) else _LEGIBLE_HUD
        (across, down), scale = _ANCHORS[self.anchor], max(Hud.scale_for(size), legible) * self.theme.scale
        while True:  # what is too large for the window shrinks, in steps, as each size has its own glyphs
            pen = Pen(self._hud(canvas, scale), self.theme)
            width, height = node.measure(pen)
            spare_x, spare_y = pen.hud.width - width, pen.hud.height - height
            if min(spare_x, spare_y) >= 0 or scale < _LEAST_SCALE:
                break
            scale *= _SHRINK
        left, top = _inset(spare_x, across, self.margin[0]), _inset(spare_y, down, self.margin[1])
        node.widget._place(node, pen, (left, top, left + width, top + height), across)
        self.pen = pen


def _inset(spare: float, share: float, margin: float) -> float:
    if share == 0.5:
        return spare / 2
    margin = min(margin, max(spare, 0))
    return spare - margin if share else margin
