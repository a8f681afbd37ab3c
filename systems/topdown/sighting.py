"""What the bot can see: that which is on screen, with no wall before it."""

import numpy as np

from rabble.components import Bullet, Collectible, Collider, Faction, Health, Position
from rabble.engine import Vec2, World
from rabble.systems.camera import view_boxes
from rabble.systems.perception.rays import line_of_fire
from rabble.systems.topdown._footwork import Doubles, Ints, find_enemies
from rabble.systems.topdown.nearness import spared_factions

_HALF_SCREEN = (12.0, 6.75)  # for a game with no view
_NO_SHOTS = np.empty((0, 4))


class Sighting:
    """One look round."""

    def __init__(self, world: World, player: int, place: Vec2) -> None:
        self._world, self._player, self._place = world, player, place
        self._boxes = view_boxes(world)
        if not len(self._boxes):
            self._boxes = np.array([[*np.subtract(place, _HALF_SCREEN), *np.add(place, _HALF_SCREEN)]])

    def enemies(self) -> Ints:
        """Their rows. Only those with a `Collider` can be shot."""
        world, array = self._world, self._world.array
        rows = world.query(Health, Faction, Collider).rows
        found, spared = np.empty(len(rows), np.int64), spared_factions(world, self._player)
        count = find_enemies(
            rows, array(Position.xy), array(Health.current), array(Faction.name), spared, self._boxes, found
        )
        return self._unhidden(found[:count])

    def pickups(self) -> list[int]:
        rows = self._unhidden(self._shown(self._world.query(Collectible).rows))
        ids: list[int] = self._world.row_ids.take(rows).tolist()
        return ids

    def shots(self) -> Doubles:
        """Others' bullets: the place and the direction of each."""
        world, array = self._world, self._world.array
        rows = world.query(Bullet).rows
        if not len(rows) or not len(rows := rows[array(Bullet.owner).take(rows) != self._player]):
            return _NO_SHOTS
        rows = self._unhidden(self._shown(rows))
        velocity = array(Bullet.velocity).take(rows, 0).astype(np.float64)
        speed = np.maximum(np.hypot(velocity[:, :1], velocity[:, 1:]), 1e-9)
        return np.hstack([array(Position.xy).take(rows, 0), velocity / speed])

    def _shown(self, rows: Ints) -> Ints:
        places = self._world.array(Position.xy).take(rows, 0)[:, None]
        inside = (places >= self._boxes[:, :2]) & (places <= self._boxes[:, 2:])
        shown: Ints = rows[np.any(inside[..., 0] & inside[..., 1], 1)]
        return shown

    def _unhidden(self, rows: Ints) -> Ints:
        if not len(rows):
            return rows
        eyes = np.empty((len(rows), 2), np.float32)
        eyes[:] = self._place
        return rows[line_of_fire(self._world.grid, eyes, self._world.array(Position.xy).take(rows, 0))]
