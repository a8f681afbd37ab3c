"""The sizes that an analysis goes by."""

import dataclasses
import math
from dataclasses import dataclass

from rabble.engine import InvalidValueError
from rabble.systems.navigation.arguments import check_number

# The least and most of each setting, and its default at a scale of 1.
LIMITS: dict[str, tuple[float, float, float]] = {
    "scale": (1, 8, 1),
    "narrowing": (0.1, 0.95, 0.75),
    "widest": (1, 256, 14),
    "clutter": (0, 128, 6),
    "nook": (0, 256, 3),
    "spacing": (0, 128, 5),
    "base_room": (0.5, 64, 3),
    "reach": (2, 128, 6),
    "jump": (0, 32, 2),
    "sight": (2, 128, 12),
}
_POWERS = {"narrowing": 0, "nook": 1.5}


@dataclass(frozen=True, kw_only=True)
class TerrainSettings:
    """Lengths are in cells. One that is left out grows with `scale`, which grows with the map."""

    scale: float | None = None
    narrowing: float | None = None
    widest: float | None = None
    clutter: float | None = None
    nook: float | None = None
    spacing: float | None = None
    base_room: float | None = None
    reach: float | None = None
    jump: float | None = None
    sight: float | None = None

    def __post_init__(self) -> None:
        for name, (low, high, _) in LIMITS.items():
            if isinstance(value := getattr(self, name), bool):
                raise InvalidValueError(f"{name} must be a number, not {str(value).lower()}.")
            if value is not None:
                object.__setattr__(self, name, check_number(value, name, low, high))


@dataclass(frozen=True)
class Sizes:
    """The settings with every default filled in, and the side of a tile."""

    scale: float
    narrowing: float
    widest: float
    clutter: float
    nook: float
    spacing: float
    base_room: float
    reach: float
    jump: float
    sight: float
    tile: int

    @classmethod
    def of(cls, settings: TerrainSettings, cells: int, tile: int = 512) -> "Sizes":
        scale = settings.scale or float(min(max(round(math.sqrt(cells) / 128), 1), 4))
        usual = {name: float(each[2] * scale ** _POWERS.get(name, 1)) for name, each in LIMITS.items()}
        given = {name: value for name, value in dataclasses.asdict(settings).items() if value is not None}
        return cls(**usual | given, tile=tile)

    @property
    def most_clearance(self) -> int:
        """Ground further than this from a wall is all equally open."""
        return min(math.ceil(max(self.widest / self.narrowing / 2 + 1, 3 * self.base_room)), 255)

    @property
    def speck(self) -> float:
        """An island of less than this area is not worth a jump or a lookout."""
        return 2 * self.nook**2
