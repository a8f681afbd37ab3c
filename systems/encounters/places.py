"""The named parts of a map."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import GameMap, InvalidValueError, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.systems.arguments import check_world
from rabble.systems.perception._points import as_floats

Box = tuple[float, float, float, float]
Floats = NDArray[np.float64]


@dataclass
class MapPlaces:
    """A resource: the boxes of each name, as (left, top, right, bottom). A point is a box of no size."""

    boxes: dict[str, list[Box]] = field(default_factory=dict)


def name_places(world: World, places: GameMap | Mapping[str, ArrayLike]) -> None:
    """Make a map's objects known by their types and names; or points or boxes, by their keys."""
    check_world(world, "name_places")
    if MapPlaces not in world._resources:
        raise NotFoundError("name_places: this game has no encounters. Add encounters_plugin first.")
    named: dict[str, list[Box]] = {}
    if isinstance(places, GameMap):
        for thing in places.objects:
            for name in filter(None, dict.fromkeys((thing.type, thing.name))):
                named.setdefault(name, []).append(thing.bounds)
    elif isinstance(places, Mapping):
        named = {name: _as_boxes(name, given) for name, given in places.items()}
    else:
        raise TypeError(f"name_places: expected a map from load_map, or a dict, got {places!r:.60}")
    world.resource(MapPlaces).boxes.update(named)


def _as_boxes(name: str, given: ArrayLike) -> list[Box]:
    rows = np.atleast_2d(as_floats(given, f"The place {name!r}"))
    if rows.ndim == 2 and rows.shape[1] == 2:
        rows = np.hstack([rows, rows])
    shaped = rows.ndim == 2 and rows.shape[1] == 4 and len(rows) and np.isfinite(rows).all()
    if not shaped or (rows[:, :2] > rows[:, 2:]).any():
        raise InvalidValueError(
            f"The place {name!r} must be points or boxes (left, top, right, bottom), not {given!r:.60}."
        )
    return [(left, top, right, bottom) for left, top, right, bottom in rows.tolist()]


def boxes_named(world: World, names: Iterable[str], encounter: str) -> list[Box]:
    known = world.resource(MapPlaces).boxes
    for name in names:
        if name not in known:
            hint = suggest(name, known) if known else "Give the map to name_places."
            raise NotFoundError(
                f"The encounter {encounter!r} needs a place {name!r}, but there is none. {hint}"
            )
    return [box for name in names for box in known[name]]


def area_named(world: World, name: str, encounter: str) -> list[Box]:
    """Points stand for the corners of one box, which holds their cells."""
    boxes = boxes_named(world, [name], encounter)
    if any(box[:2] != box[2:] for box in boxes):
        return boxes
    xs, ys = ([math.floor(box[axis]) for box in boxes] for axis in (0, 1))
    return [(min(xs), min(ys), max(xs) + 1, max(ys) + 1)]


def cells_of(boxes: Iterable[Box]) -> list[tuple[int, int]]:
    """Those whose centres the boxes cover; for a thin box, those along its middle."""
    cells = (
        (x, y) for left, top, right, bottom in boxes for y in _span(top, bottom) for x in _span(left, right)
    )
    return list(dict.fromkeys(cells))


def _span(low: float, high: float) -> range:
    middle = math.floor((low + high) / 2)
    return range(math.floor(low + 0.5), math.floor(high + 0.5)) or range(middle, middle + 1)


def gaps_to(points: ArrayLike, boxes: Iterable[Box]) -> Floats:
    """From each point to the nearest box; 0 inside one."""
    x, y = np.asarray(points, np.float64).T
    gaps = np.full(len(x), np.inf)
    for left, top, right, bottom in boxes:
        across, down = np.maximum(left - x, x - right), np.maximum(top - y, y - bottom)
        np.minimum(gaps, np.hypot(np.maximum(across, 0), np.maximum(down, 0)), out=gaps)
    return gaps
