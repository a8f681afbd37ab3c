"""The grid's part of a save. Terrain and layers are written only where there are some."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import MAX_TERRAINS, Grid
from rabble.engine.grid_state import GridState, freeze
from rabble.engine.kinds import Array
from rabble.engine.saving.archive import DamagedError, expect

MAX_LAYER_CELLS = 2**28  # a layer is saved without its zeros, so the size of the file is no limit


def write_grid(grid: GridState | None, array: Callable[[Array], int]) -> dict[str, Any]:
    if grid is None:
        return {"grid": None}
    _check_size(len(grid.layers), grid.costs.size)
    document: dict[str, Any] = {"grid": array(grid.costs)}
    if grid.terrain:
        document["terrain"] = {"names": list(grid.terrain.names), "places": array(grid.terrain.places)}
    if grid.layers:
        document["layers"] = {
            name: {"cells": array(layer.cells), "values": array(layer.values)}
            for name, layer in grid.layers.items()
        }
    return document


def read_grid(document: dict[str, Any], array: Callable[[Any], Array]) -> GridState | None:
    if document["grid"] is None:
        return None
    masks = {}
    if "terrain" in document:
        names = expect(document["terrain"]["names"], list, "the names of the terrains")
        places = array(document["terrain"]["places"])
        if (
            places.dtype != np.uint8
            or not places.max(initial=0) <= len(set(names)) == len(names) <= MAX_TERRAINS
        ):
            raise DamagedError("the grid's terrain does not match its list of names")
        masks = {name: places == place for place, name in enumerate(names, 1)}
    grid = Grid(array(document["grid"]), terrain=masks)
    layers = expect(document.get("layers", {}), dict, "the grid's layers")
    _check_size(len(layers), grid.costs.size)
    for name, layer in layers.items():
        cells = array(layer["cells"])
        if cells.dtype.kind != "i" or cells.ndim != 1:
            raise DamagedError(f"expected the layer {name!r} to list its cells")
        y, x = np.divmod(cells.astype(np.int64), grid.width)
        grid.set_layer(name, array(layer["values"]), cells=np.column_stack((x, y)))
    return freeze(grid)


def _check_size(layers: int, cells: int) -> None:
    if layers * cells > MAX_LAYER_CELLS:
        raise InvalidValueError(f"A save holds at most {MAX_LAYER_CELLS:,} cells in all of its grid's layers")
