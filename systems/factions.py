"""The table of relations, which several features share."""

from rabble.components import Relations
from rabble.engine import App

__all__ = ["factions_plugin"]


def factions_plugin(app: App) -> None:
    app.add_resource(Relations())
