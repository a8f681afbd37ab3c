"""Movement classes: where each kind of unit can go, and what it minds. Navigation and steering share them."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from rabble.components import Steering
from rabble.engine import App, Grid, InvalidValueError, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.engine.rows import Rows


@dataclass(frozen=True, eq=False)
class Movement:
    """A way of getting about, under a name that `Steering.movement` refers to."""

    name: str
    _: KW_ONLY
    follows: object = None


PLAIN = Movement("")


class Movements:
    """A transient resource: an app's movement classes."""

    def __init__(self) -> None:
        self.by_name = {PLAIN.name: PLAIN}

    def split(self, world: World, rows: Rows) -> list[tuple[Movement, Rows]]:
        """The rows of each class that is in use, in order of name."""
        codes = world.array(Steering.movement)
        if not np.count_nonzero(codes):
            return [(PLAIN, rows)]
        codes = codes.take(rows)
        groups = []
        for name, code in sorted((world.names[code], code) for code in np.bincount(codes).nonzero()[0]):
            members = rows[codes == code]
            if name not in self.by_name:
                raise NotFoundError(
                    f"Entity {world.row_ids[members[0]]} has the movement {name!r}, which add_movements was "
                    f"not given. {suggest(name, filter(None, self.by_name))}"
                )
            groups.append((self.by_name[name], members))
        return groups


def route_grid(grid: Grid, movement: Movement) -> Grid:
    """The costs by which `movement` chooses its way. Ask again after an edit: it is the same object."""
    return grid


def movement_plugin(app: App) -> None:
    app.add_resource(Movements(), transient=True)


def add_movements(app: App, *movements: Movement) -> None:
    """Make movement classes known by their names."""
    app.require(movement_plugin)
    known = app.world.resource(Movements).by_name
    for movement in movements:
        if known.setdefault(movement.name, movement) is not movement:
            raise InvalidValueError(f"There is already a Movement named {movement.name!r}")
