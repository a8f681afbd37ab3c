"""Sight: each unit whose turn it is looks for its nearest visible enemy."""

import numpy as np

from rabble.components import Facing, Faction, Position, Relations, Sight, Stance, Think
from rabble.engine import App, Phase, World
from rabble.systems.factions import factions_plugin
from rabble.systems.perception._buckets import SHARED_BIT, fill_buckets
from rabble.systems.perception._looking import look, remember
from rabble.systems.thinking import thinking_plugin

_OPEN_PLANE = np.zeros((0, 0), np.bool_)
_OPEN_PLANE.flags.writeable = False  # as a grid's walls are, so that one compiled kernel serves both


def perception_plugin(app: App) -> None:
    app.require(thinking_plugin)
    app.require(factions_plugin)
    app.add_resource(_Sides(), transient=True)
    app.add_system(see_enemies, phase=Phase.PERCEPTION, after="thinking", label="sight")


class _Sides:
    """`Relations` as kernels read it. Its size follows the table's, however many factions there are.

    The factions in `listed` are the first sides. One more row and column of `hostile` stands for all others,
    each of which is hostile to the rest of them.
    """

    def __init__(self) -> None:
        self._build(Relations())

    def follow(self, relations: Relations) -> None:
        if relations.table != self._table:
            self._build(relations)

    def _build(self, relations: Relations) -> None:
        self._table: dict[tuple[str, str], Stance] = dict(relations.table)
        self.listed = sorted({"", *(name for pair in self._table for name in pair)})
        self.hostile = np.pad(relations.hostility(self.listed), (0, 1), constant_values=True)
        self.hostile[0, -1] = self.hostile[-1, 0] = False  # the empty faction
        # For each row of `hostile`, a bit for each side that may be an enemy.
        bits = np.uint64(1) << np.arange(len(self.hostile), dtype=np.uint64).clip(max=SHARED_BIT)
        bits[-1] = ~(bits[-1] - np.uint64(1))
        self.enemy_bits = np.bitwise_or.reduce(self.hostile * bits, axis=1).view(np.int64)


def see_enemies(world: World, dt: float) -> None:
    if not world.query(Sight):
        return
    seers = world.query(Sight, Position, Facing, Think, Faction)
    array = world.array
    lookers = seers.rows[array(Think.due).take(seers.rows)]
    if not len(lookers):
        return
    everyone = world.query(Position, Faction)
    sides = world.resource(_Sides)
    sides.follow(world.resource(Relations))
    listed = np.array([world.code(name) for name in sides.listed])
    side_of = np.full(len(world.names), -1, np.int32)
    xy, factions, ranges = array(Position.xy), array(Faction.name), array(Sight.range)
    count = len(everyone)
    buckets = 1 << max(count - 1, 255).bit_length()
    starts, masks = np.empty(buckets + 1, np.int32), np.empty(buckets, np.int64)
    places, members = np.empty((count, 2), np.float32), np.empty((count, 3), np.int32)
    layout = fill_buckets(
        everyone.rows, xy, factions, listed, side_of, lookers, ranges, starts, masks, places, members
    )
    walls = _OPEN_PLANE if world.grid is None else world.grid.walls
    seen = np.empty(len(lookers), np.int64)
    view, picks = np.empty((len(walls), 2), np.float32), np.empty(count + 2, np.int32)
    look(
        lookers, seen, xy, array(Facing.angle), ranges, array(Sight.angle), factions, side_of, sides.hostile,
        sides.enemy_bits, layout, starts, masks, places, members, walls, view, picks,
    )  # fmt: skip
    remember(
        lookers, seen, world.row_ids, everyone.rows, xy, factions, side_of, sides.hostile, array(Sight.memory),
        array(Sight.target), array(Sight.visible), array(Sight.distance), array(Sight.last_seen),
        array(Sight.last_seen_tick), world.tick, dt,
    )  # fmt: skip
