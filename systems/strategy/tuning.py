"""All of a commander's constants."""

from dataclasses import dataclass, field
from typing import Annotated

from annotated_types import Interval

from rabble.engine import NotFoundError
from rabble.engine.errors import suggest
from rabble.systems.strategy.military.tuning import ArmyTuning, EasyArmy, NormalArmy

Factor = Annotated[float, Interval(ge=0.1, le=100)]


@dataclass
class Skill:
    """How well a commander plays. These are the hard one's values."""

    slowness: Factor = 1.0  # multiplies the time between each manager's turns
    army: ArmyTuning = field(default_factory=ArmyTuning)


@dataclass
class NormalSkill(Skill):
    slowness: Factor = 1.5
    army: NormalArmy = field(default_factory=NormalArmy)


@dataclass
class EasySkill(Skill):
    slowness: Factor = 3.0
    army: EasyArmy = field(default_factory=EasyArmy)


@dataclass
class Commanders:
    """A resource, and tuning."""

    easy: EasySkill = field(default_factory=EasySkill)
    normal: NormalSkill = field(default_factory=NormalSkill)
    hard: Skill = field(default_factory=Skill)
    others: dict[str, Skill] = field(default_factory=dict)
    log_length: Annotated[int, Interval(ge=0, le=10_000)] = 40

    def skill(self, level: str) -> Skill:
        levels = {"easy": self.easy, "normal": self.normal, "hard": self.hard, **self.others}
        if level not in levels:
            raise NotFoundError(f"A commander has no level {level!r:.60}. {suggest(str(level), levels)}")
        return levels[level]
