"""Playing and stopping clips from a game's code."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import AnimationState, Animator, Facing, FullBody, Position
from rabble.components.space import FAR
from rabble.engine import NO_ENTITY, Batch, InvalidValueError, NotFoundError, World
from rabble.engine.entities import EntityIds, as_ids
from rabble.engine.errors import suggest
from rabble.systems.animation.library import Rigs, supply
from rabble.systems.arguments import check_world
from rabble.systems.callbacks import Mask

if TYPE_CHECKING:
    from rabble.systems.animation.tables import LayerTable

Longs = NDArray[np.int64]


def play(
    world: World,
    units: EntityIds,
    clip: str,
    *,
    target: EntityIds | None = None,
    point: ArrayLike | None = None,
) -> Batch:
    """Start a clip on each layer that has it, and return the units that were free to.

    They turn to the `target` entity or the `point`, one for all or one each, and root motion is bent there.
    A clip's `hit` goes to the `target`, or with none to the weapon's.
    """
    check_world(world, "play", units)
    ids = as_ids(units)
    given = world.batch(ids)
    targets, points = _goals(ids, target, point)
    batch = given.alive()
    living = given.ids.searchsorted(batch.ids)
    targets, points = targets.take(living), points.take(living, 0)
    took = np.zeros(len(batch), np.bool_)
    for table, numbers, wanted in _places(world, "play", batch, clip):
        head = table.companions.head
        for kind in (AnimationState, table.layer, head):
            supply(world, batch.where(wanted >= 0), kind)
        free = (wanted >= 0) & ~_outranked(world, table, batch, numbers, wanted)
        rows, record = batch.rows[free], table.clips.take(wanted[free])
        world.array(head.cue)[rows], world.array(head.finished)[rows] = world.code(clip), world.code("")
        world.array(head.target)[rows], world.array(head.point)[rows] = targets[free], points[free]
        world.array(head.has_point)[rows] = point is not None
        world.array(AnimationState.rooted)[rows] |= record["immobile"] | record["moves"]
        world.array(AnimationState.busy)[rows] |= record["immobile"] | record["strikes"]
        took |= free
    if target is not None or point is not None:
        here = world.array(Position.xy).take(batch.rows, 0)
        way = (points if target is None else world.gather(Position.xy, targets, default=here)) - here
        turning = took & way.any(axis=1)
        world.array(Facing.angle)[batch.rows[turning]] = np.arctan2(way[turning, 1], way[turning, 0])
    return batch.where(took)


def stop_playing(world: World, units: EntityIds, clip: str) -> None:
    """End this clip where it plays. Its layer goes back to its own choice, or to its graph's start."""
    check_world(world, "stop_playing", units)
    batch = world.batch(units).having(Animator)
    for table, _, wanted in _places(world, "stop_playing", batch, clip):
        head, code = table.companions.head, world.code(clip)
        rows, cue = batch.where(wanted >= 0).having(head).rows, world.array(head.cue)
        cue[rows[cue.take(rows) == code]] = world.code("")
        world.array(head.stopping)[rows] |= world.array(table.layer.clip).take(rows) == code


def cut_short(world: World, units: Batch) -> None:
    """End whatever these units are playing out, on each layer, and drop what `play` has asked for."""
    if Rigs in world._resources and (timed := units.having(Animator, AnimationState)):
        for table in world.resource(Rigs).tables(world).values():
            head = table.companions.head
            rows = timed.having(head).rows
            world.array(head.cue)[rows], world.array(head.stopping)[rows] = world.code(""), True


def playing(world: World, units: Batch, clip: str) -> Mask:
    """Whether a layer plays this clip, or is about to."""
    found, rows, code = np.zeros(len(units), np.bool_), units.rows, world.code(clip)
    for table in _tables_with(world, clip):
        layer, head = table.layer, table.companions.head
        has_head = world.present(head).take(rows)
        now = world.present(layer).take(rows) & (world.array(layer.clip).take(rows) == code)
        found |= now & ~(has_head & world.array(head.stopping).take(rows))
        found |= has_head & (world.array(head.cue).take(rows) == code)
    return found


