"""The scenes, as plain data that any crowd engine can run. The demo, tests and benchmark share them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Box = tuple[int, int, int, int]  # left, top, right, bottom

RADIUS, SPEED, TICK_RATE = 0.5, 2.0, 30
SPACING, SCATTER = 1.3, 0.1  # of the starting places


@dataclass(frozen=True, eq=False)
class Scene:
    size: tuple[int, int]
    starts: Floats
    goals: Floats
    teams: NDArray[np.int64]
    limit: float  # seconds, after which a run is given up
    walls: tuple[Box, ...] = ()
    passage: Box | None = None  # the gap in the walls that all must go through, to the left or the right
    shapes: tuple[str, ...] = ()  # of each team's formation, which is to stand round its goal and face right
    has_leader: bool = False  # only the first unit knows the goal, and the rest flock after it

    def costs(self) -> Floats:
        costs = np.ones(self.size[::-1])
        for left, top, right, bottom in self.walls:
            costs[top:bottom, left:right] = np.inf
        return costs

    def arrived(self, places: Floats, goals: Floats) -> NDArray[np.bool_]:
        """Who is clear of the passage's far end or, with no passage, within a diameter of its goal."""
        if self.passage is None:
            return np.asarray(np.hypot(*(places - goals).T) <= 2 * RADIUS)
        left, _, right, _ = self.passage
        x = places[:, 0]
        return np.where(goals[:, 0] > right, x >= right + RADIUS, x <= left - RADIUS)

    @property
    def straight_time(self) -> float:
        """The seconds that the longest straight line from a start to its goal takes."""
        return float(np.hypot(*(self.goals - self.starts).T).max() / SPEED)


def circle(seed: int) -> Scene:
    """250 on a circle, each bound for the opposite point. It has the proportions of RVO2's own example."""
    count, side = 250, 144
    angles = np.arange(count) * 2 * np.pi / count
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * RADIUS * 200 / 1.5
    starts = _scattered(side / 2 + ring, seed)
    return Scene((side, side), starts, side / 2 - ring, np.arange(count) * 10 // count, limit=300)


def doorway(seed: int) -> Scene:
    """500 through a door 2 wide."""
    starts = _scattered(_block(20, 25, (22, 25)), seed)
    walls = ((40, 0, 41, 24), (40, 26, 41, 50))
    goals, teams = np.tile((68.0, 25.0), (500, 1)), np.arange(500) // 100
    return Scene((90, 50), starts, goals, teams, limit=400, walls=walls, passage=(40, 24, 41, 26))


def counterflow(seed: int) -> Scene:
    """Two streams of 200 that fill a corridor 8 wide, and must pass each other."""
    stream = _block(34, 6, (49, 20))[-200:]
    starts = _scattered(np.concatenate([stream, (148, 40) - stream]), seed)
    teams = np.repeat([0, 1], 200)
    goals = np.array([(136.0, 20.0), (12.0, 20.0)])[teams]
    walls = ((26, 0, 122, 16), (26, 24, 122, 40))
    return Scene((148, 40), starts, goals, teams, limit=400, walls=walls, passage=(26, 16, 122, 24))


def flock(seed: int) -> Scene:
    """150 follow a leader round two hedges, and through a gate 8 wide."""
    starts = _scattered(np.concatenate([[(23, 13)], _block(12, 13, (13, 13))[-150:]]), seed)
    goals, teams = np.tile((105.0, 27.0), (151, 1)), np.minimum(np.arange(151), 1)
    hedges = ((30, 0, 32, 29), (53, 25, 55, 54))
    walls = (*hedges, (73, 0, 74, 23), (73, 31, 74, 54))
    return Scene((112, 54), starts, goals, teams, 300, walls, passage=(73, 23, 74, 31), has_leader=True)


def formations(seed: int) -> Scene:
    """Four companies of 36 form up, each pass a gate 4 wide, and form up again."""
    starts = _scattered(np.concatenate([_block(6, 6, (12, y)) for y in (14, 30, 41, 52)]), seed)
    teams = np.arange(4).repeat(36)
    goals = np.array([(96.0, y) for y in (15, 32, 42, 53)])[teams]
    walls = tuple((53, top, 56, bottom) for top, bottom in ((0, 9), (13, 26), (30, 39), (43, 52), (56, 60)))
    return Scene((112, 60), starts, goals, teams, 200, walls, shapes=("line", "column", "wedge", "box"))


SCENES: dict[str, Callable[[int], Scene]] = {
    make.__name__: make for make in (circle, doorway, counterflow, flock, formations)
}


def _block(columns: int, rows: int, centre: tuple[float, float]) -> Floats:
    places = np.mgrid[:columns, :rows].reshape(2, -1).T * SPACING
    return np.asarray(places - places.mean(axis=0) + centre)


def _scattered(places: Floats, seed: int) -> Floats:
    return places + np.random.default_rng(seed).uniform(-SCATTER, SCATTER, places.shape)
