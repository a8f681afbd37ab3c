"""What the letters of a map mean, and the colours of each theme."""

import math
from dataclasses import dataclass

from rabble.demos.rts.art.brush import Colour

LEGEND = {
    ",": ("walkway", 1.0),
    ":": ("yard", 1.0),
    "_": ("boards", 1.0),
    "'": ("ward", 1.0),
    "-": ("line_across", 1.0),
    "|": ("line_down", 1.0),
    "=": ("stripes", 1.0),
    "~": ("pool", 1.0),
    "*": ("lamp", 1.0),
    "%": ("crate", math.inf),
    "0": ("barrel", math.inf),
    "!": ("pillar", math.inf),
    "&": ("ornament", math.inf),
    "$": ("furniture", math.inf),
}
INDOOR_FLOORS = (("boards", (98, 72, 54)), ("checks", (92, 110, 108)))  # the same in every theme


@dataclass(frozen=True)
class Theme:
    name: str
    floors: tuple[tuple[str, Colour], ...]  # the pattern and colour of plain ground, walkways and yards
    roof: Colour
    rim: Colour
    face: Colour
    paint: Colour  # of lines on the ground
    lamp: int
    pool: int
    gloom: int  # of the screen's corners
    accent: int
    music: tuple[float, int]  # a pitch, and the beats in a loop


THEMES = {
    theme.name: theme
    for theme in (
        Theme(
            "streets",
            floors=(("asphalt", (52, 56, 68)), ("slabs", (88, 91, 102)), ("grass", (42, 66, 52))),
            roof=(31, 32, 43),
            rim=(92, 90, 102),
            face=(104, 60, 54),
            paint=(178, 174, 150),
            lamp=0xFFCF8060,
            pool=0x1A2A48B0,
            gloom=0x03051AD8,
            accent=0x9BE15DFF,
            music=(55, 16),
        ),
        Theme(
            "lab",
            floors=(("lino", (104, 116, 126)), ("carpet", (58, 76, 104)), ("tiles", (160, 174, 178))),
            roof=(26, 31, 40),
            rim=(176, 188, 200),
            face=(112, 128, 146),
            paint=(70, 190, 200),
            lamp=0xDFF6FF48,
            pool=0x58E06090,
            gloom=0x020A14B0,
            accent=0x5CD6FFFF,
            music=(65.4, 24),
        ),
        Theme(
            "foundry",
            floors=(("plates", (78, 68, 66)), ("grating", (70, 62, 60)), ("rock", (78, 46, 40))),
            roof=(28, 19, 22),
            rim=(118, 88, 74),
            face=(84, 50, 44),
            paint=(200, 150, 40),
            lamp=0xFF803858,
            pool=0xFF6A18FF,
            gloom=0x180000D0,
            accent=0xFF7A30FF,
            music=(49, 32),
        ),
    )
}
