"""Reach the safe room, under the pacing director."""

from rabble.demos.zombies.game import GAME

__all__ = ["GAME"]
