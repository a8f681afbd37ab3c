"""A replay of a whole game: its first scene's own replay, with those of the later scenes packed inside."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rabble.cli.recording import RunRecorder
from rabble.engine import NotFoundError, Replay, ReplayMismatchError, ReplayPlayer, Scenes, load_replay
from rabble.engine.files import writable
from rabble.engine.saving import archive
from rabble.engine.saving.archive import expect, expect_whole
from rabble.engine.saving.saves import MAX_TICK
from rabble.engine.scenes.stack import Scene

# A scene is known by the one that asked for it, that one's tick, and its own name. So it is found
# again even where a load has cut the asker's replay back, and some of its requests are gone.
Origin = tuple[int, int, str]


class _SceneRecorder(RunRecorder):
    """Keeps its file in memory."""

    packed = b""

    def _finish(self) -> None:
        whole_game = self.path
        with tempfile.TemporaryDirectory() as folder:
            self.path = Path(folder, "scene.replay")
            try:
                super()._finish()
                self.packed = self.path.read_bytes()
            finally:
                self.path = whole_game


class ScenesRecorder:
    def __init__(self, scenes: Scenes, path: Path, setup: Mapping[str, Any]) -> None:
        self.path = writable(path, "replay")
        self._scenes = scenes
        self._recorders = [_SceneRecorder(scenes.app, path, setup, 1)]
        self._origins: list[Origin] = []
        scenes._on_open.append(self._follow)

    def _follow(self, scene: Scene) -> None:
        self._recorders.append(_SceneRecorder(scene.app, self.path, {}, 1))
        self._origins.append((self._scenes._top.number, self._scenes.app.world.tick, scene.name))

    @property
    def died_in_tick(self) -> bool:
        return any(recorder.died_in_tick for recorder in self._recorders)

    @property
    def has_begun(self) -> bool:
        return self._scenes.ticks > 0

    def close(self) -> None:
        for recorder in self._recorders:
            recorder.close()
        first, *later = self._recorders
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "first.replay").write_bytes(first.packed)
            document, arrays = archive.read(Path(folder, "first.replay"), archive.REPLAY)
        listed = [[*origin, len(arrays) + place] for place, origin in enumerate(self._origins)]
        arrays += [np.frombuffer(recorder.packed, np.uint8) for recorder in later]
        document |= {"scenes": {"ticks": self._scenes.ticks, "later": listed}}
        archive.write(self.path, archive.REPLAY, document, arrays)

    def discard(self) -> None:
        for recorder in self._recorders:
            recorder.discard()


@dataclass(frozen=True)
class RecordedScenes:
    first: Replay
    start: str
    seed: int
    plugins: list[str]
    ticks: int
    later: dict[Origin, tuple[int, int]]  # each scene's number, and the array that holds it

    def unpack(self, array: int) -> Replay:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "scene.replay").write_bytes(self.first._arrays[array].tobytes())
            with archive.refusing(archive.REPLAY, self.first.path):
                replay = load_replay(Path(folder, "scene.replay"))
        replay.path = self.first.path
        return replay


def read_scenes(path: Path) -> RecordedScenes:
    first = load_replay(path)
    if "scenes" not in first._document:
        raise NotFoundError(f"{path} was not written by a game's --save-replay. Try: rabble replay {path}")
    with archive.refusing(archive.REPLAY, path):
        setup, scenes = first.setup, first._document["scenes"]
        later = {
            (expect(asker, int, "a scene"), expect(tick, int, "a tick"), expect(name, str, "a name")): (
                number,
                expect_whole(array, "a scene's array", 0, len(first._arrays) - 1),
            )
            for number, (asker, tick, name, array) in enumerate(scenes["later"], 1)
        }
        return RecordedScenes(
            first,
            expect(setup["scene"], str, "the first scene"),
            expect(setup["seed"], int, "the seed"),
            [expect(spec, str, "a plugin") for spec in expect(setup["plugins"], list, "the plugins")],
            expect_whole(scenes["ticks"], "the count of ticks", 0, MAX_TICK),
            later,
        )


class ScenesPlayer:
    """Gives each scene its recorded start and commands. The game quits at the end, or where it differs."""

    def __init__(self, scenes: Scenes, recorded: RecordedScenes) -> None:
        self.scenes, self.recorded = scenes, recorded
        self.quit_at_end = True
        self.mismatch: ReplayMismatchError | None = None
        self.mismatched_scene = ""
        self._playing: dict[int, tuple[int, ReplayPlayer]] = {}
        self._start(scenes._top, 0, recorded.first)
        scenes._on_open.append(self._follow)
        scenes._after_tick.append(self._stop_at_end)
        self._stop_at_end()

    @property
    def at_end(self) -> bool:
        return bool(self.mismatch) or self.scenes.app.world.tick >= self._player.replay.end

    @property
    def died_of(self) -> str | None:
        """None after a mismatch, when the scene on top may be one that was never recorded."""
        return None if self.mismatch else self._player.replay.error

    def note_survival(self) -> None:
        end = self._player.replay.end
        message = f"The recorded game died in tick {end} of {self.died_of}, and this one does not."
        self._note(self.scenes._top, ReplayMismatchError(message, end))

    @property
    def _player(self) -> ReplayPlayer:
        return self._playing[self.scenes._top.number][1]

    def _start(self, scene: Scene, number: int, replay: Replay) -> None:
        player = replay.play(scene.app, max_bytes=1)  # nothing here seeks
        still_open = {each.number for each in self.scenes._stack}
        self._playing = {key: held for key, held in self._playing.items() if key in still_open}
        self._playing[scene.number] = number, player
        self._note(scene, player.mismatch)
        scene.app.after_tick(lambda app: self._note(scene, player.mismatch))

    def _follow(self, scene: Scene) -> None:
        asker, tick = self.scenes._top, self.scenes.app.world.tick
        if found := self.recorded.later.get((self._playing[asker.number][0], tick, scene.name)):
            self._start(scene, found[0], self.recorded.unpack(found[1]))
        else:
            message = f"It opens the scene {scene.name!r} in tick {tick - 1}, and the recorded game did not."
            self._note(asker, ReplayMismatchError(message, tick - 1))

    def _note(self, scene: Scene, mismatch: ReplayMismatchError | None) -> None:
        if mismatch and not self.mismatch:
            self.mismatch, self.mismatched_scene = mismatch, scene.name

    def _stop_at_end(self) -> None:
        if self.quit_at_end and self.at_end:
            self.scenes._has_quit = True
