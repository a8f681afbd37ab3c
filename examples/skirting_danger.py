"""An influence map. Carts take the road round the towers' threat, and raiders go where the enemy is weakest.

A click builds a tower. Give a file name, such as picture.png, to draw with no window.
"""

import sys
from dataclasses import dataclass

import numpy as np

from rabble.components import BTree, Destination, Faction, Position, Sprite, Steering, Travel, Weapon
from rabble.engine import App, Grid, Vec2, World
from rabble.engine.graphics import Camera, Controls
from rabble.systems import default_plugins
from rabble.systems.decision import BehaviourTree, Condition, Selector, Sequence, add_brains
from rabble.systems.influence import draw_influence, go_to_weak_spot, outmatched, seek_safety, threat_layer
from rabble.systems.navigation import Movement, add_movements, move_to
from rabble.systems.rendering import SPRITES_ORDER

RAIDER = BehaviourTree(
    "raider",
    Selector(Sequence(Condition(outmatched()), seek_safety()), go_to_weak_spot(within=2), reactive=True),
)


@dataclass
class BuildTower:
    place: Vec2


def build_tower(world: World, command: BuildTower) -> None:
    looks = Sprite("square", scale=1.4, tint=0xFF5F52FF)
    world.spawn(Position(*command.place), Faction("red"), Weapon(damage=150, reach=6), looks)


def shuttle(world: World, dt: float) -> None:
    carts = world.query(Steering, Destination, without=BTree)
    if resting := carts.where(carts[Destination.status] != Travel.MOVING):
        move_to(world, resting, np.where(resting[Position.x][:, None] < 32, (60, 12), (4, 12)), 2)


def read_controls(world: World, controls: Controls) -> None:
    if controls.pressed("mouse_left"):
        x, y = world.resource(Camera).to_world(controls.mouse).tolist()
        world.send(BuildTower((x, y)))
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    costs = np.ones((36, 64))
    costs[18, 20:46] = costs[:6, 24] = np.inf
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    add_brains(app, RAIDER)  # its words bring influence_plugin
    add_movements(app, Movement("wary", avoid={threat_layer("blue"): 10}))
    app.add_command(BuildTower, build_tower)
    app.add_system(shuttle)
    app.add_controls(read_controls)
    app.add_draw(lambda world, canvas: draw_influence(world, canvas, "blue"), order=SPRITES_ORDER - 1)
    world = app.world
    for place in (30, 10), (37, 14):
        build_tower(world, BuildTower(place))
    for place in (34, 6), (56, 30):
        world.spawn(Position(*place), Faction("red"), Sprite("ring", scale=2, tint=0xFF5F52FF))
    body = Steering(radius=0.4, max_speed=4, movement="wary")
    carts = world.spawn_batch(
        6, Faction("blue"), body, Destination(), Sprite("square", scale=0.7, tint=0xFFE9B0FF)
    )
    raiders = world.spawn_batch(4, Faction("blue"), body, Weapon(), BTree("raider"))
    carts[Position.xy], raiders[Position.xy] = [(4, 9 + y) for y in range(6)], [(2, 24 + y) for y in range(4)]
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(270)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Skirting danger")
