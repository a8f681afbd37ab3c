"""The result of an analysis, and the questions that it answers."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import Grid, InvalidValueError, NotFoundError, transient
from rabble.systems.navigation import flow_field
from rabble.systems.terrain.features import (
    BaseSite,
    Chokepoint,
    DepositCluster,
    Fortification,
    Island,
    Point,
    Region,
    Spot,
    ThinObstacle,
    Way,
)
from rabble.systems.terrain.settings import TerrainSettings
from rabble.systems.terrain.sites import nearest_ground
from rabble.systems.terrain.tiles import Floats, look_up
from rabble.systems.terrain.ways import Cell, Walks


@dataclass(frozen=True, eq=False, repr=False)
class TerrainAnalysis:
    """What `analyse_terrain` found. It is plain state, and does not follow later edits of the grid."""

    labels: NDArray[np.int32]
    """Each cell's region, `[y, x]`, or -1 where nobody can walk."""
    water: NDArray[np.bool_]
    """The cells that cannot be walked, but are seen across."""
    regions: tuple[Region, ...]
    islands: tuple[Island, ...]
    chokepoints: tuple[Chokepoint, ...]
    deposits: NDArray[np.float64]
    worth: NDArray[np.float64]
    clusters: tuple[DepositCluster, ...]
    base_sites: tuple[BaseSite, ...]
    fortifications: tuple[Fortification, ...]
    thin_obstacles: tuple[ThinObstacle, ...]
    hidden_spots: tuple[Spot, ...]
    vantage_points: tuple[Spot, ...]
    settings: TerrainSettings
    fortified_by_hand: tuple[int, ...] = ()
    """The chokepoints whose fortifications a file gave."""
    _kept: dict[str, Any] = transient(dict)

    def __repr__(self) -> str:
        height, width = self.labels.shape
        counts = (
            f"{len(self.regions)} regions, {len(self.chokepoints)} chokepoints, {len(self.islands)} islands"
        )
        return f"<TerrainAnalysis {width} x {height}: {counts}>"

    @overload
    def region_at(self, points: Point, *, nearest: bool = False) -> int: ...
    @overload
    def region_at(self, points: ArrayLike, *, nearest: bool = False) -> Any: ...
    def region_at(self, points: ArrayLike, *, nearest: bool = False) -> Any:
        """The region of a point, or an array for n x 2. In a wall it is -1, or the `nearest` ground's."""
        given = as_points(points, "points")
        rows = given.reshape(-1, 2)
        found = look_up(self.labels, rows[:, 0], rows[:, 1], -1)
        for place in np.flatnonzero(found < 0).tolist() if nearest else ():
            if cell := nearest_ground(self.labels, *rows[place].tolist()):
                found[place] = self.labels[cell[::-1]]
        return found.item() if given.ndim == 1 else found

    @overload
    def island_at(self, points: Point, *, nearest: bool = False) -> int: ...
    @overload
    def island_at(self, points: ArrayLike, *, nearest: bool = False) -> Any: ...
    def island_at(self, points: ArrayLike, *, nearest: bool = False) -> Any:
        """As `region_at`, for islands."""
        found = self._island_table()[self.region_at(points, nearest=nearest)]
        return found if found.ndim else int(found)

    def island_labels(self) -> NDArray[np.int32]:
        """A new array of each cell's island, `[y, x]`, or -1."""
        return self._island_table()[self.labels]

    def shore(self, island: int) -> NDArray[np.float64]:
        """The middles of an island's cells that have water at a side, n x 2."""
        _check_id(island, len(self.islands), "island")
        wet = np.pad(self.water, 1)
        rows, columns = np.nonzero(wet[:-2, 1:-1] | wet[2:, 1:-1] | wet[1:-1, :-2] | wet[1:-1, 2:])
        own = self._island_table()[self.labels[rows, columns]] == island
        return np.column_stack([columns[own] + 0.5, rows[own] + 0.5])

    def fortifications_at(self, chokepoint: int, region: int) -> list[Fortification]:
        """The places on one side of a chokepoint, best first."""
        _check_id(chokepoint, len(self.chokepoints), "chokepoint")
        _check_id(region, len(self.regions), "region")
        return [
            each for each in self.fortifications if (each.chokepoint, each.region) == (chokepoint, region)
        ]

    def distances_from(self, point: ArrayLike) -> NDArray[np.float64]:
        """The length of the walk to every cell, `[y, x]`, or inf."""
        if (cell := self._cell(point, "point")) is None:
            return np.full(self.labels.shape, np.inf)
        if "grid" not in (kept := self._cache()):
            kept["grid"] = Grid(np.where(self.labels < 0, np.inf, 1.0))
        return flow_field(kept["grid"], cell).distances

    def sites_from(self, home: ArrayLike) -> list[tuple[BaseSite, float]]:
        """Each base site and the walk to it, by its score over that walk. Other islands are last."""
        distances, near = self.distances_from(home), max(self.labels.shape) / 8
        walks = [
            (site, distances.item(int(site.position[1]), int(site.position[0]))) for site in self.base_sites
        ]
        return sorted(walks, key=lambda each: (each[1] == math.inf, -each[0].score / (near + each[1])))

    def ways(
        self, start: ArrayLike, goal: ArrayLike, count: int = 3, *, avoid: Collection[int] = ()
    ) -> list[Way]:
        """The shortest way, then others that share few chokepoints with it. None crosses `avoid`."""
        if not isinstance(count, Integral) or not 1 <= count <= 100:
            raise InvalidValueError(f"count must be a whole number from 1 to 100, not {count!r:.60}.")
        for id in avoid:
            _check_id(id, len(self.chokepoints), "chokepoint")
        first, last = self._cell(start, "start"), self._cell(goal, "goal")
        if first is None or last is None or self.island_at(first) != self.island_at(last):
            return []
        if "walks" not in (kept := self._cache()):
            kept["walks"] = Walks(self.labels, self.regions, self.chokepoints)
        walks: Walks = kept["walks"]
        return walks.ways(first, last, count, avoid)

    def chokepoints_between(self, start: ArrayLike, goal: ArrayLike) -> list[Chokepoint]:
        """Those on the shortest way, in order. There are none if there is no way."""
        return [self.chokepoints[id] for way in self.ways(start, goal, 1) for id in way.chokepoints]

    def _cell(self, point: ArrayLike, name: str) -> Cell | None:
        if (given := as_points(point, name)).ndim != 1:
            raise InvalidValueError(f"The {name} must be one (x, y), not of shape {given.shape}.")
        return nearest_ground(self.labels, *given.tolist())

    def _island_table(self) -> NDArray[np.int32]:
        if "islands" not in (kept := self._cache()):
            kept["islands"] = np.array([*(each.island for each in self.regions), -1], np.int32)
        table: NDArray[np.int32] = kept["islands"]
        return table

    def _cache(self) -> dict[str, Any]:
        if self._kept.get("of") is not self.labels:  # a load puts new state under the old transient fields
            object.__setattr__(self, "_kept", {"of": self.labels})
        return self._kept


def check_analysis(analysis: object, caller: str) -> None:
    if not isinstance(analysis, TerrainAnalysis):
        raise InvalidValueError(f"{caller} takes a TerrainAnalysis first, not {analysis!r:.60}.")


def as_points(given: ArrayLike, name: str) -> Floats:
    try:
        points = np.array(given, np.float64)
    except (TypeError, ValueError):
        raise InvalidValueError(f"The {name} must be (x, y) numbers, not {given!r:.60}.") from None
    if points.shape == (0,):
        return points.reshape(0, 2)
    if points.ndim not in (1, 2) or points.shape[-1] != 2:
        raise InvalidValueError(f"The {name} must be one (x, y) or n x 2, not of shape {points.shape}.")
    if not np.isfinite(points).all():
        raise InvalidValueError(f"The {name} must be finite, not {points[~np.isfinite(points)][0]}.")
    return points


def _check_id(id: object, count: int, kind: str) -> None:
    if not isinstance(id, Integral):
        raise InvalidValueError(f"Expected the id of a {kind}, which is a whole number, not {id!r:.60}.")
    if not 0 <= int(id) < count:
        raise NotFoundError(f"There is no {kind} {id}: the map has {count}, counted from 0.")
