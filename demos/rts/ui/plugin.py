"""Puts the interface together, in the order in which it is drawn."""

import zlib

from rabble.demos.rts.armies import DOTS_BELOW, Unit
from rabble.demos.rts.art import art_plugin
from rabble.demos.rts.outcome import Battle
from rabble.demos.rts.ui import effects, hud, marks, minimap, notices, plans
from rabble.demos.rts.ui.overlays import OVERLAYS, Legend
from rabble.demos.rts.ui.pen import Pen, Stroke
from rabble.demos.rts.ui.player import read_controls
from rabble.demos.rts.ui.state import Interface
from rabble.demos.rts.ui.troops import Troops, gather_troops
from rabble.demos.rts.ui.view import set_up_camera
from rabble.engine import App, Grid, World
from rabble.engine.graphics import Camera, Canvas, Playback
from rabble.systems.rendering import SPRITES_ORDER, TERRAIN_ORDER

HUD_ORDER = 100  # above what other plugins draw, unless they ask for more
_REFRESH_TICKS = 5


class Frame:
    """A transient resource: what the draw functions of one frame hand on to each other."""

    troops: Troops
    legends: list[Legend]
    hud: list[Stroke]
    hud_shows: object = None
    battle: object = None  # tells the battle last drawn from any other


def ui_plugin(app: App) -> None:
    """Adds the controls, the effects, the overlays and the HUD."""
    app.require(art_plugin)
    for resource in (Interface(), Frame(), effects.Effects(), minimap.Painted()):
        app.add_resource(resource, transient=True)
    app.after_tick(app.add_resource(hud.Timings(), transient=True).note)
    app.after_tick(effects.note_tick)
    app.after_tick(forget_sent)
    app.on_remove(Unit, effects.note_deaths)
    app.on_restore(catch_up)
    app.add_controls(read_controls)
    app.add_draw(aim_camera, order=TERRAIN_ORDER - 1)
    app.add_draw(draw_under_units, order=SPRITES_ORDER - 1)
    app.add_draw(draw_over_units, order=SPRITES_ORDER + 1)
    app.add_draw(draw_hud, order=HUD_ORDER)


def forget_sent(app: App) -> None:
    app.world.resource(Interface).sent.clear()


def catch_up(world: World) -> None:
    """After a load or a seek. The selection, the groups and the view last while it is the same battle."""
    frame, interface = world.resource(Frame), world.resource(Interface)
    frame.hud_shows = None
    interface.aiming, interface.box_from, interface.on_minimap, interface.draft = "", None, False, None
    interface.sent.clear()
    noted = world.resource(effects.Effects)
    noted.dying.clear()
    for trail in (noted.sparks, noted.fallen, noted.markers):
        # A replay has one past. A save may have had another than the game that it replaces.
        trail.forget_after(world.tick if interface.watching else -1)
    if frame.battle and not interface.watching and frame.battle != _which_battle(world):
        interface.selected = interface.selected[:0]
        interface.groups.clear()
        interface.bearers.clear()
        interface.framed, camera = False, world.resource(Camera)
        camera.bounds = None
        camera.fit()


def _which_battle(world: World) -> object:
    return world.grid and world.grid.derived(_digest), dict(world.resource(Battle).raised)


def _digest(grid: Grid) -> object:
    return grid.costs.shape, zlib.crc32(grid.costs.tobytes())


def aim_camera(world: World, canvas: Canvas) -> None:
    world.resource(Frame).battle = _which_battle(world)
    set_up_camera(world)


def draw_under_units(world: World, canvas: Canvas) -> None:
    troops = world.resource(Frame).troops = gather_troops(world, canvas)
    effects.draw_fallen(world, canvas)
    if troops.zoom >= marks.CLOSE_FROM:
        marks.draw_rings(world, canvas, troops)


def draw_over_units(world: World, canvas: Canvas) -> None:
    frame, shown = world.resource(Frame), world.resource(Interface).shown
    troops = frame.troops
    if DOTS_BELOW <= troops.zoom < marks.CLOSE_FROM:
        marks.draw_rings(world, canvas, troops)
    (marks.draw_dots if troops.zoom < DOTS_BELOW else marks.draw_health_bars)(world, canvas, troops)
    plans.draw_queues(world, canvas)
    overlays = (draw for name, draw in OVERLAYS.items() if name in shown)
    frame.legends = [legend for draw in overlays for legend in draw(world, canvas, troops)]
    plans.draw_draft(world, canvas)
    effects.draw_sparks_and_markers(world, canvas)


def draw_hud(world: World, canvas: Canvas) -> None:
    """Laying the HUD out costs more than drawing it, so a window does so only as often as needed."""
    frame, interface, playback = world.resource(Frame), world.resource(Interface), world.resource(Playback)
    shows = (
        (world.tick // (1 if playback.paused else _REFRESH_TICKS), canvas.size),
        (playback.paused, playback.speed),
        (
            interface.selected.tobytes(),
            frozenset(interface.shown),
            interface.aiming,
            interface.shape,
            interface.drilling,
        ),
        interface.mouse and interface.action_at(interface.mouse),
    )
    if shows != frame.hud_shows or not interface.in_window:
        frame.hud_shows, frame.hud = shows, _lay_out_hud(world, canvas)
    screen = canvas.screen
    for stroke in frame.hud:
        stroke(screen)
    minimap.draw_view_and_markers(world, screen)
    marks.draw_cursor(world, canvas)


def _lay_out_hud(world: World, canvas: Canvas) -> list[Stroke]:
    frame, interface, pen = world.resource(Frame), world.resource(Interface), Pen(world, canvas)
    interface.hud = pen
    hud.add_strengths(world, pen, frame.troops)
    hud.add_selection(world, pen, frame.troops)
    hud.add_switches(world, pen, frame.legends)
    hud.add_pace(world, pen)
    if interface.in_window or "times" in interface.shown:  # else the same game gives the same picture
        hud.add_times(world, pen)
    minimap.add_frame(world, pen)
    notices.add_prompt(world, pen)
    if "help" in interface.shown:
        notices.add_help(world, pen)
    else:
        notices.add_result(world, pen, frame.troops)
    return [pen.draw, *minimap.picture(world, frame.troops)]
