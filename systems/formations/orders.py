"""Telling units to march together: a command from outside, and functions for systems, states and leaves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rabble.components import Destination, Formation, InFormation, LeftFormation, Position, Steering, Travel
from rabble.engine import NO_ENTITY, Batch, Entity, InvalidValueError, NotFoundError, Vec2, World
from rabble.engine.entities import EntityIds, as_ids
from rabble.engine.kinds import RefusedError
from rabble.systems.formations.shapes import Points, Shapes, checked_offsets, fixed, turned
from rabble.systems.formations.state import Marches
from rabble.systems.navigation.orders import _rows, drop_orders, move_to

STILL_FORMED = 1.0  # the mean distance from their slots, in spacings, at which units still count as formed


@dataclass(frozen=True, eq=False)
class MoveInFormation:
    """March units to a point. Those that are dead, or have no `Steering`, are passed over."""

    ids: EntityIds
    point: Vec2
    shape: str | ArrayLike = "box"
    facing: float | None = None
    spacing: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", as_ids(self.ids))
        # Refused here, where the traceback shows the sender, and not a tick later.
        checked = _checked("MoveInFormation.", self.point, self.shape, self.facing, self.spacing)
        for name, value in zip(("point", "shape", "facing", "spacing"), checked, strict=True):
            object.__setattr__(self, name, value)


def move_in_formation(
    world: World,
    units: Batch,
    point: ArrayLike,
    shape: str | ArrayLike = "box",
    facing: float | None = None,
    spacing: float | None = None,
) -> Entity:
    """March `units` to stand round `point`. Returns their new formation, or `NO_ENTITY` if there are none."""
    order, offsets = _order(world, units, "move_in_formation", point, shape, facing, spacing)
    if not units:
        return NO_ENTITY
    _shape(world, order.shape, offsets)(len(units))  # a faulty one fails here, while nothing has changed
    group = world.spawn(order)
    if offsets is not None:
        world.resource(Marches).offsets[group] = offsets
    _enlist(world, units, group)
    return group


def formation_slots(
    world: World,
    units: Batch,
    point: ArrayLike,
    shape: str | ArrayLike = "box",
    facing: float | None = None,
    spacing: float | None = None,
) -> Points:
    """The places, n x 2, that `move_in_formation` would now give `units`. It changes nothing."""
    order, offsets = _order(world, units, "formation_slots", point, shape, facing, spacing)
    if not units:
        return np.empty((0, 2))
    from rabble.systems.formations.planning import make_plan

    return make_plan(world, units, order, _shape(world, order.shape, offsets)).places


def join_formation(world: World, units: Batch, formation: Entity | None = None) -> Batch:
    """Put `units` in a formation, by default the one that each has left. Returns those now in one."""
    _rows(units, "join_formation")
    if formation is None:
        wanted = world.gather(LeftFormation.formation, units, world.gather(InFormation.formation, units))
    elif isinstance(formation, int | np.integer) and world.has(formation, Formation):
        wanted = np.full(len(units), formation)
    else:
        raise NotFoundError(f"join_formation: {formation!r:.60} is not an entity that has Formation.")
    joining = (wanted != world.gather(InFormation.formation, units)) | ~units[Destination.led]
    groups = world.batch(wanted).having(Formation)
    for group in world.batch(wanted[joining]).having(Formation):
        _enlist(world, units.where(joining & (wanted == group)), group)
    return units.where(np.isin(wanted, groups.ids))


def obey(world: World, command: MoveInFormation) -> None:
    units = world.batch(command.ids).having(Steering, Position, Destination)
    move_in_formation(world, units, command.point, command.shape, command.facing, command.spacing)
    drop_orders(world, units)


def shape_of(world: World, group: Entity) -> Callable[[int], Points]:
    return _shape(world, world.get(group, Formation).shape, world.resource(Marches).offsets.get(group))


def _shape(world: World, name: str, offsets: Points | None) -> Callable[[int], Points]:
    if offsets is None:
        return world.resource(Shapes).find(name)
    return lambda count: np.asarray(fixed(offsets)(count))


def _enlist(world: World, units: Batch, group: Entity) -> None:
    formation = world.get(group, Formation)
    world.remove(units, LeftFormation)
    world.add(units, InFormation(group, duty_tick=world.tick))
    units[InFormation.slot] = units[Position.xy]
    units[InFormation.place] = formation.point
    # A newcomer takes a slot on the side from which it comes.
    offsets = turned(np.subtract(units[InFormation.slot], formation.anchor), -formation.heading)
    units[InFormation.offset] = offsets.clip(-formation.extent, formation.extent)
    move_to(world, units, formation.point)
    units[Destination.led] = True
    formation.status, formation.plan_tick, formation.resting = Travel.MOVING, 0, False


def _order(world: World, units: Batch, caller: str, *given: Any) -> tuple[Formation, Points | None]:
    _rows(units, caller)
    point, shape, facing, spacing = _checked(f"{caller}: ", *given)
    name, offsets = (shape, None) if isinstance(shape, str) else ("", shape)
    _shape(world, name, offsets)
    order = Formation(name, point, facing or 0.0, faces=facing is not None, given_spacing=spacing or 0.0)
    if units:
        _take_over_heading(world, units, order)
    return order, offsets


def _take_over_heading(world: World, units: Batch, order: Formation) -> None:
    """Units that mostly stand in one formation turn from its heading."""
    xy, groups = units[Position.xy], world.gather(InFormation.formation, units)
    order.anchor = tuple(xy.mean(axis=0, dtype=np.float64))
    commonest = int(np.sort(groups)[len(groups) // 2])
    if old := world.try_get(commonest, Formation):
        astray = np.hypot(*(world.gather(InFormation.slot, units, np.inf) - xy).T)
        order.heading = old.heading
        order.formed = old.formed and bool(np.median(astray) <= STILL_FORMED * old.spacing)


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
        str(shape) if isinstance(shape, str) else checked_offsets(shape, f"{where}shape"),
        None if facing is None else check("facing", facing),
        None if spacing is None else check("spacing", spacing),
    )
