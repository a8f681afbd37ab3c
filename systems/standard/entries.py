"""How the library's functions get their names and needs, and how its actions are put together."""

from collections.abc import Callable, Iterable
from dataclasses import MISSING
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from rabble.components import Awareness, Hearing, Home, Sight, Status, Think
from rabble.components.standard import Patrolling, Turning
from rabble.engine import Batch, Column, Plugin, World
from rabble.systems.callbacks import Effect, Question
from rabble.systems.decision import Action, Condition, Node, Selector, Sequence
from rabble.systems.perception import perception_plugin
from rabble.systems.senses import senses_plugin
from rabble.systems.standard.details import Detail
from rabble.systems.standard.plugin import standard_plugin
from rabble.systems.witness import WITNESSES, add_detail

F = TypeVar("F", bound=Callable[..., Any])
Answers: TypeAlias = NDArray[np.uint8]
Run: TypeAlias = Callable[[World, Batch], Answers]

FAILURE, SUCCESS, RUNNING = map(np.uint8, Status)

_PLUGINS: dict[type, Plugin] = {
    Sight: perception_plugin,
    Awareness: senses_plugin,
    Hearing: senses_plugin,
    Home: standard_plugin,
    Patrolling: standard_plugin,
    Turning: standard_plugin,
}


def entry(
    name: str, function: F, *needs: type, plugins: Iterable[Plugin] = (), detail: Detail | None = None
) -> F:
    """Mark a function that has just been made. A need that a plugin fills in brings that plugin."""
    marked: Any = function
    marked.detail = detail
    marked.__name__, marked.needs = name, tuple(dict.fromkeys(needs))
    marked.plugins = tuple(dict.fromkeys([*plugins, *(_PLUGINS[kind] for kind in needs if kind in _PLUGINS)]))
    return function


def owners(*values: object) -> list[type]:
    """The components of those values that are columns, if a brain can make them from defaults."""
    kinds = [each.owner for each in values if isinstance(each, Column)]
    return [kind for kind in kinds if all(field.default is not MISSING for field in kind._fields)]


def lasting(
    name: str,
    run: Run,
    start: Effect,
    end: Effect,
    needs: Iterable[type],
    *,
    can: Question | None = None,
    done: Question | None = None,
    trouble: Detail | None = None,
) -> Node:
    """An action whose `end` is called however it ends.

    `done` and `can` let it succeed or fail without starting. Otherwise, under a reactive node, each try would
    halt the action that is under way. `trouble` tells a trace why it failed.
    """

    def step(world: World, units: Batch) -> Answers:
        answers = run(world, units)
        if np.count_nonzero(over := answers != RUNNING):
            if WITNESSES and trouble:
                add_detail(units.where(answers == FAILURE), lambda unit, _: trouble(unit))
            end(world, units.where(over))
        return answers

    node: Node = Action(entry(name, step, *needs), start=start, halt=end, name=name)
    if can:
        node = Sequence(Condition(can, name=f"can_{name}"), node)
    return Selector(Condition(done, name=f"{name}_is_done"), node) if done else node


def ticks_between_thinks(world: World, units: Batch) -> NDArray[np.float64]:
    return np.maximum(np.floor(world.array(Think.interval).take(units.rows) / np.float64(world.dt) + 0.5), 1)
