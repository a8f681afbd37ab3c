"""Which way a figure that is seen from the side faces. Sprites, children, arms and emitters all ask here."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Arm, Attached, Emitter, FacedSide, Facing, Sprite
from rabble.engine import App, Phase, World

UPRIGHT = 0.1  # the cosine within which a figure keeps its side: wide enough for a walker's wobble
_ROUNDING = 1e-3
_MAY_FLIP = (Sprite, Arm, Emitter)


def sides_plugin(app: App) -> None:
    """Has whatever uses `auto_flip` keep its side while it faces straight up or down."""
    app.add_system(keep_sides, phase=Phase.CLEANUP, label="sides")


def faces_left(world: World, rows: NDArray[np.integer]) -> NDArray[np.bool_]:
    """With no `FacedSide` to go by, straight up and down count as right."""
    ahead = np.cos(world.array(Facing.angle).take(rows)) * world.present(Facing).take(rows)
    keeps = world.present(FacedSide).take(rows) & (np.abs(ahead) < UPRIGHT)
    return np.where(keeps, world.array(FacedSide.left).take(rows), ahead < -_ROUNDING)


def keep_sides(world: World, dt: float) -> None:
    flips = world.present(FacedSide).copy()
    for kind in world.component_types():
        if issubclass(kind, _MAY_FLIP) and world.query(kind):
            flips |= world.present(kind) & world.array(kind.auto_flip)
    if children := world.query(Attached):
        parents = world.rows(children[Attached.parent][children[Attached.auto_flip]])
        flips[parents[parents >= 0]] = True
    if flips.any():
        figures = world.batch(world.row_ids[flips & world.present(Facing)])
        left = faces_left(world, figures.rows)
        if new := figures.where(~world.present(FacedSide).take(figures.rows)):
            world.add(new, FacedSide())
        figures[FacedSide.left] = left
