"""Who has won."""

from dataclasses import dataclass

from rabble.demos.rts.armies import TEAMS, army
from rabble.engine import World

NOBODY = "nobody"


@dataclass
class Battle:
    """`winner` is empty while both armies stand; then it is a team, or "nobody", since the tick `ended`."""

    raised: dict[str, int]
    winner: str = ""
    ended: int = 0


def declare_winner(world: World, dt: float) -> None:
    battle = world.resource(Battle)
    if world.tick % 10 == 0 and not battle.winner:
        standing = [team for team in TEAMS if army(world, team)]
        if len(standing) < len(TEAMS):
            battle.winner = standing[0] if standing else NOBODY
            battle.ended = world.tick
