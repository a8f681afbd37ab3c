"""Draws the crowd: its trails, where it is going, and the figures."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from rabble.components import Facing, Position, Steering
from rabble.demos.crowd.scenes import RADIUS, SPEED, Floats
from rabble.demos.crowd.state import Show, Walker, goals_of, walkers
from rabble.demos.crowd.ui.art import GOLD, STEPS, TEAM_COLORS
from rabble.demos.crowd.ui.state import Interface, selected
from rabble.engine import Batch, World
from rabble.engine.graphics import Atlas, Canvas, rgba

_STRIDE = 20  # ticks
_TRAIL_EVERY, _TRAIL_POINTS = 15, 6  # ticks between its points, and how many
_WOOL, _SHADOW = 0xFFFAF0FF, 0x10141C50


class Trails:
    """A transient resource: where everyone has lately been."""

    def __init__(self) -> None:
        self._ids = np.empty(0, np.int64)
        self._places: deque[NDArray[np.float32]] = deque(maxlen=_TRAIL_POINTS)

    def forget(self) -> None:
        self._places.clear()

    def remember(self, world: World) -> None:
        if world.tick % _TRAIL_EVERY == 0:
            units = walkers(world)
            if not np.array_equal(units.ids, self._ids):
                self._ids = units.ids
                self.forget()
            self._places.appendleft(np.array(units[Position.xy]))

    def draw(self, world: World, canvas: Canvas, units: Batch, places: Floats) -> None:
        if not self._places or not np.array_equal(units.ids, self._ids):
            return
        points = np.array([places, *self._places])
        age = (np.arange(len(self._places)) + world.tick % _TRAIL_EVERY / _TRAIL_EVERY) / _TRAIL_POINTS
        colors = colors_of(world, units) & ~0xFF | (150 * (1 - age)).astype(np.int64)[:, None]
        moved = np.abs(points[1:] - points[:-1]).sum(axis=2) > RADIUS / 2
        canvas.line(points[:-1][moved], points[1:][moved], colors[moved], width=2)


def colors_of(world: World, units: Batch) -> NDArray[np.int64]:
    teams = units[Walker.team]
    if world.resource(Interface).strain:
        ramp = ((90, 255, 250), (226, 214, 60), (130, 70, 50))  # red, green and blue: free to held up
        strain = units[Steering.strain]
        return np.asarray(rgba(*(np.interp(strain, (0, 0.5, 1), part).astype(int) for part in ramp)), int)
    if world.resource(Show).scene.has_leader:
        return np.where(teams == 0, GOLD, _WOOL)
    return np.asarray(TEAM_COLORS[teams])


def draw_goals(world: World, canvas: Canvas, units: Batch) -> None:
    """A ring for each place in a formation or on the circle, and a beacon for a goal that is shared."""
    goals, colors = goals_of(world, units), colors_of(world, units)
    _, firsts, counts = np.unique(goals @ (1, 1j), return_index=True, return_counts=True)
    own, shared = firsts[counts == 1], firsts[counts > 1]
    canvas.circle(goals[own], 0.8 * RADIUS, colors[own] & ~0xFF | 0x90, width=1.5)
    pulse = world.tick % 45 / 45
    canvas.circle(goals[shared], 0.8 + 2.2 * pulse, colors[shared] & ~0xFF | int(220 * (1 - pulse)), width=2)
    canvas.circle(goals[shared], 0.8, colors[shared], width=3)


def draw_figures(world: World, canvas: Canvas, units: Batch, places: Floats) -> None:
    atlas, flock = world.resource(Atlas), world.resource(Show).scene.has_leader
    kind = "crowd/sheep" if flock else "crowd/person"
    bodies = np.array([atlas.index(f"{kind}/body/{step}") for step in range(STEPS)])
    walking = np.hypot(*units[Steering.velocity].T) > 0.15 * SPEED
    steps = (world.tick * STEPS // _STRIDE + units.ids * 3) % STEPS * walking
    angles, scale = units[Facing.angle], np.where(flock & (units[Walker.team] == 0), 1.45, 1.1)
    canvas.sprites("circle", places + np.array((0.12, 0.16)), scale=scale, tint=_SHADOW)
    chosen = np.isin(units.ids, selected(world).ids)
    canvas.circle(places[chosen], 1.5 * RADIUS, 0xFFFFFFD0, width=1.5)
    canvas.sprites(bodies[steps], places, angle=angles, scale=scale, tint=colors_of(world, units))
    canvas.sprites(f"{kind}/head", places, angle=angles, scale=scale)
