"""A genome is half a driver. The other half is its mirror image, so a left bend teaches right bends too."""

import numpy as np
from numpy.typing import NDArray

from rabble.systems.neural import Network, Population
from rabble.systems.racing import ROAD_SENSES

HIDDEN = 6
OUTPUTS = ("pedal", "steer")

_SIDED = ("drift", "spin", "offset", "heading", "opening", "bend")
MIRRORED_SENSES = np.array([-1 if n in _SIDED or n.startswith("curvature") else 1 for n in ROAD_SENSES])
MIRRORED_OUTPUTS = np.array([1, -1])
GENES = (len(ROAD_SENSES) + 1) * HIDDEN + (HIDDEN + 1) * len(OUTPUTS)

_WHOLE = Network.random((len(ROAD_SENSES), 2 * HIDDEN, 2), input_names=ROAD_SENSES, output_names=OUTPUTS)


def drivers_of(genomes: NDArray[np.floating]) -> Population:
    """A genome is the parameters of a network with `HIDDEN` units. A driver gives the mean of both halves."""
    count = len(genomes)
    first, bias, second, last = np.split(genomes, np.cumsum([len(ROAD_SENSES), 1, 2]) * HIDDEN, axis=1)
    first, second = first.reshape(count, -1, HIDDEN), second.reshape(count, HIDDEN, 2) / 2
    parts = (
        np.concatenate([first, first * MIRRORED_SENSES[:, None]], axis=2),
        np.concatenate([bias, bias], axis=1),
        np.concatenate([second, second * MIRRORED_OUTPUTS], axis=1),
        last * (MIRRORED_OUTPUTS > 0),
    )
    return Population(_WHOLE, np.concatenate([part.reshape(count, -1) for part in parts], axis=1))


def driver_of(genome: NDArray[np.floating]) -> Network:
    return drivers_of(genome[None])[0]


def first_genome(seed: int) -> NDArray[np.floating]:
    return Network.random((len(ROAD_SENSES), HIDDEN, 2), seed).parameters
