"""The dead may leave a clip, so that a larger horde brings the rounds for it."""

from rabble.components import DeadBody, Position
from rabble.engine import App, Batch, Column, Component, World, column
from rabble.systems.rules import spawn_batch


class DropsClip(Component, requires=(Position,)):
    chance: Column[float] = column(0.0, low=0, high=1)


def drop_clips(world: World, bodies: Batch) -> None:
    bodies = bodies.having(DropsClip)
    if lucky := bodies.where(world.rng("clips").random(len(bodies)) < bodies[DropsClip.chance]):
        spawn_batch(world, "clip", len(lucky), {Position.xy: lucky[Position.xy]})


def drops_plugin(app: App) -> None:
    app.on_add(DeadBody, drop_clips)
