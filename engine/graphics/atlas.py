"""The game's pictures, by name."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from rabble.engine.assets.folders import sheets_at
from rabble.engine.assets.images import MAX_IMAGE_SIDE, decode
from rabble.engine.assets.paths import asset_path
from rabble.engine.assets.sheets import SpriteSheet
from rabble.engine.errors import InvalidValueError, NotFoundError, suggest
from rabble.engine.files import FilePath
from rabble.engine.graphics.fonts import FileFont
from rabble.engine.graphics.sheet import Picture, Pixels, Sheet
from rabble.engine.graphics.text import Typesetter
from rabble.engine.graphics.values import Point, finite_point, positive

if TYPE_CHECKING:
    from PIL.Image import Image

DEFAULT_PIXELS_PER_UNIT = 32.0


class Atlas:
    """A transient resource that holds every image. It needs no GL, and can change at any time.

    Built in, white and one unit across: "circle", "ring", "glow", "square" and "triangle".
    """

    def __init__(self) -> None:
        self._sheet = Sheet()
        self._typesetter = Typesetter(self._sheet)
        self._pictures: dict[str, Picture] = {}
        self._indices: dict[str, int] = {}
        # In order: pictures under their names, and painters under keys of their own.
        self._waiting: dict[object, Callable[[Atlas], object]] = {object(): _add_built_ins}
        self._painting = False
        self._has_pixel_art = False

    def add(
        self,
        name: str,
        image: Image | Pixels,
        pixels_per_unit: float = DEFAULT_PIXELS_PER_UNIT,
        *,
        pivot: Point = (0.5, 0.5),
        crisp: bool = False,
    ) -> None:
        """Copy in a PIL image or a uint8 array [y, x, RGB or RGBA], replacing any of that name.

        `pivot` is the point that a sprite is placed by and turns about, in fractions of the image.
        `crisp` is for pixel art: its pixels stay square, and it lands on whole pixels of the screen.
        """
        if not isinstance(name, str) or not name:
            raise InvalidValueError(f"An image's name must be a string that is not empty, not {name!r:.60}.")
        picture = Picture(
            name,
            _premultiplied(name, image),
            positive(pixels_per_unit, f"pixels_per_unit of image {name!r}"),
            finite_point(pivot, f"The pivot of image {name!r}"),
            crisp=bool(crisp),
        )
        self._has_pixel_art |= picture.crisp
        if self._waiting and not self._painting:
            # In turn, so that art which was promised earlier does not replace this.
            self._waiting.pop(name, None)
            self._waiting[name] = lambda atlas: atlas._put(picture)
        else:
            self._put(picture)

    def load(
        self,
        source: FilePath | SpriteSheet,
        pixels_per_unit: float = DEFAULT_PIXELS_PER_UNIT,
        *,
        name: str | None = None,
        pivot: Point = (0.5, 0.5),
        crisp: bool = False,
    ) -> list[str]:
        """Add an image file, an Aseprite JSON, a folder of those or a sheet. Returns the images' names.

        Files are checked now, and decoded when something is first drawn. A pivot in a file wins over `pivot`.
        """
        if isinstance(source, SpriteSheet) and name is not None:
            raise InvalidValueError(f"{source.image}: give the name to load_sheet or load_aseprite.")
        sheets = [source] if isinstance(source, SpriteSheet) else sheets_at(asset_path(source), name)
        scale = positive(pixels_per_unit, f"pixels_per_unit of {sheets[0].image}")
        pivot = finite_point(pivot, f"The pivot of {sheets[0].image}")
        self._has_pixel_art |= bool(crisp)
        for sheet in sheets:
            self.add_lazily(functools.partial(_paint_sheet, sheet, scale, pivot, bool(crisp)))
        return [frame for sheet in sheets for frame in sheet.frames]

    def load_font(self, path: FilePath, name: str = "", *, crisp: bool = False) -> None:
        """Add a TTF or OTF font. With no name it becomes that of all text. `crisp` is for pixel fonts."""
        if not isinstance(name, str):
            raise InvalidValueError(f"A font's name must be a string, not {name!r:.60}.")
        self._typesetter.add_font(name, FileFont(asset_path(path), bool(crisp)))

    def add_lazily(self, paint: Callable[[Atlas], object]) -> None:
        """Call `paint(atlas)` once, when an image is next needed: never, in a run that draws nothing."""
        if not callable(paint):
            raise InvalidValueError(f"add_lazily takes a function of the atlas, not {paint!r:.60}.")
        self._waiting[object()] = paint

    def index(self, name: str) -> int:
        """A number for the image, for good. `canvas.sprites` takes arrays of these in place of names."""
        self._catch_up()
        if name not in self._indices:
            self._indices[name] = self._sheet.add(self._picture(name))
        return self._indices[name]

    def size(self, name: str) -> tuple[int, int]:
        """The image's width and height, in its own pixels."""
        height, width = self._picture(name).pixels.shape[:2]
        return width, height

    def __contains__(self, name: str) -> bool:
        self._catch_up()
        return name in self._pictures

    def _picture(self, name: str) -> Picture:
        if name not in self:
            raise NotFoundError(f"The atlas has no image {name!r}. {suggest(str(name), self._pictures)}")
        return self._pictures[name]

    def _put(self, picture: Picture) -> None:
        if picture.name in self._indices:
            self._sheet.replace(self._indices[picture.name], picture)
        self._pictures[picture.name] = picture

    def _catch_up(self) -> None:
        if not self._waiting or self._painting:
            return
        self._painting = True
        try:
            while self._waiting:
                key = next(iter(self._waiting))
                self._waiting[key](self)
                del self._waiting[key]  # only now, so that a failure is met again and not as a missing image
        finally:
            self._painting = False


