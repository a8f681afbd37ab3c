"""The kernel that brings a faction's memory up to date with what it sees."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel

Bits = NDArray[np.uint64]
Bools = NDArray[np.bool_]
Doubles = NDArray[np.float64]
Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

# The columns of a memory's two tables.
FACTS = 8
ID, TICK, FACTION, ARCHETYPE, WIDTH, HEIGHT, FIXED, IN_VIEW = range(FACTS)
FIGURES = 6
X, Y, HEALTH, MAX_HEALTH, DAMAGE_RATE, REACH = range(FIGURES)

SHORTEST_COOLDOWN = 0.1  # seconds: a weapon with none still has a finite rate


@lean_kernel
def _shows(seen: Bits, x: np.float32, y: np.float32, width: int, height: int) -> bool:
    """Whether any cell of a footprint is seen. With no width, it is the cell of the point."""
    width, height = max(width, 1), max(height, 1)
    left, top = math.floor(x - (width - 1) / 2), math.floor(y - (height - 1) / 2)
    for line in range(max(top, 0), min(top + height, seen.shape[0])):
        for cell in range(max(left, 0), min(left + width, 64 * seen.shape[1])):
            if seen[line, cell >> 6] >> np.uint64(cell & 63) & np.uint64(1):
                return True
    return False


@lean_kernel
def note(
    rows: Longs,
    ids: Longs,
    xy: Floats,
    moves: Bools,
    factions: tuple[Bools, Ints],
    archetypes: tuple[Bools, Ints],
    footprints: tuple[Bools, Ints, Ints],
    healths: tuple[Bools, Doubles, Doubles],
    weapons: tuple[Bools, Doubles, Floats, Floats],
    codes: Ints,
    seen: Bits,
    tick: int,
    oldest: int,
    old_facts: Longs,
    old_figures: Floats,
    facts: Longs,
    figures: Floats,
) -> tuple[int, int, bool]:
    """Merge the things in `rows` with the old memory, both in order of id.

    Returns the length of the new one, a text's code that `codes` lacks or else -1, and whether a fixed thing
    has just passed out of view.
    """
    count, old, lost_sight = 0, 0, False
    for place in range(len(rows) + 1):
        row = rows[place] if place < len(rows) else -1
        entity, width, height, shows = 2**62, 0, 0, False
        if row >= 0:
            entity = ids[row]
            if footprints[0][row]:
                width, height = footprints[1][row], footprints[2][row]
            shows = _shows(seen, xy[row, 0], xy[row, 1], width, height)

        while old < len(old_facts) and old_facts[old, ID] <= entity:
            there, fixed = old_facts[old, ID] == entity, old_facts[old, FIXED] != 0
            keep = not (there and shows) and (fixed or old_facts[old, TICK] >= oldest)
            # A unit that is gone from a place that was watched throughout is known to be gone.
            if keep and (fixed or (old_facts[old, IN_VIEW] and not there)):
                x, y = old_figures[old, X], old_figures[old, Y]
                keep = not _shows(seen, x, y, old_facts[old, WIDTH], old_facts[old, HEIGHT])
            if keep:
                for column in range(FACTS):
                    facts[count, column] = old_facts[old, column]
                for column in range(FIGURES):
                    figures[count, column] = old_figures[old, column]
                lost_sight |= fixed and old_facts[old, IN_VIEW] != 0
                facts[count, IN_VIEW] = 0
                count += 1
            old += 1

        if shows:
            if factions[0][row] and codes[factions[1][row]] < 0:
                return 0, np.int64(factions[1][row]), False  # type: ignore[return-value]
            if archetypes[0][row] and codes[archetypes[1][row]] < 0:
                return 0, np.int64(archetypes[1][row]), False  # type: ignore[return-value]
            facts[count, ID], facts[count, TICK], facts[count, IN_VIEW] = entity, tick, 1
            facts[count, FACTION] = codes[factions[1][row]] if factions[0][row] else 0
            facts[count, ARCHETYPE] = codes[archetypes[1][row]] if archetypes[0][row] else 0
            facts[count, WIDTH], facts[count, HEIGHT] = width, height
            facts[count, FIXED] = width > 0 or not moves[row]
            figures[count, X], figures[count, Y] = xy[row, 0], xy[row, 1]
            figures[count, HEALTH] = healths[1][row] if healths[0][row] else 0.0
            figures[count, MAX_HEALTH] = healths[2][row] if healths[0][row] else 0.0
            rate, reach = 0.0, 0.0
            if weapons[0][row]:
                rate = weapons[1][row] / max(np.float64(weapons[2][row]), SHORTEST_COOLDOWN)
                reach = np.float64(weapons[3][row])
            figures[count, DAMAGE_RATE], figures[count, REACH] = rate, reach
            count += 1
    return count, -1, lost_sight
