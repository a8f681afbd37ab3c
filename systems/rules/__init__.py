"""Rules: archetypes, brains and tuning in YAML files, which reload while the game runs."""

from rabble.systems.rules.blueprints import Blueprint
from rabble.systems.rules.book import RulesReloaded
from rabble.systems.rules.checking import check_rules, rules_schema
from rabble.systems.rules.diagrams import diagram
from rabble.systems.rules.hints import ArchetypeName
from rabble.systems.rules.overrides import overriding
from rabble.systems.rules.plugin import add_rules
from rabble.systems.rules.problems import Problem, RulesError
from rabble.systems.rules.reloading import reload_rules, rules_text
from rabble.systems.rules.spawning import (
    archetype,
    archetype_names,
    blackboard_key,
    spawn,
    spawn_batch,
    spawn_from_map,
    stat,
)
from rabble.systems.rules.vocabulary import add_vocabulary

__all__ = [
    "ArchetypeName",
    "Blueprint",
    "Problem",
    "RulesError",
    "RulesReloaded",
    "add_rules",
    "add_vocabulary",
    "archetype",
    "archetype_names",
    "blackboard_key",
    "check_rules",
    "diagram",
    "overriding",
    "reload_rules",
    "rules_schema",
    "rules_text",
    "spawn",
    "spawn_batch",
    "spawn_from_map",
    "stat",
]
