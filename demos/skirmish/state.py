"""What a skirmish keeps of its own, and how to find a side's things."""

from dataclasses import dataclass, field
from pathlib import Path

from rabble.components import Faction
from rabble.demos.rts.armies import BLUE as BLUE
from rabble.demos.rts.armies import RED as RED
from rabble.demos.rts.armies import TEAMS as TEAMS
from rabble.demos.rts.armies import Unit as Unit
from rabble.engine import Batch, Column, Component, InvalidValueError, Vec2, World, column

RULES = Path(__file__).with_name("rules.yaml")

PLAYER, RUSH, NOBODY = "player", "rush", "nobody"
LEVELS = ("easy", "normal", "hard", RUSH)
TERRAINS = ("land", "islands")
UNITS = ("peasant", "soldier", "archer", "elephant", "boat")
BUILDINGS = ("hall", "farm", "barracks", "forge", "tower", "dock")
SERIES = ("workers", "army", "buildings", "gathered", "lost")


class Structure(Component):
    kind: Column[str] = column("hall")


@dataclass
class Match:
    """`players` has `PLAYER` or a level for each team, and `terrain` is "custom" for a map from a file.

    `winner` is empty while both sides stand; then it is a team, or `NOBODY`, since the tick `ended`.
    `landed` counts the fighters that each side has put ashore on the other's island.
    """

    players: dict[str, str]
    terrain: str
    homes: dict[str, Vec2]
    winner: str = ""
    ended: int = 0
    resigned: str = ""
    landed: dict[str, int] = field(default_factory=lambda: dict.fromkeys(TEAMS, 0))


@dataclass
class Records:
    """`series[name][team]` has a value for each of `seconds`. `army` and `lost` are in goods."""

    seconds: list[float] = field(default_factory=list)
    series: dict[str, dict[str, list[int]]] = field(
        default_factory=lambda: {name: {team: [] for team in TEAMS} for name in SERIES}
    )
    lost: dict[str, int] = field(default_factory=lambda: dict.fromkeys(TEAMS, 0))
    first_blood: float | None = None  # when a fighter or a building first fell


@dataclass
class Blurbs:
    """What the build menu says of each thing."""

    text: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Resign:
    team: str

    def __post_init__(self) -> None:
        if self.team not in TEAMS:
            raise InvalidValueError(f"Resign: the teams are blue and red, not {self.team!r:.60}.")


def units(world: World, team: str) -> Batch:
    """Passengers too, which are nowhere."""
    return _of(world, world.query(Unit, Faction), team)


def buildings(world: World, team: str) -> Batch:
    """Unfinished ones too."""
    return _of(world, world.query(Structure, Faction), team)


def _of(world: World, things: Batch, team: str) -> Batch:
    return things.where(world.array(Faction.name).take(things.rows) == world.code(team))
