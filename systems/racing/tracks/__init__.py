"""Race tracks: roads, sectors, lines to drive, speed profiles, and where cars are."""

from rabble.systems.racing.tracks.files import load_track
from rabble.systems.racing.tracks.generating import generate_track
from rabble.systems.racing.tracks.lines import Line
from rabble.systems.racing.tracks.parts import Shortcut, Surface
from rabble.systems.racing.tracks.roads import Road
from rabble.systems.racing.tracks.samples import Samples
from rabble.systems.racing.tracks.sectors import Sector
from rabble.systems.racing.tracks.track import Located, Track

__all__ = [
    "Line",
    "Located",
    "Road",
    "Samples",
    "Sector",
    "Shortcut",
    "Surface",
    "Track",
    "generate_track",
    "load_track",
]
