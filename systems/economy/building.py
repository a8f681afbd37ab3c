"""Sites: beginning them, raising them, and mending what stands."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import (
    Archetype,
    BrainFSM,
    BTree,
    Faction,
    Health,
    Job,
    Labourer,
    Position,
    TokenHolder,
    UnderConstruction,
    Weapon,
)
from rabble.engine import Batch, World
from rabble.systems.economy._labour import FIRST_HEALTH
from rabble.systems.economy.events import Completed, Produced
from rabble.systems.economy.jobs import assign, drop_plan, move_on
from rabble.systems.economy.ledger import PlannedSite, books, pay, refuse, stock
from rabble.systems.economy.placing import Surveyor, buildings_in, in_words, size_of
from rabble.systems.economy.tuning import Economy, Product
from rabble.systems.economy.upgrades import catch_up
from rabble.systems.rules import archetype

_WITHHELD = (Weapon, TokenHolder, BrainFSM, BTree)  # until it is finished
_INSTANT = 1e-9

Floats = NDArray[np.floating[Any]]


def begin_sites(world: World, arrived: Batch) -> None:
    numbers = arrived[Labourer.plan].tolist()
    for plan in [each for each in books(world).plans if each.number in numbers]:
        crew = world.batch(plan.crew).having(Labourer)
        crew = crew.where(crew[Labourer.plan] == plan.number)
        if problem := _problem_now(world, plan):
            drop_plan(world, plan)
            refuse(world, plan.faction, problem)
            move_on(world, crew)
        else:
            crew[Labourer.target], crew[Labourer.plan] = _begin(world, plan), 0


def _problem_now(world: World, plan: PlannedSite) -> str:
    """The fog may have hidden something, and others have built since."""
    name = plan.archetype
    if name not in buildings_in(world.resource(Economy)) or size_of(world, name) != plan.size:
        return "The rules have changed"
    return in_words(world, name, Surveyor(world, plan.faction, name, truly=True).flaws(np.array([plan.cell])))


def _begin(world: World, plan: PlannedSite) -> int:
    ledger, parts = books(world), archetype(world, plan.archetype)._components
    centre = Position(plan.cell[0] + plan.size[0] / 2, plan.cell[1] + plan.size[1] / 2)
    unfinished = UnderConstruction(time=world.resource(Economy).catalogue[plan.archetype].time)
    parts = parts | {Position: centre, Faction: Faction(plan.faction), UnderConstruction: unfinished}
    made = world.spawn_batch(1, *(part for kind, part in parts.items() if kind not in _WITHHELD))
    made.having(Health)[Health.current] *= FIRST_HEALTH
    site = made.ids.item(0)
    ledger.plans.remove(plan)
    ledger.site_prices[site] = plan.paid
    world.emit(Produced(site, plan.archetype, plan.faction))
    return site


def forget_prices(world: World, sites: Batch) -> None:
    for site in sites:
        books(world).site_prices.pop(site, None)


def complete(world: World, site: int) -> None:
    one = world.batch([site])
    name, faction = world.gather(Archetype.name, one, "")[0], world.gather(Faction.name, one)[0]
    world.remove(one, UnderConstruction)
    parts = archetype(world, name)._components if name else {}
    if due := [kind for kind in _WITHHELD if kind in parts and not world.has(site, kind)]:
        world.add(one, *(parts[kind] for kind in due))
        catch_up(world, one, due)
    world.emit(Completed(site, str(name), str(faction)))


def mend(world: World, buildings: Batch, efforts: Floats) -> None:
    """`efforts` are seconds of one worker's work. The owner pays as it goes, until it cannot."""
    catalogue, full = world.resource(Economy).catalogue, buildings[Health.maximum]
    factions, names = world.gather(Faction.name, buildings), world.gather(Archetype.name, buildings, "")
    times = np.array([catalogue.get(name, Product()).time or _INSTANT for name in names.tolist()])
    shares = np.minimum(efforts / times, 1 - buildings[Health.current] / full)
    for faction, name in dict.fromkeys(zip(factions.tolist(), names.tolist(), strict=True)):
        alike = (factions == faction) & (names == name)
        these = buildings.where(alike)
        if lacking := _charge(world, faction, name, float(shares[alike].sum())):
            refuse(world, faction, f"Needs more {lacking} to repair")
            workers = world.query(Labourer)
            menders = (workers[Labourer.job] == Job.REPAIR) & np.isin(workers[Labourer.target], these.ids)
            move_on(world, workers.where(menders))
        else:
            mended = these[Health.current] + (shares * full * (1 + 1e-9))[alike]
            these[Health.current] = np.minimum(mended, full[alike])


def _charge(world: World, faction: str, name: str, share: float) -> str:
    """Take the price of this share of a building, or else say which good is lacking."""
    economy, credit, held = world.resource(Economy), books(world).credit, stock(world, faction)
    cost = economy.catalogue.get(name, Product()).cost
    owed = {
        good: each * economy.repair_cost * share - credit.get((faction, good), 0)
        for good, each in cost.items()
    }
    due = {good: max(math.ceil(amount - 1e-6), 0) for good, amount in owed.items()}
    if lacking := [good for good, amount in due.items() if amount > held.get(good, 0)]:
        return " and ".join(lacking)
    pay(world, faction, due)
    credit.update({(faction, good): due[good] - amount for good, amount in owed.items()})
    return ""


def put_to_work(world: World, workers: Batch, target: int) -> None:
    assign(world, workers, Job.BUILD if world.has(target, UnderConstruction) else Job.REPAIR, target)
