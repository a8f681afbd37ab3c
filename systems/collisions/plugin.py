"""The collisions plugin, and the order of its work in a tick."""

import numpy as np

from rabble.components import Attached, Bullet, Collider, Facing, Mover, Position, Steering
from rabble.engine import App, Batch, InvalidValueError, Phase, World
from rabble.engine.kernels import lean_kernel
from rabble.systems.arguments import check_app
from rabble.systems.collisions import attachments
from rabble.systems.collisions._tree import FROM_X, Doubles, Flags, Floats, Ints
from rabble.systems.collisions.bullets import Volley, unguide
from rabble.systems.collisions.layers import check_name
from rabble.systems.collisions.movers import free_movers, slide, stand_down, stand_ground
from rabble.systems.collisions.space import Collisions, Space, gather_shapes
from rabble.systems.collisions.triggers import TriggerVisits, sense
from rabble.systems.sides import sides_plugin

LONGEST_GLIDE = 4.0  # cells in one tick. As in drawing, a longer change of Position is a jump


def collisions_plugin(app: App) -> None:
    """Moves each `Mover`, `Bullet` and `Attached`, and tells who enters and leaves each trigger."""
    app.require(sides_plugin)
    app.add_resource(Collisions(), transient=True)
    app.add_resource(TriggerVisits())
    app.add_system(stand_ground, phase=Phase.NAVIGATION, label="movers")
    app.add_system(collide, phase=Phase.COMBAT, label="collisions")
    app.add_system(follow_up, phase=Phase.CLEANUP, label="attachments")
    app.on_add(Attached, attachments.greet_children)
    app.on_remove(Position, attachments.take_children_along)
    app.on_remove(Mover, stand_down)
    app.on_restore(lambda world: world.resource(Collisions).forget())


def add_layers(app: App, *names: str) -> None:
    """Declare the game's layers. From then on, any other name in a layer or a mask is an error."""
    check_app(app, "add_layers")
    for name in names:
        try:
            check_name(name)
        except InvalidValueError as error:
            raise InvalidValueError(f"add_layers: {error}") from None
    app.require(collisions_plugin)
    app.world.resource(Collisions).layers.declared.update(names)
    app.world.resource(Collisions).forget()


def collide(world: World, dt: float) -> None:
    attachments.let_go_of_orphans(world)
    attachments.place_children(world)
    bullets = world.query(Bullet, Position, Facing, without=Attached)
    was_visited = len(world.resource(TriggerVisits).rows) > 0
    if not (bullets or was_visited or world.query(Collider)):
        return
    movers, space = free_movers(world), Space(world)
    starts = _starts(world, space.colliders, dt)
    if movers:
        slide(world, space, movers, dt)
    volley = Volley(world, bullets, dt) if bullets else None
    senses = was_visited or bool(space.is_trigger.any())
    if volley or senses:
        _catch_up(world, space, starts)
    if volley and volley.strike(world, space) and senses:
        _catch_up(world, space, starts)
    if senses:
        sense(world, space)
    elif not volley:
        attachments.place_children(world)
    rows, array = space.colliders.rows, world.array
    _track(rows, array(Position.xy), array(Collider.last_xy), array(Collider.tracked))
    if volley:
        world.despawn(volley.spent())


def follow_up(world: World, dt: float) -> None:
    """For what came after `collide` in the tick: shots that were fired, and parents that were moved."""
    unguide(world)
    attachments.place_children(world)


def _catch_up(world: World, space: Space, starts: Doubles) -> None:
    attachments.place_children(world)
    space.shapes = gather_shapes(world, space.colliders)
    space.shapes[:, FROM_X:] = starts
    space.fit()


def _starts(world: World, colliders: Batch, dt: float) -> Doubles:
    """Where each collider's way through this tick begins."""
    starts, array = np.empty((len(colliders), 2)), world.array
    carriers = colliders.rows.copy()
    if world.query(Attached):
        carriers = world.rows(attachments.roots(world, colliders.ids))
    # fmt: off
    _look_back(
        colliders.rows, carriers, array(Position.xy), array(Collider.last_xy), array(Collider.tracked),
        world.present(Steering), world.present(Mover), array(Steering.velocity), dt, starts,
    )
    # fmt: on
    return starts


@lean_kernel
def _look_back(
    rows: Ints,
    carriers: Ints,
    xy: Floats,
    last_xy: Floats,
    tracked: Flags,
    has_body: Flags,
    is_mover: Flags,
    velocity: Floats,
    dt: float,
    starts: Doubles,
) -> None:
    for i in range(len(rows)):
        row, carrier = rows[i], carriers[i]
        walked = dt if has_body[carrier] and not is_mover[carrier] else 0.0
        x, y = xy[row, 0] - velocity[carrier, 0] * walked, xy[row, 1] - velocity[carrier, 1] * walked
        if tracked[row]:
            dx, dy = last_xy[row, 0] - x, last_xy[row, 1] - y
            glided = dx * dx + dy * dy <= LONGEST_GLIDE * LONGEST_GLIDE
            x, y = (last_xy[row, 0], last_xy[row, 1]) if glided else (xy[row, 0], xy[row, 1])
        starts[i, 0], starts[i, 1] = x, y


@lean_kernel
def _track(rows: Ints, xy: Floats, last_xy: Floats, tracked: Flags) -> None:
    for row in rows:
        last_xy[row, 0], last_xy[row, 1], tracked[row] = xy[row, 0], xy[row, 1], True
