"""Gives commanders their turns."""

from dataclasses import dataclass, field

from rabble.engine import App, InvalidValueError, NotFoundError, Phase, World
from rabble.engine.errors import suggest
from rabble.systems.rules import add_vocabulary
from rabble.systems.strategy.looking import look
from rabble.systems.strategy.military.managers import MANAGERS as ARMY_MANAGERS
from rabble.systems.strategy.state import Commander, Staff
from rabble.systems.strategy.tuning import Commanders
from rabble.systems.strategy.turns import Manager, Turn


@dataclass
class Methods:
    """A transient resource: the game's code."""

    managers: dict[str, Manager] = field(default_factory=lambda: {**ARMY_MANAGERS})


def strategy_plugin(app: App) -> None:
    """Commanders that play a side each, seeing through its fog and sending a player's commands."""
    if Commanders not in app.world._resources:
        app.add_resource(Commanders())
    add_vocabulary(app, tuning=[Commanders])
    app.add_resource(Staff())
    app.add_resource(Methods(), transient=True)
    app.add_system(take_turns, phase=Phase.STRATEGY, label="commanders")


def add_commander(game: App | World, faction: str, level: str = "normal") -> Commander:
    """Have a commander play this faction. An app gains the plugin; a world must have it."""
    if isinstance(game, App):
        game.require(strategy_plugin)
    world = game.world if isinstance(game, App) else game
    if not isinstance(faction, str) or not faction:
        raise InvalidValueError(f"add_commander: expected a faction's name, got {faction!r:.60}")
    commanders = world.resource(Staff).commanders
    if faction in commanders:
        raise InvalidValueError(f"add_commander: the faction {faction!r} has one already")
    world.resource(Commanders).skill(level)
    commanders[faction] = Commander(faction, level)
    return commanders[faction]


def commander(world: World, faction: str) -> Commander:
    commanders = world.resource(Staff).commanders
    if faction not in commanders:
        raise NotFoundError(f"The faction {faction!r:.60} has no commander. {suggest(faction, commanders)}")
    return commanders[faction]


def take_turns(world: World, dt: float) -> None:
    """Of each commander's managers, only the one that has waited longest acts in a tick."""
    managers, tick = world.resource(Methods).managers, world.tick
    for chief in world.resource(Staff).commanders.values():
        due = chief.due
        if due.keys() != managers.keys():
            due = chief.due = {name: due.get(name, tick) for name in managers}
        if due and due[name := min(due, key=due.__getitem__)] <= tick:
            tuning = world.resource(Commanders)
            skill = tuning.skill(chief.level)
            due[name] = tick + max(world.ticks(managers[name].every * skill.slowness), 1)
            if picture := look(world, chief):
                rng = world.rng(f"commander {chief.faction}")
                managers[name].act(Turn(name, chief, picture, skill, tuning, world.send, rng))
