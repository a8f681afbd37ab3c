"""A grid as part of a state: copies that never change, and that states share for as long as they hold."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.engine.edit_log import Cells
from rabble.engine.grid import Grid


class FrozenTerrain(NamedTuple):
    names: tuple[str, ...]  # those in use, in order
    places: NDArray[np.uint8]  # 0 for none, or the place of the cell's name, from 1


class FrozenLayer(NamedTuple):
    """Only the cells that are not 0: most of a layer is, and it may differ in every snapshot."""

    cells: Cells
    values: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class GridState:
    costs: NDArray[np.float64]
    terrain: FrozenTerrain | None
    layers: dict[str, FrozenLayer]

    @property
    def arrays(self) -> list[NDArray[Any]]:
        terrain = [self.terrain.places] if self.terrain else []
        return [self.costs, *terrain, *(array for layer in self.layers.values() for array in layer)]

    def terrain_by_cell(self) -> NDArray[np.object_]:
        if self.terrain is None:
            return np.full(self.costs.shape, "", object)
        return np.array(["", *self.terrain.names], object)[self.terrain.places]

    def layer_by_cell(self, name: str) -> NDArray[np.float64]:
        layer = np.zeros(self.costs.shape)
        layer.put(*self.layers[name])
        return layer


def freeze(grid: Grid) -> GridState:
    layers = {name: _frozen_layer(grid, name) for name in sorted(grid._layers)}
    return GridState(grid.derived(_frozen_costs), _frozen_terrain(grid), layers)


def restored(grid: Grid | None, state: GridState) -> Grid:
    """`grid` itself where its size allows, edited only where it differs, so that its tables can follow."""
    if grid is None or grid.costs.shape != state.costs.shape:
        grid = Grid(state.costs)
    if _frozen_terrain(grid) is not state.terrain:
        _restore_terrain(grid, state.terrain)
    if grid._derived.get(_frozen_costs) is not state.costs:
        cells = np.flatnonzero(grid.costs != state.costs)
        grid._write(cells, state.costs.take(cells), None)
    for name in sorted(grid._layers.keys() - state.layers.keys()):
        grid.set_layer(name, None)
    for name, layer in state.layers.items():
        if grid._frozen.get(name) is not layer:
            grid.set_layer(name, state.layer_by_cell(name))
            grid._frozen[name] = layer
    return grid


def _restore_terrain(grid: Grid, terrain: FrozenTerrain | None) -> None:
    names = ["", *(terrain.names if terrain else ())]
    places = terrain.places if terrain else np.uint8(0)
    now = np.array([names.index(name) if name in names else -1 for name in grid._terrain_names], np.int16)
    before = np.zeros(grid.costs.shape, np.int16) if grid._terrain is None else now[grid._terrain]
    grid._terrain, grid._terrain_names = terrain.places.copy() if terrain else None, names
    grid._frozen[""] = terrain
    grid._note_edit(np.flatnonzero(before != places))


def _frozen_costs(grid: Grid) -> NDArray[np.float64]:
    costs = grid.costs.copy()
    costs.flags.writeable = False
    return costs


def _frozen_terrain(grid: Grid) -> FrozenTerrain | None:
    if grid._terrain is None:
        return None
    if "" not in grid._frozen:
        names = grid.terrain_names
        places = np.array([names.index(name) + 1 if name in names else 0 for name in grid._terrain_names])
        grid._frozen[""] = FrozenTerrain(names, places.astype(np.uint8)[grid._terrain]) if names else None
    frozen: FrozenTerrain | None = grid._frozen[""]
    return frozen


def _frozen_layer(grid: Grid, name: str) -> FrozenLayer:
    if name not in grid._frozen:
        cells = np.flatnonzero(grid._layers[name] != 0)
        grid._frozen[name] = FrozenLayer(cells, grid._layers[name].take(cells))
    frozen: FrozenLayer = grid._frozen[name]
    return frozen
