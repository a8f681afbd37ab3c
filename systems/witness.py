"""How brains tell a trace what they see. While nothing is traced, each place tests one empty dict."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Batch, Column, World
from rabble.systems.unit import Unit

if TYPE_CHECKING:
    from rabble.systems.decision.machine_plans import Hook, Link, Spot
    from rabble.systems.decision.run_trees import TreeRunner
    from rabble.systems.decision.seats import Seat

T = TypeVar("T", bound=NDArray[Any])


class Witness:
    """Is told of each step that brains take. It must change nothing, and call none of their functions."""

    _follows = 0  # the entity whose reads it wants

    def _cares_for(self, asked: object, units: Batch) -> bool:
        """Whether to be told of a question to these units."""
        return False

    def _asking(self, function: object, units: Batch) -> None:
        """A condition, a choice or one of its inputs is about to be called. Such calls nest."""

    def _answered(self, answers: NDArray[Any] | int | None) -> None:
        """The innermost of those calls has ended; with None, without an answer."""

    def _noted(self, units: Batch, words: Callable[[Unit, int], str]) -> None:
        """The function under way has a detail, which `words` gives for a unit and its place in `units`."""

    def _read(self, ids: NDArray[np.int64] | int, column: Column[Any], values: Any) -> None:
        """The function under way has read a column."""

    def _scored(self, units: Batch, scores: NDArray[np.float64]) -> None:
        """The choice under way has a row of scores for each option."""

    def _told(self, units: Batch, message: object) -> None:
        """A message is about to be delivered."""

    def _tried(
        self, seat: "Seat", spot: "Spot", link: "Link", units: Batch, holds: NDArray[np.bool_]
    ) -> None:
        """A transition has been tested, and not yet taken."""

    def _look(self, seat: "Seat", everyone: Callable[[], Batch], begins: bool) -> None:
        """Units may have entered or left states; or if this `begins`, are about to."""

    def _acting(self, hook: "Hook", units: Batch) -> None:
        """A state's or a transition's function is about to be called."""

    def _acted(self, hook: "Hook", units: Batch) -> None:
        """It has returned."""

    def _thinking(self, tree: "TreeRunner", units: Batch) -> range:
        """A tree is about to think. Returns the places in `units` whose nodes' answers are wanted."""
        return range(0)

    def _calling(self, tree: "TreeRunner", call: int, places: NDArray[np.int64]) -> None:
        """As `asking`, for the function of that tree with this number, and the units at these places."""

    def _thought(self, tree: "TreeRunner", units: Batch, first: int, answers: NDArray[np.int64]) -> None:
        """`answers[node, place - first]` is a node's status, or -1 where it was not reached."""

    def _halting(self, tree: "TreeRunner", units: Batch) -> None:
        """Units are about to be taken out of a tree."""

    def _losing(self, kind: type, units: Batch) -> None:
        """Units are about to lose a `BrainFSM` or a `BTree`, perhaps with all else."""

    def _ran(self, system: str) -> None:
        """A system has had its turn."""


WITNESSES: dict[object, tuple[Witness, ...]] = {}


def witnesses(world: object) -> tuple[Witness, ...]:
    return WITNESSES.get(world, ())


def place_of(units: Batch, entity: int) -> int:
    """Where an entity stands in a batch, or -1."""
    ids = units._ids
    if not len(ids) or not ids.item(0) <= entity <= ids.item(-1):
        return -1
    place = int(ids.searchsorted(entity))
    return place if place < len(ids) and ids.item(place) == entity else -1


class WatchedBatch(Batch):
    """Tells the witnesses what is read from it."""

    __slots__ = ()

    @staticmethod
    def of(units: Batch) -> Batch:
        return WatchedBatch(units._world, units._ids, units._rows, units._epoch, units._all_have)

    def __getitem__(self, column: Column[Any]) -> Any:
        values = Batch.__getitem__(self, column)
        for witness in witnesses(self._world):
            witness._read(self._ids, column, values)
        return values


class WatchedUnit(Unit):
    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        value = Unit.__getitem__(self, key)
        for witness in witnesses(self.world) if type(key) is Column else ():
            witness._read(self.id, key, value)
        return value


def before_witnesses(world: World, asked: object, units: Batch, answer: Callable[[Batch], T]) -> T:
    """`answer(units)`, which is what `asked` says of them."""
    listening, answers = [each for each in witnesses(world) if each._cares_for(asked, units)], None
    if not listening:
        return answer(units)
    for witness in listening:
        witness._asking(asked, units)
    try:
        answers = answer(WatchedBatch.of(units))
    finally:
        for witness in listening:
            witness._answered(answers)
    return answers


def followed(world: World) -> set[int]:
    return {witness._follows for witness in witnesses(world)}


def add_detail(units: Batch, words: Callable[[Unit, int], str]) -> None:
    for witness in witnesses(units._world):
        witness._noted(units, words)
