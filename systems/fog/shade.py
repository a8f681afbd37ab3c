"""The picture of the fog: soft at its edges, and eased from one look to the next."""

import dataclasses
import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Grid, World
from rabble.engine.graphics import Canvas
from rabble.systems.fog import _noting as table
from rabble.systems.fog.state import FogOfWar, Knowledge
from rabble.systems.fog.views import Mask

Floats = NDArray[np.float32]
Window = tuple[int, int, int, int]  # left, top, right and bottom, in cells

_COLOR = 0x070A1400
_DIM = 0.5  # how much of explored ground is covered
_SOFTNESS = 1.0  # cells
_INTO_WALLS = 3  # cells: so that a rock is lit, and not only its rim
_MARGIN = 8  # cells round the view, which is more than those two reach
_MOST_TEXELS = 60_000


class Shade:
    """Only what is in the camera's view is worked out, and only when that or the faction's view changes."""

    def __init__(self) -> None:
        self._window: Window = 0, 0, 0, 0
        self._looks: tuple[Knowledge, Knowledge] | None = None  # the last two that were drawn
        self._covers: tuple[Floats, Floats] | None = None  # of those

    def draw(self, world: World, canvas: Canvas, grid: Grid, known: Knowledge) -> None:
        window = left, top, right, bottom = window_of(canvas, grid, _MARGIN)
        _cover_the_outside(canvas, grid)
        if left >= right or top >= bottom:
            return
        period = max(world.ticks(world.resource(FogOfWar).interval), 1)
        looks, covers = self._looks, self._covers if window == self._window else None
        if looks is None or looks[1].visible is not known.visible:
            latest = dataclasses.replace(known)
            if looks and 0 < known.tick - looks[1].tick <= 2 * period:
                looks, covers = (looks[1], latest), covers and (covers[1], _cover(grid, latest, window))
            else:  # after a leap in time there is nothing to ease from
                looks, covers = (latest, latest), None
        covers = covers or (_cover(grid, looks[0], window), _cover(grid, looks[1], window))
        self._looks, self._covers, self._window = looks, covers, window
        share = np.float32(min(max((world.tick - 1 + canvas.blend - known.tick) / period, 0), 1))
        cover = covers[0] + (covers[1] - covers[0]) * share
        canvas.wash(cover.astype(np.uint32) | np.uint32(_COLOR), (left, top), (right - left) / cover.shape[1])


def window_of(canvas: Canvas, grid: Grid, outside: int) -> Window:
    """The cells in view, in coarse steps, and no further than `outside` past the grid's border."""
    left, top, right, bottom = (edge / _MARGIN for edge in canvas.view)
    return (
        max(math.floor(left - 1) * _MARGIN, -outside),
        max(math.floor(top - 1) * _MARGIN, -outside),
        min(math.ceil(right + 1) * _MARGIN, grid.width + outside),
        min(math.ceil(bottom + 1) * _MARGIN, grid.height + outside),
    )


def _cover_the_outside(canvas: Canvas, grid: Grid) -> None:
    rim, sides = _MARGIN - 1, np.tile(canvas.view, (4, 1))
    sides[range(4), (2, 3, 0, 1)] = -rim, -rim, grid.width + rim, grid.height + rim
    if len(sides := sides[(sides[:, :2] < sides[:, 2:]).all(axis=1)]):
        canvas.rect(sides[:, :2], sides[:, 2:], _COLOR | 0xFF)


def _cover(grid: Grid, known: Knowledge, window: Window) -> Floats:
    """The fog's opacity, from 0 to 255, at a few texels to a cell."""
    left, top, right, bottom = window
    # Art may go on past the grid's border. The light there is the border's, for as far as into a wall.
    y, x = np.arange(top, bottom)[:, None], np.arange(left, right)
    near_y, near_x = y.clip(0, grid.height - 1), x.clip(0, grid.width - 1)
    place, near = near_y * grid.width + near_x, np.maximum(abs(y - near_y), abs(x - near_x)) <= _INTO_WALLS
    walls, fineness = grid.walls.take(place), min(max(math.isqrt(_MOST_TEXELS // place.size), 1), 3)

    def light(which: str, buildings: Mask) -> Floats:
        cells = _into_walls(known.cells(which, grid.width).take(place), walls) & near
        return _softened(cells | _under(known, buildings, window), fineness)

    # A building of which a corner is seen is shown whole.
    wide = known.facts[:, table.WIDTH] * known.facts[:, table.HEIGHT] > 1
    lit, explored = light("visible", wide & (known.facts[:, table.IN_VIEW] != 0)), light("explored", wide)
    return (255.5 - 255 * explored * (1 - _DIM * (1 - lit))).astype(np.float32, copy=False)


def _under(known: Knowledge, buildings: Mask, window: Window) -> Mask:
    size = np.subtract(window[2:], window[:2])
    sizes = known.facts[buildings, table.WIDTH : table.HEIGHT + 1]
    corners = np.floor(known.figures[buildings, table.X : table.Y + 1] - sizes / 2 + 0.5) - window[:2]
    (left, top), (right, bottom) = (
        each.clip(0, size).astype(np.intp).T for each in (corners, corners + sizes)
    )
    steps = np.zeros(size[::-1] + 1, np.int32)
    for y, x, step in ((top, left, 1), (top, right, -1), (bottom, left, -1), (bottom, right, 1)):
        np.add.at(steps, (y, x), step)
    return steps.cumsum(0).cumsum(1)[:-1, :-1] > 0


def _into_walls(cells: Mask, walls: Mask) -> Mask:
    for _ in range(_INTO_WALLS):
        lit = np.pad(cells & walls, 1)
        cells = cells | walls & (lit[:-2, 1:-1] | lit[2:, 1:-1] | lit[1:-1, :-2] | lit[1:-1, 2:])
    return cells


def _softened(cells: Mask, fineness: int) -> Floats:
    from scipy.ndimage import gaussian_filter1d  # a game that draws nothing never loads it

    level: Floats = cells.astype(np.float32)
    for axis in (0, 1):
        level = gaussian_filter1d(level.repeat(fineness, axis), _SOFTNESS * fineness, axis, truncate=3.0)
    # The slope lies mostly outside the cells, so that a unit at the very edge is still plain to see.
    level = ((level - 0.06) / 0.72).clip(0, 1)
    return level * level * (3 - 2 * level)
