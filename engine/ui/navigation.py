"""The keys that work a menu, and where they move its focus."""

from rabble.engine.graphics.controls import WAYS
from rabble.engine.ui.choices import Slider
from rabble.engine.ui.layer import Layer
from rabble.engine.ui.widget import Node

DIRECTIONS = {
    **dict(zip("wasd", WAYS.values(), strict=True)),
    **{prefix + way: step for way, step in WAYS.items() for prefix in ("", "dpad_", "left_stick_")},
}
ACCEPT = ("enter", "space", "pad_a")
BACK = ("escape", "pad_b")
FIRST_REPEAT, NEXT_REPEATS = 0.4, 0.09  # seconds
_TAPPING, _MOST_EXTRA_GRACE = 0.3, 1.5  # seconds


class Grace:
    """The time in which a new menu accepts nothing. It lasts a while longer if the player keeps tapping."""

    def __init__(self, seconds: float) -> None:
        self._age, self._ends, self._latest = 0.0, seconds, seconds + _MOST_EXTRA_GRACE

    def pass_time(self, dt: float) -> None:
        self._age += dt

    def swallows_a_press(self) -> bool:
        if self._age >= self._ends:
            return False
        self._ends = min(max(self._ends, self._age + _TAPPING), self._latest)
        return True


def steer(menu: Layer, step: tuple[int, int]) -> None:
    choices = menu.choices()
    for node in choices:
        if node.widget is menu.focus:
            if step[0] and isinstance(node.widget, Slider):
                node.widget._nudge(node, step[0])
            else:
                menu.focus = _neighbour(choices, node, step).widget
            return


def cycle(menu: Layer, step: int) -> None:
    widgets = [node.widget for node in menu.choices()]
    if menu.focus:
        menu.focus = widgets[(widgets.index(menu.focus) + step) % len(widgets)]


def _neighbour(choices: list[Node], start: Node, step: tuple[int, int]) -> Node:
    """The nearest that way. Past the top or the bottom it comes round; to the sides it keeps to its row."""
    along = 0 if step[0] else 1
    sign, across, own = step[along], 1 - along, start.box

    def ahead(node: Node) -> float:
        return round(sign * (node.box[along] + node.box[along + 2] - own[along] - own[along + 2]) / 2, 3)

    def aside(node: Node) -> float:
        return max(node.box[across] - own[across + 2], own[across] - node.box[across + 2], 0)

    beyond = [node for node in choices if ahead(node) > 1]
    if along == 0:
        return min((node for node in beyond if not aside(node)), key=ahead, default=start)
    others = beyond or [node for node in choices if ahead(node) < -1]
    return min(others, key=lambda node: ahead(node) + 2 * aside(node), default=start)
