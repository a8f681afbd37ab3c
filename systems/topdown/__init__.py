"""A player seen from above, with doors, pickups and goals, and a bot that plays it."""

from rabble.systems.topdown.actions import ACTIONS, AIM, AIM_STICK, FIRE, MELEE, MOVE, USE
from rabble.systems.topdown.doors import doors_named, lock_doors, unlock_doors
from rabble.systems.topdown.events import (
    Collected,
    DoorMoved,
    GoalReached,
    PlayerFell,
    PlayerFired,
    PlayerSwung,
    WayBarred,
)
from rabble.systems.topdown.goals import guide_bot
from rabble.systems.topdown.items import has_item
from rabble.systems.topdown.placing import place_from_map
from rabble.systems.topdown.plugin import topdown_plugin

__all__ = [
    "ACTIONS",
    "AIM",
    "AIM_STICK",
    "FIRE",
    "MELEE",
    "MOVE",
    "USE",
    "Collected",
    "DoorMoved",
    "GoalReached",
    "PlayerFell",
    "PlayerFired",
    "PlayerSwung",
    "WayBarred",
    "doors_named",
    "guide_bot",
    "has_item",
    "lock_doors",
    "place_from_map",
    "topdown_plugin",
    "unlock_doors",
]
