"""A whole game of strategy: gather, build and fight, against a commander or between two."""

from rabble.demos.skirmish.game import LONGEST_GAME, build, count_units, is_over, report, scenes, warm_up
from rabble.demos.skirmish.ui import watch_only

__all__ = ["LONGEST_GAME", "build", "count_units", "is_over", "report", "scenes", "warm_up", "watch_only"]
