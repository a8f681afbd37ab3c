"""How a footprint with no sprite looks: a block in its faction's colour, or in one for its archetype."""

import numpy as np
from numpy.typing import ArrayLike

from rabble.components import Archetype, Faction, Footprint, Position, Sprite, UnderConstruction
from rabble.engine import World
from rabble.engine.graphics import Canvas
from rabble.systems.rendering.bodies import FactionColors
from rabble.systems.rendering.veil import Blocks, unveiled, veil_of

_INSET = 0.06  # cells, so that neighbours show as two
_SITE = 0xFFFFFF60
_RIM = 0x000000A0


def draw_blocks(world: World, canvas: Canvas) -> None:
    if not world.query(Footprint):
        return
    sprites = [kind for kind in world.component_types() if issubclass(kind, Sprite)]
    if not (bare := world.query(Footprint, Position, without=sprites)):
        return
    rows = unveiled(world, bare).rows
    factions, archetypes = (
        np.where(world.present(name.owner).take(rows), world.array(name).take(rows), world.code(""))
        for name in (Faction.name, Archetype.name)
    )
    size = np.column_stack([world.array(side).take(rows) for side in (Footprint.width, Footprint.height)])
    shown = Blocks(world.array(Position.xy).take(rows, 0), size, factions, archetypes, world.names)
    _draw(world, canvas, shown, np.where(world.present(UnderConstruction).take(rows), _SITE, 0xFFFFFFFF))
    if veil := veil_of(world):
        _draw(world, canvas, veil.blocks(world), 0xFFFFFFFF)


def _draw(world: World, canvas: Canvas, blocks: Blocks, mask: ArrayLike) -> None:
    if not len(blocks.xy):
        return
    names, palette = blocks.names, world.resource(FactionColors)
    pairs, which = np.unique(
        np.column_stack([blocks.factions, blocks.archetypes]), axis=0, return_inverse=True
    )
    colors = np.array(
        [palette.named(names[side]) if names[side] else palette.unowned(names[kind]) for side, kind in pairs]
    ).take(which.reshape(-1))
    corners = np.floor(blocks.xy - blocks.size / 2 + 0.5)
    box = corners + _INSET, corners + blocks.size - _INSET
    canvas.rect(*box, colors & np.asarray(mask))
    canvas.rect(*box, _RIM, width=1)
