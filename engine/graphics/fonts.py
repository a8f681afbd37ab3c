"""A font in one of the game's files: which letters it has, how wide they are, and their ink."""

from __future__ import annotations

import contextlib
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.engine.assets.images import check_file
from rabble.engine.errors import InvalidValueError

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFont import FreeTypeFont

OVERSAMPLING = 4  # hinting at small sizes makes spacing uneven
_MEASURED_AT = 512
_LONGEST_CLUSTER = 64
_NOT_A_LETTER = "\uffff"
_SHAPED_SCRIPTS = ((0x0590, 0x109F), (0x1780, 0x18AF))  # Hebrew to Myanmar; Khmer and Mongolian


class Ink(NamedTuple):
    """A glyph's coverage, and its corner from the pen's place on the baseline."""

    left: int
    top: int
    alpha: NDArray[np.uint8]

    @classmethod
    def of(cls, image: Image, left: int, top: int) -> Ink | None:
        if not (box := image.getbbox()):
            return None
        # A little bolder than its true coverage: thin light strokes look faint otherwise.
        alpha = np.rint(255 * (np.asarray(image.crop(box)) / 255) ** 0.75).astype(np.uint8)
        return cls(left + box[0], top + box[1], alpha)


class FileFont:
    def __init__(self, path: Path, crisp: bool) -> None:
        check_file(path)
        self.path, self.crisp = path, crisp
        self._faces: dict[tuple[int, bool], FreeTypeFont] = {}
        self._has: dict[str, bool] = {}
        self._advances: dict[tuple[str, str, int], float] = {}
        self._missing = self._shape_of(_NOT_A_LETTER)

    def has(self, letters: str) -> bool:
        for letter in letters:
            if letter not in self._has:
                unseen = letter == " " or unicodedata.category(letter) == "Cf"
                self._has[letter] = unseen or self._shape_of(letter) != self._missing
        return all(map(self._has.__getitem__, letters))

    def line(self, size: int) -> tuple[int, int]:
        """A line's height, and its baseline from the top."""
        with self._reading():
            ascent, descent = (part * size / _MEASURED_AT for part in self._face(_MEASURED_AT).getmetrics())
        height = round(max(ascent + descent, 1.25 * size))
        return height, round((height + ascent - descent) / 2)

    def advance(self, letters: str, following: str, size: int) -> float:
        """How far the pen moves, kerned against the letter that follows."""
        at = size if self.crisp else _MEASURED_AT
        key = letters, following if len(letters) == len(following) == 1 else "", at
        if key not in self._advances:
            with self._reading():
                face, mode = self._face(at, len(letters) > 1 or not self.crisp), "1" if self.crisp else "L"
                # The pair is drawn as two letters, so it must not be measured as a ligature.
                apart = ["-liga", "-clig", "-calt"] if key[1] and face.layout_engine else None
                both, second = (
                    face.getlength(text, mode, None, apart) for text in (letters + key[1], key[1])
                )
                self._advances[key] = both - second
        return round(self._advances[key]) if self.crisp else self._advances[key] * size / at

    def ink(self, letters: str, size: int, shift: int) -> Ink | None:
        from PIL import Image, ImageDraw

        times, mode = (1, "1") if self.crisp else (OVERSAMPLING, "L")
        with self._reading():
            face = self._face(size * times, len(letters) > 1)
            left, top, right, bottom = (
                int(side // times) for side in face.getbbox(letters, mode, anchor="ls")
            )
            image = Image.new("L", ((right - left + 2) * times, (bottom - top + 1) * times))
            draw = ImageDraw.Draw(image)
            draw.fontmode = mode
            draw.text((shift - left * times, -top * times), letters, 255, face, "ls")
        return Ink.of(image.reduce(times), left, top)

    def _shape_of(self, letter: str) -> tuple[object, ...]:
        with self._reading():
            face = self._face(32)
            return face.getlength(letter), face.getbbox(letter), bytes(face.getmask(letter))

    def _face(self, size: int, shaped: bool = False) -> FreeTypeFont:
        from PIL import ImageFont

        if (size, shaped) not in self._faces:
            if len(self._faces) >= 32:
                self._faces.clear()
            # Not `truetype`, which would pass over a damaged file for a system font of the same name.
            engine = None if shaped else ImageFont.Layout.BASIC
            self._faces[size, shaped] = ImageFont.FreeTypeFont(self.path, size, layout_engine=engine)
        return self._faces[size, shaped]

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InvalidValueError(
                f"{self.path}: this is damaged, or not a TTF or OTF font: {error}."
            ) from None


def clusters(line: str) -> list[str]:
    """Single letters, but whole where they shape each other: with their marks, or in a run such as Arabic."""
    found: list[str] = []
    for letter in unicodedata.normalize("NFC", line):
        if found[-1:] == [" "] and len(found) > 1 and _is_shaped(letter) and _is_shaped(found[-2][0]):
            found[-2:] = [found[-2] + " "]  # the words of a right-to-left phrase change places too
        attached = unicodedata.category(letter) in ("Mn", "Mc", "Me", "Cf")
        if found and len(found[-1]) < _LONGEST_CLUSTER and (attached or _is_shaped(letter, found[-1][0])):
            found[-1] += letter
        else:
            found.append(letter)
    return found


def _is_shaped(*letters: str) -> bool:
    return all(any(low <= ord(letter) <= high for low, high in _SHAPED_SCRIPTS) for letter in letters)
