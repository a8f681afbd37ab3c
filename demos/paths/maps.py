"""The starting map, mazes, and where the ends go on any map."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rabble.demos.paths.state import Cell, Floats
from rabble.engine import GameMap, Grid
from rabble.systems.navigation import connected_regions

WALL, SWAMP, GROUND = math.inf, 4.0, 1.0

# A house with doors of two widths, a cup that traps greedy searches, a swamp that is worth going round,
# and a vault that cannot be reached.
_STARTING_MAP = """
............................................................
............................................................
..#########..######.................###.....................
..#.......#.......#................#####..........#######...
..#.......#.......#.....~~~~.......######.........#.....#...
..#...............#....~~~~~~~......####..........#.....#...
..#...............#....~~~~~~~~...................#.....#...
..#...............#.....~~~~~~....................#######...
..#.......#.......#.......~~................................
..####.########..##.........................##..............
..#.......#.................................##..............
..#.......#...........#########.............##..............
..#.......#...........#########.....~~~.....##....##...##...
..#.......#..................##...~~~~~~~...##....##...##...
..#..........................##..~~~~~~~~~..................
..#..........................##..~~~~~~~~~~.................
..#..........................##.~~~~~~~~~~~~................
..#..........................##.~~~~~~~~~~~~~...#####.####..
..#.......#..................##.~~~~~~~~~~~~~...#........#..
..#.......#..................##.~~~~~~~~~~~~~~..#........#..
..#########..................##..~~~~~~~~~~~~~..#........#..
.............................##..~~~~~~~~~~~~~..#........#..
......................#########...~~~~~~~~~~~...#........#..
......................#########....~~~~~~~~~....#........#..
....##...##...##.....................~~~~~......#........#..
....##...##...##................................###....###..
............................................................
.................................###........................
.........................~~~....#####.......................
....##...##...##.......~~~~~~...######......###.............
....##...##...##......~~~~~~~~...#####.....#####.....~~~....
......................~~~~~~~~....###......######...~~~~~...
.......................~~~~~~...............####....~~~~~~..
.........................~~..........................~~~~...
............................................................
............................................................
"""


def starting_map() -> tuple[Grid, Cell, Cell]:
    letters = np.array([list(row) for row in _STARTING_MAP.split()])
    return Grid(np.select([letters == "#", letters == "~"], [WALL, SWAMP], GROUND)), (6, 16), (53, 21)


def ends_of(level: GameMap) -> tuple[Cell, Cell]:
    """The objects named "start" and "goal", or else places far apart that a path joins."""
    grid, named = level.grid, {each.name.lower(): each.center for each in level.objects}
    start, goal = (
        cell_at(grid, named[name])
        if name in named
        else nearest_open(grid, (share * grid.width, share * grid.height))
        for name, share in (("start", 0.1), ("goal", 0.9))
    )
    return start, goal


def cell_at(grid: Grid, point: ArrayLike) -> Cell:
    """The cell of the grid that is nearest to a point."""
    x, y = np.clip(point, 0, (grid.width - 1, grid.height - 1)).astype(int).tolist()
    return x, y


def nearest_open(grid: Grid, point: ArrayLike) -> Cell:
    """The nearest cell of the largest region: if it can be, one that touches no wall."""
    ground = connected_regions(grid) == 1
    padded = np.pad(ground, 1)
    strips = padded[:-2] & padded[1:-1] & padded[2:]
    roomy = strips[:, :-2] & strips[:, 1:-1] & strips[:, 2:]
    fit = roomy if np.count_nonzero(roomy) > np.count_nonzero(ground) / 4 else ground
    cells = np.argwhere(fit)[:, ::-1]
    return cell_at(
        grid, cells[np.hypot(*(cells + 0.5 - np.asarray(point)).T).argmin()] if len(cells) else point
    )


def maze(width: int, height: int, rng: np.random.Generator) -> Floats:
    """A maze with a few loops, so that there is more than one way. A larger map gets wider corridors."""
    pitch = max(4, max(width, height) // 40)
    columns, rows = max(1, width // pitch), max(1, height // pitch)
    xs, ys = (
        np.linspace(0, side - 1, n + 1).round().astype(int) for side, n in ((width, columns), (height, rows))
    )
    costs = np.full((height, width), GROUND)
    costs[ys[1:-1], :] = costs[:, xs[1:-1]] = WALL
    xs[[0, -1]], ys[[0, -1]] = (-1, width), (-1, height)

    def join(a: Cell, b: Cell) -> None:
        (left, right), (top, bottom) = map(sorted, zip(a, b, strict=True))
        costs[ys[top] + 1 : ys[bottom + 1], xs[left] + 1 : xs[right + 1]] = GROUND

    trail, seen = [(0, 0)], {(0, 0)}
    while trail:
        x, y = here = trail[-1]
        beside = [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]
        beside = [(i, j) for i, j in beside if 0 <= i < columns and 0 <= j < rows]
        if fresh := [room for room in beside if room not in seen]:
            trail.append(fresh[rng.integers(len(fresh))])
            seen.add(trail[-1])
            join(here, trail[-1])
        else:
            trail.pop()
            if beside and rng.random() < 0.15:
                join(here, beside[rng.integers(len(beside))])
    return costs
