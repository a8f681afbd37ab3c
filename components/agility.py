"""Limits on how a body changes its own motion."""

import math

import numpy as np

from rabble.components.space import FAR
from rabble.components.steering import Steering
from rabble.engine import Angle, Column, Component, Vec2, column


class Agility(Component, requires=(Steering,)):
    """With a `turn_rate` or a `turn_radius`, a unit moves only the way that it faces."""

    acceleration: Column[float] = column(math.inf, dtype=np.float32, low=0.01)  # cells a second, each second
    turn_rate: Column[Angle] = column(math.inf, dtype=np.float32, low=0.01)  # radians a second
    turn_radius: Column[float] = column(0.0, dtype=np.float32, low=0, high=1000)
    # Kept by the steering system: its own motion, without the pushes that it gets.
    velocity: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
