"""Making the changes that raw esper calls asked for, as the world's own calls would."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from rabble.engine.component import Component, stored_name
from rabble.engine.errors import InvalidValueError
from rabble.engine.esper_link import Change
from rabble.engine.store import Components

if TYPE_CHECKING:
    from rabble.engine.entities import Entities


def pick_up(world: "Entities") -> None:
    """A change that is refused, or whose hook fails, stops no other. The first error is raised at the end."""
    changes = world._link.take_back_raw_changes()
    errors: list[Exception] = []
    if born := [entity for entity, before, after in changes if before is None and after is not None]:
        world._create_with_ids(np.array(born, np.int64))
    gains = {
        entity: {kind: new for kind, new in after.items() if not before or before.get(kind) is not new}
        for entity, before, after in changes
        if after
    }
    for kind, entities in _losses(changes, gains):
        with _kept(errors, f"A raw esper call took {stored_name(kind)} off entity {entities[0]}."):
            world.remove(entities, kind)
    if deleted := [entity for entity, before, after in changes if before is not None and after is None]:
        with _kept(errors, f"A raw esper call deleted entity {deleted[0]}."):
            # In esper a deleted entity's components stay readable, and can go on to another entity.
            world._despawn(world.batch(deleted), keep_values=True)
    for entity, gained in gains.items():
        accepted: Components = {}
        for alias, component in gained.items():
            with _kept(errors, f"A raw esper call put it on entity {entity}; it was left off."):
                _check(world, alias, component)
                accepted[alias] = component
        if accepted:
            with _kept(errors, f"A raw esper call added to entity {entity}."):
                world._sync()
                if world._stores.exists(entity):
                    world._add_to_one(entity, accepted)
    if errors:
        raise errors[0]


def _losses(changes: list[Change], gains: dict[int, Components]) -> list[tuple[type, list[int]]]:
    """What was taken off, and what one entity swapped out and must be free before another takes it in."""
    moved = {id(new) for gained in gains.values() for new in gained.values()}
    lost: dict[type, list[int]] = {}
    for entity, before, after in changes:
        if before and after is not None:
            for kind, old in before.items():
                if kind not in after or (after[kind] is not old and id(old) in moved):
                    lost.setdefault(kind, []).append(entity)
    return sorted(lost.items(), key=lambda pair: stored_name(pair[0]))


def _check(world: "Entities", alias: type, component: object) -> None:
    if alias is not type(component) and (isinstance(component, Component) or world._stores[alias].columnar):
        raise InvalidValueError(f"A Component cannot take part in a type_alias ({alias.__name__})")
    world._check_component(component)
    world._check_free(alias, component)


@contextmanager
def _kept(errors: list[Exception], note: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(note)
        errors.append(error)
