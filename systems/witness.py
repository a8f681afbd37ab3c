"""How brains tell a trace what they see. While nothing is traced, each place tests one empty dict."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Batch, World

if TYPE_CHECKING:
    from rabble.systems.decision.machine_plans import Hook, Link, Spot
    from rabble.systems.decision.run_trees import TreeRunner
    from rabble.systems.decision.seats import Seat


class Witness:
    """Is told of each step that brains take. It must change nothing, and call none of their functions."""

    def asking(self, function: object, units: Batch) -> None:
        """A condition is about to be called. Such calls nest."""

    def answered(self, answers: NDArray[Any] | int | None) -> None:
        """The innermost of those calls has ended; with None, by raising."""

    def noted(self, units: Batch, text: str, values: Sequence[object]) -> None:
        """The function under way has given a detail."""

    def chose(self, choice: Any, units: Batch, picks: NDArray[np.intp], **seen: Any) -> None:
        """A choice has been made from what was `seen`."""

    def told(self, units: Batch, message: object) -> None:
        """A message is about to be delivered."""

    def tried(self, seat: "Seat", spot: "Spot", link: "Link", units: Batch, holds: NDArray[np.bool_]) -> None:
        """A transition has been tested, and not yet taken."""

    def look(self, seat: "Seat", everyone: Callable[[], Batch], begins: bool) -> None:
        """Units may have entered or left states; or if this `begins`, are about to."""

    def acting(self, hook: "Hook", units: Batch) -> None:
        """A state's or a transition's function is about to be called."""

    def acted(self, hook: "Hook", units: Batch) -> None:
        """It has returned."""

    def thinking(self, tree: "TreeRunner", units: Batch) -> range:
        """A tree is about to think. Returns the places in `units` whose nodes' answers are wanted."""
        return range(0)

    def calling(self, tree: "TreeRunner", call: int, places: NDArray[np.int64]) -> None:
        """As `asking`, for the function of that tree with this number, and the units at these places."""

    def thought(self, tree: "TreeRunner", units: Batch, first: int, answers: NDArray[np.int64]) -> None:
        """`answers[node, place - first]` is a node's status, or -1 where it was not reached."""

    def halting(self, tree: "TreeRunner", units: Batch) -> None:
        """Units are about to be taken out of a tree."""

    def losing(self, kind: type, units: Batch) -> None:
        """Units are about to lose a `BrainFSM` or a `BTree`, perhaps with all else."""


WITNESSES: dict[World, tuple[Witness, ...]] = {}


def witnesses(world: World) -> tuple[Witness, ...]:
    return WITNESSES.get(world, ())


def place_of(units: Batch, entity: int) -> int:
    """Where an entity stands in a batch, or -1."""
    ids = units._ids
    place = int(ids.searchsorted(entity))
    return place if place < len(ids) and ids.item(place) == entity else -1
