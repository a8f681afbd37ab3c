"""Input actions: what the player means, apart from the keys that say it."""

from rabble.engine.input.actions import AxisAction, ButtonAction, PointerAction, StickAction
from rabble.engine.input.bindings import Bindings

__all__ = ["AxisAction", "Bindings", "ButtonAction", "PointerAction", "StickAction"]
