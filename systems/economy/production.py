"""Queues: training units and researching upgrades."""

import numpy as np

from rabble.components import (
    Deposit,
    Faction,
    Footprint,
    Job,
    Labourer,
    Position,
    ProductionQueue,
    Steering,
    UnderConstruction,
)
from rabble.engine import Batch, Vec2, World
from rabble.systems.commanding import AttackMove
from rabble.systems.commanding.obeying import obey
from rabble.systems.economy import lots
from rabble.systems.economy.events import Produced
from rabble.systems.economy.ground import fixtures, survey
from rabble.systems.economy.jobs import assign, remember_patch
from rabble.systems.economy.ledger import EconomyLedger, books, refund
from rabble.systems.economy.tuning import Economy
from rabble.systems.economy.upgrades import finish_research
from rabble.systems.economy.working import review_period
from rabble.systems.fog import has_fog, is_explored
from rabble.systems.footprints.covering import boxes_at
from rabble.systems.living import living
from rabble.systems.navigation.clearance import body_size
from rabble.systems.rules import archetype, spawn

CROWDED = 3.0  # in cells of walking: what a new unit minds a body on its doorstep
_INSTANT = 1e-9


def produce(world: World, dt: float) -> None:
    period = review_period(world)
    if (world.tick + 1) % period or not world.resource(EconomyLedger).queues:  # not in the workers' tick
        return
    makers = living(world, ProductionQueue, without=(UnderConstruction,))
    rows, progress = makers.rows, world.array(ProductionQueue.progress)
    gained = world.array(ProductionQueue.pace)[rows] * world.array(ProductionQueue.speed)[rows]
    progress[rows] = reached = np.minimum(progress[rows] + gained * (period * dt), 1)
    for building in makers.ids[reached >= 1 - 1e-9].tolist():
        _finish(world, building)


def _finish(world: World, building: int) -> None:
    if building not in books(world).queues:  # it came with a progress of its own
        world.get(building, ProductionQueue).progress = world.get(building, ProductionQueue).pace = 0
        return
    economy, item = world.resource(Economy), books(world).queues[building][0]
    if item.name in economy.upgrades:
        finish_research(world, item.faction, item.name)
    elif item.name not in economy.catalogue:  # the rules have dropped it
        refund(world, item.faction, item.paid)
    elif not _bring_out(world, building, item.name, item.faction):
        return
    take_out(world, building, 0)


def take_out(world: World, building: int, place: int) -> None:
    del books(world).queues[building][place]
    if place == 0:
        world.get(building, ProductionQueue).progress = 0
    show_queue(world, building)


def show_queue(world: World, building: int) -> None:
    queues, shown = books(world).queues, world.get(building, ProductionQueue)
    items = queues[building]
    shown.making, shown.length = items[0].name if items else "", len(items)
    shown.pace = 1 / (getattr(world.resource(Economy).entry(shown.making), "time", 0) or _INSTANT)
    if not items:
        shown.pace = 0
        del queues[building]


def refund_queues(world: World, buildings: Batch) -> None:
    for building in buildings:
        for item in books(world).queues.pop(building, ()):
            refund(world, item.faction, item.paid)


def _bring_out(world: World, building: int, name: str, faction: str) -> bool:
    """False while there is no room for it."""
    queue = world.get(building, ProductionQueue)
    rally = queue.rally if queue.rallies else None
    if (place := _doorstep(world, building, name, rally)) is None:
        return False
    unit = spawn(world, name, Position(*place), Faction(faction))
    world.emit(Produced(unit, name, faction))
    if rally and (units := world.batch([unit]).having(Steering)):
        deposit = _deposit_at(world, faction, rally) if world.has(unit, Labourer) else None
        if deposit is None:
            obey(world, AttackMove(units.ids, rally))
        else:
            assign(world, units, Job.GATHER, deposit)
            remember_patch(units, world.get(deposit, Deposit).good, world.get(deposit, Position).xy)
    return True


def _deposit_at(world: World, faction: str, point: Vec2) -> int | None:
    """The one under the point, or the nearest in range, as when the tree that was there has been felled."""
    deposits = world.query(Deposit, Footprint, Position)
    if not deposits or (has_fog(world) and not is_explored(world, faction, [point])[0]):
        return None
    boxes = boxes_at(world, deposits.rows)
    gaps = np.linalg.norm(np.clip(point, boxes[:, :2], boxes[:, 2:]) - point, axis=1)
    return deposits.ids.item(gaps.argmin()) if gaps.min() <= 1.5 else None


def _doorstep(world: World, building: int, name: str, rally: Vec2 | None) -> Vec2 | None:
    """Beside the building, in the largest region that it touches, on the side of its rally point."""
    x, y = world.get(building, Position).xy
    body = archetype(world, name)._components.get(Steering)
    if world.grid is None or not world.has(building, Footprint):
        return x, y + 1
    side = body_size(body.radius) if body else 1
    land = survey(world, None, body.movement if body else "", fixtures(world)[1])
    regions, sizes = land.wide_regions(side)
    cells = lots.doorsteps(boxes_at(world, world.rows([building]))[0], side)
    room = sizes[lots.at(regions, cells, side)]
    if not room.any():
        return None
    places = cells[room == room.max()] + side / 2
    bodies = world.array(Position.xy).take(world.query(Steering, Position).rows, 0)
    bodies = bodies[(np.abs(bodies - (x, y)) <= np.abs(places - (x, y)).max() + side).all(axis=1)]
    crowd = (np.abs(places[:, None] - bodies).max(axis=2) < (side + 1) / 2).sum(axis=1)
    toward = (x, y + 100) if rally is None else rally
    best = places[(np.linalg.norm(places - toward, axis=1) + CROWDED * crowd).argmin()]
    return float(best[0]), float(best[1])
