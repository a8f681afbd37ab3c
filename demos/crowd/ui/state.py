"""What the interface remembers between frames. None of it is part of the game."""

from dataclasses import dataclass, field

from rabble.demos.crowd.state import Walker, walkers
from rabble.engine import Batch, Vec2, World
from rabble.engine.graphics import Hud

Box = tuple[float, float, float, float]  # left, top, right, bottom

CLICK = 6  # pixels that the mouse may move in a click


@dataclass
class Drag:
    """A button that is down on the ground."""

    button: str
    start: Vec2  # in cells
    end: Vec2
    moved: bool = False
    led_at: int = -1  # the tick on which it last sent the leader


@dataclass
class Interface:
    """A transient resource."""

    watching: bool = False  # a replay or a bot, so it takes no orders
    selected: list[int] = field(default_factory=list)
    drag: Drag | None = None
    mouse: Vec2 | None = None
    trails: bool = True
    strain: bool = False
    hud: Hud | None = None
    hud_shows: object = None
    framed: tuple[str, tuple[int, int], Vec2, float] | None = None  # scene, viewport, centre and zoom
    moved: bool = False  # whether the player has taken the camera

    def action_at(self, pixel: Vec2) -> str | None:
        return self.hud.action_at(pixel) if self.hud else None


def selected(world: World) -> Batch:
    return world.batch(world.resource(Interface).selected).having(Walker)


def commanded(world: World) -> Batch:
    """Those that an order is for: the selection, or else everyone."""
    return selected(world) or walkers(world)


def shape_of(units: Batch) -> str:
    return str(units[Walker.shape][0]) if units else ""
