"""Lays text out as sprites: in the font that is built into Pillow, or in the game's own."""

from __future__ import annotations

import functools
import itertools
import unicodedata
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rabble.engine.errors import NotFoundError, suggest
from rabble.engine.graphics.fonts import OVERSAMPLING, FileFont, Ink, clusters
from rabble.engine.graphics.sheet import Picture, Sheet

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont, ImageFont

LINE_HEIGHT = 1.25
_LAYOUTS_KEPT = 2048
_MISSING = "\ufffd"
_STAND_INS = {
    **dict.fromkeys("\u2013\u2014\u2212\u2022\u00b7", "-"),
    "\u00d7": "x",
    "\u2192": "->",
    "\u2190": "<-",
    "\u00df": "ss",
    "\t": "    ",
    "\r": "",
}


@dataclass(frozen=True, slots=True)
class Layout:
    glyphs: NDArray[np.float32]  # a row for each: x, y, index in the sheet, its line's width
    width: int
    height: int


class _BuiltInFont:
    crisp = False

    def line(self, size: int) -> tuple[int, int]:
        return round(size * LINE_HEIGHT), size

    def advance(self, letter: str, following: str, size: int) -> float:
        return _advance(letter) * size

    def ink(self, letter: str, size: int, shift: int) -> Ink | None:
        from PIL import Image, ImageDraw

        large, margin = size * OVERSAMPLING, size // 4
        image, corner = Image.new("L", (2 * large, 2 * large)), margin * OVERSAMPLING
        ImageDraw.Draw(image).text((corner + shift, corner + large), letter, 255, _font(large), "ls")
        return Ink.of(image.reduce(OVERSAMPLING), -margin, -margin - size)


_Font = FileFont | _BuiltInFont
_BUILT_IN = _BuiltInFont()


class Typesetter:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._fonts: dict[str, _Font] = {"": _BUILT_IN}
        self._glyphs: dict[tuple[_Font, str, int, int], tuple[int, int, int] | None] = {}
        self._layouts: dict[tuple[str, int, str], Layout] = {}

    def add_font(self, name: str, font: FileFont) -> None:
        self._fonts[name] = font
        self._layouts.clear()

    def lay_out(self, text: str, size: int, font: str = "") -> Layout:
        if not isinstance(font, str) or font not in self._fonts:
            known = suggest(str(font), filter(None, self._fonts))
            raise NotFoundError(f"There is no font {font!r:.60}: add it with atlas.load_font. {known}")
        key = text, size, font
        if key not in self._layouts:
            if len(self._layouts) >= _LAYOUTS_KEPT:
                self._layouts.clear()
            self._layouts[key] = self._lay_out(text, size, self._fonts[font])
        return self._layouts[key]

    def _lay_out(self, text: str, size: int, font: _Font) -> Layout:
        line_height, baseline = font.line(size)
        phases = (
            2 if size < 24 and not font.crisp else 1
        )  # small glyphs come in two copies, half a pixel apart
        lines = text.split("\n")
        rows: list[tuple[int, ...]] = []
        widest = 0
        for number, line in enumerate(lines):
            pen, placed, pieces = 0.0, [], self._pieces(line, font)
            for (owner, letters), (next_owner, following) in itertools.pairwise([*pieces, (font, "")]):
                x, phase = divmod(round(pen * phases), phases)
                if glyph := self._glyph(owner, letters, size, phase * OVERSAMPLING // phases):
                    placed.append((x + glyph[0], number * line_height + baseline + glyph[1], glyph[2]))
                pen += owner.advance(letters, following if next_owner is owner else "", size)
            rows += [(*glyph, round(pen)) for glyph in placed]
            widest = max(widest, round(pen))
        return Layout(np.array(rows, np.float32).reshape(-1, 4), widest, len(lines) * line_height)

    def _pieces(self, line: str, wanted: _Font) -> list[tuple[_Font, str]]:
        """What is drawn as one glyph, each with the first font that has it."""
        fonts = [font for font in (wanted, *self._fonts.values()) if isinstance(font, FileFont)]
        if not fonts:
            return [(_BUILT_IN, letter) for letter in "".join(map(_spelling, line))]
        pieces: list[tuple[_Font, str]] = []
        for letters in clusters(line.replace("\t", "    ").replace("\r", "")):
            owner = next((font for font in fonts if font.has(letters)), None)
            if owner and not (wanted is _BUILT_IN and all(map(_in_font, letters))):
                pieces.append((owner, letters))
                continue
            for letter in "".join(map(_spelling, letters)):
                pieces.append((wanted if wanted is fonts[0] and fonts[0].has(letter) else _BUILT_IN, letter))
        return pieces

    def _glyph(self, font: _Font, letters: str, size: int, shift: int) -> tuple[int, int, int] | None:
        key = font, letters, size, shift
        if key not in self._glyphs:
            glyph = None
            if ink := font.ink(letters, size, shift):
                picture = Picture(letters, np.dstack([ink.alpha] * 4), 1.0, (0.0, 0.0), scalable=False)
                glyph = ink.left, ink.top, self._sheet.add(picture)
            self._glyphs[key] = glyph
        return self._glyphs[key]


@functools.lru_cache(maxsize=32)
def _font(size: int) -> FreeTypeFont | ImageFont:
    from PIL import ImageFont

    return ImageFont.load_default(size)


@functools.cache
def _advance(letter: str) -> float:
    return float(_font(500).getlength(letter)) / 500 + (0.06 if letter == " " else 0.01)


def _in_font(letter: str) -> bool:
    return " " <= letter <= "~" or bytes(_font(16).getmask(letter)) != bytes(_font(16).getmask(_MISSING))


@functools.lru_cache(maxsize=4096)
def _spelling(letter: str) -> str:
    """The letter if the font has it, else the nearest that it has, else a box."""
    if letter in _STAND_INS:
        return _STAND_INS[letter]
    if _in_font(letter):
        return letter
    plain = "".join(part for part in unicodedata.normalize("NFKD", letter) if not unicodedata.combining(part))
    return plain if all(map(_in_font, plain)) else _MISSING
