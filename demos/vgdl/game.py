"""Sets the demo up, and reports on it."""

from dataclasses import replace
from typing import Any

from rabble.demos.vgdl.menu import Lobby, add_menu
from rabble.demos.vgdl.shelf import GAMES, Pick, find, levels, modes
from rabble.engine import App, World
from rabble.lab.planning import Budget, play
from rabble.lab.vgdl.viewing import playthrough_of, state_of, vgdl_app

BUDGET = Budget(steps=2000)  # in steps, so that a seed gives the same game on any machine


def build(
    *, seed: int = 0, bot: bool = True, game: str = "", level: int = 0, mode: str = "one", agent: str = "mcts"
) -> App:
    """With `bot`, agents take every seat. Without, it opens on the menu, unless something was chosen."""
    name = game or next((name for name in GAMES if mode in modes(name)), GAMES[0])
    pick = Pick(name, level, mode, agent)
    if bot:
        pick = replace(pick, mode="watch")
    app = vgdl_app(pick.game, seed, agents=pick.agents, budget=BUDGET)
    add_menu(app, pick, is_open=not (bot or game or level or mode != "one"))
    return app


def warm_up() -> None:
    """Think for a move, so that no kernel is compiled in mid-game."""
    play(levels(GAMES[0])[0].start(), "mcts", budget=Budget(steps=100), ticks=1)


def watch_only(world: World) -> None:
    world.resource(Lobby).watch(world)


def count_units(world: World) -> int:
    """The sprites in the game's state."""
    return state_of(world).sprite_count


def is_over(world: World) -> bool:
    """Whether the game has been won or lost."""
    return state_of(world).is_over


def report(world: World) -> dict[str, Any]:
    """`won` and `score` are the first player's. `won` is None until the game is over."""
    played, state = playthrough_of(world), state_of(world)
    name, level = find(played.game) or (None, None)
    return {
        "game": name,
        "level": None if level is None else str(level),
        "played_by": list(played.played_by),
        "won": state.outcomes[0] > 0 if state.is_over else None,
        "score": state.scores[0],
        "outcomes": list(state.outcomes),
        "game_ticks": state.tick,
    }
