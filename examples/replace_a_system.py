"""Replacing a built-in system: sight that passes through walls, for the library's guards to use as it is."""

import numpy as np

from rabble.components import BTree, Faction, Health, Position, Sight
from rabble.engine import NO_ENTITY, App, Grid, Phase, World
from rabble.systems import default_plugins
from rabble.systems import standard as do
from rabble.systems.decision import BehaviourTree, add_brains
from rabble.systems.perception import SpatialIndex, perception_plugin


def smell(world: World, dt: float) -> None:
    """Features meet only through components, so this need only write what the built-in would."""
    hounds, prey = world.query(Sight), world.query(Health, Position, without=Sight)
    found = SpatialIndex.of(prey).nearest(hounds[Position.xy], max_distance=hounds[Sight.range]).first()
    hounds[Sight.target], hounds[Sight.visible] = found, found != NO_ENTITY
    hounds[Sight.last_seen] = world.gather(Position.xy, found, default=hounds[Sight.last_seen])
    hounds.where(found != NO_ENTITY)[Sight.last_seen_tick] = world.tick


def smell_plugin(app: App) -> None:
    # With the built-in's label, whatever was ordered against "sight" is now ordered against this.
    app.add_system(smell, phase=Phase.PERCEPTION, label="sight", after="thinking")


def build(by_smell: bool = True) -> App:
    costs = np.ones((9, 12))
    costs[1:, 6] = np.inf
    app = App(Grid(costs))
    if by_smell:
        app.replace_plugin(perception_plugin, smell_plugin)
    app.add_plugins(*default_plugins())
    add_brains(app, BehaviourTree("hound", do.attack()))
    app.world.spawn(BTree("hound"), Position(3.5, 6.5), Faction("hounds"), Sight(range=12))
    app.world.spawn(Position(9.5, 6.5), Faction("foxes"), Health(20))
    return app


if __name__ == "__main__":
    for by_smell in (False, True):
        with build(by_smell) as game:
            game.step(450)
            print("By smell:" if by_smell else "By sight:", "hidden" if game.world.exists(2) else "caught")
