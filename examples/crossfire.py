"""Infighting: brutes that are shot in the back turn on the spitters. The units are in crossfire.yaml.

A red line joins a unit to its foe, and a ring marks each holder of a token for the decoy.
Give a file name, such as picture.png, to draw with no window.
"""

import sys
from pathlib import Path

from rabble.components import Feuding, Position, TokenHolder, TokenPool
from rabble.engine import App, World
from rabble.engine.graphics import Camera, Canvas
from rabble.systems import default_plugins
from rabble.systems.collisions import collisions_plugin
from rabble.systems.infighting import FeudRule, Infighting, infighting_plugin
from rabble.systems.reactions import bodies_plugin, reactions_plugin
from rabble.systems.rendering import SPRITES_ORDER, drawn_positions
from rabble.systems.rules import add_rules, spawn, spawn_batch
from rabble.systems.tokens import AttackTokens, TokenKind, tokens_plugin


def draw_marks(world: World, canvas: Canvas) -> None:
    holders = world.query(TokenHolder)
    holders = holders.where(holders[TokenHolder.held_for] == world.query(TokenPool).ids[0])
    canvas.sprites("ring", drawn_positions(world, canvas, holders), size=(1.5, 1.5), tint=0xFFDB4DFF)
    angry = world.query(Feuding)
    angry = angry.where(world.exists(angry[Feuding.foe]))
    foes = world.gather(Position.xy, angry[Feuding.foe])
    canvas.line(drawn_positions(world, canvas, angry), foes, 0xFF4030C0, 3)


def build() -> App:
    app = App(seed=1)
    app.add_resource(AttackTokens({"melee": TokenKind(size=2), "ranged": TokenKind(size=3, cooldown=0.3)}))
    app.add_resource(Infighting([FeudRule("demons", attacker="demons", hits=3, window=4, seconds=8)]))
    app.add_plugins(*default_plugins(), collisions_plugin)
    app.add_plugins(tokens_plugin, infighting_plugin, reactions_plugin, bodies_plugin)
    add_rules(app, Path(__file__).with_suffix(".yaml"))
    app.add_draw(draw_marks, order=SPRITES_ORDER - 1)
    spawn(app.world, "decoy", Position(16, 0))
    spawn_batch(app.world, "brute", 6, {Position.xy: [(8, 2 * y - 5) for y in range(6)]})
    spawn_batch(app.world, "spitter", 7, {Position.xy: [(0, 2 * y - 6) for y in range(7)]})
    camera = app.world.resource(Camera)
    camera.center, camera.zoom = (9, 0), 48
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(330)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Crossfire")
