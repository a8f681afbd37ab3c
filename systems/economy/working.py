"""The workers' system: a review of them all, a few times a second, and what comes of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import (
    Deposit,
    Depot,
    Destination,
    Facing,
    Faction,
    Footprint,
    Health,
    Labourer,
    Position,
    Steering,
    UnderConstruction,
)
from rabble.engine import Batch, Column, World
from rabble.systems.economy import _labour as labour
from rabble.systems.economy.building import begin_sites, mend, raise_sites
from rabble.systems.economy.defending import defend
from rabble.systems.economy.events import Delivered, Exhausted
from rabble.systems.economy.ground import Surveys, fixtures, survey
from rabble.systems.economy.jobs import move_on, tidy_plans
from rabble.systems.economy.ledger import EconomyLedger, add_goods, opened, refuse
from rabble.systems.economy.tuning import Economy
from rabble.systems.living import living, living_rows
from rabble.systems.movement import Movements

REVIEW = 0.2  # seconds
BUDGET, BUDGET_EACH = 30_000, 40  # cells searched in a review, and more for each worker

_CREW: list[Column[Any]] = [
    *(getattr(Labourer, name) for name in labour.Crew._fields if hasattr(Labourer, name)),
    *(Steering.radius, Steering.mode),
    *(Destination.goal, Destination.within, Destination.status, Destination.led, Facing.angle),
]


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
        news, tally = _review(world, workers, ledger, seconds, since)
        if news:
            _follow_up(world, workers, news, tally, seconds, since)
    if ledger.plans:
        tidy_plans(world)


def _review(
    world: World, workers: Batch, ledger: EconomyLedger, seconds: float, since: int
) -> tuple[int, labour.Tally]:
    array, present, scratch = world.array, world.present, world.resource(Surveys)
    crew = labour.Crew(*map(array, _CREW))
    # fmt: off
    things = labour.Things(
        world.row_ids, array(Position.xy), array(Faction.name),
        living_rows(world, Footprint), array(Footprint.width), array(Footprint.height),
        present(Deposit), array(Deposit.good), array(Deposit.amount), array(Deposit.ease),
        array(Deposit.room), present(Depot), array(Depot.good), present(UnderConstruction),
        present(Health), array(Health.current), array(Health.maximum), array(Health.last_hit_tick),
    )
    # fmt: on
    counts = np.zeros((4, len(things.ids)), np.int64)
    tally = labour.Tally(counts[0], counts[1], np.zeros(len(things.ids)), counts[2], counts[3])
    (fixed, boxes), depots = fixtures(world), world.query(Depot).rows
    plans = np.array([(plan.number, *plan.box) for plan in ledger.plans], np.int64).reshape(-1, 5)
    news, roam = 0, float(world.resource(Economy).roam)
    for movement, rows in world.resource(Movements).split(world, workers.rows):
        lots = survey(world, None, movement.name, boxes)
        if scratch.marks.shape[1] != lots.walls.size:
            scratch.marks = np.zeros((4, lots.walls.size), np.int32)
        land = labour.Land(lots.walls, lots.owner, fixed.rows, depots, plans, scratch.marks)
        targets, used = world.rows(crew.target.take(rows)), world.rows(crew.depot.take(rows))
        budget = BUDGET + BUDGET_EACH * len(rows)
        news |= labour.review(rows, targets, used, crew, things, land, tally, seconds, since, roam, budget)
    return news, tally


def _follow_up(
    world: World, workers: Batch, news: int, tally: labour.Tally, seconds: float, since: int
) -> None:
    """Rows hold only until something is spawned or despawned, so all are read before that."""
    each = tally.news.take(workers.rows)

    def those(bit: int) -> Batch:
        return workers.where((each & bit) != 0)

    def worked_on(bit: int) -> tuple[Batch, NDArray[Any], NDArray[Any], float]:
        things = world.batch(world.array(Labourer.target).take(those(bit).rows))
        return things, np.maximum(tally.busy.take(things.rows), 1), tally.effort.take(things.rows), seconds

    if news & labour.DELIVERED:
        _take_in(world, those(labour.DELIVERED), tally.brought)
    if news & labour.THWARTED:
        for faction in dict.fromkeys(those(labour.THWARTED)[Faction.name].tolist()):
            refuse(world, faction, "There is no way there")
    if news & labour.FREED:
        move_on(world, those(labour.FREED))
    sites = worked_on(labour.BUILDING) if news & labour.BUILDING else None
    if news & labour.REPAIRING:
        mend(world, *worked_on(labour.REPAIRING))
    if sites:
        raise_sites(world, *sites)
    if news & labour.AT_PLAN:
        begin_sites(world, those(labour.AT_PLAN).alive())
    if news & labour.ALARMED:
        defend(world, workers.alive(), since, seconds)
    if news & labour.EMPTIED:
        deposits = world.query(Deposit)
        spent = deposits.where(deposits[Deposit.amount] == 0)
        world.emit_many(Exhausted, entity=spent.ids, position=spent[Position.xy])
        world.despawn(spent)


def _take_in(world: World, workers: Batch, brought: NDArray[np.int64]) -> None:
    rows, names = workers.rows, world.names
    amounts = brought.take(rows)
    world.emit_many(
        Delivered,
        entity=workers.ids,
        faction=workers[Faction.name],
        good=workers[Labourer.carrying],
        amount=amounts,
    )
    for (faction, good), amount in _totals(world, rows, amounts, len(names)).items():
        own = opened(world, faction)
        add_goods(own.stock, {good: amount})
        add_goods(own.gathered, {good: amount})
    world.array(Labourer.carrying)[rows] = 0


def lose_loads(world: World, workers: Batch) -> None:
    rows = workers.having(Faction).rows
    loads = world.array(Labourer.load).take(rows)
    for (faction, good), amount in _totals(
        world, rows[loads > 0], loads[loads > 0], len(world.names)
    ).items():
        add_goods(opened(world, faction).lost, {good: amount})


def _totals(
    world: World, rows: NDArray[np.int64], amounts: NDArray[np.int64], codes: int
) -> dict[tuple[str, str], int]:
    """By faction and good, in order of name."""
    pairs = (
        world.array(Faction.name).take(rows).astype(np.int64) * codes + world.array(Labourer.carrying)[rows]
    )
    names = world.names
    found = {(names[pair // codes], names[pair % codes]): pair for pair in set(pairs.tolist())}
    return {key: int(amounts[pairs == found[key]].sum()) for key in sorted(found)}
