"""The colours of an analysis, and how many of each mark are drawn, for the picture and the overlay alike."""

import numpy as np
from numpy.typing import NDArray

from rabble.systems.terrain.analysis import TerrainAnalysis

PAPER, WALL, WATER, INK, FAINT = 0x16191FFF, 0x2E333DFF, 0x2F5D8AFF, 0xEEF0F4FF, 0x9199A8FF
CHOKEPOINT, TOWER, SITE, DEPOSIT = 0xE5322DFF, 0x8C2420FF, 0x1D4FC4FF, 0xFFC21AFF
JUMP, HIDDEN, VANTAGE = 0xFF8A00FF, 0x7B3FC4FF, 0x0B8A5CFF
GROUNDS = (0xE4DDBFFF, 0xBFD9B0FF, 0xB9D3DEFF, 0xE8C9B0FF, 0xD3C8E0FF, 0xD8E3A6FF, 0xB4DCCDFF, 0xE6C4CCFF)

MOST_MARKS = 12  # of each ranked kind, on a map of up to 128 x 128. Larger maps have twice as many


def most_marks(analysis: TerrainAnalysis) -> int:
    return MOST_MARKS * (1 if analysis.labels.size <= 128**2 else 2)


def region_colors(analysis: TerrainAnalysis) -> NDArray[np.uint32]:
    """A colour for each region, which those beyond its chokepoints do not have if that can be helped."""
    chosen: list[int] = []
    for region in analysis.regions:
        sides = {side for id in region.chokepoints for side in analysis.chokepoints[id].regions}
        taken = [chosen[side] for side in sides if side < region.id]
        turn = region.id * 3 % len(GROUNDS)
        chosen.append(min(GROUNDS[turn:] + GROUNDS[:turn], key=taken.count))
    return np.array(chosen, np.uint32)
