"""The answers on show. Each is worked out once, and kept until the ground or the query changes."""

import time
from dataclasses import dataclass, replace

from rabble.demos.paths import searches
from rabble.demos.paths.searches import Answer, Misfit
from rabble.demos.paths.state import Method, Playground, Query, grid_of
from rabble.demos.paths.ui.state import Interface
from rabble.engine import Grid, World

SMALL_MAP = 20_000  # cells; on one this small every method is run, to be compared with the chosen one
_SLOW = 0.1  # seconds


@dataclass(frozen=True, eq=False)
class Result:
    answer: Answer
    seconds: float | None  # measured only in a window, so that the same game gives the same picture
    build_seconds: float | None


class Results:
    """A transient resource."""

    def __init__(self) -> None:
        self.rows: dict[Method, Result | Misfit] = {}
        """The chosen method's result, and those of the others that are known."""
        self.slow = False
        """Whether the chosen method's answer takes too long to follow a drag."""
        self._known: dict[Query, tuple[Result | Misfit, float]] = {}
        self._ground: tuple[Grid, int] | None = None

    def update(self, world: World) -> None:
        grid, query, interface = grid_of(world), world.resource(Playground).query, world.resource(Interface)
        queries = {method: searches.essentials(replace(query, method=method)) for method in Method}
        kept = self._known if self._ground == (grid, grid.version) else {}
        known = self._known = {each: kept[each] for each in queries.values() if each in kept}
        self._ground = grid, grid.version
        missing = [each for each in queries.values() if each not in known]
        chosen = queries[query.method]
        if interface.drag or grid.costs.size > SMALL_MAP:
            missing = [each for each in missing if each == chosen]
        elif interface.in_window:  # one a frame
            missing = [chosen] if chosen in missing else missing[:1]
        for each in missing:
            known[each] = _work_out(grid, each, timed=interface.in_window)
        self.slow = known[chosen][1] > _SLOW and grid.costs.size > SMALL_MAP
        self.rows = {method: known[each][0] for method, each in queries.items() if each in known}


def chosen_result(world: World) -> Result | Misfit:
    return world.resource(Results).rows[world.resource(Playground).query.method]


def _work_out(grid: Grid, query: Query, timed: bool) -> tuple[Result | Misfit, float]:
    """The result, and the seconds that it would take again after an edit."""
    if misfit := searches.misfit(grid, query):
        return misfit, 0.0
    if not timed:
        return Result(searches.search(grid, query), None, None), 0.0
    searches.compile_for(query.method)
    began = time.perf_counter()
    result = Result(searches.search(grid, query), *searches.measure(grid, query))
    return result, max(time.perf_counter() - began, result.build_seconds or 0.0)
