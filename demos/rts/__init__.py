"""The crowd battle: two armies of soldiers and archers, on terrain with chokepoints."""

from rabble.demos.rts.game import build, count_units, is_over, report, warm_up, watch_only

__all__ = ["build", "count_units", "is_over", "report", "warm_up", "watch_only"]
