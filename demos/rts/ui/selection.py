"""Choosing units."""

import numpy as np

from rabble.components import Position, Steering
from rabble.demos.rts.armies import Unit
from rabble.demos.rts.ui.state import Box, Ids, Interface, scheme_of, within
from rabble.engine import Batch, Vec2, World
from rabble.engine.graphics import Camera

_REACH_CELLS, _REACH_PIXELS = 0.25, 5.0  # a click may miss a unit's edge by the larger of these


def selected(world: World) -> Batch:
    return scheme_of(world).selectable(world, world.batch(world.resource(Interface).selected))


def obedient(world: World) -> Batch:
    """Those of the selected that can be told to move."""
    return scheme_of(world).obedient(world, selected(world))


def select(world: World, units: Batch, add: bool = False) -> None:
    _keep(world, np.union1d(selected(world).ids, units.ids) if add else units.ids)


def toggle(world: World, units: Batch) -> None:
    _keep(world, np.setxor1d(selected(world).ids, units.ids))


def _keep(world: World, ids: Ids) -> None:
    world.resource(Interface).selected = scheme_of(world).selectable(world, world.batch(ids)).ids


def unit_at(world: World, units: Batch, point: Vec2) -> Batch:
    """Which of them is under the cursor: a batch of one, or of none."""
    if not units:
        return units
    distances = np.hypot(*(units[Position.xy] - point).T) - world.gather(Steering.radius, units)
    reach = max(_REACH_CELLS, _REACH_PIXELS / world.resource(Camera).zoom)
    return units.where((np.arange(len(units)) == distances.argmin()) & (distances <= reach))


def units_in(units: Batch, box: Box) -> Batch:
    return units.where(within(box, units[Position.xy], 0.25))


def of_kind(units: Batch, kind: str) -> Batch:
    return units.where(units[Unit.kind] == kind)
