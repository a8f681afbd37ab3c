import numpy as np
import pytest
from scipy.spatial import cKDTree

from rabble.components import Destination, Position, Steering, Travel
from rabble.engine import App, Grid
from rabble.systems.navigation import navigation_plugin
from rabble.systems.steering import steering_plugin


class Crowd:
    """Units of radius 0.5 and top speed 2 unless told otherwise, at 30 ticks a second."""

    def __init__(self, places, costs=None, tick_rate=30, **steering):
        self.app = App(None if costs is None else Grid(costs), tick_rate=tick_rate)
        self.app.add_plugins(navigation_plugin, steering_plugin)
        self.world = self.app.world
        self.units = self.world.spawn_batch(len(places), Position(), Steering())
        self.units[Position.xy] = places
        self.set(**steering)

    def set(self, **steering):
        for name, values in steering.items():
            self.units[getattr(Steering, name)] = values

    def run(self, seconds):
        self.app.step(self.world.ticks(seconds))

    def seconds_to_arrive(self, limit):
        for tick in range(1, self.world.ticks(limit)):
            self.app.step()
            if not (self.world.array(Destination.status)[self.units.rows] == Travel.MOVING).any():
                return tick * self.world.dt
        pytest.fail(f"Some are still on their way after {limit} s")

    @property
    def xy(self):
        return np.array(self.units[Position.xy], np.float64)

    @property
    def speeds(self):
        return np.hypot(*np.array(self.units[Steering.velocity]).T)

    def distances(self, point):
        return np.hypot(*(self.xy - point).T)

    def overlap(self):
        """The deepest overlap, as a part of the smaller unit's diameter."""
        xy, radii = self.xy, np.array(self.units[Steering.radius])
        a, b = cKDTree(xy).query_pairs(2 * radii.max(), output_type="ndarray").T
        depths = radii[a] + radii[b] - np.hypot(*(xy[a] - xy[b]).T)
        return (depths / (2 * np.minimum(radii[a], radii[b]))).max(initial=0)

    def wall_depth(self):
        """By brute force, how far any body reaches into a wall, as a part of its radius."""
        centres = np.argwhere(np.pad(self.world.grid.walls, 1, constant_values=True).T) - 0.5
        xy, grid = self.xy, self.world.grid
        assert ((xy > 0) & (xy < (grid.width, grid.height))).all()
        gaps = np.maximum(np.abs(xy[:, None] - centres) - 0.5, 0)
        return (1 - np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=1) / self.units[Steering.radius]).max()


@pytest.fixture
def crowd_of():
    made = []

    def make(*args, **kwargs):
        made.append(Crowd(*args, **kwargs))
        return made[-1]

    yield make
    for crowd in made:
        crowd.app.close()


@pytest.fixture
def block():
    def places(columns, rows, spacing=1.5, corner=(0, 0)):
        return np.mgrid[:columns, :rows].reshape(2, -1).T * spacing + corner

    return places
