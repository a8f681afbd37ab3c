"""Combat: attack tokens, melee, projectiles and death."""

from rabble.systems.combat.events import Died, Hit
from rabble.systems.combat.plugin import combat_plugin

__all__ = ["Died", "Hit", "combat_plugin"]
