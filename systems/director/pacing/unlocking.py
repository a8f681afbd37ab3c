"""Which kinds of enemy a mob may have, and how likely each is."""

from rabble.components import Difficulty
from rabble.engine import World
from rabble.systems.director.pacing.events import KindUnlocked
from rabble.systems.director.pacing.state import PacingState
from rabble.systems.director.pacing.tuning import Pacing


def unlock_kinds(world: World) -> None:
    """The cheapest that the level allows comes next, with any others of its cost."""
    tuning, state, level = (
        world.resource(Pacing),
        world.resource(PacingState),
        world.resource(Difficulty).level,
    )
    waiting = {
        name: kind
        for name, kind in tuning.kinds.items()
        if name not in state.unlocked and kind.level <= level
    }
    times = [when for name, when in state.unlocked.items() if name in tuning.kinds]
    if not waiting or (times and state.clock - max(times) < world.ticks(tuning.unlock_gap)):
        return
    cheapest = min(kind.cost for kind in waiting.values())
    for name, kind in waiting.items():
        if kind.cost == cheapest:
            state.unlocked[name] = state.clock
            world.emit(KindUnlocked(name, f"it is the cheapest kind left that level {level:.2f} allows"))


def weights_of_kinds(world: World) -> list[float]:
    """In the order of `Pacing.kinds`. A kind starts rare, and is left out while the level is too low."""
    tuning, state, level = (
        world.resource(Pacing),
        world.resource(PacingState),
        world.resource(Difficulty).level,
    )
    ramp = max(world.ticks(tuning.unlock_ramp), 1)
    return [
        kind.weight * min((state.clock - state.unlocked[name] + 1) / ramp, 1.0)
        if name in state.unlocked and kind.level <= level
        else 0.0
        for name, kind in tuning.kinds.items()
    ]
