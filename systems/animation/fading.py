"""Cross-fades. Two sprites stand in for a layer that fades, so that its own tint is never touched."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Animator, Sprite
from rabble.engine import App, Batch, World
from rabble.systems.animation.library import Rigs, supply
from rabble.systems.animation.tables import LayerTable


def fading_plugin(app: App) -> None:
    app.on_remove(Animator, _finish_fades)


def _finish_fades(world: World, units: Batch) -> None:
    """A unit that is no longer animated, such as a corpse, keeps its latest pictures whole."""
    for layer, table in world.resource(Rigs).tables(world).items():
        head, *stand_ins = table.companions
        fading = units.having(layer, head)
        if len(rows := fading.rows[fading[head.faded] < 1]):
            world.array(layer.image)[rows], world.array(head.faded)[rows] = world.array(head.image)[rows], 1
            for kind in stand_ins:
                world.array(kind.image)[rows] = world.code("")


def draw_fades(world: World, table: LayerTable, units: Batch, numbers: NDArray[np.int64]) -> None:
    if not table.fades.any():
        return
    layer, (head, fading_from, fading_to) = table.layer, table.companions
    rows = units.rows
    fading = world.present(layer).take(rows) & (world.array(head.faded).take(rows) < 1)
    for kind in (fading_from, fading_to):
        supply(world, units.where(fading | table.fades.take(numbers)), kind)
        world.array(kind.image)[units.rows] = world.code("")
    if not len(rows := units.rows[fading]):
        return
    faded, tint = world.array(head.faded).take(rows), world.array(layer.tint).take(rows)
    for kind, image, gone in ((fading_from, head.old_image, faded), (fading_to, head.image, 1 - faded)):
        for field in Sprite._fields:
            world.array(getattr(kind, field.name))[rows] = world.array(getattr(layer, field.name))[rows]
        world.array(kind.image)[rows] = world.array(image).take(rows)
        # Squared, so that the ground hardly shows through where the two overlap.
        alpha = np.rint((tint & 0xFF) * (1 - gone * gone)).astype(np.uint32)
        world.array(kind.tint)[rows] = tint & 0xFFFFFF00 | alpha
