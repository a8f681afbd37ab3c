"""The squad battle as a task."""

from typing import Any

import numpy as np

from rabble.demos.squads.game import build, check_settings
from rabble.demos.squads.senses import SIZE, observe
from rabble.demos.squads.state import ORDERS, TEAMS, Battle, Doubles, Fighter, Ints, Learner, Orders
from rabble.engine import Batch, World
from rabble.lab.environments import Task


def squad_battle(
    size: int = 8, *, archers: float = 0.25, versus_ai: bool = False, max_steps: int | None = 1000
) -> Task:
    """`size` units a side. All are agents, or with `versus_ai` only blue's."""
    from gymnasium.spaces import Box, Discrete

    check_settings(size, archers)
    return Task(
        name="squad_battle_v0",
        build=build,
        setup={"size": int(size), "archers": float(archers), "versus_ai": bool(versus_ai)},
        agents=Learner,
        max_agents=dict.fromkeys(TEAMS[:1] if versus_ai else TEAMS, size),
        observation_space=Box(-1, 1, (SIZE,), np.float32),
        observe=observe,
        action_space=Discrete(ORDERS),
        act=act,
        reward=reward,
        is_over=is_over,
        report=report,
        max_steps=max_steps,
    )


def act(world: World, agents: Batch, actions: Ints) -> None:
    world.send(Orders(actions))


def reward(world: World, agents: Batch) -> Doubles:
    battle = world.resource(Battle)
    return battle.earned.take(agents.ids - battle.ids.item(0))


def is_over(world: World) -> bool:
    return bool(world.resource(Battle).winner)


def report(world: World) -> dict[str, Any]:
    reds = world.query(Fighter)[Fighter.red]
    survivors = dict(zip(TEAMS, (int((~reds).sum()), int(reds.sum())), strict=True))
    return {"winner": world.resource(Battle).winner or None, "survivors": survivors}
