"""Who is in which state, and who runs which action."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.components import BrainFSM, BTree
from rabble.engine import World
from rabble.systems.decision.library import Brains
from rabble.systems.decision.memory import BrainMemory
from rabble.systems.decision.run_trees import TreeRunner
from rabble.systems.inspector.readings.columns import all_with

Ids = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Group:
    """The units in one state or those within it, or that run one action. `depth` is for an outline."""

    state: str
    action: str
    depth: int
    ids: Ids


@dataclass(frozen=True, eq=False)
class Population:
    """All who have one brain. Every state and action has its group, so that the rows never move."""

    kind: str  # "machine" or "tree"
    name: str
    ids: Ids
    groups: list[Group]


def census(world: World) -> list[Population]:
    brains: Brains | None = world._resources.get(Brains)
    return [*_machines(world, brains), *_trees(world, brains)] if brains else []


def _machines(world: World, brains: Brains) -> Iterator[Population]:
    if not (units := all_with(world, BrainFSM)):
        return
    machines, states = (world.array(each).take(units.rows) for each in (BrainFSM.machine, BrainFSM.state))
    for name, plan in brains.plans.items():
        if not len(own := np.flatnonzero(machines == brains.seat.codes[name])):
            continue
        ids, codes, groups = units.ids.take(own), states.take(own), []
        for spot in plan.spots.values():
            within = np.zeros(len(world.names), np.bool_)
            within[[brains.seat.codes[each.name] for each in plan.spots.values() if spot in each.path]] = True
            members, depth = ids[within.take(codes)], len(spot.path) - 1
            groups.append(Group(spot.name, "", depth, members))
            if spot.own_tree:
                running = _running(world, spot.own_tree, members)
                groups += [Group(spot.name, action, depth + 1, some) for action, some in running]
        yield Population("machine", name, ids, groups)


def _trees(world: World, brains: Brains) -> Iterator[Population]:
    if not (units := all_with(world, BTree)):
        return
    trees = world.array(BTree.tree).take(units.rows)
    for code, runner, _ in brains.listed:
        if len(ids := units.ids[trees == code]):
            groups = [Group("", action, 0, some) for action, some in _running(world, runner, ids)]
            yield Population("tree", world.names[code], ids, groups)


def _running(world: World, runner: TreeRunner, ids: Ids) -> Iterator[tuple[str, Ids]]:
    # Not `BrainMemory.sheet`, which would make one, and sheets are state.
    sheet = world.resource(BrainMemory).sheets.get(runner.plan.layout.key)
    lines = sheet.find(ids) if sheet else np.full(len(ids), -1)
    ids, lines = ids[lines >= 0], lines[lines >= 0]
    for action in runner.plan.lasting:
        if sheet and action in sheet.slots:
            yield action, ids[sheet.cells[lines, sheet.slots.index(action)] > 0]
        else:
            yield action, ids[:0]
