"""The inspector, which F12 opens in any window. These names need no extra, and load no GL."""

from rabble.systems.inspector.extensions import add_overlay, add_panel
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.time_keeping import keep_history

__all__ = ["Inspection", "add_overlay", "add_panel", "keep_history"]
