"""What every game's inspector has. Imported when it is first opened."""

from collections.abc import Callable

from rabble.systems.inspector.extensions import Overlay, Panel
from rabble.systems.inspector.inspection import Inspection

# Of the panels in one place, the first is in front.
PANELS: list[Panel] = []

OVERLAYS: list[Overlay] = []

# Called once for each new inspection, whichever panels are shown.
ON_OPEN: list[Callable[[Inspection], None]] = []
