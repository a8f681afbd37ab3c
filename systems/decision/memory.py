"""What brains remember about each unit beyond its components: timers, counts, running nodes, history."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rabble.engine import InvalidValueError, World, transient
from rabble.engine.kernels import lean_kernel

Cells: TypeAlias = NDArray[np.int32]
Lines: TypeAlias = NDArray[np.int64]

_NEAR = 32  # lines within which the next unit mostly is, where they take turns


@dataclass(frozen=True, eq=False)
class Layout:
    """The slots that a brain needs for each unit. In a `worded` slot, a number stands for one of `words`.

    Slots and words go by name, so the memory outlasts an edit of the brain. `mend` is then called.
    """

    key: str
    slots: Sequence[str]
    words: Sequence[str] = ()
    worded: Sequence[int] = ()
    mend: Callable[[Cells], None] | None = None
    lost: str = ""  # the word that takes the place of any that has gone


@dataclass
class Sheet:
    """A line of `cells` for each of the ascending `ids`. A cell is 0 at first."""

    slots: list[str]
    words: list[str]
    ids: NDArray[np.int64]
    cells: Cells
    layout: Layout | None = transient(lambda: None)  # the last that it was found to fit
    exists: Callable[[Any], Any] | None = transient(lambda: None)

    def lines(self, ids: NDArray[np.int64], found: Lines | None = None) -> Lines:
        """The line of each id, which is added if it has none. That moves the others, and renews `cells`."""
        found = np.empty(len(ids), np.int64) if found is None else found
        if _find(self.ids, _read_only(ids), found):
            self._add(np.unique(ids[found < 0]))
            _find(self.ids, _read_only(ids), found)
        return found

    def find(self, ids: NDArray[np.int64]) -> Lines:
        """The line of each id, or -1."""
        found = np.empty(len(ids), np.int64)
        _find(self.ids, _read_only(ids), found)
        return found

    def _add(self, ids: NDArray[np.int64]) -> None:
        kept = self.exists(self.ids) if self.exists else slice(None)
        places = np.searchsorted(self.ids[kept], ids)
        self.ids = np.insert(self.ids[kept], places, ids)
        self.cells = np.ascontiguousarray(np.insert(self.cells[kept], places, 0, axis=0))

    def fit(self, layout: Layout) -> None:
        slots, words = list(layout.slots), list(layout.words)
        if (slots, words) != (self.slots, self.words):
            old = {name: slot for slot, name in enumerate(self.slots)}
            cells = np.zeros((len(self.ids), len(slots)), np.int32)
            for slot, name in enumerate(slots):
                if name in old:
                    cells[:, slot] = self.cells[:, old[name]]
            numbers = np.array(
                [*(words.index(word if word in words else layout.lost) for word in self.words if words), 0]
            )
            for slot in layout.worded:
                cells[:, slot] = numbers.take(cells[:, slot], mode="clip")
            self.slots, self.words, self.cells = slots, words, cells
            if layout.mend:
                layout.mend(cells)
        for slot in layout.worded:  # kernels look words up unchecked, and these may be from a file
            self.cells[:, slot] = self.cells[:, slot].clip(0, len(words) - 1)
        self.layout = layout


def _read_only(ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """As a batch's ids are, so that one compiled kernel serves all."""
    if ids.flags.writeable:
        ids = np.array(ids, np.int64)
        ids.flags.writeable = False
    return ids


@dataclass
class BrainMemory:
    """A resource: the sheet of each brain, or of each part of one, that has needed any."""

    sheets: dict[str, Sheet] = field(default_factory=dict)
    # How a sheet tells whose lines it may drop. A load leaves it as the plugin set it.
    exists: Callable[[Any], Any] | None = transient(lambda: None)

    def sheet(self, layout: Layout) -> Sheet:
        sheet = self.sheets.get(layout.key)
        if sheet is None:
            blank = Sheet([], [], np.zeros(0, np.int64), np.zeros((0, 0), np.int32))
            sheet = self.sheets[layout.key] = blank
        if sheet.layout is not layout:
            sheet.fit(layout)
            sheet.exists = self.exists
        return sheet


def check_sheets(world: World) -> None:
    """Kernels do not check their indices, so a file's sheets must be sound."""
    sheets = world.resource(BrainMemory).sheets
    if not isinstance(sheets, dict):
        raise InvalidValueError("Its brains' memory is damaged.")
    for key, sheet in sheets.items():
        if not _is_sound(sheet):
            raise InvalidValueError(f"Its memory of the brain {key!r} is damaged.")


def _is_sound(sheet: Any) -> bool:
    return (
        isinstance(sheet, Sheet)
        and all(isinstance(names, list) for names in (sheet.slots, sheet.words))
        and all(isinstance(name, str) for name in (*sheet.slots, *sheet.words))
        and all(isinstance(array, np.ndarray) for array in (sheet.ids, sheet.cells))
        and sheet.ids.dtype == np.int64
        and sheet.ids.ndim == 1
        and sheet.cells.dtype == np.int32
        and sheet.cells.shape == (len(sheet.ids), len(sheet.slots))
        and bool((np.diff(sheet.ids) > 0).all())
    )


@lean_kernel
def _find(known: NDArray[np.int64], ids: NDArray[np.int64], lines: Lines) -> int:
    """Returns how many are not known."""
    missing, line = 0, -1
    for place in range(len(ids)):
        line += 1  # the next line, where everyone thinks
        if line + _NEAR < len(known) and known[line] < ids[place] <= known[line + _NEAR]:
            below = 0
            for step in range(_NEAR):
                below += known[np.uint64(line + step)] < ids[place]
            line += below
        elif line >= len(known) or known[line] != ids[place]:
            line, span = 0, len(known)
            while span > 1:
                half = span >> 1
                line += half * (known[line + half] <= ids[place])
                span -= half
        if line < len(known) and known[line] == ids[place]:
            lines[place] = line
        else:
            lines[place] = -1
            missing += 1
    return missing
