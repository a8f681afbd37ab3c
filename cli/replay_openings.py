"""Brings a replay to its start, for `rabble explain`: a demo's, a user's, or one scene of a game."""

import contextlib
from collections import Counter
from collections.abc import Sequence

from rabble.cli.exits import printable
from rabble.cli.explain import ExplainFlags
from rabble.cli.plugins import load_plugin
from rabble.cli.replay import ReplayFlags
from rabble.cli.replayer import _build, quoting_the_file
from rabble.cli.scene_replays import RecordedScenes, ScenesPlayer, read_scenes
from rabble.cli.setups import check_plugins
from rabble.cli.vgdl_watch import is_vgdl_replay
from rabble.engine import InvalidValueError, NotFoundError, Replay, ReplayPlayer, Scenes, load_replay
from rabble.engine.errors import suggest
from rabble.engine.named_code import find_named


class Opening:
    """`replay` is read at once, so that a wrong tick is refused before any game is built."""

    def __init__(self, flags: ExplainFlags) -> None:
        self._flags = flags
        self._recorded: RecordedScenes | None = None
        self.scene: str | None = None
        self.scenes: list[str] = []
        if is_vgdl_replay(flags.file):
            problem = "is of a VGDL game, which has no brains to explain. rabble replay shows it."
            raise InvalidValueError(printable(f"{flags.file} {problem}"))
        with quoting_the_file():
            self.replay = load_replay(flags.file)
            if "scenes" in self.replay._document:
                self._recorded = read_scenes(flags.file)
                self._choose_scene(self._recorded)
            elif flags.scene is not None:
                raise InvalidValueError(f"--scene is for a game of scenes, and {flags.file} holds one app.")

    def _choose_scene(self, recorded: RecordedScenes) -> None:
        later = ((name, recorded.unpack(array)) for (_, _, name), (_, array) in recorded.later.items())
        replays: dict[str, Replay] = {}
        times: Counter[str] = Counter()
        for name, replay in ((recorded.start, recorded.first), *later):
            times[name] += 1
            replays[name if times[name] == 1 else f"{name}#{times[name]}"] = replay
        longest = max(replays, key=lambda name: replays[name].end - replays[name].start)
        self.scenes, self.scene = list(replays), (self._flags.scene or longest).removesuffix("#1")
        if self.scene not in replays:
            raise NotFoundError(
                f"--scene: the replay has no scene {self.scene!r:.60}. {suggest(self.scene, replays)}"
            )
        self.replay = replays[self.scene]

    def start(self, opened: contextlib.ExitStack) -> ReplayPlayer:
        flags = self._flags
        if self._recorded:
            return self._start_scene(self._recorded, opened)
        app, demo = _build(self.replay, ReplayFlags(flags.file, plugin=flags.plugin, game=flags.game))
        opened.enter_context(app)
        app.add_plugins(*map(load_plugin, flags.plugin or ()))
        with quoting_the_file():
            player = self.replay.play(app, max_bytes=1)  # nothing here seeks
        if demo:
            demo.watch_only(app.world)
        return player

    def _start_scene(self, recorded: RecordedScenes, opened: contextlib.ExitStack) -> ReplayPlayer:
        """The scenes before it are played, as they hold the arguments that it was built with."""
        flags = self._flags
        with quoting_the_file(f"Cannot play the replay {flags.file}. "):
            if not flags.game:
                raise NotFoundError(
                    "It is of a game of scenes. Name the list of them that it gives to launch, "
                    "as in --game main.py:SCENES."
                )
            check_plugins(recorded.plugins, flags.plugin or ())
        found = find_named("game", flags.game, lambda each: isinstance(each, list | tuple))
        builders = found if isinstance(found, Sequence) and not isinstance(found, str) else [found]
        plugins = [load_plugin(spec) for spec in flags.plugin or ()]
        with quoting_the_file(f"--game {flags.game}: "):
            scenes = opened.enter_context(
                Scenes(*builders, seed=recorded.seed, start=recorded.start, plugins=plugins)
            )
            player = ScenesPlayer(scenes, recorded)
        wanted = self.scenes.index(self.scene or "")
        while player.mismatch or player._playing[scenes._top.number][0] != wanted:
            if player.mismatch or scenes.has_quit:
                cause = (
                    f" In the scene {player.mismatched_scene!r}: {player.mismatch}" if player.mismatch else ""
                )
                raise InvalidValueError(
                    printable(f"The game does not come to the scene {self.scene!r}.{cause}")
                )
            scenes.step()
        return player._player
