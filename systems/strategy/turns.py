"""What a manager is given on its turn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rabble.systems.strategy.picture import Picture
from rabble.systems.strategy.state import Commander, Note
from rabble.systems.strategy.tuning import Commanders, Skill


@dataclass(eq=False)
class Turn:
    """A manager has no way to the world but this."""

    manager: str
    commander: Commander
    picture: Picture
    skill: Skill
    tuning: Commanders
    send: Callable[[object], None]  # takes a player's command
    rng: np.random.Generator

    def note(self, text: str) -> None:
        """Log what was decided, and why. A repeat of this manager's last note is dropped."""
        log = self.commander.log
        if text != next((each.text for each in reversed(log) if each.manager == self.manager), None):
            log.append(Note(self.picture.seconds, self.manager, text))
            del log[: max(len(log) - self.tuning.log_length, 0)]


@dataclass(frozen=True)
class Manager:
    """`act` gets a turn about `every` so many seconds, times the level's `slowness`."""

    act: Callable[[Turn], None]
    every: float = 1.0
