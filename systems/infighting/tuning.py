"""How each faction takes stray hits from each other."""

import enum
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated

from annotated_types import Interval

from rabble.components.space import FAR
from rabble.engine import InvalidValueError
from rabble.engine.errors import suggest
from rabble.systems.standard.checks import check_amounts, check_flags, check_range

ANY = "*"

Amount = Annotated[float, Interval(ge=0, le=FAR)]


class FeudResponse(enum.StrEnum):
    """Who turns on the attacker."""

    IGNORE = "ignore"
    VICTIM = "victim"
    KIN = "kin"
    FACTION = "faction"


@dataclass
class FeudRule:
    """What follows when `attacker` lands `hits` strays on `victim`, in `window` seconds."""

    victim: str = ANY
    _: KW_ONLY
    attacker: str = ANY
    response: FeudResponse = FeudResponse.VICTIM
    hits: Annotated[int, Interval(ge=1, le=FAR)] = 3
    window: Amount = 5.0
    seconds: Amount = 10.0  # until it fades
    radius: Amount = 8.0  # round the victim, for its kin
    patience: Amount = 4.0  # seconds without news of the foe, after which a unit gives up
    retaliation: bool = True  # whether the foe hits back

    def __post_init__(self) -> None:
        if self.response not in tuple(FeudResponse):
            hint = suggest(str(self.response), (each.value for each in FeudResponse))
            raise InvalidValueError(f"FeudRule: expected a FeudResponse, got {self.response!r:.60}. {hint}")
        self.response = FeudResponse(self.response)
        for name in (self.victim, self.attacker):
            if not isinstance(name, str):
                raise InvalidValueError(f"FeudRule: expected a faction's name or '*', got {name!r:.60}")
        if not isinstance(self.hits, int):
            raise InvalidValueError(f"FeudRule: expected a whole number as hits, got {self.hits!r:.60}")
        check_range("FeudRule", 1, FAR, hits=self.hits)
        check_amounts("FeudRule", window=self.window, seconds=self.seconds)
        check_amounts("FeudRule", radius=self.radius, patience=self.patience)
        check_flags("FeudRule", retaliation=self.retaliation)


@dataclass
class Infighting:
    """A resource, and tuning. The first of `pairs` that matches holds, and with none a stray is ignored."""

    pairs: list[FeudRule] = field(default_factory=list)
    _: KW_ONLY
    truce: Amount = 3.0  # seconds after a feud in which its shots may still land, and are no strays


def rule_for(infighting: Infighting, victim: str, attacker: str) -> FeudRule | None:
    for rule in infighting.pairs:
        if rule.victim in (ANY, victim) and rule.attacker in (ANY, attacker):
            return None if rule.response is FeudResponse.IGNORE else rule
    return None
