"""A unit's brain as plain data, and which of its parts are active. Reading them changes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rabble.components import BrainFSM, BTree
from rabble.engine import World
from rabble.systems.choices import Choice
from rabble.systems.decision import Node, State, Switch, Transition
from rabble.systems.decision import _walking as w
from rabble.systems.decision.library import Brains
from rabble.systems.decision.machine_plans import Link, MachinePlan, Spot
from rabble.systems.decision.memory import BrainMemory, Layout
from rabble.systems.decision.run_machines import MachineInLeaf
from rabble.systems.decision.run_trees import TreeRunner
from rabble.systems.decision.seats import ENTERED, MACHINE, InnerSeat
from rabble.systems.decision.tree_plans import function_of
from rabble.systems.explain.labels import node_kind, node_label, transition_label

Brain: TypeAlias = MachinePlan | TreeRunner


@dataclass(frozen=True)
class Part:
    """A state or a node. Its `key` is made of names, so it outlasts edits elsewhere in the brain."""

    key: str
    name: str
    kind: str  # "state", or a node's class in lower case, such as "sequence" or "runmachine"
    label: str
    parent: str | None  # a key
    path: tuple[int, ...]  # which child it is, at each level below the root node or the machine
    branch: str = ""  # the option that leads here, under a switch
    inner: "Outline | None" = None  # a state's own tree, or the machine that a leaf runs
    choices: tuple[Choice, ...] = field(default=(), repr=False)  # that it, or a transition of it, asks
    source: State | Node | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Arrow:
    """A transition. With no `start` it leads from any state; with no `end` it stays, or pops."""

    key: str
    start: str | None
    end: str | None
    label: str
    source: Transition | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Outline:
    """A machine or a tree, with its parts depth first. An inner one has the key of the part that holds it."""

    key: str
    kind: Literal["machine", "tree"]
    name: str
    parts: tuple[Part, ...]
    arrows: tuple[Arrow, ...] = ()
    choices: tuple[Choice, ...] = field(default=(), repr=False)  # all that it and its inner brains ask

    def walk(self) -> Iterator[Part]:
        """Its parts, and those of the brains inside it."""
        for part in self.parts:
            yield part
            yield from part.inner.walk() if part.inner else ()


def outlines(world: World, entity: int | None = None) -> list[Outline]:
    """A unit's machine and its tree, as far as it has them; or with None, every brain of the game."""
    library: Brains | None = world._resources.get(Brains)
    if library is None:
        return []
    every: list[Brain] = [*library.plans.values(), *library.runners.values()]
    found = every if entity is None else brains_of(world, entity)
    return [outline_of(each) for each in found]


def active_parts(world: World, entity: int) -> list[str]:
    """The keys of the states that a unit is in and of the nodes that it is running, outermost first."""
    keys: list[str] = []
    for brain in brains_of(world, entity):
        if isinstance(brain, TreeRunner):
            keys += _running(world, entity, brain)
        elif (own := world.get(entity, BrainFSM)).entered_machine == brain.name:
            keys += _entered(world, entity, brain.spots.get(own.entered))
    return keys


def active_brains(world: World, entity: int) -> Iterator[Spot | TreeRunner]:
    """The innermost state of each machine that a unit is in, and each tree that it is in, outermost first."""

    def within(brain: Spot | TreeRunner | None) -> Iterator[Spot | TreeRunner]:
        yield from [brain] if brain else ()
        if isinstance(brain, Spot):
            yield from within(brain.tree)
        elif brain:
            for inner in brain.machines.values():
                yield from within(
                    inner_state(world, entity, inner.seat) if isinstance(inner, MachineInLeaf) else None
                )

    for brain in brains_of(world, entity):
        if isinstance(brain, TreeRunner):
            yield from within(brain)
        elif (own := world.get(entity, BrainFSM)).entered_machine == brain.name:
            yield from within(brain.spots.get(own.entered))


def brains_of(world: World, entity: int) -> list[Brain]:
    library: Brains | None = world._resources.get(Brains)
    if library is None or not world.has(entity):
        return []
    machine, tree = world.try_get(entity, BrainFSM), world.try_get(entity, BTree)
    found = machine and library.plans.get(machine.machine), tree and library.runners.get(tree.tree)
    return [each for each in found if isinstance(each, MachinePlan | TreeRunner)]


def state_key(spot: Spot) -> str:
    return f"{spot.plan.key} > {spot.name}"


def node_key(tree: TreeRunner, index: int) -> str:
    return f"{tree.plan.layout.key} > {tree.plan.layout.slots[index]}"


def arrow_key(plan: MachinePlan, link: Link) -> str:
    given = link.owner.state.transitions if link.owner else plan.transitions
    number = next(number for number, each in enumerate(given) if each is link.transition)
    return f"{state_key(link.owner) if link.owner else plan.key} > (transition {number})"


