"""Grids that are worked out from another, and follow its edits cell by cell."""

import itertools
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from typing import NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from rabble.engine.edit_log import Cells, distinct
from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid

K = TypeVar("K", bound=Hashable)
Costs = NDArray[np.float64]

# The views of one grid, with the views of those, number as many as hold this many cells, within bounds.
KEPT_CELLS = 2**25
FEWEST_KEPT, MOST_KEPT = 8, 64

_CLOCK = itertools.count()


class Rule(ABC):
    """How a view's costs come from its source. It must keep no reference to that grid."""

    layers: tuple[str, ...] = ()
    """Those that it reads."""

    @abstractmethod
    def everywhere(self, source: Grid) -> Costs:
        """The cost of each cell, `[y, x]`."""

    @abstractmethod
    def after(self, source: Grid, changed: Cells) -> tuple[Cells, Costs]:
        """The cells that a change may have reached, and their costs."""


class View(Grid):
    """Only costs: it has no terrain and no layers."""

    def __init__(self, source: Grid, rule: Rule) -> None:
        super().__init__(rule.everywhere(source))
        self._rule = rule
        self._root: weakref.ref[Grid] = source._root if isinstance(source, View) else weakref.ref(source)
        self._seen_version, self._seen_revision = source._version, source._revision
        self._used = next(_CLOCK)

    def set(self, *_: object, **__: object) -> NoReturn:
        raise InvalidValueError("This grid is worked out from another. Edit that one, or a copy() of this.")

    set_layer = set

    def _catch_up(self, source: Grid) -> None:
        logs = filter(None, map(source._layer_edits.get, self._rule.layers))
        edits = [source._cells_since(self._seen_version), *(log.since(self._seen_revision) for log in logs)]
        known = [cells for cells in edits if cells is not None]
        count = sum(map(len, known))
        if len(known) < len(edits) or count > 64 + self._costs.size // 4:
            costs = self._rule.everywhere(source)
            cells = np.flatnonzero(costs != self._costs)
            self._write(cells, costs.take(cells), None)
        elif count:
            self._write(*self._rule.after(source, known[0] if len(known) == 1 else distinct(*known)), None)
        self._seen_version, self._seen_revision = source._version, source._revision


def view(source: Grid, key: K, rule: Callable[[K], Rule]) -> Grid:
    """The view that `rule(key)` describes, up to date. It is the same object until it is pushed out."""
    found: View | None = source._views.get(key)
    if found is None:
        found = source._views[key] = View(source, rule(key))
        _drop_least_used(found._root() or source)
    elif found._seen_revision != source._revision:
        found._catch_up(source)
    found._used = next(_CLOCK)
    return found


def _drop_least_used(root: Grid) -> None:
    most = min(max(KEPT_CELLS // root.costs.size, FEWEST_KEPT), MOST_KEPT)
    while len(family := list(_family(root))) > most:
        source, key = min(family, key=lambda each: _last_used(each[0]._views[each[1]]))
        del source._views[key]


def _family(source: Grid) -> Iterator[tuple[Grid, object]]:
    for key, each in source._views.items():
        yield from _family(each)
        yield source, key


def _last_used(kept: View) -> int:
    return max([kept._used, *map(_last_used, kept._views.values())])
