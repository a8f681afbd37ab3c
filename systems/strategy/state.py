"""What a commander remembers between turns."""

from dataclasses import dataclass, field

from rabble.engine import Vec2
from rabble.systems.strategy.military.plan import ArmyPlan

PURPOSES = ("economy", "development", "army", "repair")


@dataclass
class Note:
    seconds: float
    manager: str
    text: str


@dataclass
class Commander:
    faction: str
    level: str
    home: Vec2 | None = None  # where its first depot stood
    effort: dict[str, float] = field(default_factory=lambda: dict.fromkeys(PURPOSES, 1 / len(PURPOSES)))
    log: list[Note] = field(default_factory=list)
    army: ArmyPlan = field(default_factory=ArmyPlan)
    due: dict[str, int] = field(default_factory=dict)  # the tick of each manager's next turn


@dataclass
class Staff:
    """A resource: the commanders, by faction."""

    commanders: dict[str, Commander] = field(default_factory=dict)
