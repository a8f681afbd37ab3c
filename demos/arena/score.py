"""What a finishing move pays, and what the last screen counts."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval

from rabble.components import Ammunition, Health, TopDownPlayer
from rabble.demos.arena.course import follow_course
from rabble.demos.topdown import Match
from rabble.engine import App, Entity, Vec2, World
from rabble.systems.encounters import WaveEnded
from rabble.systems.infighting import FeudBegan
from rabble.systems.reactions import FinishedOff
from rabble.systems.rules import add_vocabulary


@dataclass
class FinishingPay:
    health: Annotated[float, Interval(ge=0, le=1e6)] = 15
    rounds: Annotated[int, Interval(ge=0, le=10**6)] = 20


@dataclass
class Tally:
    waves: int = 0
    finishing_moves: int = 0
    feuds: int = 0


@dataclass(frozen=True)
class Paid:
    player: Entity
    position: Vec2
    health: float
    rounds: int


def score_plugin(app: App) -> None:
    add_vocabulary(app, tuning=[FinishingPay], expects={"player": [TopDownPlayer, Ammunition]})
    app.add_resource(Tally())
    app.add_system(pay_for_finishes, after="player")
    app.add_system(count, after=pay_for_finishes, before=follow_course)


def pay_for_finishes(world: World, dt: float) -> None:
    for finish in world.events(FinishedOff):
        if world.exists(player := finish.finisher) and world.has(player, TopDownPlayer):
            pay, health, ammunition = (
                world.resource(FinishingPay),
                world.get(player, Health),
                world.get(player, Ammunition),
            )
            healed = min(pay.health, max(health.maximum - health.current, 0))
            rounds = min(pay.rounds, max(ammunition.maximum - ammunition.current, 0))
            health.current += healed
            ammunition.current += rounds
            world.emit(Paid(player, finish.position, healed, rounds))


def count(world: World, dt: float) -> None:
    if not world.resource(Match).outcome:
        tally = world.resource(Tally)
        tally.waves += len(world.events(WaveEnded))
        tally.finishing_moves += len(world.events(Paid))
        tally.feuds += sum(feud.reason == "strays" for feud in world.events(FeudBegan))


def figures(world: World) -> dict[str, int]:
    return vars(world.resource(Tally)).copy()
