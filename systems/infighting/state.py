"""What factions hold against each other."""

from dataclasses import dataclass, field

from rabble.components import Stance

Pair = tuple[str, str]


@dataclass
class War:
    until: int
    before: dict[Pair, Stance]  # what `Relations` listed for the two


@dataclass
class Grievances:
    """A resource, for reading. Each key is (the victim's faction, the attacker's)."""

    strays: dict[Pair, list[int]] = field(default_factory=dict)  # the ticks of those that still count
    wars: dict[Pair, War] = field(default_factory=dict)
    truces: dict[Pair, int] = field(default_factory=dict)  # the tick on which each ends
