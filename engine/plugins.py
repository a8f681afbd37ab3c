"""Plugins that installed packages offer by name."""

from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

from rabble.engine.errors import NotFoundError, suggest

ENTRY_POINT_GROUP = "rabble.plugins"


def installed_plugin(name: str) -> Callable[[Any], None]:
    offered = entry_points(group=ENTRY_POINT_GROUP)
    if name not in offered.names:
        raise NotFoundError(
            f"No installed package offers a plugin named {name!r}. {suggest(name, offered.names)}"
        )
    plugin: Callable[[Any], None] = offered[name].load()
    return plugin
