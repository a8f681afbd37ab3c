"""Controllers as the effects, conditions and nodes of brains."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from rabble.components import Controller, Status
from rabble.engine import Batch, InvalidValueError, World
from rabble.systems.callbacks import Effect, Mask, Question
from rabble.systems.controllers import sets
from rabble.systems.controllers.kinds import check_controller, check_kind, find_kind, name_of_kind
from rabble.systems.controllers.plugin import controllers_plugin
from rabble.systems.decision import Action, Node

F = TypeVar("F", bound=Callable[..., Any])


def _entry(function: F, name: str, kinds: Sequence[type[Controller] | str] = ()) -> F:
    function.__name__ = function.__qualname__ = " ".join([name, *map(name_of_kind, kinds)])
    vars(function)["plugins"] = (controllers_plugin,)
    return function


def _controllers(caller: str, given: Controller | Sequence[Controller]) -> list[Controller]:
    listed: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    for each in listed:
        check_controller(caller, each)
    kinds = [type(each) for each in listed]
    if twice := [kind for kind in kinds if kinds.count(kind) > 1]:
        raise InvalidValueError(
            f"{caller}: a unit has one controller of a kind, but got two of {twice[0].__name__}"
        )
    return [copy.copy(each) for each in listed]


def attach_controllers(
    controllers: Controller | Sequence[Controller], holder: type[Controller] | str = ""
) -> Effect:
    """Attach controllers, in place of any of the same kinds; they go when `holder` does."""
    copies = _controllers("attach_controllers", controllers)
    check_kind("attach_controllers", holder)

    def attach(world: World, units: Batch) -> None:
        sets.attach(world, units, *copies, holder=holder)

    return _entry(attach, "attach", [type(each) for each in copies])


def detach_controllers(kinds: type[Controller] | str | Sequence[type[Controller] | str] = ()) -> Effect:
    """Detach these kinds of controller and those that they hold, or all if none is named."""
    listed: list[Any] = list(kinds) if isinstance(kinds, list | tuple) else [kinds]
    for kind in listed:
        check_kind("detach_controllers", kind)

    def detach(world: World, units: Batch) -> None:
        sets.detach(world, units, *listed)

    return _entry(detach, "detach", listed)


def push_controllers(controllers: Controller | Sequence[Controller] = ()) -> Effect:
    """Set the unit's controllers aside, with their progress, and attach these in their place."""
    copies = _controllers("push_controllers", controllers)

    def push(world: World, units: Batch) -> None:
        for each in copies:
            find_kind(world, "push_controllers", type(each))
        sets.push(world, units)
        sets.attach(world, units, *copies)

    return _entry(push, "push", [type(each) for each in copies])


def pop_controllers() -> Effect:
    """Go back to the controllers that were last pushed."""

    def pop(world: World, units: Batch) -> None:
        sets.pop(world, units)

    return _entry(pop, "pop")


def controller_running(kind: type[Controller] | str) -> Question:
    """Whether the unit has a controller of this kind, which is not pushed and not yet done."""
    check_kind("controller_running", kind)

    def running(world: World, units: Batch) -> Mask:
        return world.present(find_kind(world, "controller_running", kind)).take(units.rows)

    return _entry(running, "running", [kind])


def run_controller(controller: Controller) -> Node:
    """Attach a controller, and succeed once it is gone; if halted before that, detach it."""
    check_controller("run_controller", controller)
    kind = type(controller)
    running = controller_running(kind)

    def run(world: World, units: Batch) -> Any:
        return np.where(running(world, units), Status.RUNNING, Status.SUCCESS)

    return Action(
        _entry(run, "run", [kind]),
        start=attach_controllers(controller),
        halt=detach_controllers(kind),
        name=name_of_kind(kind),
    )
