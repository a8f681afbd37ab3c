"""Smooth curves through points.

Only arithmetic and square roots are used, which every processor rounds alike. numpy's trigonometry and
BLAS differ in the last bit, and a race would make much of that.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]

_FINE = 0.25  # cells between the points by which a curve's length is measured
_SWEEPS = 50  # each halves the error of a spline's slopes


def norms(vectors: Floats) -> Floats:
    return np.sqrt(vectors[..., 0] * vectors[..., 0] + vectors[..., 1] * vectors[..., 1])


def cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def rights(tangents: Floats) -> Floats:
    """Unit vectors to the driver's right, with y down."""
    return np.stack([-tangents[..., 1], tangents[..., 0]], axis=-1)


def running(steps: Floats) -> Floats:
    """The distance to the start of each step, and to the end of the last."""
    return np.concatenate([[0.0], np.cumsum(steps)])


def shape_of_loop(xy: Floats) -> tuple[Floats, Floats, Floats]:
    """At each point of a closed line: the step to the next, the unit tangent, and the signed curvature."""
    ahead = np.roll(xy, -1, axis=0) - xy
    behind = np.roll(ahead, 1, axis=0)
    step, chord = norms(ahead), norms(ahead + behind)
    curvature = 2 * cross(behind, ahead) / (step * np.roll(step, 1) * chord)
    return step, (ahead + behind) / chord[:, None], curvature


def spline(points: Floats, ends: Floats | None = None, spacing: float = 1.0) -> tuple[Floats, Floats]:
    """Evenly spaced points of the cubic spline through `points`, and how far through `points` each is.

    It is closed, unless `ends` gives its two end tangents. Either way its very last point is left out.
    """
    knots = np.concatenate([points, points[:1]]) if ends is None else points
    chords = norms(np.diff(knots, axis=0))
    slopes = _slopes(knots, chords[:, None], ends)

    def at(places: Floats) -> Floats:
        piece = np.minimum(places.astype(np.int64), len(chords) - 1)
        t = (places - piece)[:, None]
        rest = 1 - t
        between = knots[piece] + t * t * (3 - 2 * t) * (knots[piece + 1] - knots[piece])
        xy: Floats = between + chords[piece, None] * t * rest * (rest * slopes[piece] - t * slopes[piece + 1])
        return xy

    reach = running(chords)
    fine = np.linspace(0, reach[-1], int(reach[-1] / _FINE) + 16)
    fine = np.interp(fine, reach, np.arange(len(knots)))
    length = running(norms(np.diff(at(fine), axis=0)))
    count = max(round(length[-1] / spacing), 3)
    places = np.interp(np.arange(count) * (length[-1] / count), length, fine)
    return at(places), places


def _slopes(knots: Floats, chords: Floats, ends: Floats | None) -> Floats:
    directions = np.diff(knots, axis=0) / chords
    before = np.roll(chords, 1, axis=0)
    pull = 3 * (chords * np.roll(directions, 1, axis=0) + before * directions)
    slopes = np.concatenate([directions, directions[:1]])
    if ends is not None:
        slopes[[0, -1]] = ends
    for _ in range(_SWEEPS):
        behind = np.roll(slopes[:-1], 1, axis=0)
        slopes[:-1] = (pull - chords * behind - before * slopes[1:]) / (2 * (chords + before))
        slopes[[0, -1]] = slopes[0] if ends is None else ends
    return slopes


def blurred(values: Floats, reach: int) -> Floats:
    """The mean of each value of a loop and its neighbours within `reach`."""
    total = np.zeros_like(values)
    for shift in range(-reach, reach + 1):
        total += np.roll(values, shift, axis=0)
    return total / (2 * reach + 1)
