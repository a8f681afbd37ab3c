"""A top-down game, put together from its own parts and the shared ones."""

import functools
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rabble.components import Difficulty, Faction, Health, PlayerBot, Steering, TopDownPlayer
from rabble.demos.topdown import menus
from rabble.demos.topdown.art.look import Look
from rabble.demos.topdown.art.themes import LEGEND
from rabble.demos.topdown.effects import effects_plugin
from rabble.demos.topdown.hud import add_hud, nearest_goal
from rabble.demos.topdown.match import DifficultyLevels, Match, check_difficulty, keep_score, seconds_played
from rabble.demos.topdown.rigs import add_figures
from rabble.demos.topdown.scenery import add_scenery
from rabble.demos.topdown.show import Show
from rabble.engine import (
    App,
    GameMap,
    InvalidValueError,
    Phase,
    Plugin,
    PushScene,
    Vec2,
    World,
    load_map,
    scenes_plugin,
)
from rabble.systems import default_plugins
from rabble.systems.camera import camera_plugin
from rabble.systems.reactions import bodies_plugin, reactions_plugin
from rabble.systems.rules import add_rules, add_vocabulary
from rabble.systems.senses import senses_plugin
from rabble.systems.timers import timers_plugin
from rabble.systems.topdown import place_from_map, topdown_plugin

Rules = str | os.PathLike[str] | None

_SHARED: tuple[Plugin, ...] = (
    senses_plugin,
    camera_plugin,
    timers_plugin,
    topdown_plugin,
    reactions_plugin,
    bodies_plugin,
    effects_plugin,
)
_LAST_LOOK = 1.5  # seconds from the outcome to its screen
_WARM_UP_TICKS = 30


@dataclass(frozen=True, kw_only=True)
class TopDownGame:
    """What a game has of its own. Its methods are what the command line asks of a demo."""

    title: str
    story: str
    folder: Path
    theme: str
    cast: Sequence[str]
    objects: Mapping[str, str]
    markers: Collection[str] = ()  # objects that are no archetypes, for `begin` to read
    legend: Mapping[str, tuple[str, float]] = field(default_factory=dict)
    map_file: str = "level.map"
    plugins: Sequence[Plugin] = ()
    begin: Callable[[World, GameMap], object] = lambda world, level: None
    objective: Callable[[World], str] = lambda world: ""
    status: Callable[[World], str] = lambda world: ""  # lines for the top right corner
    pointer: Callable[[World], Vec2 | None] = nearest_goal
    figures: Callable[[World], Mapping[str, Any]] = lambda world: {}
    won_text: str = "You made it"
    lost_text: str = "You died"

    @functools.cached_property
    def level(self) -> GameMap:
        shared = {letter: meaning for letter, meaning in LEGEND.items() if letter not in self.objects}
        return load_map(self.folder / self.map_file, legend={**shared, **self.legend}, objects=self.objects)

    @functools.cached_property
    def look(self) -> Look:
        return Look(self.theme, ("player", *self.cast), self.level.grid)

    def build(
        self,
        *,
        seed: int = 0,
        bot: bool = True,
        difficulty: str = "normal",
        skill: float = 0.8,
        rules: Rules = None,
        plugins: Sequence[Plugin] = (),
        tick_rate: int = 30,
    ) -> App:
        """The scene of play, at its start. `plugins` come after the game's own, and before its rules."""
        check_difficulty(difficulty)
        if not 0 <= skill <= 1:
            raise InvalidValueError(f"The bot's skill is from 0 to 1, not {skill!r}.")
        app = App(self.level.grid, seed=seed, tick_rate=tick_rate)
        try:
            self._fill(app, bot, difficulty, skill, rules, plugins)
        except BaseException:
            app.close()
            raise
        return app

    def _fill(
        self, app: App, bot: bool, difficulty: str, skill: float, rules: Rules, plugins: Sequence[Plugin]
    ) -> None:
        world = app.world
        app.add_resource(Match(difficulty))
        app.add_resource(Difficulty())
        app.add_resource(Show(is_seen=not bot), transient=True)
        app.on_load(lambda world: check_difficulty(world.resource(Match).difficulty))
        app.add_plugins(*default_plugins())
        for plugin in _SHARED:
            app.require(plugin)
        add_figures(app, self.look.cast)
        add_scenery(app, self.look)
        add_hud(app, self.objective, self.status, self.pointer)
        menus.add_pause_key(app)
        for plugin in (*self.plugins, *plugins):
            app.require(plugin)
        app.add_system(keep_score, phase=Phase.CLEANUP, after="deaths")
        app.add_system(self._call_last_screen, phase=Phase.CLEANUP, after=keep_score)
        app.require(scenes_plugin)
        add_vocabulary(app, tuning=[DifficultyLevels], expects={"player": [TopDownPlayer]})
        add_rules(app, rules or self.folder / "rules.yaml")
        world.resource(Difficulty).level = getattr(world.resource(DifficultyLevels), difficulty)
        place_from_map(world, self.level, skip=self.markers)
        self.begin(world, self.level)
        if bot:
            world.add(world.query(TopDownPlayer), PlayerBot(skill))

    def _call_last_screen(self, world: World, dt: float) -> None:
        match = world.resource(Match)
        if match.outcome and world.tick == match.ended_tick + world.ticks(_LAST_LOOK):
            world.send(PushScene(match.outcome, result=self.report(world)))

    def scenes(self, *, difficulty: str = "normal", rules: Rules = None) -> list[Callable[..., App]]:
        """For `Scenes`: title, play, pause, won and lost."""
        check_difficulty(chosen := difficulty)

        def title(seed: int, difficulty: str = chosen) -> App:
            return menus.title(self.title, self.story, self.look, difficulty)

        def play(seed: int, difficulty: str = chosen) -> App:
            return self.build(seed=seed, bot=False, difficulty=difficulty, rules=rules)

        def pause(seed: int, difficulty: str = chosen) -> App:
            return menus.pause(self.look, difficulty)

        def won(seed: int, result: dict[str, Any]) -> App:
            return menus.last_screen(self.won_text, self.look, result)

        def lost(seed: int, result: dict[str, Any]) -> App:
            return menus.last_screen(self.lost_text, self.look, result)

        return [title, play, pause, won, lost]

    def play_out(self, app: App, seconds: float = 600) -> dict[str, Any]:
        """Step until the game is over, or has lasted so long. Returns its report."""
        world, end = app.world, app.world.ticks(seconds)
        while world.tick < end and not self.is_over(world):
            app.step()
        return self.report(world)

    def warm_up(self) -> None:
        """Play for a moment, which loads the kernels that every tick needs."""
        with self.build() as app:
            app.step(_WARM_UP_TICKS)

    def watch_only(self, world: World) -> None:
        world.resource(Show).is_replay = True

    def count_units(self, world: World) -> int:
        return int((world.query(Steering, Faction, Health)[Health.current] > 0).sum())

    def is_over(self, world: World) -> bool:
        return bool(world.resource(Match).outcome)

    def report(self, world: World) -> dict[str, Any]:
        match = world.resource(Match)
        return {
            "outcome": match.outcome or None,
            "difficulty": match.difficulty,
            "seconds": round(seconds_played(world), 1),
            "kills": match.kills,
            "deaths": match.deaths,
            "shots": match.shots,
            "damage_taken": round(match.damage_taken),
            **self.figures(world),
        }
