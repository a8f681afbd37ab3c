"""A game's past, which can be visited either way and watched again without being lost."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Self

import numpy as np

from rabble.engine.errors import InvalidValueError, RabbleError
from rabble.engine.files import is_rehearsing, rehearsing
from rabble.engine.saving.decoding import decode
from rabble.engine.saving.differences import first_difference
from rabble.engine.saving.past import Past
from rabble.engine.saving.replays import ReplayPlayer
from rabble.engine.saving.snapshots import Snapshot, Watcher, check_whole, outline
from rabble.engine.state import capture

if TYPE_CHECKING:
    from rabble.engine.app import App

MAX_BYTES = 256 * 2**20


class Timeline(Watcher):
    """The ticks from `earliest` to `latest` of a live game or a replay.

    Before `latest`, a step repeats the commands of that time and drops all others, until `take_over`.
    """

    def __init__(self, app: "App", *, ticks_per_snapshot: int = 30, max_bytes: int = MAX_BYTES) -> None:
        super().__init__(app)
        check_whole(app, "start a Timeline")
        if Timeline.of(app):
            raise RabbleError("This app has a Timeline already. Timeline.of(app) returns it.")
        self._waiting = min((each._waiting for each in app._watchers), default=self._waiting)
        self._past = Past(ticks_per_snapshot, max_bytes)
        self._latest = app.world.tick
        self._left_as: object = None
        self._seeking = self._has_panel = False
        self._travelling = False  # a restore is a move within this past, and no load
        self._ran_unseen = False  # ticks have run with no observers, and no seek has ended since
        self._course = 0  # counts the times that the past or the future became another
        self._edits: set[type] = set()  # commands that take over, whoever sends them
        self._on_live: list[Callable[[], None]] = []  # commands from outside count again
        self._on_fork: list[Callable[[list[object]], None]] = []  # given the commands of the lost future
        self.forks: list[int] = []
        """The ticks at which a new future was begun."""
        self.drift = ""
        """What came out differently when the past was last played again, if anything."""
        self.problem = ""
        """Why it has closed itself: the game came to hold something that cannot be kept."""
        self._start_over()
        app._watchers.append(self)

    @staticmethod
    def of(app: "App") -> "Timeline | None":
        return next((each for each in app._watchers if isinstance(each, Timeline)), None)

    @property
    def tick(self) -> int:
        return self._app.world.tick

    @property
    def earliest(self) -> int:
        return player.replay.start if (player := self._player) else self._past.earliest

    @property
    def latest(self) -> int:
        return player.replay.end if (player := self._player) else self._latest

    @property
    def in_past(self) -> bool:
        return self.tick < self.latest

    @property
    def is_behind(self) -> bool:
        """Whether this is the past of a game that has gone further in this app."""
        return self.in_past and not self._player

    @property
    def end(self) -> int | None:
        """The tick at which a replay ends."""
        return next((each.replay.end for each in self._app._watchers if isinstance(each, ReplayPlayer)), None)

    @property
    def is_replay(self) -> bool:
        return self.end is not None

    @property
    def can_take_over(self) -> bool:
        """Not in the replay of a game of scenes, whose later scenes depend on this one."""
        return self._player is not None or not self.is_replay

    @property
    def nbytes(self) -> int:
        return self._past.nbytes + (player._frames.nbytes if (player := self._player) else 0)

    @property
    def _player(self) -> ReplayPlayer | None:
        """A player that can seek holds the past. One that cannot is followed like a live game."""
        for each in self._app._watchers:
            if isinstance(each, ReplayPlayer) and each._frames.max_bytes > 1:
                return each
        return None

    def seek(self, tick: int, *, seconds: float = math.inf) -> bool:
        """Go to the game as it was after `tick` ticks, unseen and unheard.

        Returns False if `seconds` ran out on the way. Call it again to go on.
        """
        self._check_reaches(tick, "seek")
        if tick == self.tick and not (self._app._half_way or self._ran_unseen):
            return True
        deadline = time.perf_counter() + seconds
        with self._unseen():
            frame = self._frame_before(tick)
            if self._app._half_way or not frame.tick <= self.tick <= tick:
                self._restore(frame)
            while self.tick < tick:
                self._app.step()
                if self._past.wants_stopover(self.tick, tick):
                    self._past.keep_stopover(self._snapshot())
                if time.perf_counter() > deadline:
                    break
        return self.tick == tick

    @contextlib.contextmanager
    def revisit(self, tick: int) -> Iterator[None]:
        """Run the block at `tick`, then play every tick from there to where the game was, unseen."""
        was = self.tick
        self._check_reaches(tick, "revisit", was)
        self.seek(tick)
        try:
            yield
        finally:
            with self._unseen():
                self._app.step(max(was - self.tick, 0))

    def take_over(self) -> None:
        """Forget what came after this tick. Commands that wait now, and later ones, make a new future."""
        if not self.can_take_over:
            raise RabbleError("The replay of a game of scenes can be watched, but not taken over.")
        if player := self._player:
            self._past.adopt(player._frames.kept, player._commands)
            player._taken_over = True
            player.close()
        elif not self.in_past:
            return
        lost = self._past.forget_after(self.tick)
        self.forks = [*(each for each in self.forks if each < self.tick), self.tick]
        self._latest, self._course, self.drift = self.tick, self._course + 1, ""
        if self._left_as != outline(self._app.world):
            self._left_as = None
        self._go_live()
        for hook in self._on_fork:
            hook(list(map(decode, lost)))

    def take_over_if_sent(self) -> bool:
        """Take the commands that were sent since `drop_input` for edits. Returns whether it took over."""
        is_edited = self._is_scripted and self.can_take_over and bool(self._outside())
        if is_edited:
            self.take_over()
        return is_edited

    def close(self) -> None:
        """Stop keeping the past. A live game returns to its latest tick first."""
        if self in self._app._watchers:
            try:
                if self.is_behind:
                    self.seek(self.latest)
            finally:
                super().close()
                self._stop_observing()
                self._past.clear()

    @property
    def _is_scripted(self) -> bool:
        return self.in_past or self.is_replay

    def _outside(self) -> list[object]:
        return list(self._app.world._commands)[self._waiting :]

    def drop_input(self) -> None:
        """In the past, drop what players and bots have sent. An edit takes over instead."""
        if not self._is_scripted:
            return
        edits = [each for each in self._outside() if type(each) in self._edits]
        self._send_only([])
        changed = self._left_as is not None and self._left_as != outline(self._app.world)
        if (edits or changed) and self.can_take_over and not self._seeking:
            self._app.world._commands.extend(edits)
            self.take_over()

    def _check_reaches(self, tick: int, doing: str, last: int | None = None) -> None:
        if self not in self._app._watchers:
            raise RabbleError("This Timeline is closed")
        self._app._check_not_stepping(doing)
        last = self.latest if last is None else last
        if not isinstance(tick, int | np.integer) or not self.earliest <= tick <= last:
            raise InvalidValueError(
                f"{doing}: expected a tick from {self.earliest} to {last}, got {tick!r:.60}"
            )

    def _frame_before(self, tick: int) -> Snapshot:
        frames = self._past.frames_before(tick)
        if player := self._player:
            frames.append(player._frames.kept[player._frames.count_up_to(tick) - 1])
        return max(frames, key=lambda each: each.tick)

    @contextlib.contextmanager
    def _unseen(self) -> Iterator[None]:
        """No observer is called and no file written. To the game's effects and sounds it ends as a load."""
        app = self._app
        if not self._player:
            self._leave_present()
        self._seeking = self._repeating = True
        try:
            with rehearsing():
                yield
        finally:
            self._seeking = self._repeating = self._ran_unseen = False
        with self._travel():
            for hook in app._restore_hooks:
                hook(app.world)
        self._settle(app)

    @contextlib.contextmanager
    def _travel(self) -> Iterator[None]:
        self._travelling = True
        try:
            yield
        finally:
            self._travelling = False

    def _leave_present(self) -> None:
        app = self._app
        if self._settle not in app._observers and not app._half_way:
            self._past.note_commands(self.tick, self._sent_from_outside())
            self._past.keep(self._snapshot(), pinned=self._left_as != outline(app.world), leaving=True)
        for each in app._watchers:
            each._asleep = each._sleeps_in_past
        self._stop_observing()
        app._observers.append(self._settle)  # the last, so that it undoes what bots among them send

    def _settle(self, app: "App") -> None:
        """End a repeated tick. At the latest one, what was waiting there waits again."""
        if self._settle not in app._observers:
            return
        self._left_as, self._repeating = outline(app.world), False
        self._send_only([] if self.in_past else self._past.commands_at(self.tick))
        if not self.in_past:
            self._go_live()

    def _go_live(self) -> None:
        self._stop_observing()
        self._repeating = False
        for each in list(self._app._watchers):
            if each._asleep:
                each._asleep, each._waiting = False, self._waiting
                each._woken()
        for resume in self._on_live:
            resume()

    def _stop_observing(self) -> None:
        # A new list, as a step may be going through the old one.
        self._app._observers = [each for each in self._app._observers if each != self._settle]

    def _restore(self, frame: Snapshot) -> None:
        with self._travel():
            if player := self._player:
                player._restore(frame)
            else:
                self._app.restore(frame)

    def _start_over(self) -> None:
        self._past.clear()
        self._course += 1
        self._latest, self._left_as, self.forks, self.drift = self.tick, None, [], ""
        if not self._player:
            self._past.keep(self._snapshot(), pinned=True)

    def _before_tick(self) -> None:
        if self._player:
            return
        if self.in_past:
            watchers = self._app._watchers
            passed = [each for each in watchers[: watchers.index(self)] if each._asleep]
            self.drop_input()
            for each in passed:  # an edit may have woken them, after their turn
                each._before_tick()
        self._repeating = self.in_past
        if self._repeating:
            self._send_only(self._past.commands_at(self.tick))
            return
        try:
            # No command repeats a direct change, so the game's set-up and any later spawn get a snapshot.
            if self._left_as != outline(self._app.world):
                self._past.keep(self._snapshot(), pinned=True)
            self._past.note_commands(self.tick, self._sent_from_outside())
        except RabbleError as error:
            self._give_up(error)

    def _give_up(self, error: RabbleError) -> None:
        """A game that cannot be saved can still be played and looked at."""
        self.problem = str(error)
        self.close()

    def _after_tick(self) -> None:
        super()._after_tick()
        self._ran_unseen = is_rehearsing()
        if self._repeating:
            self._keep_to_the_past()
        elif not self._player:
            self._latest = self.tick
            if self._past.frame_at(self.tick - 1):  # perhaps one for which no room has been made
                self._past.make_room()
            if self._past.is_due(self.tick):
                try:
                    self._past.keep(self._snapshot())
                except RabbleError as error:
                    self._give_up(error)
        self._left_as = outline(self._app.world)

    def _keep_to_the_past(self) -> None:
        """A snapshot holds what no command repeats: changes that were made directly."""
        frame = self._past.frame_at(self.tick)
        if frame and (difference := first_difference(capture(self._app.world), frame._state)):
            if not self._past.is_pinned(self.tick):
                self.drift = f"Played again, the game differed by tick {self.tick}: {difference}"
            self._restore(frame)

    def _restored(self) -> None:
        super()._restored()
        if self._travelling or self._player:
            self._left_as = outline(self._app.world)
            return
        self._stop_observing()  # a load: the game's past is another one now
        self._repeating = False
        for each in list(self._app._watchers):
            if each._asleep:
                each._asleep = False
                each._restored()
        self._start_over()

    def _replay_closed(self) -> None:
        if self._app._half_way:
            super().close()
        elif self._settle not in self._app._observers:
            self._start_over()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_behind(app: "App") -> bool:
    """Whether the next tick of a live game has run before."""
    timeline = Timeline.of(app) if app._watchers else None
    if timeline is None or not timeline.is_behind:
        return False
    timeline.drop_input()  # an edit makes it a new tick
    return timeline.in_past


def has_time_panel(app: "App") -> bool:
    """Whether the inspector shows this app's timeline, so that a replay's own bar can give way."""
    return (timeline := Timeline.of(app)) is not None and timeline._has_panel
