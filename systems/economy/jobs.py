"""Giving workers their jobs, and ending them."""

import numpy as np

from rabble.components import Doing, Job, Labourer, Steering, SteerMode, Weapon
from rabble.engine import NO_ENTITY, Batch, Vec2, World
from rabble.systems.commanding import halt
from rabble.systems.economy.ledger import PlannedSite, books, refund
from rabble.systems.living import living_rows
from rabble.systems.navigation import stop

_SLATE = (Labourer.job, Labourer.doing, Labourer.target, Labourer.plan, Labourer.progress, Labourer.tries)


def workers_among(world: World, units: Batch) -> Batch:
    return units.having(Labourer, Steering)


def assign(world: World, workers: Batch, job: Job, target: int = NO_ENTITY, plan: int = 0) -> None:
    """The next review sends them off."""
    rows = workers.rows
    for column in _SLATE:
        world.array(column)[rows] = 0
    world.array(Labourer.job)[rows] = job
    world.array(Labourer.target)[rows] = target
    world.array(Labourer.plan)[rows] = plan
    world.array(Steering.mode)[rows] = SteerMode.IDLE
    stop(world, workers)
    books(world).hurry |= job != Job.NONE


def dismiss(world: World, units: Batch) -> None:
    """End all that these units were doing for the economy, as any new order does."""
    workers = workers_among(world, units)
    if workers := workers.where(
        (workers[Labourer.job] != Job.NONE) | (workers[Labourer.doing] != Doing.NOTHING)
    ):
        workers.having(Weapon)[Weapon.target] = NO_ENTITY
        assign(world, workers, Job.NONE)
        workers[Labourer.good] = ""
        tidy_plans(world)


def call_away(world: World, workers: Batch) -> None:
    """As `halt`, but those that were gathering remember where."""
    goods = np.where(workers[Labourer.job] != Job.NONE, world.array(Labourer.good).take(workers.rows), 0)
    halt(world, workers)
    world.array(Labourer.good)[workers.rows] = goods


def remember_patch(workers: Batch, good: str, place: Vec2) -> None:
    workers[Labourer.good], workers[Labourer.patch] = good, place


def move_on(world: World, workers: Batch) -> None:
    """Those that have finished building go to the next site that they were given, or back to gathering."""
    gathered = world.array(Labourer.good).take(workers.rows) != 0
    numbers = workers[Labourer.plan].tolist()
    assign(world, workers.where(gathered), Job.GATHER)
    assign(world, workers.where(~gathered), Job.NONE)
    free = dict(zip(workers, numbers, strict=True))
    for plan in books(world).plans:
        plan.crew = [each for each in plan.crew if free.get(each) != plan.number]  # they found no way to it
        if crew := [each for each in plan.crew if free.pop(each, None) is not None]:
            assign(world, world.batch(crew), Job.BUILD, plan=plan.number)


def tidy_plans(world: World) -> None:
    """A site that nobody is coming to is dropped, and its cost given back."""
    jobs, is_worker = world.array(Labourer.job), living_rows(world, Labourer)
    for plan in list(books(world).plans):
        rows = world.rows(plan.crew)
        coming = (rows >= 0) & is_worker.take(rows) & (jobs.take(rows) >= Job.BUILD.value)
        plan.crew = [each for each, is_coming in zip(plan.crew, coming.tolist(), strict=True) if is_coming]
        if not plan.crew:
            drop_plan(world, plan)


def drop_plan(world: World, plan: PlannedSite) -> None:
    books(world).plans.remove(plan)
    refund(world, plan.faction, plan.paid)
