"""The rendering plugin."""

from rabble.engine import App
from rabble.engine.graphics import graphics_plugin
from rabble.systems.rendering.bodies import FactionColors
from rabble.systems.rendering.motion import Motion, forget_ticks, remember_tick
from rabble.systems.rendering.plane import Framing
from rabble.systems.rendering.sprites import ImageTable, draw_sprites
from rabble.systems.rendering.terrain import Terrain, draw_terrain

TERRAIN_ORDER = -200
SPRITES_ORDER = -100


def rendering_plugin(app: App) -> None:
    """Draws the terrain, then every `Sprite`, and a disc for each `Steering` body that has none."""
    app.require(graphics_plugin)
    for resource in (Terrain(), Framing(), Motion(), ImageTable(), FactionColors()):
        app.add_resource(resource, transient=True)
    app.after_tick(remember_tick)
    app.on_restore(forget_ticks)
    app.add_draw(draw_terrain, order=TERRAIN_ORDER)
    app.add_draw(draw_sprites, order=SPRITES_ORDER)
