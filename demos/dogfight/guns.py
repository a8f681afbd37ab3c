"""Guns that fire straight ahead, and their shots."""

import numpy as np

from rabble.components import Facing, Faction, Health, Position
from rabble.demos.dogfight.state import Gun, Hull, Mission, Player, Shot, ahead
from rabble.engine import App, Phase, World
from rabble.systems.combat import Hit


def guns_plugin(app: App) -> None:
    # Before the ships move, so that a shot leaves the way that its pilot saw the ship point.
    app.add_system(fire, phase=Phase.NAVIGATION, after="controllers", label="guns")
    app.add_system(fly_shots, phase=Phase.COMBAT, label="shots")


def fire(world: World, dt: float) -> None:
    guns = world.query(Gun)
    firing = guns.where(guns[Gun.trigger] & (guns[Gun.ready_at] <= world.tick))
    guns[Gun.trigger] = False
    if not firing:
        return
    firing[Gun.ready_at] = world.tick + np.rint(firing[Gun.cooldown] / dt).astype(int)
    shots = world.spawn_batch(len(firing), Shot())
    shots[Position.xy], shots[Facing.angle] = firing[Position.xy], firing[Facing.angle]
    shots[Faction.name], shots[Shot.shooter] = firing[Faction.name], firing.ids
    shots[Shot.damage], shots[Shot.range] = firing[Gun.damage], firing[Gun.range]
    shots[Shot.speed] = firing[Gun.shot_speed]
    world.resource(Mission).shots += len(firing.having(Player))


def fly_shots(world: World, dt: float) -> None:
    if not (shots := world.query(Shot)):
        return
    ships, starts, ways = world.query(Hull), shots[Position.xy], ahead(shots[Facing.angle])
    steps = np.minimum(shots[Shot.speed] * dt, shots[Shot.range])
    shots[Position.xy] = starts + ways * steps[:, None]
    shots[Shot.range] -= steps
    # Each shot against each ship, along the whole of its step.
    offsets = ships[Position.xy][None] - starts[:, None]
    nearest = np.clip((offsets * ways[:, None]).sum(axis=2), 0, steps[:, None])
    misses = np.linalg.norm(offsets - nearest[..., None] * ways[:, None], axis=2)
    hostile = np.asarray(shots[Faction.name])[:, None] != np.asarray(ships[Faction.name])
    touches = (misses <= ships[Hull.radius]) & hostile
    landed = touches.any(axis=1)
    if hits := shots.where(landed):
        struck = ships.ids[np.where(touches, nearest, np.inf)[landed].argmin(axis=1)]
        shooters, damage = hits[Shot.shooter], hits[Shot.damage]
        world.accumulate(Health.current, struck, -damage)
        victims, first = world.batch(struck), np.unique(struck, return_index=True)[1]
        victims[Health.last_hit_tick], victims[Health.last_attacker] = world.tick, shooters[first]
        world.emit_many(Hit, target=struck, attacker=shooters, damage=damage, position=hits[Position.xy])
        world.resource(Mission).hits += int(np.isin(shooters, world.query(Player).ids).sum())
    world.despawn(shots.where(landed | (shots[Shot.range] <= 0)))
