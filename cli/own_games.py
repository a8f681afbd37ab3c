"""Plays a user's own game, or its replay, the way its flags ask."""

import contextlib
import io
import math
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rabble.cli.compiling import compile_progress, noting_compiles
from rabble.cli.exits import comes_from_interrupt, printable
from rabble.cli.launching import GameFlags, OwnGame
from rabble.cli.output import say
from rabble.cli.recording import recording_to_file
from rabble.cli.replayer import quoting_the_file, tell_of, try_step
from rabble.cli.runner import GIF_SIZE, Game, announce, play, require_display
from rabble.cli.scene_replays import ScenesPlayer, ScenesRecorder, read_scenes
from rabble.cli.setups import check_plugins, plugin_flags
from rabble.engine import App, InvalidValueError, Plugin, RabbleError, Scenes, World, graphics
from rabble.engine.errors import NotFoundError, suggest
from rabble.engine.files import rehearsing
from rabble.engine.graphics import Canvas, Controls, Playback
from rabble.engine.graphics.inspector_key import open_with_the_window
from rabble.engine.graphics.notice import ALARM, GOLD, ON_TOP, draw_notice
from rabble.engine.graphics.replay_viewer import SPEEDS
from rabble.engine.graphics.values import frame_size
from rabble.engine.saving.timeline import Timeline, has_time_panel
from rabble.engine.scenes.stack import BuildScene, Scene, by_name

Bot = Callable[[World], object]

WARM_UP_TICKS = 10
FIRST_WARM_UP_TICKS = 600  # where those had to compile, later ones will too


def describe(
    scenes: Sequence[BuildScene],
    title: str,
    size: tuple[int, int],
    bot: Bot | Mapping[str, Bot] | None,
    plugins: Iterable[Plugin | str],
) -> OwnGame:
    if isinstance(plugins, str) or not isinstance(plugins, Iterable):
        raise InvalidValueError(f"launch: expected a list as plugins, got {plugins!r:.60}.")
    builders = by_name(scenes)
    bots = dict(bot) if isinstance(bot, Mapping) else dict.fromkeys(builders if bot else (), bot)
    checked: dict[str, Bot] = {}
    for name, each in bots.items():
        if name not in builders:
            raise NotFoundError(
                f"There is a bot for {name!r:.60}, which is no scene's name. {suggest(str(name), builders)}"
            )
        if not callable(each):
            raise InvalidValueError(f"A bot is a function of the world, not {each!r:.60}.")
        checked[name] = each
    return OwnGame(builders, title, frame_size(size), checked, tuple(plugins))


def play_own(
    game: OwnGame, flags: GameFlags, plugins: Sequence[Plugin]
) -> tuple[dict[str, Any], RabbleError | None]:
    name = Path(sys.argv[0]).stem
    return play(name, lambda bot: _OwnRun(game, flags, plugins, bot), flags)


class _OwnRun(Game):
    app: Scenes

    def __init__(self, game: OwnGame, flags: GameFlags, plugins: Sequence[Plugin], bot: bool) -> None:
        self._game, self._flags, self._plugins, self._has_bot = game, flags, plugins, bot
        self._bots = game.bots if bot else {}
        super().__init__(game.title, game.size)

    def _build(self, opened: contextlib.ExitStack) -> Scenes:
        flags, builders = self._flags, self._game.scenes.values()
        if not self._has_bot:
            self._warm_up()
        start = flags.scene or next(iter(self._bots), None)
        plugins = [*self._game.plugins, *self._plugins, self.watch]
        scenes = Scenes(*builders, seed=flags.seed, start=start, plugins=plugins)
        opened.enter_context(scenes)
        scenes._before_tick.append(lambda scene: _let_play(self._bots, scene))
        if flags.save_replay:
            setup = {"scene": scenes.name, "seed": flags.seed, "plugins": list(flags.plugin or ())}
            line = f"python {shlex.quote(sys.argv[0])} --replay {shlex.quote(str(flags.save_replay))}"
            line = f"{line} {plugin_flags(flags.plugin or ())}".rstrip()
            opened.enter_context(recording_to_file(ScenesRecorder(scenes, flags.save_replay, setup), line))
        return scenes

    def _warm_up(self) -> None:
        """Compile the kernels of play before there is a window to freeze. It must leave no trace."""
        game, seed = self._game, self._flags.seed
        for name in list(game.bots)[:1] or game.scenes:
            # A scene may need arguments, or a save that is not there yet. If it is opened, it will say so.
            try:
                with (
                    rehearsing(),
                    contextlib.redirect_stdout(io.StringIO()),
                    Scenes(*game.scenes.values(), seed=seed, start=name, plugins=game.plugins) as trial,
                    noting_compiles() as has_compiled,
                ):
                    trial._before_tick.append(lambda scene: _let_play(game.bots, scene))
                    trial.step(WARM_UP_TICKS)
                    trial.step(FIRST_WARM_UP_TICKS if has_compiled() else 0)
            except Exception as error:
                if comes_from_interrupt(error):
                    raise

    def launched(self) -> None:
        # With a bot there was no warming up, so the first ticks may still compile.
        if not self._has_bot or self.ticks >= WARM_UP_TICKS:
            super().launched()

    def _note_time(self, app: App) -> None:
        super()._note_time(app)
        if self.ticks == WARM_UP_TICKS:
            self.launched()

    def count_units(self) -> int:
        return sum(len(scene.app.world.query()) for scene in self.app._stack)

    def is_over(self) -> bool:
        return self.app.has_quit or (bool(self._bots) and self.app.name not in self._bots)

    def report(self) -> dict[str, Any]:
        return _report(self.app)

    def result(self) -> dict[str, Any]:
        return super().result() if self._has_bot or self._flags.json else {}


