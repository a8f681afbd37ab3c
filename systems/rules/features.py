"""The built-in tuning and components that bring their plugins, as the words of brains do."""

import dataclasses
import pkgutil
from collections.abc import Iterable
from typing import Any

from rabble.components import Car, Driver, Ferry, HitReactions, LeavesBody, NeuralDriver, TopDownPlayer
from rabble.engine import Plugin, RabbleError, World

# By name, since these packages import the rules, and a game should load only those that it uses.
TUNING = {
    "AttackTokens": ("tokens", "tokens_plugin"),
    "Commanders": ("strategy", "strategy_plugin"),
    "CoverTuning": ("cover", "cover_plugin"),
    "Economy": ("economy", "economy_plugin"),
    "Encounters": ("encounters", "encounters_plugin"),
    "FogOfWar": ("fog", "fog_plugin"),
    "Infighting": ("infighting", "infighting_plugin"),
    "InfluenceMaps": ("influence", "influence_plugin"),
    "Pacing": ("director", "PacingDirector"),
    "ResourceDirector": ("director", "resource_director_plugin"),
}
_COMPONENTS: dict[type, tuple[str, str]] = {
    Car: ("racing", "racing_plugin"),
    Driver: ("racing", "racing_plugin"),
    Ferry: ("transport", "transport_plugin"),
    HitReactions: ("reactions", "reactions_plugin"),
    LeavesBody: ("reactions", "bodies_plugin"),
    NeuralDriver: ("racing", "racing_plugin"),
    TopDownPlayer: ("topdown", "topdown_plugin"),
}
BRAINS = {
    "obedient fighter": ("commanding", "FIGHTER", "commanding_plugin"),
    "obedient tower": ("commanding", "TOWER", "commanding_plugin"),
}
# Of the tuning that names parts of a level, which only a running game has.
_EDIT_CHECKS = {
    "Commanders": ("strategy.checks", "check_edit"),
    "Encounters": ("encounters.running", "check_edit"),
    "Pacing": ("director.pacing.route", "check_edit"),
}
# Of the tuning that must agree with all of the rules, and with what the game's code has named.
_GAME_CHECKS = {"Economy": ("economy.checks", "faults"), "Commanders": ("strategy.checks", "faults")}


def _find(package: str, name: str) -> Any:
    return pkgutil.resolve_name(f"rabble.systems.{package}:{name}")


def built_in_tuning(world: World, names: Iterable[str]) -> dict[str, tuple[type, Any]]:
    """As their plugins would give them to `add_vocabulary`."""
    kinds = {name: _find(TUNING[name][0], name) for name in names if name in TUNING}
    return {
        name: (kind, dataclasses.replace(world._resources.get(kind) or kind()))
        for name, kind in kinds.items()
    }


def plugin_of_tuning(name: str, kind: type) -> Plugin | None:
    """None for a game's own, even one that has the name of a built-in."""
    is_built_in = name in TUNING and kind.__module__.startswith("rabble.systems.")
    return _find(*TUNING[name]) if is_built_in else None


def trouble_with_edit(world: World, before: object, after: object) -> str:
    """What in this tuning would stop the running game, or nothing."""
    name = type(after).__name__
    if name in _EDIT_CHECKS and plugin_of_tuning(name, type(after)):
        try:
            _find(*_EDIT_CHECKS[name])(world, before, after)
        except RabbleError as error:
            return str(error)
    return ""


def faults_of_tuning(tuning: object, rules: Any, world: World) -> Iterable[tuple[tuple[str | int, ...], str]]:
    """Each has the keys that lead to it from the top of a file."""
    name = type(tuning).__name__
    if name not in _GAME_CHECKS or not plugin_of_tuning(name, type(tuning)):
        return ()
    return list(_find(*_GAME_CHECKS[name])(tuning, rules, world))


def built_in_brain(name: str) -> tuple[Any, Plugin]:
    package, brain, plugin = BRAINS[name]
    return _find(package, brain), _find(package, plugin)


def plugin_of_component(kind: type) -> Plugin | None:
    return _find(*_COMPONENTS[kind]) if kind in _COMPONENTS else None
