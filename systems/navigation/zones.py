"""The coarse map of the hierarchical search. A zone is a connected part of one square block of cells."""

import numpy as np

from rabble.systems.navigation.terrain import DIRECTIONS, Terrain, label_regions

BLOCK = 16


class Zones:
    """Zones count from 0, and a wall's is -1. The links of zone z are `first_link[z]:first_link[z + 1]`."""

    def __init__(self, terrain: Terrain) -> None:
        columns, rows = np.arange(terrain.width), np.arange(terrain.height)
        inward = np.zeros((terrain.height, terrain.width), np.uint8)
        for direction, (dx, dy) in enumerate(DIRECTIONS):
            same_column, same_row = (
                (columns + dx) // BLOCK == columns // BLOCK,
                (rows + dy) // BLOCK == rows // BLOCK,
            )
            inward |= np.outer(same_row, same_column) * np.uint8(1 << direction)
        inner_moves = terrain.moves & inward.reshape(-1)
        self.of_cell = label_regions(terrain.costs, inner_moves, terrain.offsets) - np.int32(1)

        ground = np.flatnonzero(self.of_cell >= 0)
        zone = self.of_cell[ground]
        sizes = np.bincount(zone)
        self.x, self.y, costs = (
            np.bincount(zone, values) / sizes
            for values in (ground % terrain.width, ground // terrain.width, terrain.costs[ground])
        )

        outward = terrain.moves ^ inner_moves
        border = np.flatnonzero(outward)
        pairs = []
        for direction, offset in enumerate(terrain.offsets):
            cells = border[outward[border] >> direction & 1 == 1]
            pairs.append(self.of_cell[cells].astype(np.int64) * len(sizes) + self.of_cell[cells + offset])
        source, self.linked = np.divmod(np.unique(np.concatenate(pairs)), len(sizes))
        self.first_link = np.searchsorted(source, np.arange(len(sizes) + 1))
        dx, dy = self.x[source] - self.x[self.linked], self.y[source] - self.y[self.linked]
        self.link_costs = np.sqrt(dx * dx + dy * dy) * (costs[source] + costs[self.linked]) / 2
