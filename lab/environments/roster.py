"""Gives each entity that becomes an agent its place among the task's names, once."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction
from rabble.engine import Batch, InvalidValueError, World

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Roster:
    def __init__(self, max_agents: int | Mapping[str, int]) -> None:
        self._by_faction = isinstance(max_agents, Mapping)
        self._most = dict(max_agents) if isinstance(max_agents, Mapping) else {"": max_agents}
        self._taken = dict.fromkeys(self._most, 0)
        self.ids: Ints = np.empty(0, np.int64)  # of all that have been agents, ascending
        self._numbers: Ints = np.empty(0, np.int64)

    def numbers(self, ids: Ints) -> Ints:
        return self._numbers.take(self.ids.searchsorted(ids))

    def enrol(self, world: World, new: Batch) -> None:
        teams = np.asarray(world.gather(Faction.name, new, "")) if self._by_faction else np.full(len(new), "")
        numbers, first = np.full(len(new), -1), 0
        for team, most in self._most.items():
            places = np.flatnonzero(teams == team)
            taken = self._taken[team] + len(places)
            if taken > most:
                whose = f" of the faction {team!r}" if self._by_faction else ""
                raise InvalidValueError(
                    f"By tick {world.tick} there have been {taken} agents{whose}, and max_agents is {most}. "
                    "It counts all that ever take part, the dead too."
                )
            numbers[places] = np.arange(first + self._taken[team], first + taken)
            self._taken[team], first = taken, first + most
        if len(strays := np.flatnonzero(numbers < 0)):
            raise InvalidValueError(
                f"Entity {new.ids[strays[0]]} is an agent, but its Faction, {teams[strays[0]]!r}, "
                f"is not one of those in max_agents: {', '.join(self._most)}."
            )
        ids = np.concatenate([self.ids, new.ids])
        order = ids.argsort(kind="stable")
        self.ids, self._numbers = ids[order], np.concatenate([self._numbers, numbers])[order]


def among(ids: Ints, ascending: Ints) -> Mask:
    """As `np.isin`, at a fraction of its cost."""
    if not len(ascending):
        return np.zeros(len(ids), np.bool_)
    found: Mask = ascending.take(ascending.searchsorted(ids), mode="clip") == ids
    return found


def same(one: Batch, other: Batch) -> bool:
    return one is other or (len(one) == len(other) and one.ids.tobytes() == other.ids.tobytes())
