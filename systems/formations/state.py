"""What formations keep besides their components."""

from dataclasses import dataclass, field

import numpy as np

from rabble.components import Formation
from rabble.engine import InvalidValueError, World
from rabble.engine.saving.renames import Renames
from rabble.systems.formations.shapes import Points, Shapes, checked_offsets

# A station is a point of a route. PROGRESS grows more slowly than distance where ranks must string out,
# SQUEEZE is the part of its width that the formation keeps, and FREE is 1 if it was planned on ground.
STATION_FIELDS = 7
X, Y, COS, SIN, PROGRESS, SQUEEZE, FREE = range(STATION_FIELDS)


@dataclass(eq=False)
class Marches:
    """The routes of all formations, end to end, and the offsets of those whose shape has no name."""

    stations: Points = field(default_factory=lambda: np.empty((0, STATION_FIELDS)))
    offsets: dict[int, Points] = field(default_factory=dict)


def store_routes(world: World, routes: dict[int, Points]) -> None:
    """Give these formations new routes, and let go of all that are no longer marched on."""
    marches, groups = world.resource(Marches), world.query(Formation)
    old = zip(groups, groups[Formation.first].tolist(), groups[Formation.last].tolist(), strict=True)
    pieces = [
        routes.get(group, marches.stations[first : last if marching else first])
        for (group, first, last), marching in zip(old, groups[Formation.marching].tolist(), strict=True)
    ]
    lengths = np.array([len(piece) for piece in pieces], np.int64)
    marches.stations = np.concatenate([marches.stations[:0], *pieces])
    groups[Formation.first], groups[Formation.last] = lengths.cumsum() - lengths, lengths.cumsum()


def check_saved(world: World) -> None:
    """Kernels use a route's bounds as indices. A formation whose shape is let go becomes a box."""
    marches, groups = world.resource(Marches), world.query(Formation)
    stations = marches.stations
    if not (
        isinstance(stations, np.ndarray)
        and stations.dtype == np.float64
        and stations.shape[1:] == (STATION_FIELDS,)
        and (np.abs(stations) <= 1e9).all()
        and isinstance(marches.offsets, dict)
    ):
        raise InvalidValueError("Marches: the routes of the formations are damaged")
    first, last = groups[Formation.first], groups[Formation.last]
    if wrong := groups.where(groups[Formation.marching] & ((last - first < 2) | (last > len(stations)))):
        raise InvalidValueError(f"The route of formation {wrong.ids[0]} is not among those of the save")
    names, known = groups[Formation.shape], [*world.resource(Shapes).by_name]
    for group in groups.where(names == ""):
        marches.offsets[group] = checked_offsets(marches.offsets.get(group), f"Formation {group}")
    for old in filter(None, dict.fromkeys(names.tolist())):
        groups.where(names == old)[Formation.shape] = (
            world.resource(Renames).now("shape", old, known) or "box"
        )
