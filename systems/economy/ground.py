"""The ground and what stands on it: as it is, and as one faction knows it."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction, Footprint, Labourer, Position, Relations, Stance, Steering
from rabble.engine import Batch, Grid, InvalidValueError, World
from rabble.systems.economy.lots import Ints, Lots, Mask
from rabble.systems.fog import has_fog, sightings
from rabble.systems.footprints.covering import boxes_at
from rabble.systems.movement import PLAIN, Movements, body_grid
from rabble.systems.rules.book import rules_of


class Surveys:
    """A transient resource: the latest `Lots` of each point of view, and the searches' scratch."""

    def __init__(self) -> None:
        self.kept: dict[Hashable, tuple[Hashable, Lots]] = {}
        self.marks: NDArray[Any] = np.zeros(0)


def forget_surveys(world: World) -> None:
    world.resource(Surveys).kept.clear()


def grid_of(world: World) -> Grid:
    if world.grid is None:
        raise InvalidValueError("Workers and buildings need a map. Give the App a Grid.")
    return world.grid


def walls_for(world: World, movement: str) -> Mask:
    """Without the footprints."""
    known = world.resource(Movements).by_name
    return body_grid(grid_of(world), known.get(movement, PLAIN), footprints=False).walls


def builders_movement(world: World) -> str:
    """Buildings stand where the first kind of worker in the rules can walk."""
    for blueprint in rules_of(world).archetypes.values():
        if Labourer in blueprint._components:
            return str(blueprint._components[Steering].movement)
    return ""


def fixtures(world: World) -> tuple[Batch, Ints]:
    things = world.query(Footprint, Position)
    return things, boxes_at(world, things.rows)


def known_boxes(world: World, faction: str) -> Ints:
    """Its own and its allies', and the others as it last saw them."""
    things, boxes = fixtures(world)
    if not has_fog(world):
        return boxes
    codes = np.where(world.present(Faction).take(things.rows), world.array(Faction.name).take(things.rows), 0)
    friendly, relations = np.zeros(codes.max(initial=0) + 1, np.bool_), world.resource(Relations)
    for code in np.bincount(codes).nonzero()[0].tolist():
        friendly[code] = relations.get(faction, world.names[code]) == Stance.FRIENDLY
    seen = sightings(world, faction)
    solid = seen.size[:, 0] > 0
    corners = np.floor(seen.position[solid] - seen.size[solid] / 2 + 0.5)
    return np.vstack(
        [np.hstack([corners, corners + seen.size[solid]]).astype(np.int32), boxes[friendly[codes]]]
    )


def survey(world: World, viewer: str | None, movement: str, boxes: Ints) -> Lots:
    """`viewer` only says whose last answer this replaces."""
    kept, key = world.resource(Surveys).kept, (grid_of(world).version, boxes.tobytes())
    found = kept.get((viewer, movement))
    if found is None or found[0] != key:
        found = kept[viewer, movement] = key, Lots(walls_for(world, movement).copy(), boxes)
    return found[1]
