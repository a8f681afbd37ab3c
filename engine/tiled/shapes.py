"""An object's outline, and what the properties `solid`, `cost` and `terrain` say."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rabble.engine.tiled.geometry import Pair, Points, Transform, box, capsule, ellipse
from rabble.engine.tiled.nodes import Node, as_flag, as_number

SHAPES = ("point", "polygon", "polyline", "ellipse", "capsule", "text")
OPEN_SHAPES = ("point", "polyline")


class Ground(NamedTuple):
    """What a thing says of the cells under it. None leaves them as they are."""

    solid: bool | None = None
    cost: float | None = None
    terrain: str | None = None

    def over(self, fallback: "Ground") -> "Ground":
        return Ground(
            fallback.solid if self.solid is None else self.solid,
            fallback.cost if self.cost is None else self.cost,
            fallback.terrain if self.terrain is None else self.terrain,
        )


def read_ground(owner: Node, properties: Mapping[str, Any]) -> Ground:
    properties = {name.strip().lower(): value for name, value in properties.items()}
    solid = cost = None
    if "solid" in properties and (solid := as_flag(properties["solid"])) is None:
        raise owner.error(f"the property 'solid' must be true or false, not {properties['solid']!r:.60}.")
    if "cost" in properties and ((cost := as_number(properties["cost"])) is None or not cost > 0):
        raise owner.error(
            f"the property 'cost' must be a number above 0, not {properties['cost']!r:.60}. "
            "For a wall, set 'solid'."
        )
    terrain = properties.get("terrain")
    if terrain is not None and type(terrain) not in (str, int):  # the editor may save an enum as a number
        raise owner.error(f"the property 'terrain' must be a name, not {terrain!r:.60}.")
    return Ground(solid, cost, None if terrain is None else str(terrain).strip())


def shape_of(node: Node) -> str | None:
    return next((shape for shape in SHAPES if node.value(shape, False) is not False), None)


def read_outline(node: Node, shape: str, size: Pair) -> Points:
    """In pixels from the object's own place, before it is turned."""
    if shape in ("polygon", "polyline"):
        if not (points := node.children(shape)):
            raise node.error(f"the {shape} has no points.")
        return np.array([(point.number("x"), point.number("y")) for point in points])
    if shape == "point":
        return np.zeros((1, 2))
    return {"ellipse": ellipse, "capsule": capsule}.get(shape, box)(*size)


def placed(node: Node, degrees: float, start: Transform) -> Transform:
    return start.turned(degrees).moved(node.number("x", 0), node.number("y", 0))
