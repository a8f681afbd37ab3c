"""Fly a fighter between two convoys, among pilots that bomb, dogfight and swap between the two."""

from rabble.demos.dogfight.game import build, count_units, is_over, report, warm_up, watch_only

__all__ = ["build", "count_units", "is_over", "report", "warm_up", "watch_only"]
