"""Who is still in the fight. A game with no bodies and no hit reactions pays only a look in a dict."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import DeadBody, HitReactions, Reaction
from rabble.engine import Batch, World
from rabble.engine.entities import EntityIds

Mask = NDArray[np.bool_]

_FALTER = int(Reaction.FALTER)


def living(world: World, *kinds: type, without: tuple[type, ...] = ()) -> Batch:
    """As `world.query`, less the bodies of the dead."""
    return world.query(*kinds, without=(*without, DeadBody) if DeadBody in world._stores else without)


def living_rows(world: World, kind: type) -> Mask:
    """As `world.present`, less the bodies of the dead."""
    present = world.present(kind)
    return present & ~world.present(DeadBody) if DeadBody in world._stores else present


def lives(world: World, ids: EntityIds) -> Mask:
    """As `world.exists` for many ids, less the bodies of the dead."""
    rows = world.rows(ids)
    return (rows >= 0) & ~world.present(DeadBody).take(rows) if DeadBody in world._stores else rows >= 0


def out_of_action(world: World) -> Mask | None:
    """Whether each row is dead or reeling from a hit, and so cannot attack. None if no row can be."""
    dead = world.present(DeadBody) if DeadBody in world._stores else None
    if HitReactions not in world._stores:
        return dead
    reeling: Mask = world.present(HitReactions) & (world.array(HitReactions.reaction) >= _FALTER)
    return reeling if dead is None else reeling | dead
