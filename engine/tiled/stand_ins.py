"""The tiles that are drawn where the game has opened a wall of the map, or built a new one."""

from collections.abc import Mapping
from typing import Any

from rabble.engine.errors import InvalidValueError, suggest
from rabble.engine.tiled.tilesets import Palette, Tile

AS_MADE, OPENED, BLOCKED = range(3)
_PROPERTIES = {"when_opened": OPENED, "when_blocked": BLOCKED}

StandIns = dict[int, Tile | None]
"""By what has become of the cell. None draws nothing."""


def read_stand_ins(
    place: str, properties: Mapping[str, Any], palette: Palette, tile: Tile | None = None
) -> StandIns:
    """A class is sought first in the tileset of `tile`."""
    result: StandIns = {}
    for name, value in properties.items():
        if (change := _PROPERTIES.get(name.strip().lower())) is None:
            continue
        classes = {**palette.classes, **tile.tileset.classes} if tile else palette.classes
        if not isinstance(value, str) or (value and value not in classes):
            raise InvalidValueError(
                f"{place}: the property {name!r} must be the class of a tile, or empty text, "
                f"not {value!r:.60}. {suggest(str(value)[:60], classes)}"
            )
        result[change] = classes.get(value)
    return result
