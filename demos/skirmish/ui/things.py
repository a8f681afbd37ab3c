"""Finds units, buildings and deposits, as far as the fog on the screen allows."""

from dataclasses import dataclass

import numpy as np

from rabble.components import (
    Archetype,
    Faction,
    Ferry,
    Footprint,
    Health,
    Job,
    Labourer,
    OrderKind,
    OrderQueue,
    Position,
    Steering,
    UnderConstruction,
    Weapon,
)
from rabble.demos.rts.armies import Unit
from rabble.demos.rts.ui.selection import selected, unit_at
from rabble.demos.rts.ui.state import Floats, Interface
from rabble.demos.skirmish.state import BLUE
from rabble.demos.skirmish.ui.state import Desk
from rabble.engine import Batch, Vec2, World
from rabble.systems.fog import shown_entities, shown_faction, sightings


@dataclass(frozen=True)
class Target:
    """What is under the cursor. One that is not `in_view` is only remembered, and may be gone."""

    entity: int
    kind: str
    faction: str
    point: Vec2
    size: Vec2 | None  # of its footprint
    in_view: bool = True


def shown_units(world: World) -> Batch:
    return shown_entities(world, world.query(Unit, Faction, Position, Health, Steering))


def shown_buildings(world: World) -> Batch:
    return shown_entities(world, world.query(Footprint, Faction, Health))


def of_team(world: World, things: Batch, team: str = BLUE) -> Batch:
    return things.where(world.gather(Faction.name, things, default="") == team)


def own_selection(world: World) -> Batch:
    return of_team(world, selected(world))


def fighters(world: World) -> Batch:
    return of_team(world, world.query(Unit, Position, Steering, Weapon, without=Labourer))


def idle_workers(world: World) -> Batch:
    """Less those whose orders wait for the next tick."""
    workers = of_team(world, world.query(Labourer, OrderQueue, Position))
    idle = workers.where((workers[Labourer.job] == Job.NONE) & (workers[OrderQueue.kind] == OrderKind.NONE))
    ordered = set(world.resource(Desk).ordered_workers)
    ordered.update(*(sent.ids.tolist() for sent in world.resource(Interface).sent if sent.point))
    return idle.where(~np.isin(idle.ids, sorted(ordered))) if ordered else idle


def finished(things: Batch) -> Batch:
    """The buildings among them that are no longer sites."""
    buildings = things.having(Footprint)
    sites = buildings.having(UnderConstruction)
    return buildings.where([each not in sites for each in buildings]) if sites else buildings


def kinds_of(world: World, things: Batch) -> list[str]:
    return [str(name) for name in world.gather(Archetype.name, things, default="")]


def sizes_of(things: Batch) -> Floats:
    return np.column_stack([things[Footprint.width], things[Footprint.height]]).astype(float)


def point_of(thing: Batch) -> Vec2:
    x, y = thing[Position.xy][0].tolist()
    return x, y


def thing_at(world: World, point: Vec2) -> Batch:
    """One thing in view, or none. A unit comes before what it stands beside."""
    return unit_at(world, shown_units(world), point) or _fixed_at(world, point)


def _fixed_at(world: World, point: Vec2) -> Batch:
    fixed = world.query(Footprint, Position)
    under = fixed.where((np.abs(fixed[Position.xy] - point) <= sizes_of(fixed) / 2).all(axis=1))
    return under and world.batch(shown_entities(world, under).ids[:1])


def target_at(world: World, point: Vec2) -> Target | None:
    thing = thing_at(world, point)
    if of_team(world, thing) and not thing.having(Ferry):  # a click on a crowded mine means the mine
        thing = _fixed_at(world, point) or thing
    if thing:
        size = tuple(sizes_of(thing)[0].tolist()) if thing.having(Footprint) else None
        faction = str(world.gather(Faction.name, thing, default="")[0])
        return Target(int(thing.ids[0]), kinds_of(world, thing)[0], faction, point_of(thing), size)
    if (viewer := shown_faction(world)) is None:
        return None
    known = sightings(world, viewer)
    known = known.where(known.fixed & (np.abs(known.position - point) <= known.size / 2).all(axis=1))
    if not len(known):
        return None
    place, size = (tuple(each[0].tolist()) for each in (known.position, known.size))
    return Target(int(known.ids[0]), str(known.archetype[0]), str(known.faction[0]), place, size, False)
