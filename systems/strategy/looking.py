"""The only module that reads the world for a commander."""

from rabble.engine import World
from rabble.systems.strategy.picture import Picture
from rabble.systems.strategy.state import Commander


def look(world: World, commander: Commander) -> Picture | None:
    """None while the side has nothing."""
    return None
