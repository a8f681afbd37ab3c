"""For units that follow a navmesh or a waypoint graph, and for what stands in their way."""

import math

import numpy as np

from rabble.components.space import FAR, Position
from rabble.engine import Angle, Column, Component, Vec2, column


class Carver(Component, requires=(Position,)):
    """A rectangle round the entity, turned by any `Facing`, that blocks the meshes or re-prices them."""

    size: Column[Vec2] = column((1.0, 1.0), low=0.001, high=10_000)
    cost: Column[float] = column(math.inf, low=0.001)
    # Kept by the navigation system: whether and where it was last cut in.
    is_cut: Column[bool] = column(False)
    cut_at: Column[Vec2] = column((0.0, 0.0), low=-FAR, high=FAR)
    cut_angle: Column[Angle] = column(0.0, low=-FAR, high=FAR)


class Crossing(Component, requires=(Position,)):
    """A unit has it while it is carried over a link. `progress` runs from 0 at `start` to 1 at `end`."""

    start: Column[Vec2] = column((0.0, 0.0), low=-FAR, high=FAR)
    end: Column[Vec2] = column((0.0, 0.0), low=-FAR, high=FAR)
    kind: Column[str] = column("")
    speed: Column[float] = column(2.0, low=0, high=FAR)
    held: Column[bool] = column(False)
    progress: Column[float] = column(0.0, low=0, high=1)
    boarded_at: Column[Vec2] = column((0.0, 0.0), low=-FAR, high=FAR)  # in a crowd, a little off `start`


class WayRoute(Component):
    """Kept by the navigation system, on each unit whose movement follows a mesh or a graph."""

    movement: Column[str] = column("")
    # Its path is the points `first` to `last` of its movement's pool, or all -1 for a straight line to `end`.
    routed: Column[bool] = column(False)
    first: Column[int] = column(-1, dtype=np.int32, low=-1)
    step: Column[int] = column(-1, dtype=np.int32, low=-1)
    last: Column[int] = column(-1, dtype=np.int32, low=-1)
    end: Column[Vec2] = column((0.0, 0.0), low=-FAR, high=FAR)
    rate: Column[float] = column(1.0, low=0)  # what the path costs for its length
    stale: Column[bool] = column(False)  # something has changed on it
    # Ticks, counted from 1 so that 0 is never: its place in the queue, and when it last got a path.
    asked: Column[int] = column(0, low=0)
    served: Column[int] = column(0, low=0)
    # Its place on a mesh, finer than `Position`: a gap just as wide as the body is a hair's breadth there.
    at: Column[Vec2] = column((0.0, 0.0), low=-FAR, high=FAR)
    cell: Column[int] = column(-1, dtype=np.int32, low=-2)
    # Where it was last tick and at its last search, and for about how many ticks it has been held up.
    seen_at: Column[Vec2] = column((0.0, 0.0), low=-FAR, high=FAR)
    tried_at: Column[Vec2] = column((0.0, 0.0), low=-FAR, high=FAR)
    held: Column[int] = column(0, dtype=np.int32, low=0)
