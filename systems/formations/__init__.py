"""Groups that march in a line, column, wedge, box or a shape of the game's own."""

from rabble.systems.formations.orders import (
    MoveInFormation,
    formation_slots,
    join_formation,
    move_in_formation,
)
from rabble.systems.formations.plugin import formations_plugin
from rabble.systems.formations.shapes import add_shape

__all__ = [
    "MoveInFormation",
    "add_shape",
    "formation_slots",
    "formations_plugin",
    "join_formation",
    "move_in_formation",
]
