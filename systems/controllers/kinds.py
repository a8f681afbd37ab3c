"""The kinds of controller that an app knows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rabble.components import Controller
from rabble.engine import Batch, NotFoundError, World
from rabble.engine.component import stored_name
from rabble.engine.errors import suggest
from rabble.systems.callbacks import Effect


@dataclass(frozen=True)
class Rule:
    run: Callable[[World, Batch], Any]
    start: Effect | None = None


class Kinds:
    """A transient resource: the function of each kind, in the order that they run."""

    def __init__(self) -> None:
        self.rules: dict[type[Controller], Rule] = {}

    def by_name(self) -> dict[str, type[Controller]]:
        return {stored_name(kind): kind for kind in self.rules}


def kinds_of(world: World, caller: str) -> Kinds:
    try:
        return world.resource(Kinds)
    except NotFoundError:
        raise NotFoundError(f"{caller}: controllers need app.require(controllers_plugin).") from None


def check_kind(caller: str, kind: object) -> None:
    if isinstance(kind, Controller):
        raise TypeError(f"{caller}: expected a class, got an instance. Write {type(kind).__name__}.")
    if not isinstance(kind, str) and not (isinstance(kind, type) and issubclass(kind, Controller)):
        raise TypeError(f"{caller}: expected a subclass of Controller, or its name, got {kind!r:.60}")


def check_controller(caller: str, controller: object) -> None:
    if isinstance(controller, type) and issubclass(controller, Controller):
        raise TypeError(f"{caller}: expected a controller, got its class. Write {controller.__name__}().")
    if not isinstance(controller, Controller):
        raise TypeError(f"{caller}: expected a controller, such as Turn(1.5), got {controller!r:.60}")


def name_of_kind(kind: type[Controller] | str) -> str:
    return kind if isinstance(kind, str) else stored_name(kind)


def find_kind(world: World, caller: str, kind: type[Controller] | str) -> type[Controller]:
    check_kind(caller, kind)
    kinds = kinds_of(world, caller)
    if not isinstance(kind, str) and kind in kinds.rules:
        return kind
    known, name = kinds.by_name(), name_of_kind(kind)
    if isinstance(kind, str) and name in known:
        return known[name]
    raise NotFoundError(f"{caller}: add_controller was not given {name!r:.60}. {suggest(name, known)}")
