"""Reads a replay, and plays it in an app that was built with the same plugins."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rabble.engine.encoding import Encoded
from rabble.engine.errors import InvalidValueError, RabbleError
from rabble.engine.files import FilePath
from rabble.engine.saving import archive, loading
from rabble.engine.saving.archive import DamagedError, expect, expect_whole
from rabble.engine.saving.recording import ABSENT, digests
from rabble.engine.saving.saves import MAX_TICK, versions
from rabble.engine.saving.snapshots import Keyframes, Snapshot, Watcher
from rabble.engine.state import capture

if TYPE_CHECKING:
    from rabble.engine.app import App

KEYFRAME_EVERY = 60  # ticks, doubled whenever the keyframes outgrow their memory


class ReplayMismatchError(RabbleError):
    """A game went another way than its replay: in `tick`, in these `parts` of its state."""

    def __init__(self, message: str, tick: int = 0, parts: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.tick, self.parts = tick, parts


class Replay:
    """A recorded game, from tick `start` to `end`. `error` is what it then died of, if anything."""

    def __init__(self, path: FilePath) -> None:
        self.path = path
        with archive.refusing(archive.REPLAY, path):
            document, self._arrays = archive.read(path, archive.REPLAY)
            self._document = document
            self.setup: dict[str, Any] = expect(document["setup"], dict, "the setup")
            self.versions: dict[str, str] = expect(document["versions"], dict, "the versions")
            self.seed = expect(document["start"]["seed"], int, "the seed")
            self.start = expect_whole(document["start"]["tick"], "the first tick", 0, MAX_TICK)
            self.end = expect_whole(document["end"], "the last tick", self.start, MAX_TICK)
            self.error = None if document["error"] is None else expect(document["error"], str, "the error")
            self._systems = list(expect(document["start"]["systems"], dict, "the systems"))
            checks = document["checks"]
            self._parts = [expect(name, str, "a part's name") for name in checks["parts"]]
            ticks, self._digests = self._arrays[checks["ticks"]], self._arrays[checks["digests"]]
            if (
                ticks.dtype.kind != "i"
                or ticks.ndim != 1
                or self._digests.shape != (len(ticks), len(self._parts))
            ):
                raise DamagedError("its checks do not match their ticks")
            self._rows = {tick: row for row, tick in enumerate(ticks.tolist())}

    def play(self, app: "App", *, max_bytes: int = 256 * 2**20) -> "ReplayPlayer":
        """Put `app` at the start. Its ticks then follow the replay. `max_bytes` is for seeking."""
        return ReplayPlayer(app, self, max_bytes)

    def verify(self, app: "App") -> None:
        """Play it all in `app`, and raise `ReplayMismatchError` at the first check that differs.

        If the recorded game died of an exception, its last tick is run too, and so raises that again.
        """
        with self.play(app, max_bytes=1) as player:
            while not player.mismatch and app.world.tick < self.end:
                app.step()
            if player.mismatch:
                raise player.mismatch
            if self.error:
                app.step()
                raise ReplayMismatchError(
                    f"The recorded game died in tick {self.end} of {self.error}, and this one does not.",
                    self.end,
                )

    def __repr__(self) -> str:
        return f"<Replay {self.path}, ticks {self.start} to {self.end}>"


def load_replay(path: FilePath) -> Replay:
    """Read and check a replay's file. It imports nothing, and touches no game."""
    return Replay(path)


