"""Arrays that textures are made of: noise, cracks and the shapes of tiles."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Field = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
Indices = NDArray[np.intp]


def noise(shape: tuple[int, ...], scale: float, rng: np.random.Generator) -> Field:
    """Smooth noise in -1..1 with bumps about `scale` elements apart. It wraps round at the edges."""

    def axis(length: int) -> tuple[int, Indices, Indices, Field]:
        knots = max(2, round(length / scale))
        whole, part = np.divmod(np.arange(length) * knots / length + rng.random(), 1)
        before = whole.astype(np.intp) % knots
        return knots, before, (before + 1) % knots, (part * part * (3 - 2 * part)).astype(np.float32)

    (rows, above, below, down), (columns, left, right, across) = axis(shape[0]), axis(shape[1])
    values = rng.random((rows, columns), dtype=np.float32) * 2 - 1
    wide = values[:, left] * (1 - across) + values[:, right] * across
    return wide[above] * (1 - down[:, None]) + wide[below] * down[:, None]


def facets(side: int, count: int, rng: np.random.Generator) -> tuple[Indices, Field, Field]:
    """Break a square that wraps round into `count` x `count` stones.

    For each pixel: its stone, its distance from a crack, and how far down and right of the middle it is.
    """
    size = side / count
    y, x = (np.indices((side, side), dtype=np.float32) + 0.5) / size
    jitter_x, jitter_y = rng.random((2, count * count), dtype=np.float32)
    stone = np.zeros((side, side), dtype=np.intp)
    nearest, second, slope = np.full((3, side, side), 9, dtype=np.float32)
    for down, right in np.ndindex(3, 3):
        row, column = np.floor(y) + (down - 1), np.floor(x) + (right - 1)
        index = row.astype(np.intp) % count * count + column.astype(np.intp) % count
        dx, dy = x - column - jitter_x[index], y - row - jitter_y[index]
        distance = np.sqrt(dx * dx + dy * dy)
        closer = distance < nearest
        second = np.where(closer, nearest, np.minimum(second, distance))
        nearest = np.minimum(nearest, distance)
        stone, slope = np.where(closer, index, stone), np.where(closer, 0.6 * dx + 0.8 * dy, slope)
    return stone, (second - nearest) * size / 2, slope


def corner_cases(mask: Mask) -> Indices:
    """For the tile between each four cells, which are set: 1 top left, 2 top right, 4 and 8 below them."""
    bits = mask.astype(np.intp)
    return bits[:-1, :-1] | bits[:-1, 1:] << 1 | bits[1:, :-1] << 2 | bits[1:, 1:] << 3


def corner_depths(side: int, shift: tuple[float, float] = (0, 0)) -> Field:
    """[case, y, x]: how far inside the set corners' shape each pixel is, from -0.5 to 0.5 of a tile.

    Tiles that share two corners agree along their common edge. `shift` moves the shape.
    """
    along = (np.arange(side, dtype=np.float32) + 0.5) / side
    u, v = np.meshgrid(np.clip(along - shift[0], 0, 1), np.clip(along - shift[1], 0, 1))
    depths = np.full((16, side, side), -0.5, dtype=np.float32)
    for case, (dx, dy) in {1: (u, v), 2: (1 - u, v), 4: (u, 1 - v), 8: (1 - u, 1 - v)}.items():
        depths[case] = np.maximum(0.5 - (dx**1.4 + dy**1.4) ** (1 / 1.4), -0.5)
    depths[3], depths[5] = 0.5 - v, 0.5 - u
    for case in (0, 1, 2, 4, 8, 3, 5):
        depths[15 - case] = -depths[case]
    # Opposite corners join up, since nobody can walk between them.
    depths[6], depths[9] = np.minimum(-depths[1], -depths[8]), np.minimum(-depths[2], -depths[4])
    return depths


def split(texture: NDArray[Any], side: int) -> NDArray[Any]:
    """A square texture as a list of tiles, row by row."""
    count, rest = len(texture) // side, texture.shape[2:]
    return texture.reshape(count, side, count, side, *rest).swapaxes(1, 2).reshape(-1, side, side, *rest)


def phases(shape: tuple[int, ...], period: int) -> Indices:
    """Which of the tiles from `split` goes in each place, for the texture to run on unbroken."""
    return np.add.outer(np.arange(shape[0]) % period * period, np.arange(shape[1]) % period)


def ramp(values: Field, start: float, end: float) -> Field:
    """0 at `start`, rising to 1 at `end`."""
    return np.clip((values - start) / (end - start), 0, 1)


def blur(values: NDArray[Any], passes: int) -> Field:
    smooth = values.astype(np.float32)
    for _ in range(passes):
        padded = np.pad(smooth, 1, mode="edge")
        tall = padded[:-2] + padded[1:-1] + padded[2:]
        smooth = (tall[:, :-2] + tall[:, 1:-1] + tall[:, 2:]) / 9
    return smooth


def shrink(mask: Mask) -> Mask:
    """The cells of `mask` whose eight neighbours are all in it."""
    padded = np.pad(mask, 1, mode="edge")
    tall = padded[:-2] & padded[1:-1] & padded[2:]
    return tall[:, :-2] & tall[:, 1:-1] & tall[:, 2:]


def grow(mask: Mask, cells: int) -> Mask:
    """`mask` and everything within `cells` of it, diagonals included."""
    for _ in range(cells):
        mask = ~shrink(~mask)
    return mask


class Glaze:
    """Translucent coats of paint, laid one on another."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._planes = np.zeros((4, *shape), dtype=np.float32)  # premultiplied RGBA

    def coat(self, colour: ArrayLike, opacity: Field, light: Field | None = None) -> None:
        self._planes *= 1 - opacity
        lit = opacity if light is None else opacity * light
        for plane, part in zip(self._planes[:3], np.asarray(colour, dtype=np.float32), strict=True):
            plane += part * lit
        self._planes[3] += opacity

    def pixels(self) -> Pixels:
        alpha = self._planes[3]
        pixels = np.empty((*alpha.shape, 4), dtype=np.uint8)
        pixels[..., 3] = alpha * 255 + 0.5
        scale = 1 / np.maximum(alpha, 1e-6)
        for channel in range(3):
            pixels[..., channel] = np.minimum(self._planes[channel] * scale + 0.5, 255)
        return pixels
