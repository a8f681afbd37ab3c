"""What a faction sees, has seen, and remembers."""

import dataclasses
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Position, Relations, Stance
from rabble.engine import Batch, InvalidValueError, Vec2, World
from rabble.systems.fog import _noting as table
from rabble.systems.fog.state import Fog, grid_of, knowledge_of
from rabble.systems.fog.views import Mask
from rabble.systems.perception._points import as_points

Floats = NDArray[np.float32]

MOST_STRENGTH = 1e9


@dataclass(frozen=True, eq=False)
class Sightings:
    """Others' things as a faction last saw them: a row for each, in order of id. `age` is in seconds."""

    ids: NDArray[np.int64]
    faction: NDArray[np.str_]
    archetype: NDArray[np.str_]
    position: Floats
    size: NDArray[np.int64]
    health: Floats
    max_health: Floats
    strength: Floats
    reach: Floats
    tick: NDArray[np.int64]
    age: NDArray[np.float64]
    fixed: Mask
    in_view: Mask
    hostile: Mask

    def __len__(self) -> int:
        return len(self.ids)

    def where(self, mask: ArrayLike) -> "Sightings":
        """Those for which `mask`, one bool each, is true."""
        chosen = np.asarray(mask)
        if chosen.shape != self.ids.shape or (chosen.dtype != np.bool_ and chosen.size):
            raise InvalidValueError(
                f"Sightings.where: expected {len(self)} bools, got {chosen.dtype} of shape {chosen.shape}"
            )
        rows = chosen.nonzero()[0]
        return Sightings(*(getattr(self, each.name).take(rows, 0) for each in dataclasses.fields(self)))


def strength_of(damage_rate: NDArray[Any], health: NDArray[Any]) -> Floats:
    """By Lanchester's square law, the side on which these add up to more wins. No health counts as 100."""
    lasts = np.where(health > 0, np.minimum(health, MOST_STRENGTH), 100)
    strength: Floats = np.sqrt(np.minimum(damage_rate, MOST_STRENGTH) * lasts, dtype=np.float32)
    return strength


def visible_cells(world: World, faction: str) -> Mask:
    """The cells that the faction saw at its last look, `[y, x]`. Read-only."""
    return knowledge_of(world, faction, "visible_cells").cells("visible", grid_of(world, "").width)


def explored_cells(world: World, faction: str) -> Mask:
    """The cells that it has ever seen, `[y, x]`. Read-only."""
    return knowledge_of(world, faction, "explored_cells").cells("explored", grid_of(world, "").width)


@overload
def is_visible(world: World, faction: str, points: Vec2) -> bool: ...
@overload
def is_visible(world: World, faction: str, points: ArrayLike) -> Any: ...
def is_visible(world: World, faction: str, points: ArrayLike) -> bool | Mask:
    """Whether the faction sees a point, or each of n x 2."""
    return _ask(world, faction, points, "visible")


@overload
def is_explored(world: World, faction: str, points: Vec2) -> bool: ...
@overload
def is_explored(world: World, faction: str, points: ArrayLike) -> Any: ...
def is_explored(world: World, faction: str, points: ArrayLike) -> bool | Mask:
    """Whether the faction has ever seen a point, or each of n x 2."""
    return _ask(world, faction, points, "explored")


def _ask(world: World, faction: str, points: ArrayLike, which: str) -> bool | Mask:
    cells = knowledge_of(world, faction, f"is_{which}").cells(which, grid_of(world, "").width)
    places, lone = as_points(points, f"is_{which}: points")
    found = marked_at(cells, places)
    return bool(found[0]) if lone else found


def marked_at(cells: Mask, points: NDArray[Any]) -> Mask:
    """False outside the grid."""
    (height, width), x, y = cells.shape, points[:, 0], points[:, 1]
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    places = np.where(inside, np.floor(y, dtype=np.float64) * width + np.floor(x), 0).astype(np.intp)
    found: Mask = cells.take(places) & inside
    return found


def visible_entities(world: World, faction: str) -> Batch:
    """Others' things that were in view at the faction's last look, and are still there."""
    facts = knowledge_of(world, faction, "visible_entities").facts
    ids = facts[:, table.ID][facts[:, table.IN_VIEW] != 0]
    return world.batch(ids[world.exists(ids)]).having(Position)


def sightings(world: World, faction: str) -> Sightings:
    """All that the faction sees or remembers of others' things. The arrays are copies."""
    known, fog = knowledge_of(world, faction, "sightings"), world.resource(Fog)
    facts, figures = known.facts.T.copy(), known.figures.T.copy()
    return Sightings(
        ids=facts[table.ID],
        faction=fog.texts().take(facts[table.FACTION]),
        archetype=fog.texts().take(facts[table.ARCHETYPE]),
        position=figures[table.X : table.Y + 1].T,
        size=facts[table.WIDTH : table.HEIGHT + 1].T,
        health=figures[table.HEALTH],
        max_health=figures[table.MAX_HEALTH],
        strength=strength_of(figures[table.DAMAGE_RATE], figures[table.HEALTH]),
        reach=figures[table.REACH],
        tick=facts[table.TICK],
        age=(world.tick - facts[table.TICK]) * world.dt,
        fixed=facts[table.FIXED] != 0,
        in_view=facts[table.IN_VIEW] != 0,
        hostile=hostile_names(world, faction).take(facts[table.FACTION]),
    )


def hostile_names(world: World, faction: str) -> Mask:
    """For each of the fog's names, whether a faction so called would be an enemy."""
    stance = world.resource(Relations).get
    return np.array([stance(faction, name) == Stance.HOSTILE for name in world.resource(Fog).names])
