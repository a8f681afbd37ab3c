"""Where a skirmish is played: on a map made from the seed, or on one from a file."""

from rabble.demos.skirmish.maps.generated import generate
from rabble.demos.skirmish.maps.layout import BOAT, FOOT, WATER, Layout, islands

__all__ = ["BOAT", "FOOT", "WATER", "Layout", "generate", "islands"]
