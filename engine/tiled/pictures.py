"""Opens a map's images, and cuts its tiles out of them."""

import hashlib
import io
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rabble.engine.assets.images import DECODING_ERRORS, MAX_IMAGE_SIDE
from rabble.engine.errors import InvalidValueError, NotFoundError
from rabble.engine.graphics import Atlas
from rabble.engine.tiled.limits import MAX_IMAGE_PIXELS
from rabble.engine.tiled.tilesets import ImageSource, Tile

Pixels = NDArray[np.uint8]

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TGA", "TIFF", "XPM")
_CRISP_CELL = 32  # pixels; a map of cells up to this size is taken for pixel art


class Pictures:
    def __init__(self, atlas: Atlas, cell_pixels: float) -> None:
        self.atlas = atlas
        self._crisp = cell_pixels <= _CRISP_CELL
        self._images: dict[tuple[Path | bytes, int | None], Pixels] = {}
        self._added: set[str] = set()

    def image(self, source: ImageSource) -> Pixels:
        if (key := (source.content, source.clear_color)) not in self._images:
            self._images[key] = _open(source)
        return self._images[key]

    def tile(self, tile: Tile) -> Pixels:
        tileset = tile.tileset
        if (source := tile.image or tileset.image) is None:
            raise InvalidValueError(f"{tileset.place}: the tile {tile.id} has no image.")
        image = self.image(source)
        if tile.image:
            x, y, width, height = tile.part
            width, height = width or image.shape[1] - x, height or image.shape[0] - y
        else:
            (width, height), margin, spacing = tileset.size, tileset.margin, tileset.spacing
            columns = tileset.columns or max(1, (image.shape[1] - margin + spacing) // (width + spacing))
            row, column = divmod(tile.id, columns)
            x, y = margin + column * (width + spacing), margin + row * (height + spacing)
        if not (x < x + width <= image.shape[1] and y < y + height <= image.shape[0]):
            raise InvalidValueError(
                f"{source.place}: the tile {tile.id} lies outside {_name(source)}, "
                f"which is {image.shape[1]} x {image.shape[0]} pixels."
            )
        if max(width, height) > MAX_IMAGE_SIDE:
            raise InvalidValueError(
                f"{source.place}: the tile {tile.id} is past the limit of {MAX_IMAGE_SIDE} pixels a side."
            )
        return image[y : y + height, x : x + width]

    def add(self, pixels: Pixels, tint: tuple[float, ...], *, smooth: bool = False) -> str:
        """Put a picture in the atlas. Its name comes from its content, so maps never clash."""
        pixels = np.rint(pixels * np.array(tint, np.float32)).astype(np.uint8)
        crisp = self._crisp and not smooth
        digest = hashlib.blake2b(pixels.tobytes(), digest_size=12).hexdigest()
        name = f"tiled {pixels.shape[:2]} {'crisp' if crisp else 'smooth'} {digest}"
        if name not in self._added:
            self.atlas.add(name, pixels, crisp=crisp)
            self._added.add(name)
        return name


def _name(source: ImageSource) -> str:
    return f"the image {source.content}" if isinstance(source.content, Path) else "the embedded image"


def _open(source: ImageSource) -> Pixels:
    from PIL import Image, UnidentifiedImageError

    content, lead = source.content, f"{source.place}: {_name(source)}"
    try:
        if isinstance(content, Path) and not content.is_file():
            raise NotFoundError(f"{lead} is missing, so the map can't be drawn.")
        file = content if isinstance(content, Path) else io.BytesIO(content)
        quietly = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        with quietly, Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            pixels = np.array(image.convert("RGBA"))
    except Image.DecompressionBombError:
        raise InvalidValueError(f"{lead} is past the limit of {MAX_IMAGE_PIXELS:,} pixels.") from None
    except UnidentifiedImageError:
        raise InvalidValueError(f"{lead} is not one of {', '.join(_FORMATS)}.") from None
    except DECODING_ERRORS as error:
        raise InvalidValueError(f"{lead} can't be read: {error}.") from None
    if source.clear_color is not None:
        pixels[(pixels[:, :, :3] == tuple(source.clear_color.to_bytes(4)[:3])).all(axis=2)] = 0
    return pixels
