"""Where things are drawn between one tick and the next."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.components import Facing, Position
from rabble.engine import App, Batch, World
from rabble.engine.graphics import Canvas

LONGEST_GLIDE = 4.0  # cells in one tick; a longer move is a teleport, and is drawn as one
_TICKS_WATCHED = 256  # how long after a window's last frame the ticks are still remembered

Floats = NDArray[np.float32]


@dataclass(slots=True)
class _Snapshot:
    """The columns at the end of a tick, by the rows that they had then."""

    tick: int
    ids: NDArray[np.int64]  # 0 where there was no Position
    xy: Floats
    facing: Floats  # NaN where there was no Facing

    @classmethod
    def of(cls, world: World) -> "_Snapshot":
        return cls(
            world.tick,
            world.row_ids * world.present(Position),
            world.array(Position.xy).copy(),
            np.where(world.present(Facing), world.array(Facing.angle), np.float32("nan")),
        )

    def follow_rows(self, world: World) -> None:
        """Move the values to the rows that their entities have now."""
        rows = world.rows(self.ids)
        kept = np.flatnonzero(rows >= 0)
        rows, capacity = rows.take(kept), len(world.row_ids)
        ids, xy, facing = self.ids, self.xy, self.facing
        self.ids = np.zeros(capacity, np.int64)
        self.xy, self.facing = np.zeros((capacity, 2), np.float32), np.zeros(capacity, np.float32)
        self.ids[rows], self.xy[rows], self.facing[rows] = ids.take(kept), xy.take(kept, 0), facing.take(kept)


class Motion:
    """A transient resource: the last two ticks, kept only while something draws between them."""

    def __init__(self) -> None:
        self._earlier: _Snapshot | None = None
        self._latest: _Snapshot | None = None
        self._watched_for = 0

    def remember(self, world: World) -> None:
        if self._watched_for:
            self._watched_for -= 1
            self._earlier, self._latest = self._latest, _Snapshot.of(world)
        else:
            self._earlier = self._latest = None

    def pose(self, world: World, blend: float) -> tuple[Floats, Floats]:
        """By row: the place and the facing, `blend` of the way from the tick before to this one."""
        xy, has_facing = world.array(Position.xy), world.present(Facing)
        facing = world.array(Facing.angle) * has_facing
        before = self._tick_before(world) if blend < 1 else None
        if before is None:
            return xy, facing
        moved = xy - before.xy
        far = np.abs(moved) > LONGEST_GLIDE
        glides = (before.ids == world.row_ids) & ~(far[:, 0] | far[:, 1])
        back = glides * np.float32(1 - blend)
        turned = facing - before.facing
        turned -= math.tau * np.rint(turned / math.tau)  # the short way round
        turned[np.isnan(turned) | ~has_facing] = 0
        moved[:, 0] *= back
        moved[:, 1] *= back
        return xy - moved, facing - turned * back

    def _tick_before(self, world: World) -> _Snapshot | None:
        self._watched_for = _TICKS_WATCHED
        if self._latest is None or self._latest.tick != world.tick:
            self._earlier, self._latest = None, _Snapshot.of(world)
        before, ids = self._earlier, world.row_ids
        if before is None or before.tick != world.tick - 1:
            return None
        if len(before.ids) != len(ids) or ((before.ids != ids) & (before.ids != 0) & (ids != 0)).any():
            before.follow_rows(world)
        return before


def remember_tick(app: App) -> None:
    app.world.resource(Motion).remember(app.world)


def drawn_positions(world: World, canvas: Canvas, batch: Batch) -> Floats:
    """Where the batch's sprites are in this frame, n x 2. Health bars and the like belong there."""
    if canvas.blend >= 1 or not batch or len(batch.having(Position)) < len(batch):
        return np.array(batch[Position.xy], np.float32)  # which names a member that has no place
    return world.resource(Motion).pose(world, canvas.blend)[0].take(batch.rows, 0)