def _let_play(bots: Mapping[str, Bot], scene: Scene) -> None:
    if bot := bots.get(scene.name):
        scene.app.activate()
        bot(scene.app.world)


def _report(scenes: Scenes) -> dict[str, Any]:
    return {"scenes": scenes.names, "arguments": scenes._top.arguments}


def replay_own(game: OwnGame, flags: GameFlags, plugins: Sequence[Plugin]) -> dict[str, Any]:
    """The result. A difference, or an exception in a tick, is told on standard error too."""
    assert flags.replay
    in_window = not (flags.verify or flags.headless or flags.screenshot or flags.record)
    with contextlib.ExitStack() as opened:
        launching = opened.enter_context(contextlib.ExitStack())
        launching.enter_context(compile_progress())
        with quoting_the_file():
            recorded = read_scenes(flags.replay)
        with quoting_the_file(f"Cannot play the replay {flags.replay}. "):
            check_plugins(recorded.plugins, flags.plugin or ())
            if recorded.start not in game.scenes:
                raise NotFoundError(f"It starts in the scene {recorded.start!r:.60}, which this game lacks.")
        if in_window:
            require_display()
            launching.close()
        added = [*game.plugins, *plugins]
        scenes = Scenes(*game.scenes.values(), seed=recorded.seed, start=recorded.start, plugins=added)
        opened.enter_context(scenes)
        with quoting_the_file():
            player = ScenesPlayer(scenes, recorded)
        error = None
        if in_window:
            _watch(game, player, flags)
        else:
            error = _run(game, player, flags)
        mismatch = player.mismatch
        if mismatch:
            say(printable(f"In the scene {player.mismatched_scene!r}: {mismatch}"))
        if error:
            tell_of(error)
        return {
            "ticks": scenes.ticks,
            "checksum": None if error else scenes.checksum(),  # half a tick is no state
            "mismatch": mismatch
            and {"scene": player.mismatched_scene, "tick": mismatch.tick, "parts": list(mismatch.parts)},
            "error": error and f"{type(error).__name__}: {error}",
            **_report(scenes),
        }


def _run(game: OwnGame, player: ScenesPlayer, flags: GameFlags) -> Exception | None:
    scenes, most = player.scenes, math.inf if flags.ticks is None else flags.ticks
    if flags.record:
        graphics.record(scenes, flags.record, int(min(most, player.recorded.ticks)), size=GIF_SIZE)
        announce(flags.record)
    while not scenes.has_quit and scenes.ticks < most:
        if error := try_step(scenes):
            return error
    if flags.screenshot:
        scenes.screenshot(flags.screenshot, game.size)
        announce(flags.screenshot)
    if flags.verify and flags.ticks is None and player.died_of:
        if error := try_step(scenes.app):
            return error
        player.note_survival()
    return None


def _watch(game: OwnGame, player: ScenesPlayer, flags: GameFlags) -> None:
    """Scene after scene, as they were played. It stays open at the end."""
    scenes, pace, wanted = player.scenes, Playback(), Playback()
    player.quit_at_end = False

    def note_pace(world: World, controls: Controls) -> None:
        """Before the game's own controls, which have no say in it. The inspector has."""
        wanted.paused, wanted.speed = pace.paused, pace.speed

    def read(world: World, controls: Controls) -> None:
        pace.paused = wanted.paused ^ (len(controls.pressed("space")) % 2 == 1)
        faster = len(controls.pressed("plus") + controls.pressed("equal")) - len(controls.pressed("minus"))
        pace.speed = min(max(wanted.speed * 2.0**faster, SPEEDS[0]), SPEEDS[-1])
        stop_at_end()

    def stop_at_end() -> None:
        timeline = Timeline.of(scenes.app)
        pace.paused |= player.at_end and not (timeline and timeline.is_behind)

    def draw(world: World, canvas: Canvas) -> None:
        if player.mismatch:
            draw_notice(canvas, str(player.mismatch), ALARM)
        elif player.at_end or ((pace.paused or pace.speed != 1) and not has_time_panel(scenes.app)):
            state = "ends here" if player.at_end else "is paused" if pace.paused else f"at {pace.speed:g}x"
            draw_notice(canvas, f"The replay {state}", GOLD)

    def add_viewer(scene: Scene) -> None:
        scene.app.require(graphics.graphics_plugin)
        scene.app.controls.insert(0, note_pace)
        scene.app.add_controls(read)
        scene.app.add_draw(draw, order=ON_TOP)
        scene.app.world._resources[Playback] = pace  # one for all scenes

    add_viewer(scenes._top)
    scenes._on_open.append(add_viewer)
    scenes._after_tick.append(stop_at_end)
    open_with_the_window(flags.inspect)
    scenes.run(title=f"{game.title}: replay", size=game.size, ticks=flags.ticks)
