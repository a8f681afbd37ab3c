"""The places that the director thinks in, and the patrols that it makes of them."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Archetype, Directed, Health, Landmark, Position
from rabble.engine import Batch, Grid, InvalidValueError, Vec2, World
from rabble.systems.director.distances import walking_distances
from rabble.systems.director.spending.learning import Doubles, dice, hopes
from rabble.systems.director.spending.ledger import DirectorLedger
from rabble.systems.director.spending.tuning import ResourceDirector
from rabble.systems.perception import SpatialIndex
from rabble.systems.standard import assign_patrol

_MOST_WEIGHED = 64  # places in one choice


def all_places(world: World) -> Doubles:
    """The landmarks, or with none the middle of each sector of the grid."""
    if marks := world.query(Landmark):
        return np.asarray(marks[Position.xy], np.float64)
    if world.grid is None:
        raise InvalidValueError("On the open plane, a resource director needs entities with `Landmark`.")
    kept, sector = world.grid.derived(_kept_middles), world.resource(ResourceDirector).sector
    if sector not in kept:
        kept[sector] = _middles(world.grid, sector)
    return kept[sector]


def _kept_middles(grid: Grid) -> dict[int, Doubles]:
    return {}


def _middles(grid: Grid, sector: int) -> Doubles:
    cells = np.argwhere(~grid.walls)[:, ::-1]
    sectors = cells[:, 1] // sector * grid.width + cells[:, 0] // sector
    order = np.lexsort((((cells % sector + 0.5 - sector / 2) ** 2).sum(axis=1), sectors))
    return np.asarray(cells[order[np.unique(sectors[order], return_index=True)[1]]] + 0.5, np.float64)


def as_keys(places: Doubles) -> list[Vec2]:
    return [(x, y) for x, y in places.tolist()]


def best_first(world: World, places: Doubles) -> Doubles:
    """In the order of the director's hopes. Of very many, it weighs a sample."""
    if len(places) > _MOST_WEIGHED:
        places = places[dice(world).choice(len(places), _MOST_WEIGHED, replace=False)]
    hoped = hopes(world, world.resource(DirectorLedger).by_place, as_keys(places))[0]
    return places[np.argsort(-hoped, kind="stable")]


def living(world: World) -> Batch:
    units = world.query(Directed)
    return units.where(units[Health.current] > 0)


def archetypes_of(world: World, ids: NDArray[np.int64]) -> NDArray[np.str_]:
    return np.asarray(world.gather(Archetype.name, ids, default=""), np.str_)


def assign_rounds(world: World) -> None:
    """Those whose time has come patrol the best of the places near the last sighting, or near themselves."""
    tuning, ledger, units = world.resource(ResourceDirector), world.resource(DirectorLedger), living(world)
    if not (units := units.where(units[Directed.patrol_tick] <= world.tick)):
        return
    units[Directed.patrol_tick] = world.tick + world.ticks(tuning.patrol_lasts)
    names = archetypes_of(world, units.ids)
    for name, recruit in tuning.recruits.items():
        if recruit.waypoints and (walkers := units.where(names == name)):
            _assign(world, walkers, recruit.waypoints, [each.place for each in ledger.sightings])


def _assign(world: World, units: Batch, count: int, sightings: list[Vec2]) -> None:
    places = all_places(world)
    reachable = places[np.isfinite(walking_distances(world, places))]
    if not len(places := reachable if len(reachable) else places):
        return
    centres = np.asarray(units[Position.xy], np.float64)
    if sightings:
        centres = np.array(sightings)[SpatialIndex(sightings).nearest(centres).ids]
    near = SpatialIndex(places).nearest(centres, k=min(2 * count, len(places))).ids.reshape(len(units), -1)
    used, columns = np.unique(near, return_inverse=True)
    hoped = hopes(world, world.resource(DirectorLedger).by_place, as_keys(places[used]), len(units))
    ranks = np.argsort(-np.take_along_axis(hoped, columns.reshape(near.shape), 1), kind="stable")
    points = places[np.take_along_axis(near, ranks[:, :count], 1)]
    # In turn round their middle, so that the patrol is a ring and not a zigzag.
    offsets = points - points.mean(axis=1, keepdims=True)
    turn = np.arctan2(offsets[..., 1], offsets[..., 0]).argsort(kind="stable")
    assign_patrol(world, units, np.take_along_axis(points, turn[..., None], 1))
