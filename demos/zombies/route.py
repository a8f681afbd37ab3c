"""The way through the town, as the HUD tells it."""

from rabble.components import GoalZone, Position, Protagonist
from rabble.engine import Column, Component, Grid, Vec2, World, column
from rabble.systems.director import walking_distances

_PASSED = 2.0  # cells before a landmark, at which the next takes over


class Landmark(Component, requires=(Position,)):
    """A place on the route, with what to tell a player for whom it is the next."""

    advice: Column[str] = column("")


def safe_room(world: World) -> Vec2:
    return world.get(world.query(GoalZone).ids.item(0), Position).xy


def next_step(world: World, town: Grid) -> tuple[str, Vec2]:
    """`town` has all its doors open."""
    goal, landmarks = safe_room(world), world.query(Landmark)
    left = walking_distances(world, world.query(Protagonist), origins=goal, grid=town).min(initial=1e9)
    onward = walking_distances(world, landmarks, origins=goal, grid=town)
    if not (ahead := onward < left - _PASSED).any():
        return "Reach the safe room", goal
    landmark = landmarks.ids.item((onward * ahead).argmax())
    return world.get(landmark, Landmark).advice, world.get(landmark, Position).xy
