"""What is drawn at an entity's position."""

import numpy as np

from rabble.components.combat import Health
from rabble.components.space import FAR, Position
from rabble.engine import Angle, Column, Component, Vec2, column


class Sprite(Component, requires=(Position,)):
    """An atlas image. Each subclass is drawn too, so that one entity can have several."""

    image: Column[str] = column("")
    scale: Column[float] = column(1.0, dtype=np.float32, low=0, high=FAR)
    tint: Column[int] = column(0xFFFFFFFF, dtype=np.uint32)
    layer: Column[int] = column(0, dtype=np.int16)
    angle: Column[Angle] = column(0.0, dtype=np.float32, low=-FAR, high=FAR)
    turns: Column[bool] = column(True)
    min_zoom: Column[float] = column(0.0, dtype=np.float32, low=0)
    flip: Column[bool] = column(False)
    auto_flip: Column[bool] = column(False)


class FacedSide(Component):
    """The side that an entity last faced. `sides_plugin` gives it to whatever uses `auto_flip`."""

    left: Column[bool] = column(False)


class HealthBar(Component, requires=(Position, Health)):
    """A bar of the entity's `Health`, `above` cells over it. With no `color` it fades from green to red."""

    width: Column[float] = column(1.0, dtype=np.float32, low=0, high=FAR)
    height: Column[float] = column(0.125, dtype=np.float32, low=0, high=FAR)
    above: Column[float] = column(0.75, dtype=np.float32, low=-FAR, high=FAR)
    color: Column[int] = column(0, dtype=np.uint32)
    when_full: Column[bool] = column(False)


class Emitter(Component, requires=(Position,)):
    """Gives off the `Particles` of this name, `rate` a second. `offset` turns with the entity's `Facing`."""

    particles: Column[str] = column("")
    rate: Column[float] = column(20.0, dtype=np.float32, low=0, high=FAR)
    offset: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    auto_flip: Column[bool] = column(False)  # if so, it is mirrored in place of turning
