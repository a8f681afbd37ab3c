"""Rewinding: a ring of snapshots, and the commands that lead on from each."""

from typing import TYPE_CHECKING, Self

import numpy as np

from rabble.engine.encoding import Encoded
from rabble.engine.errors import InvalidValueError, RabbleError
from rabble.engine.saving.snapshots import Keyframes, Watcher, check_whole, outline

if TYPE_CHECKING:
    from rabble.engine.app import App


class History(Watcher):
    """Keeps a snapshot of `app` every so many ticks, and drops the oldest to stay within `max_bytes`."""

    _sleeps_in_past = True

    def __init__(self, app: "App", *, ticks_per_snapshot: int = 30, max_bytes: int = 256 * 2**20) -> None:
        super().__init__(app)
        check_whole(app, "start a History")
        if not isinstance(ticks_per_snapshot, int | np.integer) or ticks_per_snapshot < 1:
            raise InvalidValueError(
                f"History: ticks_per_snapshot is a whole number from 1, got {ticks_per_snapshot!r:.60}"
            )
        self._every = ticks_per_snapshot
        self._frames = Keyframes(max_bytes)
        self._commands: dict[int, list[Encoded]] = {}
        self._rewinding = False
        self._repeating = False  # the ticks of the past, which take no new commands
        self._left_as: object = None
        self._keep_frame()
        if self.nbytes > max_bytes:
            raise InvalidValueError(f"History: one snapshot takes {self.nbytes:,} bytes, more than max_bytes")
        app._watchers.append(self)

    @property
    def earliest(self) -> int:
        """The earliest tick that the game can be wound back to."""
        return self._frames.kept[0].tick

    @property
    def nbytes(self) -> int:
        """The memory that its snapshots and commands take."""
        commands = sum(each.nbytes for sent in self._commands.values() for each in sent)
        return self._frames.nbytes + commands

    def rewind_to(self, tick: int) -> None:
        """Put the game back as it was after `tick` ticks, and forget what came later."""
        app = self._app
        if self not in app._watchers:
            raise RabbleError("This History is closed")
        app._check_not_stepping("rewind")
        if not isinstance(tick, int | np.integer) or not self.earliest <= tick <= app.world.tick:
            raise InvalidValueError(
                f"rewind_to: expected a tick from {self.earliest} to {app.world.tick}, got {tick!r:.60}"
            )
        del self._frames.kept[self._frames.count_up_to(tick) :]
        frame, sent = self._frames.kept[-1], self._commands
        self._commands = {at: commands for at, commands in sent.items() if at < frame.tick}
        self._rewinding = True
        try:
            app.restore(frame)
            self._rewinding, self._repeating = False, True
            for at in range(frame.tick, tick):
                self._send_only(sent.get(at, []))
                app.step()
        finally:
            self._rewinding = self._repeating = False

    def _before_tick(self) -> None:
        if self._asleep:
            return
        # No command repeats a direct change, so the game's set-up and any later spawn get a snapshot.
        if self._left_as != outline(self._app.world):
            self._keep_frame()
        if commands := self._sent_from_outside():
            self._commands[self._app.world.tick] = commands

    def _after_tick(self) -> None:
        super()._after_tick()
        if self._asleep:
            return
        self._left_as = outline(self._app.world)
        if self._app.world.tick - self._frames.kept[-1].tick >= self._every:
            self._keep_frame()

    def _restored(self) -> None:
        super()._restored()
        if self._asleep:
            return
        self._left_as = outline(self._app.world) if self._rewinding else None
        if not self._rewinding:  # the game's past is another one now
            self._frames.kept.clear()
            self._commands.clear()
            self._keep_frame()

    def _woken(self) -> None:
        tick = self._app.world.tick
        del self._frames.kept[self._frames.count_up_to(tick) :]
        self._commands = {at: sent for at, sent in self._commands.items() if at < tick}
        self._left_as = None
        self._keep_frame()

    def _keep_frame(self) -> None:
        kept, frame = self._frames.kept, self._snapshot()
        if kept and kept[-1].tick == frame.tick:
            kept.pop()
        kept.append(frame)
        while len(kept) > 1 and self.nbytes > self._frames.max_bytes:
            del kept[0]
            self._commands = {at: sent for at, sent in self._commands.items() if at >= self.earliest}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
