"""The order of the race, in words."""

from typing import NamedTuple

from rabble.components import PlannedOutcome, Racer
from rabble.demos.race.art.cars import liveries
from rabble.demos.race.meeting import kind_of
from rabble.demos.race.ui.state import clock, name_of
from rabble.engine import World
from rabble.systems.racing import race_time, standings


class Row(NamedTuple):
    car: int
    name: str
    kind: str
    livery: int
    gap: str


def rows_of(world: World) -> list[Row]:
    """Until a car finishes, its gap is the time that the leader's mean speed needs for the distance."""
    order = standings(world)
    if not len(order):
        return []
    cars, time = world.batch(order), race_time(world)
    looks = dict(zip(cars, liveries(world, cars).tolist(), strict=True))
    progress, finish = (world.gather(each, order).tolist() for each in (Racer.progress, Racer.finish_time))
    rows: list[Row] = []
    for car, far, home in zip(order.tolist(), progress, finish, strict=True):
        if not rows:
            gap = "FLAG" if home <= time else ""
        elif home <= time:
            gap = f"+{home - finish[0]:.1f}"
        elif finish[0] <= time or progress[0] < 20:
            gap = ""
        else:
            gap = f"+{(progress[0] - far) * time / progress[0]:.1f}"
        rows.append(Row(car, name_of(world, car), kind_of(world, car), looks[car], gap))
    return rows


def about(world: World, row: Row) -> str:
    if row.kind != "plan":
        return {"player": "", "rules": "Rules", "neural": "Neural network"}[row.kind]
    plan = world.get(row.car, PlannedOutcome)
    parts = [
        *(["a false start"] if plan.false_start else []),
        *([f"a mistake on lap {plan.mistake_lap}"] if plan.mistake_lap else []),
        *([f"finish in {clock(plan.finish_time)}"] if plan.finish_time else []),
    ]
    return f"Plan: {', '.join(parts) or 'none'}"
