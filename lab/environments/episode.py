"""One game of a task, stepped with arrays. Both kinds of environment are thin covers over this."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import App, Batch, InvalidValueError, RabbleError, World
from rabble.engine.files import FilePath
from rabble.lab.environments.layouts import NameOf
from rabble.lab.environments.roster import Ints, Mask, Roster, among, same
from rabble.lab.environments.task import Task

Floats = NDArray[np.float64]


class Step(NamedTuple):
    """A row for each agent that acted or has just been born, in the order of their entities' `ids`."""

    ids: Ints
    observations: Any
    rewards: Floats
    terminated: Mask
    truncated: Mask


class Episode:
    """`agents` are those that act next, and none once it has ended. `observations` has a row for each."""

    def __init__(self, task: Task, seed: int = 0, *, replay: FilePath | None = None) -> None:
        if not isinstance(task, Task):
            raise TypeError(f"Expected a Task, got {task!r:.60}")
        self.task, self.steps = task, 0
        self.app: App = task._build(seed)
        self._roster, self._stopped = Roster(task.max_agents), ""
        self._recorder = None
        try:
            world = self.app.world
            self.agents: Batch = task._find_agents(world)
            if not self.agents:
                raise InvalidValueError(
                    "The game starts with no agents. If a tick spawns them, step the app in build."
                )
            self._roster.enrol(world, self.agents)
            self.observations: Any = self._observe(self.agents)
            self._scores = self._score(self.agents)
            if replay is not None:
                self._recorder = self.app.record_replay(replay, setup={"seed": int(seed), **task.setup})
        except BaseException:
            self.app.close()
            raise

    def step(self, actions: Any) -> Step:
        """`actions` has a row for each of `agents`. If they are refused, the episode is as it was."""
        self._check_running()
        actions = self.task._actions.check(actions, len(self.agents), self._name_of(self.agents))
        self._stopped = "An exception has cut a step of this episode short"
        self.app.activate()
        self.task.act(self.app.world, self.agents, actions)
        step = self._conclude(*self._run_ticks())
        self._stopped = "" if self.agents else "The episode has ended"
        if self._stopped and self._recorder is not None:
            self._recorder.close()
        return step

    def _check_running(self) -> None:
        if self._stopped:
            raise RabbleError(f"{self._stopped}. Reset the environment, or start another Episode.")

    def _run_ticks(self) -> tuple[Batch, Batch, Floats, bool]:
        """All agents that there now are, those that acted and go on, the rewards, and whether it is over."""
        task, world, acted = self.task, self.app.world, self.agents
        going, rewards, over = acted, np.zeros(len(acted)), False
        for _ in range(task.ticks_per_step):
            self.app.step()
            if task.reward is not None:
                earned = self._numbers("reward", task.reward, going)
                if going is acted:
                    rewards += earned
                else:
                    rewards[acted.ids.searchsorted(going.ids)] += earned
            there = task._find_agents(world)
            if not same(going, there):
                going = going.where(among(going.ids, there.ids))
            if task.is_done is not None and going:
                going = going.where(~self._done(task.is_done, going))
            over = task.is_over is not None and self._is_over(task.is_over)
            if over or not going:
                break
        return there, going, rewards, over

    def _conclude(self, there: Batch, going: Batch, rewards: Floats, over: bool) -> Step:
        task, acted = self.task, self.agents
        self.steps += 1
        late = task.max_steps is not None and self.steps >= task.max_steps
        if going is acted and not (over or late) and same(acted, there):  # the usual case
            self.agents, self.observations = there, self._observe(there)
            if task.score is not None:
                before, self._scores = self._scores, self._score(there)
                rewards += self._scores - before
            count = len(rewards)
            return Step(there.ids, self.observations, rewards, np.zeros(count, bool), np.zeros(count, bool))

        ids, seen, before = acted.ids, among(there.ids, acted.ids), self._scores
        born = ~among(there.ids, self._roster.ids)
        lives = among(ids, going.ids)
        if not (over or late) and born.any():
            self._roster.enrol(self.app.world, there.where(born))
            ids, seen = np.union1d(ids, there.ids[born]), seen | born
            old = ids.searchsorted(acted.ids)
            rewards, lives = _widened(rewards, old, len(ids), 0), _widened(lives, old, len(ids), True)
            before = _widened(before, old, len(ids), math.nan)
        shown = there.where(seen)
        places, layout = ids.searchsorted(shown.ids), task._observations
        observations = self._observe(shown) if shown else layout.take(self.observations, places)
        scores = self._score(shown)
        if task.score is not None:
            rewards[places] += np.nan_to_num(scores - before[places])
        terminated = ~lives | over
        truncated = ~terminated & late
        acts = ~(terminated | truncated)[places]
        self.agents, self._scores = shown.where(acts), scores[acts]
        self.observations = observations
        if self.agents is not shown:
            self.observations = layout.take(observations, acts.nonzero()[0])
        if len(shown) < len(ids):
            observations = layout.spread(observations, places, len(ids))
        return Step(ids, observations, rewards, terminated, truncated)

    def _name_of(self, agents: Batch) -> NameOf:
        return lambda row: self.task._names[self._roster.numbers(agents.ids)[row]]

    def _observe(self, agents: Batch) -> Any:
        seen = self.task.observe(self.app.world, agents)
        try:
            return self.task._observations.check(seen, len(agents), self._name_of(agents))
        except InvalidValueError as error:
            raise InvalidValueError(f"The task's observe, at tick {self.app.world.tick}: {error}") from None

    def _score(self, agents: Batch) -> Floats:
        scores = np.zeros(len(agents))
        if self.task.score is not None and agents:
            scores += self._numbers("score", self.task.score, agents)
        return scores

    def _numbers(self, role: str, function: Callable[[World, Batch], ArrayLike], agents: Batch) -> Floats:
        given = function(self.app.world, agents)
        values = np.asarray(given)
        if values.dtype.kind not in "fiub" or values.shape not in ((len(agents),), ()):
            raise self._refusal(role, f"one number, or one for each of {len(agents)} agents", given)
        if (row := np.isfinite(values).tobytes().find(0)) >= 0:
            raise self._refusal(role, f"a finite number for {self._name_of(agents)(row)}", values.item(row))
        return values

    def _done(self, is_done: Callable[[World, Batch], ArrayLike], agents: Batch) -> Mask:
        given = is_done(self.app.world, agents)
        done = np.asarray(given)
        if done.dtype.kind != "b" or done.shape != (len(agents),):
            raise self._refusal("is_done", f"a bool for each of {len(agents)} agents", given)
        return done

    def _is_over(self, is_over: Callable[[World], object]) -> bool:
        given = is_over(self.app.world)
        if isinstance(given, np.ndarray) and given.size != 1:
            raise self._refusal("is_over", "one bool. For one for each agent, use is_done", given)
        return bool(given)

    def _refusal(self, role: str, wanted: str, given: object) -> InvalidValueError:
        got = f"{given.dtype} of shape {given.shape}" if isinstance(given, np.ndarray) else f"{given!r:.60}"
        return InvalidValueError(
            f"The task's {role}, at tick {self.app.world.tick}: Expected {wanted}. Got {got}"
        )

    def report(self) -> dict[str, Any]:
        """What the task's `report` says of the game as it stands."""
        self.app.activate()
        return self.task._report(self.app.world)

    def render(self) -> NDArray[np.uint8]:
        """The game as it stands, as an array `[y, x, RGB]`."""
        return np.array(self.app.screenshot(size=self.task.frame_size).convert("RGB"))

    def close(self) -> None:
        """Close the app, and write the replay if there is one."""
        self._stopped = "The episode is closed"
        self.app.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _widened(values: NDArray[Any], places: Ints, count: int, filler: float) -> NDArray[Any]:
    wide = np.full(count, filler, values.dtype)
    wide[places] = values
    return wide
