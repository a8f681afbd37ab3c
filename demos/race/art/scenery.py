"""What stands round a circuit, all of it behind the barriers: stands, pits, signs, tents and woods."""

import math

import numpy as np

from rabble.demos.race.art.circuit import SHADOW, Circuit, beside, spread
from rabble.demos.race.art.pictures import TREES
from rabble.demos.race.state import Floats, Mask, ahead, heading, right_of

_SEASONS = (
    (0x58B040FF, 0x78C448FF, 0x3E9848FF, 0x9CCC50FF),
    (0xF0A030FF, 0xE06428FF, 0xECC840FF, 0x84B040FF),
    (0x68BC48FF, 0xFFC0DCFF, 0x8CD058FF, 0x50A850FF),
)
_TENTS = (0xFFFFFFFF, 0xFF6050FF, 0x58A0FFFF, 0xFFD84CFF)
_CORNERS = np.array([(x, y) for x in (-8, -4, 0, 4, 8) for y in (-3.5, 3.5)])


def add_scenery(circuit: Circuit) -> None:
    taken = _buildings(circuit)
    _signs(circuit, taken)
    _woods(circuit, taken)
    _gantry(circuit)


def _buildings(circuit: Circuit) -> Floats:
    """Along the start, and wherever else a stand fits by a straight. Returns their middles."""
    road, taken = circuit.track.roads[0], np.full((1, 2), np.inf)
    rows = [(row, side) for row in (-25, -8, 9) for side in (-1, 1)]
    rows += [
        (row, side) for row in range(60, len(road.xy) - 60, 55) for side in circuit.rng.choice([-1, 1], 1)
    ]
    for row, side in rows:
        row %= len(road.xy)
        out = side * right_of(road.tangent[row])
        middle = road.xy[row] + out * (road.half_width[row] + circuit.runoff + 4.6)
        outline = middle + _CORNERS[:, :1] * road.tangent[row] + _CORNERS[:, 1:] * out
        room = circuit.clearance(outline) - circuit.runoff
        if room.min() < 0.5 or room[::2].max() > 2.5 or np.hypot(*(taken - middle).T).min() < 16:
            continue
        is_pits = side > 0 and min(row, len(road.xy) - row) < 30
        shadow = middle + np.array([[-8], [8]]) * road.tangent[row] + 0.6
        circuit.fences.add(shadow[:1], shadow[1:], 7, SHADOW)
        circuit.props.add("pits" if is_pits else "stand", middle[None], heading(out) - math.pi / 2)
        taken = np.vstack([taken, middle])
    return taken


def _away_from(buildings: Floats, places: Floats) -> Mask:
    away: Mask = np.all([np.hypot(*(places - middle).T) > 10.5 for middle in buildings], axis=0)
    return away


def _signs(circuit: Circuit, taken: Floats) -> None:
    """Boards of arrows behind the outside of each sharp bend."""
    road = circuit.track.roads[0]
    for side in (-1, 1):
        places = beside(road, side * (road.half_width + circuit.runoff + 2.2))
        sharp = (spread(-side * road.curvature, 2, 2) > 1 / 20) & (np.arange(len(places)) % 3 == 0)
        sharp &= _away_from(taken, places)
        rows = np.flatnonzero(sharp & (circuit.clearance(places) > circuit.runoff + 2))
        at, way = places[rows], road.tangent[rows]
        circuit.fences.add(at - way + 0.25, at + way + 0.25, 1.3, SHADOW)
        circuit.fences.add(at - way, at + way, 1.3, 0x1C1E26FF)
        for shift in (-0.4, 0.4):
            circuit.props.add("chevron", at + shift * way, heading(way), 0.95, 0xFFD84CFF)


def _woods(circuit: Circuit, taken: Floats) -> None:
    rng, road, props = circuit.rng, circuit.track.roads[0], circuit.props
    near = np.repeat(road.xy, 8, axis=0) + rng.uniform(-48, 48, (8 * len(road.xy), 2))
    places = 3.6 * np.unique(np.round(near / 3.6), axis=0)
    places += rng.uniform(-1.3, 1.3, places.shape)
    room = circuit.clearance(places) - circuit.runoff
    free = (room > 4.4) & _away_from(taken, places)
    waves = ahead(rng.uniform(0, math.tau, 5)) * rng.uniform(0.06, 0.2, (5, 1))
    wooded = np.sin(places @ waves.T + np.arange(5)).sum(axis=1) + rng.normal(0, 0.7, len(places))

    tents = places[free & (wooded < -1.9) & (room < 11) & (rng.random(len(places)) < 0.5)]
    props.add("tent", tents + 0.4, turns := rng.uniform(-0.4, 0.4, len(tents)), 0.9, SHADOW)
    props.add("tent", tents, turns, 0.9, rng.choice(_TENTS, len(tents)))
    meadow = places[(room > 1.5) & (wooded < 0)]
    colours = rng.choice([0xFFF8E0FF, 0xFFE060FF, 0x78B858FF, 0x78B858FF], len(meadow))
    circuit.spills.add("pebbles", meadow, rng.uniform(0, 6, len(meadow)), 1.1, colours)

    trees = places[free & (wooded + np.minimum(room, 25) / 25 > 0.6)]
    sizes, kinds = rng.uniform(0.65, 1.15, len(trees)), rng.integers(TREES, size=len(trees))
    tints = np.where(kinds == 0, 0x40A060FF, rng.choice(_SEASONS[rng.integers(len(_SEASONS))], len(trees)))
    props.add("tree_shadow", trees + 0.8 * sizes[:, None], 0, sizes, SHADOW)
    for kind in range(TREES):
        these = kinds == kind
        props.add(
            f"tree/{kind}", trees[these], rng.uniform(-0.4, 0.4, these.sum()), sizes[these], tints[these]
        )


def _gantry(circuit: Circuit) -> None:
    road = circuit.track.roads[0]
    reach = road.half_width[0] + circuit.runoff + 0.8
    stops = np.linspace(-reach, reach, 2 * round(reach) + 1)
    rails = [circuit.track.place(np.full(len(stops), along), stops)[0] for along in (4.0, 5.0)]
    braces = np.where((np.arange(len(stops)) % 2)[:, None], *rails)
    for layer, shift, color in ((circuit.fences, 0.9, SHADOW), (circuit.overhead, 0, 0xD8DEE6FF)):
        layer.add(braces[:-1] + shift, braces[1:] + shift, 0.1, color)
        for rail in rails:
            layer.add(rail[:1] + shift, rail[-1:] + shift, 0.18, color)
    circuit.overhead.add(rails[0][[0, -1]], rails[1][[0, -1]], 1.1, 0x30343EFF)
