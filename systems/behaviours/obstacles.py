"""Look-ahead avoidance of walls and of bodies that hold."""

import numpy as np

from rabble.components import AvoidObstacles, Position, Steering, SteerMode
from rabble.systems.behaviours.looking import NEXT_ROW, TILE, by_walls, find_turns
from rabble.systems.behaviours.wishes import Movers, Numbers, Wishes
from rabble.systems.living import living


def avoid_obstacles(units: Movers, wish: Numbers, distance: Numbers) -> Wishes:
    """Where `wish`, the blend of all else, runs into something: the nearest wish that does not."""
    world, array = units.world, units.world.array
    xy, radius = array(Position.xy), array(Steering.radius)
    bodies = living(world, Steering, Position).rows
    holding = array(Steering.mode).take(bodies) == int(SteerMode.HOLD)
    holders = bodies[holding | (array(Steering.max_speed).take(bodies) == 0)]
    cells = np.floor(xy.take(holders, 0) / TILE).astype(np.int64) + (1 << 30)
    tiles = cells[:, 1] * NEXT_ROW + cells[:, 0]
    order, widest = tiles.argsort(kind="stable"), float(radius.take(holders).max(initial=0))
    turns = np.empty(len(wish), np.float32)
    for room, places in by_walls(world, units.rows):
        find_turns(
            places, units.rows, room, holders.take(order), tiles.take(order), widest, xy, radius,
            array(AvoidObstacles.foresight), array(AvoidObstacles.side), wish.view(np.float32),
            distance, turns,
        )  # fmt: skip
    return Wishes(wish * (np.cos(turns) + 1j * np.sin(turns)), turns != 0, distance)
