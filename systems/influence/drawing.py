"""A picture of an influence map."""

import numpy as np

from rabble.engine import World
from rabble.engine.graphics import Canvas, rgba
from rabble.systems.fog.shade import window_of
from rabble.systems.influence.maps import influence

OWN, THREAT, FRONT, WEAK = 0x3C8CFFFF, 0xFF463CFF, 0xFFFFFFFF, 0xFFD24AFF
_MOST_SPOTS = 3


def draw_influence(world: World, canvas: Canvas, faction: str) -> None:
    """Blue where the faction is stronger and red where its enemies are, the front, and the weakest spots."""
    found = influence(world, faction)
    assert world.grid is not None
    left, top, right, bottom = window_of(canvas, world.grid, 0)
    if left >= right or top >= bottom:
        return
    total = found._own + found._threat
    lost = found._threat / np.maximum(total, 1e-9)
    hues = (np.interp(lost, (0.3, 0.7), (OWN >> bits & 0xFF, THREAT >> bits & 0xFF)) for bits in (24, 16, 8))
    red, green, blue = hues
    colors = np.append(rgba(red, green, blue, 170 * (total / max(total.max(), 1e-9)) ** 0.4), 0)
    canvas.wash(colors.take(found._patches.parts.labels[top:bottom, left:right]), (left, top))
    canvas.circle(found.front, 0.3, FRONT)
    if len(spots := found.weak_spots[:_MOST_SPOTS]):
        canvas.circle(spots, 1.2, WEAK, 2)
        canvas.text([str(rank + 1) for rank in range(len(spots))], spots, WEAK, 14, anchor="center")
