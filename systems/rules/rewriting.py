"""Puts a value into the text of a set of rules, by its dotted path."""

import functools
from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

from rabble.engine import InvalidValueError, NotFoundError
from rabble.systems.editing.spelling import Hex, plain, read_typed, spell
from rabble.systems.editing.text import put
from rabble.systems.rules import features
from rabble.systems.rules.book import Book
from rabble.systems.rules.document import Value, parse
from rabble.systems.rules.files import Files
from rabble.systems.rules.overrides import problem_of
from rabble.systems.rules.problems import Problem, RulesError
from rabble.systems.rules.scope import SECTIONS, near

Keys: TypeAlias = tuple[str | int, ...]

_PROBE = "overriding_probe"


def rewritten(
    book: Book, files: Files, values: dict[str, Any]
) -> tuple[dict[str, str], dict[str, Any], dict[str, str]]:
    """The new texts, what was written at each path that has a place, and why each other has none."""
    if any(parse(files.paths[name], text)[1] for name, text in files.texts.items()):
        raise RulesError(book.rules(files.texts).problems)
    rewriter, written, misses = _rewriter(book, files), {}, {}
    for path, value in values.items():
        try:
            _check_that_it_counts(book, files, path)
            old = rewriter.put(path, value)
            written[path] = old and plain(old)
        except NotFoundError as error:
            misses[path] = str(error)
        except InvalidValueError as error:
            raise RulesError([problem_of(path, str(error))]) from None
    if problems := book.rules(rewriter.texts).problems:
        raise RulesError(_blamed(book, files, {path: values[path] for path in written}, problems))
    return rewriter.texts, written, misses


class Rewriter:
    """A set of files that can be parsed. `tunings` are the names that may be added under `tuning`."""

    def __init__(self, texts: Mapping[str, str], paths: Mapping[str, str], tunings: Collection[str]) -> None:
        self.texts, self._tunings = dict(texts), tunings
        self._roots = {name: parse(paths[name], text)[0] for name, text in texts.items()}

    def section(self, title: str) -> dict[str, tuple[str, Value]]:
        """Its entries in all the files, each with the name of its file."""
        return {
            key: (name, value)
            for name, root in self._roots.items()
            for key, value in _entries(_entries(root).get(title)).items()
        }

    def find(self, path: str) -> tuple[str, Keys, Value | None]:
        """The file, the keys that lead to the value, and the value if one is written there."""
        title, _, rest = path.partition(".")
        if title not in SECTIONS:
            raise NotFoundError(f"Rules have no section {title!r:.60}. {self._hint(path)}")
        entries = self.section(title)
        name, rest = _first_key(rest, entries)
        if name not in entries and not (title == "tuning" and name in self._tunings):
            known = [*entries, *(self._tunings if title == "tuning" else ())]
            raise NotFoundError(f"There is no {name!r:.60} under `{title}`. {near(name, known)}")
        file, at = entries.get(name, (next(iter(self._roots)), None))
        keys: list[str | int] = [title, name]
        while rest:
            (key, rest), above = _first_key(rest, _entries(at)), ".".join(map(str, keys))
            if at and isinstance(at.held, list):
                if key not in map(str, range(len(at.held))):
                    raise NotFoundError(f"{above} is {at.shown()}, whose items count from 0.")
                at = at.held[int(key)]
                keys.append(int(key))
            elif at and not isinstance(at.held, dict | None):
                raise NotFoundError(f"It is written {at.shown()}, with no {key!r:.60}. Use {above}.")
            else:
                at = _entries(at).get(key)
                keys.append(key)
        if at is None and title == "archetypes" and len(keys) > 3 and keys[2] == "stats":
            self._check_stat(str(keys[3]))
        return file, tuple(keys), at

    def _check_stat(self, name: str) -> None:
        known = {*self.section("stats")}
        for _, archetype in self.section("archetypes").values():
            known |= {*_entries(_entries(archetype).get("stats"))}
        if name not in known:
            raise NotFoundError(f"There is no stat {name!r:.60}. {near(name, known)}")

    def _hint(self, path: str) -> str:
        """The section may be misspelt, or left out with more of the path."""
        written: list[str] = []

        def walk(value: Value | None, prefix: str) -> None:
            for key, each in _entries(value).items():
                written.append(prefix + key)
                walk(each, f"{prefix}{key}.")

        for root in self._roots.values():
            walk(root, "")
        parts = path.split(".")
        fuller = [
            each for each in written if each.endswith(f".{parts[-1]}") and {*parts} <= {*each.split(".")}
        ]
        return f"Did you mean {fuller[0]!r}?" if fuller else near(parts[0], SECTIONS)

    def put(self, path: str, value: Any) -> Value | None:
        """Returns what was written there."""
        file, keys, old = self.find(path)
        if old and old.held and isinstance(old.held, dict) and type(value) in (int, float):
            raise NotFoundError(f"It is a mapping. Name one of its values: {', '.join(old.held):.200}.")
        if old and old.hex_digits and type(value) is int and value >= 0:
            value = Hex(value)
            value.digits = old.hex_digits
        if old is None or spell(plain(old)) != spell(value):
            self.write(file, keys, value)
        return old

    def write(self, file: str, keys: Keys, value: Any) -> None:
        self.texts[file] = _edited(self.texts[file], keys, spell(value))


def _rewriter(book: Book, files: Files) -> Rewriter:
    return Rewriter(files.texts, files.paths, {*features.TUNING, *book.vocabulary.tuning})


def _check_that_it_counts(book: Book, files: Files, path: str) -> None:
    """What is only there to be inherited may be overridden by every heir.

    So a stat that no real archetype has is put in its place: whoever reads that objects.
    """
    probe = _rewriter(book, files)
    file, keys, _ = probe.find(path)
    archetypes = {name: plain(value) for name, (_, value) in probe.section("archetypes").items()}
    abstract = {name for name, each in archetypes.items() if isinstance(each, dict) and each.get("abstract")}
    is_inherited = keys[0] == "stats" or (keys[0] == "archetypes" and keys[1] in abstract)
    if is_inherited and len(abstract) < len(archetypes):
        probe.write(file, keys, f"${_PROBE}")
        probe.write(file, ("archetypes", _PROBE), {"abstract": True, "stats": {_PROBE: 0}})
        if not book.rules(probe.texts).problems:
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
        messages = {each.message for each in book.rules(alone.texts).problems}
        found += [problem_of(f"{path}={spell(value):.60}", message) for message in messages]
    together = " with ".join(f"{path}={spell(value):.60}" for path, value in values.items())
    return found or [problem_of(together, each.message) for each in problems]


def _entries(value: Value | None) -> dict[str, Value]:
    return value.held if value and isinstance(value.held, dict) else {}


def _first_key(path: str, keys: Collection[str]) -> tuple[str, str]:
    """A key may have dots of its own, as in `set: {Weapon.damage: 0}`."""
    fitting = [key for key in keys if f"{path}.".startswith(f"{key}.")]
    key = max(fitting, key=len, default=path.partition(".")[0])
    return key, path[len(key) + 1 :]


@functools.lru_cache(maxsize=64)
def _edited(text: str, keys: Keys, spelt: str) -> str:
    """Kept, since each seed of a sweep asks for the same edit."""
    return put(text, keys, read_typed(spelt))
