"""Random scenes, and shapely's answers about them."""

import numpy as np
import pytest
import shapely
from shapely import affinity

from rabble.components import Collider, Facing, Position
from rabble.engine import App, Grid
from rabble.systems.collisions import Entered, Left, Struck, collisions_plugin


class Game:
    """An app with collisions, and a log of its events."""

    def __init__(self, grid=None, *plugins):
        self.app = App(grid)
        self.app.add_plugins(*plugins, collisions_plugin)
        self.world, self.step, self.log = self.app.world, self.app.step, []
        self.app.after_tick(self._note)

    def _note(self, app):
        self.log += [event for kind in (Entered, Left, Struck) for event in app.world.events(kind)]

    def story(self):
        told, self.log = self.log, []
        return [
            (type(each).__name__, each.trigger, each.visitor) for each in told if type(each) is not Struck
        ]

    def xy(self, entity):
        return self.world.get(entity, Position).xy

    def scatter(self, rng, count, span, largest=3.0, **fields):
        """Circles, upright boxes and slanted ones, of very mixed sizes."""
        batch = self.world.spawn_batch(count, Collider(**fields))
        batch[Position.xy] = rng.uniform(0, span, (count, 2))
        sizes = np.exp(rng.uniform(np.log(0.05), np.log(largest), (count, 3)))
        batch[Collider.radius] = sizes[:, 0] / 2
        batch[Collider.size] = sizes[:, 1:] * (rng.random((count, 1)) < 0.6)
        batch[Collider.angle] = rng.uniform(-4, 4, count) * (rng.random(count) < 0.6)
        return batch

    @staticmethod
    def figure(xy, radius=0.0, size=(0, 0), angle=0.0):
        """A geometry and a radius round it, so that circles are exact."""
        (x, y), (width, height) = xy, size
        if not width + height:
            return shapely.Point(x, y), radius
        box = shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        return affinity.rotate(box, angle, use_radians=True), 0.0

    def figures(self, ids):
        found = []
        for entity in ids:
            shape = self.world.get(entity, Collider)
            angle = shape.angle + (self.world.get(entity, Facing).angle if shape.turns else 0)
            found.append(self.figure(self.xy(entity), shape.radius or 0.5, shape.size, angle))
        return np.array([each for each, _ in found]), np.array([each for _, each in found])

    def walls(self):
        rows, columns = np.nonzero(np.pad(self.world.grid.walls, 3, constant_values=True))
        return shapely.union_all(shapely.box(columns - 3, rows - 3, columns - 2, rows - 2))


@pytest.fixture
def game():
    made = []

    def make(*arguments):
        made.append(Game(*arguments))
        return made[-1]

    yield make
    for each in made:
        each.app.close()


@pytest.fixture
def rubble():
    return lambda rng, side, share: Grid(np.where(rng.random((side, side)) < share, np.inf, 1.0))


@pytest.fixture
def drawn():
    return lambda *rows: Grid([[np.inf if cell == "#" else 1 for cell in row] for row in rows])
