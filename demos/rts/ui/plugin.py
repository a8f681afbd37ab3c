"""Puts the shared controls together, in the order in which it is drawn."""

from rabble.demos.rts.armies import DOTS_BELOW, Unit
from rabble.demos.rts.ui import effects, marks, plans
from rabble.demos.rts.ui.overlays import OVERLAYS
from rabble.demos.rts.ui.pen import Pen
from rabble.demos.rts.ui.player import read_controls
from rabble.demos.rts.ui.scheme import Scheme
from rabble.demos.rts.ui.state import Frame, Interface, scheme_of
from rabble.demos.rts.ui.troops import gather_troops
from rabble.demos.rts.ui.view import set_up_camera
from rabble.engine import App, World
from rabble.engine.graphics import Camera, Canvas, Playback
from rabble.systems.rendering import SPRITES_ORDER, TERRAIN_ORDER

HUD_ORDER = 100  # above what other plugins draw, unless they ask for more
_REFRESH_TICKS = 5


def add_interface(app: App, scheme: Scheme) -> None:
    """Adds the controls, the effects, the overlays and the HUD of a game."""
    for resource in (Interface(scheme), Frame(), effects.Effects()):
        app.add_resource(resource, transient=True)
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
    """After a load or a seek. The selection, the groups and the view last while it is the same game."""
    frame, interface = world.resource(Frame), world.resource(Interface)
    frame.hud_shows = None
    interface.aiming, interface.box_from, interface.on_minimap, interface.draft = "", None, False, None
    interface.sent.clear()
    noted = world.resource(effects.Effects)
    noted.dying.clear()
    for trail in (noted.sparks, noted.fallen, noted.markers):
        # A replay has one past. A save may have had another than the game that it replaces.
        trail.forget_after(world.tick if interface.watching else -1)
    if frame.game and not interface.watching and frame.game != interface.scheme.identity(world):
        interface.selected = interface.selected[:0]
        interface.groups.clear()
        interface.bearers.clear()
        interface.framed, camera = False, world.resource(Camera)
        camera.bounds = None
        camera.fit()


def aim_camera(world: World, canvas: Canvas) -> None:
    world.resource(Frame).game = scheme_of(world).identity(world)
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
        interface.scheme.shows(world),
    )
    if shows != frame.hud_shows or not interface.in_window:
        interface.hud = pen = Pen(canvas, interface.mouse)
        frame.hud_shows, frame.hud = shows, interface.scheme.lay_out(world, pen, frame)
    screen = canvas.screen
    for stroke in frame.hud:
        stroke(screen)
    marks.draw_cursor(world, canvas)
