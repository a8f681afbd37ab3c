"""The room that bodies and solid colliders take up."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Collider, Facing, Health, Position, Steering
from rabble.engine import World
from rabble.systems.director.distances import Floats

PLAIN_RADIUS = 0.5  # of a unit that gives none


class Bodies:
    """Each as a box with round corners, of which a circle is one with no sides."""

    def __init__(self, world: World) -> None:
        walkers = world.query(Steering)
        fixed = world.query(Position, Health, without=(Steering, Collider))
        solids = world.query(Collider)
        solids = solids.where(~solids[Collider.trigger])
        halves = solids[Collider.size] / 2
        own = solids[Collider.radius]
        radii = np.where(own > 0, own, world.gather(Steering.radius, solids.ids, default=PLAIN_RADIUS))
        turns = world.gather(Facing.angle, solids.ids, default=0.0) * solids[Collider.turns]
        circles = len(walkers) + len(fixed)
        self._centres = np.vstack([group[Position.xy] for group in (walkers, fixed, solids)])
        self._radii = np.concatenate(
            [walkers[Steering.radius], np.full(len(fixed), PLAIN_RADIUS), radii * ~halves.any(axis=1)]
        )
        self._halves = np.vstack([np.zeros((circles, 2)), halves])
        self._unturn = np.exp(-1j * np.concatenate([np.zeros(circles), solids[Collider.angle] + turns]))
        self._reach = (self._radii + np.hypot(*self._halves.T))[:, None]

    def touch(self, places: Floats, radius: float) -> NDArray[np.bool_]:
        """Whether a round body at each place would overlap any."""
        if not len(places):
            return np.zeros(0, np.bool_)
        low, high = places.min(axis=0) - radius, places.max(axis=0) + radius
        near = ((self._centres + self._reach > low) & (self._centres - self._reach < high)).all(axis=1)
        apart = places[:, None] - self._centres[near]
        local = (apart[..., 0] + 1j * apart[..., 1]) * self._unturn[near]
        width, height = self._halves[near].T
        gaps = np.hypot((abs(local.real) - width).clip(0), (abs(local.imag) - height).clip(0))
        touched: NDArray[np.bool_] = np.any(gaps < self._radii[near] + radius, axis=1)
        return touched
