"""Threat as a layer of the grid, for the routes of those who avoid it."""

from collections.abc import Iterable

import numpy as np

from rabble.engine import Grid, InvalidValueError, World
from rabble.systems.influence.patches import Patches
from rabble.systems.influence.state import Floats
from rabble.systems.movement import Movements
from rabble.systems.slips import warn_if_misspelt

_STEPS = 4  # few, since each change of a cell makes routes be looked at again


def threat_layer(faction: str) -> str:
    """The name of the layer of the threat to a faction. It is kept while some `Movement` avoids it."""
    if not isinstance(faction, str) or not faction:
        raise InvalidValueError(f"threat_layer: expected a faction's name, got {faction!r:.60}")
    return f"threat to {faction}"


def is_avoided(world: World, layer: str) -> bool:
    return any(movement.avoid.get(layer) for movement in world.resource(Movements).by_name.values())


def check_layers(world: World, factions: Iterable[str]) -> None:
    kept = [threat_layer(each) for each in factions]
    for movement in world.resource(Movements).by_name.values():
        for layer in movement.avoid:
            warn_if_misspelt(f"Movement {movement.name!r}", "layer", layer, kept)


def write_layer(grid: Grid, layer: str, patches: Patches, shares: Floats) -> None:
    """`shares` is each patch's threat, as a share of what is deadly. The layer is its own only state."""
    values, steps = grid.layers.get(layer), np.minimum(shares, 1) * _STEPS
    before = np.zeros(patches.count) if values is None else values.take(patches.parts.anchors) * _STEPS
    # Up late and down late, so that a threat which wavers about a step changes nothing.
    after = np.clip(before, np.ceil(steps - 0.5), np.ceil(steps))
    if values is None or ((after != before) & (patches.parts.areas > 0)).any():
        grid.set_layer(layer, np.append(after / _STEPS, 0).take(patches.parts.labels))
