"""Boats, and those who ride in them."""

import numpy as np

from rabble.components.space import FAR
from rabble.components.steering import Steering
from rabble.engine import NO_ENTITY, Column, Component, Entity, Vec2, column


class Ferry(Component, requires=(Steering,)):
    """Carries up to `capacity` units, who step on and off across `reach`, one each `interval` seconds."""

    capacity: Column[int] = column(8, dtype=np.int32, low=0)
    reach: Column[float] = column(1.5, dtype=np.float32, low=0.5, high=16)
    interval: Column[float] = column(0.2, dtype=np.float32, low=0, high=FAR)
    # Kept by the transport system: whether it is to land them and for where, and when one last stepped.
    unloading: Column[bool] = column(False)
    bound_for: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    stepped_tick: Column[int] = column(-(2**40))
    # Whether it has chosen where to meet the shore; its place there, and that on land; and since which tick.
    has_berth: Column[bool] = column(False)
    berth: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    quay: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    since: Column[int] = column(0)


class Boarding(Component):
    """A unit has it from `Board` until it is aboard, or has given up."""

    boat: Column[Entity] = column(NO_ENTITY)


class Passenger(Component):
    """A unit has it, and no `Position`, while it is aboard. `at` is where the boat is."""

    boat: Column[Entity] = column(NO_ENTITY)
    at: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
