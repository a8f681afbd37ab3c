"""What is drawn on the units: rings, health bars, and dots in their place when they are far away."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.demos.rts.armies import BLUE, RED
from rabble.demos.rts.ui.pen import ATTACK, FRIENDLY, INK, faded, health_color
from rabble.demos.rts.ui.state import Interface, within
from rabble.demos.rts.ui.troops import DOTS_BELOW, Troops
from rabble.engine import World
from rabble.engine.graphics import Camera, Canvas

FULL_BARS_FROM = 14.0  # pixels to a cell; further out, the bars of the unhurt would hide them
_BANNER_FOOT = np.array([-1.05, 1.575])  # cells from the middle of its picture
_DOTS = np.array([0xF2EAD8FF, 0x3C86FFFF, 0xF83A30FF, 0xC8FFF0FF], np.uint32)  # other, blue, red, selected


def dot_colors(troops: Troops) -> NDArray[np.uint32]:
    blue, red, chosen = (each.view(np.uint8) for each in (*troops.teams.values(), troops.selected))
    return np.asarray(_DOTS.take(blue | red << 1 | chosen * np.uint8(3)))


def draw_rings(world: World, canvas: Canvas, troops: Troops) -> None:
    """Under the selected, and under those that the box being dragged would take."""
    ringed, interface = troops.selected, world.resource(Interface)
    if interface.box_from and interface.mouse:
        corners = np.array([interface.box_from, world.resource(Camera).to_world(interface.mouse)])
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
        ringed = ringed | troops.teams[BLUE] & within((left, top, right, bottom), troops.xy, 0.25)
    if troops.zoom >= DOTS_BELOW and (ringed := ringed & troops.on_screen).any():
        canvas.sprites("ring", troops.xy[ringed], scale=max(1, 10.5 / troops.zoom) ** 0.5, tint=FRIENDLY)


def draw_dots(world: World, canvas: Canvas, troops: Troops) -> None:
    # A few units on a large map need more than their share of pixels.
    least = 5.0 if len(troops.units) <= 50 else 2.0
    side = max(0.95, least / troops.zoom)
    canvas.sprites("dot", troops.xy, scale=side, tint=dot_colors(troops))
    bearers = world.resource(Interface).bearers
    for team in (BLUE, RED):
        ids, xy = troops.units.ids, troops.xy
        place = int(ids.searchsorted(bearers.get(team, 0)))
        if place == len(ids) or ids[place] != bearers.get(team):
            if not len(members := troops.teams[team].nonzero()[0]):
                continue
            place = members[np.abs(xy[members] - xy[members].mean(axis=0)).sum(axis=1).argmin()]
            bearers[team] = int(ids[place])
        scale = 12 / troops.zoom
        canvas.sprites(f"{team}/banner", xy[place] - _BANNER_FOOT * scale, scale=scale)


def draw_health_bars(world: World, canvas: Canvas, troops: Troops) -> None:
    zoom = troops.zoom
    share = troops.health(world, troops.on_screen)
    barred = (share < 1) | troops.selected[troops.on_screen] & (zoom >= FULL_BARS_FROM)
    if not barred.any():
        return
    share = share[barred]
    width, height = round(0.66 * zoom), min(max(round(zoom / 14), 1), 4)
    middles = world.resource(Camera).to_screen(troops.xy[troops.on_screen][barred])
    corner = np.rint(middles - (width / 2, 0.55 * zoom + height))
    filled = corner + np.column_stack([np.ceil(share * width), np.full(len(share), height)])
    canvas.screen.rect(corner - 1, corner + np.array([width + 1, height + 1]), faded(INK, 0.75))
    canvas.screen.rect(corner, filled, health_color(share))


def draw_cursor(world: World, canvas: Canvas) -> None:
    """The box being dragged, or the sight of an attack-move."""
    interface, screen = world.resource(Interface), canvas.screen
    if interface.mouse and interface.box_from:
        start = np.rint(world.resource(Camera).to_screen(interface.box_from))
        screen.rect(start, interface.mouse, faded(FRIENDLY, 0.13))
        screen.rect(start, interface.mouse, FRIENDLY, width=1)
    elif interface.mouse and interface.aiming:
        screen.sprites("marker", interface.mouse, scale=0.65, angle=math.pi / 4, tint=ATTACK)
