"""Reading a world without making it allocate columns for components that the game never uses."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Archetype
from rabble.engine import Batch, Column, World

BUILT_IN = ("rabble.components", "rabble.systems")  # the modules of components that are not the game's own


def all_with(world: World, *kinds: type) -> Batch:
    return world.query(*kinds) if all(kind in world._stores for kind in kinds) else world.batch([])


def texts(world: World, column: Column[str], ids: NDArray[np.int64]) -> list[str]:
    """The column's text for each id, or "" for an entity without it."""
    if column.owner not in world._stores:
        return [""] * len(ids)
    return list(world.gather(column, ids, default="").tolist())


def brain_title(name: str) -> str:
    """Rules name a brain "archetype/brain", and the two are often alike."""
    archetype, _, brain = name.partition("/")
    return brain if brain == archetype else name


def title_of(world: World, entity: int) -> str:
    """As in "grunt 12"."""
    kind = world.try_get(entity, Archetype)
    return f"{kind.name if kind else 'entity'} {entity}{'' if world.exists(entity) else ' (gone)'}"
