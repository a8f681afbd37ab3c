"""The ready-made tasks. Importing this registers them with Gymnasium."""

from typing import Any

from rabble.demos.race.environment import race
from rabble.demos.squads.environment import squad_battle
from rabble.lab.environments import GymEnv

__all__ = ["race", "squad_battle"]


def _race(render_mode: str | None = None, **settings: Any) -> GymEnv:
    return GymEnv(race(**settings), render_mode)


def _squad_battle(render_mode: str | None = None, versus_ai: bool = True, **settings: Any) -> GymEnv:
    return GymEnv(squad_battle(versus_ai=versus_ai, **settings), render_mode)


def _register() -> None:
    import gymnasium  # by now `rabble.lab.environments` has said how to install it, if it is missing

    for name, make in (("Race", _race), ("SquadBattle", _squad_battle)):
        vars(make)["metadata"] = GymEnv.metadata  # by which Gymnasium offers its own ways to render too
        gymnasium.register(f"rabble/{name}-v0", f"{__name__}:{make.__name__}")


_register()
