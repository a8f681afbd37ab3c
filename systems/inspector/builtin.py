"""What every game's inspector has. Imported when it is first opened."""

from collections.abc import Callable

from rabble.systems.inspector.extensions import Overlay, Panel
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.overlays import everyone
from rabble.systems.inspector.overlays.selected import draw_selected
from rabble.systems.inspector.overlays.terrain import draw_terrain
from rabble.systems.inspector.panels.brain import draw_brain
from rabble.systems.inspector.panels.brain_editor import draw_brain_editor
from rabble.systems.inspector.panels.components import draw_components
from rabble.systems.inspector.panels.director import draw_director
from rabble.systems.inspector.panels.entities import ENTITIES, draw_entities, draw_states
from rabble.systems.inspector.panels.mind import draw_mind
from rabble.systems.inspector.panels.systems import draw_systems
from rabble.systems.inspector.panels.time import draw_time, start_time
from rabble.systems.inspector.panels.time_breakpoints import draw_breakpoints
from rabble.systems.inspector.panels.why import draw_why, start_why

# Of the panels in one place, the first is in front.
PANELS: list[Panel] = [
    Panel("Why", draw_why, "right_bottom"),
    Panel("Brain", draw_brain, "right"),
    Panel("Mind", draw_mind, "right"),
    Panel(ENTITIES, draw_entities, "left"),
    Panel("States", draw_states, "left_bottom"),
    Panel("Systems", draw_systems, "left_bottom"),
    Panel("Director", draw_director, "left"),
    Panel("Components", draw_components, "right"),
    Panel("Edit", draw_brain_editor, "right"),
    Panel("Time", draw_time, "bottom"),
    Panel("Breakpoints", draw_breakpoints, "bottom"),
]

OVERLAYS: list[Overlay] = [
    Overlay("Flow field", everyone.draw_field),
    Overlay("Navmesh", everyone.draw_ways),
    Overlay("Cover", everyone.draw_cover_points),
    Overlay("Terrain", draw_terrain),
    Overlay("Sight", everyone.draw_sight),
    Overlay("Paths", everyone.draw_paths),
    Overlay("Selected unit", draw_selected, shown=True),
]

# Called once for each new inspection, whichever panels are shown.
ON_OPEN: list[Callable[[Inspection], None]] = [start_time, start_why]
