"""The bot that leads an army. It gives the orders that a player could."""

from dataclasses import dataclass

import numpy as np

from rabble.components import OrderQueue, Position
from rabble.demos.rts.armies import TEAMS, Unit, army
from rabble.demos.rts.orders import ATTACK_MOVE
from rabble.demos.rts.tuning import Tactics
from rabble.engine import App, Phase, World
from rabble.systems.commanding import AttackMove


@dataclass
class Bots:
    """The teams that bots lead, each with the tick on which it begins to attack."""

    attack_from: dict[str, int]
    wings: int


def commander_plugin(app: App) -> None:
    app.add_system(command_armies, phase=Phase.STRATEGY, label="commander")


def command_armies(world: World, dt: float) -> None:
    bots, period = world.resource(Bots), max(2, world.ticks(world.resource(Tactics).review_every))
    for number, team in enumerate(TEAMS):
        # One wing at a time, and the teams on different ticks: each new goal costs a flow field.
        turn, lateness = divmod(world.tick - number * (period // 2), period)
        if lateness == 0 and world.tick >= bots.attack_from.get(team, np.inf):
            _review_wing(world, team, TEAMS[1 - number], _middle_first(turn % bots.wings, bots.wings))


def _middle_first(turn: int, wings: int) -> int:
    return wings // 2 + (turn + 1) // 2 * (-1 if turn % 2 else 1)


def _review_wing(world: World, team: str, enemy_team: str, number: int) -> None:
    own = army(world, team)
    wing, enemies = own.where(own[Unit.wing] == number), army(world, enemy_team)[Position.xy]
    if not wing or not len(enemies):
        return

    def nearest_enemy(point: np.ndarray) -> tuple[np.ndarray, float]:
        distances = (enemies[:, 0] - point[0]) ** 2 + (enemies[:, 1] - point[1]) ** 2
        place = distances.argmin()
        return enemies[place], float(distances[place]) ** 0.5

    busy = wing[OrderQueue.tag] == ATTACK_MOVE
    if busy.any():
        goal = wing[OrderQueue.point][busy.argmax()]
        if nearest_enemy(goal)[1] < world.resource(Tactics).drift and busy.all():
            return
    x, y = nearest_enemy(wing[Position.xy][len(wing) // 2])[0].tolist()
    world.send(AttackMove(wing.ids, (x, y)))
