"""What the demo adds to a game's state: which scene is on, who is in it, and the score."""

import functools
from dataclasses import dataclass, field

import numpy as np

from rabble.components import InFormation, Sprite, Steering
from rabble.demos.crowd.scenes import SCENES, Floats, Scene
from rabble.engine import Batch, Column, Component, InvalidValueError, Vec2, World, column

TEAMS = 10


class Walker(Component, requires=(Steering, Sprite)):
    """Its `Sprite` is empty, which hides the plain disc: the interface draws the figures."""

    team: Column[int] = column(0, low=0, high=TEAMS - 1)
    goal: Column[Vec2] = column((0.0, 0.0))
    shape: Column[str] = column("")  # of the formation that it was last in
    arrived: Column[bool] = column(False)


@dataclass
class Show:
    name: str
    seed: int
    free: bool = False  # the player has given orders, which take the place of the scene's

    @property
    def scene(self) -> Scene:
        return _scene(self.name, self.seed)


@dataclass
class Score:
    """Since the scene opened, or the player's last order."""

    ticks: int = 0  # it stops counting when all have arrived
    done: bool = False
    overlap: float = 0.0  # the deepest, in diameters
    shares: list[float] = field(default_factory=list)  # that had arrived, second by second


def walkers(world: World) -> Batch:
    return world.query(Walker, Steering)


def goals_of(world: World, units: Batch) -> Floats:
    """Where each is bound: its place, if it is in a formation."""
    goals = np.asarray(units[Walker.goal], np.float64)
    if not world.query(InFormation):
        return goals
    places = world.gather(InFormation.place, units, np.nan)
    return np.where(np.isnan(places), goals, places)


def check_choice(name: str, seed: int) -> None:
    if not isinstance(name, str) or name not in SCENES:
        raise InvalidValueError(f"There is no scene called {name!r:.60}. There are: {', '.join(SCENES)}.")
    if not isinstance(seed, int) or seed < 0:
        raise InvalidValueError(f"A scene's seed is a whole number, 0 or more, not {seed!r:.60}.")


def check_loaded(world: World) -> None:
    show = world.resource(Show)
    check_choice(show.name, show.seed)


@functools.lru_cache(8)
def _scene(name: str, seed: int) -> Scene:
    return SCENES[name](seed)
