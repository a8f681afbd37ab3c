"""`Relations` as arrays, by the codes of factions."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction, Relations, Stance
from rabble.engine import World
from rabble.engine.rows import Rows

Longs: TypeAlias = NDArray[np.int64]

FRIENDLY, NEUTRAL, HOSTILE = 1, 2, 4  # bits, as in the kernels
_BITS = {Stance.FRIENDLY: FRIENDLY, Stance.NEUTRAL: NEUTRAL, Stance.HOSTILE: HOSTILE}


class Stances:
    """`table[side_of[a], side_of[b]]` is how faction a regards b, unless both are the same unlisted one.

    The last side stands for all factions that `Relations` does not list.
    """

    def __init__(self) -> None:
        self._build(Relations())

    def _build(self, relations: Relations) -> None:
        self._known = dict(relations.table)
        self._listed = sorted({"", *(name for pair in self._known for name in pair)})
        names = [*self._listed, self._listed[-1] + "?"]
        self.table = np.array([[_BITS[relations.get(a, b)] for b in names] for a in names], np.int64)
        self.table[-1, -1] = HOSTILE
        self.side_of = np.zeros(0, np.int64)
        self._codes: list[int] = []

    @staticmethod
    def of(world: World) -> "Stances":
        stances, relations = world.resource(Stances), world.resource(Relations)
        if relations.table != stances._known:
            stances._build(relations)
        codes = [world.code(name) for name in stances._listed]  # loading a game may renumber texts
        if codes != stances._codes or len(stances.side_of) != len(world.names):
            stances._codes, stances.side_of = codes, np.full(len(world.names), len(codes), np.int64)
            stances.side_of[codes] = np.arange(len(codes))
        return stances

    def between(self, factions: Longs, others: Longs) -> Longs:
        sides = self.side_of.take(factions)
        own = (factions == others) & (sides == len(self._listed))
        return np.where(own, FRIENDLY, self.table[sides, self.side_of.take(others)])


def factions_of(world: World, rows: Rows) -> Longs:
    """The code of each row's faction: that of no faction for a row of -1, or for one that has none."""
    sided = world.present(Faction).take(rows) & (rows >= 0)
    return np.where(sided, world.array(Faction.name).take(rows), np.int64(world.code("")))
