"""The choice of a target that few others have claimed."""

import math

import numpy as np

from rabble.components import Faction, Position, Targetable, Targeting, Think
from rabble.engine import NO_ENTITY, World
from rabble.systems.living import living
from rabble.systems.senses import _search
from rabble.systems.senses._search import HELD, NONE, Doubles, Longs, Tree
from rabble.systems.senses.finding import find, plant, seekers_of
from rabble.systems.senses.stances import HOSTILE, factions_of


def choose_targets(world: World, dt: float) -> None:
    claimants = living(world, Targeting, Position, Faction, Think)
    if not claimants:
        return
    array, everyone = world.array, living(world, Position, Faction)
    targets = array(Targeting.target).take(claimants.rows)
    item_of_row = np.full(len(world.row_ids) + 1, NONE, np.int64)  # a row of -1 finds the spare place
    item_of_row[everyone.rows] = np.arange(len(everyone))
    held = item_of_row.take(world.rows(targets))
    # One whose target is gone does not wait for its turn, so no brain is given a dead one.
    choosing = array(Think.due).take(claimants.rows) | ((held == NONE) & (targets != NO_ENTITY))
    choosers = claimants.where(choosing)
    if not choosers:
        return
    rows, plain = everyone.rows, world.code("")
    marked = world.present(Targetable).take(rows)
    tree = plant(
        world, array(Position.xy).take(rows, 0), everyone.ids, factions_of(world, rows),
        worth=np.where(marked, array(Targetable.worth).take(rows), 0),
        kinds=np.where(marked, array(Targetable.kind).take(rows), plain),
        claims=np.bincount(held + 1, minlength=len(rows) + 1)[1:],
    )  # fmt: skip
    rows = choosers.rows
    wishes, selves = seekers_of(world, choosers)
    wishes[:, _search.RANGE] = array(Targeting.range).take(rows)
    wishes[:, _search.CROWDING] = array(Targeting.crowding).take(rows)
    wishes[:, _search.LOYALTY] = array(Targeting.loyalty).take(rows)
    wishes[:, _search.MUFFLING] = np.where(array(Targeting.through_walls).take(rows), 0, math.inf)
    kinds = array(Targeting.kind).take(rows)
    selves[:, _search.KIND], selves[:, HELD] = np.where(kinds == plain, NONE, kinds), held[choosing]
    # Neighbours search alike, so taking them in the tree's order is much faster. It changes no result.
    seeker_of_item = np.full(len(everyone), NONE, np.int64)
    seeker_of_item[item_of_row.take(rows)] = np.arange(len(rows))
    seekers = seeker_of_item.take(tree.order)
    _settle(tree, wishes, selves, seekers[seekers != NONE])
    chosen = selves[:, HELD]
    array(Targeting.target)[rows] = np.where(chosen == NONE, NO_ENTITY, everyone.ids.take(chosen))


def _settle(tree: Tree, wishes: Doubles, selves: Longs, seekers: Longs) -> None:
    """First the best bid for each target wins it. Then those who were outbid choose one after another."""
    bidders, items = _bids(tree, wishes, selves, seekers)
    if not len(bidders):
        return
    touched = np.zeros(len(tree.points) + 1, np.bool_)
    if outbid := _search.claim_uncontested(tree, selves, bidders, items, touched):
        bidders, _ = _bids(tree, wishes, selves, bidders[:outbid])
        _search.claim_in_turn(tree, wishes, selves, bidders, HOSTILE)


def _bids(tree: Tree, wishes: Doubles, selves: Longs, seekers: Longs) -> tuple[Longs, Longs]:
    """Those who want a change, by score and then id, and what each wants."""
    found, scores = find(tree, wishes, selves, HOSTILE, seekers)
    changing = (found != selves[seekers, HELD]).nonzero()[0]
    changing = changing[np.lexsort((seekers[changing], scores[changing]))]
    return seekers[changing], found[changing]
