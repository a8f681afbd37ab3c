"""Playing by the rules in the files, but for some values."""

import contextlib
import contextvars
from collections.abc import Iterator, Mapping
from typing import Any

from rabble.engine import InvalidValueError, NotFoundError
from rabble.systems.rules import features
from rabble.systems.rules.book import Book
from rabble.systems.rules.document import parse
from rabble.systems.rules.files import Files
from rabble.systems.rules.problems import Problem, RulesError
from rabble.systems.rules.rewriting import Rewriter, as_plain, as_yaml, held

_PROBE = "overriding_probe"


class Overrides:
    """`written` has what the files themselves say at each path that has been put in, or else None."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.written: dict[str, Any] = {}
        self._values = values
        self._misses: dict[str, str] = {}
        self._files: dict[str, str] = {}  # the text of each that was read, by its path

    def check(self) -> None:
        """Raise if a value has had no place in the rules so far."""
        unread = "The game has read no rules: it did not call add_rules."
        if lost := [path for path in self._values if path not in self.written]:
            raise RulesError(_problem(path, self._misses.get(path, unread)) for path in lost)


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
    plain = {}
    for path, value in values.items():
        if not all(path.split(".")):
            raise InvalidValueError(f"{path!r:.200} is no dotted path, such as 'archetypes.orc.stats.speed'.")
        if inner := next((each for each in values if each.startswith(f"{path}.")), None):
            raise InvalidValueError(f"{inner!r:.200} is a part of {path!r:.200}. Give only one of them.")
        try:
            plain[path] = as_plain(value)
        except InvalidValueError as error:
            raise InvalidValueError(f"The value of {path!r:.200}: {error}.") from None
    return plain


def overridden(book: Book, files: Files) -> dict[str, str] | None:
    """The files' texts with the values in force put in, or None if these files have no place for any."""
    blocks = _open.get()
    for block in blocks:
        block._files |= {files.paths[name]: text for name, text in files.texts.items()}
    values = {path: value for block in blocks for path, value in block._values.items()}
    if not values or any(parse(files.paths[name], text)[1] for name, text in files.texts.items()):
        return None
    rewriter, placed = _rewriter(book, files), {}
    for path, value in values.items():
        try:
            old = rewriter.put(path, value)
            _check_that_it_counts(book, files, path)
        except NotFoundError as error:  # other files may yet be added
            for block in blocks:
                block._misses[path] = str(error)
        else:
            placed[path] = value
            for block in blocks:
                if path in block._values:
                    block.written[path] = old and held(old)
    if not placed:
        return None
    texts = rewriter.texts()
    if problems := book.rules(texts).problems:
        raise RulesError(_blamed(book, files, placed, problems))
    return texts


def _rewriter(book: Book, files: Files) -> Rewriter:
    return Rewriter(files.texts, files.paths, {*features.TUNING, *book.vocabulary.tuning})


def _check_that_it_counts(book: Book, files: Files, path: str) -> None:
    """What is only there to be inherited may be overridden by every heir.

    So a stat that no real archetype has is put in its place: whoever reads that objects.
    """
    probe = _rewriter(book, files)
    file, keys, _ = probe.find(path)
    archetypes = {name: held(value) for name, (_, value) in probe.section("archetypes").items()}
    abstract = {name for name, each in archetypes.items() if isinstance(each, dict) and each.get("abstract")}
    is_inherited = keys[0] == "stats" or (keys[0] == "archetypes" and keys[1] in abstract)
    if is_inherited and len(abstract) < len(archetypes):
        probe.write(file, keys, f"${_PROBE}")
        probe.write(file, ["archetypes", _PROBE], {"abstract": True, "stats": {_PROBE: 0}})
        if not book.rules(probe.texts()).problems:
            raise NotFoundError(
                "It would change nothing: every archetype that could inherit it has a value of its own."
            )


def _blamed(book: Book, files: Files, values: dict[str, Any], problems: list[Problem]) -> list[Problem]:
    """Each problem under the value that brings it, or else under them all."""
    own = book.rules(files.texts).problems
    if own:
        return own
    found = []
    for path, value in values.items():
        alone = _rewriter(book, files)
        alone.put(path, value)
        messages = {each.message for each in book.rules(alone.texts()).problems}
        found += [_problem(f"{path}={as_yaml(value):.60}", message) for message in messages]
    together = " with ".join(f"{path}={as_yaml(value):.60}" for path, value in values.items())
    return found or [_problem(together, each.message) for each in problems]


def _problem(subject: str, message: str) -> Problem:
    return Problem("", 0, 0, f"{subject}: {message}")
