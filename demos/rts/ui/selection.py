"""Choosing units."""

import numpy as np

from rabble.components import Position, Steering
from rabble.demos.rts.armies import BLUE, Unit, army
from rabble.demos.rts.ui.state import Box, Interface, within
from rabble.engine import Batch, Vec2, World
from rabble.engine.graphics import Camera

_REACH_CELLS, _REACH_PIXELS = 0.25, 5.0  # a click may miss a unit's edge by the larger of these


def selected(world: World) -> Batch:
    return world.batch(world.resource(Interface).selected).having(Unit, Position)


def select(world: World, units: Batch, add: bool = False) -> None:
    interface = world.resource(Interface)
    interface.selected = np.union1d(selected(world).ids, units.ids) if add else units.ids


def toggle(world: World, units: Batch) -> None:
    world.resource(Interface).selected = np.setxor1d(selected(world).ids, units.ids)


def unit_at(world: World, team: str, point: Vec2) -> Batch:
    """The team's unit under the cursor: a batch of one, or of none."""
    units = army(world, team)
    if not units:
        return units
    distances = np.hypot(*(units[Position.xy] - point).T) - world.gather(Steering.radius, units)
    reach = max(_REACH_CELLS, _REACH_PIXELS / world.resource(Camera).zoom)
    return units.where((np.arange(len(units)) == distances.argmin()) & (distances <= reach))


def own_units_in(world: World, box: Box) -> Batch:
    units = army(world, BLUE)
    return units.where(within(box, units[Position.xy], 0.25))


def of_kind(units: Batch, kind: str) -> Batch:
    return units.where(units[Unit.kind] == kind)
