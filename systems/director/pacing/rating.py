"""How well the players are doing, from 0 to 1."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Ammunition, Faction, Health, Position, Protagonist, Relations, Stance
from rabble.engine import Batch, World
from rabble.systems.arguments import check_world
from rabble.systems.director.distances import Floats, living_protagonists
from rabble.systems.director.pacing.state import MobMember, PacingState
from rabble.systems.director.pacing.tuning import Pacing
from rabble.systems.senses.stances import factions_of


def rate_players(world: World) -> float:
    """The built-in rating: health and ammunition, less recent deaths and every living enemy."""
    check_world(world, "rate_players")
    tuning, players = world.resource(Pacing), world.query(Protagonist, Position)
    if not players:
        return 0.0
    health = _share(
        world.gather(Health.current, players, default=1), world.gather(Health.maximum, players, default=1)
    )
    rounds = world.gather(Ammunition.maximum, players, default=0)
    ammunition = _share(world.gather(Ammunition.current, players), rounds)
    weight = tuning.ammunition_weight * (rounds > 0)
    condition = ((1 - weight) * health + weight * ammunition) * (health > 0)
    enemies = living_enemies(world)
    nearness = 1 / (1 + (nearest_players(world, enemies[Position.xy])[1] / tuning.enemy_distance) ** 2)
    bulk = np.minimum(enemies[Health.current], 1e30) / tuning.enemy_health  # an immortal's may be infinite
    burden = tuning.enemy_weight * (bulk * nearness).sum()
    burden += tuning.death_weight * world.resource(PacingState).recent_deaths
    return float(np.clip((condition.sum() - burden) / len(players), 0, 1))


def _share(current: NDArray[np.generic], maximum: NDArray[np.generic]) -> Floats:
    have, most = current.astype(np.float64), maximum.astype(np.float64)
    shares: Floats = np.divide(have, most, out=(have > 0) * 1.0, where=(have > 0) & (have < most))
    return shares


def living_enemies(world: World) -> Batch:
    """Members of mobs, and all others who are hostile to a protagonist."""
    units = world.query(Health, Position, without=Protagonist)
    used, which = np.unique(factions_of(world, units.rows), return_inverse=True)
    hostile = are_hostile(world, [world.names[code] for code in used.tolist()]).take(which)
    return units.where((hostile | world.present(MobMember).take(units.rows)) & (units[Health.current] > 0))


def are_hostile(world: World, factions: list[str]) -> NDArray[np.bool_]:
    sides = set(world.query(Protagonist, Faction)[Faction.name].tolist())
    relations = world.resource(Relations)
    return np.array(
        [any(relations.get(each, side) is Stance.HOSTILE for side in sides) for each in factions], bool
    )


def nearest_players(world: World, points: NDArray[np.floating]) -> tuple[NDArray[np.int64], Floats]:
    """For each point, the nearest living protagonist and its distance."""
    players = living_protagonists(world)
    if not players:
        return np.zeros(len(points), np.int64), np.full(len(points), np.inf)
    distances = np.linalg.norm(np.asarray(points, np.float64)[:, None] - players[Position.xy], axis=2)
    return players.ids[distances.argmin(1)], distances.min(1)


def remember_deaths(world: World, seconds: float) -> None:
    state = world.resource(PacingState)
    deaths = int(world.query(Protagonist)[Protagonist.deaths].sum())
    state.recent_deaths *= 0.5 ** (seconds / world.resource(Pacing).death_half_life)
    state.recent_deaths += max(deaths - state.counted_deaths, 0)
    state.counted_deaths = deaths
