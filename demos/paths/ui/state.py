"""What the interface remembers between frames. None of it is part of the game."""

from dataclasses import dataclass

from rabble.demos.paths.bot import Bot
from rabble.demos.paths.commands import Brush
from rabble.demos.paths.state import Cell
from rabble.engine import GameMap, Vec2, World
from rabble.engine.graphics import Hud

Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass
class Drag:
    """A button that is down on the map."""

    button: str
    holds: Brush | str  # a brush, "start" or "goal"
    cells: list[Cell]  # where it has been since the last command, which ended at the first
    sent: bool = False  # whether a command has told of that first cell
    waits: bool = False  # the map is too slow to follow the mouse, so one command is sent at the release


@dataclass
class Interface:
    """A transient resource."""

    level: GameMap | None = None  # for its art
    brush: Brush = Brush.WALL
    size: int = 1
    drag: Drag | None = None
    mouse: Vec2 | None = None
    hud: Hud | None = None
    hud_shows: object = None
    fitted: tuple[object, tuple[int, int], Vec2, float] | None = None  # map size, viewport, centre and zoom
    moved: bool = False  # whether the view has left that fit
    in_window: bool = False
    watching: bool = False  # a replay, which takes no edits
    note: str = ""

    def action_at(self, pixel: Vec2) -> str | None:
        return self.hud.action_at(pixel) if self.hud else None


def player_edits(world: World) -> bool:
    return not (world.resource(Interface).watching or world.resource(Bot).plays)
