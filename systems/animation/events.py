"""What clips tell the rest of the game."""

from dataclasses import dataclass

from rabble.engine import Entity, Vec2


@dataclass(frozen=True)
class FrameEvent:
    """A clip has come to a frame that its `events` name, or to its "hit". `position` is the unit's."""

    entity: Entity
    name: str
    clip: str
    position: Vec2


@dataclass(frozen=True)
class ClipEnded:
    """A clip that does not loop has played to the end of its last frame."""

    entity: Entity
    clip: str
