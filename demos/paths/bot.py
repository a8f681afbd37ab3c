"""Plays the player's part: it tries each method, sends the squad, paints in its way, and drags the goal."""

from dataclasses import dataclass

import numpy as np

from rabble.demos.paths import maps
from rabble.demos.paths.commands import Brush, Choose, Layout, MoveGoal, Paint, Remake, SendUnits
from rabble.demos.paths.state import Cell, Method, Playground, grid_of
from rabble.engine import World

ACT = 2.0  # seconds

# Each act is a command, a stroke to paint, or the drag of the goal.
_TOUR: tuple[object, ...] = (
    Choose("method", Method.ASTAR),
    Choose("method", Method.DIJKSTRA),
    Choose("method", Method.BREADTH_FIRST),
    Choose("method", Method.DEPTH_FIRST),
    Choose("method", Method.POTENTIAL),
    Choose("method", Method.WAYPOINTS),
    Choose("method", Method.FUNNEL),
    Remake(Layout.DRAIN),
    Choose("method", Method.ANY_ANGLE),
    Choose("method", Method.JPS),
    Choose("method", Method.FLOW),
    SendUnits(),
    Brush.WALL,
    Choose("method", Method.HIERARCHICAL),
    Brush.SWAMP,
    MoveGoal,
    Choose("method", Method.ASTAR),
)
_PULSE = 4  # ticks between the moves of its hand


@dataclass
class Bot:
    plays: bool
    stroke: tuple[Cell, Cell] = ((0, 0), (0, 0))  # where its hand goes in this act


def tour_ticks(world: World) -> int:
    return len(_TOUR) * world.ticks(ACT)


def play(world: World, dt: float) -> None:
    bot, length = world.resource(Bot), world.ticks(ACT)
    if not bot.plays:
        return
    number, tick = divmod(world.tick % tour_ticks(world), length)
    act = _TOUR[number]
    if number == tick == 0 and world.tick:
        world.send(Remake(Layout.RESET))
    if not (act is MoveGoal or isinstance(act, Brush)):
        if tick == 0:
            world.send(act)
        return
    if tick == 0:
        bot.stroke = _stroke(world, act)
    if tick % _PULSE == 0:
        grid, (first, last) = grid_of(world), np.array(bot.stroke)
        shares = (tick / length, min((tick + _PULSE) / length, 1))
        was, now = (maps.cell_at(grid, first + share * (last - first)) for share in shares)
        if isinstance(act, Brush):
            world.send(Paint([was, now], act, 2 if act == Brush.WALL else 5))
        else:
            world.send(MoveGoal(maps.nearest_open(grid, now)))


def _stroke(world: World, act: object) -> tuple[Cell, Cell]:
    """From the goal to somewhere aside of it, or else across the line between the ends."""
    grid, query, rng = grid_of(world), world.resource(Playground).query, world.rng("bot")
    start, goal = np.array(query.start), np.array(query.goal)
    across = (goal - start)[::-1] * (-1, 1) * rng.choice((-1, 1))
    if act is MoveGoal:
        return query.goal, maps.cell_at(grid, goal + across * rng.uniform(0.2, 0.3))
    centre = start + (goal - start) * (
        rng.uniform(0.72, 0.8) if act == Brush.WALL else rng.uniform(0.25, 0.35)
    )
    return maps.cell_at(grid, centre - across * 0.2), maps.cell_at(grid, centre + across * 0.2)
