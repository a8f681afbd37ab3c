"""States kept in memory, and what watches an app's ticks to keep them."""

import bisect
import dataclasses
from typing import TYPE_CHECKING

from rabble.engine import state
from rabble.engine.encoding import Encoded, encode
from rabble.engine.errors import InvalidValueError, RabbleError
from rabble.engine.events import OUTSIDE
from rabble.engine.saving.decoding import decode
from rabble.engine.state import State
from rabble.engine.world import World

if TYPE_CHECKING:
    from rabble.engine.app import App


class Snapshot:
    """A game at one tick. It never changes, and can be restored any number of times."""

    def __init__(self, held: State) -> None:
        self._state = held

    @property
    def tick(self) -> int:
        """The `world.tick` at which it was taken."""
        return self._state.tick

    @property
    def nbytes(self) -> int:
        """The memory that it takes, apart from the grid, which snapshots share until that is edited."""
        return self._state.nbytes

    def checksum(self) -> str:
        """What `app.checksum()` gave when it was taken."""
        return state.checksum(self._state)

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self._state.entities):,} entities at tick {self.tick}>"


def check_between_ticks(world: World, doing: str) -> None:
    if world._events.system != OUTSIDE:
        raise RabbleError(
            f"Cannot {doing} in the middle of a tick, from a system or a command handler. "
            "Do it between ticks, as from a function given to app.after_tick."
        )


def check_whole(app: "App", doing: str) -> None:
    check_between_ticks(app.world, doing)
    if app._half_way:
        raise RabbleError(
            f"Cannot {doing}: tick {app.world.tick} was cut short by an exception, so some systems have run "
            "and others have not. Load, restore or step first."
        )


def is_repeating(app: "App") -> bool:
    """Whether the tick that is running, or whose observers are, has run before and is played again."""
    return any(each._repeating for each in app._watchers)


def outline(world: World) -> object:
    """What a change of entities, of their components or of the grid changes. New values do not show."""
    world._sync()
    held = sum(store.count for store in world._stores.by_name)
    return world._link.counter.next_id, world._epoch, held, world.grid and world.grid._revision


class Watcher:
    """Something that follows an app from tick to tick, until it is closed."""

    _repeating = False  # it is running ticks that have run before
    _sleeps_in_past = False  # it keeps the game's course, which a Timeline's visit to the past is no part of
    _asleep = False

    def __init__(self, app: "App") -> None:
        check_between_ticks(app.world, f"start a {type(self).__name__}")
        self._app = app
        # Commands that were waiting when the last tick ended are state. Any after them came from outside.
        self._waiting = len(app.world._commands)

    def _snapshot(self) -> Snapshot:
        """One to be kept, without the commands that have come from outside since the last tick."""
        held = state.packed(state.capture(self._app.world))
        return Snapshot(dataclasses.replace(held, commands=held.commands[: self._waiting]))

    def _sent_from_outside(self) -> list[Encoded]:
        return [
            encode(each, type(each).__name__) for each in list(self._app.world._commands)[self._waiting :]
        ]

    def _send_only(self, commands: list[Encoded]) -> None:
        queue = self._app.world._commands
        while len(queue) > self._waiting:
            queue.pop()
        queue.extend(map(decode, commands))

    def _before_tick(self) -> None:
        pass

    def _after_tick(self) -> None:
        self._waiting = len(self._app.world._commands)

    def _tick_failed(self, error: BaseException) -> None:
        pass

    def _restored(self) -> None:
        self._waiting = len(self._app.world._commands)

    def _woken(self) -> None:
        """A Timeline's game goes on: from where it was left, or from an earlier tick of the same course."""

    def _replay_closed(self) -> None:
        pass

    def close(self) -> None:
        """Stop keeping the app's past."""
        if self in self._app._watchers:
            self._app._watchers.remove(self)


class Keyframes:
    """Snapshots in order of their ticks, and the memory that they take together."""

    def __init__(self, max_bytes: int) -> None:
        if not isinstance(max_bytes, int | float) or not max_bytes > 0:
            raise InvalidValueError(f"Expected a max_bytes above 0, got {max_bytes!r:.60}")
        self.max_bytes = max_bytes
        self.kept: list[Snapshot] = []

    @property
    def nbytes(self) -> int:
        grids = filter(None, (each._state.grid for each in self.kept))
        shared = {id(array): array.nbytes for grid in grids for array in grid.arrays}
        return sum(each.nbytes for each in self.kept) + sum(shared.values())

    def count_up_to(self, tick: int) -> int:
        return bisect.bisect_right(self.kept, tick, key=lambda each: each.tick)
