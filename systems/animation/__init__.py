"""Animation: each layer of a unit plays the clip that suits what the unit is doing."""

from rabble.systems.animation.conditions import is_aiming, is_hurt, is_moving, is_striking
from rabble.systems.animation.plugin import add_rigs, animation_plugin
from rabble.systems.animation.rigs import Clip, Rig

__all__ = ["Clip", "Rig", "add_rigs", "animation_plugin", "is_aiming", "is_hurt", "is_moving", "is_striking"]
