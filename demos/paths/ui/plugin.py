"""Puts the interface together, in the order in which it is drawn."""

from rabble.demos.paths.state import Playground
from rabble.demos.paths.ui import art, marks, view
from rabble.demos.paths.ui.controls import read_controls
from rabble.demos.paths.ui.ground import Ground
from rabble.demos.paths.ui.panels import Panels
from rabble.demos.paths.ui.results import Result, Results, chosen_result
from rabble.demos.paths.ui.spread import Spread, progress
from rabble.demos.paths.ui.state import Interface, player_edits
from rabble.engine import App, World
from rabble.engine.graphics import Atlas, Canvas
from rabble.systems.rendering import SPRITES_ORDER, TERRAIN_ORDER, Terrain, rendering_plugin

HUD_ORDER = 100  # above what other plugins draw, unless they ask for more


def ui_plugin(app: App) -> None:
    app.require(rendering_plugin)
    for resource in (Interface(), Results(), Ground(), Spread()):
        app.add_resource(resource, transient=True)
    app.world.resource(Atlas).add_lazily(art.paint)
    app.world.resource(Terrain).use([])
    app.on_restore(catch_up)
    app.add_controls(read_controls)
    app.add_draw(draw_map, order=TERRAIN_ORDER)
    app.add_draw(draw_marks, order=SPRITES_ORDER + 1)
    app.add_draw(draw_panels, order=HUD_ORDER)


def catch_up(world: World) -> None:
    world.resource(Interface).drag = None
    world.resource(Ground).forget()


def draw_map(world: World, canvas: Canvas) -> None:
    view.keep_fitted(world)
    world.resource(Results).update(world)
    ground, result = world.resource(Ground), chosen_result(world)
    ground.draw_under(world, canvas)
    if not isinstance(result, Result):
        ground.draw_over(canvas)
        return
    explored, traced = progress(world, canvas, result.answer)
    world.resource(Spread).draw(world, canvas, result.answer, explored)
    ground.draw_over(canvas)
    marks.draw_path(world, canvas, result.answer, traced)


def draw_marks(world: World, canvas: Canvas) -> None:
    marks.draw_squad(world, canvas)
    marks.draw_ends(world, canvas)
    marks.draw_brush(world, canvas)


def draw_panels(world: World, canvas: Canvas) -> None:
    """Laying them out costs more than drawing them, so it is done only when they change."""
    interface = world.resource(Interface)
    hovered = interface.action_at(interface.mouse) if interface.mouse and not interface.drag else None
    shows = (
        (canvas.size, hovered, interface.brush, interface.size, player_edits(world), interface.note),
        (world.resource(Playground).query, world.resource(Results).rows, interface.fitted),
    )
    if interface.hud is None or shows != interface.hud_shows:
        interface.hud, interface.hud_shows = Panels(world, canvas, hovered), shows
    interface.hud.draw(canvas)
