"""Where the player should go next. Neither the pointer nor the bot is told where the keycard is hidden."""

import math

from rabble.components import Collectible, GoalZone, Position
from rabble.demos.keycard.exit import KEYCARD, the_reader
from rabble.demos.keycard.lockers import Locker, count_searched, shut_lockers
from rabble.engine import App, Vec2, World, every
from rabble.systems.director import walking_distances
from rabble.systems.topdown import guide_bot, has_item


def errand_plugin(app: App) -> None:
    app.add_system(_lead, when=every(0.5))


def _lead(world: World, dt: float) -> None:
    if (lockers := shut_lockers(world)) and not lockers[Locker.next].any():
        lockers[Locker.next] = lockers.ids == lockers.ids[walking_distances(world, lockers).argmin()]
    if place := next_place(world):
        guide_bot(world, [place])


def next_place(world: World) -> Vec2 | None:
    if has_item(world, KEYCARD):
        reader, place = the_reader(world)
        if reader.progress < 1:
            return place
        places = world.query(GoalZone)
    else:
        lying, lockers = world.query(Collectible), shut_lockers(world)
        places = lying.where(lying[Collectible.item] == KEYCARD) or lockers.where(lockers[Locker.next])
    return world.get(places.ids.item(0), Position).xy if places else None


def objective(world: World) -> str:
    if not has_item(world, KEYCARD):
        return f"Find the keycard: {count_searched(world)} of {len(world.query(Locker))} lockers searched"
    reader, _ = the_reader(world)
    if 0 < reader.progress < 1:
        return f"Hold out: the door opens in {math.ceil((1 - reader.progress) * reader.seconds)} s"
    return "Get out" if reader.progress else "Take the keycard to the exit"
