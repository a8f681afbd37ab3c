"""The units as this frame shows them, gathered once for everything that draws."""

from dataclasses import dataclass

import numpy as np

from rabble.components import Faction, Health, Steering
from rabble.demos.rts.armies import BLUE, RED
from rabble.demos.rts.ui.state import Floats, Interface, Mask, scheme_of, within
from rabble.engine import Batch, World
from rabble.engine.graphics import Camera, Canvas
from rabble.systems.rendering import drawn_positions


@dataclass(frozen=True)
class Troops:
    """Each array has one entry for each of `units`."""

    units: Batch
    xy: Floats
    teams: dict[str, Mask]
    selected: Mask
    on_screen: Mask
    health: Floats  # as a share of the most
    radius: Floats
    zoom: float


def gather_troops(world: World, canvas: Canvas) -> Troops:
    units = scheme_of(world).units(world)
    xy, team = drawn_positions(world, canvas, units), world.array(Faction.name).take(units.rows)
    by_row = np.zeros(len(world.row_ids) + 1, np.bool_)  # the dead, at row -1, land in the spare place
    by_row[world.rows(world.resource(Interface).selected)] = True
    teams = {name: team == world.code(name) for name in (BLUE, RED)}
    health = world.array(Health.current).take(units.rows)
    health /= np.maximum(world.array(Health.maximum).take(units.rows), 1e-9)
    radius = world.array(Steering.radius).take(units.rows)
    on_screen, zoom = within(canvas.view, xy, 2.5), world.resource(Camera).zoom
    return Troops(units, xy, teams, by_row.take(units.rows), on_screen, health, radius, zoom)
