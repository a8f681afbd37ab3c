"""Where a skirmish is played: on a map made from the seed, or on one from a file."""

from rabble.demos.skirmish.maps.generated import generate
from rabble.demos.skirmish.maps.layout import BOAT, FOOT, WATER, Layout, islands
from rabble.demos.skirmish.maps.loaded import on_map

__all__ = ["BOAT", "FOOT", "WATER", "Layout", "generate", "islands", "on_map"]
