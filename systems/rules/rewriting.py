"""Puts a value into the text of a set of rules, by its dotted path."""

import dataclasses
import math
import numbers
from collections.abc import Collection, Mapping
from typing import Any

from rabble.engine import InvalidValueError, NotFoundError
from rabble.systems.rules.document import MAX_DEPTH, Value, parse
from rabble.systems.rules.scope import SECTIONS, near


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


def held(value: Value) -> Any:
    if isinstance(value.held, dict):
        return {key: held(each) for key, each in value.held.items()}
    return [held(each) for each in value.held] if isinstance(value.held, list) else value.held


class Rewriter:
    """A set of files that can be parsed. `tunings` are the names that may be added under `tuning`."""

    def __init__(self, texts: Mapping[str, str], paths: Mapping[str, str], tunings: Collection[str]) -> None:
        self._texts, self._tunings = dict(texts), tunings
        self._roots = {name: parse(paths[name], text)[0] or _new(None) for name, text in texts.items()}
        self._changed: set[str] = set()

    def section(self, title: str) -> dict[str, tuple[str, Value]]:
        """Its entries in all the files, each with the name of its file."""
        return {
            key: (name, value)
            for name, root in self._roots.items()
            for key, value in _entries(_entries(root).get(title)).items()
        }

    def find(self, path: str) -> tuple[str, list[str], Value | None]:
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
        keys = [title, name]
        while rest:
            key, rest = _first_key(rest, _entries(at))
            if at and isinstance(at.held, list):
                if key not in map(str, range(len(at.held))):
                    raise NotFoundError(f"{'.'.join(keys)} is {at.shown()}, whose items count from 0.")
                at = at.held[int(key)]
            elif at and not isinstance(at.held, dict | None):
                raise NotFoundError(f"It is written {at.shown()}, with no {key!r:.60}. Use {'.'.join(keys)}.")
            else:
                at = _entries(at).get(key)
            keys.append(key)
        if at is None and keys[0] == "archetypes" and keys[2] == "stats" and len(keys) > 3:
            self._check_stat(keys[3])
        return file, keys, at

    def _check_stat(self, name: str) -> None:
        known = {*self.section("stats")}
        for _, archetype in self.section("archetypes").values():
            known |= {*_entries(_entries(archetype).get("stats"))}
        if name not in known:
            raise NotFoundError(f"There is no stat {name!r:.60}. {near(name, known)}")

    def _hint(self, path: str) -> str:
        """The section may be misspelt, or left out with more of the path."""
        written: list[str] = []

        def walk(value: Value, prefix: str) -> None:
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
        if old is None or repr(held(old)) != repr(value):
            self.write(file, keys, value)
        return old

    def write(self, file: str, keys: list[str], value: Any) -> None:
        self._roots[file] = _with(self._roots[file], keys, value)
        self._changed.add(file)

    def texts(self) -> dict[str, str]:
        return self._texts | {name: _text_of(self._roots[name]) for name in self._changed}


def _entries(value: Value | None) -> dict[str, Value]:
    return value.held if value and isinstance(value.held, dict) else {}


def _first_key(path: str, keys: Collection[str]) -> tuple[str, str]:
    """A key may have dots of its own, as in `set: {Weapon.damage: 0}`."""
    fitting = [key for key in keys if f"{path}.".startswith(f"{key}.")]
    key = max(fitting, key=len, default=path.partition(".")[0])
    return key, path[len(key) + 1 :]


def _new(value: Any) -> Value:
    if isinstance(value, dict):
        value = {key: _new(each) for key, each in value.items()}
    return Value([_new(each) for each in value] if isinstance(value, list) else value, "", 0, 0)


def _with(old: Value | None, keys: list[str], value: Any) -> Value:
    """A copy. What an alias shares with it stays as it was."""
    old = old or _new(None)
    if not keys:
        digits = old.hex_digits if type(value) is int and value >= 0 else 0
        return dataclasses.replace(old, held=_new(value).held, hex_digits=digits)
    if isinstance(old.held, list):
        items = list(old.held)
        items[int(keys[0])] = _with(items[int(keys[0])], keys[1:], value)
        return old.holding(items)
    return old.holding(_entries(old) | {keys[0]: _with(_entries(old).get(keys[0]), keys[1:], value)})


def _text_of(root: Value) -> str:
    """In flow style, with each value on the line that it had, so that the lines that are quoted stay true."""
    parts: list[str] = []
    line = 1

    def go_to(wanted: int) -> None:
        nonlocal line
        parts.append("\n" * (wanted - line))
        line = max(line, wanted)

    def write(value: Value) -> None:
        if isinstance(value.held, dict):
            parts.append("{")
            for key, each in value.held.items():
                go_to(each.name.line)
                parts.append(f"{as_yaml(key)}: ")
                write(each)
                parts.append(", ")
            parts.append("}")
        elif isinstance(value.held, list):
            parts.append("[")
            for each in value.held:
                go_to(each.line)
                write(each)
                parts.append(", ")
            parts.append("]")
        else:
            parts.append(f"0x{value.held:0{value.hex_digits}X}" if value.hex_digits else as_yaml(value.held))

    write(root)
    return "".join(parts) + "\n"


def as_yaml(value: Any) -> str:
    """A plain value on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_yaml(key)}: {as_yaml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_yaml, value))}]"
    if isinstance(value, str):
        escaped = value.replace("\\", "\\\\").replace('"', '\\"')
        return '"' + "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in escaped) + '"'
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    return repr(value).replace("inf", ".inf").replace("nan", ".nan")
