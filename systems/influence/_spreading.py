"""The kernel that adds up influence over a graph, and remembers the walks that it has measured."""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel

Doubles = NDArray[np.float64]
Longs = NDArray[np.int64]


@lean_kernel
def add_up(
    sources: Longs,
    strengths: Doubles,
    reaches: Doubles,
    tails: Doubles,
    graph: tuple[Longs, Longs, Doubles],
    walks: tuple[Longs, Longs, Doubles, Longs, Doubles],
    scratch: tuple[Doubles, Longs, NDArray[np.bool_]],
    used: int,
    total: Doubles,
) -> int:
    """Returns how much of the pool of walks is then used. What the pool held never changes the total."""
    starts, linked, lengths = graph
    first, end, radii, nodes, distances = walks
    best, queue, queued = scratch
    for place in range(len(sources)):
        source, radius = sources[place], reaches[place] + tails[place]
        if radii[source] < radius:
            if used + len(best) > len(nodes):
                used = 0
                for node in range(len(radii)):
                    radii[node] = -1.0
            first[source], radii[source], nodes[used] = used, radius, source
            best[source], queue[0] = 0.0, source
            used, head, tail = used + 1, 0, 1
            while head != tail:  # so few nodes are in reach that a plain queue beats a heap
                node = queue[head]
                queued[node], head = False, head + 1 if head + 1 < len(queue) else 0
                for link in range(starts[node], starts[node + 1]):
                    other, distance = linked[link], best[node] + lengths[link]
                    if distance < radius and distance < best[other]:
                        if best[other] == np.inf:
                            nodes[used] = other
                            used += 1
                        best[other] = distance
                        if not queued[other]:
                            queued[other], queue[tail] = True, other
                            tail = tail + 1 if tail + 1 < len(queue) else 0
            end[source] = used
            for at in range(first[source], used):
                distances[at], best[nodes[at]] = best[nodes[at]], np.inf
        slope = 1 / tails[place]
        for at in range(first[source], end[source]):
            total[nodes[at]] += strengths[place] * min(max((radius - distances[at]) * slope, 0.0), 1.0)
    return used
