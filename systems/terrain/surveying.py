"""Runs the steps of an analysis, leaving out those whose answers were given by hand."""

from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from rabble.engine import Grid, InvalidValueError
from rabble.systems.movement import warn_of_terrain
from rabble.systems.navigation import Movement, grid_for
from rabble.systems.navigation.arguments import check_grid
from rabble.systems.terrain.analysis import TerrainAnalysis, as_points
from rabble.systems.terrain.clearance import clearances
from rabble.systems.terrain.features import Point
from rabble.systems.terrain.forts import find_fortifications
from rabble.systems.terrain.jumps import find_thin_obstacles, measured_jumps
from rabble.systems.terrain.narrows import Line, find_narrows
from rabble.systems.terrain.regions import lay_out
from rabble.systems.terrain.settings import Sizes, TerrainSettings
from rabble.systems.terrain.sight import described_spots, find_spots
from rabble.systems.terrain.sites import Prospects
from rabble.systems.terrain.tiles import Floats, Mask

TILE = 512
MOST_WORTH = 1e12


@dataclass
class Given:
    """What a file says. Whatever is None is worked out."""

    settings: TerrainSettings
    deposits: Floats
    worth: Floats
    chokepoints: list[Line] | None = None
    fortifications: dict[int, list[Point]] = field(default_factory=dict)
    base_sites: list[Point] | None = None
    thin_obstacles: list[Line] | None = None
    hidden_spots: list[Point] | None = None
    vantage_points: list[Point] | None = None


def analyse_terrain(
    grid: Grid,
    *,
    deposits: ArrayLike = (),
    worth: ArrayLike | None = None,
    movement: Movement | None = None,
    settings: TerrainSettings | None = None,
    tile: int = TILE,
) -> TerrainAnalysis:
    """Find a map's regions, chokepoints, islands and places of interest, as `movement` walks it.

    `deposits` are points, each of some `worth`. The map is worked in squares of side `tile`, which
    changes the memory that it takes and never the answer.
    """
    walls, water = walls_and_water(grid, movement)
    if settings is not None and not isinstance(settings, TerrainSettings):
        raise InvalidValueError(f"settings must be a TerrainSettings, not {settings!r:.60}.")
    points = as_points(deposits, "deposits").reshape(-1, 2)
    if (outside := ((points < 0) | (points >= (grid.width, grid.height))).any(axis=1)).any():
        x, y = points[outside][0]
        raise InvalidValueError(
            f"The deposit at ({x:g}, {y:g}) is outside the {grid.width} x {grid.height} grid."
        )
    return survey(
        walls, water, Given(settings or TerrainSettings(), points, _worth(worth, len(points))), tile
    )


def walls_and_water(grid: Grid, movement: Movement | None) -> tuple[Mask, Mask]:
    walls = check_grid(grid).walls if movement is None else grid_for(grid, movement=movement).walls
    if movement is not None:
        warn_of_terrain(movement, grid)
    water = grid.terrain_mask("water")
    water |= ~grid.walls
    water &= walls
    return walls, water


def _worth(given: ArrayLike | None, count: int) -> Floats:
    try:
        worth = np.broadcast_to(np.array(1 if given is None else given, np.float64), count).copy()
    except (TypeError, ValueError):
        raise InvalidValueError(
            f"worth must be one number, or one for each of the {count} deposits."
        ) from None
    if (wrong := ~((worth > 0) & (worth <= MOST_WORTH))).any():
        raise InvalidValueError(
            f"A deposit's worth must be above 0 and at most {MOST_WORTH:g}, not {worth[wrong][0]}."
        )
    return worth


def survey(walls: Mask, water: Mask, given: Given, tile: int) -> TerrainAnalysis:
    if not isinstance(tile, Integral) or tile < 8:
        raise InvalidValueError(f"tile must be a whole number of cells, at least 8, not {tile!r:.60}.")
    sizes = Sizes.of(given.settings, walls.size, int(tile))
    clearance = clearances(walls, sizes)
    lines = find_narrows(walls, clearance, sizes) if given.chokepoints is None else given.chokepoints
    layout = lay_out(walls, clearance, lines, sizes, prune=given.chokepoints is None)
    prospects = Prospects(layout, clearance, given.deposits, given.worth, sizes)
    opaque = walls ^ water
    hidden, vantage = given.hidden_spots, given.vantage_points
    if hidden is None or vantage is None:
        found = find_spots(opaque, layout, sizes)
        hidden, vantage = found[0] if hidden is None else hidden, found[1] if vantage is None else vantage
    if given.thin_obstacles is None:
        jumps = find_thin_obstacles(walls, layout, sizes)
    else:
        jumps = tuple(measured_jumps(walls, layout, given.thin_obstacles, sizes))
    for array in (layout.labels, water, given.deposits, given.worth):
        array.flags.writeable = False
    return TerrainAnalysis(
        labels=layout.labels,
        water=water,
        regions=layout.regions,
        islands=layout.islands,
        chokepoints=layout.chokepoints,
        deposits=given.deposits,
        worth=given.worth,
        clusters=prospects.clusters,
        base_sites=prospects.best_sites()
        if given.base_sites is None
        else prospects.described(given.base_sites),
        fortifications=find_fortifications(opaque, clearance, layout, given.fortifications, sizes),
        thin_obstacles=jumps,
        hidden_spots=described_spots(opaque, layout, hidden, sizes),
        vantage_points=described_spots(opaque, layout, vantage, sizes),
        settings=given.settings,
        fortified_by_hand=tuple(given.fortifications),
    )
