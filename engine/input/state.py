"""The actions as the simulation holds them, and the command that changes them."""

from dataclasses import dataclass, field

from rabble.engine.app import App
from rabble.engine.errors import InvalidValueError
from rabble.engine.events import OUTSIDE
from rabble.engine.graphics.values import Point
from rabble.engine.world import World

REST = (0.0, 0.0)


@dataclass
class SetAction:
    name: str
    value: Point


@dataclass
class ActionState:
    """The tick of the last change is kept with it, so that no system has to clear the edges."""

    value: Point = REST
    tick: int = -2
    during: Point = REST  # what that tick reads: a tap that began and ended before it lasts for it
    presses: int = 0
    releases: int = 0


@dataclass
class ActionStates:
    """A resource. It holds only the actions that were ever set, so a game may add more and keep its saves."""

    by_name: dict[str, ActionState] = field(default_factory=dict)


def actions_plugin(app: App) -> None:
    app.add_resource(ActionStates())
    app.add_command(SetAction, _set_action)


def _set_action(world: World, command: SetAction) -> None:
    if not isinstance(command.value, tuple) or len(command.value) != 2:
        raise InvalidValueError(f"The action {command.name!r} takes an (x, y), not {command.value!r:.60}.")
    state = world.resource(ActionStates).by_name.setdefault(command.name, ActionState())
    if state.tick != world.tick:
        state.tick, state.presses, state.releases = world.tick, 0, 0
    was_on, is_on = state.value != REST, command.value != REST
    state.presses += is_on and not was_on
    state.releases += was_on and not is_on
    state.value = command.value
    if is_on or not state.presses:
        state.during = command.value


def seen(world: World, name: str) -> ActionState:
    """The action as this tick sees it. Between ticks: as the last one did."""
    state = world.resource(ActionStates).by_name.get(name) or ActionState()
    if state.tick == world.tick - (world._events.system == OUTSIDE):
        return state
    return ActionState(state.value, during=state.value)


def promised(world: World, name: str) -> Point:
    """The action's value once the commands that are waiting have been carried out."""
    for command in reversed(world._commands):
        if type(command) is SetAction and command.name == name:
            return command.value
    state = world.resource(ActionStates).by_name.get(name)
    return state.value if state else REST


def change(world: World, name: str, value: Point) -> None:
    if value != promised(world, name):
        world.send(SetAction(name, value))
