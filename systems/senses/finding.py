"""Lays out items and seekers for the search in `_search.py`."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rabble.components import Faction, Position
from rabble.engine import Batch, World
from rabble.systems.living import living
from rabble.systems.perception import _tree
from rabble.systems.senses import _search
from rabble.systems.senses._search import NONE, Doubles, Longs, Tree
from rabble.systems.senses.stances import Stances, factions_of

_OPEN_PLANE = np.zeros((0, 0), np.bool_)
_OPEN_PLANE.flags.writeable = False  # as a grid's walls are, so that one compiled kernel serves both
_FEW_FACTIONS = 8  # with more, a search would have too many branches to go down


def plant(
    world: World,
    places: ArrayLike,
    entities: Longs,
    factions: Longs,
    *,
    worth: ArrayLike = 0.0,
    reach: ArrayLike = math.inf,
    kinds: ArrayLike = 0,
    claims: ArrayLike = 0,
) -> Tree:
    """A tree of one item or more."""
    points = np.array(places, np.float64, order="C")
    count = len(points)
    amounts, labels = np.empty((count, 2)), np.empty((count, 5), np.int64)
    amounts[:, _search.WORTH], amounts[:, _search.REACH] = worth, reach
    labels[:, _search.ENTITY], labels[:, _search.FACTION] = entities, factions
    labels[:, _search.KIND], labels[:, _search.CLAIMS] = kinds, claims
    order, nodes, boxes = np.arange(count), np.empty((2 * count, 4), np.int64), np.empty((2 * count, 4))
    used = _tree.build(
        _set_apart(points, factions), order, nodes, boxes, np.empty_like(points), np.empty_like(order)
    )
    stances = Stances.of(world)
    tree = Tree(
        points, amounts, labels, order, nodes[:used], boxes[:used], np.empty((used, 2)),
        np.empty((used, 5), np.int64), np.empty(used + 1, np.int64), stances.side_of, stances.table,
        _OPEN_PLANE if world.grid is None else world.grid.walls,
    )  # fmt: skip
    _search.summarise(tree)
    return tree


def _set_apart(points: Doubles, factions: Longs) -> Doubles:
    """The places with each faction moved well aside, so that each gets a branch of the tree to itself."""
    apart = points.copy()
    if len(points) > _tree.LEAF_SIZE:
        ranks = (np.bincount(factions) > 0).cumsum()
        if 1 < ranks[-1] <= _FEW_FACTIONS:
            apart[:, 0] += ranks.take(factions) * (_FEW_FACTIONS * (np.ptp(points) + 1))
    return apart


def seekers_of(world: World, units: Batch) -> tuple[Doubles, Longs]:
    """The `wishes` and `selves` of units that would take the nearest item anywhere."""
    rows = units.rows
    wishes, selves = np.zeros((len(rows), 8)), np.full((len(rows), 4), NONE, np.int64)
    wishes[:, _search.RANGE] = wishes[:, _search.LIMIT] = math.inf
    wishes[:, _search.GAIN] = 1
    wishes[:, _search.X], wishes[:, _search.Y] = world.array(Position.xy).take(rows, 0).T
    selves[:, _search.ENTITY], selves[:, _search.FACTION] = units.ids, factions_of(world, rows)
    return wishes, selves


def find(
    tree: Tree, wishes: Doubles, selves: Longs, wanted: int, seekers: Longs | None = None
) -> tuple[Longs, Doubles]:
    """Each seeker's best item, or NONE, and its score. `wanted` has the bits of the stances that will do."""
    seekers = np.arange(len(wishes)) if seekers is None else seekers
    found, scores = np.empty(len(seekers), np.int64), np.empty(len(seekers))
    _search.find_best(tree, wishes, selves, seekers, wanted, found, scores)
    return found, scores


def count_nearby(world: World, units: Batch, radius: float, wanted: int, most: int) -> Longs:
    """How many others of the wanted stances are within `radius` of each unit, up to `most`."""
    counts = np.zeros(len(units), np.int64)
    if everyone := living(world, Position, Faction):
        tree = plant(world, everyone[Position.xy], everyone.ids, factions_of(world, everyone.rows))
        wishes, selves = seekers_of(world, units)
        wishes[:, _search.RANGE] = radius
        _search.count_near(tree, wishes, selves, wanted, most, counts)
    return counts
