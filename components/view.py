"""What the game counts as on screen."""

from rabble.components.space import FAR
from rabble.engine import NO_ENTITY, Column, Component, Entity, Vec2, column


class View(Component):
    """A box of `size` cells that follows `target`, or else its own entity. The camera shows it."""

    size: Column[Vec2] = column((24.0, 13.5), low=0.01, high=FAR)
    target: Column[Entity] = column(NO_ENTITY)
    lag: Column[float] = column(0.15, low=0, high=FAR)
    dead_zone: Column[Vec2] = column((0.0, 0.0), low=0, high=FAR)
    look_ahead: Column[float] = column(0.0, low=0, high=FAR)
    within_map: Column[bool] = column(True)
    top_left: Column[Vec2] = column((-FAR, -FAR), low=-FAR, high=FAR)
    bottom_right: Column[Vec2] = column((FAR, FAR), low=-FAR, high=FAR)
    margin: Column[float] = column(0.5, low=0, high=FAR)
    shown: Column[bool] = column(True)
    tied: Column[bool] = column(True)
    # The rest belongs to the system. `followed` is NO_ENTITY until the view has had a target.
    followed: Column[Entity] = column(NO_ENTITY)
    anchor: Column[Vec2] = column((0.0, 0.0))  # the middle of the dead zone
    lead: Column[Vec2] = column((0.0, 0.0))
    focus: Column[Vec2] = column((0.0, 0.0))  # the middle of the box, before the bounds hold it back
    focus_before: Column[Vec2] = column((0.0, 0.0))
