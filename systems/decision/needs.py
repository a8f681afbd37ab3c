"""The components and plugins that the parts of a brain ask for."""

from typing import Any

from rabble.engine import Batch, Plugin, World


class Needs:
    def __init__(self, *kinds: type) -> None:
        self.needs: dict[type, None] = dict.fromkeys(kinds)
        self.plugins: dict[Plugin, None] = {}

    def note(self, *parts: Any) -> None:
        for part in parts:
            self.needs |= dict.fromkeys(getattr(part, "needs", ()))
            self.plugins |= dict.fromkeys(getattr(part, "plugins", ()))

    def supply(self, world: World, units: Batch) -> None:
        """Give these living units what they lack."""
        for kind in self.needs:
            if len(units.having(kind)) < len(units):
                units = units.alive()
                world.add(units.where(~world.present(kind).take(units.rows)), kind())
