"""Collisions: shapes on layers, triggers, queries, sliding, bullets and attachment."""

from rabble.systems.collisions.attachments import attach, children, teleport
from rabble.systems.collisions.drawing import draw_colliders
from rabble.systems.collisions.events import Entered, Left, Struck
from rabble.systems.collisions.plugin import add_layers, collisions_plugin
from rabble.systems.collisions.queries import Impact, Impacts, cast_ray, overlap, overlap_many, touches_wall
from rabble.systems.collisions.triggers import in_trigger, visitors

__all__ = [
    "Entered",
    "Impact",
    "Impacts",
    "Left",
    "Struck",
    "add_layers",
    "attach",
    "cast_ray",
    "children",
    "collisions_plugin",
    "draw_colliders",
    "in_trigger",
    "overlap",
    "overlap_many",
    "teleport",
    "touches_wall",
    "visitors",
]
