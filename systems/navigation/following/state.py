"""What following keeps besides `WayRoute`, and the events that it sends."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Entity, Vec2

if TYPE_CHECKING:
    from rabble.systems.navigation.following.ways import Guide

MARK_FIELDS = 7


@dataclass(frozen=True)
class LinkEntered:
    """A unit has begun to cross a link, from `start` to `end`. It has a `Crossing`, and moves next tick."""

    entity: Entity
    kind: str
    start: Vec2
    end: Vec2


@dataclass(frozen=True)
class LinkCrossed:
    """A unit has come to the `end` of a link."""

    entity: Entity
    kind: str
    start: Vec2
    end: Vec2


@dataclass(eq=False)
class WayLayout:
    """Enough of a mesh or graph to tell where another differs from it."""

    digest: str = ""
    walls: NDArray[np.uint8] = field(default_factory=lambda: np.empty(0, np.uint8))  # a bit for each cell
    # A row for each change: its digest, the effects of its coming and of its going, and its box.
    marks: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, MARK_FIELDS)))


@dataclass
class WaySearch:
    """The search that is under way. After a load, its slices so far are run again."""

    entity: int
    start: tuple[float, float]
    goal: tuple[float, float]
    radius: float
    slices: int = 0
    restarts: int = 0
    weight: float = 1.0  # above 1 it is hurried


@dataclass(eq=False)
class WayState:
    """One movement's part. Its units' paths lie end to end in `points`, and may be shared."""

    closed: list[Any] = field(default_factory=list)  # links, or pairs of nodes
    layout: WayLayout = field(default_factory=WayLayout)  # as the paths know it
    search: WaySearch | None = None
    points: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 2)))
    # Where a link leads from a point to the next, its place in `kinds`. Elsewhere -1.
    links: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    kinds: list[str] = field(default_factory=list)
    points_kept: int = 0  # by the last clearing out


@dataclass
class FollowedWays:
    by_movement: dict[str, WayState] = field(default_factory=dict)


class Guides(dict[str, "Guide"]):
    """A transient resource: each movement's cache."""
