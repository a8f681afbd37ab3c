"""Hit reactions on plain sprites: six gunners of rising calibre, and what each one's shots do.

The last gunner finishes off what it staggers. The dead slide, lie and fade, and then another stands up.
Give a file name, such as picture.png, to draw with no window.
"""

import sys

from rabble.components import (
    Faction,
    Health,
    HealthBar,
    HitReactions,
    LeavesBody,
    Position,
    Reaction,
    Sprite,
    Steering,
    SteerMode,
    Weapon,
)
from rabble.engine import NO_ENTITY, App, World, every
from rabble.engine.graphics import Camera, Canvas
from rabble.systems import default_plugins
from rabble.systems.reactions import bodies_plugin, finish_off, reactions_plugin

DAMAGE = dict(zip(list(Reaction)[1:], (8, 15, 20, 30, 40, 50), strict=True))


def set_up_targets(world: World, dt: float) -> None:
    gunners = world.query(Weapon)
    for gunner in gunners.where(gunners[Weapon.target] == NO_ENTITY):
        post = (8, world.get(gunner, Position).y)
        world.get(gunner, Weapon).target = world.spawn(
            Position(*post),
            Steering(max_speed=3, target=post, mode=SteerMode.ARRIVE, turn_rate=0),
            Faction("targets"),
            Health(110),
            HealthBar(),
            Sprite("triangle", scale=1.1, tint=0xE8F0FFFF, angle=-1.57),
            HitReactions(heavy_twitch=15, falter=20, pushback=30, knockdown=40, stagger=50, grace=0.2),
            LeavesBody(seconds=3, slide=2.5),
        )


def finish(world: World, dt: float) -> None:
    finish_off(world, int(world.query(Weapon).ids[-1]), reach=9)


def draw_names(world: World, canvas: Canvas) -> None:
    for row, (reaction, damage) in enumerate(DAMAGE.items()):
        place = world.resource(Camera).to_screen((-4, 2 * row - 0.3))
        canvas.screen.text(f"{damage}: {reaction.name.lower().replace('_', ' ')}", place, size=20)


def build() -> App:
    app = App()
    app.add_plugins(*default_plugins(), reactions_plugin, bodies_plugin)
    app.add_system(set_up_targets, when=every(2))
    app.add_system(finish, when=every(2.5))
    app.add_draw(draw_names)
    for row, damage in enumerate(DAMAGE.values()):
        gun = Weapon(damage, reach=12, cooldown=2, projectile_speed=20)
        app.world.spawn(Position(1, 2 * row), Faction("gunners"), gun, Sprite("square", tint=0x5AA2FFFF))
    camera = app.world.resource(Camera)
    camera.center, camera.zoom = (4.5, 5), 52
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(22)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Taking hits")
