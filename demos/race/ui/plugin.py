"""Puts the interface together, in the order in which it is drawn."""

from rabble.components import Car
from rabble.demos.race.art import art_plugin, follow
from rabble.demos.race.ui import marks, panels, sounds
from rabble.demos.race.ui.menus import PAUSE_KEYS, add_menus, screen_of, set_paused
from rabble.demos.race.ui.news import note_news
from rabble.demos.race.ui.results import results
from rabble.demos.race.ui.state import Interface, player_of, subject_of
from rabble.engine import NO_ENTITY, App, World
from rabble.engine.audio import Audio, audio_plugin
from rabble.engine.graphics import Canvas, Controls, Playback
from rabble.systems.racing import Race, standings
from rabble.systems.rendering import SPRITES_ORDER, TERRAIN_ORDER

HUD_ORDER = 100  # above what other plugins draw, unless they ask for more
_REFRESH_TICKS = 3


class Chart:
    """A transient resource."""

    minimap: panels.Minimap | None = None


def ui_plugin(app: App) -> None:
    app.require(art_plugin)
    app.require(audio_plugin)
    app.add_resource(Interface(), transient=True)
    app.add_resource(Chart(), transient=True)
    sounds.add_sounds(app.world.resource(Audio))
    add_menus(app)
    app.after_tick(_note_tick)
    app.on_restore(_forget)
    app.on_add(Car, lambda world, cars: _forget(world))
    app.add_controls(_read_controls)
    app.add_draw(_choose_view, order=TERRAIN_ORDER - 2)
    app.add_draw(_draw_on_road, order=SPRITES_ORDER - 1)
    app.add_draw(_draw_instruments, order=HUD_ORDER)


def _note_tick(app: App) -> None:
    world = app.world
    if world.resource(Interface).is_shown and (car := subject_of(world)):
        sounds.play_tick(world, car)
        note_news(world)


def _forget(world: World) -> None:
    interface = world.resource(Interface)
    interface.hud = interface.banner = None
    interface.news.clear()


def _read_controls(world: World, controls: Controls) -> None:
    interface, screen = world.resource(Interface), screen_of(world)
    if controls.pressed("f10"):
        controls.quit()
    if controls.pressed("b") or controls.pressed("pad_back"):
        interface.brains = not interface.brains
        interface.subject = NO_ENTITY
    if controls.pressed("tab") and (interface.brains or interface.watching) and (car := subject_of(world)):
        order = standings(world).tolist()
        interface.subject = order[order.index(car) - 1]
    if interface.watching:  # a replay's viewer has its own keys for time
        return
    if screen in ("race", "pause") and any(map(controls.pressed, PAUSE_KEYS)):
        set_paused(world, screen == "race")
    elif interface.paused and screen != "pause":  # a load has taken the pause menu away
        set_paused(world, False)


def _choose_view(world: World, canvas: Canvas) -> None:
    world.resource(Interface).is_shown = True
    follow(world, subject_of(world))


def _draw_on_road(world: World, canvas: Canvas) -> None:
    interface, track, car = world.resource(Interface), world.resource(Race).track, subject_of(world)
    if track is None or not car:
        return
    if interface.brains:
        marks.draw_lines(world, canvas, track, car)
    elif interface.guide and car == player_of(world) and screen_of(world) in ("race", "pause"):
        marks.draw_guide(world, canvas, track, car)


def _draw_instruments(world: World, canvas: Canvas) -> None:
    interface, chart, track = world.resource(Interface), world.resource(Chart), world.resource(Race).track
    if track is None or not (car := subject_of(world)):
        return
    screen = screen_of(world)
    is_racing = screen in ("race", "pause")
    if is_racing or interface.brains:
        marks.draw_names(world, canvas, interface.brains)
    if chart.minimap is None or chart.minimap.track is not track or chart.minimap.size != canvas.size:
        chart.minimap = panels.Minimap(track, canvas.size)
    if screen != "results":
        chart.minimap.draw(world, canvas, on_right=not is_racing)
    if is_racing:
        panels.draw_dial(world, canvas, car)
        panels.draw_lights(world, canvas)
    if screen == "title":
        return
    # Laying the panels out costs more than drawing them.
    every = 1 if world.resource(Playback).paused else _REFRESH_TICKS
    shows = (world.tick // every, canvas.size, car, interface.brains, screen)
    if interface.hud is None or shows != interface.hud_shows:
        interface.hud_shows = shows
        interface.hud = panels.Panels(world, canvas, car) if is_racing else results(world, canvas)
        if is_racing and interface.brains:
            marks.add_brains(world, interface.hud, car)
    interface.hud.draw(canvas)
