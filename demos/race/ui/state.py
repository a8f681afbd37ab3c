"""What the interface remembers between frames, its colours and its words. None of it is part of the game."""

import math
from collections import deque
from dataclasses import dataclass, field

from rabble.components import Archetype
from rabble.demos.race.state import Player
from rabble.engine import NO_ENTITY, World
from rabble.engine.graphics import Hud

TEXT, DIM, GOLD, GOOD, BAD = 0xF6F8FCFF, 0xAEB8C8FF, 0xFFD03CFF, 0x6CF0A0FF, 0xFF5C50FF
PANEL = 0x0C1018E4
KINDS = {"player": GOLD, "rules": 0x70C8FFFF, "neural": 0xE09CFFFF, "plan": 0xFFA868FF}
KPH = 9  # for each cell a second, which makes a car five metres long


@dataclass(frozen=True)
class Notice:
    tick: int
    text: str
    color: int


@dataclass
class Interface:
    """A transient resource."""

    watching: bool = False  # a replay or a bot, so it has no menus
    is_shown: bool = False  # until a frame is drawn, nothing is noted
    paused: bool = False
    brains: bool = False
    guide: bool = True
    subject: int = NO_ENTITY  # the rival that the camera is on, if any
    difficulty: str = ""  # chosen for the next race, or else as in this one
    laps: int = 0
    banner: Notice | None = None
    news: deque[Notice] = field(default_factory=lambda: deque(maxlen=3))
    hud: Hud | None = None
    hud_shows: object = None


def player_of(world: World) -> int:
    return next(iter(world.query(Player)), NO_ENTITY)


def subject_of(world: World) -> int:
    subject = world.resource(Interface).subject
    return subject if world.exists(subject) else player_of(world)


def name_of(world: World, car: int) -> str:
    if world.has(car, Player):
        return "You"
    name = world.get(car, Archetype).name if world.has(car, Archetype) else f"car {car}"
    return name.replace("_", " ").title()[:10]


def clock(seconds: float) -> str:
    if not math.isfinite(seconds):
        return "-"
    minutes, hundredths = divmod(round(max(seconds, 0) * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


def ordinal(place: int) -> str:
    return f"{place}{({1: 'st', 2: 'nd', 3: 'rd'}).get(place, 'th')}"
