"""Easy and hard change what the director aims for, or it would soon undo the level at which they start."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval

from rabble.demos.topdown import Match
from rabble.engine import App, InvalidValueError, Phase, World
from rabble.systems.director import Pacing
from rabble.systems.rules import add_vocabulary

Share = Annotated[float, Interval(ge=0, le=1)]


@dataclass
class Pressure:
    thresholds: tuple[Share, Share]
    floor: Annotated[float, Interval(ge=0, le=100)]

    def __post_init__(self) -> None:
        low, high = self.thresholds
        if low > high:
            raise InvalidValueError(f"thresholds: expected the lower first, got {low:g} and {high:g}")


@dataclass
class DifficultyPacing:
    """A section of `tuning`. Normal, and a difficulty that it leaves out, play by `Pacing` as written."""

    easy: Pressure | None = None
    hard: Pressure | None = None


def _apply_pressure(world: World, dt: float) -> None:
    """At every tick, since a reload may rewrite either section."""
    pacing, difficulty = world.resource(Pacing), world.resource(Match).difficulty
    if pressure := getattr(world.resource(DifficultyPacing), difficulty, None):
        pacing.thresholds, pacing.floor = pressure.thresholds, pressure.floor


def difficulty_plugin(app: App) -> None:
    add_vocabulary(app, tuning=[DifficultyPacing])
    app.add_system(_apply_pressure, phase=Phase.STRATEGY, before="pacing")
