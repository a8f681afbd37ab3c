"""Map files: Moving AI and plain ASCII, and the door to Tiled's."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine.assets.paths import asset_or_given
from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid
from rabble.engine.textfiles import place, read_text, split_lines

if TYPE_CHECKING:
    from rabble.engine.graphics import Canvas
    from rabble.engine.world import World

MAX_MAP_SIDE = 4096
MAX_MAP_BYTES = 64 * 2**20
MAX_LETTERS = 240  # with a format's own, they fit in a byte
MAX_LETTER_OBJECTS = 2**18

Legend = Mapping[str, tuple[str, float]]  # each letter's terrain and cost

_GROUND, _WALL = ("", 1.0), ("", inf)
_ASCII: Legend = {".": _GROUND, "#": _WALL}
_MOVING_AI: Legend = {
    ".": _GROUND,
    "G": _GROUND,
    "S": ("swamp", 1.0),
    "@": _WALL,
    "O": _WALL,
    "T": ("trees", inf),
    "W": ("water", inf),
}
_HEADER_WORDS = ("type", "height", "width", "map")


@dataclass(frozen=True, eq=False, kw_only=True)
class MapObject:
    """A thing placed on a map. Places and sizes are in cells, and the angle in radians."""

    id: int
    name: str
    type: str
    layer: str
    shape: str
    position: tuple[float, float]
    """The point that it turns about."""
    size: tuple[float, float]
    angle: float
    points: NDArray[np.float64] = field(repr=False)
    """Its outline on the map, n x 2, already turned."""
    visible: bool
    text: str
    properties: Mapping[str, Any]

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """(left, top, right, bottom) of its outline."""
        (left, top), (right, bottom) = self.points.min(axis=0).tolist(), self.points.max(axis=0).tolist()
        return left, top, right, bottom

    @property
    def center(self) -> tuple[float, float]:
        """The middle of its bounds."""
        left, top, right, bottom = self.bounds
        return (left + right) / 2, (top + bottom) / 2


@dataclass(frozen=True, eq=False)
class GameMap:
    """What a map file holds. Only a Tiled map has more than a grid and objects."""

    grid: Grid
    objects: tuple[MapObject, ...] = field(default=(), repr=False)
    properties: Mapping[str, Any] = field(default_factory=dict)
    origin: tuple[int, int] = (0, 0)
    """The editor's cell that is (0, 0) in the grid."""
    tile_size: tuple[int, int] = (1, 1)
    """The pixels of one cell in the editor."""
    draw: Callable[[World, Canvas], None] | None = field(default=None, repr=False)
    """Draws the map's own art, where it has any."""


def load_map(
    path: str | os.PathLike[str], *, legend: Legend | None = None, objects: Mapping[str, str] | None = None
) -> GameMap:
    """Read a Tiled, Moving AI or plain ASCII map. The content tells which, not the name.

    `legend` adds letters to the last two, or changes theirs: `{"~": ("water", inf)}` is a terrain and cost.
    `objects` has letters that each place a `MapObject` of some type, as in `{"G": "guard"}`.
    """
    own = _checked_legend({} if legend is None else legend)
    types = _checked_objects({} if objects is None else objects, own)
    path = asset_or_given(path)
    text = read_text(path, max_bytes=MAX_MAP_BYTES)
    if re.match(r"\s*[<{]", text):
        from rabble.engine.tiled.reader import read_tiled_map

        if own:
            raise InvalidValueError(f"{os.fspath(path)}: a Tiled map takes no legend. Use its properties.")
        if types:
            raise InvalidValueError(f"{os.fspath(path)}: a Tiled map has no letters. Use an object layer.")
        return read_tiled_map(Path(path), text)
    lines = split_lines(text)
    if not lines:
        raise InvalidValueError(f"{os.fspath(path)}: the file is empty; expected rows of '#' and '.'.")
    first = _skip_blank(lines, 0)
    under = dict.fromkeys(types, _GROUND)
    # The second line tells a misspelt header from a row with unknown letters.
    if any(line.split()[0].lower() in _HEADER_WORDS for line in lines[first : first + 2] if line.strip()):
        grid = _read_moving_ai(path, lines, first, {**under, **_MOVING_AI, **own})
    else:
        letters = {**under, **_ASCII, **own}
        grid = _read_rows(path, lines, first, letters, len(lines[first]), "the first row has")
    return GameMap(grid, _letter_objects(path, lines[-grid.height :], types))


def _checked_objects(types: Mapping[str, str], legend: Legend) -> Mapping[str, str]:
    if not isinstance(types, Mapping):
        raise InvalidValueError(f"objects must be a dict from letters to types, not {types!r:.60}.")
    if len({*types, *legend}) > MAX_LETTERS:
        raise InvalidValueError(f"The legend and objects have at most {MAX_LETTERS} letters between them.")
    for letter, name in types.items():
        _check_letter(letter, "objects")
        if not isinstance(name, str) or not name:
            raise InvalidValueError(f"objects gives {letter!r} as {name!r:.60}. Expected a type's name.")
    return types


