"""The pieces that a map is drawn in. What they show depends only on the time and the grid."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.engine.graphics import Canvas, TileLayer
from rabble.engine.graphics.tiles import MAX_IMAGES
from rabble.engine.grid import Grid
from rabble.engine.tiled.animation import Timeline
from rabble.engine.tiled.geometry import Pair, Points
from rabble.engine.tiled.stand_ins import AS_MADE, BLOCKED, OPENED

Indices = NDArray[np.integer]

_MOST_REPEATS = 256
_WINDOW_STEP = 32  # tiles


class Moment(NamedTuple):
    time: int  # milliseconds
    made_walls: NDArray[np.bool_]
    grid: Grid | None  # None unless it is of the map's size

    @property
    def edition(self) -> tuple[Grid, int] | None:
        return None if self.grid is None else (self.grid, self.grid.version)

    def changes(self, x: Indices, y: Indices) -> Indices:
        """What has become of each cell. Nothing happens outside the grid."""
        if self.grid is None:
            return np.full(np.broadcast_shapes(x.shape, y.shape), AS_MADE)
        near_x, near_y = x.clip(0, self.grid.width - 1), y.clip(0, self.grid.height - 1)
        walls = self.grid.walls[near_y, near_x]
        changed = (walls != self.made_walls[near_y, near_x]) & (near_x == x) & (near_y == y)
        return np.where(changed, np.where(walls, BLOCKED, OPENED), AS_MADE)


class Looks(NamedTuple):
    """How each kind of thing looks. The look -1 is nothing, and the kind -1 a layer's empty cell."""

    by_change: NDArray[np.int32]  # [what has become of its cell, kind]
    timeline: Timeline

    @property
    def follow_edits(self) -> bool:
        return bool((self.by_change != self.by_change[AS_MADE]).any())


