"""Where boats set out from, and where they land."""

import math

import numpy as np
from scipy import ndimage

from rabble.engine import Vec2
from rabble.systems.strategy.military.routes import fear
from rabble.systems.strategy.military.troops import distances, island_of, nearest_gaps, pair
from rabble.systems.strategy.picture import Floats, Ids, Picture

_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
_VOYAGE = 0.4  # a cell at sea, against one on foot
_OUT_OF_SIGHT = 13.0  # from the enemy's buildings, where unseen defenders would be
_CLEAR = 3.0  # from deposits, which may leave no room to land
_MOST_BEACHES = 200
_MOST_STOPS = 6
_LOOK_FROM = 0.65  # of a boat's sight


def _seas(picture: Picture) -> Ids:
    """A number for each body of water, `[y, x]`, and 0 elsewhere."""
    return ndimage.label(picture.water)[0].astype(np.int64)


def _shore(picture: Picture, labels: Ids, island: int) -> tuple[Floats, Ids]:
    """An island's cells that boats can come to, and the sea that each is on."""
    # By where the boats can go, since the analysis takes a wall for water only if that is its name.
    wet = np.pad(picture.water, 1)
    points = np.argwhere(wet[:-2, 1:-1] | wet[2:, 1:-1] | wet[1:-1, :-2] | wet[1:-1, 2:])[:, ::-1] + 0.5
    points = points[picture.terrain.island_at(points) == island] if island >= 0 else points[:0]
    height, width = labels.shape
    beside = (points[:, None].astype(np.intp) + _SIDES).clip(0, (width - 1, height - 1))
    seas = labels[beside[..., 1], beside[..., 0]].max(1, initial=0)
    return points[seas > 0], seas[seas > 0]


def within_reach(picture: Picture) -> list[int]:
    """The home island and, if the rules have boats, those that share a sea with it."""
    home = island_of(picture, picture.home)
    if len(picture.terrain.islands) < 2 or not picture.kinds.capacity.any():
        return [home]
    labels = _seas(picture)
    ours = np.isin(labels, _shore(picture, labels, home)[1])
    regions = np.unique(picture.terrain.labels[ndimage.binary_dilation(ours)])
    return sorted({home, *(picture.terrain.regions[each].island for each in regions[regions >= 0].tolist())})


def choose_harbour(picture: Picture, objective: Vec2) -> Vec2 | None:
    """A shore near home, of a sea that reaches the objective's island: not of a pond."""
    labels = _seas(picture)
    points, seas = _shore(picture, labels, island_of(picture, picture.home))
    points = points[np.isin(seas, _shore(picture, labels, island_of(picture, objective))[1])]
    if not len(points):
        return None
    costs = distances(points, picture.home) + _VOYAGE * distances(points, objective)
    return pair(points[(costs + _cramped(picture, points)).argmin()])


def choose_beach(picture: Picture, boat: Vec2, target: Vec2, strength: float, caution: float) -> Vec2 | None:
    """A shore of the target's island that is near it and little threatened."""
    labels = _seas(picture)
    points, seas = _shore(picture, labels, island_of(picture, target))
    points = points[seas == labels[int(boat[1]), int(boat[0])]]
    if not len(points):
        return None
    points = points[:: len(points) // _MOST_BEACHES + 1]
    costs = distances(points, target) + _VOYAGE * distances(points, boat) + _cramped(picture, points)
    watched = _OUT_OF_SIGHT - nearest_gaps(points, picture.enemies.xy[picture.enemies.fixed])
    costs += 2 * caution * watched.clip(0) + 4 * fear(picture.influence.threat_at(points), strength, caution)
    return pair(points[costs.argmin()])


def offing(picture: Picture, boat: Vec2, beach: Vec2, sight: float) -> Vec2 | None:
    """Open water on the way to a beach, from which a boat sees it."""
    share = _LOOK_FROM * sight / max(math.dist(boat, beach), 1e-9)
    x, y = pair(np.add(beach, share * np.subtract(boat, beach)))
    return (x, y) if share < 1 and picture.water[int(y), int(x)] else None


def coast_round(picture: Picture, boat: Vec2, target: Vec2) -> list[Vec2]:
    """A way along the coast that is nearest to the target, for a boat to look inland from."""
    labels = _seas(picture)
    points, seas = _shore(picture, labels, island_of(picture, target))
    points = points[seas == labels[int(boat[1]), int(boat[0])]]
    stops: list[Vec2] = []
    while len(points) and len(stops) < _MOST_STOPS:
        stops.append(pair(points[distances(points, target).argmin()]))
        points = points[distances(points, stops[-1]) > _OUT_OF_SIGHT]
    route = [boat]
    while stops:
        route.append(min(stops, key=lambda stop: math.dist(stop, route[-1])))
        stops.remove(route[-1])
    return route[1:]


def _cramped(picture: Picture, points: Floats) -> Floats:
    return np.where(nearest_gaps(points, picture.deposits.xy) < _CLEAR, 30.0, 0.0)
