"""Code written for esper runs as it is, beside systems that work on whole columns."""

from dataclasses import dataclass

import esper

from rabble.components import Position
from rabble.engine import App, World


@dataclass
class Rocket:  # a plain esper component
    name: str
    speed: float
    fuse: float


class Spark:  # a tag
    pass


class Launch(esper.Processor):
    def process(self, dt: float) -> None:
        # Sorted, because a run repeats only if its order does, and esper promises none.
        for entity, (rocket, position) in sorted(esper.get_components(Rocket, Position)):
            position.y -= rocket.speed * dt
            rocket.fuse -= dt
            if rocket.fuse <= 0:
                print(f"The {rocket.name} rocket bursts {-position.y:.1f} cells up.")
                esper.delete_entity(entity)
                for _ in range(100):
                    esper.create_entity(Spark(), Position(*position.xy))


def fall(world: World, dt: float) -> None:
    sparks = world.query(Spark, Position)
    sparks[Position.xy] += world.rng("sparks").normal((0, 4), 8, (len(sparks), 2)) * dt
    world.despawn(sparks.where(sparks[Position.y] > 0))


if __name__ == "__main__":
    with App(seed=1) as app:
        esper.add_processor(Launch())
        app.add_system(fall)
        esper.create_entity(Rocket("red", speed=12, fuse=1.0), Position(0, 0))
        app.world.spawn(Rocket("green", speed=9, fuse=2.0), Position(5, 0))

        for second in range(1, 8):
            app.step(30)
            by_esper, by_world = len(esper.get_component(Spark)), len(app.world.query(Spark))
            print(f"After {second} s, esper counts {by_esper} sparks and the world {by_world}.")
