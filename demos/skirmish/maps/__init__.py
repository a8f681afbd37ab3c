"""Where a skirmish is played: on a map made from the seed, or on one from a file."""

from rabble.demos.skirmish.maps.generated import generate as generate
from rabble.demos.skirmish.maps.layout import BOAT as BOAT
from rabble.demos.skirmish.maps.layout import FOOT as FOOT
from rabble.demos.skirmish.maps.layout import WATER as WATER
from rabble.demos.skirmish.maps.layout import Layout as Layout
from rabble.demos.skirmish.maps.layout import islands as islands
from rabble.demos.skirmish.maps.loaded import on_map as on_map
