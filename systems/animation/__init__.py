"""Animation: each layer of a unit plays the clip that suits what the unit is doing."""

from rabble.systems.animation.arms import arms_plugin, two_bone_ik
from rabble.systems.animation.clips import Clip
from rabble.systems.animation.conditions import is_aiming, is_hurt, is_moving, is_striking
from rabble.systems.animation.cues import play, stop_playing
from rabble.systems.animation.events import ClipEnded, FrameEvent
from rabble.systems.animation.plugin import add_rigs, animation_plugin
from rabble.systems.animation.rigs import ClipGraph, Link, Rig
from rabble.systems.animation.vocabulary import (
    is_playing,
    moves_faster_than,
    play_clip,
    start_clip,
    stop_clip,
)

__all__ = [
    "Clip",
    "ClipEnded",
    "ClipGraph",
    "FrameEvent",
    "Link",
    "Rig",
    "add_rigs",
    "animation_plugin",
    "arms_plugin",
    "is_aiming",
    "is_hurt",
    "is_moving",
    "is_playing",
    "is_striking",
    "moves_faster_than",
    "play",
    "play_clip",
    "start_clip",
    "stop_clip",
    "stop_playing",
    "two_bone_ik",
]
