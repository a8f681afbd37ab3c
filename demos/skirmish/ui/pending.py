"""Purchases that have been sent and wait for the next tick, which during a pause may be far off."""

from collections import Counter

import numpy as np

from rabble.components import Footprint, ProductionQueue
from rabble.demos.skirmish.state import BLUE
from rabble.demos.skirmish.ui.state import Desk
from rabble.demos.skirmish.ui.things import finished, kinds_of, of_team
from rabble.engine import World
from rabble.systems.economy import (
    CancelJob,
    Economy,
    Product,
    Research,
    Train,
    Upgrade,
    account,
    placement_problem,
    queued,
    stock,
    supply,
)
from rabble.systems.rules import archetype


def jobs_at(world: World, building: int) -> list[str]:
    ordered = world.resource(Desk).ordered_jobs
    return list(ordered[building] if building in ordered else queued(world, building))


def order_job(world: World, building: int, name: str) -> None:
    world.resource(Desk).ordered_jobs[building] = [*jobs_at(world, building), name]
    is_unit = name in world.resource(Economy).catalogue
    world.send(Train(building, name) if is_unit else Research(building, name))


def cancel_job(world: World, building: int, place: int) -> None:
    if place < len(jobs := jobs_at(world, building)):
        world.resource(Desk).ordered_jobs[building] = jobs[:place] + jobs[place + 1 :]
        world.send(CancelJob(building, place))


def left_to_spend(world: World, team: str = BLUE) -> dict[str, int]:
    held = dict(stock(world, team))
    for name, count in _on_order(world).items() if team == BLUE else ():
        for good, amount in _offer(world, name).cost.items():
            held[good] -= count * amount
    return held


def supply_used(world: World, team: str = BLUE) -> int:
    ordered = _on_order(world).items() if team == BLUE else ()
    return supply(world, team).used + sum(count * _supply_of(world, name) for name, count in ordered)


def lock_on(world: World, name: str) -> str:
    """What no goods or supply would mend."""
    offer, researched = _offer(world, name), account(world, BLUE).researched
    if isinstance(offer, Product) and not offer.requires:
        return ""
    buildings = finished(of_team(world, world.query(Footprint)))
    if isinstance(offer, Upgrade):
        if name in researched:
            return "Already researched"
        if any(name in jobs_at(world, each) for each in buildings.having(ProductionQueue)):
            return "Already being researched"
    at_hand = {*kinds_of(world, buildings), *researched}
    lacking = [each for each in offer.requires if each not in at_hand]
    return f"Requires {' and '.join(lacking)}" if lacking else ""


def want_for(world: World, name: str) -> str:
    """The supply or the goods that it lacks."""
    if needed := _supply_of(world, name):
        if (used := supply_used(world) + needed) > world.resource(Economy).supply_limit:
            return "Supply is at its limit"
        if used > supply(world, BLUE).limit:
            return "Needs more supply: build a farm"
    held, cost = left_to_spend(world), _offer(world, name).cost
    short = [f"{amount - held[good]} more {good}" for good, amount in cost.items() if amount > held[good]]
    return f"Needs {' and '.join(short)}" if short else ""


def problem_with(world: World, name: str) -> str:
    """As `why_not`, after what is on order."""
    return lock_on(world, name) or want_for(world, name)


def problem_with_site(world: World, name: str, cell: tuple[int, int]) -> str:
    for other, corner in world.resource(Desk).ordered_sites:
        apart = np.subtract(cell, corner)
        if ((apart < size_of(world, other)) & (-apart < size_of(world, name))).all():
            return f"A {other} is planned there"
    return problem_with(world, name) or placement_problem(world, BLUE, name, cell)


def size_of(world: World, name: str) -> tuple[int, int]:
    footprint = archetype(world, name).get(Footprint)
    return footprint.width, footprint.height


def _on_order(world: World) -> Counter[str]:
    """What is cancelled counts against it."""
    desk = world.resource(Desk)
    names = Counter(name for name, _ in desk.ordered_sites)
    for building, jobs in desk.ordered_jobs.items():
        names.update(jobs)
        names.subtract(queued(world, building))
    return names


def _offer(world: World, name: str) -> Product | Upgrade:
    economy = world.resource(Economy)
    return economy.catalogue[name] if name in economy.catalogue else economy.upgrades[name]


def _supply_of(world: World, name: str) -> int:
    return offer.supply if isinstance(offer := _offer(world, name), Product) else 0
