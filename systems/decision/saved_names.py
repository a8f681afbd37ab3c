"""Brings the names in a loaded save up to date with the brains that the game now has."""

from collections.abc import Collection, Mapping

from rabble.components import BrainFSM, BTree
from rabble.engine import Column, World
from rabble.engine.saving.renames import Renames
from rabble.systems.decision.library import Brains
from rabble.systems.decision.memory import BrainMemory
from rabble.systems.decision.tree_plans import TreePlan


def update_names(world: World) -> None:
    """A state or action that is let go leaves its units to start over."""
    brains = world.resource(Brains)
    states = {name: machine.states for name, machine in brains.machines.items()}
    actions = {name: runner.plan.lasting for name, runner in brains.runners.items()}
    _rename_sheets(world)
    _update(world, ("machine", "state"), BrainFSM.machine, BrainFSM.state, states)
    _update(world, ("machine", "state"), BrainFSM.entered_machine, BrainFSM.entered, states)
    _update(world, ("tree", "action"), BTree.tree, None, actions)
    _update(world, ("tree", "action"), BTree.running_tree, BTree.running, actions)
    for name, runner in brains.runners.items():
        if runner.plan.layout.key not in world.resource(BrainMemory).sheets:
            _resume_actions(world, name, runner.plan)


def _rename_sheets(world: World) -> None:
    """A sheet's key is the names from a unit's own brain down to the part that it serves."""
    renames, memory = world.resource(Renames), world.resource(BrainMemory)
    if not renames:
        return
    sheets = {}
    for key, sheet in memory.sheets.items():
        brain, *parts = key.split(" > ")
        kind, _, name = brain.partition(" ")
        if kind in ("machine", "tree") and (name := renames.follow(name) or ""):
            parts[:1] = [renames.follow(part, name) or "" for part in parts[:1]]
            key = " > ".join([f"{kind} {name}", *parts])
            if not parts:
                sheet.slots = [_renamed_slot(renames, slot, name) for slot in sheet.slots]
                sheet.words = [word and (renames.follow(word, name) or "") for word in sheet.words]
        sheets[key] = sheet
    memory.sheets = sheets


def _renamed_slot(renames: Renames, slot: str, brain: str) -> str:
    """A slot is a part's name, and then perhaps what it holds of that part."""
    part, mark, held = slot.rpartition(" > ") if " > " in slot else (slot, "", "")
    return f"{renames.follow(part, brain) or ''}{mark}{held}"


def _resume_actions(world: World, tree: str, plan: TreePlan) -> None:
    """For a file that has a unit's running action in `BTree` alone."""
    units = world.query(BTree)
    units = units.where((units[BTree.running_tree] == tree) & (units[BTree.running] != ""))
    if units:
        sheet = world.resource(BrainMemory).sheet(plan.layout)
        lines = sheet.lines(units.ids)
        for name, leaf in plan.lasting.items():
            running = units[BTree.running] == name
            sheet.cells[lines[running], leaf.index] = units[BTree.since][running] + 1
        plan.mend(sheet.cells)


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
