"""A faction's look: which cells it sees, and what stands on them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import (
    Archetype,
    Bullet,
    DeadBody,
    Facing,
    Faction,
    Footprint,
    Health,
    Helm,
    Position,
    Projectile,
    Relations,
    Sight,
    Stance,
    Steering,
    Weapon,
)
from rabble.engine import Grid, InvalidValueError, World
from rabble.systems.fog._noting import FACTS, FIGURES, note
from rabble.systems.fog._scanning import Bits
from rabble.systems.fog.likenesses import keep_likenesses
from rabble.systems.fog.state import Fog, FogOfWar, Knowledge, grid_of, knowledge_of
from rabble.systems.fog.views import Mask, Walls, packed
from rabble.systems.living import living_rows


def rows_with(world: World, *kinds: type) -> Mask:
    """Whether each row has any of these components."""
    found = np.zeros(len(world.row_ids), np.bool_)
    for kind in kinds:
        if (store := world._stores.get(kind)) is not None and store.count:
            found |= store.present
    return found


def rows_of(world: World, factions: list[str]) -> Mask:
    codes = world.array(Faction.name)
    found: Mask = codes == world.code(factions[0])
    for name in factions[1:]:
        found |= codes == world.code(name)
    return found & world.present(Faction)


def allies_of(world: World, faction: str) -> list[str]:
    """Itself, and those who lend it their eyes."""
    table = world.resource(Relations).table
    lenders = (
        ally for (ally, toward), stance in table.items() if toward == faction and stance == Stance.FRIENDLY
    )
    return [faction, *lenders]


def things(world: World) -> Mask:
    """The rows that are worth noticing."""
    noticed = rows_with(world, Faction, Archetype, Footprint, Health) & world.present(Position)
    return noticed & ~rows_with(world, Projectile, Bullet, DeadBody)


def moving_rows(world: World) -> Mask:
    return rows_with(world, Steering, Helm)


def look(world: World, grid: Grid, faction: str, known: Knowledge, glimpse: Bits | None = None) -> None:
    array = world.array
    eyes = rows_of(world, allies_of(world, faction)) & living_rows(world, Sight) & world.present(Position)
    visible = grid.derived(Walls).seen_by(
        eyes.nonzero()[0], array(Position.xy), array(Sight.range), array(Facing.angle), array(Sight.angle)
    )
    others = (things(world) & ~rows_of(world, [faction])).nonzero()[0]
    if glimpse is not None:
        known.explored = known.explored | glimpse
        _remember(world, known, others, visible | glimpse)
    known.visible, known.explored, known.tick = visible, known.explored | visible, world.tick
    _remember(world, known, others, visible)


def _remember(world: World, known: Knowledge, rows: NDArray[np.int64], seen: Bits) -> None:
    fog, array, present = world.resource(Fog), world.array, world.present
    most, oldest = len(rows) + len(known.facts), world.tick - world.ticks(world.resource(FogOfWar).memory)
    facts, figures = np.empty((most, FACTS), np.int64), np.empty((most, FIGURES), np.float32)
    columns = (
        (present(Faction), array(Faction.name)),
        (present(Archetype), array(Archetype.name)),
        (present(Footprint), array(Footprint.width), array(Footprint.height)),
        (present(Health), array(Health.current), array(Health.maximum)),
        (present(Weapon), array(Weapon.damage), array(Weapon.cooldown), array(Weapon.reach)),
    )
    while True:
        count, new_name, lost_sight = note(
            rows, world.row_ids, array(Position.xy), moving_rows(world), *columns, fog.codes(world), seen,
            world.tick, oldest, known.facts, known.figures, facts, figures,
        )  # fmt: skip
        if new_name < 0:
            break
        fog.learn(world.names[new_name])
    before, known.facts, known.figures = known.facts, facts[:count], figures[:count]
    if lost_sight:
        keep_likenesses(world, fog, known, before)


def reveal(world: World, faction: str, cells: ArrayLike | None = None) -> None:
    """Give a faction one glimpse of a mask of cells, or of all. It explores them and notes what is there."""
    grid, known = grid_of(world, "reveal"), knowledge_of(world, faction, "reveal")
    mask = np.ones(grid.costs.shape, np.bool_) if cells is None else np.asarray(cells)
    if mask.dtype != np.bool_ or mask.shape != grid.costs.shape:
        raise InvalidValueError(
            f"reveal: expected a mask of bools of shape {grid.costs.shape}, "
            f"got {mask.dtype} of shape {mask.shape}"
        )
    look(world, grid, faction, world.resource(Fog).factions.setdefault(str(faction), known), packed(mask))
