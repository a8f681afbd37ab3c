"""Ways from region to region. Walks are measured inside one region at a time, and only when first needed."""

import heapq
import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Grid
from rabble.systems.navigation import flow_field
from rabble.systems.terrain.features import Chokepoint, Point, Region, Way
from rabble.systems.terrain.tiles import Labels, extents

Cell = tuple[int, int]
Entry = tuple[int, int]  # a chokepoint, and the region that it is crossed into


class Walks:
    def __init__(self, labels: Labels, regions: Sequence[Region], chokepoints: Sequence[Chokepoint]) -> None:
        self.labels, self._regions, self._chokepoints = labels, regions, chokepoints
        self._boxes: list[list[int]] = extents(labels, len(regions), 512).boxes.tolist()
        self._grids: dict[int, Grid] = {}
        self._gates: dict[Entry, tuple[Cell, float]] = {}
        self._fields: dict[Entry, NDArray[np.float32]] = {}

    def ways(self, start: Cell, goal: Cell, count: int, avoid: Collection[int]) -> list[Way]:
        """Each search makes the chokepoints of its way dearer, so that the next shares as few as it can."""
        found: list[Way] = []
        uses = dict.fromkeys(avoid, math.inf)
        for _ in range(2 * count):
            toll = found[0].length if found else 1.0
            if len(found) == count or not (way := self._cheapest(start, goal, uses, toll, not found)):
                break
            if way not in found:
                found.append(way)
            for id in way.chokepoints:
                # Most of all the last, so that another way comes in by another door.
                uses[id] = uses.get(id, 0) + (2 if id == way.chokepoints[-1] else 1)
        return sorted(found, key=lambda way: way.length)

    def _cheapest(
        self, start: Cell, goal: Cell, uses: dict[int, float], toll: float, may_stay: bool
    ) -> Way | None:
        first, last = self.labels.item(start[::-1]), self.labels.item(goal[::-1])
        queue: list[tuple[float, float, bool, tuple[Entry, ...]]] = []
        if first == last and may_stay:
            direct = self._at(self._field(first, goal), first, start)
            queue.append((direct, direct, True, ()))
        for id, beyond in self._exits(first):
            length = self._walk((id, first), start)
            heapq.heappush(queue, (length + uses.get(id, 0) * toll, length, False, ((id, beyond),)))
        settled = set[Entry]()
        while queue and queue[0][0] < math.inf:
            cost, length, has_arrived, entries = heapq.heappop(queue)
            if has_arrived:
                return self._way(start, goal, entries, length)
            if (entry := entries[-1]) in settled:
                continue
            settled.add(entry)
            if entry[1] == last:
                rest = self._walk(entry, goal)
                heapq.heappush(queue, (cost + rest, length + rest, True, entries))
            for id, beyond in self._exits(entry[1]):
                if (id, beyond) not in settled and all(id != crossed for crossed, _ in entries):
                    cell, gap = self._gate((id, entry[1]))
                    leg = self._walk(entry, cell) + gap
                    step = cost + leg + uses.get(id, 0) * toll, length + leg, False, (*entries, (id, beyond))
                    heapq.heappush(queue, step)
        return None

    def _way(self, start: Cell, goal: Cell, entries: tuple[Entry, ...], length: float) -> Way:
        ids = tuple(id for id, _ in entries)
        regions = self.labels.item(start[::-1]), *(region for _, region in entries)
        points = middle(start), *(self._chokepoints[id].center for id in ids), middle(goal)
        return Way(ids, regions, points, round(length, 2))

    def _exits(self, region: int) -> Iterator[Entry]:
        for id in self._regions[region].chokepoints:
            if (beyond := sum(self._chokepoints[id].regions) - region) != region:
                yield id, beyond

    def _gate(self, entry: Entry) -> tuple[Cell, float]:
        """The region's cell nearest the chokepoint's centre, and how far from it that is."""
        if entry not in self._gates:
            chokepoint = self._chokepoints[entry[0]]
            (x, y), margin = chokepoint.center, math.ceil(math.dist(*chokepoint.ends)) + 2
            left, top = max(int(x) - margin, 0), max(int(y) - margin, 0)
            rows, columns = np.nonzero(self.labels[top : int(y) + margin, left : int(x) + margin] == entry[1])
            away = np.hypot(columns + left + 0.5 - x, rows + top + 0.5 - y)
            best = away.argmin()
            self._gates[entry] = (columns.item(best) + left, rows.item(best) + top), away.item(best)
        return self._gates[entry]

    def _walk(self, entry: Entry, cell: Cell) -> float:
        gate, gap = self._gate(entry)
        if entry not in self._fields:
            self._fields[entry] = self._field(entry[1], gate)
        return gap + self._at(self._fields[entry], entry[1], cell)

    def _field(self, region: int, cell: Cell) -> NDArray[np.float32]:
        left, top, right, bottom = self._boxes[region]
        if region not in self._grids:
            self._grids[region] = Grid(np.where(self.labels[top:bottom, left:right] == region, 1.0, np.inf))
        return flow_field(self._grids[region], (cell[0] - left, cell[1] - top)).distances.astype(np.float32)

    def _at(self, field: NDArray[np.float32], region: int, cell: Cell) -> float:
        return float(field.item(cell[1] - self._boxes[region][1], cell[0] - self._boxes[region][0]))


def middle(cell: Cell) -> Point:
    return cell[0] + 0.5, cell[1] + 0.5
