"""An app's brains by name, and the sorting of units by the names that they hold."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from rabble.engine import Batch, Column, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.systems.decision.machines import StateMachine
from rabble.systems.decision.trees import BehaviourTree

T = TypeVar("T")


class Brains:
    """A transient resource: definitions are code, and components refer to them by name."""

    def __init__(self) -> None:
        self.machines: dict[str, StateMachine] = {}
        self.trees: dict[str, BehaviourTree] = {}


def split(
    world: World, units: Batch, column: Column[str], known: Mapping[str, T], what: str
) -> list[tuple[str, T, Batch]]:
    """The units that hold each name in `column`, in the order of `known`. Codes are no order to go by."""
    if not units:
        return []
    codes = world.array(column).take(units.rows)
    held = {world.names[code]: code for code in np.bincount(codes).nonzero()[0].tolist()}
    if unknown := held.keys() - known.keys():
        name = min(unknown)
        entity = units.ids[codes == held[name]][0]
        raise NotFoundError(
            f"{column} of entity {entity} is {name!r}, which is not {what}. {suggest(name, known)}"
        )
    if len(held) == 1:
        return [(name, known[name], units) for name in held]
    return [(name, each, units.where(codes == held[name])) for name, each in known.items() if name in held]


def holding(world: World, units: Batch, column: Column[str], name: str) -> Batch:
    """Those that still hold this name. Any function of the user's may have despawned or changed them."""
    units = units.having(column.owner)
    return units.where(world.array(column).take(units.rows) == world.code(name))
