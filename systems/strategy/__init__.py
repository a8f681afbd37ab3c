"""A commander that plays one side of an RTS."""

from rabble.systems.strategy.plugin import add_commander, commander, strategy_plugin
from rabble.systems.strategy.state import Commander, Staff
from rabble.systems.strategy.tuning import Commanders

__all__ = ["Commander", "Commanders", "Staff", "add_commander", "commander", "strategy_plugin"]
