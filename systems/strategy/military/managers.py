"""The army's managers, by name."""

from rabble.systems.strategy.military.attack import attack
from rabble.systems.strategy.military.defence import defend
from rabble.systems.strategy.military.fleet import sail
from rabble.systems.strategy.military.scouting import scout
from rabble.systems.strategy.turns import Manager

MANAGERS = {
    "scouting": Manager(scout, every=1.5),
    "defence": Manager(defend, every=1.0),
    "attack": Manager(attack, every=1.0),
    "fleet": Manager(sail, every=1.0),
}