class ReplayPlayer(Watcher):
    """Sends an app the recorded commands, and no others. `mismatch` tells of the first difference."""

    _sleeps_in_past = True

    def __init__(self, app: "App", replay: Replay, max_bytes: int) -> None:
        super().__init__(app)
        self.replay = replay
        self.mismatch: ReplayMismatchError | None = None
        self._frames, self._every = Keyframes(max_bytes), KEYFRAME_EVERY
        self._commands: dict[int, list[Encoded]] = {}
        self._seeking = self._taken_over = False
        with archive.refusing(archive.REPLAY, replay.path):
            reader = loading.reader_for(app, replay._document["start"], replay._arrays, is_replay=True)
            for tick, document in replay._document["commands"]:
                if command := reader.command(document):
                    self._commands.setdefault(expect(tick, int, "a command's tick"), []).append(command)
        start = Snapshot(loading.prepare(app, reader, replay._document["start"], archive.REPLAY, replay.path))
        app.restore(start)
        self._frames.kept.append(start)
        self._waiting, self._equal_at = len(app.world._commands), replay.start
        self._check()
        app._watchers.insert(0, self)  # the others are to see the commands that it sends

    def seek(self, tick: int) -> None:
        """Go to the game as it was after `tick` ticks."""
        app, replay = self._app, self.replay
        if self not in app._watchers:
            raise RabbleError("This ReplayPlayer is closed")
        app._check_not_stepping("seek")
        if not isinstance(tick, int | np.integer) or not replay.start <= tick <= replay.end:
            raise InvalidValueError(
                f"seek: expected a tick from {replay.start} to {replay.end}, got {tick!r:.60}"
            )
        frame = self._frames.kept[self._frames.count_up_to(tick) - 1]
        if app._half_way or not frame.tick <= app.world.tick <= tick:
            self._restore(frame)
        app.step(tick - app.world.tick)

    def _restore(self, frame: Snapshot) -> None:
        self._seeking = True
        try:
            self._app.restore(frame)
        finally:
            self._seeking = False

    def _before_tick(self) -> None:
        if self._asleep:
            return
        tick, replay = self._app.world.tick, self.replay
        if tick >= replay.end + bool(replay.error):
            raise RabbleError(f"The replay ends at tick {replay.end}. Close its player to play on from here.")
        self._send_only(self._commands.get(tick, []))

    def _after_tick(self) -> None:
        super()._after_tick()
        if self._asleep:
            return
        self._check()
        frames, tick = self._frames, self._app.world.tick
        if tick - frames.kept[-1].tick >= self._every:
            frames.kept.append(self._snapshot())
            if frames.nbytes > frames.max_bytes:
                frames.kept, self._every = frames.kept[: len(frames.kept) - 1 : 2], 2 * self._every

    def _tick_failed(self, error: BaseException) -> None:
        if self.replay.error and self._app.world.tick == self.replay.end and isinstance(error, Exception):
            error.add_note(f"The recorded game died in this tick too, of {self.replay.error}")

    def _restored(self) -> None:
        super()._restored()
        if not (self._seeking or self._asleep):  # it is another game now
            self.close()

    def close(self) -> None:
        """Stop driving the app, which stays at the tick that it has reached."""
        was_open = self in self._app._watchers
        super().close()
        if was_open and not self._taken_over:
            for watcher in list(self._app._watchers):
                watcher._replay_closed()

    def _check(self) -> None:
        replay, tick = self.replay, self._app.world.tick
        if self.mismatch or tick not in replay._rows or tick < self._equal_at:
            return
        noted = dict(
            zip(replay._parts, np.asarray(replay._digests[replay._rows[tick]]).tolist(), strict=True)
        )
        found = digests(capture(self._app.world))
        parts = tuple(name for name in found | noted if found.get(name, ABSENT) != noted.get(name, ABSENT))
        if not parts:
            self._equal_at = tick
            return
        if tick == replay.start:
            when = "before its first tick, as their fields or names have changed since"
        else:
            when = (
                f"in tick {tick - 1}"
                if self._equal_at == tick - 1
                else f"within ticks {self._equal_at} to {tick - 1}"
            )
        message = f"The game first differs from the replay {when}: {', '.join(parts)}.{self._likely_causes()}"
        self.mismatch = ReplayMismatchError(message, max(replay.start, tick - 1), parts)

    def _likely_causes(self) -> str:
        then, now = self.replay._systems, list(self._app._phases())
        causes = [f"It was recorded with the system {name!r}." for name in then if name not in now]
        causes += [f"It was recorded without the system {name!r}." for name in now if name not in then]
        causes += [
            f"It was recorded with {name} {self.replay.versions[name]}, and this is {version}."
            for name, version in versions().items()
            if self.replay.versions.get(name, version) != version
        ]
        return "".join(f" {cause}" for cause in causes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
