"""The workers' system: a review of them all, a few times a second, and what comes of it."""

from collections import Counter

import numpy as np

from rabble.components import Deposit, Faction, Labourer, Position, Steering
from rabble.engine import Batch, World
from rabble.systems.economy import _labour as labour
from rabble.systems.economy.building import begin_sites, complete, mend
from rabble.systems.economy.defending import defend
from rabble.systems.economy.events import Delivered, Exhausted
from rabble.systems.economy.ground import Surveys, fixtures, survey
from rabble.systems.economy.jobs import move_on, tidy_plans
from rabble.systems.economy.ledger import EconomyLedger, add_goods, opened, refuse
from rabble.systems.economy.records import (
    MARK,
    Records,
    read_things,
    read_workers,
    write_things,
    write_workers,
)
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
        crews = [
            (each.name, workers if len(classes) == 1 else world.batch(world.row_ids.take(rows)))
            for each, rows in classes
        ]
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
    economy = world.resource(Economy)
    # fmt: off
    news = labour.review(
        crew, things, things["is_depot"].nonzero()[0].copy(), lots.walls, lots.owner, scratch.marks,
        seconds, since, float(economy.roam), float(economy.teamwork), BUDGET + BUDGET_EACH * len(crew),
    )
    # fmt: on
    if news & labour.DELIVERED:
        _take_in(world, workers, crew)
    write_workers(world, workers.rows, crew)
    write_things(world, fixed, things)
    if news & ~labour.DELIVERED:
        _follow_up(world, workers, crew, things, news, seconds, since)


def _follow_up(
    world: World, workers: Batch, crew: Records, things: Records, news: int, seconds: float, since: int
) -> None:
    def those(bit: int) -> Batch:
        return workers.where((crew["news"] & bit) != 0).alive()

    if news & labour.THWARTED:
        for faction in dict.fromkeys(those(labour.THWARTED)[Faction.name].tolist()):
            refuse(world, faction, "There is no way there")
    if news & labour.FREED:
        move_on(world, those(labour.FREED))
    if news & labour.REPAIRING:
        mended = (things["hands"] > 0) & things["is_mortal"] & ~things["is_site"]
        mend(world, world.batch(things["id"][mended]), things["effort"][mended])
    if news & labour.BUILT:
        for site in things["id"][things["is_site"] & (things["progress"] == 1)].tolist():
            complete(world, site)
    if news & labour.AT_PLAN:
        begin_sites(world, those(labour.AT_PLAN))
    if news & labour.ALARMED:
        defend(world, workers.alive(), since, seconds)
    if news & labour.EMPTIED:
        deposits = world.query(Deposit)
        spent = deposits.where(deposits[Deposit.amount] == 0)
        world.emit_many(Exhausted, entity=spent.ids, position=spent[Position.xy])
        world.despawn(spent)


def _take_in(world: World, workers: Batch, crew: Records) -> None:
    (places,) = crew["brought"].nonzero()
    names = world.names
    factions, goods = (
        [names[code] for code in crew[field][places].tolist()] for field in ("faction", "carrying")
    )
    amounts = crew["brought"][places]
    world.emit_many(Delivered, entity=workers.ids[places], faction=factions, good=goods, amount=amounts)
    for (faction, good, amount), times in Counter(
        zip(factions, goods, amounts.tolist(), strict=True)
    ).items():
        own = opened(world, faction)
        add_goods(own.stock, {good: amount}, times)
        add_goods(own.gathered, {good: amount}, times)
    crew["carrying"][places] = 0


def lose_loads(world: World, workers: Batch) -> None:
    laden = workers.having(Faction)
    laden = laden.where(laden[Labourer.load] > 0)
    loads = zip(laden[Faction.name], laden[Labourer.carrying], laden[Labourer.load].tolist(), strict=True)
    for (faction, good, amount), times in Counter(loads).items():
        add_goods(opened(world, faction).lost, {good: amount}, times)
