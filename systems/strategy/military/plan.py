"""What the army's managers remember, and tell the others."""

import enum
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Vec2


def _no_ids() -> NDArray[np.int64]:
    return np.zeros(0, np.int64)


def _no_values() -> NDArray[np.float64]:
    return np.zeros(0)


class Stage(enum.StrEnum):
    MARCH = "march"
    WAIT = "wait"  # for the other arm of a pincer
    ASSAULT = "assault"
    SEARCH = "search"
    RETREAT = "retreat"


@dataclass
class Progress:
    """When a force last got anywhere, or hurt anyone."""

    seconds: float = 0.0
    place: Vec2 = (-1e6, -1e6)
    enemy_health: float = 0.0
    blind_until: float = 0.0  # it passes by enemies that it could not get at


@dataclass
class Force:
    """Fighters that are away together."""

    ids: NDArray[np.int64]
    stage: Stage
    since: float  # when the stage, or this leg of the march, began
    target: Vec2
    route: list[Vec2] = field(default_factory=list)  # the places to gather at, on the way
    pincer: bool = False  # it waits at the last of them
    place: Vec2 = (0.0, 0.0)  # where most of it is
    strength: float = 0.0
    progress: Progress = field(default_factory=Progress)
    door: Vec2 = (0.0, 0.0)  # by which it means to come in


class Passage(enum.StrEnum):
    PORT = "port"
    BOARD = "board"
    SAIL = "sail"
    LOOK = "look"  # at the beach, from a little way off
    LAND = "land"


@dataclass
class Voyage:
    stage: Passage = Passage.PORT
    since: float = 0.0
    boats: NDArray[np.int64] = field(default_factory=_no_ids)
    beach: Vec2 | None = None
    offing: Vec2 | None = None  # where it looks from
    turned: int = 0  # how often it has made for another beach


@dataclass
class Settlers:
    """Workers who are bound for a site on another island."""

    site: Vec2
    since: float  # when they were called for, or began to board
    boat: int = 0
    ids: list[int] = field(default_factory=list)


@dataclass
class Scout:
    unit: int = 0
    route: list[Vec2] = field(default_factory=list)
    since: float = 0.0  # when this leg began, or the last scout was done
    sent: int = 0


@dataclass
class Ledger:
    """A value for each of some entities, in id order."""

    ids: NDArray[np.int64] = field(default_factory=_no_ids)
    values: NDArray[np.floating[Any]] = field(default_factory=_no_values)
    seconds: NDArray[np.floating[Any]] = field(default_factory=_no_values)  # when each was true


@dataclass
class ArmyPlan:
    boats_wanted: int = 0
    harbour: Vec2 | None = None
    rally: Vec2 | None = None
    danger: float = 0.0  # the enemy's strength at our bases, over that of their defenders
    enemy_strength: float = 0.0
    own_strength: float = 0.0
    enemy_home: Vec2 | None = None
    alarms: list[Vec2] = field(default_factory=list)

    objective: Vec2 | None = None  # where the enemy is, or is most likely to be
    islands: list[int] = field(default_factory=list)  # those that it could get to
    shunned: list[tuple[Vec2, float]] = field(default_factory=list)  # targets that it could not, until when
    forces: list[Force] = field(default_factory=list)
    voyage: Voyage = field(default_factory=Voyage)
    settlers: Settlers | None = None
    scout: Scout = field(default_factory=Scout)
    militia: list[int] = field(default_factory=list)
    last_attack: float = 0.0  # when a force was last in the field
    setback: float = 0.0  # the threat that the last one fled from
    worst_raid: float = 0.0  # the strength of the worst of late
    raided_at: float = 0.0
    raided_from: Vec2 | None = None  # where the last one was first seen
    rally_chosen: float = 0.0

    seen: Ledger = field(default_factory=Ledger)  # the strength of enemy fighters
    walls: Ledger = field(default_factory=Ledger)  # the health of our buildings, and when each was last hit
    looked: NDArray[np.float32] = field(
        default_factory=lambda: np.zeros((0, 0), np.float32)
    )  # see `searching`
    search_began: float = 0.0

    @property
    def drafted(self) -> list[int]:
        """Units that the other managers must leave alone: the militia, the scout, settlers and their boat."""
        settlers = [*self.settlers.ids, self.settlers.boat] if self.settlers else []
        return sorted({*self.militia, self.scout.unit, *settlers} - {0})
