"""What an analysis finds. An `id` is a place in the analysis's tuple of such things."""

from dataclasses import dataclass
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Region:
    """Ground bounded by walls and chokepoints. `center` is its most open cell, `radius` from any wall."""

    id: int
    center: Point
    area: int
    radius: float
    island: int
    chokepoints: tuple[int, ...]


@dataclass(frozen=True)
class Island:
    """Ground that can all be reached on foot. `center` is that of its most open region."""

    id: int
    center: Point
    area: int
    regions: tuple[int, ...]


@dataclass(frozen=True)
class Chokepoint:
    """A line from wall to wall. Seen from its first end, the first region is on the left."""

    id: int
    ends: tuple[Point, Point]
    center: Point
    width: float
    regions: tuple[int, int]


@dataclass(frozen=True)
class DepositCluster:
    """`deposits` are places in the list that the analysis was given."""

    id: int
    center: Point
    deposits: tuple[int, ...]
    worth: float
    region: int


@dataclass(frozen=True)
class BaseSite:
    """`worth` is that of the `clusters` that it serves, and `room` the distance to a wall."""

    position: Point
    score: float
    region: int
    island: int
    clusters: tuple[int, ...]
    worth: float
    room: float


@dataclass(frozen=True)
class Fortification:
    """A place in `region` from which the share `cover` of a chokepoint is in range and in sight."""

    position: Point
    chokepoint: int
    region: int
    cover: float


@dataclass(frozen=True)
class ThinObstacle:
    """A jump between two cells, which is `saved` shorter than the walk: inf, between islands."""

    start: Point
    end: Point
    saved: float


@dataclass(frozen=True)
class Spot:
    """`view` is the share of a full circle of sight that is ground or water seen from here."""

    position: Point
    view: float
    region: int


@dataclass(frozen=True)
class Way:
    """`points` are the start, each chokepoint's centre and the goal. `regions` lie between them."""

    chokepoints: tuple[int, ...]
    regions: tuple[int, ...]
    points: tuple[Point, ...]
    length: float