class Squares:
    """Tiles that fill their cells. Only those near the view are kept up to date."""

    def __init__(
        self, images: list[str], kinds: Indices, looks: Looks, origin: Pair, corner: tuple[int, int]
    ) -> None:
        """`images` has a name for each frame. `corner` is the cell of the grid that the first tile is in."""
        names, self._image_of_frame = np.unique(images, return_inverse=True)
        self._kinds, self._looks, self._origin, self._corner = kinds, looks, origin, corner
        self._follows_edits = looks.follow_edits
        self._is_still = not self._follows_edits and len(images) == len(looks.timeline.frames(0))
        self._layers = []
        for first in range(0, len(names), MAX_IMAGES):
            some = names[first : first + MAX_IMAGES].tolist()
            # A lone image is drawn as one that wraps round, which would bleed at its edges.
            self._layers.append(
                TileLayer(some * (2 if len(some) == 1 else 1), np.full(kinds.shape, -1, np.int16))
            )
        self._shown_window: tuple[slice, ...] = ()
        self._edition: tuple[Grid, int] | None = None
        self._frames: Indices | None = None
        self._looks_in_window = kinds

    def draw(self, canvas: Canvas, shift: Points, moment: Moment) -> None:
        origin = self._origin[0] + shift[0], self._origin[1] + shift[1]
        self._update(self._window(canvas, origin), moment)
        for layer in self._layers:
            layer.origin = origin
            canvas.tiles(layer)

    def _window(self, canvas: Canvas, origin: Pair) -> tuple[slice, ...]:
        if self._is_still:
            return np.s_[:, :]
        view, sides = canvas.view, []
        for axis, length in zip((1, 0), self._kinds.shape, strict=True):
            first = math.floor((view[axis] - origin[axis]) / _WINDOW_STEP) * _WINDOW_STEP
            beyond = math.ceil((view[axis + 2] - origin[axis]) / _WINDOW_STEP) * _WINDOW_STEP
            sides.append(slice(*(min(max(edge, 0), length) for edge in (first - 1, beyond + 1))))
        return tuple(sides)

    def _update(self, window: tuple[slice, ...], moment: Moment) -> None:
        edition = moment.edition if self._follows_edits else None
        if window != self._shown_window or (edition != self._edition and not self._touch_up(moment)):
            changes: Indices | int = AS_MADE
            if self._follows_edits:
                y, x = (np.arange(side.start, side.stop) for side in window)
                changes = moment.changes(x + self._corner[0], y[:, None] + self._corner[1])
            self._looks_in_window = self._looks.by_change[changes, self._kinds[window]]
            self._frames = None
        self._shown_window, self._edition = window, edition
        if (frames := self._looks.timeline.frames(moment.time)) is not self._frames:
            self._show(window, self._looks_in_window, frames)
            self._frames = frames

    def _touch_up(self, moment: Moment) -> bool:
        """Look again at the edited cells alone, if the grid remembers them."""
        if moment.grid is None or self._edition is None or self._edition[0] is not moment.grid:
            return False
        if (cells := moment.grid.changed_since(self._edition[1])) is None:
            return False
        rows, columns = self._shown_window
        x, y = np.subtract(cells, self._corner).T
        inside = (columns.start <= x) & (x < columns.stop) & (rows.start <= y) & (y < rows.stop)
        x, y = x[inside], y[inside]
        looks = self._looks.by_change[moment.changes(*cells[inside].T), self._kinds[y, x]]
        self._looks_in_window[y - rows.start, x - columns.start] = looks
        if self._frames is not None:
            self._show((y, x), looks, self._frames)
        return True

    def _show(self, where: tuple[slice | Indices, ...], looks: Indices, frames: Indices) -> None:
        images = np.append(self._image_of_frame[frames], -1)
        for number, layer in enumerate(self._layers):
            table = np.where(images // MAX_IMAGES == number, images % MAX_IMAGES, -1).astype(np.int16)
            layer.tiles[where] = table.take(looks)


class Sprites:
    """Things of any size and angle, in the order that they are drawn."""

    def __init__(self, poses: Points, kinds: Indices, looks: Looks, places: Points, cells: Indices) -> None:
        """`poses` has a row for each frame: atlas index, x, y, angle, width and height.

        Each thing is moved by its row of `places`, and follows the edits of its row of `cells`.
        """
        self._poses, self._kinds, self._looks, self._places, self._cells = poses, kinds, looks, places, cells
        self._follows_edits = looks.follow_edits
        self._edition: object = ()
        self._frames: Indices | None = None
        self._shown_looks, self._shown_places, self._rows = kinds, places, poses

    def draw(self, canvas: Canvas, shift: Points, moment: Moment) -> None:
        if (edition := self._follows_edits and moment.edition) != self._edition:
            looks = self._looks.by_change[moment.changes(*self._cells.T), self._kinds]
            self._shown_looks, self._shown_places = looks[looks >= 0], self._places[looks >= 0]
            self._edition, self._frames = edition, None
        if (frames := self._looks.timeline.frames(moment.time)) is not self._frames:
            self._rows = self._poses[frames].take(self._shown_looks, axis=0)
            self._rows[:, 1:3] += self._shown_places
            self._frames = frames
        _draw_rows(canvas, self._rows, shift)


class ImagePieces(NamedTuple):
    """The pieces of an image layer."""

    rows: Points
    period: Pair  # how far apart it repeats, on each axis where it does

    def draw(self, canvas: Canvas, shift: Points, moment: Moment) -> None:
        rows, view = self.rows, canvas.view
        for axis, period in enumerate(self.period):
            if period:
                first = math.floor((view[axis] - shift[axis] - rows[:, 1 + axis].max()) / period)
                count = min(math.ceil((view[axis + 2] - view[axis]) / period) + 3, _MOST_REPEATS)
                steps = np.repeat(float(first) + np.arange(count), len(rows))
                rows = np.tile(rows, (count, 1))
                rows[:, 1 + axis] += steps * period
        _draw_rows(canvas, rows, shift)


Part = Squares | Sprites | ImagePieces


def _draw_rows(canvas: Canvas, rows: Points, shift: Points) -> None:
    if len(rows):
        canvas.sprites(rows[:, 0].astype(np.intp), rows[:, 1:3] + shift, angle=rows[:, 3], size=rows[:, 4:])
