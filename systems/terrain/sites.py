"""Clusters of deposits, and the places where a base would do well."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from rabble.systems.terrain.features import BaseSite, DepositCluster, Point
from rabble.systems.terrain.narrows import Heights
from rabble.systems.terrain.regions import Layout
from rabble.systems.terrain.settings import Sizes
from rabble.systems.terrain.tiles import Floats, Ints, Labels, Mask, Tile, cell_tile, groups, look_up_points

_CLUSTER_RADIUS = 2.5  # in spacings. A longer forest is several clusters
_HAUL = 4  # in base rooms: how far from a cluster's nearest deposit a base still serves it
_DEPOSIT_ROOM = 2  # cells that are kept free beside a deposit's middle, for its body and its workers


def nearest_ground(labels: Labels, x: float, y: float) -> tuple[int, int] | None:
    """The cell of a point, or if that is a wall or off the map, the nearest one that is ground."""
    height, width = labels.shape
    x, y = min(max(x, 0), width - 0.5), min(max(y, 0), height - 0.5)
    if labels.item(int(y), int(x)) >= 0:
        return int(x), int(y)
    margin = 4
    while True:
        left, top = max(int(x) - margin, 0), max(int(y) - margin, 0)
        rows, columns = np.nonzero(labels[top : int(y) + margin + 1, left : int(x) + margin + 1] >= 0)
        away = np.hypot(columns + left + 0.5 - x, rows + top + 0.5 - y)
        if margin >= max(height, width) or away.min(initial=np.inf) <= margin:
            return (columns.item(away.argmin()) + left, rows.item(away.argmin()) + top) if len(away) else None
        margin *= 2


def _clusters(
    layout: Layout, deposits: Floats, footings: Ints, worth: Floats, sizes: Sizes
) -> tuple[DepositCluster, ...]:
    """Deposits are linked to those within `spacing` on their own island. The richest cluster is first."""
    if not len(footings):
        return ()
    regions = layout.labels[footings[:, 1], footings[:, 0]]
    islands = np.array([each.island for each in layout.regions])[regions]
    pairs = KDTree(deposits).query_pairs(sizes.spacing, output_type="ndarray")
    linked = groups(len(deposits), *pairs[islands[pairs[:, 0]] == islands[pairs[:, 1]]].T)
    chains = np.split(np.argsort(linked, kind="stable"), np.bincount(linked).cumsum()[:-1])
    parts = [part for chain in chains for part in _compact(deposits, chain, sizes)]
    parts.sort(key=lambda part: (-worth[part].sum(), part[0]))
    found = []
    for id, part in enumerate(parts):
        center = np.average(deposits[part], axis=0, weights=worth[part])
        region = regions.item(part[np.hypot(*(deposits[part] - center).T).argmin()])
        place = round(center.item(0), 6), round(center.item(1), 6)
        found.append(DepositCluster(id, place, tuple(part.tolist()), float(worth[part].sum()), region))
    return tuple(found)


def _compact(deposits: Floats, members: Ints, sizes: Sizes) -> Iterator[Ints]:
    offsets = deposits[members] - deposits[members].mean(axis=0)
    away = np.hypot(*offsets.T)
    if away.max() <= _CLUSTER_RADIUS * sizes.spacing + 1e-6:
        yield members
    else:
        is_beyond = offsets @ offsets[away.argmax()] > 0
        yield from _compact(deposits, members[is_beyond], sizes)
        yield from _compact(deposits, members[~is_beyond], sizes)


class Prospects:
    """Chooses and scores sites."""

    def __init__(
        self, layout: Layout, clearance: Heights, deposits: Floats, worth: Floats, sizes: Sizes
    ) -> None:
        self._layout, self._clearance, self._sizes = layout, clearance, sizes
        self._deposits, self._worth = deposits, worth
        # A deposit may be a wall itself, and is then worked from the ground beside it.
        footings = [nearest_ground(layout.labels, *point) for point in deposits.tolist() if layout.regions]
        self._footings = np.array(footings, np.int64).reshape(-1, 2)
        self.clusters = _clusters(layout, deposits, self._footings, worth, sizes)
        self._tree, self._haul = KDTree(deposits), _HAUL * sizes.base_room + _DEPOSIT_ROOM
        self._cluster_of = np.zeros(len(deposits), np.int64)
        for cluster in self.clusters:
            self._cluster_of[list(cluster.deposits)] = cluster.id

    def best_sites(self) -> tuple[BaseSite, ...]:
        """One beside each cluster that no other serves. With no deposits, one in each roomy region."""
        places = []
        if not self.clusters:
            places = [each.center for each in self._layout.regions if each.radius >= self._sizes.base_room]
        is_served = np.zeros(len(self.clusters), np.bool_)
        for cluster in self.clusters:
            if not is_served[cluster.id] and (place := self._beside(cluster, is_served)):
                places.append(place)
                is_served[list(self._served(int(place[0]), int(place[1])))] = True
        return tuple(sorted(self.described(places), key=lambda site: -site.score))

    def described(self, places: Sequence[Point]) -> tuple[BaseSite, ...]:
        """A cluster counts for the nearest of the sites that serve it."""
        claims: dict[int, tuple[float, Point]] = {}
        for place in places:
            for id in self._served(int(place[0]), int(place[1])):
                claim = math.dist(place, self.clusters[id].center), place
                claims[id] = min(claims.get(id, claim), claim)
        owned: dict[Point, list[int]] = {place: [] for place in places}
        for id, (_, place) in sorted(claims.items()):
            owned[place].append(id)
        worths = {place: float(sum(self.clusters[id].worth for id in ids)) for place, ids in owned.items()}
        richest = max(worths.values(), default=0)
        return tuple(self._site(place, tuple(owned[place]), worths[place], richest) for place in places)

    def _site(self, place: Point, clusters: tuple[int, ...], worth: float, richest: float) -> BaseSite:
        layout, sizes, x, y = self._layout, self._sizes, int(place[0]), int(place[1])
        region = layout.regions[layout.labels.item(y, x)]
        room = math.sqrt(self._clearance.item(y, x)) - 0.5
        shelter = 1 / (1 + sum(layout.chokepoints[id].width for id in region.chokepoints) / sizes.widest)
        roominess = min(region.area / (8 * sizes.base_room) ** 2, 1) * min(room / sizes.base_room, 1)
        score = (worth / richest if richest else 1) * (1 + 3 * roominess) * (1 + shelter) / 8
        return BaseSite(place, round(score, 3), region.id, region.island, clusters, worth, round(room, 2))

    def _served(self, x: int, y: int) -> tuple[int, ...]:
        near = np.array(self._tree.query_ball_point((x + 0.5, y + 0.5), self._haul), np.int64)
        if not len(near):
            return ()
        margin = math.ceil(self._haul)
        reached = self._reached(cell_tile(x, y), margin, np.array([(margin, margin)]))
        served = look_up_points(reached, self._footings[near] - (x - margin, y - margin), False)
        return tuple(np.unique(self._cluster_of[near[served]]).tolist())

    def _reached(self, tile: Tile, margin: int, starts: Ints) -> Mask:
        """The cells of a window that are a short walk from some of them."""
        ground = tile.window(self._layout.labels, margin, -1) >= 0
        seeds = np.zeros_like(ground)
        seeds[starts[:, 1], starts[:, 0]] = True
        return np.asarray(ndimage.binary_dilation(seeds, iterations=math.ceil(1.5 * self._haul), mask=ground))

    def _beside(self, cluster: DepositCluster, is_served: Mask) -> Point | None:
        members, sizes = list(cluster.deposits), self._sizes
        cells = self._footings[members]
        margin = math.ceil(self._haul)
        tile = Tile(*cells.min(axis=0).tolist(), *(cells.max(axis=0) + 1).tolist())
        corner = np.array([tile.left - margin, tile.top - margin])
        fits = self._reached(tile, margin, cells - corner)
        fits &= tile.window(self._clearance, margin, 0) >= (sizes.base_room + 0.5) ** 2
        points = np.argwhere(fits)[:, ::-1] + corner + 0.5
        points = points[self._tree.query(points)[0] >= sizes.base_room + _DEPOSIT_ROOM]
        points = points[KDTree(self._deposits[members]).query(points)[0] <= self._haul]
        if not len(points):
            return None
        x, y = points.astype(np.int64).T
        haul = sum(self._worth[id] * np.hypot(*(points - self._deposits[id]).T) for id in members)
        near = self._cluster_of[self._tree.query_ball_point(cluster.center, 2 * self._haul)]
        for id in np.unique(near[~is_served[near] & (near != cluster.id)]).tolist():
            other = self.clusters[id]
            haul += other.worth * np.minimum(np.hypot(*(points - other.center).T), 1.5 * self._haul)
        room = np.minimum(np.sqrt(self._clearance[y, x], dtype=np.float64), 3 * sizes.base_room)
        costs = (
            haul / cluster.worth - room / 4 + sizes.base_room * (self._layout.labels[y, x] != cluster.region)
        )
        # Ties go to the middle of the map, so that a symmetric map gets symmetric sites.
        from_middle = np.hypot(*(points - np.array(self._clearance.shape[::-1]) / 2).T)
        best = np.lexsort((from_middle, costs.round(6)))[0]
        return points.item(best, 0), points.item(best, 1)
