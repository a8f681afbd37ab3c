"""Telling units to march together: a command from outside, and functions for systems, states and leaves."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rabble.components import (
    Destination,
    Formation,
    InFormation,
    LeftFormation,
    Position,
    Steering,
    SteerMode,
    Travel,
)
from rabble.engine import NO_ENTITY, Batch, Column, Entity, InvalidValueError, NotFoundError, Vec2, World
from rabble.engine.entities import EntityIds, as_ids
from rabble.engine.kinds import RefusedError
from rabble.systems.arguments import check_world
from rabble.systems.formations.shapes import Points, Shapes, distinct_offsets, fixed, turned
from rabble.systems.formations.state import Marches
from rabble.systems.navigation.orders import WITHIN, _rows, drop_orders

STILL_FORMED = 1.0  # in spacings: units count as formed while most are this near their slots

_IDLE, _HOLD, _MOVING = int(SteerMode.IDLE), int(SteerMode.HOLD), int(Travel.MOVING)
_CLEARED: tuple[Column[Any], ...] = (
    InFormation.room,
    InFormation.duty,
    InFormation.returns,
    InFormation.bypass,
    InFormation.wedged,
    InFormation.aimed,
    Destination.recheck_tick,
)


@dataclass(frozen=True, eq=False)
class MoveInFormation:
    """March units to a point. Those that are dead, or have no `Steering`, are passed over."""

    ids: EntityIds
    point: Vec2
    shape: str | ArrayLike = "box"
    _: KW_ONLY
    facing: float | None = None
    spacing: float | None = None

    def __post_init__(self) -> None:
        # Refused here, where the traceback shows the sender, and not a tick later.
        try:
            object.__setattr__(self, "ids", as_ids(self.ids))
        except InvalidValueError as error:
            raise InvalidValueError(f"MoveInFormation.ids: {error}") from None
        checked = _checked("MoveInFormation.", self.point, self.shape, self.facing, self.spacing)
        for name, value in zip(("point", "shape", "facing", "spacing"), checked, strict=True):
            object.__setattr__(self, name, value)


def move_in_formation(
    world: World,
    units: Batch,
    point: ArrayLike,
    shape: str | ArrayLike = "box",
    *,
    facing: float | None = None,
    spacing: float | None = None,
) -> Entity:
    """March `units` to stand round `point`. Returns their new formation, or `NO_ENTITY` if there are none."""
    _check_units(world, units, "move_in_formation")
    return _march(
        world, units, "move_in_formation: ", *_checked("move_in_formation: ", point, shape, facing, spacing)
    )


def formation_slots(
    world: World,
    units: Batch,
    point: ArrayLike,
    shape: str | ArrayLike = "box",
    *,
    facing: float | None = None,
    spacing: float | None = None,
) -> Points:
    """The places, n x 2, that `move_in_formation` would now give `units`. It changes nothing."""
    _check_units(world, units, "formation_slots")
    point, shape, facing, spacing = _checked("formation_slots: ", point, shape, facing, spacing)
    offsets_for = _shape(world, shape, "formation_slots: ")
    if not units:
        return np.empty((0, 2))
    from rabble.systems.formations.planning import make_plan

    return make_plan(world, units, _order(world, units, point, shape, facing, spacing), offsets_for).places


def join_formation(world: World, units: Batch, formation: Entity | None = None) -> Batch:
    """Put `units` in a formation, by default the one that each has left. Returns those now in one."""
    _check_units(world, units, "join_formation")
    if formation is None:
        wanted = world.gather(LeftFormation.formation, units, world.gather(InFormation.formation, units))
    elif isinstance(formation, int | np.integer) and world.has(formation, Formation):
        wanted = np.full(len(units), formation)
    else:
        given = formation.item() if isinstance(formation, np.generic) else formation
        raise NotFoundError(f"join_formation: {given!r:.60} is not an entity that has Formation.")
    joining = (wanted != world.gather(InFormation.formation, units)) | ~units[Destination.led]
    groups = world.batch(wanted).having(Formation)
    for group in world.batch(wanted[joining]).having(Formation):
        _enlist(world, units.where(joining & (wanted == group)), group)
    return units.where(np.isin(wanted, groups.ids))


def obey(world: World, command: MoveInFormation) -> None:
    units = world.batch(command.ids).having(Steering, Position, Destination)
    _march(
        world, units, "MoveInFormation.shape: ", command.point, command.shape, command.facing, command.spacing
    )
    drop_orders(world, units)


def shape_of(world: World, group: Entity) -> Callable[[int], Points]:
    return _shape(world, world.get(group, Formation).shape or world.resource(Marches).offsets[group])


def _shape(world: World, shape: str | ArrayLike, where: str = "") -> Callable[[int], Points]:
    if isinstance(shape, str):
        return world.resource(Shapes).find(shape, where)
    return lambda count: np.asarray(fixed(np.asarray(shape))(count))


def _march(
    world: World,
    units: Batch,
    where: str,
    point: Vec2,
    shape: str | ArrayLike,
    facing: float | None,
    spacing: float | None,
) -> Entity:
    offsets_for = _shape(world, shape, where)
    if not units:
        return NO_ENTITY
    offsets_for(len(units))  # a faulty shape fails here, while nothing has changed
    group = world.spawn(_order(world, units, point, shape, facing, spacing))
    if not isinstance(shape, str):
        world.resource(Marches).offsets[group] = np.asarray(shape)
    _enlist(world, units, group)
    return group


def _enlist(world: World, units: Batch, group: Entity) -> None:
    """It writes the columns directly, as a hundred groups may get their orders in one tick."""
    if leavers := units.having(LeftFormation):
        world.remove(leavers, LeftFormation)
    if recruits := units.where(~world.present(InFormation).take(units.rows)):
        world.add(recruits, InFormation())
    formation, array, rows = world.get(group, Formation), world.array, units.rows
    xy, point, extent = array(Position.xy).take(rows, 0), formation.point, formation.extent
    # Those that another formation was steering halt, and get their own pace back.
    pace, mode = array(Steering.pace), array(Steering.mode)
    paced = rows[pace.take(rows) == array(InFormation.set_pace).take(rows)]
    pace[paced] = array(InFormation.own_pace).take(paced)
    mode[rows[array(Destination.led).take(rows) & (mode.take(rows) != _HOLD)]] = _IDLE
    # A newcomer takes a slot on the side from which it comes.
    offsets = turned(np.subtract(xy, formation.anchor), -formation.heading)
    array(InFormation.offset)[rows] = np.minimum(np.maximum(offsets, -extent), extent)
    array(InFormation.formation)[rows], array(InFormation.duty_tick)[rows] = group, world.tick
    array(InFormation.slot)[rows], array(InFormation.set_pace)[rows] = xy, -1
    array(InFormation.place)[rows] = array(Destination.goal)[rows] = point
    for column in _CLEARED:
        array(column)[rows] = 0
    array(Destination.within)[rows], array(Destination.status)[rows] = WITHIN, _MOVING
    array(Destination.led)[rows] = True
    formation.status, formation.plan_tick, formation.resting = Travel.MOVING, 0, False


def _order(
    world: World,
    units: Batch,
    point: Vec2,
    shape: str | ArrayLike,
    facing: float | None,
    spacing: float | None,
) -> Formation:
    """Units that mostly stand in one formation turn from its heading."""
    array, rows = world.array, units.rows
    xy = array(Position.xy).take(rows, 0)
    x, y = (xy.sum(axis=0, dtype=np.float64) / len(rows)).tolist()
    members = world.present(InFormation).take(rows)
    groups = array(InFormation.formation).take(rows) * members
    groups.sort()
    heading, formed = 0.0, False
    if old := world.try_get(groups.item(len(rows) // 2), Formation):
        near = np.hypot(*(array(InFormation.slot).take(rows, 0) - xy).T) <= STILL_FORMED * old.spacing
        heading, formed = old.heading, old.formed and 2 * int(np.count_nonzero(near & members)) > len(rows)
    return Formation(
        shape if isinstance(shape, str) else "", point, facing or 0.0, anchor=(x, y), heading=heading,
        faces=facing is not None, given_spacing=spacing or 0.0, formed=formed,
    )  # fmt: skip


def _checked(
    where: str, point: Any, shape: Any, facing: Any, spacing: Any
) -> tuple[Vec2, str | Points, float | None, float | None]:
    def check(name: str, value: Any) -> Any:
        try:
            return getattr(Formation, name).kind.check(value)
        except RefusedError as error:
            raise InvalidValueError(f"{where}{name}: {error}") from None

    if callable(shape):
        raise InvalidValueError(f"{where}shape: give a function a name with add_shape, and pass the name.")
    return (
        check("point", point),
        str(shape) if isinstance(shape, str) else distinct_offsets(shape, f"{where}shape"),
        None if facing is None else check("facing", facing),
        None if spacing is None else check("spacing", spacing),
    )


def _check_units(world: World, units: Batch, caller: str) -> None:
    check_world(world, caller, units)
    _rows(world, units, caller)
