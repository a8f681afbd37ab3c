"""What is called when entities gain or lose a component."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rabble.engine.batch import Batch
from rabble.engine.component import stored_name
from rabble.engine.rows import Ids

Hook = Callable[[Any, Batch], None]


@dataclass
class _RemoveHook:
    call: Hook
    repeats: bool  # it is told again of an entity that it despawns or strips, to finish its work
    told: list[Ids] = field(default_factory=list)  # the entities that it was called for and are still leaving


class Hooks:
    def __init__(self) -> None:
        self.on_add: dict[type, list[Hook]] = {}
        self.on_remove: dict[type, list[_RemoveHook]] = {}

    def watch_add(self, kind: type, hook: Hook) -> None:
        self.on_add.setdefault(kind, []).append(hook)

    def watch_remove(self, kind: type, hook: Hook, repeats: bool = False) -> None:
        hooks = self.on_remove | {kind: [*self.on_remove.get(kind, ()), _RemoveHook(hook, repeats)]}
        self.on_remove = {each: hooks[each] for each in sorted(hooks, key=stored_name)}

    def added(self, batch: Batch, kinds: Iterable[type]) -> None:
        for kind in kinds:
            for hook in self.on_add.get(kind, ()):
                if arrived := batch.having(kind):
                    hook(batch._world, arrived)

    def removing(self, batch: Batch, kinds: Iterable[type]) -> None:
        """A hook may itself despawn or strip its entities. Each hook still hears of each entity once."""
        called = []
        try:
            for kind in kinds:
                for hook in self.on_remove.get(kind, ()):
                    if not (leaving := batch.having(kind))._ids.size:
                        break
                    for ids in () if hook.repeats else hook.told:
                        leaving = leaving.where(~np.isin(leaving._ids, ids))
                    if leaving:
                        hook.told.append(leaving._ids)
                        called.append(hook)
                        hook.call(batch._world, leaving)
                        batch._world._sync()
        finally:
            for hook in called:
                hook.told.pop()
