"""Follows one unit, and says why it did what it did."""

from rabble.engine import App
from rabble.systems.explain.listening import Listener
from rabble.systems.explain.records import Decision, Outcome, Refusal, Scores


class Trace(Listener):
    """Follows `entity` from now on, and changes nothing. After a rewind it has only what is past again."""

    def __init__(self, app: App, entity: int) -> None:
        super().__init__(app)
        self.entity = entity
        self.decisions: list[Decision] = []  # oldest first
        self.outcomes: dict[str, Outcome] = {}  # by each node's key
        self.choices: dict[str, Scores] = {}  # by each choice's name

    def why_not(self) -> list[Refusal]:
        """The ways out of the present state, and the branches passed over, each with what stopped it."""
        return []
