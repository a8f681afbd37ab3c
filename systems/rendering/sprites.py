"""Gathers every sprite of every entity into one draw call."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Position, Sprite, Steering
from rabble.engine import Batch, NotFoundError, World
from rabble.engine.graphics import Atlas, Canvas
from rabble.systems.rendering.bodies import FactionColors, body_image
from rabble.systems.rendering.motion import Motion

_BLANK = -1
_UNKNOWN = -2


class ImageIndices:
    """A transient resource: the atlas index for each of the world's text codes."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._indices = np.empty(0, np.intp)

    def of(self, world: World, kind: type[Sprite], batch: Batch) -> NDArray[np.intp]:
        names = list(world.names)
        if names != self._names:
            kept = len(self._names) if names[: len(self._names)] == self._names else 0
            self._indices = np.concatenate([self._indices[:kept], np.full(len(names) - kept, _UNKNOWN)])
            self._names = names
        codes = world.array(kind.image).take(batch.rows)
        indices = self._indices.take(codes)
        if indices.min() > _UNKNOWN:
            return indices
        atlas = world.resource(Atlas)
        for code in np.unique(codes[indices == _UNKNOWN]):
            try:
                self._indices[code] = atlas.index(names[code]) if names[code] else _BLANK
            except NotFoundError as error:
                raise NotFoundError(
                    f"{kind.image} of entity {batch.ids[codes == code][0]}: {error}"
                ) from None
        return self._indices.take(codes)


def draw_sprites(world: World, canvas: Canvas) -> None:
    kinds = [kind for kind in world.component_types() if issubclass(kind, Sprite) and world.query(kind)]
    bodies = world.query(Steering, Position, without=kinds)
    if not kinds and not bodies:
        return
    xy, facing = world.resource(Motion).pose(world, canvas.blend)
    groups = []
    if bodies:
        rows = bodies.rows
        groups.append(
            (
                np.full(len(rows), body_image(world.resource(Atlas))),
                xy.take(rows, 0),
                facing.take(rows),
                2 * world.array(Steering.radius).take(rows),
                world.resource(FactionColors).of(world, rows),
                np.zeros(len(rows), np.int16),
            )
        )
    for kind in kinds:
        if batch := world.query(kind, Position):
            rows, images = batch.rows, world.resource(ImageIndices).of(world, kind, batch)
            if images.min() == _BLANK:
                rows, images = rows[images != _BLANK], images[images != _BLANK]
            angle, turns, scale, tint, layer = (
                world.array(column).take(rows)
                for column in (kind.angle, kind.turns, kind.scale, kind.tint, kind.layer)
            )
            groups.append((images, xy.take(rows, 0), angle + turns * facing.take(rows), scale, tint, layer))
    if groups:
        images, xy, angle, scale, tint, layer = (
            groups[0] if len(groups) == 1 else map(np.concatenate, zip(*groups, strict=True))
        )
        canvas.sprites(images, xy, angle=angle, scale=scale, tint=tint, layer=layer)
