"""Where a group may appear."""

import math
from collections.abc import Callable, Iterator
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import Batch, Grid, InvalidValueError, World
from rabble.systems.arguments import check_world
from rabble.systems.camera.boxes import view_boxes
from rabble.systems.director.bodies import Bodies
from rabble.systems.director.distances import (
    Floats,
    as_places,
    field_to,
    origins_of,
    straight_distances,
    ways_of,
)
from rabble.systems.director.viewing import in_view
from rabble.systems.navigation.arguments import one_each, refuse_unless
from rabble.systems.navigation.clearance import body_size, clear_grid, shift

Indices = NDArray[np.intp]
_CHUNK = 128  # candidates that are tested at once for views and bodies, the two dear tests
_TRIES = 8  # places at which a group that must stay together is begun, before giving up
_PLANE_DEPTH = 32.0  # cells: how far the plane is searched, beyond what must be left empty
_PLANE_SIDE = 256  # candidates along one side of the plane's lattice, at most


def find_spots(
    world: World,
    count: int,
    radius: ArrayLike = 0.5,
    *,
    distance: tuple[float, float] = (0.0, math.inf),
    hidden: bool = True,
    near: Batch | ArrayLike | None = None,
    within: float = 6.0,
    away_from: Batch | ArrayLike | None = None,
    apart: float = 6.0,
    allowed: Callable[[Floats], ArrayLike] | None = None,
    spread: float = math.inf,
    scatter: bool = False,
    origins: Batch | ArrayLike | None = None,
    grid: Grid | None = None,
    rng: np.random.Generator | None = None,
) -> Floats | None:
    """Places for `count` bodies, as count x 2, or None if they don't all fit. `radius` is one, or one each.

    Each is out of view if `hidden`, clear of walls and bodies, and has a way to a protagonist whose length
    is in the band `distance`. The first is chosen at random, and the rest are the nearest to it on foot.
    """
    check_world(world, "find_spots")
    if not isinstance(count, Integral) or count < 0:
        raise InvalidValueError(f"find_spots: count must be a whole number, 0 or more, not {count!r:.60}.")
    radii = one_each(radius, "find_spots: radius", count, "bodies")
    refuse_unless(np.isfinite(radii) & (radii > 0), radii, "find_spots: radius", "finite and above 0")
    _check_lengths(distance, within=within, apart=apart, spread=spread)
    if count == 0:
        return np.empty((0, 2))
    widest, ways = float(radii.max()), ways_of(world, grid, "find_spots")
    sources = origins_of(world, origins, "find_spots")
    anchors = None if near is None else as_places(near, "find_spots: near")

    if ways is None:
        places = _on_plane(world, widest, sources, distance, anchors, within)
    else:
        places = _on_grid(world, ways, body_size(widest), sources, distance)
    if anchors is not None:
        places = places[straight_distances(places, anchors) <= within]
    if away_from is not None:
        places = places[straight_distances(places, as_places(away_from, "find_spots: away_from")) >= apart]
    if allowed is not None and len(places):
        places = places[_mask(allowed(places.copy()), len(places))]

    search = _Search(world, places, radii, hidden)
    order = (world.rng("spots") if rng is None else rng).permutation(len(places))
    if scatter:
        return search.pack(order)
    for _ in range(_TRIES):
        if (first := next(search.usable(order), None)) is None:
            break
        if count == 1:
            return places[first[:1]]
        lengths = _lengths_from(places[first[0]], places, ways, body_size(widest))
        around = np.flatnonzero(np.isfinite(lengths) & (lengths <= spread))
        if (spots := search.pack(around[lengths[around].argsort(kind="stable")])) is not None:
            return spots
        # The next try begins somewhere else. With no limit on the spread, that is another region.
        order = order[~np.isin(order, around[lengths[around] <= spread / 2])]
    return None