def _check_letter(letter: object, whose: str) -> None:
    if not isinstance(letter, str) or not re.fullmatch(r"[^\s<{]", letter):
        raise InvalidValueError(
            f"{whose} has {letter!r:.60}. Expected one character, other than a space, '<' or '{{'."
        )


def _letter_objects(
    path: str | os.PathLike[str], rows: list[str], types: Mapping[str, str]
) -> tuple[MapObject, ...]:
    if not types:
        return ()
    text, objects = "".join(rows), list[MapObject]()
    if sum(map(text.count, types)) > MAX_LETTER_OBJECTS:
        raise InvalidValueError(f"{os.fspath(path)}: letters may place at most {MAX_LETTER_OBJECTS} objects.")
    for number, found in enumerate(re.finditer(f"[{re.escape(''.join(types))}]", text), 1):
        y, x = divmod(found.start(), len(rows[0]))
        points = np.array([(x + 0.5, y + 0.5)])
        points.flags.writeable = False
        objects.append(
            MapObject(
                id=number,
                name=found[0],
                type=types[found[0]],
                layer="",
                shape="point",
                position=(x + 0.5, y + 0.5),
                size=(0.0, 0.0),
                angle=0.0,
                points=points,
                visible=True,
                text="",
                properties={},
            )
        )
    return tuple(objects)


def _checked_legend(legend: Legend) -> Legend:
    if not isinstance(legend, Mapping):
        raise InvalidValueError(
            f"The legend must be a dict from letters to (terrain, cost), not {legend!r:.60}."
        )
    if len(legend) > MAX_LETTERS:
        raise InvalidValueError(f"A legend has at most {MAX_LETTERS} letters, not {len(legend)}.")
    for letter, meaning in legend.items():
        _check_letter(letter, "The legend")
        name, cost = meaning if isinstance(meaning, tuple | list) and len(meaning) == 2 else (None, None)
        if not (isinstance(name, str) and isinstance(cost, Real) and float(cost) > 0):
            raise InvalidValueError(
                f"The legend gives {letter!r} as {meaning!r:.60}. Expected (terrain, cost): "
                "a name or '', and a number above 0 or inf."
            )
    return legend


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _skip_blank(lines: list[str], index: int) -> int:
    while index < len(lines) and not lines[index]:
        index += 1
    return index


def _read_moving_ai(path: str | os.PathLike[str], lines: list[str], index: int, legend: Legend) -> Grid:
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
    grid = _read_rows(path, lines, index, legend, int(header["width"]), "the header says")
    if rows != height:
        line = index + min(rows, height + 1)
        raise InvalidValueError(
            f"{place(path, line)}: the map has {_counted(rows, 'row')}, but the header says {height}."
        )
    return grid


def _read_rows(
    path: str | os.PathLike[str],
    lines: list[str],
    first: int,
    legend: Legend,
    width: int,
    width_source: str,
) -> Grid:
    unknown = re.compile(f"[^{re.escape(''.join(legend))}]")
    rows = lines[first:]
    for y, row in enumerate(rows):
        line = first + y + 1
        if found := unknown.search(row):
            raise InvalidValueError(
                f"{place(path, line, found.start() + 1)}: unknown letter {found[0]!r}. {_expected(legend)}"
            )
        if len(row) > MAX_MAP_SIDE or y >= MAX_MAP_SIDE:
            raise InvalidValueError(
                f"{place(path, line)}: the map is past the limit of {MAX_MAP_SIDE} x {MAX_MAP_SIDE} cells."
            )
        if len(row) != width:
            raise InvalidValueError(
                f"{place(path, line, min(len(row), width) + 1)}: this row has {_counted(len(row), 'cell')}, "
                f"but {width_source} {width}."
            )
    kinds = "".join(rows).translate({ord(letter): kind for kind, letter in enumerate(legend)})
    cells = np.frombuffer(kinds.encode("latin-1"), np.uint8).reshape(len(rows), width)
    names, costs = zip(*legend.values(), strict=True)
    terrain: dict[str, NDArray[np.bool_]] = {}
    for kind, name in enumerate(names):
        if name and chr(kind) in kinds:
            terrain[name] = terrain.get(name, False) | (cells == kind)
    return Grid(np.array(costs, np.float64)[cells], terrain=terrain)


def _expected(legend: Legend) -> str:
    ground = " ".join(repr(letter) for letter, (_, cost) in legend.items() if cost < inf)
    walls = " ".join(repr(letter) for letter, (_, cost) in legend.items() if cost == inf)
    return f"Expected {ground} for ground, or {walls} for a wall."
