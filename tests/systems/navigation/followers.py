"""Small games whose units follow a navmesh or a graph."""

import numpy as np

from rabble.components import Destination, Position, Steering, Travel
from rabble.engine import App, Grid
from rabble.systems import default_plugins
from rabble.systems.navigation import (
    Movement,
    add_movements,
)


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def game(follows, grid=None, **others):
    app = App(grid)
    app.add_plugins(*default_plugins())
    add_movements(app, *(Movement(name, follows=way) for name, way in {"way": follows, **others}.items()))
    return app


def crowd(app, places, speed=4.0, radius=0.4):
    units = app.world.spawn_batch(len(places), Steering(radius=radius, max_speed=speed, movement="way"))
    units[Position.xy] = places
    return units


def block(x, y, columns, lines):
    return np.mgrid[:columns, :lines].reshape(2, -1).T + np.array([x, y])


def travel(app, units, limit, watch=None):
    """The places of `units` at each tick, until none is moving."""
    places = [units[Position.xy]]
    for _ in range(limit):
        app.step()
        places.append(units[Position.xy])
        if watch:
            watch()
        if not (units[Destination.status] == Travel.MOVING).any():
            return np.array(places, np.float64)
    raise AssertionError(f"{(units[Destination.status] == Travel.MOVING).sum()} are still moving")


def walked(places):
    return np.linalg.norm(np.diff(places, axis=0), axis=2).sum(axis=0)


def all_are(units, status):
    return (units[Destination.status] == status).all()


def two_rooms(*doors):
    """40 x 20, with a wall at x = 20 that has gaps 2 high."""
    costs = np.ones((20, 40))
    costs[:, 20] = np.inf
    for y in doors:
        costs[y : y + 2, 20] = 1
    return Grid(costs)
