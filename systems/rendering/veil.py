"""How a feature, such as fog, keeps things from being drawn, and has others drawn that may not be there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Batch, World

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Memories:
    """Sprites that belong to no row. `looks` is the image (a place in `images`), scale, tint, layer, angle
    and flip of each."""

    ids: NDArray[np.int64]
    xy: NDArray[np.float32]
    min_zoom: NDArray[np.float64]
    looks: Sequence[NDArray[Any]]
    images: Sequence[str]


@dataclass(frozen=True, eq=False)
class Blocks:
    """Footprints that have no sprite. `factions` and `archetypes` are places in `names`."""

    xy: NDArray[Any]
    size: NDArray[Any]
    factions: NDArray[Any]
    archetypes: NDArray[Any]
    names: Sequence[str]


class Veil(Protocol):
    def hidden_rows(self, world: World) -> Mask: ...

    def shows(self, world: World, points: NDArray[np.floating[Any]]) -> Mask: ...

    def memories(self, world: World) -> Memories | None: ...

    def blocks(self, world: World) -> Blocks: ...


class Veiling:
    """A transient resource."""

    def __init__(self) -> None:
        self.veil: Veil | None = None


def veil_of(world: World) -> Veil | None:
    veiling: Veiling | None = world._resources.get(Veiling)
    return None if veiling is None else veiling.veil


def hidden_rows(world: World) -> Mask | None:
    return None if (veil := veil_of(world)) is None else veil.hidden_rows(world)


def remembered(world: World) -> Memories | None:
    return None if (veil := veil_of(world)) is None else veil.memories(world)


def unveiled(world: World, batch: Batch) -> Batch:
    return batch if (hidden := hidden_rows(world)) is None else batch.where(~hidden.take(batch.rows))
