"""What a commander knows, as plain arrays. Nothing here reads the world: `looking` fills these in."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Vec2
from rabble.systems.economy import Account, Economy, PlannedSite
from rabble.systems.influence import Influence
from rabble.systems.terrain import TerrainAnalysis

Ids = NDArray[np.int64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]


class _Table:
    """Arrays with a row for each thing."""

    def __len__(self: Any) -> int:
        return len(self.ids)

    def where(self, chosen: Flags | Indices) -> Self:
        """The rows of a mask, or at these places."""
        places = chosen.nonzero()[0] if chosen.dtype == np.bool_ else chosen
        table: Any = self
        return type(self)(*(getattr(self, each.name).take(places, 0) for each in dataclasses.fields(table)))


@dataclass(eq=False)
class Kinds:
    """The rules' archetypes, which any player may read. Index these with a table's `kind`.

    Kind 0, whose name is empty, is that of whatever has no archetype.
    """

    names: list[str]
    dps: Floats
    reach: Floats
    health: Floats
    speed: Floats
    sight: Floats
    radius: Floats  # of a building, half its longer side
    strength: Floats  # the root of dps times health, which adds up over an army
    cost: Floats  # all goods added up
    capacity: Ids  # how many it ferries
    worker: Flags
    fighter: Flags  # it walks and has a weapon, and is neither a worker nor a ferry
    building: Flags
    tower: Flags
    depot: Flags
    producer: Flags  # it trains fighters
    size: Ids  # of its footprint, n x 2


@dataclass(eq=False)
class Own(_Table):
    """The side's units and buildings, in id order."""

    ids: Ids
    kind: Indices
    xy: Floats
    health: Floats
    max_health: Floats
    idle: Flags  # it has no order and no job
    engaged: Flags  # its weapon has a target
    aboard: Ids  # its boat, or 0
    finished: Flags  # it is not under construction
    order: Ids  # an `Order`, or 0 if it has none
    goal: Floats  # that order's point
    boarding: Ids  # the boat that it is walking to, or 0


@dataclass(eq=False)
class Enemies(_Table):
    """Hostile things as they were last seen."""

    ids: Ids
    kind: Indices
    xy: Floats
    health: Floats
    age: Floats  # seconds since then
    fixed: Flags


@dataclass(eq=False)
class Deposits(_Table):
    """Those that the side has seen, and has not seen gone."""

    ids: Ids
    kind: Indices
    xy: Floats
    good: Indices  # its place among the economy's goods
    amount: Floats  # out of view, what its archetype starts with
    room: Floats


@dataclass(eq=False)
class Workers(_Table):
    """The side's workers that are on land."""

    ids: Ids
    xy: Floats
    job: Ids  # a `Job`
    target: Ids  # the deposit or the building
    good: Indices  # what it gathers, or -1
    idle: Flags


@dataclass(eq=False)
class Buildings(_Table):
    """The side's buildings and sites."""

    ids: Ids
    kind: Indices
    xy: Floats
    soundness: Floats  # its share of its health
    finished: Flags
    busy_for: Floats  # seconds until its queue is empty


@dataclass(eq=False)
class Chart(_Table):
    """The deposits that the map starts with. Like the terrain, they are known to all."""

    ids: Ids
    xy: Floats
    good: NDArray[np.str_]
    amount: Floats


@dataclass(frozen=True, eq=False)
class Picture:
    """All that one side knows at one tick. It is made for a turn, and is not to be kept."""

    seconds: float
    home: Vec2
    kinds: Kinds
    own: Own
    enemies: Enemies
    deposits: Deposits
    terrain: TerrainAnalysis
    land: Flags  # where its walkers could go, were there no buildings or deposits; indexed [y, x]
    water: Flags  # the same for its boats
    visible: Flags
    explored: Flags
    influence: Influence
    supply: tuple[int, int]  # used, and provided
    supply_limit: int  # the most that the rules allow
    workers: Workers
    buildings: Buildings
    chart: Chart
    economy: Economy  # the catalogue and its prices
    account: Account
    plans: list[PlannedSite]  # buildings that are ordered and not begun
    have: dict[str, int]  # how many of each archetype are finished, and 1 for each upgrade
    coming: dict[str, int]  # the same for what is queued, ordered or under construction
    # Of these top left cells, the first where the rules would let it build this archetype.
    first_place: Callable[[str, Ids], tuple[int, int] | None]
