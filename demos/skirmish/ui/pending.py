"""Purchases that have been sent and wait for the next tick, which during a pause may be far off."""

import numpy as np

from rabble.components import Footprint
from rabble.demos.skirmish.state import BLUE
from rabble.demos.skirmish.ui.state import Desk
from rabble.engine import World
from rabble.systems.economy import Economy, placement_problem, stock, why_not
from rabble.systems.rules import archetype


def left_to_spend(world: World, team: str = BLUE) -> dict[str, int]:
    held, desk = dict(stock(world, team)), world.resource(Desk)
    for name, _ in (*desk.ordered_sites, *desk.ordered_jobs) if team == BLUE else ():
        for good, amount in _cost(world, name).items():
            held[good] -= amount
    return held


def problem_with(world: World, name: str) -> str:
    """As `why_not`, after what is on order."""
    held = left_to_spend(world)
    short = [
        f"{cost - held[good]} more {good}" for good, cost in _cost(world, name).items() if cost > held[good]
    ]
    problem = why_not(world, BLUE, name).replace("more supply", "more supply: build a farm")
    return problem or (f"Needs {' and '.join(short)}" if short else "")


def problem_with_site(world: World, name: str, cell: tuple[int, int]) -> str:
    for other, corner in world.resource(Desk).ordered_sites:
        apart = np.subtract(cell, corner)
        if ((apart < size_of(world, other)) & (-apart < size_of(world, name))).all():
            return f"A {other} is planned there"
    return problem_with(world, name) or placement_problem(world, BLUE, name, cell)


def size_of(world: World, name: str) -> tuple[int, int]:
    footprint = archetype(world, name).get(Footprint)
    return footprint.width, footprint.height


def jobs_for(world: World, building: int) -> list[str]:
    return [name for name, where in world.resource(Desk).ordered_jobs if where == building]


def _cost(world: World, name: str) -> dict[str, int]:
    economy = world.resource(Economy)
    return dict((economy.catalogue[name] if name in economy.catalogue else economy.upgrades[name]).cost)
