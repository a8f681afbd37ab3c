"""Where the parts of a trace write."""

from collections.abc import Hashable
from typing import Any

from rabble.engine import World
from rabble.systems.explain.records import Decision, DecisionKind, Reason
from rabble.systems.unit import Unit


class Notebook:
    """The values in `pages` are never changed in place, so a shallow copy keeps a moment for a rewind."""

    def __init__(self, world: World, entity: int) -> None:
        self.world, self.entity = world, entity
        self.decisions: list[Decision] = []
        self.pages: dict[Hashable, Any] = {}

    @property
    def unit(self) -> Unit:
        return Unit(self.world, self.entity)

    def decide(self, kind: DecisionKind, what: str, *reasons: Reason, **more: Any) -> None:
        self.decisions.append(Decision(self.world.tick, kind, what, reasons, **more))

    def all_of(self, sort: str) -> list[tuple[Any, Any]]:
        """The pages whose keys are pairs that begin with `sort`, by the keys' second halves."""
        return [
            (key[1], page) for key, page in self.pages.items() if isinstance(key, tuple) and key[0] == sort
        ]

    def tear_out(self, sort: str, brain: str) -> None:
        """Those of a brain's parts."""
        for key, _ in self.all_of(sort):
            if key.startswith(f"{brain} > "):
                del self.pages[sort, key]
