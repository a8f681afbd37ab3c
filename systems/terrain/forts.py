"""Places for towers: behind each chokepoint, on both sides of the way through, and in sight of it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rabble.systems.terrain.features import Chokepoint, Fortification, Point
from rabble.systems.terrain.narrows import Heights
from rabble.systems.terrain.regions import Layout
from rabble.systems.terrain.settings import Sizes
from rabble.systems.terrain.sight import in_sight
from rabble.systems.terrain.tiles import Floats, Labels, Mask, look_up

# Candidates, as shares of the reach: how far back from the line, and how far aside from its centre.
_BACK, _ASIDE = np.array(
    [(back, aside) for back in (0.35, 0.5, 0.65, 0.8, 0.9) for aside in (0, 0.2, 0.35, 0.5)]
).T
_TARGETS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])[:, None]  # along the line
_AT_ONCE = 256


def find_fortifications(
    opaque: Mask, clearance: Heights, layout: Layout, given: Mapping[int, Sequence[Point]], sizes: Sizes
) -> tuple[Fortification, ...]:
    """`given` has the places that were chosen by hand, for some chokepoints."""
    rest = [each for each in layout.chokepoints if each.id not in given]
    found: list[Fortification] = []
    for first in range(0, len(rest), _AT_ONCE):
        found += _best_places(opaque, clearance, layout, rest[first : first + _AT_ONCE], sizes)
    for id, places in given.items():
        for x, y in places:
            cover = _cover(
                opaque, np.array([[(x, y)]]), np.array([layout.chokepoints[id].ends]), sizes
            ).item()
            found.append(Fortification((x, y), id, layout.labels.item(int(y), int(x)), cover))
    return tuple(sorted(found, key=lambda each: (each.chokepoint, each.region, -each.cover)))


def _cover(opaque: Mask, places: Floats, ends: Floats, sizes: Sizes) -> Floats:
    targets = ends[:, None, 0] + _TARGETS * (ends[:, None, 1] - ends[:, None, 0])
    return np.asarray(in_sight(opaque, places[:, :, None], targets[:, None], sizes.reach).mean(axis=2))


def _breadths(labels: Labels, places: Floats, across: Floats, sizes: Sizes) -> Floats:
    """How wide the ground is through each place, in one direction. It counts up to eight bodies each way."""
    total = np.ones(places.shape[:2])
    for way in (-1, 1):
        going = np.ones(places.shape[:2], np.bool_)
        for step in range(1, round(8 * sizes.scale) + 1):
            x, y = np.moveaxis(places + way * step * across, -1, 0)
            going &= look_up(labels, x, y, -1) >= 0
            total += going
    return total


def _best_places(
    opaque: Mask, clearance: Heights, layout: Layout, chokepoints: list[Chokepoint], sizes: Sizes
) -> Iterator[Fortification]:
    ends = np.array([each.ends for each in chokepoints])
    lengths = np.hypot(*(ends[:, 1] - ends[:, 0]).T)[:, None]
    along = (ends[:, 1] - ends[:, 0]) / lengths
    leftward = along[:, ::-1] * (1, -1)
    aside = _ASIDE * np.maximum(sizes.reach, lengths)
    for side, facing in enumerate((leftward, -leftward)):
        regions = np.array([each.regions[side] for each in chokepoints])[:, None]
        taken = np.full((len(ends), 1, 2), np.inf)
        for flank in (along, -along):
            offsets = facing[:, None] * (_BACK * sizes.reach)[:, None] + flank[:, None] * aside[..., None]
            places = np.floor(ends.mean(axis=1)[:, None] + offsets) + 0.5
            x, y = np.moveaxis(places, -1, 0)
            fits = look_up(layout.labels, x, y, -1) == regions
            fits &= np.hypot(*np.moveaxis(places - taken, -1, 0)) >= sizes.reach / 2
            # A tower is about two bodies wide, and must not plug the passage that it guards.
            left_free = _breadths(layout.labels, places, along[:, None], sizes) - 2 * sizes.scale
            fits &= left_free >= np.minimum(lengths, 3 * sizes.scale)
            is_clear_of_it = left_free >= np.minimum(lengths + sizes.scale, 6 * sizes.scale)
            fits &= is_clear_of_it | np.isinf(taken[..., 0])  # inside it there is room for only one
            cover = _cover(opaque, places, ends, sizes) * fits
            has_room = look_up(clearance, x, y, 0) > 2 * sizes.scale**2
            # Aside, a tower does not stand in its own army's way.
            scores = np.where(
                cover > 0, cover + 0.5 * has_room + 0.8 * is_clear_of_it + 0.6 * _ASIDE + 0.1 * _BACK, 0
            )
            for row, best in enumerate(scores.argmax(axis=1).tolist()):
                if cover[row, best]:
                    taken[row] = places[row, best]
                    position = x.item(row, best), y.item(row, best)
                    yield Fortification(
                        position, chokepoints[row].id, regions.item(row), cover.item(row, best)
                    )
