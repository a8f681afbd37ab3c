"""Where the game wants its bot to go."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from rabble.engine import InvalidValueError, Vec2, World
from rabble.systems.perception._points import as_points


@dataclass
class BotGoals:
    """A resource: what `guide_bot` was given, and what the bot has found out."""

    places: list[Vec2] = field(default_factory=list)
    nearest_first: bool = False
    roam: float = 0.0
    left: list[Vec2] = field(default_factory=list)
    post: Vec2 | None = None  # the ground that it holds once none is left
    known_pickups: list[int] = field(default_factory=list)


def guide_bot(
    world: World, places: ArrayLike = (), *, nearest_first: bool = False, roam: float = 0.0
) -> None:
    """Have the bot visit these places, and then hold the last, hunting within `roam` cells' walk of it.

    Giving the same places again changes nothing, so a rule may do it at every tick.
    """
    if not isinstance(roam, int | float) or not roam >= 0:
        raise InvalidValueError(f"guide_bot: expected a roam of 0 or more, got {roam!r:.60}")
    points = as_points(places, "guide_bot: places")[0].tolist() if np.size(places) else []
    goals, wanted = world.resource(BotGoals), [(x, y) for x, y in points]
    goals.nearest_first, goals.roam = bool(nearest_first), min(float(roam), 1e9)
    if wanted != goals.places:
        goals.places, goals.left, goals.post = wanted, list(wanted), None
