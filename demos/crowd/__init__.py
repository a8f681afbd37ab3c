"""Five crowd scenes to watch and to meddle with. They also serve as tests and as a benchmark."""

from rabble.demos.crowd.game import build, count_units, is_over, report, warm_up, watch_only

__all__ = ["build", "count_units", "is_over", "report", "warm_up", "watch_only"]
