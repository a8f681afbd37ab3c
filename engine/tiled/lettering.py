"""Text objects, painted as pictures so that they turn and grow with the map."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.graphics.text import _advance, _font, _spelling
from rabble.engine.tiled.geometry import Pair, Transform
from rabble.engine.tiled.limits import MAX_TEXT_LETTERS
from rabble.engine.tiled.nodes import Node

_ACROSS = {"left": 0.0, "center": 0.5, "right": 1.0, "justify": 0.0}
_DOWN = {"top": 0.0, "center": 0.5, "bottom": 1.0}
# In font sizes.
_LINE_HEIGHT, _BASELINE, _MARGIN, _SLANT, _STROKE = 1.17, 0.92, 0.3, 0.2, 0.03
_UNDERLINE, _STRIKEOUT = 0.12, -0.28
_SLACK = 1.1  # the box was fitted to another font, which may be narrower
_PAINTED_SIZE = 64
_USUAL_AREA = 2**18  # a long text is painted less finely, to spare the atlas
_MOST_PIXELS = 2040  # a side


class Lettering(NamedTuple):
    text: str
    size: float
    color: int
    wraps: bool
    halign: str
    valign: str
    bold: bool
    italic: bool
    rules: tuple[float, ...]  # how far under the baseline each line through the text lies
    place: str


class _Line(NamedTuple):
    text: str
    left: float
    width: float
    gap: float  # added to each space


def read_lettering(node: Node) -> Lettering:
    color = node.color("color")
    return Lettering(
        node.text("text", ""),
        node.number("pixelsize", 16, 1),
        0x000000FF if color is None else color,
        node.flag("wrap"),
        node.choice("halign", _ACROSS, "left"),
        node.choice("valign", _DOWN, "top"),
        node.flag("bold"),
        node.flag("italic"),
        (_UNDERLINE,) * node.flag("underline") + (_STRIKEOUT,) * node.flag("strikeout"),
        node.place,
    )


def paint_lettering(lettering: Lettering, box: Pair) -> tuple[NDArray[np.uint8], Transform]:
    """A picture, and the way from its pixels to those of the box."""
    from PIL import Image, ImageDraw

    if len(lettering.text) > MAX_TEXT_LETTERS:
        raise InvalidValueError(
            f"{lettering.place}: the text is past the limit of {MAX_TEXT_LETTERS:,} letters to draw."
        )
    lines = list(_lines(lettering, box[0] / lettering.size))
    left = min(line.left for line in lines) - _MARGIN
    top = (box[1] / lettering.size - len(lines) * _LINE_HEIGHT) * _DOWN[lettering.valign] - _MARGIN
    width = max(line.left + line.width for line in lines) + _MARGIN - left
    height = len(lines) * _LINE_HEIGHT + 2 * _MARGIN
    thrifty = max(lettering.size, math.sqrt(_USUAL_AREA / (width * height)))
    em = min(_PAINTED_SIZE, thrifty, _MOST_PIXELS / max(width, height))
    image = Image.new("L", (math.ceil(width * em), math.ceil(height * em)))
    font, baseline = _font(max(1, round(em))), (_MARGIN + _BASELINE) * em
    for number, line in enumerate(lines):
        strip = Image.new("L", (image.width, math.ceil((_LINE_HEIGHT + 2 * _MARGIN) * em)))
        pen, x = ImageDraw.Draw(strip), line.left - left
        for rule in lettering.rules if line.width else ():
            y = baseline + rule * em
            pen.rectangle((x * em, y - _STROKE * em, (x + line.width) * em, y + _STROKE * em), 255)
        for letter in line.text:
            stroke = round(_STROKE * em) if lettering.bold else 0
            pen.text((x * em, baseline), letter, 255, font, "ls", stroke_width=stroke)
            x += _advance(letter) + line.gap * (letter == " ")
        if lettering.italic:
            shear = 1, _SLANT, -_SLANT * baseline, 0, 1, 0
            strip = strip.transform(strip.size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
        image.paste(255, (0, round(number * _LINE_HEIGHT * em)), strip)
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    pixels[:] = tuple(lettering.color.to_bytes(4))
    pixels[:, :, 3] = np.asarray(image, np.uint16) * (lettering.color & 0xFF) // 255
    return pixels, Transform(1 / em, 0, 0, 1 / em, left, top).scaled(lettering.size, lettering.size)


def _lines(lettering: Lettering, room: float) -> Iterator[_Line]:
    for paragraph in re.split("[\n\u2028]", lettering.text):
        words = "".join(map(_spelling, paragraph))
        texts = _wrapped(words, room * _SLACK) if lettering.wraps and room > 0 else [words]
        for number, text in enumerate(texts, 1):
            width = _width(text)
            if lettering.halign == "justify" and number < len(texts) and " " in text and width < room:
                yield _Line(text, 0, room, (room - width) / text.count(" "))
            else:
                yield _Line(text, (room - width) * _ACROSS[lettering.halign], width, 0)


def _wrapped(text: str, room: float) -> list[str]:
    lines, used = [""], 0.0
    for word in re.findall(" *[^ ]+", text):
        if lines[-1] and used + _width(word) > room:
            lines.append("")
            word, used = word.lstrip(" "), 0.0
        lines[-1] += word
        used += _width(word)
    return lines


def _width(text: str) -> float:
    return sum(map(_advance, text))
