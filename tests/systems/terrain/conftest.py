import textwrap

import numpy as np
import pytest
from scipy import ndimage

from rabble.engine import Grid


@pytest.fixture
def drawn():
    """A grid from a picture, in which # is wall, ~ is water, and any other letter is ground."""

    def grid_of(picture):
        letters = np.array([list(row) for row in textwrap.dedent(picture).split()])
        walls = np.isin(letters, ["#", "~"])
        return Grid(np.where(walls, np.inf, 1.0), terrain={"water": letters == "~"})

    return grid_of


@pytest.fixture
def caves():
    """Winding ground with rocks strewn over it, and some water."""

    def grid_of(seed, width=70, height=55, rocks=0.01):
        rng = np.random.default_rng(seed)
        noise = ndimage.gaussian_filter(rng.standard_normal((height, width)), rng.uniform(1.5, 3.5))
        walls = (noise > np.quantile(noise, rng.uniform(0.55, 0.75))) | (rng.random(noise.shape) < rocks)
        water = walls & (np.arange(width) < width // 3)
        return Grid(np.where(walls, np.inf, 1.0), terrain={"water": water})

    return grid_of


@pytest.fixture
def four_rooms():
    """Rooms of 20 x 14 in a ring. Doors are 2 wide at the top, 3 on the left, 4 on the right and 1 below."""
    costs = np.ones((29, 41))
    costs[:, 20] = costs[14] = np.inf
    costs[6:8, 20] = costs[14, 9:12] = costs[14, 29:33] = costs[21, 20] = 1
    return Grid(costs)


@pytest.fixture
def findings():
    def of(analysis):
        state = {name: value for name, value in vars(analysis).items() if not name.startswith("_")}
        return {
            name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in state.items()
        }

    return of
