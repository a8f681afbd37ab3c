"""Brings the names in a loaded save up to date with the brains that the game now has."""

from collections.abc import Collection, Mapping

from rabble.components import BrainFSM, BTree
from rabble.engine import Column, World
from rabble.engine.saving.renames import Renames
from rabble.systems.decision.library import Brains


def update_names(world: World) -> None:
    """A state or action that is let go leaves its units to start over."""
    brains = world.resource(Brains)
    states = {name: machine.states for name, machine in brains.machines.items()}
    actions = {name: tree._actions for name, tree in brains.trees.items()}
    _update(world, ("machine", "state"), BrainFSM.machine, BrainFSM.state, states)
    _update(world, ("machine", "state"), BrainFSM.entered_machine, BrainFSM.entered, states)
    _update(world, ("tree", "action"), BTree.tree, None, actions)
    _update(world, ("tree", "action"), BTree.running_tree, BTree.running, actions)


def _update(
    world: World,
    words: tuple[str, str],
    brain: Column[str],
    part: Column[str] | None,
    known: Mapping[str, Collection[str]],
) -> None:
    renames, units = world.resource(Renames), world.query(brain.owner)
    names = units[brain]
    for old in filter(None, dict.fromkeys(names.tolist())):
        group = units.where(names == old)
        group[brain] = name = renames.needed(words[0], old, known)
        if part is not None:
            parts = group[part]
            for old_part in filter(None, dict.fromkeys(parts.tolist())):
                group.where(parts == old_part)[part] = (
                    renames.now(words[1], old_part, known[name], name) or ""
                )
