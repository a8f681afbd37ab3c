"""How a body with no sprite looks: a disc in its faction's colour."""

import zlib
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction, Steering
from rabble.engine import Batch, World
from rabble.engine.graphics import Atlas, Camera
from rabble.engine.graphics.instances import Instances, Looks

_IMAGE = "rabble/body"
_LEAST_PIXELS = 4  # across, so that bodies still show on the whole of a large map
_NO_FACTION = 0xF2EAD8FF
_UNOWNED = 0xB09A62FF, 0x6E9E6AFF, 0xA0705CFF, 0x8A84B0FF, 0x6AA0A8FF, 0xA8A8A0FF
_COLORS = {
    "blue": 0x5AA2FFFF,
    "red": 0xFF5F52FF,
    "yellow": 0xFFDB4DFF,
    "purple": 0xB884FFFF,
    "green": 0x74E36BFF,
    "orange": 0xFF9F40FF,
    "cyan": 0x55E6E0FF,
    "pink": 0xFF96CFFF,
}


class FactionColors:
    """A transient resource. A faction named after a colour has that one, and any other a free one."""

    def __init__(self) -> None:
        self._colors = {"": _NO_FACTION}
        self._unowned: dict[str, int] = {}

    def of(self, world: World, rows: NDArray[np.int64]) -> NDArray[np.uint32]:
        names = world.names
        codes = np.where(world.present(Faction).take(rows), world.array(Faction.name).take(rows), len(names))
        table = np.full(len(names) + 1, _NO_FACTION, np.uint32)
        in_use = np.flatnonzero(np.bincount(codes)[: len(names)]).tolist()
        for code in sorted(in_use, key=lambda code: (names[code].lower() not in _COLORS, names[code])):
            table[code] = self.named(names[code])
        return table.take(codes)

    def unowned(self, archetype: str) -> int:
        return self._unowned.setdefault(archetype, _UNOWNED[len(self._unowned) % len(_UNOWNED)])

    def named(self, name: str) -> int:
        if name not in self._colors:
            free = [color for color in _COLORS.values() if color not in self._colors.values()]
            choices = free or list(_COLORS.values())
            by_name = choices[zlib.crc32(name.encode(errors="replace")) % len(choices)]
            self._colors[name] = _COLORS.get(name.lower(), by_name)
        return self._colors[name]


def add_bodies(world: World, bodies: Batch, instances: Instances, pose: Callable[[Looks], Looks]) -> None:
    capacity, least = len(world.row_ids), np.float32(_LEAST_PIXELS / world.resource(Camera).zoom)
    looks = Looks(
        image=np.zeros(capacity, np.int32),
        scale=np.maximum(2 * world.array(Steering.radius), least),
        tint=np.zeros(capacity, np.uint32),
        layer=np.zeros(capacity, np.int16),
        angle=np.zeros(capacity, np.float32),
        turns=np.ones(capacity, np.bool_),
    )
    looks.tint[bodies.rows] = world.resource(FactionColors).of(world, bodies.rows)
    instances.add(bodies.rows, np.array([_body_image(world.resource(Atlas))], np.int32), pose(looks))


def _body_image(atlas: Atlas) -> int:
    """A pale disc one unit across, with a dark rim and a wedge that points along +x."""
    if _IMAGE not in atlas:
        side = 128
        y, x = (np.indices((side, side)) + 0.5) / side - 0.5
        radius = np.hypot(x, y)
        rim = np.clip((radius - 0.43) * side, 0, 1)
        wedge = np.clip(np.minimum((0.38 - x - 1.3 * abs(y)) / 1.6, x - 0.15) * side, 0, 1)
        light = (1 - 0.9 * radius**2) * (1 - 0.7 * np.maximum(rim, wedge))
        alpha = np.clip((0.5 - radius) * side + 0.5, 0, 1)
        atlas.add(_IMAGE, np.rint(255 * np.dstack([light, light, light, alpha])).astype(np.uint8), side)
    return atlas.index(_IMAGE)
