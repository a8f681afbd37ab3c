"""The games in `games/`, and a choice among them."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

from rabble.engine import InvalidValueError, NotFoundError
from rabble.lab.planning import AGENT_NAMES
from rabble.lab.vgdl import VgdlGame, load_vgdl

FOLDER = Path(__file__).with_name("games")
GAMES = ("wildfire", "scrapyard", "thinice")
MODES = ("one", "two", "watch")


@functools.cache
def levels(name: str) -> tuple[VgdlGame, ...]:
    return tuple(load_vgdl(FOLDER / f"{name}.txt", path) for path in sorted(FOLDER.glob(f"{name}_lvl?.txt")))


def modes(name: str) -> tuple[str, ...]:
    return tuple(mode for mode in MODES if mode != "two" or levels(name)[0].players == 2)


@dataclass(frozen=True)
class Pick:
    name: str
    level: int
    mode: str
    agent: str

    def __post_init__(self) -> None:
        # Only built-in agents: a replay's set-up comes this way too, and must name no code.
        offered = {"game": (self.name, GAMES), "mode": (self.mode, MODES), "agent": (self.agent, AGENT_NAMES)}
        for what, (given, known) in offered.items():
            if given not in known:
                raise NotFoundError(f"The demo has no {what} {given!r:.60}. It has {', '.join(known)}.")
        if self.level not in range(count := len(levels(self.name))):
            raise InvalidValueError(f"{self.name} has levels 0 to {count - 1}, and no {self.level!r:.60}.")
        if self.mode not in modes(self.name):
            raise InvalidValueError(f"{self.name} is for one player, so its mode cannot be two.")

    @property
    def game(self) -> VgdlGame:
        return levels(self.name)[self.level]

    @property
    def agents(self) -> list[str | None]:
        people = {"one": 1, "two": 2, "watch": 0}[self.mode]
        return [None if player < people else self.agent for player in range(self.game.players)]

    def next_game(self) -> "Pick":
        name = after(self.name, GAMES)
        return Pick(name, 0, self.mode if self.mode in modes(name) else "one", self.agent)

    def next_level(self) -> "Pick":
        return replace(self, level=(self.level + 1) % len(levels(self.name)))


def after(choice: str, choices: tuple[str, ...]) -> str:
    return choices[(choices.index(choice) + 1) % len(choices)]


def find(game: VgdlGame) -> tuple[str, int] | None:
    """Its name and level. A save from before the games were edited holds one that is not here."""
    for name in GAMES:
        for level, each in enumerate(levels(name)):
            if each.level == game.level and each.description == game.description:
                return name, level
    return None
