"""What `add_system` takes as `when`."""

import math
import numbers
from collections.abc import Callable

from rabble.engine.errors import InvalidValueError
from rabble.engine.world import World


def every(seconds: float) -> Callable[[World], bool]:
    """Holds on the first tick, and then once in that many seconds, rounded to whole ticks."""
    if not isinstance(seconds, numbers.Real) or not 0 < seconds < math.inf:
        raise InvalidValueError(f"every: expected a number of seconds above 0, got {seconds!r:.60}")

    def is_time(world: World) -> bool:
        return world.tick % max(1, world.ticks(seconds)) == 0

    is_time.__name__ = f"every({seconds:g})"
    return is_time
