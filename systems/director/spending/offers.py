"""Something that the director could buy now."""

from collections.abc import Callable
from typing import NamedTuple

from rabble.components import Directive
from rabble.engine import Batch, Vec2


class Offer(NamedTuple):
    order: Directive
    points: int
    promise: float
    place: Vec2
    take: Callable[[], Batch]
