"""The inspector's overlay of what one faction knows."""

from collections.abc import Iterable

import numpy as np

from rabble.components import Faction
from rabble.engine.graphics import Canvas
from rabble.systems.fog.drawing import shown_faction
from rabble.systems.fog.queries import explored_cells, sightings, visible_cells
from rabble.systems.fog.shade import window_of
from rabble.systems.fog.state import Fog, FogOfWar
from rabble.systems.inspector import Inspection
from rabble.systems.inspector.overlays import marks

_UNEXPLORED, _EXPLORED = 0x000000B0, 0x1A103070


def watched_faction(inspection: Inspection, factions: Iterable[str]) -> str:
    """The selected entity's, or else the one whose fog is shown, or else the first."""
    world, names = inspection.world, sorted(factions)
    own = world.try_get(inspection.selected, Faction)
    return next(
        (each for each in (own.name if own else "", shown_faction(world), *names) if each and each in names),
        "",
    )


def draw_knowledge(inspection: Inspection, canvas: Canvas) -> None:
    world = inspection.world
    faction = watched_faction(inspection, world.resource(Fog).factions)
    if not faction or world.grid is None:
        marks.note(inspection, canvas, "Fog: no faction has looked yet")
        return
    visible, explored = visible_cells(world, faction), explored_cells(world, faction)
    left, top, right, bottom = window_of(canvas, world.grid, 0)
    if left < right and top < bottom:
        place = np.s_[top:bottom, left:right]
        canvas.wash(np.where(explored[place], _EXPLORED * ~visible[place], _UNEXPLORED), (left, top))
    known = sightings(world, faction)
    fresh = 1 - known.age * ~known.fixed / max(world.resource(FogOfWar).memory, world.dt)
    colors = np.where(known.in_view, marks.SEEN, marks.REMEMBERED) & 0xFFFFFF00
    colors |= (0x40 + 0xBF * fresh.clip(0, 1)).astype(np.int64)
    places, half, fixed = known.position, np.maximum(known.size, 1) / 2, known.fixed
    canvas.rect((places - half)[fixed], (places + half)[fixed], colors[fixed], 1.5)
    canvas.circle(places[~fixed], 0.5, colors[~fixed], 1.5)
    marks.note(
        inspection,
        canvas,
        f"Fog of {faction}: {explored.mean():.0%} explored",
        (f"{known.in_view.sum():,} in view", marks.SEEN),
        (f"{(~known.in_view).sum():,} remembered", marks.REMEMBERED),
    )
