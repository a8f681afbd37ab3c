import numpy as np
import pytest

from rabble.components import Facing, Flight, Position, Targeting
from rabble.demos import dogfight
from rabble.demos.dogfight.state import Fleet, Gun, Hull, Shot, ahead
from rabble.systems.rules import spawn_batch

APART = 400


class Range:
    """Empty space, with room for many encounters side by side. Its guns do no harm."""

    def __init__(self, seed=0):
        self.app = dogfight.build(seed=seed)
        self.world = self.app.world
        for kind in (Hull, Fleet):
            self.world.despawn(self.world.query(kind))

    def ships(self, name, poses, *overrides, together=False):
        """A pose is x, y and a heading in degrees. Each is in an encounter of its own, unless `together`."""
        x, y, heading = np.array(poses, float).T
        places = np.column_stack([x, y + (0 if together else APART * np.arange(len(x)))])
        placed = {Position.xy: places, Facing.angle: np.radians(heading)}
        ships = spawn_batch(self.world, name, len(x), placed, *overrides)
        ships[Flight.speed] = ships[Flight.cruise_speed]
        ships.having(Gun)[Gun.damage] = 0
        if not together:
            ships.having(Targeting)[Targeting.range] = APART / 2.5
        return ships

    def film(self, seconds, *columns_of):
        """For each (ships, column), an array by tick and ship. Its first row is from before any step."""
        frames = [[np.array(ships[column]) for ships, column in columns_of]]
        self.shots = []  # the tick, the shooter and the direction of each
        newest = 0
        for tick in range(self.world.ticks(seconds)):
            self.app.step()
            frames.append([np.array(ships[column]) for ships, column in columns_of])
            shots = self.world.query(Shot)
            if new := shots.where(shots.ids > newest):
                newest = new.ids[-1]
                ways = ahead(new[Facing.angle])
                self.shots += [(tick, *each) for each in zip(new[Shot.shooter].tolist(), ways, strict=True)]
        return [np.array(each) for each in zip(*frames, strict=True)]


@pytest.fixture(scope="module")
def make_range():
    made = []

    def make(seed=0):
        made.append(Range(seed))
        return made[-1]

    yield make
    for each in made:
        each.app.close()
