"""Filling a level from its map."""

from collections.abc import Collection

from rabble.components import Collectible, Doorway, GoalZone
from rabble.engine import GameMap, InvalidValueError, MapObject, World
from rabble.systems.topdown.doors import work_doors

_SETTABLE: dict[type, tuple[str, ...]] = {
    Doorway: ("open", "locked", "needs", "sensor", "closes_after"),
    Collectible: ("health", "ammunition", "item", "radius", "returns_after"),
    GoalZone: ("needs", "checkpoint"),
}


def place_from_map(world: World, level: GameMap, *, skip: Collection[str] = ()) -> dict[MapObject, int]:
    """As `spawn_from_map`. Doors, pickups and goals also take their objects' sizes, names and properties."""
    from rabble.systems.rules import spawn_from_map  # a game may have no rules

    placed = spawn_from_map(world, level, skip=skip)
    for thing, entity in placed.items():
        for kind, fields in _SETTABLE.items():
            if world.has(entity, kind):
                _apply(thing, world.get(entity, kind), fields)
    work_doors(world, world.dt)  # so that whatever looks at the grid before the first tick sees them
    return placed


def _apply(thing: MapObject, component: object, fields: tuple[str, ...]) -> None:
    values = {name: thing.properties[name] for name in fields if name in thing.properties}
    left, top, right, bottom = thing.bounds
    if not isinstance(component, Collectible) and right > left and bottom > top:
        values["size"] = (right - left, bottom - top)
        if thing.name and thing.type:
            values["name"] = thing.name
    for name, value in values.items():
        try:
            setattr(component, name, value)
        except InvalidValueError as error:
            x, y = thing.center
            raise InvalidValueError(
                f"The map's {thing.type or thing.name!r} at ({x:g}, {y:g}): {error}"
            ) from None
