"""What lies under the sprites."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rabble.engine import GameMap, Grid, InvalidValueError, World
from rabble.engine.graphics import Atlas, Canvas, TileLayer
from rabble.systems.rendering.plain_terrain import paint_plain_terrain, repaint_plain_terrain
from rabble.systems.rendering.plane import Framing, draw_plane

Painter: TypeAlias = Callable[[Atlas, Grid], Sequence[TileLayer]]
_Repainter: TypeAlias = Callable[[TileLayer, Grid, NDArray[np.int64]], None]

_FEW_CELLS = 64


class Terrain:
    """A transient resource: the tile layers to draw. By default they are a plain picture of the grid."""

    def __init__(self) -> None:
        self._painter: Painter | None = paint_plain_terrain
        self._repaint: _Repainter | None = repaint_plain_terrain
        self._layers: list[TileLayer] = []
        self._painted: tuple[Grid, int] | None = None
        self._draw_map: Callable[[World, Canvas], None] | None = None

    def use(self, source: Sequence[TileLayer] | Painter | GameMap) -> None:
        """Draw these layers, lowest first, or those that `source(atlas, grid)` returns.

        A function is called for the first frame, and again after the grid has changed.
        A map from `load_map` is drawn in its own art, or plainly if its format has none.
        """
        if isinstance(source, GameMap):
            self.use([] if source.draw else paint_plain_terrain)
        elif callable(source):
            self._painter, self._painted = source, None
            self._repaint = repaint_plain_terrain if source is paint_plain_terrain else None
        else:
            self._layers, self._painter = _checked(source, "Terrain.use takes a map, a function, or"), None
        self._draw_map = source.draw if isinstance(source, GameMap) else None

    def use_images(self, floor: str, wall: str) -> None:
        """Draw one image of the atlas on every wall cell and another on the rest, following edits."""
        if not isinstance(floor, str) or not isinstance(wall, str):
            raise InvalidValueError(
                f"use_images takes two images' names, not {floor!r:.60} and {wall!r:.60}."
            )
        self.use(lambda atlas, grid: [TileLayer([floor, wall], grid.walls.astype(np.int16))])
        self._repaint = _repaint_walls

    def _layers_for(self, world: World) -> list[TileLayer] | None:
        """None where there is nothing to paint from."""
        grid = world.grid
        if self._painter is not None:
            if grid is None:
                return None
            if self._painted != (grid, grid.version) and not self._touch_up(grid):
                layers = self._painter(world.resource(Atlas), grid)
                self._layers = _checked(layers, "The function given to Terrain.use must return")
            self._painted = grid, grid.version
        return self._layers

    def _touch_up(self, grid: Grid) -> bool:
        """Repaint only what was edited, where that can be done and is quicker."""
        if self._repaint is None or self._painted is None or self._painted[0] is not grid:
            return False
        cells = grid.changed_since(self._painted[1])
        if cells is None or len(cells) > max(_FEW_CELLS, grid.costs.size // 32):
            return False
        self._repaint(self._layers[0], grid, cells)
        return True


def _repaint_walls(layer: TileLayer, grid: Grid, cells: NDArray[np.int64]) -> None:
    x, y = cells.T
    layer.tiles[y, x] = grid.walls[y, x]


def _checked(layers: object, lead: str) -> list[TileLayer]:
    if not isinstance(layers, Sequence) or not all(isinstance(layer, TileLayer) for layer in layers):
        raise InvalidValueError(f"{lead} a list of TileLayers, not {layers!r:.60}.")
    return list(layers)


def draw_terrain(world: World, canvas: Canvas) -> None:
    if world.grid is None:
        world.resource(Framing).aim(world)
    terrain = world.resource(Terrain)
    if terrain._draw_map:
        terrain._draw_map(world, canvas)
    layers = terrain._layers_for(world)
    if layers is None:
        draw_plane(canvas)
    for layer in layers or ():
        canvas.tiles(layer)
