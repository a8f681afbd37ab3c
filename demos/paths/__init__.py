"""The path-finding playground: paint the ground, drag the ends, and compare every search."""

from rabble.demos.paths.game import build, count_units, is_over, report, warm_up, watch_only

__all__ = ["build", "count_units", "is_over", "report", "warm_up", "watch_only"]
