"""A thing that stands on whole cells."""

import numpy as np

from rabble.components.space import Position
from rabble.engine import Column, Component, column


class Footprint(Component, requires=(Position,)):
    """A block of cells round the entity that no unit can walk or sail through. Sight and shots pass over it.

    Its top left cell is the nearest to `Position` less half its size.
    """

    width: Column[int] = column(1, dtype=np.int32, low=1, high=256)
    height: Column[int] = column(1, dtype=np.int32, low=1, high=256)
