"""Who hears each key and click: the game or the inspector, and never both."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rabble.engine.graphics.controls import PAD_NAMES, Controls, InputEvent
from rabble.engine.graphics.inspector_key import inspector_key
from rabble.engine.graphics.values import Box, Point

PLAY_KEY = "f8"


@dataclass
class Screen:
    """Where things were in the last frame that the user saw, in pixels."""

    view: tuple[int, int, int, int] = (0, 0, 0, 0)
    covered: list[Box] = field(default_factory=list)

    @property
    def view_size(self) -> tuple[int, int]:
        left, top, right, bottom = self.view
        return max(right - left, 1), max(bottom - top, 1)

    def shows_game_at(self, point: Point) -> bool:
        return _holds(self.view, point) and not any(_holds(box, point) for box in self.covered)

    def in_view(self, point: Point) -> Point:
        return point[0] - self.view[0], point[1] - self.view[1]


class Router:
    """The game reads controls of its own, which get only what is meant for it.

    It has the keyboard and mouse while the inspector is closed, or `playing`. It always has the gamepad.
    """

    def __init__(self, on_toggle: Callable[[], None]) -> None:
        self.is_open = self.playing = False
        self.screen = Screen()
        self.heard: list[InputEvent | str] = []
        """This frame's events and text for the inspector, in order."""
        self.scroll = 0.0
        self._on_toggle = on_toggle
        self._games: Controls | None = None
        self._ours: set[str] = set()  # held, and not the game's

    @property
    def game_has_input(self) -> bool:
        return self.playing or not self.is_open

    @property
    def game_has_mouse(self) -> bool:
        """Whether a drag that began in the game is going on."""
        return self._games is not None and any(map(_is_button, self._games._held))

    def route(self, window: Controls) -> Controls:
        games = self._games = self._games or _as_before_this_frame(window)
        games.next_frame()
        self.heard = []
        games.dt, games.quitting, games._interrupted = window.dt, window.quitting, window._interrupted
        games._sticks, games._triggers = window._sticks, window._triggers
        games.size = self.screen.view_size if self.is_open else window.size
        for number, event in enumerate([*window.events, None]):
            if not self.game_has_input:
                self.heard += [text for after, text in window._typed if after == number]
            if event is not None:
                self._route(event, games)
        if not self.is_open:
            games.size = window.size
        over_game = self._point(games, window.mouse)
        games.mouse_inside &= window.mouse_inside
        games.scroll, self.scroll = (window.scroll, 0.0) if over_game else (0.0, window.scroll)
        return games

    def _route(self, event: InputEvent, games: Controls) -> None:
        name = event.name
        if not event.down:
            if name in self._ours:
                self._ours.remove(name)
                self.heard.append(event)
            elif name in games._held:
                self._point(games, event.position)
                games.release(name)
        elif name == inspector_key():
            self.is_open, self.playing, self.screen = not self.is_open, False, Screen()
            self._take_back(games)
            self._on_toggle()
        elif name == PLAY_KEY and self.is_open:
            self.playing = not self.playing
            self._take_back(games)
        elif name in PAD_NAMES or (self.game_has_input and not self._is_on_a_panel(event)):
            self._point(games, event.position)
            games.press(name)
        else:
            self.playing = False
            self._take_back(games)
            self._ours.add(name)
            self.heard.append(event)

    def _is_on_a_panel(self, event: InputEvent) -> bool:
        return self.is_open and _is_button(event.name) and not self.screen.shows_game_at(event.position)

    def _take_back(self, games: Controls) -> None:
        """As when the window loses the focus: a menu does not take these releases for clicks."""
        if not self.game_has_input:
            for name in sorted(games._held - PAD_NAMES):
                games._interrupted = True
                games.release(name)

    def _point(self, games: Controls, pixel: Point) -> bool:
        """Move the game's mouse, if it is the game's. Returns whether it is."""
        if not self.is_open:
            games.move(pixel)
        elif self.playing and (self.game_has_mouse or self.screen.shows_game_at(pixel)):
            games.move(self.screen.in_view(pixel))
        else:
            games.mouse_inside = False
            return False
        return True


def _as_before_this_frame(window: Controls) -> Controls:
    """Until now the game read the window's own controls."""
    games = Controls(window.size)
    games._held = set(window._held)
    games._taken = window._taken | {release.name for release in window._taken_releases}
    for event in reversed(window.events):
        (games._held.discard if event.down else games._held.add)(event.name)
    games.mouse = window.mouse[0] - window.mouse_delta[0], window.mouse[1] - window.mouse_delta[1]
    games.mouse_inside = window.mouse_inside
    games._held |= games._taken
    window.events[:0] = window._taken_releases
    window._taken, window._taken_releases = set(), []
    return games


def _is_button(name: str) -> bool:
    return name.startswith("mouse_")


def _holds(box: Box, point: Point) -> bool:
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]
