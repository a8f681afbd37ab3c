"""What a game's agents see, do and earn."""

import dataclasses
import functools
import inspect
import numbers
from collections.abc import Callable, Mapping
from typing import Any

from gymnasium.spaces import Space
from numpy.typing import ArrayLike

from rabble.engine import App, Batch, InvalidValueError, World
from rabble.engine.graphics.values import frame_size
from rabble.engine.signatures import check_callable
from rabble.lab.environments.layouts import Layout, layout_of

_ARGUMENTS = {
    "observe": ("world", "agents"),
    "act": ("world", "agents", "actions"),
    "reward": ("world", "agents"),
    "score": ("world", "agents"),
    "is_done": ("world", "agents"),
    "is_over": ("world",),
    "report": ("world",),
}


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Task:
    """A game as a problem to learn. Its functions get all agents as one batch, and give a row for each."""

    build: Callable[..., App]
    agents: type | Callable[[World], Batch]
    observation_space: Space[Any]
    observe: Callable[[World, Batch], Any]
    action_space: Space[Any]
    act: Callable[[World, Batch, Any], object]
    reward: Callable[[World, Batch], ArrayLike] | None = None
    score: Callable[[World, Batch], ArrayLike] | None = None
    is_done: Callable[[World, Batch], ArrayLike] | None = None
    is_over: Callable[[World], object] | None = None
    report: Callable[[World], Mapping[str, Any]] | None = None
    max_agents: int | Mapping[str, int] = 1
    max_steps: int | None = None
    ticks_per_step: int = 1
    setup: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    frame_size: tuple[int, int] = (640, 360)
    name: str = "rabble"

    def __post_init__(self) -> None:
        if not callable(self.build):
            raise TypeError(
                f"Task: build is a function of (seed) that returns an App, got {self.build!r:.60}"
            )
        if not isinstance(self.agents, type):
            check_callable(self.agents, "task's agents, if not a component's class,", "world")
        for field, arguments in _ARGUMENTS.items():
            if (function := getattr(self, field)) is not None or field in ("observe", "act"):
                check_callable(function, f"task's {field}", *arguments)
        if self.reward is None and self.score is None:
            raise InvalidValueError("Task: give a reward or a score, or there is nothing to learn.")
        _check_count("ticks_per_step", self.ticks_per_step)
        if self.max_steps is not None:
            _check_count("max_steps", self.max_steps)
        if isinstance(self.max_agents, Mapping) and self.max_agents:
            for faction, most in self.max_agents.items():
                _check_count(f"max_agents[{faction!r}]", most)
        else:
            _check_count("max_agents", self.max_agents)
        if not isinstance(self.setup, Mapping) or "seed" in self.setup:
            raise InvalidValueError(
                f"Task: setup is a dict of the arguments of build, without seed. Got {self.setup!r:.60}"
            )
        self._check_build()
        frame_size(self.frame_size)
        _ = self._observations, self._actions

    @functools.cached_property
    def _observations(self) -> Layout:
        return layout_of(self.observation_space, "observation")

    @functools.cached_property
    def _actions(self) -> Layout:
        return layout_of(self.action_space, "action")

    @functools.cached_property
    def _names(self) -> list[str]:
        teams = self.max_agents if isinstance(self.max_agents, Mapping) else {"agent": self.max_agents}
        return [f"{team}_{number}" for team, most in teams.items() for number in range(most)]

    def _check_build(self) -> None:
        try:
            inspect.signature(self.build).bind(seed=0, **self.setup)
        except TypeError as error:
            call = ", ".join(f"{name}=..." for name in ("seed", *self.setup))
            raise TypeError(f"Task: build is called as build({call}), which fails: {error}") from None
        except ValueError:  # it is written in C, with no signature
            pass

    def _report(self, world: World) -> dict[str, Any]:
        report = {} if self.report is None else self.report(world)
        if not isinstance(report, Mapping):
            raise TypeError(f"Task: report must return a dict, got {report!r:.60}")
        return dict(report)

    def _build(self, seed: int) -> App:
        app = self.build(seed=seed, **self.setup)
        if not isinstance(app, App):
            raise TypeError(f"Task: build must return an App, got {app!r:.60}")
        return app

    def _find_agents(self, world: World) -> Batch:
        found = world.query(self.agents) if isinstance(self.agents, type) else self.agents(world)
        if not isinstance(found, Batch):
            raise TypeError(f"Task: agents must return a batch, as world.query does. Got {found!r:.60}")
        return found


def _check_count(field: str, value: object) -> None:
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or int(value) < 1:
        raise InvalidValueError(f"Task: expected {field} to be a whole number, 1 or more. Got {value!r:.60}")
