"""The game, from its parts."""

from pathlib import Path
from typing import Any

from rabble.components import Difficulty, GoalZone
from rabble.demos.topdown import TopDownGame
from rabble.demos.zombies.difficulty import difficulty_plugin
from rabble.demos.zombies.drops import DropsClip, drops_plugin
from rabble.demos.zombies.overlay import overlay_plugin, status
from rabble.demos.zombies.route import Landmark, next_step, safe_room
from rabble.demos.zombies.waypoints import NeedsWaypoints, Waypoint, waypoints_plugin
from rabble.engine import App, GameMap, World
from rabble.systems.director import Pacing, PacingDirector, PacingState
from rabble.systems.rules import add_vocabulary
from rabble.systems.tokens import tokens_plugin
from rabble.systems.topdown import guide_bot

_LANDMARKS = ("street", "market", "yard", "warehouse", "park", "churchyard", "hospital", "checkpoint")
_OBJECTS = {
    "@": "player",
    "X": "safe room",
    "d": "door",
    "D": "shut door",
    "h": "medkit",
    "a": "rounds",
    "w": "waypoint",
    "z": "classic",
    "y": "agile",
    "m": "marine",
    **{str(number): name for number, name in enumerate(_LANDMARKS, 1)},
}


def zombies_plugin(app: App) -> None:
    app.add_plugins(tokens_plugin, PacingDirector, difficulty_plugin, waypoints_plugin, drops_plugin)
    expected: dict[str, list[type]] = {name: [] for name in (*_OBJECTS.values(), "clip")}
    expected["safe room"] = [GoalZone]
    add_vocabulary(app, components=[Waypoint, NeedsWaypoints, Landmark, DropsClip], expects=expected)


def _begin(world: World, level: GameMap) -> None:
    world.resource(Pacing).goal = goal = safe_room(world)
    guide_bot(world, [goal])


def _figures(world: World) -> dict[str, Any]:
    return {"mobs": world.resource(PacingState).mobs, "level": round(world.resource(Difficulty).level, 2)}


GAME: TopDownGame = TopDownGame(
    title="Dead Streets",
    story="The safe room is on the far side of town. The better you do, the more of them will come. "
    "They can't open doors.",
    folder=Path(__file__).parent,
    theme="streets",
    cast=("classic", "agile", "marine"),
    objects=_OBJECTS,
    legend={"d": ("walkway", 1.0), "D": ("walkway", 1.0)},
    plugins=(zombies_plugin, overlay_plugin),
    begin=_begin,
    objective=lambda world: next_step(world, GAME.level.grid)[0],
    pointer=lambda world: next_step(world, GAME.level.grid)[1],
    status=status,
    figures=_figures,
    won_text="You are safe",
)
