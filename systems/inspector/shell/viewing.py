"""The inspector's view of the world: a click picks, a drag pans and the wheel zooms."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rabble.components import Health, Position, Steering
from rabble.engine import NO_ENTITY, World
from rabble.engine.graphics import Camera, Canvas, InputEvent, Playback
from rabble.engine.graphics.values import Point
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.shell.routing import Screen
from rabble.systems.rendering.motion import Motion, drawn_positions

_SLOP = 4.0  # points that a click may move before it is a drag
_REACH = 12.0  # points
_LEAST_RADIUS = 0.5  # cells
_ZOOM_PER_NOTCH = 1.2
_GOLD, _SHADE = 0xFFD24AFF, 0x000000B0
_MOVES = frozenset(("fit", "pan", "zoom_at", "_follow", "home", "bounds"))


class StandIn:
    """The game's camera to what draws: it shows the free camera's view, and moving it moves the game's."""

    def __init__(self, games: Camera, free: Camera) -> None:
        vars(self).update(_games=games, _free=free)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._games if name in _MOVES else self._free, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._games, name, value)
        self._free.viewport = self._games.viewport


class Viewing:
    """Kept by an inspection."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self.free: Camera | None = None
        self.following = False
        self._press: InputEvent | None = None
        self._dragged_to: Point | None = None
        self._under_press: int = NO_ENTITY  # it may have moved on by the release

    @property
    def camera(self) -> Camera:
        return self.free or self._inspection.world.resource(Camera)

    def give_back(self) -> None:
        """Look through the game's camera again."""
        self.free, self.following = None, False

    def hear(self, event: InputEvent, screen: Screen, scale: float) -> None:
        if event.down and event.name.startswith("mouse_") and screen.shows_game_at(event.position):
            self._press, self._dragged_to = event, None
            x, y = self.camera.to_world(screen.in_view(event.position))
            self._under_press = pick(self._inspection.world, (x, y), _REACH * scale / self.camera.zoom)
        elif not event.down and self._press and event.name == self._press.name:
            self.drag(event.position, scale)
            if self._dragged_to is None and event.name == "mouse_left":
                self._inspection.select(self._under_press)
            self._press = None

    def let_go(self) -> None:
        self._press = None

    def drag(self, pixel: Point, scale: float) -> None:
        if self._press and (self._dragged_to or math.dist(pixel, self._press.position) > _SLOP * scale):
            x, y = self._dragged_to or self._press.position
            self._freed().pan(x - pixel[0], y - pixel[1])
            self._dragged_to, self.following = pixel, False

    def zoom(self, pixel: Point, notches: float) -> None:
        self._freed().zoom_at(pixel, _ZOOM_PER_NOTCH ** min(max(notches, -50), 50))

    def aim(self, world: World, canvas: Canvas) -> None:
        if world.resource(Playback).paused:
            canvas.blend = 1.0  # the very tick that the panels describe
        if self.free and (self.following or self._inspection._wants_a_look):
            place = self._place(canvas)
            if place is not None:
                self.free.center = place
        self._inspection._wants_a_look = False

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """While the game is drawn, the free camera stands in for its own."""
        if self.following or self._inspection._wants_a_look:
            self._freed()
        resources = self._inspection.world._resources
        games = resources[Camera]
        resources[Camera] = StandIn(games, self.free) if self.free else games
        try:
            yield
        finally:
            resources[Camera] = games

    def highlight(self, canvas: Canvas, scale: float) -> None:
        place = self._place(canvas)
        if place is None:
            return
        body = self._inspection.world.try_get(self._inspection.selected, Steering)
        radius = max(body.radius if body else 0, _LEAST_RADIUS) + 7 * scale / self.camera.zoom
        corners = np.arange(4) * math.tau / 4 + math.tau / 8
        canvas.arc(place, radius, corners, 1.0, _SHADE, 5 * scale)
        canvas.arc(place, radius, corners, 0.9, _GOLD, 2.5 * scale)

    def _place(self, canvas: Canvas) -> Point | None:
        world, entity = self._inspection.world, self._inspection.selected
        if not entity or not world.has(entity, Position):
            return None
        unit = world.batch([entity])
        x, y = (drawn_positions(world, canvas, unit) if Motion in world._resources else unit[Position.xy])[0]
        return float(x), float(y)

    def _freed(self) -> Camera:
        if self.free is None:
            games, free = self.camera, Camera()
            free.viewport, free.center, free.zoom = games.viewport, games.center, games.zoom
            free.min_zoom, free.max_zoom = min(free.min_zoom, games.zoom), max(free.max_zoom, games.zoom)
            self.free = free
        return self.free


def pick(world: World, point: Point, reach: float) -> int:
    """The nearest entity at a point, or within `reach` of it. One that steers or lives comes first."""
    placed = world.query(Position)
    distances = np.hypot(*(placed[Position.xy] - np.array(point)).T)
    radii = world.gather(Steering.radius, placed.ids, default=-1.0)
    is_unit = (radii >= 0) | world.present(Health).take(placed.rows)
    near = distances <= np.maximum(radii, max(_LEAST_RADIUS, reach))
    for among in (near & is_unit, near):
        if among.any():
            return int(placed.ids[among][distances[among].argmin()])
    return NO_ENTITY
