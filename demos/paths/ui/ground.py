"""Draws the map: ground under the search, and walls and reeds over it."""

import numpy as np
from numpy.typing import ArrayLike

from rabble.demos.paths.state import Original, grid_of
from rabble.demos.paths.ui import art
from rabble.demos.paths.ui.state import Interface
from rabble.engine import Grid, RabbleError, World
from rabble.engine.graphics import Canvas, TileLayer

_DUSK = 0x10141C68  # over a map's own art, so that the search stands out


class Ground:
    """A transient resource: the tiles of the grid as it was last drawn."""

    def __init__(self) -> None:
        self._under = TileLayer(art.GROUND_TILES, [[-1]])
        self._over = TileLayer(art.COVER_TILES + art.HINT_TILES, [[-1]])
        self._painted: tuple[Grid, int] | None = None
        self._has_art = False

    def forget(self) -> None:
        self._painted = None

    def draw_under(self, world: World, canvas: Canvas) -> None:
        grid, interface = grid_of(world), world.resource(Interface)
        if self._painted != (grid, grid.version):
            self._paint(world)
        if self._has_art and interface.level and interface.level.draw:
            try:
                interface.level.draw(world, canvas)
            except RabbleError as error:  # such as a missing image; the walls are all that a search needs
                interface.level = None
                interface.note = f"The map's art is not drawn. {error}"
                self._paint(world)
            else:
                canvas.rect(canvas.view[:2], canvas.view[2:], _DUSK)
        canvas.tiles(self._under)
        canvas.rect((0, 0), (grid.width, grid.height), art.GROUND, width=1)

    def draw_over(self, canvas: Canvas) -> None:
        canvas.tiles(self._over)

    def _paint(self, world: World) -> None:
        grid, level = grid_of(world), world.resource(Interface).level
        costs, walls = grid.costs, np.pad(grid.walls, 1)
        beside = walls[:-2, 1:-1], walls[1:-1, :-2], walls[1:-1, 2:], walls[2:, 1:-1]
        open_sides = sum(~wall * np.int16(1 << bit) for bit, wall in enumerate(beside))
        odd = np.add.outer(np.arange(grid.height, dtype=np.int16), np.arange(grid.width, dtype=np.int16)) & 1
        swamp = (costs > 1) & ~grid.walls
        under: ArrayLike = swamp + np.int16(2) * (costs < 1)
        over = np.where(grid.walls, open_sides, np.where(swamp, 16 + odd, -1))
        # A save may hold another map than the file's.
        self._has_art = bool(
            level and level.draw and np.array_equal(level.grid.costs, world.resource(Original).costs(grid))
        )
        if level and self._has_art:
            untouched, hints = costs == level.grid.costs, len(art.COVER_TILES)
            under = np.where(untouched, -1, under)
            over = np.where(untouched, np.select([grid.walls, swamp], [hints, hints + 1], -1), over)
        self._under.tiles, self._over.tiles, self._painted = under, over, (grid, grid.version)
