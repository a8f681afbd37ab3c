"""Carries the difference between two sets of rules over to a running game."""

import copy
import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from rabble.components import Archetype, BrainFSM, BTree, Health
from rabble.engine import Batch, Component, World
from rabble.engine.encoding import state_names
from rabble.engine.saving.renames import Renames
from rabble.systems.decision import StateMachine
from rabble.systems.rules.blueprints import Blueprint
from rabble.systems.rules.compiling import Rules
from rabble.systems.rules.vocabulary import Brain


def update_tuning(world: World, old: Rules, new: Rules) -> None:
    for kind, after in new.tuning.items():
        held = world._resources.get(kind) or copy.deepcopy(after)
        world._resources[kind] = _changed(held, _changes(old.tuning.get(kind), after))


def update_units(world: World, old: Rules, new: Rules) -> None:
    for name, after in new.archetypes.items():
        if name in old.archetypes and (units := units_of(world, name)):
            _update(world, units, old.archetypes[name], after)


def move_keys(world: World, old: Rules, new: Rules) -> None:
    """A key with another first value is another class. What units hold moves over, if it is of one type."""
    for name, before in old.keys.items():
        after, kind = new.keys.get(name), before.column.owner
        if after != before and (holders := world.query(kind)):
            if after:
                world.add(holders, after.column.owner())
            if after and after.type == before.type:
                holders[after.column] = holders[before.column]
            world.remove(holders, kind)


def move_brains(world: World, dropped: Iterable[Brain], old: Rules, new: Rules) -> None:
    """For the units that no archetype has given another, as when their own is gone."""
    renames: Renames = world._resources.get(Renames) or Renames()
    for brain in dropped:
        if renames.follow(brain.name) == brain.name and (heir := heir_of(brain, old, new)):
            column = BrainFSM.machine if isinstance(brain, StateMachine) else BTree.tree
            units = world.query(column.owner)
            units.where(units[column] == brain.name)[column] = heir


def heir_of(brain: Brain, old: Rules, new: Rules) -> str | None:
    """The same brain, as the archetype with the most stats in common has it now."""
    written, _, owner = brain.name.partition("/")
    stats = old.archetypes[owner].stats if owner in old.archetypes else {}
    likeness = {
        name: 0
        for name, each in new.brains.items()
        if name.partition("/")[0] == written and type(each) is type(brain)
    }
    for blueprint in new.archetypes.values():
        shared = sum(blueprint.stats.get(stat) == value for stat, value in stats.items())
        for name in blueprint._brains:
            if name in likeness:
                likeness[name] = max(likeness[name], shared)
    return max(likeness, key=likeness.__getitem__, default=None)


def units_of(world: World, archetype: str) -> Batch:
    units = world.query(Archetype)
    return units.where(world.array(Archetype.name).take(units.rows) == world.code(archetype))


def _update(world: World, units: Batch, old: Blueprint, new: Blueprint) -> None:
    gone = [kind for kind in old._components if kind not in new._components]
    for kind in gone:
        # The game may have added something that needs it.
        needing = [each for each in world.component_types() if kind in getattr(each, "_requires", ())]
        leaving = units.alive()
        for other in needing:
            if other not in gone:
                leaving = leaving.where(~world.present(other).take(leaving.rows))
        world.remove(leaving, kind)
    for kind, after in new._components.items():
        if kind not in old._components:
            alive = units.alive()
            world.add(alive.where(~world.present(kind).take(alive.rows)), after)
        elif issubclass(kind, Component):
            _update_columns(units.having(kind), old._components[kind], after)
        elif dataclasses.is_dataclass(kind) and (changes := _changes(old._components[kind], after)):
            for entity in units.having(kind):
                _update_object(world, entity, old._components[kind], changes)


def _update_columns(units: Batch, before: Any, after: Any) -> None:
    """A unit follows where it still has the old value. Any other is the game's doing, and stays."""
    if type(after) is Health and before.maximum != after.maximum and _are_amounts(before, after):
        wounded = (units[Health.maximum] == before.maximum) & (units[Health.current] != before.current)
        share = units.where(wounded)[Health.current] / before.maximum
        _follow(units, before, after)
        units.where(wounded)[Health.current] = share * after.maximum
    else:
        _follow(units, before, after)


def _are_amounts(before: Health, after: Health) -> bool:
    return 0 < before.maximum < math.inf and after.maximum < math.inf


def _follow(units: Batch, before: Any, after: Any) -> None:
    for column in after._fields:
        was, now = getattr(before, column.name), getattr(after, column.name)
        if was != now and column is not BrainFSM.state:
            same = np.asarray(
                units[column] == (was if column.kind.coded else np.array(was, column.kind.dtype))
            )
            following = units.where(same.all(axis=1) if column.kind.shape else same)
            following[column] = now
            if column is BrainFSM.machine:
                following[BrainFSM.state] = after.state


def _update_object(world: World, entity: int, before: Any, changes: dict[str, Any]) -> None:
    held = world.get(entity, type(before))
    due = {name: now for name, now in changes.items() if _equal(getattr(held, name), getattr(before, name))}
    if due and (changed := _changed(held, due)) is not held:
        world.add(entity, changed)


def _changes(before: Any, after: Any) -> dict[str, Any]:
    values = {name: getattr(after, name) for name in state_names(type(after))}
    return {
        name: now for name, now in values.items() if before is None or not _equal(getattr(before, name), now)
    }


def _equal(one: Any, other: Any) -> bool:
    return np.array_equal(one, other) if isinstance(one, np.ndarray) else bool(one == other)


def _changed(held: Any, changes: dict[str, Any]) -> Any:
    """In place, so that references to it last, unless it is frozen."""
    if changes and type(held).__dataclass_params__.frozen:
        held = copy.copy(held)
    for name, value in changes.items():
        object.__setattr__(held, name, copy.deepcopy(value))
    return held
