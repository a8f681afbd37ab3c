"""Playing by the rules in the files, but for some values."""

import contextlib
import contextvars
import hashlib
import math
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from rabble.engine import InvalidValueError
from rabble.systems.rules.book import Book
from rabble.systems.rules.document import MAX_DEPTH
from rabble.systems.rules.files import Files
from rabble.systems.rules.problems import Problem, RulesError

_LARGEST_FILE = 2**30


class Overrides:
    """`written` has what the files themselves say at each path that has been put in, or else None."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.written: dict[str, Any] = {}
        self._values = values
        self._misses: dict[str, str] = {}
        self._files: dict[str, str] = {}  # a digest of each that the rules were made from, by its path

    def check(self) -> None:
        """Raise if a value has had no place in the rules so far."""
        unread = "The game has read no rules: it did not call add_rules."
        if lost := self._unplaced():
            raise RulesError(problem_of(path, self._misses.get(path, unread)) for path in lost)

    def _unplaced(self) -> list[str]:
        return [path for path in self._values if path not in self.written]


_open: contextvars.ContextVar[tuple[Overrides, ...]] = contextvars.ContextVar("overriding", default=())


@contextlib.contextmanager
def overriding(values: Mapping[str, Any]) -> Iterator[Overrides]:
    """In here `add_rules` reads its files with these values put in, by paths like "tuning.Night.length".

    A value that the rules refuse raises there. One that has found no place raises as the block ends.
    """
    overrides = Overrides(checked_values(values))
    token = _open.set((*_open.get(), overrides))
    try:
        yield overrides
    finally:
        _open.reset(token)
    overrides.check()


def checked_values(values: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(values, Mapping) or not all(isinstance(path, str) for path in values):
        raise InvalidValueError(f"Expected a dict of dotted paths and their values, got {values!r:.60}.")
    checked = {}
    for path, value in values.items():
        if not all(path.split(".")):
            raise InvalidValueError(f"{path!r:.200} is no dotted path, such as 'archetypes.orc.stats.speed'.")
        if inner := next((each for each in values if each.startswith(f"{path}.")), None):
            raise InvalidValueError(f"{inner!r:.200} is a part of {path!r:.200}. Give only one of them.")
        try:
            checked[path] = as_plain(value)
        except InvalidValueError as error:
            raise InvalidValueError(f"The value of {path!r:.200}: {error}.") from None
    return checked


def as_plain(value: object, depth: int = 0) -> Any:
    """`value` as a file could hold it: numpy's numbers become Python's, and tuples lists."""
    if depth > MAX_DEPTH:
        raise InvalidValueError(f"it is nested deeper than the limit of {MAX_DEPTH}")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) and not math.isnan(value):
        return float(value)
    if isinstance(value, list | tuple):
        return [as_plain(each, depth + 1) for each in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {str(key): as_plain(each, depth + 1) for key, each in value.items()}
    raise InvalidValueError(f"expected a number, text, true or false, a list or a mapping, got {value!r:.60}")


def overridden(book: Book, files: Files) -> dict[str, str] | None:
    """The files' texts with the values in force put in, or None if these files have no place for any."""
    blocks = _open.get()
    values = {path: value for block in blocks for path, value in block._values.items()}
    if not values:
        return None
    from rabble.systems.rules.rewriting import rewritten  # it loads the editor

    texts, written, misses = rewritten(book, files, values)
    for block in blocks:
        block.written |= {path: as_plain(old) for path, old in written.items() if path in block._values}
        block._misses |= misses  # other files may yet be added
    return texts if written else None


def note_files(paths: Iterable[str]) -> None:
    """So that a sweep can tell which of its runs these files have been edited since."""
    if blocks := _open.get():
        digests = {os.path.normpath(path): each for path in paths if (each := file_digest(path))}
        for block in blocks:
            block._files |= digests


def file_digest(path: str) -> str | None:
    try:
        if Path(path).is_file() and Path(path).stat().st_size <= _LARGEST_FILE:
            with Path(path).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except (OSError, ValueError):
        pass
    return None


def problem_of(subject: str, message: str) -> Problem:
    return Problem("", 0, 0, f"{subject}: {message}")