class _Search:
    def __init__(self, world: World, places: Floats, radii: Floats, hidden: bool) -> None:
        self._world, self._places, self._radii, self._hidden = world, places, radii, hidden
        self._bodies = Bodies(world)

    def usable(self, order: Indices) -> Iterator[Indices]:
        """Those that are out of view and on no body, in the same order and a few at a time."""
        widest = float(self._radii.max())
        for first in range(0, len(order), _CHUNK):
            chunk = order[first : first + _CHUNK]
            if self._hidden:
                chunk = chunk[~in_view(self._world, self._places[chunk], widest)]
            if len(chunk := chunk[~self._bodies.touch(self._places[chunk], widest)]):
                yield chunk

    def pack(self, order: Indices) -> Floats | None:
        """Each body in turn takes the first place at which it clears those before it."""
        radii, spots, taken = self._radii, np.empty((len(self._radii), 2)), 0
        for chunk in self.usable(order):
            places = self._places[chunk]
            apart = places[:, None] - spots[:taken]
            room = (np.hypot(apart[..., 0], apart[..., 1]) - radii[:taken]).min(axis=1, initial=np.inf)
            while (fits := room >= radii[taken]).any():
                spots[taken] = places[fits.argmax()]
                room = np.minimum(room, np.hypot(*(places - spots[taken]).T) - radii[taken])
                if (taken := taken + 1) == len(radii):
                    return spots
        return None


def _on_grid(world: World, ways: Grid, size: int, sources: Floats, band: tuple[float, float]) -> Floats:
    assert world.grid is not None
    free = ~clear_grid(world.grid, size).walls & ~clear_grid(ways, size).walls
    if len(sources):
        field = field_to(ways, size, sources)
        free &= np.isfinite(field) & (field >= band[0]) & (field <= band[1])
    return np.argwhere(free)[:, ::-1].astype(np.float64) + (0.5 + shift(size))


def _on_plane(
    world: World,
    radius: float,
    sources: Floats,
    band: tuple[float, float],
    near: Floats | None,
    within: float,
) -> Floats:
    """A lattice round each of `near`, or else round each source."""
    if near is not None and within < math.inf:
        centres, reach = near, within
    else:
        boxes = view_boxes(world)
        screen = float((boxes[:, 2:] - boxes[:, :2]).max(initial=0.0))
        centres = sources if len(sources) else np.zeros((1, 2))
        reach = band[1] if band[1] < math.inf else max(band[0], screen) + _PLANE_DEPTH
    step = max(1.0, 2 * radius, 2 * reach / _PLANE_SIDE)
    line = np.arange(-(reach // step), reach // step + 1) * step
    places: Floats = (centres[:, None] + np.stack(np.meshgrid(line, line), -1).reshape(-1, 2)).reshape(-1, 2)
    if len(sources):
        lengths = straight_distances(places, sources)
        places = places[(lengths >= band[0]) & (lengths <= band[1])]
    return places


def _lengths_from(start: Floats, places: Floats, ways: Grid | None, size: int) -> Floats:
    if ways is None:
        return straight_distances(places, start[None])
    xs, ys = (places - shift(size)).astype(np.int64).T
    lengths: Floats = field_to(ways, size, start[None])[ys, xs]
    return lengths


def _mask(answer: ArrayLike, count: int) -> NDArray[np.bool_]:
    mask = np.asarray(answer)
    if mask.dtype != np.bool_ or mask.shape != (count,):
        raise InvalidValueError(
            f"find_spots: allowed must return a bool for each of the {count} points, "
            f"not {mask.dtype} of shape {mask.shape}."
        )
    return mask


def _check_lengths(band: object, **lengths: object) -> None:
    for name, length in lengths.items():
        if not _is_length(length):
            raise InvalidValueError(f"find_spots: {name} must be a number, 0 or more, not {length!r:.60}.")
    pair = isinstance(band, tuple | list | np.ndarray) and len(band) == 2 and list(band)
    if not (pair and all(map(_is_length, pair)) and pair[0] <= pair[1] and pair[0] < math.inf):
        raise InvalidValueError(f"find_spots: distance must be (nearest, farthest), not {band!r:.60}.")


def _is_length(value: object) -> bool:
    return isinstance(value, Real) and float(value) >= 0
