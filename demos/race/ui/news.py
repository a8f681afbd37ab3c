"""Turns the race's events into banners and lines of news."""

from rabble.components import Racer
from rabble.demos.race.meeting import kind_of
from rabble.demos.race.state import Player
from rabble.demos.race.ui.state import GOLD, GOOD, KINDS, TEXT, Interface, Notice, clock, name_of, ordinal
from rabble.engine import World
from rabble.engine.audio import Audio
from rabble.systems.racing import CarFinished, FalseStart, LapCompleted, MistakeMade, Race


def note_news(world: World) -> None:
    interface, laps = world.resource(Interface), world.resource(Race).laps

    def tell(car: int, text: str) -> None:
        interface.news.append(Notice(world.tick, f"{name_of(world, car)} {text}", KINDS[kind_of(world, car)]))

    for start in world.events(FalseStart):
        tell(start.car, "jumped the start" + ", as planned" * (kind_of(world, start.car) == "plan"))
    for mistake in world.events(MistakeMade):
        tell(mistake.car, "ran wide, as planned")
    for lap in world.events(LapCompleted):
        if world.has(lap.car, Player) and lap.lap < laps:
            is_best = lap.lap > 1 and lap.time <= world.get(lap.car, Racer).best_lap
            text = f"{'FINAL LAP' if lap.lap == laps - 1 else f'LAP {lap.lap + 1}'}    {clock(lap.time)}"
            interface.banner = Notice(world.tick, text, GOOD if is_best else TEXT)
            world.resource(Audio).play("pickup", volume=0.5)
    for finish in world.events(CarFinished):
        if world.has(finish.car, Player):
            interface.banner = Notice(world.tick, verdict(finish.place).upper(), GOLD)
            world.resource(Audio).play("win" if finish.place <= 3 else "pickup")
        elif finish.place == 1:
            tell(finish.car, "has won")


def verdict(place: int) -> str:
    return "You win!" if place == 1 else f"You finish {ordinal(place)}"