def line_of(world: World, entity: int, layout: Layout) -> NDArray[np.int32] | None:
    """A copy of what a brain remembers of a unit. Unlike `BrainMemory.sheet`, it adds and refits nothing."""
    sheet = world.resource(BrainMemory).sheets.get(layout.key)
    if (
        sheet is None
        or (line := sheet.ids.searchsorted(entity)) == len(sheet.ids)
        or sheet.ids[line] != entity
    ):
        return None
    if sheet.layout is not layout:
        sheet = type(sheet)(sheet.slots, sheet.words, sheet.ids[line : line + 1], sheet.cells[[line]])
        sheet.fit(layout)
        return np.array(sheet.cells[0])
    return np.array(sheet.cells[line])


def inner_state(world: World, entity: int, seat: InnerSeat) -> Spot | None:
    line = line_of(world, entity, seat.layout)
    if line is None or not line[MACHINE]:
        return None
    return next(iter(seat.plans.values())).spots.get(seat.layout.words[line[ENTERED]])


def _entered(world: World, entity: int, spot: Spot | None) -> Iterator[str]:
    if spot:
        yield from map(state_key, spot.path)
        yield from _running(world, entity, spot.tree) if spot.tree else ()


def _running(world: World, entity: int, tree: TreeRunner) -> Iterator[str]:
    line = line_of(world, entity, tree.plan.layout)
    for placed in tree.plan.placed:
        if line is not None and line[placed.index] > 0:
            yield node_key(tree, placed.index)
            if isinstance(inner := tree.machines.get(placed.name), MachineInLeaf):
                yield from _entered(world, entity, inner_state(world, entity, inner.seat))


def outline_of(brain: Brain) -> Outline:
    if brain.outline is None:
        brain.outline = _machine(brain) if isinstance(brain, MachinePlan) else _tree(brain)
    found: Outline = brain.outline
    return found


def _machine(plan: MachinePlan) -> Outline:
    roots = [spot for spot in plan.spots.values() if spot.parent is None]
    parts, arrows = [], _arrows(plan, None)
    for spot in plan.spots.values():
        path = tuple((each.parent.children if each.parent else roots).index(each) for each in spot.path)
        parent = state_key(spot.parent) if spot.parent else None
        inner = outline_of(spot.own_tree) if spot.own_tree else None
        choices = _choices(*(each.when for each in spot.state.transitions))
        parts.append(
            Part(state_key(spot), spot.name, "state", spot.name, parent, path, "", inner, choices, spot.state)
        )
        arrows += _arrows(plan, spot)
    shared = _choices(*(each.when for each in plan.transitions))
    return Outline(plan.key, "machine", plan.name, tuple(parts), tuple(arrows), _all_choices(parts, shared))


def _arrows(plan: MachinePlan, owner: Spot | None) -> list[Arrow]:
    start = state_key(owner) if owner else None
    return [
        Arrow(
            f"{start or plan.key} > (transition {number})",
            start,
            state_key(plan.spots[each.to]) if each.to else None,
            transition_label(each),
            each,
        )
        for number, each in enumerate(owner.state.transitions if owner else plan.transitions)
    ]


def _tree(tree: TreeRunner) -> Outline:
    parts: list[Part] = []
    children = [0] * len(tree.plan.placed)
    for placed in tree.plan.placed:
        node, above = placed.node, int(tree.plan.nodes[placed.index, w.PARENT])
        parent, path, branch = None, tuple[int, ...](), ""
        if above >= 0:
            parent, path = parts[above].key, (*parts[above].path, children[above])
            children[above] += 1
            if isinstance(switch := parts[above].source, Switch):
                branch = list(switch.branches)[path[-1]]
        machine = tree.machines.get(placed.name) if node_kind(node) == "runmachine" else None
        inner = outline_of(machine.plan) if isinstance(machine, MachineInLeaf) else None
        key, choices = node_key(tree, placed.index), _choices(function_of(node))
        parts.append(
            Part(
                key,
                placed.name,
                node_kind(node),
                node_label(node),
                parent,
                path,
                branch,
                inner,
                choices,
                node,
            )
        )
    return Outline(tree.plan.layout.key, "tree", tree.name, tuple(parts), (), _all_choices(parts))


def _choices(*functions: Any) -> tuple[Choice, ...]:
    found: list[Choice] = []
    for function in functions:
        if isinstance(choice := getattr(function, "choice", None), Choice):
            found.append(choice)
        found += _choices(*getattr(function, "parts", ()))
    return _distinct(found)


def _all_choices(parts: list[Part], more: tuple[Choice, ...] = ()) -> tuple[Choice, ...]:
    own = [each for part in parts for each in (*part.choices, *(part.inner.choices if part.inner else ()))]
    return _distinct([*more, *own])


def _distinct(choices: list[Choice]) -> tuple[Choice, ...]:
    return tuple({each.name: each for each in choices}.values())
