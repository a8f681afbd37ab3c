"""How a game stands, and how it ends."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval

from rabble.components import GoalZone, TopDownPlayer
from rabble.engine import NotFoundError, World
from rabble.systems.combat import Died, Hit
from rabble.systems.topdown import GoalReached, PlayerFell, PlayerFired

DIFFICULTIES = ("easy", "normal", "hard")
Level = Annotated[float, Interval(ge=0, le=100)]


@dataclass
class DifficultyLevels:
    """The `Difficulty.level` at which a game starts."""

    easy: Level = 0.7
    normal: Level = 1.0
    hard: Level = 1.4


@dataclass
class Match:
    """A resource. Its counts stop once there is an `outcome`, which is "won" or "lost"."""

    difficulty: str = "normal"
    outcome: str = ""
    ended_tick: int = 0
    kills: int = 0
    deaths: int = 0
    shots: int = 0
    damage_taken: float = 0.0


def check_difficulty(name: str) -> None:
    if name not in DIFFICULTIES:
        raise NotFoundError(f"There is no difficulty {name!r:.60}. Choose from: {', '.join(DIFFICULTIES)}.")


def end_game(world: World, *, won: bool) -> None:
    """The first outcome holds."""
    match = world.resource(Match)
    if not match.outcome:
        match.outcome, match.ended_tick = "won" if won else "lost", world.tick


def seconds_played(world: World) -> float:
    match = world.resource(Match)
    return (match.ended_tick if match.outcome else world.tick) * world.dt


def keep_score(world: World, dt: float) -> None:
    match = world.resource(Match)
    if match.outcome:
        return
    players = world.query(TopDownPlayer)
    falls = world.events(PlayerFell)
    ours = [*players, *(fall.player for fall in falls)]
    for shot in world.events(PlayerFired):
        match.shots += not shot.empty
    for death in world.events(Died):
        match.kills += death.killer in ours and death.entity not in ours
    for hit in world.events(Hit):
        match.damage_taken += hit.damage * (hit.target in ours)
    match.deaths += len(falls)
    if not players or any(fall.lives_left == 0 for fall in falls):
        end_game(world, won=False)
    for goal in world.events(GoalReached):
        if (zone := world.try_get(goal.zone, GoalZone)) and not zone.checkpoint:
            end_game(world, won=True)
