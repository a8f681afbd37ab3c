"""The ready-made tasks. Importing this registers them with Gymnasium."""

from typing import Any

from rabble.demos.squads.environment import squad_battle
from rabble.lab.environments import GymEnv

__all__ = ["squad_battle"]


def _squad_battle(render_mode: str | None = None, **settings: Any) -> GymEnv:
    return GymEnv(squad_battle(**{"versus_ai": True, **settings}), render_mode)


def _register() -> None:
    import gymnasium

    gymnasium.register("rabble/SquadBattle-v0", f"{__name__}:_squad_battle")


_register()
