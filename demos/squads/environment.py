"""The squad battle as a task."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.demos.squads.game import build, check_settings
from rabble.demos.squads.senses import NEAREST, SIZE, Shown, look
from rabble.demos.squads.state import HEADINGS, TEAMS, Battle, Fighter, Learner, Orders
from rabble.engine import Batch, World
from rabble.lab.environments import Task

# By action: the heading, whether it is an attack, and on which of the enemies in sight.
_WAYS = np.append(np.arange(len(HEADINGS)), np.zeros(NEAREST, np.int64))
_ATTACKS = np.arange(len(_WAYS)) >= len(HEADINGS)
_SLOTS = np.maximum(np.arange(len(_WAYS)) - len(HEADINGS), 0)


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
        action_space=Discrete(len(HEADINGS) + NEAREST),
        act=act,
        reward=reward,
        is_over=is_over,
        report=report,
        max_steps=max_steps,
    )


def observe(world: World, agents: Batch) -> NDArray[np.float32]:
    shown = world.resource(Shown)
    seen, shown.enemies = look(world, agents)
    shown.to = agents.ids
    return seen


def act(world: World, agents: Batch, actions: NDArray[np.int64]) -> None:
    """An order to attack is about the enemy that the agent was shown in that place."""
    shown = world.resource(Shown)
    rows = np.arange(len(agents)) if shown.to is agents.ids else shown.to.searchsorted(agents.ids)
    targets = shown.enemies[rows, _SLOTS.take(actions)] * _ATTACKS.take(actions)
    world.send(Orders(agents.ids, _WAYS.take(actions), targets))


def reward(world: World, agents: Batch) -> NDArray[np.float64]:
    battle = world.resource(Battle)
    return battle.earned.take(agents.ids - battle.first)


def is_over(world: World) -> bool:
    return bool(world.resource(Battle).winner)


def report(world: World) -> dict[str, Any]:
    reds = world.query(Fighter)[Fighter.red]
    survivors = dict(zip(TEAMS, (int((~reds).sum()), int(reds.sum())), strict=True))
    return {"winner": world.resource(Battle).winner or None, "survivors": survivors}
