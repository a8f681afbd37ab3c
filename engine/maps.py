"""Map files: Moving AI and plain ASCII."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf

import numpy as np

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid
from rabble.engine.textfiles import place, read_lines

MAX_MAP_SIDE = 4096
MAX_MAP_BYTES = 64 * 2**20

_ASCII_COSTS = {".": 1.0, "#": inf}
_MOVING_AI_COSTS = {".": 1.0, "G": 1.0, "S": 1.0, "@": inf, "O": inf, "T": inf, "W": inf}
_HEADER_WORDS = ("type", "height", "width", "map")


@dataclass(frozen=True)
class GameMap:
    """What a map file holds."""

    grid: Grid


def load_map(path: str | os.PathLike[str]) -> GameMap:
    """Read a Moving AI map, or a plain ASCII one of `#` and `.`. The content tells which, not the name."""
    lines = read_lines(path, max_bytes=MAX_MAP_BYTES)
    if not lines:
        raise InvalidValueError(f"{os.fspath(path)}: the file is empty; expected rows of '#' and '.'.")
    first = _skip_blank(lines, 0)
    if lines[first].split()[0].lower() in _HEADER_WORDS:
        return GameMap(_read_moving_ai(path, lines, first))
    return GameMap(_read_rows(path, lines, first, _ASCII_COSTS, len(lines[first]), "the first row has"))


def _skip_blank(lines: list[str], index: int) -> int:
    while index < len(lines) and not lines[index]:
        index += 1
    return index


def _read_moving_ai(path: str | os.PathLike[str], lines: list[str], index: int) -> Grid:
    header: dict[str, str] = {}
    for expected in ("type octile", "height H", "width W", "map"):
        pattern = {"type octile": "(type) (octile)", "map": "(map)()"}.get(expected, "(height|width) (.+)")
        if index == len(lines):
            raise InvalidValueError(f"{place(path, index)}: the file ends before the line {expected!r}.")
        match = re.fullmatch(pattern, " ".join(lines[index].lower().split()))
        if match is None or match[1] in header:
            expected = "height H" if expected == "width W" and "width" in header else expected
            raise InvalidValueError(
                f"{place(path, index + 1)}: expected {expected!r} in a Moving AI header, "
                f"found {lines[index][:40]!r}."
            )
        word, value = match.groups()
        is_size = re.fullmatch("[0-9]{1,9}", value) and 1 <= int(value) <= MAX_MAP_SIDE
        if word in ("height", "width") and not is_size:
            raise InvalidValueError(
                f"{place(path, index + 1)}: the {word} must be a whole number from 1 to {MAX_MAP_SIDE}, "
                f"not {value[:40]!r}."
            )
        header[word] = value
        index = _skip_blank(lines, index + 1)

    height, rows = int(header["height"]), len(lines) - index
    if rows == 0:
        raise InvalidValueError(f"{place(path, index)}: the file ends after its header, with no rows.")
    grid = _read_rows(path, lines, index, _MOVING_AI_COSTS, int(header["width"]), "the header says")
    if rows != height:
        line = index + min(rows, height + 1)
        raise InvalidValueError(
            f"{place(path, line)}: the map has {rows} rows, but the header says {height}."
        )
    return grid


def _read_rows(
    path: str | os.PathLike[str],
    lines: list[str],
    first: int,
    costs: Mapping[str, float],
    width: int,
    width_source: str,
) -> Grid:
    unknown = re.compile(f"[^{re.escape(''.join(costs))}]")
    rows = lines[first:]
    for y, row in enumerate(rows):
        line = first + y + 1
        if found := unknown.search(row):
            raise InvalidValueError(
                f"{place(path, line, found.start() + 1)}: unknown letter {found[0]!r}. {_legend(costs)}"
            )
        if len(row) > MAX_MAP_SIDE or y >= MAX_MAP_SIDE:
            raise InvalidValueError(
                f"{place(path, line)}: the map is past the limit of {MAX_MAP_SIDE} x {MAX_MAP_SIDE} cells."
            )
        if len(row) != width:
            raise InvalidValueError(
                f"{place(path, line, min(len(row), width) + 1)}: this row has {len(row)} cells, "
                f"but {width_source} {width}."
            )
    cost_of_letter = np.zeros(128)
    cost_of_letter[[ord(letter) for letter in costs]] = list(costs.values())
    letters = np.frombuffer("".join(rows).encode("ascii"), np.uint8)
    return Grid(cost_of_letter[letters].reshape(len(rows), width))


def _legend(costs: Mapping[str, float]) -> str:
    ground = " ".join(repr(letter) for letter, cost in costs.items() if cost < inf)
    walls = " ".join(repr(letter) for letter, cost in costs.items() if cost == inf)
    return f"Expected {ground} for ground, or {walls} for a wall."
