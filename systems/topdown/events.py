"""What the top-down player tells the rest of the game."""

from dataclasses import dataclass

from rabble.engine import Entity, Vec2


@dataclass(frozen=True)
class PlayerFired:
    """The trigger was pulled. If `empty`, there was no round to fire."""

    player: Entity
    position: Vec2
    angle: float
    empty: bool


@dataclass(frozen=True)
class PlayerSwung:
    """A melee blow, which struck `hits` enemies. If `finishing`, it was the end of a staggered one."""

    player: Entity
    position: Vec2
    angle: float
    hits: int
    finishing: bool


@dataclass(frozen=True)
class PlayerFell:
    """A player ran out of health at `position`. With no `lives_left` it dies as any unit does."""

    player: Entity
    position: Vec2
    lives_left: int


@dataclass(frozen=True)
class Collected:
    """A pickup was taken. `health` and `ammunition` are what the player gained."""

    player: Entity
    pickup: Entity
    position: Vec2
    health: float
    ammunition: int
    item: str


@dataclass(frozen=True)
class DoorMoved:
    """A door's cells have become ground, or wall."""

    door: Entity
    name: str
    position: Vec2
    open: bool


@dataclass(frozen=True)
class WayBarred:
    """A player tried a locked door, or stood in a goal, without the item that it `needs`, if any."""

    player: Entity
    barrier: Entity
    position: Vec2
    needs: str


@dataclass(frozen=True)
class GoalReached:
    """It comes once for each zone."""

    player: Entity
    zone: Entity
    name: str
    position: Vec2
