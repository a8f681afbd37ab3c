"""The workers' system: a review of them all, a few times a second, and what comes of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Deposit, Faction, Labourer, Position, Steering
from rabble.engine import Batch, World
from rabble.systems.economy import _labour as labour
from rabble.systems.economy.building import begin_sites, mend, raise_sites
from rabble.systems.economy.defending import defend
from rabble.systems.economy.events import Delivered, Exhausted
from rabble.systems.economy.ground import Surveys, fixtures, survey
from rabble.systems.economy.jobs import move_on, tidy_plans
from rabble.systems.economy.ledger import EconomyLedger, add_goods, opened, refuse
from rabble.systems.economy.records import MARK, Records, read_things, read_workers, write_workers
from rabble.systems.economy.tuning import Economy
from rabble.systems.living import living
from rabble.systems.movement import Movements

REVIEW = 0.2  # seconds
BUDGET, BUDGET_EACH = 30_000, 40  # cells searched in a review, and more for each worker


def review_period(world: World) -> int:
    return max(world.ticks(REVIEW), 1)


def work(world: World, dt: float) -> None:
    ledger, period = world.resource(EconomyLedger), review_period(world)
    is_due = world.tick % period == 0
    if not (is_due or ledger.hurry):
        return
    ledger.hurry = False
    if workers := living(world, Labourer, Steering, Position, Faction):
        # A review out of turn only sends off those with new jobs: no time passes in it.
        seconds, since = (period * dt, world.tick - period) if is_due else (0.0, world.tick)
        classes = world.resource(Movements).split(world, workers.rows)
        crews = [(each.name, world.batch(world.row_ids.take(rows))) for each, rows in classes]
        for name, crew in crews:
            _review(world, crew.alive(), name, seconds, since)
    if ledger.plans:
        tidy_plans(world)


def _review(world: World, workers: Batch, movement: str, seconds: float, since: int) -> None:
    (fixed, boxes), scratch = fixtures(world), world.resource(Surveys)
    lots = survey(world, None, movement, boxes)
    if len(scratch.marks) != lots.walls.size:
        scratch.marks = np.zeros(lots.walls.size, MARK)
    crew = read_workers(world, workers.rows)
    things = read_things(world, fixed, boxes, world.resource(EconomyLedger).plans)
    roam, budget = float(world.resource(Economy).roam), BUDGET + BUDGET_EACH * len(crew)
    # fmt: off
    news = labour.review(
        crew, things, things["is_depot"].nonzero()[0].copy(), lots.walls, lots.owner, scratch.marks,
        seconds, since, roam, budget,
    )
    # fmt: on
    write_workers(world, workers.rows, crew)
    world.array(Deposit.amount)[fixed.rows] = things["amount"][: len(fixed)]
    if news:
        _follow_up(world, workers, crew, things, news, seconds, since)


def _follow_up(
    world: World, workers: Batch, crew: Records, things: Records, news: int, seconds: float, since: int
) -> None:
    def those(bit: int) -> Batch:
        return workers.where((crew["news"] & bit) != 0).alive()

    def worked_on(sites: bool) -> tuple[Batch, NDArray[Any], NDArray[Any], float]:
        chosen = things[things["hands"].nonzero()]
        chosen = chosen[(chosen["is_site"] == sites) & (chosen["id"] < labour.PLANS)]
        return world.batch(chosen["id"]), chosen["hands"], chosen["effort"], seconds

    if news & labour.DELIVERED:
        _take_in(world, those(labour.DELIVERED), crew["brought"][crew["brought"] > 0])
    if news & labour.THWARTED:
        for faction in dict.fromkeys(those(labour.THWARTED)[Faction.name].tolist()):
            refuse(world, faction, "There is no way there")
    if news & labour.FREED:
        move_on(world, those(labour.FREED))
    if news & labour.REPAIRING:
        mend(world, *worked_on(sites=False))
    if news & labour.BUILDING:
        raise_sites(world, *worked_on(sites=True))
    if news & labour.AT_PLAN:
        begin_sites(world, those(labour.AT_PLAN))
    if news & labour.ALARMED:
        defend(world, workers.alive(), since, seconds)
    if news & labour.EMPTIED:
        deposits = world.query(Deposit)
        spent = deposits.where(deposits[Deposit.amount] == 0)
        world.emit_many(Exhausted, entity=spent.ids, position=spent[Position.xy])
        world.despawn(spent)


def _take_in(world: World, workers: Batch, amounts: NDArray[np.int64]) -> None:
    rows = workers.rows
    world.emit_many(
        Delivered,
        entity=workers.ids,
        faction=workers[Faction.name],
        good=workers[Labourer.carrying],
        amount=amounts,
    )
    for (faction, good), amount in _totals(world, rows, amounts).items():
        own = opened(world, faction)
        add_goods(own.stock, {good: amount})
        add_goods(own.gathered, {good: amount})
    world.array(Labourer.carrying)[rows] = 0


def lose_loads(world: World, workers: Batch) -> None:
    rows = workers.having(Faction).rows
    loads = world.array(Labourer.load).take(rows)
    for (faction, good), amount in _totals(world, rows[loads > 0], loads[loads > 0]).items():
        add_goods(opened(world, faction).lost, {good: amount})


def _totals(world: World, rows: NDArray[np.int64], amounts: NDArray[np.int64]) -> dict[tuple[str, str], int]:
    """By faction and good, in order of name."""
    codes = len(world.names)
    pairs = (
        world.array(Faction.name).take(rows).astype(np.int64) * codes + world.array(Labourer.carrying)[rows]
    )
    names = world.names
    found = {(names[pair // codes], names[pair % codes]): pair for pair in set(pairs.tolist())}
    return {key: int(amounts[pairs == found[key]].sum()) for key in sorted(found)}