def _paint_sheet(sheet: SpriteSheet, pixels_per_unit: float, pivot: Point, crisp: bool, atlas: Atlas) -> None:
    pixels = decode(sheet.image)
    if pixels.shape[1::-1] != sheet._size:
        raise InvalidValueError(f"{sheet.image}: its size has changed since it was loaded.")
    for number, cut in enumerate(sheet._cuts):
        piece = _premultiplied(cut.name, cut.out_of(pixels))
        for name in (cut.name,) if number else (cut.name, sheet.name):  # the sheet's name is its first frame
            atlas._put(
                Picture(name, piece, pixels_per_unit, cut.pivot or pivot, crisp=crisp, file=sheet.image)
            )


def _premultiplied(name: str, image: Image | Pixels) -> Pixels:
    pixels = np.asarray(image.convert("RGBA")) if hasattr(image, "convert") else image
    if not isinstance(pixels, np.ndarray):
        raise InvalidValueError(f"Image {name!r} must be a PIL image or an array, not {image!r:.60}.")
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] not in (3, 4):
        raise InvalidValueError(
            f"Image {name!r} must be uint8 [y, x, RGB or RGBA], not {pixels.dtype} of shape {pixels.shape}."
        )
    height, width, channels = pixels.shape
    if not (0 < width <= MAX_IMAGE_SIDE and 0 < height <= MAX_IMAGE_SIDE):
        raise InvalidValueError(
            f"Image {name!r} is {width} x {height} pixels; each side must be from 1 to {MAX_IMAGE_SIDE}."
        )
    result = np.full((height, width, 4), 255, np.uint8)
    result[:, :, :channels] = pixels
    if result[:, :, 3].min() < 255:
        result[:, :, :3] = (result[:, :, :3] * result[:, :, 3:].astype(np.uint16) + 127) // 255
    return result


def _add_built_ins(atlas: Atlas) -> None:
    side = 128
    y, x = (np.indices((side, side)) + 0.5) / side - 0.5
    radius = np.hypot(x, y)
    depth_inside = {
        "circle": 0.5 - radius,
        "ring": 0.05 - abs(radius - 0.45),
        "triangle": np.minimum((0.5 - x - 2.4 * abs(y)) / 2.6, x + 0.5),
    }
    opacity = {name: np.clip(depth * side + 0.5, 0, 1) for name, depth in depth_inside.items()}
    opacity["glow"] = np.clip(1 - 2 * radius, 0, 1) ** 2
    opacity["square"] = np.ones((1, 1))
    for name, alpha in opacity.items():
        pixels = np.full((*alpha.shape, 4), 255, np.uint8)
        pixels[:, :, 3] = np.rint(alpha * 255)
        atlas.add(name, pixels, len(pixels))