def outcome(world: World, units: Batch, clip: str) -> tuple[Mask, Mask]:
    """Whether what `play` started is still under way, and whether it came to its end."""
    under_way, finished = np.zeros((2, len(units)), np.bool_)
    rows, code = units.rows, world.code(clip)
    for table in _tables_with(world, clip):
        head = table.companions.head
        has_head = world.present(head).take(rows)
        now = world.array(head.cued).take(rows) & (world.array(table.layer.clip).take(rows) == code)
        under_way |= has_head & (now | (world.array(head.cue).take(rows) == code))
        finished |= has_head & (world.array(head.finished).take(rows) == code)
    return under_way, finished


def _tables_with(world: World, clip: str) -> "list[LayerTable]":
    tables = world.resource(Rigs).tables(world).values()
    if not (found := [table for table in tables if any(clip in own for own in table.places)]):
        known = dict.fromkeys(name for table in tables for own in table.places for name in own)
        raise NotFoundError(f"No rig has a clip {clip!r:.60}. {suggest(str(clip), known)}")
    return found


def _places(
    world: World, caller: str, units: Batch, clip: str
) -> "Iterator[tuple[LayerTable, Longs, Longs]]":
    """For each layer that has the clip: each unit's rig, and the clip's place in the table or -1."""
    if len(animated := units.having(Animator)) < len(units):
        raise NotFoundError(f"{caller}: entity {np.setdiff1d(units.ids, animated.ids)[0]} has no Animator")
    library, tables = world.resource(Rigs), _tables_with(world, clip)
    numbers = library.known_numbers(world, units)
    places = np.array([[own.get(clip, -1) for own in table.places] for table in tables]).take(numbers, 1)
    if lacking := units.where((places < 0).all(axis=0)):
        rig = library.by_name[lacking[Animator.rig][0]]
        raise NotFoundError(
            f"{caller}: the rig {rig.name!r} of entity {lacking.ids[0]} has no clip {clip!r}. "
            + suggest(clip, [each.name for each in rig._clips])
        )
    return ((table, numbers, own) for table, own in zip(tables, places, strict=True))


def _outranked(world: World, table: "LayerTable", units: Batch, numbers: Longs, wanted: Longs) -> Mask:
    """Whether a full-body clip covers the layer, or a clip that is earlier in its list is under way."""
    rows, head, parts = units.rows, table.companions.head, table.parts.take(numbers)
    blocked = np.zeros(len(units), np.bool_)
    if FullBody in world.resource(Rigs).layers:
        blocked = world.present(FullBody).take(rows) & ~parts["kept"]
        blocked &= world.array(FullBody.clip).take(rows) != world.code("")
    done = world.array(head.ended).take(rows) | world.array(head.stopping).take(rows)
    now, cue = world.array(table.layer.clip).take(rows), world.array(head.cue).take(rows)
    ahead = np.where(parts["is_graph"], 0, wanted - parts["first"])
    for place in range(ahead.max(initial=0)):
        code = table.clips["code"].take(parts["first"] + place, mode="clip")
        blocked |= (place < ahead) & (((now == code) & ~done) | (cue == code))
    return blocked


def _goals(
    ids: Longs, target: EntityIds | None, point: ArrayLike | None
) -> tuple[Longs, NDArray[np.float64]]:
    """In the batch's order. Of a unit that is listed twice, the first goal counts."""
    if target is not None and point is not None:
        raise InvalidValueError("play: give a target or a point, not both")
    targets = as_ids(NO_ENTITY if target is None else target)
    if len(targets) not in (1, len(ids)):
        raise InvalidValueError(f"play: expected one target, or one for each of {len(ids)} units")
    try:
        points = np.broadcast_to(np.asarray((0, 0) if point is None else point, np.float64), (len(ids), 2))
        fits = np.shape((0, 0) if point is None else point)[-1:] == (2,) and (np.abs(points) <= FAR).all()
    except (TypeError, ValueError):
        fits = False
    if not fits:
        raise InvalidValueError(
            f"play: expected a point (x, y) within {FAR:g} of the origin, or one for each of {len(ids)} "
            f"units, got {point!r:.60}"
        )
    order = np.unique(ids, return_index=True)[1]
    return np.broadcast_to(targets, len(ids)).take(order), points.take(order, 0)
