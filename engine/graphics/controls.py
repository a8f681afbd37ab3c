"""The mouse and keyboard, as a game sees them once a frame."""

import string
from dataclasses import dataclass

from rabble.engine.errors import NotFoundError, suggest
from rabble.engine.graphics.values import Point

NAMES = frozenset(
    (
        *string.ascii_lowercase,
        *string.digits,
        *(f"f{number}" for number in range(1, 13)),
        *("mouse_left", "mouse_middle", "mouse_right", "left", "right", "up", "down"),
        *("shift", "ctrl", "alt", "command", "space", "enter", "escape", "tab", "backspace"),
        *("insert", "delete", "home", "end", "pageup", "pagedown", "pause"),
        *("plus", "minus", "equal", "comma", "period", "slash", "backslash", "question"),
        *("semicolon", "apostrophe", "grave", "bracketleft", "bracketright"),
    )
)


@dataclass(frozen=True, slots=True)
class InputEvent:
    """A key or button going down or up, with the mouse and the held keys as they were just then."""

    name: str
    down: bool
    position: Point
    held: frozenset[str]


class Controls:
    """What the player did since the last frame. Positions are pixels from the window's top left."""

    def __init__(self, size: tuple[int, int] = (1280, 720)) -> None:
        self.size = size
        self.dt = 0.0
        """Real seconds since the last frame, paused or not."""
        self.mouse: Point = (size[0] / 2, size[1] / 2)
        self.mouse_delta: Point = (0.0, 0.0)
        self.mouse_inside = False
        self.scroll = 0.0
        """Notches of the wheel this frame; positive is away from the player."""
        self.events: list[InputEvent] = []
        """Every press and release of this frame, in order."""
        self.quitting = False
        self._held: set[str] = set()

    def held(self, name: str) -> bool:
        """Whether the key or button is down now."""
        return _known(name) in self._held

    def pressed(self, name: str) -> list[InputEvent]:
        """This frame's presses of the key or button: empty, and so false, if there were none."""
        _known(name)
        return [event for event in self.events if event.name == name and event.down]

    def released(self, name: str) -> list[InputEvent]:
        """This frame's releases of the key or button: empty, and so false, if there were none."""
        _known(name)
        return [event for event in self.events if event.name == name and not event.down]

    def quit(self) -> None:
        """Close the window after this frame."""
        self.quitting = True

    # The window feeds input in through the rest, and so can a test.

    def move(self, position: Point) -> None:
        if self.mouse_inside or self._held:
            dx, dy = self.mouse_delta
            self.mouse_delta = (dx + position[0] - self.mouse[0], dy + position[1] - self.mouse[1])
        self.mouse = position
        self.mouse_inside = 0 <= position[0] < self.size[0] and 0 <= position[1] < self.size[1]

    def press(self, name: str) -> None:
        if not self.held(name):
            self._held.add(name)
            self.events.append(InputEvent(name, True, self.mouse, frozenset(self._held)))

    def release(self, name: str | None = None) -> None:
        """Let go of one key or button, or of all."""
        for each in sorted(self._held) if name is None else [name]:
            if self.held(each):
                self._held.remove(each)
                self.events.append(InputEvent(each, False, self.mouse, frozenset(self._held)))

    def next_frame(self) -> None:
        self.events = []
        self.scroll = 0.0
        self.mouse_delta = (0.0, 0.0)


def _known(name: str) -> str:
    if name not in NAMES:
        raise NotFoundError(f"No key or button is named {name!r}. {suggest(_respelt(str(name)), NAMES)}")
    return name


def _respelt(name: str) -> str:
    """By its letters alone, "left_mouse" is nearest to "left", which is an arrow key."""
    name = name.lower()
    for side in ("left", "middle", "right"):
        if name == f"{side[0]}mb" or (side in name and any(w in name for w in ("mouse", "click", "button"))):
            return f"mouse_{side}"
    return name
