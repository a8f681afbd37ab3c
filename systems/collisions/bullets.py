"""Shots that fly straight, and strike the first thing in their way."""

import numpy as np

from rabble.components import Bullet, Facing, Position, Projectile, Unguided
from rabble.components.space import FAR
from rabble.engine import Batch, World
from rabble.systems.collisions import _sweeps
from rabble.systems.collisions._tree import FROM_X, RADIUS, Ints
from rabble.systems.collisions.attachments import sufferers
from rabble.systems.collisions.events import Struck
from rabble.systems.collisions.space import Space, caches, families, make_probes
from rabble.systems.combat.damage import land_hits


class Volley:
    """One tick of every bullet's flight."""

    def __init__(self, world: World, bullets: Batch, dt: float) -> None:
        """Sends each the whole way, so that one with a collider is itself a moving target."""
        rows, array = bullets.rows, world.array
        masks = caches(world).layers.of_masks(world, bullets, Bullet.mask)
        self._bullets, self._velocity = bullets, array(Bullet.velocity).take(rows, 0)
        starts, lifetime = array(Position.xy).take(rows, 0), array(Bullet.lifetime).take(rows)
        ends = starts + self._velocity * np.minimum(lifetime, dt)[:, None]
        array(Position.xy)[rows] = ends = ends.clip(-FAR, FAR).astype(np.float32)
        self._probes, self._tags = make_probes(starts, ends, masks, families(world, bullets.ids))
        self._probes[:, RADIUS] = array(Bullet.radius).take(rows)
        array(Bullet.lifetime)[rows] = np.maximum(lifetime - dt, 0)
        self._spent = lifetime <= dt * (1 + 1e-6)
        dx, dy = self._velocity.T
        flying = (dx != 0) | (dy != 0)
        array(Facing.angle)[rows[flying]] = np.arctan2(dy[flying], dx[flying])

    def strike(self, world: World, space: Space) -> bool:
        """Returns whether any was stopped short."""
        probes, array = self._probes, world.array
        contacts, met = space.cast(world, probes, self._tags)
        hits = (met != _sweeps.NOTHING).nonzero()[0]
        if not len(hits):
            return False
        self._spent[hits] = True
        rows, starts, targets = self._bullets.rows[hits], probes[hits, FROM_X:], space.entities(met[hits])
        array(Position.xy)[rows] = places = starts + (probes[hits, :2] - starts) * contacts[hits, :1]
        owners, damage = array(Bullet.owner).take(rows), array(Bullet.damage).take(rows)
        world.emit_many(
            Struck,
            bullet=self._bullets.ids[hits],
            owner=owners,
            target=targets,
            position=places,
            normal=contacts[hits, 1:],
            velocity=self._velocity[hits],
        )
        target_rows = sufferers(world, world.rows(targets))
        hurt = (target_rows >= 0) & (damage > 0)
        if hurt.any():
            land_hits(world, target_rows[hurt], owners[hurt], damage[hurt])
        return True

    def spent(self) -> Batch:
        return self._bullets.where(self._spent)


def unguide(world: World) -> None:
    """Turn the projectiles that `Unguided` weapons have just launched into bullets."""
    if not world.query(Unguided) or not (shots := world.query(Projectile, Facing)):
        return
    shooters: Ints = world.rows(shots[Projectile.attacker])
    if not (shots := shots.where((shooters >= 0) & world.present(Unguided).take(shooters))):
        return
    owners, speed, damage = shots[Projectile.attacker], shots[Projectile.speed], shots[Projectile.damage]
    wide = world.rng("collisions.spread").uniform(-0.5, 0.5, len(shots))
    shots[Facing.angle] = angle = shots[Facing.angle] + wide * world.gather(Unguided.spread, owners)
    world.add(shots, Bullet())
    shots[Bullet.velocity] = np.column_stack([np.cos(angle) * speed, np.sin(angle) * speed])
    shots[Bullet.owner], shots[Bullet.damage] = owners, damage
    shots[Bullet.lifetime] = world.gather(Unguided.range, owners) / speed
    shots[Bullet.radius] = world.gather(Unguided.radius, owners)
    shots[Bullet.mask] = world.gather(Unguided.mask, owners)
    world.remove(shots, Projectile)
