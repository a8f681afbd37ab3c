"""The built-in components. They are data only: `rabble.systems` gives them behaviour."""

from rabble.components.agility import Agility
from rabble.components.animation import AnimationLayer, Animator, Legs, Torso
from rabble.components.brain import BrainFSM, BTree, Status, Think
from rabble.components.combat import Health, Projectile, TokenHolder, TokenPool, Weapon
from rabble.components.destination import Destination, Travel
from rabble.components.faction import Faction, Relations, Stance
from rabble.components.formation import Formation, InFormation, LeftFormation
from rabble.components.sight import Sight
from rabble.components.space import Facing, Position
from rabble.components.sprite import Sprite
from rabble.components.steering import Steering, SteerMode
from rabble.components.ways import Carver, Crossing

__all__ = [
    "Agility",
    "AnimationLayer",
    "Animator",
    "BTree",
    "BrainFSM",
    "Carver",
    "Crossing",
    "Destination",
    "Facing",
    "Faction",
    "Formation",
    "Health",
    "InFormation",
    "LeftFormation",
    "Legs",
    "Position",
    "Projectile",
    "Relations",
    "Sight",
    "Sprite",
    "Stance",
    "Status",
    "SteerMode",
    "Steering",
    "Think",
    "TokenHolder",
    "TokenPool",
    "Torso",
    "Travel",
    "Weapon",
]
