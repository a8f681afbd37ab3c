"""Checks the cell numbers in a loaded save, since kernels use them as indices."""

import numpy as np

from rabble.components import Destination
from rabble.engine import InvalidValueError, World
from rabble.systems.navigation.routes import MAX_FIELDS, SharedFields


def check_routes(world: World) -> None:
    cells = 0 if world.grid is None else world.grid.costs.size
    shared = world.resource(SharedFields)
    for name, array in (("goals", shared.goals), ("used", shared.used)):
        if not isinstance(array, np.ndarray) or array.dtype != np.int64 or array.shape != (MAX_FIELDS,):
            raise InvalidValueError(f"SharedFields.{name}: expected {MAX_FIELDS} whole numbers")
    if shared.goals.min() < -1 or shared.goals.max() >= cells:
        raise InvalidValueError(f"SharedFields.goals names a cell that is not among the grid's {cells}")
    units = world.query(Destination)
    start, end = units[Destination.route_from], units[Destination.route_to]
    if wrong := units.where((start >= cells) | (end >= cells) | ((start >= 0) & (end < 0))):
        raise InvalidValueError(
            f"The route of entity {wrong.ids[0]} names a cell that is not among the grid's {cells}"
        )
