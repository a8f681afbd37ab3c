"""Puts the skirmish's interface together, round the shared one."""

from rabble.demos.rts.ui.plugin import HUD_ORDER, add_interface
from rabble.demos.rts.ui.state import Interface, player_commands
from rabble.demos.skirmish.state import BLUE
from rabble.demos.skirmish.ui import alerts, card, marks, menus, minimap, watching
from rabble.demos.skirmish.ui.scheme import SkirmishScheme
from rabble.demos.skirmish.ui.state import Desk, is_over
from rabble.engine import App, World
from rabble.engine.graphics import Canvas
from rabble.systems.fog import FOG_ORDER, show_fog
from rabble.systems.rendering import SPRITES_ORDER, TERRAIN_ORDER


def ui_plugin(app: App) -> None:
    """Adds the controls, the marks on the field and the HUD."""
    app.add_resource(Desk(), transient=True)
    app.add_resource(minimap.Ground(), transient=True)
    app.add_controls(lambda world, controls: choose_fog(world))
    add_interface(app, SkirmishScheme())
    app.add_controls(card.disarm)
    app.add_controls(menus.hold_game)
    app.after_tick(alerts.note_tick)
    app.on_restore(forget_news)
    app.add_draw(lambda world, canvas: choose_fog(world), order=TERRAIN_ORDER - 2)
    app.add_draw(watching.draw_ground_held, order=SPRITES_ORDER - 2)
    app.add_draw(marks.draw_plans, order=SPRITES_ORDER - 1)
    app.add_draw(draw_over_fog, order=FOG_ORDER + 1)
    app.add_draw(marks.draw_label, order=HUD_ORDER + 1)


def watch_only(world: World) -> None:
    """For a replay: the interface shows the game, and offers no orders."""
    world.resource(Interface).watching = True


def choose_fog(world: World) -> None:
    show_fog(world, BLUE if player_commands(world) else world.resource(Desk).fog_of)


def forget_news(world: World) -> None:
    desk = world.resource(Desk)
    desk.alerts.clear()
    desk.takings.clear()
    desk.low_mines.clear()
    desk.forget_orders()
    desk.refusal, desk.placement, desk.condemned, desk.mines = None, None, (), frozenset()
    desk.result_closed &= is_over(world)


def draw_over_fog(world: World, canvas: Canvas) -> None:
    watching.draw_intentions(world, canvas)
    marks.draw_buildings(world, canvas)
    marks.draw_loads(world, canvas)
    marks.draw_takings(world, canvas)
    marks.draw_pointer(world, canvas)
