"""One level in one theme: its pictures, and where each goes. It is worked out once, when first drawn."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rabble.demos.topdown.art import props
from rabble.demos.topdown.art.edges import Pixels, floor_edge, neighbours, wall_edge
from rabble.demos.topdown.art.figures import FIGURES, frames_of
from rabble.demos.topdown.art.textures import PERIOD, TILE, tiles_of
from rabble.demos.topdown.art.themes import INDOOR_FLOORS, THEMES
from rabble.demos.topdown.art.things import PIXELS, STAINS, things
from rabble.engine import Grid, NotFoundError
from rabble.engine.graphics import Atlas, Canvas, TileLayer

Mask = NDArray[np.bool_]
_PROPS = ("crate", "barrel", "pillar", "ornament")
_FLOORS = ("walkway", "yard", "boards", "ward")  # each is a kind of floor, after plain ground
_ROOF = len(_FLOORS) + 1
_WHITE = 0xFFFFFFFF


class _Placed(NamedTuple):
    image: str
    place: tuple[float, float]
    angle: float = 0.0
    scale: float = 1.0
    tint: int = _WHITE


class _Sprites:
    def __init__(self, placed: Sequence[_Placed]) -> None:
        self._columns = [np.array(column) for column in zip(*placed, strict=True)]

    def draw(self, canvas: Canvas, flicker: float = 0, now: float = 0) -> None:
        if not self._columns:
            return
        left, top, right, bottom = canvas.view
        x, y = self._columns[1].T
        near = (x > left - 6) & (x < right + 6) & (y > top - 6) & (y < bottom + 6)
        if near.any():
            images, places, angles, scales, tints = (column[near] for column in self._columns)
            scales = scales * (1 + flicker * np.sin(9 * now + 7 * places.sum(1)))
            canvas.sprites(images, places, angle=angles, scale=scales, tint=tints)


class Look:
    pixels = PIXELS

    def __init__(self, theme: str, cast: Sequence[str], grid: Grid) -> None:
        named = [("theme", theme, list(THEMES)), *(("figure", each, list(FIGURES)) for each in cast)]
        for what, name, known in named:
            if name not in known:
                raise NotFoundError(f"There is no {what} {name!r:.60}. Choose from: {', '.join(known)}.")
        self.theme, self.cast, self.grid = THEMES[theme], tuple(dict.fromkeys(cast)), grid

    @functools.cached_property
    def _set(self) -> "_Set":
        return _Set(self)

    @functools.cached_property
    def _cast(self) -> dict[str, Image.Image]:
        return things() | {name: frame for each in self.cast for name, frame in frames_of(each).items()}

    def paint(self, atlas: Atlas) -> None:
        for name, picture in self._cast.items():
            atlas.add(name, picture, pixels_per_unit=PIXELS)
        for name, tile in self._set.pictures.items():
            atlas.add(name, tile, pixels_per_unit=TILE)

    def draw_ground(self, canvas: Canvas) -> None:
        canvas.tiles(self._set.floors)
        self._set.flat.draw(canvas)
        canvas.tiles(self._set.edges)

    def draw_props(self, canvas: Canvas) -> None:
        self._set.standing.draw(canvas)

    def draw_light(self, canvas: Canvas, now: float) -> None:
        self._set.lights.draw(canvas, 0.04 if self.theme.name == "foundry" else 0, now)
        canvas.screen.sprites("vignette", np.divide(canvas.size, 2), size=canvas.size, tint=self.theme.gloom)


def _support(mask: Mask) -> NDArray[np.int64]:
    """How much of this lies round each cell. Sides count for more than corners."""
    bits = neighbours(mask, False)
    return np.asarray(np.bitwise_count(bits) + 3 * np.bitwise_count(bits & 15), np.int64)


class _Set:
    def __init__(self, look: Look) -> None:
        self._theme, self._grid, self._rng = look.theme, look.grid, np.random.default_rng(0)
        self.pictures: dict[str, Image.Image | Pixels] = {}
        self._flat: list[_Placed] = []
        self._shadows: list[_Placed] = []
        self._standing: list[_Placed] = []
        self._lights: list[_Placed] = []
        self._walls = look.grid.walls & ~self._of(*_PROPS, "furniture")
        kinds = self._floor_kinds()
        self.floors, self.edges = self._lay_floors(kinds), self._lay_edges(kinds)
        self._mark_ground(kinds)
        self._stand_props()
        self._furnish()
        self.flat, self.lights = _Sprites(self._flat + self._shadows), _Sprites(self._lights)
        self.standing = _Sprites(self._standing)

    def _of(self, *terrains: str) -> Mask:
        known = [self._grid.terrain_mask(each) for each in terrains if each in self._grid.terrain_names]
        found: Mask = np.any([np.zeros_like(self._grid.walls), *known], 0)
        return found

    def _cells(self, mask: Mask) -> list[tuple[float, float]]:
        return [(x + 0.5, y + 0.5) for y, x in np.argwhere(mask).tolist()]

    def _floor_kinds(self) -> NDArray[np.int64]:
        """Under a prop, a lamp or an object's letter lies what most of the cells round it have."""
        kinds = np.select([self._of(each) for each in _FLOORS], range(1, _ROOF))
        covered = self._of(*_PROPS, "furniture", "lamp", "pool")
        plain = (kinds == 0) & ~self._walls & ~covered
        unknown = covered | (plain & (np.bitwise_count(neighbours(plain, False) & 15) == 0))
        for _ in range(3):
            known = ~unknown & ~self._walls
            votes = np.array([_support(known & (kinds == kind)) for kind in range(_ROOF)])
            kinds, unknown = np.where(unknown, votes.argmax(0), kinds), unknown & ~votes.any(0)
        return np.where(self._walls, _ROOF, kinds)

    def _lay_floors(self, kinds: NDArray[np.int64]) -> TileLayer:
        sheets = (*self._theme.floors, *INDOOR_FLOORS, ("roof", self._theme.roof))
        tiles = {
            f"{each[0]}/{number}": tile for each in sheets for number, tile in enumerate(tiles_of(*each))
        }
        self.pictures |= tiles
        y, x = np.indices(kinds.shape) % PERIOD
        return TileLayer(list(tiles), (kinds * PERIOD + y) * PERIOD + x)

    def _lay_edges(self, kinds: NDArray[np.int64]) -> TileLayer:
        ground = neighbours(~self._walls, False)
        lower = neighbours(kinds == 0, False) * (kinds > 0) | neighbours(kinds == 2, False) * (kinds == 1)
        spaced = np.indices(kinds.shape)[1] % 2 == 0
        variants = self._rng.choice(3, kinds.shape, p=(0.25, 0.45, 0.3)) * (spaced & (ground & 14 == 4))
        keys = np.where(self._walls, -(ground + 256 * variants), (255 - ground) + 256 * (lower & 15))
        distinct, tiles = np.unique(keys, return_inverse=True)
        for key in distinct.tolist():
            high, low = divmod(abs(key), 256)
            self.pictures[f"edge/{key}"] = (
                wall_edge(self._theme, low, high) if key < 0 else floor_edge(low, high)
            )
        for x, y in self._cells(self._walls & (variants == 2)):
            self._lights.append(_Placed("light", (x, y + 0.7), 0, 2.6, self._theme.lamp))
        for place in self._cells(self._walls & (ground == 0) & (self._rng.random(kinds.shape) < 0.05)):
            name = f"roof_unit/{(variant := int(self._rng.integers(2)))}"
            if name not in self.pictures:
                self.pictures[name] = props.roof_unit(variant)
            self._standing.append(_Placed(name, place, tint=0xB0B0B0FF))
        return TileLayer(
            [f"edge/{key}" for key in distinct], np.where(keys == 0, -1, tiles.reshape(keys.shape))
        )

    def _mark_ground(self, kinds: NDArray[np.int64]) -> None:
        theme, rng, flat = self._theme, self._rng, self._flat
        self.pictures |= {kind: props.marking(theme, kind) for kind in ("line", "stripes")}
        self.pictures |= {f"litter/{each}": props.litter(theme, each) for each in range(props.VARIANTS)}
        self.pictures["lamp"] = props.lamp()

        def blot(place: tuple[float, float], scale: float, tint: int) -> _Placed:
            return _Placed(f"stain/{rng.integers(STAINS)}", place, rng.uniform(0, math.tau), scale, tint)

        flat += [_Placed("line", place) for place in self._cells(self._of("line_across"))]
        flat += [_Placed("line", place, math.pi / 2) for place in self._cells(self._of("line_down"))]
        stripes = self._of("stripes")
        across = np.bitwise_count(neighbours(stripes, False) & 10) > np.bitwise_count(
            neighbours(stripes, False) & 5
        )
        for x, y in self._cells(stripes):
            flat.append(
                _Placed("stripes", (x, y), math.pi / 2 * (theme.name == "streets" and across[int(y), int(x)]))
            )
        chance, bare = rng.random(kinds.shape), ~self._grid.walls
        flat += [
            blot(place, rng.uniform(0.8, 2.2), 0x0000001C) for place in self._cells(bare & (chance > 0.96))
        ]
        for place in self._cells(bare & (chance < 0.03) & (kinds < 2)):
            variant = int(rng.choice(props.VARIANTS, p=(0.15, 0.45, 0.2, 0.2)))
            flat.append(_Placed(f"litter/{variant}", place, rng.uniform(0, math.tau) * (variant > 0)))
        pools = self._cells(self._of("pool"))
        if theme.name == "foundry":
            flat += [blot(place, 2.1, 0x1C0C0CE0) for place in pools]
            flat += [
                _Placed(f"lava/{rng.integers(STAINS)}", place, rng.uniform(0, math.tau), 1, theme.pool)
                for place in pools
            ]
            self._lights += [_Placed("light", place, 0, 4, 0xFF602028) for place in pools]
        else:
            flat += [blot(place, 1.7, theme.pool) for place in pools]
        for place in self._cells(self._of("lamp")):
            flat.append(_Placed("lamp", place))
            self._lights.append(_Placed("light", place, 0, 10, theme.lamp))

    def _stand_props(self) -> None:
        for kind in _PROPS:
            for x, y in self._cells(self._of(kind)):
                name = f"{kind}/{(variant := int(self._rng.integers(props.VARIANTS)))}"
                if name not in self.pictures:
                    self.pictures[name] = props.prop(self._theme, kind, variant)
                self._shadows.append(_Placed("shadow", (x + 0.15, y + 0.2), 0, 1.7))
                self._standing.append(_Placed(name, (x, y)))
                if kind == "ornament" and self._theme.name == "foundry":
                    self._lights.append(_Placed("light", (x, y), 0, 7, self._theme.lamp))

    def _furnish(self) -> None:
        """Cuts the cells of furniture into boxes, each as large as it can be."""
        left = self._of("furniture")
        for y, x in np.argwhere(left).tolist():
            if not left[y, x]:
                continue
            width = int(np.cumprod(left[y, x : x + 5]).sum())
            height = int(np.cumprod(left[y : y + 5, x : x + width].all(1)).sum())
            left[y : y + height, x : x + width] = False
            shape = max(width, height), min(width, height), int(self._rng.integers(props.VARIANTS))
            if (name := f"furniture/{shape}") not in self.pictures:
                self.pictures[name] = props.furniture(self._theme, *shape)
            angle = math.pi / 2 * (height > width) + math.pi * self._rng.integers(2)
            self._standing.append(_Placed(name, (x + width / 2, y + height / 2), angle))
            for dy, dx in np.ndindex(height, width):
                self._shadows.append(_Placed("shadow", (x + dx + 0.65, y + dy + 0.7), 0, 1.7))
