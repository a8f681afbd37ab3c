"""A picture at an entity's position."""

import numpy as np

from rabble.components.space import FAR, Position
from rabble.engine import Angle, Column, Component, column


class Sprite(Component, requires=(Position,)):
    """An atlas image. Each subclass is drawn too, so that one entity can have several."""

    image: Column[str] = column("")
    scale: Column[float] = column(1.0, dtype=np.float32, low=0, high=FAR)
    tint: Column[int] = column(0xFFFFFFFF, dtype=np.uint32)
    layer: Column[int] = column(0, dtype=np.int16)
    angle: Column[Angle] = column(0.0, dtype=np.float32, low=-FAR, high=FAR)
    turns: Column[bool] = column(True)
    min_zoom: Column[float] = column(0.0, dtype=np.float32, low=0)
