"""Sight: each unit whose turn it is looks for its nearest visible enemy."""

import numpy as np

from rabble.components import Facing, Faction, Footprint, Position, Sight, Think, Weapon
from rabble.engine import App, Batch, Phase, World
from rabble.engine.rows import Rows
from rabble.systems.factions import Sides, factions_plugin
from rabble.systems.footprints.covering import any_footprints, boxes_at
from rabble.systems.perception._buckets import fill_buckets, roll_call
from rabble.systems.perception._looking import look, look_at_footprints, remember
from rabble.systems.thinking import thinking_plugin

_OPEN_PLANE = np.zeros((0, 0), np.bool_)
_OPEN_PLANE.flags.writeable = False  # as a grid's walls are, so that one compiled kernel serves both
_NOBODY = np.empty(0, np.int64)
_OUT_OF_SIGHT = 1e12


def perception_plugin(app: App) -> None:
    """Lets each unit with `Sight` see its enemies, at its turn to think."""
    app.require(thinking_plugin)
    app.require(factions_plugin)
    app.add_resource(_Scratch(), transient=True)
    app.add_system(see_enemies, phase=Phase.PERCEPTION, after="thinking", label="sight")


class _Scratch:
    """Room for the kernels to work in. Nothing in it lasts from one tick to the next."""

    def __init__(self) -> None:
        self._size = (0, 0, 0)

    def fit(self, rows: int, names: int, grid_height: int) -> None:
        if (rows, names, grid_height) == self._size:
            return
        self._size = rows, names, grid_height
        buckets = 1 << max(rows // 2, 255).bit_length()
        self.everyone, self.lookers, self.seen = np.empty((3, rows + 1), np.int64)
        self.side_of = np.empty(names, np.int32)
        self.starts, self.masks = np.empty(buckets + 1, np.int32), np.empty(buckets, np.int64)
        self.places, self.members = np.empty((rows, 2), np.float32), np.empty((rows, 3), np.int32)
        self.views, self.picks = np.empty((2, grid_height, 2), np.int64), np.empty((2, rows + 2), np.int32)


def see_enemies(world: World, dt: float) -> None:
    # Masks in place of queries, which would be run afresh after each death.
    array, present = world._array, world.present
    if not world._stores[Sight].count:
        return
    sighted = present(Sight)
    sides, room = world.resource(Sides), world.resource(_Scratch)
    sides.follow(world)
    walls = _OPEN_PLANE if world.grid is None else world.grid.walls
    room.fit(len(sighted), len(world.names), len(walls))
    xy, factions, ranges = array(Position.xy), array(Faction.name), array(Sight.range)
    count, looking = roll_call(
        present(Position), present(Faction), sighted, present(Facing), present(Think), array(Think.due),
        room.everyone, room.lookers,
    )  # fmt: skip
    if not looking:
        return
    everyone, lookers = room.everyone[:count], room.lookers[:looking]
    layout = fill_buckets(
        everyone, xy, factions, sides.codes, room.side_of, lookers, ranges, room.starts, room.masks,
        room.places, room.members,
    )  # fmt: skip
    blocks = world.query(Footprint, Position, Faction).rows if any_footprints(world) else _NOBODY
    if len(blocks):  # they are seen by their edges, below
        room.places[:count][present(Footprint).take(room.members[:count, 0])] = _OUT_OF_SIGHT
    look(
        lookers, room.seen, xy, array(Facing.angle), ranges, array(Sight.angle), factions, room.side_of,
        sides.hostile, sides.enemy_bits, layout, room.starts, room.masks, room.places, room.members, walls,
        room.views, room.picks,
    )  # fmt: skip
    remember(
        lookers, room.seen, world.row_ids, everyone, xy, factions, room.side_of, sides.hostile,
        array(Sight.memory), array(Sight.target), array(Sight.visible), array(Sight.distance),
        array(Sight.last_seen), array(Sight.last_seen_tick), world.tick, dt,
    )  # fmt: skip
    if len(blocks):
        _look_at_footprints(world, lookers, blocks)


def see_only_footprints(world: World, units: Batch) -> None:
    """Units that have just seen someone take the best footprint in view instead, if there is one."""
    if units and len(blocks := world.query(Footprint, Position, Faction).rows):
        rows, visible = units.rows.copy(), world._array(Sight.visible)
        visible[rows] = False
        _look_at_footprints(world, rows, blocks)
        visible[rows] = True


def _look_at_footprints(world: World, lookers: Rows, blocks: Rows) -> None:
    array = world._array
    look_at_footprints(
        lookers, blocks, boxes_at(world, blocks), world.present(Weapon), world.row_ids, array(Position.xy),
        array(Facing.angle), array(Sight.range), array(Sight.angle), array(Faction.name),
        world.resource(_Scratch).side_of, world.resource(Sides).hostile,
        _OPEN_PLANE if world.grid is None else world.grid.walls, array(Sight.target), array(Sight.visible),
        array(Sight.distance), array(Sight.last_seen), array(Sight.last_seen_tick), world.tick,
    )  # fmt: skip
