"""The kernels that add up influence over a graph, and remember the walks that they have measured."""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel

Doubles = NDArray[np.float64]
Floats = NDArray[np.float32]
Longs = NDArray[np.int64]

MOST_REACH = 4096
MERGED = 4
NODE, KIND, STRENGTH, NEXT = range(MERGED)  # a kind is twice the reach, and one more if it is fixed


@lean_kernel
def merge(
    xy: Floats,
    strengths: Floats,
    reaches: Floats,
    fixed: NDArray[np.bool_],
    nodes: NDArray[np.int32],
    latest: Longs,
    merged: Doubles,
    things: Floats,
) -> int:
    """Sum the sources of one kind at one node, and count all at each. `latest` is -1 before and after."""
    count = 0
    for place in range(len(xy)):
        x, y = xy[place, 0], xy[place, 1]
        node = nodes[int(y), int(x)] if 0 <= x < nodes.shape[1] and 0 <= y < nodes.shape[0] else -1
        if node < 0:
            continue
        things[node] += 1
        if strengths[place] > 0:
            kind = int(min(np.float64(reaches[place]), float(MOST_REACH)) + 0.5) * 2 + fixed[place]
            at = latest[node]
            while at >= 0 and merged[at, KIND] != kind:
                at = int(merged[at, NEXT])
            if at < 0:
                at, count = count, count + 1
                merged[at, NODE], merged[at, KIND], merged[at, STRENGTH] = node, kind, 0.0
                merged[at, NEXT], latest[node] = latest[node], at
            merged[at, STRENGTH] += strengths[place]
    for at in range(count):
        latest[int(merged[at, NODE])] = -1
    return count


@lean_kernel
def add_up(
    merged: Doubles,
    spread: float,
    fixed_spread: float,
    graph: tuple[Longs, Longs, Doubles],
    walks: tuple[Longs, Longs, Doubles, Longs, Doubles],
    scratch: tuple[Doubles, Longs, NDArray[np.bool_]],
    used: int,
    total: Floats,
) -> int:
    """Returns how much of the pool of walks is then used. What the pool held never changes the total."""
    starts, linked, lengths = graph
    first, end, radii, nodes, distances = walks
    best, queue, queued = scratch
    for place in range(len(merged)):
        source, kind, strength = int(merged[place, NODE]), int(merged[place, KIND]), merged[place, STRENGTH]
        run_out = fixed_spread if kind & 1 else spread
        radius = (kind >> 1) + run_out
        if radii[source] < radius:
            if used + len(best) > len(nodes):
                used = 0
                for node in range(len(radii)):
                    radii[node] = -1.0
            first[source], radii[source], nodes[used] = used, radius, source
            best[source], queue[0] = 0.0, source
            used, head, tail = used + 1, 0, 1
            while head != tail:  # so few nodes are in reach that a plain queue will do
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
        slope = 1 / run_out
        for walk in range(np.uint64(first[source]), np.uint64(end[source])):
            total[np.uint64(nodes[walk])] += strength * min(max((radius - distances[walk]) * slope, 0.0), 1.0)
    return used
