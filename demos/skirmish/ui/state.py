"""What the skirmish's interface remembers, beyond the shared `Interface`. None of it is part of the game."""

from collections import deque
from dataclasses import dataclass, field

from rabble.demos.rts.ui.state import Interface
from rabble.demos.skirmish.state import BLUE, PLAYER, RED, Match
from rabble.engine import Vec2, World

PANELS = frozenset(("help", "menu"))  # these hold the game still
_LAST_LOOK = 2.0  # real seconds
_NEXT_LEVEL = {"easy": "normal", "normal": "hard"}


@dataclass
class Alert:
    text: str
    color: int
    at: float  # on the interface's clock
    point: Vec2 | None = None
    is_attack: bool = False


@dataclass
class Desk:
    """A transient resource."""

    alerts: deque[Alert] = field(default_factory=lambda: deque(maxlen=8))
    refusal: Alert | None = None
    fog_of: str | None = None  # whose view a spectator has chosen
    # Sent, and waiting for the next tick, which during a pause may be far off.
    ordered_sites: list[tuple[str, tuple[int, int]]] = field(default_factory=list)
    ordered_jobs: dict[int, list[str]] = field(default_factory=dict)  # each changed queue, as it will be
    ordered_workers: set[int] = field(default_factory=set)
    condemned: tuple[int, ...] = ()  # what a second press of Demolish pulls down
    takings: deque[tuple[int, Vec2, str, int]] = field(default_factory=lambda: deque(maxlen=24))
    mines: frozenset[int] = frozenset()  # since `Exhausted` does not say what has run out
    low_mines: set[int] = field(default_factory=set)  # that the player has been warned of
    paused_before: bool | None = None  # while the help or the menu holds the game still
    ended_at: float | None = None  # on the interface's clock, if the end was seen
    result_closed: bool = False
    placement: tuple[object, tuple[int, int], str] | None = None  # what the ghost asked, its cell and problem
    label: tuple[Vec2, str, int] | None = None  # beside the cursor in this frame

    @property
    def purchases(self) -> int:
        """A count that changes with each purchase or cancellation since the last tick."""
        return len(self.ordered_sites) + sum(len(jobs) + 1 for jobs in self.ordered_jobs.values())

    def forget_orders(self) -> None:
        for each in (self.ordered_sites, self.ordered_jobs, self.ordered_workers):
            each.clear()


def is_over(world: World) -> bool:
    return bool(world.resource(Match).winner)


def shows_result(world: World) -> bool:
    """It waits while the last building falls, and for a hand that is still giving orders."""
    desk = world.resource(Desk)
    waits = desk.ended_at is not None and real_seconds(world) < desk.ended_at + _LAST_LOOK
    return is_over(world) and not desk.result_closed and not waits


def next_level(world: World) -> str | None:
    """To offer a player who has won."""
    match = world.resource(Match)
    has_won = match.winner == BLUE and match.players[BLUE] == PLAYER
    return _NEXT_LEVEL.get(match.players[RED]) if has_won else None


def real_seconds(world: World) -> float:
    return world.resource(Interface).clock
