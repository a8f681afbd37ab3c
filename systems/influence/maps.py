"""An influence map, and what can be read from it."""

import functools
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components.space import FAR
from rabble.engine import Grid, InvalidValueError, Vec2, World
from rabble.systems.arguments import check_world
from rabble.systems.fog.views import one_each
from rabble.systems.influence._spreading import Doubles, Longs
from rabble.systems.influence.patches import Patches, Sources, patches_of
from rabble.systems.influence.state import (
    CELL,
    SPREAD,
    FactionMap,
    FactionMaps,
    Floats,
    check_layout,
    patches_in,
)
from rabble.systems.perception._points import as_points
from rabble.systems.slips import warn_if_no_faction

_STRONGEST = 1e12


class Influence:
    """One side's view of who holds the ground. It never changes: ask again for a newer one."""

    def __init__(self, patches: Patches, values: FactionMap) -> None:
        self._patches = patches
        self._own, self._threat = patches.fitted(values.own), patches.fitted(values.threat)
        self._ours, self._theirs = patches.fitted(values.ours), patches.fitted(values.theirs)

    @property
    def cell(self) -> int:
        """The side of a square of `own` and `threat`, in cells."""
        return self._patches.cell

    @functools.cached_property
    def own(self) -> Floats:
        """The strength of the side and its allies on each square, `[y, x]`."""
        return _fixed(self._own.reshape(self._patches.shape).max(0))

    @functools.cached_property
    def threat(self) -> Floats:
        """The strength of its enemies on each square, `[y, x]`."""
        return _fixed(self._threat.reshape(self._patches.shape).max(0))

    @overload
    def own_at(self, points: Vec2) -> float: ...
    @overload
    def own_at(self, points: ArrayLike) -> Any: ...
    def own_at(self, points: ArrayLike) -> float | Floats:
        """At a point or each of n x 2, on its own side of any wall."""
        return self._sample(self._own, points, "own_at")

    @overload
    def threat_at(self, points: Vec2) -> float: ...
    @overload
    def threat_at(self, points: ArrayLike) -> Any: ...
    def threat_at(self, points: ArrayLike) -> float | Floats:
        """At a point or each of n x 2, on its own side of any wall."""
        return self._sample(self._threat, points, "threat_at")

    def threat_along(self, points: ArrayLike) -> float:
        """The worst threat on the straight lines from each point to the next."""
        corners = as_points(points, "threat_along: points")[0].clip(-1, self._patches.parts.size[::-1])
        if not len(corners):
            return 0.0
        walked = np.concatenate([[0], np.hypot(*np.diff(corners, axis=0).T).cumsum()])
        stops = np.concatenate([walked, np.arange(0, walked[-1], self.cell / 4)])
        places = np.column_stack([np.interp(stops, walked, axis) for axis in corners.T])
        return float(self.threat_at(places).max())

    @functools.cached_property
    def front(self) -> Doubles:
        """Where ground that it holds borders on ground that its enemies hold, n x 2."""
        return self._places(self._front)

    @functools.cached_property
    def weak_spots(self) -> Doubles:
        """Where its enemies are known to have something, n x 2: those with least threat for each first."""
        return self._places(self._weak_spots)

    @functools.cached_property
    def exposed(self) -> Doubles:
        """Where it has something, and the threat is above its own strength, n x 2: the worst first."""
        places = ((self._ours > 0) & (self._threat > self._own)).nonzero()[0]
        return self._places(places[(self._own - self._threat)[places].argsort(kind="stable")])

    @functools.cached_property
    def _front(self) -> Longs:
        patches, lost = self._patches, self._threat > self._own
        borders = np.zeros(patches.count, np.bool_)
        borders[patches.tails[lost.take(patches.heads)]] = True
        return (borders & ~lost & (self._own > 0)).nonzero()[0]

    @functools.cached_property
    def _weak_spots(self) -> Longs:
        places = ((self._theirs > 0) & (self._patches.parts.areas > 0)).nonzero()[0]
        things = self._theirs[places]
        return places.take(np.lexsort((-things, self._threat[places] / things)))

    # For each patch, where a unit in it would go, or -1.

    @functools.cached_property
    def _to_safety(self) -> Longs:
        return self._patches.nearest_of(((self._threat == 0) & (self._patches.parts.areas > 0)).nonzero()[0])

    @functools.cached_property
    def _to_front(self) -> Longs:
        return self._patches.nearest_of(self._front)

    @functools.cached_property
    def _to_weak_spot(self) -> Longs:
        islands, best = self._patches.islands, np.full(self._patches.count, -1)
        held, first = np.unique(islands[self._weak_spots], return_index=True)
        best[held] = self._weak_spots[first]
        return best.take(islands)

    def _places(self, patches: Longs) -> Doubles:
        return _fixed(self._patches.points_of(patches[self._patches.parts.areas[patches] > 0]))

    def _sample(self, values: Floats, points: ArrayLike, caller: str) -> float | Floats:
        places, lone = as_points(points, f"{caller}: points")
        patches = self._patches.at(places)
        found: Floats = values.take(patches) * (patches >= 0)
        return float(found[0]) if lone else found


def _fixed(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def influence(world: World, faction: str) -> Influence:
    """The faction's map, as of its last update. It is blank for one that has had none."""
    check_world(world, "influence")
    patches = patches_in(world, "influence")
    if not isinstance(faction, str):
        raise InvalidValueError(f"influence: expected a faction's name, got {faction!r:.60}")
    if (values := world.resource(FactionMaps).factions.get(faction)) is None:
        warn_if_no_faction(world, "influence", faction)
        values = FactionMap()
    if patches not in values.readings:
        values.readings = {patches: Influence(patches, values)}
    found: Influence = values.readings[patches]
    return found


def spread_influence(
    grid: Grid,
    points: ArrayLike,
    strengths: ArrayLike,
    *,
    reach: ArrayLike = 0.0,
    spread: float = SPREAD,
    cell: int = CELL,
) -> Influence:
    """A map with no world. Positive strengths are its own, and negative ones its enemies'."""
    caller = "spread_influence"
    if not isinstance(grid, Grid):
        raise InvalidValueError(f"{caller}: expected a Grid, got {grid!r:.60}")
    check_layout(caller, cell, spread)
    patches = patches_of(grid, int(cell))
    places = np.floor(as_points(points, f"{caller}: points")[0]).clip(-1, FAR).astype(np.float32)
    signed = one_each(caller, "strengths", strengths, len(places), -_STRONGEST).clip(max=_STRONGEST)
    reaches = one_each(caller, "reach", reach, len(places), 0.0).clip(max=FAR).astype(np.float32)
    sources = Sources(places, np.abs(signed, dtype=np.float32), reaches, np.zeros(len(places), np.bool_))
    (own, ours), (threat, theirs) = (
        patches.spread(Sources._make(each[side] for each in sources), spread)
        for side in (signed >= 0, signed < 0)
    )
    return Influence(patches, FactionMap(own, threat, ours, theirs))
