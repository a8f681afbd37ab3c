"""A system of your own in ten lines: a component, a function and a plugin."""

from rabble.components import Health
from rabble.engine import App, Column, Component, World, column


class Poison(Component):
    damage: Column[float] = column(2.0, low=0)  # a second


def poison(world: World, dt: float) -> None:
    units = world.query(Poison, Health)
    units[Health.current] -= units[Poison.damage] * dt


def poison_plugin(app: App) -> None:
    app.add_system(poison)


if __name__ == "__main__":
    app = App(seed=1, tick_rate=30)
    app.add_plugins(poison_plugin)

    world = app.world
    crowd = world.spawn_batch(10_000, Health(100))
    bitten = crowd.where(world.rng("snakes").random(len(crowd)) < 0.3)
    world.add(bitten, Poison())
    bitten[Poison.damage] = world.rng("venom").uniform(1, 9, len(bitten))

    for second in range(5, 25, 5):
        app.step(world.ticks(5))
        fallen = (crowd[Health.current] <= 0).sum()
        print(f"After {second:2} s, {fallen:4} of the {len(bitten)} who were bitten have fallen.")
    print(f"Every run ends on the checksum {app.checksum()}.")
