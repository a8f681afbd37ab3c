"""The table of relations, which several features share."""

import numpy as np

from rabble.components import Relations, Stance
from rabble.engine import App, World

__all__ = ["factions_plugin"]

SHARED_BIT = 63  # as in the kernels of sight: in a mask of sides, it stands for this side and all later ones


class Sides:
    """`Relations` as kernels read it. Its size follows the table's, however many factions there are.

    The factions in `listed` are the first sides. One more row and column of `hostile` stands for all others,
    each of which is hostile to the rest of them.
    """

    _coded_by: object

    def __init__(self) -> None:
        self._build(Relations())

    def follow(self, world: World) -> None:
        relations = world.resource(Relations)
        if relations.table != self._table:
            self._build(relations)
        if self._coded_by is not world._names:  # another world numbers its texts in another way
            self.codes[:], self._coded_by = [world.code(name) for name in self.listed], world._names

    def _build(self, relations: Relations) -> None:
        self._table: dict[tuple[str, str], Stance] = dict(relations.table)
        self.listed = sorted({"", *(name for pair in self._table for name in pair)})
        self.codes = np.empty(len(self.listed), np.int64)
        self._coded_by = None
        self.hostile = np.pad(relations.hostility(self.listed), (0, 1), constant_values=True)
        self.hostile[0, -1] = self.hostile[-1, 0] = False  # the empty faction
        # For each row of `hostile`, a bit for each side that may be an enemy.
        bits = np.uint64(1) << np.arange(len(self.hostile), dtype=np.uint64).clip(max=SHARED_BIT)
        bits[-1] = ~(bits[-1] - np.uint64(1))
        self.enemy_bits = np.bitwise_or.reduce(self.hostile * bits, axis=1).view(np.int64)


def factions_plugin(app: App) -> None:
    """Adds the resource `Relations`. The features that tell friend from foe require it."""
    app.add_resource(Relations())
    app.add_resource(Sides(), transient=True)
