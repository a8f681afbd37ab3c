"""The world: everything that a system can read or change."""

import copy
import enum
import functools
import hashlib
import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import MISSING
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.batch import Floats, all_true, checked_values, take_rows
from rabble.engine.column_copy import NameCopy, name_copy
from rabble.engine.component import Column
from rabble.engine.encoding import Encoded, Encoder
from rabble.engine.entities import Entities, EntityIds, as_ids
from rabble.engine.errors import InvalidValueError, NotFoundError, RabbleError, suggest
from rabble.engine.events import EventLog
from rabble.engine.grid import Grid
from rabble.engine.kinds import Array, Codes, Vec2, fits_whole
from rabble.engine.rows import Ids, Rows
from rabble.engine.store import check_kinds

T = TypeVar("T")
E = TypeVar("E", bound=enum.Enum)

_USUAL_DEFAULT = {np.dtype(kind): kind for kind in (int, float, bool)}  # which needs no check


class World(Entities):
    """Entities, resources, events and the grid. An `App` makes one, and hands it to each system."""

    def __init__(self, grid: Grid | None, seed: int, tick_rate: float, names: Codes | None = None) -> None:
        super().__init__(names)
        self._grid = grid
        self._seed = seed
        self._tick_rate = float(tick_rate)
        self._tick = 0
        self._resources: dict[type, Any] = {}
        self._transient: set[type] = set()
        self._new_resources: list[type] = []
        self._first_values: dict[type, Encoded] = {}
        self._streams: dict[str, np.random.Generator] = {}
        self._transient_streams: dict[str, np.random.Generator] = {}
        self._drawing = False
        self._events = EventLog()
        self._handlers: dict[type, Callable[[World, Any], None]] = {}
        self._commands: deque[Any] = deque()

    @property
    def tick(self) -> int:
        """How many ticks have been completed."""
        return self._tick

    @property
    def dt(self) -> float:
        """The length of a tick, in seconds."""
        return 1.0 / self._tick_rate

    def ticks(self, seconds: float) -> int:
        """The whole number of ticks nearest to a time."""
        if not math.isfinite(seconds):
            raise InvalidValueError(f"world.ticks: expected a finite number of seconds, got {seconds}")
        return math.floor(seconds * self._tick_rate + 0.5)

    @property
    def grid(self) -> Grid | None:
        """The terrain, or None on the open plane."""
        return self._grid

    def resource(self, kind: type[T]) -> T:
        """The one object of this type that `app.add_resource` added."""
        try:
            found: T = self._resources[kind]
        except KeyError:
            name = getattr(kind, "__name__", str(kind))
            known = suggest(name, (each.__name__ for each in self._resources))
            raise NotFoundError(
                f"There is no resource {name}: add it with app.add_resource. {known}"
            ) from None
        return found

    def rng(self, name: str, *, transient: bool = False) -> np.random.Generator:
        """The random stream of this name. It depends on the seed and the name, and on no other stream.

        A `transient` stream is no part of the game's state. It is for drawing, and must decide nothing.
        """
        if transient:
            if name not in self._transient_streams:
                self._transient_streams[name] = np.random.Generator(_bit_generator(self._seed, name).jumped())
            return self._transient_streams[name]
        if self._drawing:
            raise RabbleError(
                f"Drawing must not change the game, as world.rng({name!r}) would. "
                f"Use world.rng({name!r}, transient=True)."
            )
        if name not in self._streams:
            self._streams[name] = np.random.Generator(_bit_generator(self._seed, name))
        return self._streams[name]

    def _first_state(self, name: str) -> dict[str, Any]:
        return _first_state(self._seed, name)

    def send(self, command: object) -> None:
        """Queue a copy of a command, for the start of the next tick."""
        kind = type(command)
        if isinstance(command, type):
            raise TypeError(f"Expected a command, got its class. Write {command.__name__}(...).")
        if kind not in self._handlers:
            known = suggest(kind.__name__, (each.__name__ for each in self._handlers))
            raise NotFoundError(
                f"Nothing handles the command {kind.__name__}: add its plugin, or call app.add_command. "
                f"{known}"
            )
        Encoder(is_input=True).encode(command, kind.__name__)
        self._commands.append(copy.deepcopy(command))

    def emit(self, event: object) -> None:
        """Send an event. Later systems see it in this tick, and the others in the next."""
        self._events.emit(event, self._tick)

    def emit_many(self, kind: type, /, **fields: ArrayLike) -> None:
        """Emit many events of one dataclass, given an array for each field."""
        self._events.emit_many(kind, fields, self._tick)

    def events(self, kind: type[T]) -> list[T]:
        """The events sent since this system last ran, in order. Between ticks: those since the last began."""
        return [event for run in self._events.visible(kind, self._tick) for event in run.as_objects(kind)]

    def event_arrays(self, kind: type, *fields: str) -> tuple[Array, ...]:
        """The same events as `events`, as an array for each of the named fields."""
        return self._events.arrays(kind, fields, self._tick)

    @overload
    def exists(self, ids: int | np.integer[Any]) -> bool: ...
    @overload
    def exists(self, ids: EntityIds) -> NDArray[np.bool_]: ...
    def exists(self, ids: EntityIds) -> bool | NDArray[np.bool_]:
        """Whether each entity is there: a bool for one id, and a mask in the same order for many."""
        if isinstance(ids, int | np.integer):
            return self.has(int(ids))
        return self.rows(ids) >= 0

    @overload
    def gather(self, column: Column[bool], ids: EntityIds, default: Any = ...) -> NDArray[np.bool_]: ...  # type: ignore[overload-overlap]
    @overload
    def gather(self, column: Column[int], ids: EntityIds, default: Any = ...) -> NDArray[np.int64]: ...
    @overload
    def gather(self, column: Column[float] | Column[Vec2], ids: EntityIds, default: Any = ...) -> Floats: ...
    @overload
    def gather(self, column: Column[str] | Column[E], ids: EntityIds, default: Any = ...) -> NameCopy: ...
    def gather(self, column: Column[Any], ids: EntityIds, default: Any = MISSING) -> Array:
        """The column's value for each id; `default`, or else the column's own, where there is none."""
        ids = as_ids(ids)
        rows, found = self._rows_having(column, ids)
        values = column.kind.decode(take_rows(self.array(column), rows), self._names)
        if not all_true(found):
            default = column.default if default is MISSING else default
            if default is MISSING:
                raise NotFoundError(
                    f"{column} has no default, so gather needs default= for entity {ids[~found][0]}"
                )
            try:
                _fill_in(values, ~found, default)
            except (TypeError, ValueError, OverflowError):
                raise column.refusal(f"gather cannot use default={default!r:.60}") from None
        return name_copy(values, column) if column.kind.coded else values

    def accumulate(self, column: Column[Any], ids: EntityIds, values: ArrayLike) -> None:
        """Add to the column for each id, counting every repeat."""
        ids = as_ids(ids)
        rows, found = self._rows_having(column, ids)
        if column.kind.coded or column.kind.dtype.kind == "b":
            raise column.refusal("only numbers can be accumulated")
        shape = (len(ids), *column.kind.shape)
        amounts = np.asarray(values)
        if amounts.dtype.kind not in "fiub" or amounts.shape not in (shape, shape[1:], ()):
            raise column.refusal(f"expected one number or an array of shape {shape}, got {values!r:.60}")
        if not all_true(found):
            rows, amounts = rows[found], amounts[found] if amounts.shape == shape else amounts
        array = self.array(column)
        if array.dtype == np.float64:
            before = take_rows(array, rows)
            try:
                np.add.at(array, rows, amounts)
                checked_values(self, column, take_rows(array, rows), self._table.ids.take(rows))
            except BaseException:
                array[rows] = before
                raise
        else:
            # Summed apart from the column, where a narrow type can neither overflow nor round each step.
            distinct, places = np.unique(rows, return_inverse=True)
            totals = take_rows(array, distinct).astype(np.result_type(array, amounts, np.int64), copy=False)
            np.add.at(totals, places, amounts)
            array[distinct] = checked_values(self, column, totals, self._table.ids.take(distinct))

    def _rows_having(self, column: Column[Any], ids: Ids) -> tuple[Rows, NDArray[np.bool_]]:
        if type(column) is not Column:
            raise _not_a_column(column)
        self._sync()
        rows = self._table.find(ids)
        return rows, self._stores[column.owner].present.take(rows) & (rows >= 0)

    # The door for kernels. What these return holds until an entity is next spawned.

    def array(self, column: Column[Any]) -> Array:
        """The column itself, indexed by row. Writes are not checked; text and enums are codes."""
        if self._journal:
            self._pick_up_raw_changes()
        if type(column) is not Column:
            raise _not_a_column(column)
        return self._array(column)

    def rows(self, ids: EntityIds) -> Rows:
        """The row of each id, or -1 where there is no such entity."""
        self._sync()
        return self._table.find(as_ids(ids))

    def present(self, kind: type) -> NDArray[np.bool_]:
        """Whether each row has this component. Do not write to it."""
        if self._journal:
            self._pick_up_raw_changes()
        if not isinstance(kind, type):
            check_kinds(kind)
        return self._stores[kind].present

    @property
    def row_ids(self) -> Ids:
        """The entity in each row, or `NO_ENTITY`. Do not write to it."""
        self._sync()
        return self._table.ids

    def code(self, text: str) -> int:
        """The number that stands for this text in `array`. Compare codes only for equality."""
        if not isinstance(text, str):
            raise InvalidValueError(f"Only text has a code, got {text!r:.60}")
        return self._names.code(str.__str__(text))

    @property
    def names(self) -> Sequence[str]:
        """The text of each code."""
        return self._names.values


def _bit_generator(seed: int, name: str) -> np.random.PCG64:
    if not isinstance(name, str):
        raise TypeError(f"A random stream's name is text, got {name!r:.60}")
    return np.random.PCG64(int.from_bytes(hashlib.sha256(f"{seed}:{name}".encode()).digest(), "little"))


@functools.lru_cache(maxsize=1024)
def _first_state(seed: int, name: str) -> dict[str, Any]:
    return dict(_bit_generator(seed, name).state)


def _not_a_column(given: object) -> TypeError:
    return TypeError(f"Expected a column such as Health.current, got {given!r:.60}")


def _fill_in(values: Array, lacking: NDArray[np.bool_], default: Any) -> None:
    """`default` is one value for all, or one for each."""
    if type(default) is _USUAL_DEFAULT.get(values.dtype):
        values[lacking] = default
        return
    given = np.asarray(default, object if values.dtype.kind == "O" else None)
    if values.dtype.kind != "O" and not fits_whole(given, values.dtype):
        raise ValueError
    values[lacking] = given[lacking] if given.shape == values.shape else given
