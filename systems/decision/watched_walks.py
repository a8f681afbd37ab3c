"""A tree's walk, with each call and each node's answer told to the witnesses."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Batch, World
from rabble.systems.decision import _walking as w
from rabble.systems.witness import witnesses

if TYPE_CHECKING:
    from rabble.systems.decision.run_trees import TreeRunner


def watched_walk(world: World, tree: "TreeRunner", units: Batch) -> Callable[..., Any] | None:
    """What to call in place of `walk` for this think, if any witness cares about it."""
    wanted = {each: places for each in witnesses(world) if (places := each._thinking(tree, units))}
    if not wanted:
        return None
    first, end = min(each.start for each in wanted.values()), max(each.stop for each in wanted.values())
    nodes = np.full((len(tree.plan.nodes), w.LOG + 1 + end - first), -1)
    nodes[:, : w.LOG], nodes[0, w.LOG] = tree.plan.nodes, first

    def walk(_: object, cells: Any, work: NDArray[np.int64], served: int, answer: int, *clock: Any) -> Any:
        for each in wanted if served != w.BEGIN else ():
            each._answered(work[w.ANSWER] if answer == w.EACH else answer)
        served, count = w.walk(nodes, cells, work, served, answer, *clock)
        for each in wanted:
            if served == w.DONE:
                each._thought(tree, units, first, nodes[:, w.LOG + 1 :])
            else:
                each._calling(tree, served, work[w.PICKED, :count])
        return served, count

    return walk
