"""Where an entity is, and which way it points."""

import numpy as np

from rabble.engine import Angle, Column, Component, column
from rabble.engine.component import joined

FAR = 1e6  # float32 still tells places a sixteenth of a cell apart here


class Position(Component):
    """A place, in cells. x runs right and y down."""

    x: Column[float] = column(0.0, dtype=np.float32, low=-FAR, high=FAR)
    y: Column[float] = column(0.0, dtype=np.float32, low=-FAR, high=FAR)
    xy = joined(x, y)


class Facing(Component, requires=(Position,)):
    """A direction in radians: 0 is +x, and a quarter turn more is +y."""

    angle: Column[Angle] = column(0.0, dtype=np.float32, low=-FAR, high=FAR)
