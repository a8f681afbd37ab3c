"""Rules: archetypes, brains and tuning in YAML files, which reload while the game runs."""

from rabble.systems.rules.blueprints import Blueprint
from rabble.systems.rules.plugin import add_rules
from rabble.systems.rules.problems import Problem, RulesError
from rabble.systems.rules.spawning import archetype, archetype_names, spawn, spawn_batch, stat
from rabble.systems.rules.vocabulary import add_vocabulary

__all__ = [
    "Blueprint",
    "Problem",
    "RulesError",
    "add_rules",
    "add_vocabulary",
    "archetype",
    "archetype_names",
    "spawn",
    "spawn_batch",
    "stat",
]
