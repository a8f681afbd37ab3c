"""Names that are almost surely misspelt. They only warn, since a faction or a terrain may yet come."""

import warnings
from collections.abc import Iterable

import numpy as np

from rabble.components import Faction, Relations
from rabble.engine import World


def meant_by(name: str, known: Iterable[str]) -> str | None:
    """The known name that this unknown one is a letter, a swap of two or some capitals away from."""
    names = sorted(known)
    return None if name in names else next((each for each in names if _is_slip(name, each)), None)


def _is_slip(typed: str, meant: str) -> bool:
    typed, meant = typed.casefold(), meant.casefold()
    if min(len(typed), len(meant)) < 2:
        return False
    start = _shared(typed, meant)
    end = _shared(typed[start:][::-1], meant[start:][::-1])
    one, other = typed[start : len(typed) - end], meant[start : len(meant) - end]
    # "team 2" is no slip for "team 1", nor "side b" for "side a".
    if not (one + other).isalpha() or (not end and not typed[:start][-1:].isalpha()):
        return one == other
    return max(len(one), len(other)) == 1 or (len(one) == 2 and one == other[::-1])


def _shared(one: str, other: str) -> int:
    """How many letters they begin with alike."""
    most = min(len(one), len(other))
    return next((place for place in range(most) if one[place] != other[place]), most)


def warn_if_misspelt(caller: str, what: str, name: str, known: Iterable[str]) -> None:
    if meant := meant_by(name, known):
        warnings.warn(f"{caller}: there is no {what} {name!r}. Did you mean {meant!r}?", stacklevel=2)


def factions_with(world: World, kind: type) -> set[str]:
    codes = world.array(Faction.name)[world.present(kind) & world.present(Faction)]
    return {world.names[code] for code in np.bincount(codes).nonzero()[0].tolist()} - {""}


def warn_if_no_faction(world: World, caller: str, name: str) -> None:
    relations = world._resources.get(Relations)
    related = {each for pair in relations.table for each in pair} if relations else set()
    warn_if_misspelt(caller, "faction", name, factions_with(world, Faction) | related)
