"""The rule by which the rating moves the difficulty."""

from rabble.components import Difficulty
from rabble.engine import World
from rabble.systems.director.pacing.events import TrendChanged
from rabble.systems.director.pacing.state import PacingState
from rabble.systems.director.pacing.tuning import Pacing


def move_level(world: World, seconds: float) -> None:
    tuning, state, difficulty = (
        world.resource(Pacing),
        world.resource(PacingState),
        world.resource(Difficulty),
    )
    low, high = tuning.thresholds
    excess = state.rating - min(max(state.rating, low), high) if tuning.fixed_level is None else 0.0
    if tuning.fixed_level is not None:
        difficulty.level = tuning.fixed_level
    if (trend := (excess > 0) - (excess < 0)) != state.trend:
        state.trend, state.trend_since = trend, state.clock
        world.emit(TrendChanged(trend, state.rating, difficulty.level, _reason(tuning, state)))
    if tuning.fixed_level is None:
        haste = tuning.streak_factor if state.clock - state.trend_since >= world.ticks(tuning.streak) else 1
        level = max(difficulty.level + tuning.rate * excess * haste * seconds, tuning.floor)
        difficulty.level = level if tuning.ceiling is None else min(level, tuning.ceiling)


def _reason(tuning: Pacing, state: PacingState) -> str:
    if tuning.fixed_level is not None:
        return f"the level is fixed at {tuning.fixed_level:g}"
    low, high = tuning.thresholds
    where = {1: f"over {high:g}", 0: f"between {low:g} and {high:g}", -1: f"under {low:g}"}[state.trend]
    return f"the rating, {state.rating:.2f}, is {where}"
