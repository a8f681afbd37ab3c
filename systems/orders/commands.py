"""The commands. Each passes over ids that are dead or have no `Steering`, and is checked where it is made."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import ArrayLike

from rabble.components import Destination, OrderQueue, Steering, Surrounding
from rabble.engine import Batch, Column, Entity, World
from rabble.engine.entities import EntityIds, as_ids
from rabble.systems.navigation.orders import WITHIN, drop_orders
from rabble.systems.orders.giving import (
    GAP,
    checked,
    checked_march,
    checked_points,
    follow,
    hold,
    move_via,
    patrol,
)
from rabble.systems.orders.surrounding import RING_GAP, surround


@dataclass(frozen=True, eq=False)
class _Order:
    ids: EntityIds
    _: KW_ONLY
    queue: bool = False
    tag: int = 0

    def __post_init__(self) -> None:
        _check(self, queue=OrderQueue.paused, tag=OrderQueue.tag)


@dataclass(frozen=True, eq=False)
class _Route(_Order):
    points: ArrayLike
    _: KW_ONLY
    shape: str | None = None
    facing: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        place = f"{type(self).__name__}."
        checked_march(self.shape, self.facing, place)
        object.__setattr__(self, "points", checked_points(self.points, f"{place}points")[0])


@dataclass(frozen=True, eq=False)
class MoveVia(_Route):
    """Send units through some points, to stop `within` reach of the last."""

    within: float = WITHIN

    def __post_init__(self) -> None:
        super().__post_init__()
        _check(self, within=Destination.within)


@dataclass(frozen=True, eq=False)
class Patrol(_Route):
    """Send units round some points for good, or between one and where they start."""


@dataclass(frozen=True, eq=False)
class Hold(_Order):
    """Have units stand their ground."""


@dataclass(frozen=True, eq=False)
class Follow(_Order):
    """Keep units about `gap` from the edge of a leader."""

    leader: Entity
    gap: float = GAP

    def __post_init__(self) -> None:
        super().__post_init__()
        _check(self, leader=OrderQueue.leader, gap=Destination.within)


@dataclass(frozen=True, eq=False)
class Surround:
    """Send units into the free places round a target."""

    ids: EntityIds
    target: Entity
    gap: float = RING_GAP

    def __post_init__(self) -> None:
        _check(self, target=Surrounding.target, gap=Surrounding.gap)


def obey(world: World, command: MoveVia | Patrol | Hold | Follow | Surround) -> None:
    units: Batch = world.batch(command.ids).having(Steering, Destination)
    match command:
        case MoveVia():
            move_via(
                world,
                units,
                command.points,
                command.within,
                queue=command.queue,
                tag=command.tag,
                shape=command.shape,
                facing=command.facing,
            )
        case Patrol():
            patrol(
                world,
                units,
                command.points,
                queue=command.queue,
                tag=command.tag,
                shape=command.shape,
                facing=command.facing,
            )
        case Hold():
            hold(world, units, queue=command.queue, tag=command.tag)
        case Follow():
            follow(world, units, command.leader, command.gap, queue=command.queue, tag=command.tag)
        case Surround():
            drop_orders(world, units)
            surround(world, units, command.target, command.gap)


def _check(command: _Order | Surround, **columns: Column[Any]) -> None:
    object.__setattr__(command, "ids", as_ids(command.ids))
    for name, column in columns.items():
        value = checked(column, getattr(command, name), f"{type(command).__name__}.{name}")
        object.__setattr__(command, name, value)
