"""Two squads in an open field, as a problem for reinforcement learning."""

from rabble.demos.squads.game import build

__all__ = ["build"]
