"""Search a building for the keycard and get out, against a director that learns what hurts you."""

from rabble.demos.keycard.game import GAME

__all__ = ["GAME"]
