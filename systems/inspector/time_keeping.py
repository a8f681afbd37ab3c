"""When an app has a timeline: while the inspector is open, or all along if its author asks."""

from dataclasses import dataclass

from rabble.engine import NO_ENTITY, App
from rabble.engine.input.reader import Reader
from rabble.engine.saving.timeline import MAX_BYTES, Timeline
from rabble.systems.arguments import check_app
from rabble.systems.neural.library import ReloadNetwork, send_network
from rabble.systems.rules.book import Book, ReloadRules


@dataclass
class Keeping:
    """A transient resource, which outlasts the inspector's closing."""

    while_closed: bool = False
    max_bytes: int = MAX_BYTES
    selected: int = NO_ENTITY
    stepped_into: bool = False  # a single step has brought this scene to the top, so it is to wait too


def keep_history(app: App, *, max_bytes: int = MAX_BYTES) -> None:
    """A plugin: keep the past from now on, so that the inspector can go back to before it was opened."""
    check_app(app, "keep_history")
    if timeline := Timeline.of(app):
        timeline.close()
    _start(app, max_bytes)
    settings = keeping(app)
    settings.while_closed, settings.max_bytes = True, max_bytes


def keeping(app: App) -> Keeping:
    if Keeping not in app.world._resources:
        app.add_resource(Keeping(), transient=True)
    return app.world.resource(Keeping)


def timeline_of(app: App) -> Timeline:
    return Timeline.of(app) or _start(app, keeping(app).max_bytes)


def _start(app: App, max_bytes: int) -> Timeline:
    timeline = Timeline(app, max_bytes=max_bytes)
    timeline._edits |= {ReloadRules, ReloadNetwork}  # a file that is saved is an edit too
    timeline._on_live.append(lambda: _catch_up_with_keys(app))
    timeline._on_fork.append(lambda lost: _read_keys_anew(app))
    timeline._on_fork.append(lambda lost: _keep_saved_rules(app, lost))
    return timeline


def _keep_saved_rules(app: App, lost: list[object]) -> None:
    """Rules that were saved in the lost future are still on disk, and the new one is there to try them."""
    world = app.world
    if Book in world._resources and not any(isinstance(each, ReloadRules) for each in world._commands):
        saved = ReloadRules(world.resource(Book).on_disk, from_disk=True)
        if any(isinstance(each, ReloadRules) and each == saved for each in lost):
            for name in dict.fromkeys(each.name for each in lost if isinstance(each, ReloadNetwork)):
                send_network(world, name)
            app.send(saved)


def _readers(app: App) -> list[Reader]:
    owners = (getattr(hook, "__self__", None) for hook in app._restore_hooks)
    return [each for each in owners if isinstance(each, Reader)]


def _catch_up_with_keys(app: App) -> None:
    for reader in _readers(app):
        reader.catch_up()


def _read_keys_anew(app: App) -> None:
    """The keys that are held now are not those that the repeated commands held."""
    for reader in _readers(app):
        reader.start_over(app.world)
