"""A thousand units that all want a point or a route in the same tick, on a 256 x 256 map."""

import time
from typing import NamedTuple

import numpy as np

from rabble.components import (
    Awareness,
    BTree,
    Covering,
    CoverStatus,
    Facing,
    Faction,
    Flanking,
    Health,
    Position,
    Sight,
    Steering,
    Think,
    Weapon,
)
from rabble.engine import App, Grid
from rabble.systems import cover, default_plugins
from rabble.systems.decision import BehaviourTree, Node, Wait, add_brains
from rabble.systems.senses import inform
from rabble.systems.standard import wander

SIZE, UNITS, TICKS = 256, 1000, 120
THREAT = (128.5, 128.5)
WORDS = {
    "take_cover": cover.take_cover,
    "hold_firing_position": cover.hold_firing_position,
    "flank": cover.flank,
}


class Stampede(NamedTuple):
    worst_ms: float
    served_after: int | None  # the first tick that ends with nobody waiting


def stampede(node: Node, count: int = UNITS) -> Stampede:
    rng, costs = np.random.default_rng(1), np.ones((SIZE, SIZE))
    for x, y, width, height in rng.integers((0, 0, 1, 1), (SIZE, SIZE, 6, 6), (900, 4)):
        costs[y : y + height, x : x + width] = np.inf
    costs[126:131, 126:131] = 1
    with App(Grid(costs)) as app:
        app.add_plugins(*default_plugins())
        add_brains(app, BehaviourTree("busy", node), BehaviourTree("idle", Wait(1000)))
        world = app.world
        threat = world.spawn(Position(*THREAT), Faction("blue"), Health(1e9), Facing())
        body = Position(), Faction("red"), Steering(0.35, max_speed=4), Weapon(1, reach=30)
        units = world.spawn_batch(count, BTree("idle"), Think(0.2), Awareness(1000), Sight(30), *body)
        units[Position.xy] = rng.permutation(np.argwhere(np.isfinite(costs)))[:count, ::-1] + 0.5
        inform(world, units, THREAT, threat)
        app.step(8)
        units[BTree.tree], units[Think.interval] = "busy", 0
        took, served_after = [], None
        for tick in range(TICKS):
            began = time.process_time()
            app.step()
            took.append(time.process_time() - began)
            units[Think.interval] = 0.2
            statuses = (world.query(kind)[kind.status] for kind in (Covering, Flanking))
            if served_after is None and not any((each == CoverStatus.ASKED).any() for each in statuses):
                served_after = tick
    return Stampede(1000 * max(took), served_after)


def measure() -> tuple[Stampede, dict[str, Stampede]]:
    """The first is of the same units when they all set out to wander."""
    nodes = {"wander": wander(), **{name: word() for name, word in WORDS.items()}}
    for node in nodes.values():
        stampede(node, 20)  # loads the kernels
    found = {name: stampede(node) for name, node in nodes.items()}
    return found.pop("wander"), found
