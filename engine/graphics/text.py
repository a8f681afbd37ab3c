"""Lays text out as sprites, with the font that is built into Pillow."""

from __future__ import annotations

import functools
import unicodedata
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rabble.engine.graphics.sheet import Picture, Sheet

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont, ImageFont

LINE_HEIGHT = 1.25
_LAYOUTS_KEPT = 2048
_OVERSAMPLING = 4  # hinting at small sizes makes this font's spacing uneven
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


class Typesetter:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._glyphs: dict[tuple[str, int, int], tuple[int, int, int] | None] = {}
        self._layouts: dict[tuple[str, int], Layout] = {}

    def lay_out(self, text: str, size: int) -> Layout:
        if (text, size) not in self._layouts:
            if len(self._layouts) >= _LAYOUTS_KEPT:
                self._layouts.clear()
            self._layouts[text, size] = self._lay_out(text, size)
        return self._layouts[text, size]

    def _lay_out(self, text: str, size: int) -> Layout:
        line_height = round(size * LINE_HEIGHT)
        phases = 2 if size < 24 else 1  # small glyphs come in two copies, half a pixel apart
        lines = text.split("\n")
        rows: list[tuple[int, ...]] = []
        widest = 0
        for number, line in enumerate(lines):
            pen, placed = 0.0, []
            for letter in "".join(map(_spelling, line)):
                x, phase = divmod(round(pen * phases), phases)
                if glyph := self._glyph(letter, size, phase * _OVERSAMPLING // phases):
                    placed.append((x + glyph[0], number * line_height + glyph[1], glyph[2]))
                pen += _advance(letter) * size
            rows += [(*glyph, round(pen)) for glyph in placed]
            widest = max(widest, round(pen))
        return Layout(np.array(rows, np.float32).reshape(-1, 4), widest, len(lines) * line_height)

    def _glyph(self, letter: str, size: int, shift: int) -> tuple[int, int, int] | None:
        key = letter, size, shift
        if key not in self._glyphs:
            from PIL import Image, ImageDraw

            large = size * _OVERSAMPLING
            image = Image.new("L", (2 * large, 2 * large))
            margin = size // 4
            corner = margin * _OVERSAMPLING
            ImageDraw.Draw(image).text((corner + shift, corner + large), letter, 255, _font(large), "ls")
            image = image.reduce(_OVERSAMPLING)
            self._glyphs[key] = None
            if box := image.getbbox():
                # A little bolder than its true coverage: thin light strokes look faint otherwise.
                alpha = np.rint(255 * (np.asarray(image.crop(box)) / 255) ** 0.75).astype(np.uint8)
                picture = Picture(letter, np.dstack([alpha] * 4), 1.0, (0.0, 0.0), scalable=False)
                self._glyphs[key] = box[0] - margin, box[1] - margin, self._sheet.add(picture)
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
