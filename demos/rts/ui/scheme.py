"""What a game must tell the controls that it shares with others, and where it may add its own."""

from __future__ import annotations

import abc
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from rabble.components import Faction, Health, Position
from rabble.demos.rts.armies import BLUE, KINDS, Unit, army
from rabble.engine import Batch, Vec2, World

if TYPE_CHECKING:
    from rabble.demos.rts.ui.pen import Pen, Stroke
    from rabble.demos.rts.ui.state import Box, Draft, Floats, Frame, Mask

# Keys and the HUD's buttons both name an action, which `player.act` carries out.
KEYS = {
    "a": "attack",
    "p": "patrol",
    "s": "stop",
    "d": "hold",
    "g": "shape",
    "c": "look",
    "home": "overview",
    "escape": "cancel",
    "space": "pause",
    "pause": "pause",
    "plus": "faster",
    "equal": "faster",
    "minus": "slower",
    "h": "show help",
    "f1": "show help",
}


class Scheme(abc.ABC):
    """The defaults are those of a game with two armies in plain view, and nothing else."""

    keys: Mapping[str, str] = KEYS
    fallen_kinds: Sequence[str] = KINDS  # the units that leave a body
    starts_with_help = True
    minimap_size = (200, 150)  # HUD units, at most

    @abc.abstractmethod
    def player_leads(self, world: World) -> bool:
        """Whether blue is the player's."""

    @abc.abstractmethod
    def identity(self, world: World) -> object:
        """Tells a save of this game from a save of another."""

    @abc.abstractmethod
    def show_overview(self, world: World) -> None:
        """Aim the camera: at the start, and for the action "overview"."""

    @abc.abstractmethod
    def lay_out(self, world: World, pen: Pen, frame: Frame) -> list[Stroke]:
        """The HUD. It is kept for some ticks, or until the controls' state or `shows` changes."""

    @abc.abstractmethod
    def clicked(self, world: World, point: Vec2) -> Batch:
        """What a click there selects: one thing, or none."""

    @abc.abstractmethod
    def boxed(self, world: World, box: Box) -> Batch:
        """What a drag selects."""

    @abc.abstractmethod
    def order_on(self, world: World, units: Batch, draft: Draft, queue: bool) -> Batch:
        """Give the orders that what lies under a click calls for. Returns the units that just go there."""

    def shows(self, world: World) -> object:
        return None

    def units(self, world: World) -> Batch:
        """Those of both sides that may be shown."""
        return world.query(Unit, Faction, Position, Health)

    def in_view(self, world: World, points: Floats) -> Mask:
        return np.ones(len(points), np.bool_)

    def army(self, world: World) -> Batch:
        return army(world, BLUE)

    def alike(self, world: World, thing: Batch, view: Box) -> Batch:
        """What a double-click on `thing` selects."""
        among = self.boxed(world, view)
        return among.where(among[Unit.kind] == thing[Unit.kind][0])

    def selectable(self, world: World, things: Batch) -> Batch:
        """Those that may be selected together, and stay so."""
        return things.having(Unit, Position)

    def obedient(self, world: World, selected: Batch) -> Batch:
        """Those that can be told to move."""
        return selected

    def action_of(self, world: World, key: str) -> str | None:
        return self.keys.get(key)

    def act(self, world: World, action: str, shift: bool) -> bool:
        """Carry out an action of the game's own. False leaves it to the shared controls."""
        return False

    def take_click(self, world: World, point: Vec2, on_field: bool, shift: bool) -> bool:
        """A button that would begin an order has gone down. True if the game has dealt with it."""
        return False
