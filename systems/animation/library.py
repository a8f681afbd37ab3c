"""An app's rigs."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rabble.components import AnimationLayer, AnimationState, Animator, FullBody
from rabble.engine import Batch, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.engine.kernels import lean_kernel
from rabble.engine.schedule import name_of
from rabble.systems.animation.conditions import FOR_ANYONE
from rabble.systems.animation.plain import PlainTable
from rabble.systems.animation.playheads import companions
from rabble.systems.animation.rigs import Rig
from rabble.systems.callbacks import AnyQuestion, batched

if TYPE_CHECKING:
    from rabble.systems.animation.tables import LayerTable


class Rigs:
    """A transient resource: an app's rigs, and tables made from them. The last of each flag is for no rig."""

    def __init__(self, world: World) -> None:
        self.by_name: dict[str, Rig] = {}
        self.tabulate(world)

    def tabulate(self, world: World) -> None:
        rigs = list(self.by_name.values())
        codes = [world.code(rig.name) for rig in rigs]
        self.number_of_code = np.full(max(codes, default=0) + 2, -1)  # the last stands for all higher codes
        self.number_of_code[codes] = range(len(rigs))
        asked = [rig._questions for rig in rigs]
        self.askers: dict[AnyQuestion, NDArray[np.bool_]] = {
            each: np.array([each in own for own in asked]) for own in asked for each in own
        }
        # Where errors say that each is, itself, and the rigs that use it, or None if any unit may be asked.
        self.questions = [
            (
                f"the clip condition {name_of(question := batched('Clip', 'when', each))!r}",
                question,
                None if each in FOR_ANYONE or used_by.all() else used_by,
            )
            for each, used_by in self.askers.items()
        ]
        self.times_blows = np.array([*(rig._times_blows for rig in rigs), False])
        # The full body first, since it decides for the rest.
        layers = sorted(
            dict.fromkeys(each for rig in rigs for each in rig.layers), key=lambda each: each is not FullBody
        )
        self.users: dict[type, NDArray[np.bool_]] = {}
        for layer in layers:
            companions(layer)  # a save may name them
            self.users[layer] = np.array([*(layer in rig.layers for rig in rigs), False])
        if not all(rig._is_plain for rig in rigs):
            self.users[AnimationState] = np.array([*(not rig._is_plain for rig in rigs), False])
        self.layers = layers
        self.plain = {layer: PlainTable(world, layer, rigs, list(self.askers)) for layer in layers}
        self._tables: dict[type[AnimationLayer], LayerTable] | None = None

    def tables(self, world: World) -> "dict[type[AnimationLayer], LayerTable]":
        if self._tables is None:
            from rabble.systems.animation.tables import LayerTable

            rigs, questions = list(self.by_name.values()), list(self.askers)
            self._tables = {layer: LayerTable(world, layer, rigs, questions) for layer in self.layers}
        return self._tables

    def numbers(self, world: World, units: Batch) -> NDArray[np.int64]:
        """Which rig each unit has, or -1."""
        return self.number_of_code.take(world.array(Animator.rig).take(units.rows), mode="clip")

    def known_numbers(self, world: World, units: Batch) -> NDArray[np.int64]:
        numbers = np.empty(len(units), np.int64)
        if _look_up(units.rows, world.array(Animator.rig), self.number_of_code, numbers) < 0:
            lost = units.where(numbers < 0)
            name = lost[Animator.rig][0]
            raise NotFoundError(
                f"Animator.rig of entity {lost.ids[0]} is {name!r}, which is not a rig given to add_rigs. "
                + suggest(name, self.by_name)
            )
        return numbers


@lean_kernel
def _look_up(
    rows: NDArray[np.int64], codes: NDArray[np.int32], table: NDArray[np.int64], numbers: NDArray[np.int64]
) -> int:
    """Returns less than 0 if any number is."""
    signs = 0
    for place in range(len(rows)):
        numbers[place] = number = table[
            min(np.uint64(codes[np.uint64(rows[place])]), np.uint64(len(table) - 1))
        ]
        signs |= number
    return signs


def supply(world: World, units: Batch, kind: type) -> None:
    """Give these units the component, unless they have it."""
    units = units.alive()
    if lacking := units.where(~world.present(kind).take(units.rows)):
        world.add(lacking, kind())
