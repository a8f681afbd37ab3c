"""Reads the values, ranges and seeds that are typed after `rabble sweep`."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from rabble.engine import InvalidValueError
from rabble.lab.sweeps.runs import check_count
from rabble.systems.editing.spelling import read_typed
from rabble.systems.rules.document import scalar

_NUMBER = r"\s*([-+]?(?:[0-9]{1,30}(?:\.[0-9]{1,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.(?!\.){_NUMBER}(?::{_NUMBER})?")  # 1...3 is not taken for 1 to .3


def grid_of(settings: Sequence[str]) -> dict[str, list[Any]]:
    grid = {}
    for path, text in _pairs("--set", settings, "40,55,70"):
        try:
            grid[path] = _steps(text) if _RANGE.fullmatch(text) else _listed(text)
        except InvalidValueError as error:
            raise InvalidValueError(f"--set {path}={text:.100}: {error}") from None
    return grid


def ends_of(searches: Sequence[str]) -> dict[str, tuple[float, float]]:
    ends = {}
    for path, text in _pairs("--search", searches, "40..70"):
        if not (found := _RANGE.fullmatch(text)) or found[3]:
            raise InvalidValueError(
                f"--search {path}={text:.100}: expected two ends, as in 40..70 or 0.0..1.0."
            )
        ends[path] = scalar(found[1]), scalar(found[2])
    return ends


def seeds_of(text: str) -> int | range:
    found = re.fullmatch(r"\s*([0-9]{1,18})(?:\.\.([0-9]{1,18}))?\s*", text)
    if not found or (int(found[2]) < int(found[1]) if found[2] else int(found[1]) == 0):
        raise InvalidValueError(
            f"--seeds {text:.60}: expected a count such as 20, or seeds such as 100..199."
        )
    return range(int(found[1]), int(found[2]) + 1) if found[2] else int(found[1])


def target_of(text: str) -> float:
    if not (found := re.fullmatch(rf"{_NUMBER}(%?)", text)):
        raise InvalidValueError(f"--target {text:.60}: expected a number, such as 0.5 or 50%.")
    return float(Decimal(found[1]) / (100 if found[2] else 1))


def _pairs(flag: str, given: Sequence[str], example: str) -> Iterator[tuple[str, str]]:
    paths = set()
    for each in given:
        path, _, text = (part.strip() for part in each.partition("="))
        if not path or not text:
            raise InvalidValueError(
                f"{flag} {each:.200}: expected a path and values, "
                f"as in archetypes.archer.stats.health={example}."
            )
        if path in paths:
            raise InvalidValueError(
                f"{flag} has {path:.200} twice. Give it once, as in {path:.200}={example}."
            )
        paths.add(path)
        yield path, text


def _listed(text: str) -> list[Any]:
    values = read_typed(f"[{text}]")
    if not isinstance(values, list):
        raise InvalidValueError("expected values with commas between them.")
    if any(isinstance(each, str) and re.match(rf"{_NUMBER}\.\.", each) for each in values) and not {
        *"\"'"
    } & {*text}:
        raise InvalidValueError("a range stands alone, and is written FIRST..LAST:STEP, as in 40..70:15.")
    return values


def _steps(text: str) -> list[Any]:
    """In decimal, so that 0.1..0.3:0.1 ends at 0.3."""
    words = re.split(r"\.\.|:", text)
    are_whole = all(type(scalar(each.strip())) is int for each in words)
    if len(words) == 2 and not are_whole:
        raise InvalidValueError("a range of fractions needs a step, as in 0.5..2:0.25.")
    first, last, step = (Decimal(each.strip()) for each in [*words, "1"][:3])
    if step <= 0:
        raise InvalidValueError("a step is above 0.")
    count = int(abs(last - first) / step) + 1
    check_count(count)
    values = (first + number * step.copy_sign(last - first) for number in range(count))
    return list(map(int if are_whole else float, values))
