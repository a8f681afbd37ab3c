"""Obstacles that are thin enough to jump, where that saves a walk."""

import math
from collections.abc import Iterable

import numpy as np

from rabble.engine import Grid
from rabble.systems.navigation import PathStatus, find_path
from rabble.systems.terrain.features import ThinObstacle
from rabble.systems.terrain.narrows import Line
from rabble.systems.terrain.regions import Layout
from rabble.systems.terrain.settings import Sizes
from rabble.systems.terrain.sight import spread_out
from rabble.systems.terrain.tiles import Ints, Mask, Tile, best_of_each, tiles

LONGEST_WALK = 256  # a walk this long stays within half as many cells of one of its ends
_STEPS = ((1, 0), (0, 1), (1, 1), (-1, 1))
_LEAST_GAIN = 4  # times the jump's own length


def find_thin_obstacles(walls: Mask, layout: Layout, sizes: Sizes) -> tuple[ThinObstacle, ...]:
    block = round(6 * sizes.scale)
    is_land = np.array([*(layout.islands[each.island].area >= sizes.speck for each in layout.regions), False])
    lines: list[Line] = []
    for tile in tiles(walls.shape, math.ceil(sizes.tile / block) * block):
        lines += [
            ((a, b), (c, d))
            for a, b, c, d in (_thinnest(layout, is_land, tile, block, sizes).T + 0.5).tolist()
        ]
    found = [
        each
        for each in measured_jumps(walls, layout, lines, sizes)
        if each.saved >= max(_LEAST_GAIN * math.dist(each.start, each.end), 2 * block)
    ]
    found.sort(key=lambda each: (-each.saved, math.dist(each.start, each.end), each.start[::-1], each.end))
    middles = np.array([(each.start, each.end) for each in found]).reshape(-1, 2, 2).mean(axis=1)
    return tuple(found[place] for place in spread_out(middles, 2 * block))


def _thinnest(layout: Layout, is_land: Mask, tile: Tile, block: int, sizes: Sizes) -> Ints:
    """The shortest jump from each block of cells, as rows of x and y at its start and at its end."""
    margin = math.floor(sizes.jump) + 2
    labels = tile.window(layout.labels, margin, -1)
    land, walls, height, width = is_land[labels], labels < 0, tile.bottom - tile.top, tile.right - tile.left

    def moved(plane: Mask, dx: int, dy: int) -> Mask:
        return plane[margin + dy : margin + dy + height, margin + dx : margin + dx + width]

    found = [np.empty((4, 0), np.int64)]
    for dx, dy in _STEPS:
        over = moved(land, 0, 0).copy()
        for cells in range(1, math.floor(sizes.jump / math.hypot(dx, dy)) + 1):
            over &= moved(walls, dx * cells, dy * cells)
            x, y = tile.where(over & moved(land, dx * (cells + 1), dy * (cells + 1)))
            found.append(np.stack([x, y, x + dx * (cells + 1), y + dy * (cells + 1)]))
    x, y, far_x, far_y = jumps = np.hstack(found)
    off_centre = abs(x % block - block // 2) + abs(y % block - block // 2)
    blocks = y // block * layout.labels.shape[1] + x // block
    return jumps[:, best_of_each(blocks, np.hypot(far_x - x, far_y - y), off_centre, y, x)]


def measured_jumps(walls: Mask, layout: Layout, lines: Iterable[Line], sizes: Sizes) -> list[ThinObstacle]:
    """Each line with the walk that it saves, in the order given."""
    listed = list(lines)
    walks, by_tile = [math.inf] * len(listed), dict[tuple[int, int], list[int]]()
    for place, line in enumerate(listed):
        first, second = (layout.regions[layout.labels.item(int(y), int(x))].island for x, y in line)
        if first == second:
            by_tile.setdefault((int(line[0][0] // sizes.tile), int(line[0][1] // sizes.tile)), []).append(
                place
            )
    for places in by_tile.values():
        ends = np.array([listed[place] for place in places])
        low = np.maximum(ends.min(axis=(0, 1)).astype(np.int64) - LONGEST_WALK // 2, 0)
        high = ends.max(axis=(0, 1)).astype(np.int64) + LONGEST_WALK // 2 + 1
        around = Grid(np.where(walls[low[1] : high[1], low[0] : high[0]], np.float32(np.inf), np.float32(1)))
        for place, (start, end) in zip(places, (ends - low).tolist(), strict=True):
            path = find_path(around, start, end)
            walks[place] = (
                min(path.cost, LONGEST_WALK) if path.status == PathStatus.COMPLETE else LONGEST_WALK
            )
    return [
        ThinObstacle(*line, round(max(walk - math.dist(*line), 0.0), 2))
        for line, walk in zip(listed, walks, strict=True)
    ]
