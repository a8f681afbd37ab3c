"""The think rate and view angle that a state sets, and the unit's own, which come back afterwards."""

from typing import TypeAlias

import numpy as np

from rabble.components import Sight, Think
from rabble.engine import Batch, Column, World
from rabble.systems.decision.memory import BrainMemory, Layout

Settings: TypeAlias = dict[Column[float], float]

COLUMNS = (Think.interval, Sight.angle)
# Each cell has the bits of a float32, inverted so that 0 is none.
LAYOUT = Layout("settings of states", [f"{column} {which}" for column in COLUMNS for which in ("own", "set")])


def change(world: World, units: Batch, column: Column[float], value: float | None) -> None:
    """Set a state's value, or with None put back the unit's own: whatever anything else set last."""
    units, slot = units.having(column.owner), 2 * COLUMNS.index(column)
    sheet = world.resource(BrainMemory).sheet(LAYOUT)
    lines, array, rows = sheet.lines(units.ids), world.array(column), units.rows
    own, last_set = (~sheet.cells[lines, slot]).view(np.float32), ~sheet.cells[lines, slot + 1]
    own = np.where((array[rows].view(np.int32) == last_set) & (own >= 0), own, array[rows])
    array[rows] = own if value is None else value
    sheet.cells[lines, slot] = 0 if value is None else ~own.view(np.int32)
    sheet.cells[lines, slot + 1] = 0 if value is None else ~array[rows].view(np.int32)
