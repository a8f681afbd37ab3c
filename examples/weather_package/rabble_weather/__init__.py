"""A plugin as a package: settings, a dependency, a run condition and hooks.

pip install examples/weather_package
rabble demo rts --plugin "weather hail=5 spell=3"
"""

from typing import Annotated

from annotated_types import Gt, Interval

from rabble.components import Health, Position, Steering
from rabble.engine import App, Batch, Column, Component, Configurable, World, column, every
from rabble.systems.combat import combat_plugin


class Soaked(Component, requires=(Steering,)):
    dry_speed: Column[float] = column(0.0, low=0)


class Weather(Configurable, requires=[combat_plugin]):
    """A band of storm sweeps the map from west to east. It slows and bruises whoever is under it."""

    hail: Annotated[float, Interval(ge=0, le=1000)] = 2.0  # damage a second
    pace: Annotated[float, Interval(gt=0, le=1)] = 0.5  # the share of their speed that the soaked keep
    spell: Annotated[float, Gt(0)] = 10.0  # seconds that the storm takes to pass over one place
    width: Annotated[float, Gt(0)] = 20.0

    def build(self, app: App) -> None:
        app.add_system(self.move_storm, when=every(0.5))
        app.add_system(self.pelt, after=self.move_storm, when=is_anyone_soaked)
        app.on_add(Soaked, self.slow_down)
        app.on_remove(Soaked, dry_off)

    def move_storm(self, world: World, dt: float) -> None:
        units, travelled = world.query(Position, Steering), world.tick * dt / self.spell
        is_under = (units[Position.x] / self.width - travelled) % 3 < 1
        world.remove(units.where(~is_under), Soaked)
        world.add(units.where(is_under & ~world.present(Soaked)[units.rows]), Soaked())

    def pelt(self, world: World, dt: float) -> None:
        world.query(Soaked, Health)[Health.current] -= self.hail * dt

    def slow_down(self, world: World, units: Batch) -> None:
        units[Soaked.dry_speed] = units[Steering.max_speed]
        units[Steering.max_speed] *= self.pace


def dry_off(world: World, units: Batch) -> None:
    units[Steering.max_speed] = units[Soaked.dry_speed]


def is_anyone_soaked(world: World) -> bool:
    return bool(world.query(Soaked))
