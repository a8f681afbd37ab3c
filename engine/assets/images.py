"""Image files: checked when they are named, and decoded only when they are drawn."""

from __future__ import annotations

import contextlib
import struct
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rabble.engine.errors import InvalidValueError, NotFoundError
from rabble.engine.textfiles import near_match

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_IMAGE_SIDE = 4096
MAX_FILE_PIXELS = 8192 * 8192
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif")
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF")
# Pillow turns the last five into an error of its own only in a file's head.
DECODING_ERRORS = (OSError, ValueError, SyntaxError, IndexError, KeyError, TypeError, EOFError, struct.error)


def check_file(path: Path) -> None:
    if not path.exists():
        raise NotFoundError(f"{path}: there is no such file.{near_match(path)}")
    if not path.is_file():
        raise InvalidValueError(f"{path}: expected a file, but it is a folder or a device.")


def image_size(path: Path) -> tuple[int, int]:
    """The width and height. A PNG's checksums are tested too, which decodes nothing."""
    with _opened(path) as image:
        image.verify()
        return image.size


def decode(path: Path) -> NDArray[np.uint8]:
    """[y, x, RGBA]."""
    with _opened(path) as image:
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white
            levels = np.asarray(image)
            opaque = levels != image.info.get("transparency", -1)
            return np.dstack([levels >> 8] * 3 + [opaque * 255]).astype(np.uint8)
        return np.asarray(image.convert("RGBA"))


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Image]:
    from PIL import Image, UnidentifiedImageError

    check_file(path)
    quietly = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
    try:
        with quietly, Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_FILE_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise InvalidValueError(
            f"{path}: the image is past the limit of {MAX_FILE_PIXELS:,} pixels."
        ) from None
    except UnidentifiedImageError:
        raise InvalidValueError(f"{path}: this is damaged, or not one of {', '.join(_FORMATS)}.") from None
    except DECODING_ERRORS as error:
        raise InvalidValueError(f"{path}: the image is damaged or can't be read: {error}.") from None
