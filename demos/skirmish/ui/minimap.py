"""The minimap's picture: the ground, and the deposits and buildings that are known, under the fog."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction, Footprint, Position
from rabble.demos.rts.ui import minimap
from rabble.demos.rts.ui.pen import Stroke
from rabble.demos.rts.ui.state import Floats
from rabble.demos.rts.ui.troops import Troops
from rabble.demos.skirmish import art
from rabble.demos.skirmish.ui.things import of_team, sizes_of
from rabble.engine import Grid, World
from rabble.engine.graphics import Atlas
from rabble.systems.fog import explored_cells, shown_faction, sightings, visible_cells

_LONGEST_SIDE = 256  # pixels
_TEAMS = {"blue": (84, 156, 255), "red": (255, 72, 60)}
_MINE, _TREE = (255, 216, 70), (26, 74, 34)
_LIGHT = np.array([0.0, 0.6, 1.0], np.float32)  # unexplored, explored, in view


class Ground:
    """A transient resource: the bare terrain, painted once for a grid."""

    grid: tuple[Grid, int] | None = None  # and its version, since a load edits it in place
    pixels: NDArray[np.uint8]


def picture(world: World, troops: Troops) -> list[Stroke]:
    if world.grid is None:
        return []
    world.resource(Atlas).add("minimap", paint(world, world.grid), pivot=(0, 0))
    return minimap.strokes(world, troops, 3)


def paint(world: World, grid: Grid) -> NDArray[np.uint8]:
    ground, viewer = world.resource(Ground), shown_faction(world)
    if ground.grid != (grid, grid.version):
        longest = max(grid.width, grid.height)
        side = _LONGEST_SIDE // longest * longest or _LONGEST_SIDE
        ground.grid, ground.pixels = (grid, grid.version), np.asarray(art.minimap(grid, side).convert("RGB"))
    pixels, scale = ground.pixels.copy(), ground.pixels.shape[1] / grid.width
    fixed = world.query(Footprint, Position)
    fixed = fixed if viewer is None else of_team(world, fixed, viewer)
    xy, sizes = fixed[Position.xy], sizes_of(fixed)
    teams = np.asarray(world.gather(Faction.name, fixed, default=""), str)
    if viewer is not None:
        known = sightings(world, viewer)
        known = known.where(known.fixed)
        xy, sizes = np.concatenate([xy, known.position]), np.concatenate([sizes, known.size])
        teams = np.concatenate([teams, np.asarray(known.faction, str)])
    small = (teams == "") & (sizes[:, 0] <= 1)
    _stamp(pixels, xy[small] * scale, sizes[small] * scale, _TREE)
    if viewer is not None:
        light = _LIGHT.take(explored_cells(world, viewer).view(np.uint8) + visible_cells(world, viewer))
        rows, columns = (
            np.arange(side) * cells // side for side, cells in zip(pixels.shape, light.shape, strict=False)
        )
        pixels = (pixels * light.take(rows, 0).take(columns, 1)[..., None]).astype(np.uint8)
    for color, chosen in (
        (_MINE, (teams == "") & ~small),
        *((rgb, teams == team) for team, rgb in _TEAMS.items()),
    ):
        _stamp(pixels, xy[chosen] * scale, sizes[chosen] * scale, color)
    return pixels


def _stamp(pixels: NDArray[np.uint8], centers: Floats, sizes: Floats, color: tuple[int, int, int]) -> None:
    if not len(centers):
        return
    corners, sides = np.rint(centers - sizes / 2).astype(np.intp), np.ceil(sizes).astype(np.intp)
    steps = np.arange(sides.max())
    x, y = (corners[:, axis, None] + np.minimum(steps, sides[:, axis, None] - 1) for axis in (0, 1))
    pixels[y.clip(0, len(pixels) - 1)[:, :, None], x.clip(0, pixels.shape[1] - 1)[:, None, :]] = color
