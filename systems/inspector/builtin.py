"""What every game's inspector has. Imported when it is first opened."""

from collections.abc import Callable

from rabble.systems.inspector.extensions import Overlay, Panel
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.panels.time import draw_time, start_time
from rabble.systems.inspector.panels.time_breakpoints import draw_breakpoints

# Of the panels in one place, the first is in front.
PANELS: list[Panel] = [
    Panel("Time", draw_time, "bottom"),
    Panel("Breakpoints", draw_breakpoints, "bottom"),
]

OVERLAYS: list[Overlay] = []

# Called once for each new inspection, whichever panels are shown.
ON_OPEN: list[Callable[[Inspection], None]] = [start_time]
