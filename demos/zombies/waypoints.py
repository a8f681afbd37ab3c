"""Each zombie haunts the waypoints that are nearest, on foot, to where it rose."""

import numpy as np

from rabble.components import Position
from rabble.engine import App, Column, Component, Phase, World, column
from rabble.systems.director import walking_distances
from rabble.systems.standard import assign_patrol


class Waypoint(Component, requires=(Position,)):
    pass


class NeedsWaypoints(Component, requires=(Position,)):
    count: Column[int] = column(4, low=1, high=62)


def hand_out_waypoints(world: World, dt: float) -> None:
    if not (newcomers := world.query(NeedsWaypoints)) or not (waypoints := world.query(Waypoint)):
        return
    places = waypoints[Position.xy]
    for zombie in newcomers:  # a mob's worth, now and then
        one = world.batch([zombie])
        walks = walking_distances(world, places, origins=one)
        nearest = walks.argsort(kind="stable")[: world.get(zombie, NeedsWaypoints).count]
        within_reach = nearest[np.isfinite(walks[nearest])]
        assign_patrol(world, one, places[within_reach] if len(within_reach) else one[Position.xy])
    world.remove(newcomers, NeedsWaypoints)


def waypoints_plugin(app: App) -> None:
    app.add_system(hand_out_waypoints, phase=Phase.STRATEGY, after="pacing")
