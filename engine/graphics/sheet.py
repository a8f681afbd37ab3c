"""Packs pictures into the one texture that sprites are drawn from.

Each picture is packed once for every halving of its size, and the shader picks one per sprite.
Unlike a texture's own mipmaps, these each have their own gutter, so neighbours never bleed in.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.graphics.values import Point

Pixels = NDArray[np.uint8]  # [y, x, RGBA], premultiplied by alpha

FIRST_SIDE = 512
MAX_SIDE = 16384
ENTRY_TEXELS = 32  # per picture: its size, two boxes for each level, and last its pivot. For the shader
ENTRIES_PER_ROW = 32
_TALL = 140  # pixels


@dataclass(eq=False)
class Picture:
    name: str
    pixels: Pixels
    pixels_per_unit: float
    pivot: Point
    scalable: bool = True
    """False for glyphs, which are only drawn at their own size."""
    crisp: bool = False
    file: Path | None = None

    def __str__(self) -> str:
        height, width = self.pixels.shape[:2]
        return f"{self.name!r} ({f'{self.file}, ' if self.file else ''}{width} x {height} pixels)"


@dataclass
class _Slot:
    picture: Picture
    corners: list[tuple[int, int]] = field(default_factory=list)
    stamp: int = 0


class Sheet:
    def __init__(self) -> None:
        self.pixels: Pixels = np.zeros((FIRST_SIDE, FIRST_SIDE, 4), np.uint8)
        """Replaced by a new array whenever everything is packed afresh."""
        self.table = np.zeros((ENTRIES_PER_ROW, ENTRY_TEXELS, 4), np.float32)
        self.metrics = np.ones((4, ENTRIES_PER_ROW), np.float32)
        """By index: width, height, units per pixel, and the furthest pixel from the pivot."""
        self.stamp = 0
        self.any_crisp = False
        self._max_side = MAX_SIDE
        self._slots: list[_Slot] = []
        self._shelves: dict[int, tuple[int, int]] = {}  # by height: where the next piece goes
        self._bottom = 0

    def __len__(self) -> int:
        return len(self._slots)

    def add(self, picture: Picture) -> int:
        index = len(self._slots)
        if index == len(self.table):
            self.table = np.concatenate([self.table, np.zeros_like(self.table)])
            self.metrics = np.concatenate([self.metrics, np.ones_like(self.metrics)], axis=1)
        self._store(index, _Slot(picture))
        return index

    def replace(self, index: int, picture: Picture) -> None:
        old = self._slots[index]
        same_size = old.picture.pixels.shape == picture.pixels.shape
        self._store(index, _Slot(picture, old.corners if same_size else []))

    def keep_within(self, side: int) -> None:
        """Grow no larger than a graphics card allows."""
        self._max_side = min(side, MAX_SIDE)
        if len(self.pixels) > self._max_side:
            self.stamp += 1
            self._repack(self._slots)

    def changed_since(self, stamp: int) -> list[tuple[int, int, int, int]]:
        """The (x, y, width, height) of each part of `pixels` written after `stamp`."""
        return [
            (x, y, width + 2, height + 2)
            for slot in self._slots
            if slot.stamp > stamp
            for (x, y), (width, height) in zip(slot.corners, _level_sizes(slot.picture), strict=True)
        ]

    def _store(self, index: int, slot: _Slot) -> None:
        self.stamp += 1
        slots = [*self._slots[:index], slot, *self._slots[index + 1 :]]
        slot.corners = slot.corners or self._find_room(slot.picture, len(self.pixels))
        if slot.corners:
            self._paint(index, slot)
        else:
            self._repack(slots)
        self._slots = slots
        self.any_crisp |= slot.picture.crisp

    def _find_room(self, picture: Picture, side: int) -> list[tuple[int, int]]:
        corners = []
        for width, height in _level_sizes(picture):
            width, height = width + 2, -(-(height + 2) // 4) * 4
            if height > _TALL and self._shelves.get(height, (side, 0))[0] + width > side:
                # A large picture's smaller copies fit beside it, or they would double its height.
                roomy = (
                    tall for tall, (x, _) in self._shelves.items() if tall > height and x + width <= side
                )
                height = min(roomy, default=height)
            x, y = self._shelves.get(height, (side, 0))
            if x + width > side:
                if width > side or self._bottom + height > side:
                    return []
                x, y = 0, self._bottom
                self._bottom += height
            self._shelves[height] = (x + width, y)
            corners.append((x, y))
        return corners

    def _repack(self, slots: list[_Slot]) -> None:
        """Take back the room of replaced pictures, and grow unless that leaves plenty."""
        before = self._shelves, self._bottom
        side = min(len(self.pixels), self._max_side)
        while True:
            self._shelves, self._bottom = {}, 0
            corners = [self._find_room(slot.picture, side) for slot in slots]
            if all(corners) and (self._bottom <= 0.6 * side or 2 * side > self._max_side):
                break
            side *= 2
            if side > self._max_side:
                self._shelves, self._bottom = before
                largest = max((slot.picture for slot in slots), key=lambda each: max(each.pixels.shape[:2]))
                owner = "Rabble" if self._max_side == MAX_SIDE else "this graphics card"
                raise InvalidValueError(
                    f"The images drawn do not fit in the {self._max_side} pixels square that {owner} allows. "
                    f"The largest is {largest}."
                )
        self.pixels = np.zeros((side, side, 4), np.uint8)
        for index, slot in enumerate(slots):
            slot.corners = corners[index]
            self._paint(index, slot)

    def _paint(self, index: int, slot: _Slot) -> None:
        picture, entry = slot.picture, self.table[index]
        pivot_x, pivot_y = picture.pivot
        full_height, full_width = picture.pixels.shape[:2]
        reach = np.hypot(full_width * max(pivot_x, 1 - pivot_x), full_height * max(pivot_y, 1 - pivot_y))
        self.metrics[:, index] = full_width, full_height, 1 / picture.pixels_per_unit, reach
        entry[0] = full_width, full_height, len(slot.corners) - 1, picture.crisp
        entry[-1, :2] = picture.pivot
        pixels = picture.pixels
        for level, (width, height) in enumerate(_level_sizes(picture)):
            x, y = slot.corners[level]
            pixels = resized(pixels, width, height)
            piece = self.pixels[y : y + height + 2, x : x + width + 2]
            piece[1:-1, 1:-1] = pixels
            piece[0], piece[-1] = piece[1], piece[-2]
            piece[:, 0], piece[:, -1] = piece[:, 1], piece[:, -2]
            # The quad leaves out clear margins: in software every pixel drawn costs time.
            left, right = _inked_span(pixels[:, :, 3].max(axis=0))
            top, bottom = _inked_span(pixels[:, :, 3].max(axis=1))
            entry[1 + 2 * level] = x + 1 + left, y + 1 + top, x + 1 + right, y + 1 + bottom
            entry[2 + 2 * level] = (
                *(left / width - pivot_x, top / height - pivot_y),
                *(right / width - pivot_x, bottom / height - pivot_y),
            )
        slot.stamp = self.stamp


def resized(pixels: Pixels, width: int, height: int, crisp: bool = False) -> Pixels:
    if pixels.shape[:2] == (height, width):
        return pixels
    from PIL import Image

    image = Image.frombytes("RGBa", (pixels.shape[1], pixels.shape[0]), pixels.tobytes())
    data = image.resize(
        (width, height), Image.Resampling.NEAREST if crisp else Image.Resampling.HAMMING
    ).tobytes()
    return np.frombuffer(data, np.uint8).reshape(height, width, 4)


def _level_sizes(picture: Picture) -> list[tuple[int, int]]:
    height, width = picture.pixels.shape[:2]
    sizes = [(width, height)]
    while picture.scalable and max(width, height) > 2:
        width, height = (width + 1) // 2, (height + 1) // 2
        sizes.append((width, height))
    return sizes


def _inked_span(alpha: Pixels) -> tuple[float, float]:
    """From where to where filtering gives anything but clear."""
    inked = alpha.nonzero()[0]
    if not len(inked):
        return 0.0, 0.0
    return max(int(inked[0]) - 0.5, 0.0), min(int(inked[-1]) + 1.5, float(len(alpha)))
