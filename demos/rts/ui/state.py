"""What the interface remembers between frames. None of it is part of the game."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Vec2, World
from rabble.engine.graphics import Camera, Hud
from rabble.systems.commanding import Order

if TYPE_CHECKING:
    from rabble.demos.rts.ui.overlays import Legend
    from rabble.demos.rts.ui.pen import Stroke
    from rabble.demos.rts.ui.scheme import Scheme
    from rabble.demos.rts.ui.troops import Troops

Box = tuple[float, float, float, float]  # left, top, right, bottom
Floats = NDArray[np.floating[Any]]
Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass
class Draft:
    """An order whose mouse button is still down. `pressed_at` is in the world, or None for the minimap."""

    kind: str  # "move", "attack" or "patrol"
    point: Vec2
    button: str
    pressed_at: Vec2 | None
    previewed: object = None  # what `slots` were worked out for
    slots: Floats = field(default_factory=lambda: np.empty((0, 2)))


@dataclass
class Sent:
    """An order that the next tick will take up. `GUARD` is a halt, and neither it nor a hold has a point."""

    ids: Ids
    order: Order
    point: Vec2 | None
    queue: bool


@dataclass
class Interface:
    """A transient resource. `shown` holds any of "help", "times", "sight", "flow" and "states"."""

    scheme: Scheme
    selected: Ids = field(default_factory=lambda: np.empty(0, np.int64))
    groups: dict[str, Ids] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)
    aiming: str = ""  # "attack", "patrol" or an action of the game's own, while the next click is its goal
    shape: str | None = None  # the formation that orders are given in
    draft: Draft | None = None
    sent: list[Sent] = field(default_factory=list)  # kept so that it can be drawn during a pause
    drilling: bool = False  # formations are wanted for the first time, and get ready in the next frame
    drilled: bool = False
    box_from: Vec2 | None = None  # in the world, so that the view can move during a drag
    on_minimap: bool = False  # the left button went down there
    mouse: Vec2 | None = None
    hud: Hud | None = None  # of the last frame
    bearers: dict[str, int] = field(default_factory=dict)  # who carries each team's banner
    framed: bool = False
    in_window: bool = False
    watching: bool = False  # a replay, which takes no orders
    clock: float = 0.0  # real seconds
    last_tap: tuple[str, float, Vec2] = ("", 0.0, (0.0, 0.0))

    def action_at(self, pixel: Vec2) -> str | None:
        """What a click there does: nothing on a bare panel, and None where it reaches the field."""
        return self.hud.action_at(pixel) if self.hud else None


class Frame:
    """A transient resource: what the draw functions of one frame hand on to each other."""

    troops: Troops
    legends: list[Legend]
    hud: list[Stroke]
    hud_shows: object = None
    game: object = None  # tells the game last drawn from any other


def scheme_of(world: World) -> Scheme:
    return world.resource(Interface).scheme


def inside(box: Box, point: Vec2) -> bool:
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]


def within(box: Box, points: Floats, margin: float = 0.0) -> Mask:
    columns = np.ascontiguousarray(points.T)
    x: Floats = columns[0]
    y: Floats = columns[1]
    return (x >= box[0] - margin) & (x <= box[2] + margin) & (y >= box[1] - margin) & (y <= box[3] + margin)


def map_box(world: World) -> Box:
    grid = world.grid
    return (0.0, 0.0, float(grid.width), float(grid.height)) if grid else world.resource(Camera).home


def player_commands(world: World) -> bool:
    """Whether blue is the player's. If not, the player only watches."""
    return scheme_of(world).player_leads(world) and not world.resource(Interface).watching
