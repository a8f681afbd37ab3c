"""The commands that change the scene. A menu, a rule and a test all ask in the same way."""

from dataclasses import dataclass
from typing import Any

from rabble.engine.app import App
from rabble.engine.errors import InvalidValueError
from rabble.engine.schedule import Phase
from rabble.engine.world import World


@dataclass(init=False)
class Opening:
    name: str
    arguments: dict[str, Any]

    def __init__(self, name: str, /, **arguments: Any) -> None:
        if not isinstance(name, str):
            meant = getattr(name, "__name__", "play")
            raise InvalidValueError(
                f"{type(self).__name__} takes a scene's name, as in {meant!r}, and got {name!r:.60}."
            )
        self.name, self.arguments = name, arguments


@dataclass(init=False)
class PushScene(Opening):
    """Open a scene over this one, which is frozen until that is popped."""


@dataclass(init=False)
class ReplaceScene(Opening):
    """Close this scene, and open another in its place."""


@dataclass(init=False)
class ResetScenes(Opening):
    """Close every scene, and open this one."""


@dataclass
class PopScene:
    """Close this scene, and go on with the one beneath. With none beneath, quit."""


@dataclass
class Quit:
    """End the game, and close its window."""


Change = PushScene | ReplaceScene | ResetScenes | PopScene | Quit
_KINDS = (PushScene, ReplaceScene, ResetScenes, PopScene, Quit)


def scenes_plugin(app: App) -> None:
    """Accepts the commands that change the scene, and emits the one that holds as an event."""
    for kind in _KINDS:
        app.add_command(kind, _wait_for_the_ticks_end)
    app.add_system(choose_scene_change, phase=Phase.CLEANUP)


def _wait_for_the_ticks_end(world: World, change: object) -> None:
    world._commands.append(change)


def choose_scene_change(world: World, dt: float) -> None:
    """The first change asked for holds. Others wait for this scene's next tick, and repeats are dropped."""
    queue = world._commands
    if first := next((command for command in queue if type(command) in _KINDS), None):
        rest = [command for command in queue if not _is_same(command, first)]
        queue.clear()
        queue.extend(rest)
        world.emit(first)


def _is_same(command: object, change: Change) -> bool:
    return type(command) is type(change) and getattr(command, "name", "") == getattr(change, "name", "")


def chosen_change(world: World) -> Change | None:
    """What the last tick chose."""
    runs = world._events.runs
    for kind in _KINDS:
        if kind in runs:
            change: Change = runs[kind][0].as_objects(kind)[0]
            return change
    return None
