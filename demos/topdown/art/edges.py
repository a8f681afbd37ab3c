"""What gives the ground depth: the rims and faces of walls, their shadows, and kerbs."""

import numpy as np
from numpy.typing import NDArray

from rabble.demos.topdown.art.textures import TILE, Field
from rabble.demos.topdown.art.themes import Theme

Pixels = NDArray[np.uint8]

ROUND = [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)]  # a bit for each, sides first
_FACE = 0.46  # the part of a cell that a wall's south side takes
_Y, _X = (np.indices((TILE, TILE)) + 0.5) / TILE


def neighbours(mask: NDArray[np.bool_], outside: bool) -> NDArray[np.int64]:
    """The bits of the cells round each that are set."""
    (height, width), padded = mask.shape, np.pad(mask, 1, constant_values=outside).astype(np.int64)
    shifted = [padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width] for dx, dy in ROUND]
    bits: NDArray[np.int64] = np.sum([each << bit for bit, each in enumerate(shifted)], 0)
    return bits


def _distance(
    bits: int, shift: tuple[float, float] = (0, 0), raise_by: float = 0, square: bool = False
) -> Field:
    """To the nearest of those cells, once they are moved, and their tops raised."""
    nearest = np.full((TILE, TILE), 9.0)
    for bit, (dx, dy) in enumerate(ROUND):
        if bits >> bit & 1:
            across = np.maximum(np.abs(_X - shift[0] - dx - 0.5) - 0.5, 0)
            down = np.maximum(np.maximum(dy - raise_by - _Y + shift[1], _Y - shift[1] - dy - 1), 0)
            nearest = np.minimum(nearest, np.maximum(across, down) if square else np.hypot(across, down))
    return nearest


def _pixels(colour: Field, opacity: Field) -> Pixels:
    return np.dstack([colour, 255 * opacity]).clip(0, 255).astype(np.uint8)


def floor_edge(walls: int, lower: int) -> Pixels:
    """Shadow from the `walls` round it, and a kerb toward each side where there is `lower` ground."""
    near = 0.4 * (1 - _distance(walls) / 0.45).clip(0) ** 2
    cast = 0.36 * (1 - _distance(walls, (0.22, 0.3)) / 0.22).clip(0)
    gap = _distance(lower)
    light, line = (
        0.13 * (gap < 0.14) * (gap > 0.04),
        0.45 * (gap <= 0.04) + 0.15 * (np.abs(gap - 0.15) < 0.012),
    )
    dark = 1 - (1 - near) * (1 - cast) * (1 - line)
    opacity = dark + light * (1 - dark)
    return _pixels(np.dstack([255 * light * (1 - dark) / np.maximum(opacity, 1e-6)] * 3), opacity)


def wall_edge(theme: Theme, ground: int, variant: int) -> Pixels:
    """A wall with `ground` round it: a rim on top, and a face toward the south."""
    gap = _distance(ground, raise_by=_FACE, square=True)
    tone = np.select([gap < 0.025, gap < 0.06, gap < 0.17, gap < 0.2], [0.35, 1.25, 1.0, 0.6], 0.0)
    colour = tone[..., None] * np.array(theme.rim, float)
    opacity = np.where(gap < 0.2, 1, 0.45 * (1 - (gap - 0.2) / 0.25).clip(0))
    if ground & 4:
        down = (_Y - 1 + _FACE) / _FACE
        ends = (_distance(ground & 0b1010) < 0.025) | (down > 0.95)
        face = _face(theme, down, variant) * (1.1 - 0.45 * down - 0.4 * ends)[..., None]
        colour, opacity = np.where((down > 0)[..., None], face, colour), np.where(down > 0, 1, opacity)
    else:
        # The top of a wall that runs on south is not cut by the faces beside it.
        corner = (gap == 0) & (_distance(ground, square=True) > 0.025)
        colour[corner] = theme.rim
    return _pixels(colour, opacity)


def _face(theme: Theme, down: Field, variant: int) -> Field:
    y, x = np.indices((TILE, TILE))
    opening = (np.abs(_X - 0.5) < 0.27) & (np.abs(down - 0.45) < 0.27)
    frame = (np.abs(_X - 0.5) < 0.32) & (np.abs(down - 0.45) < 0.35)
    if theme.name == "streets":
        along = x + 6 * (y // 5 % 2)
        tone = 1 - 0.3 * ((y % 5 == 0) | (along % 12 == 0)) + 0.07 * np.sin(along // 12 * 5.0 + y // 5 * 9.0)
        inset, opening = (None, (26, 34, 52), (255, 214, 130))[variant], opening & (np.abs(_X - 0.5) > 0.02)
    elif theme.name == "lab":
        tone = 1 - 0.25 * (x == 0) - 0.35 * (down > 0.78) + 0.2 * (np.abs(down - 0.2) < 0.04)
        inset, opening = (None, None, (90, 220, 240))[variant], opening & (y % 4 > 0)
    else:
        tone = (
            1
            - 0.35 * (x % 24 < 2)
            + 0.25 * (x % 24 == 2)
            + 0.3 * ((x % 8 == 5) & (np.abs(down - 0.2) < 0.05))
        )
        inset, opening = (None, (24, 14, 14), (255, 130, 40))[variant], opening & (x % 5 > 1)
    face: Field = tone[..., None] * np.array(theme.face, float)
    if inset:
        face[frame], face[opening] = (30, 28, 34), inset
    return face
