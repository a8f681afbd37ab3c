"""The senses that differ from car to car."""

import math

from rabble.engine.kernels import inlined, lean_kernel
from rabble.engine.kinds import Array

OF_THE_CAR = ("speed", "drift", "spin", "offset", "heading", "surface")
OF_THE_TRAFFIC = ("obstacle", "closing", "opening")
_OBSTACLE, _CLOSING, _OPENING = range(len(OF_THE_CAR), len(OF_THE_CAR) + 3)

_SIGHT = 36  # cells
_WARNING = 1.3  # seconds
_BERTH = 1.4  # a thing that would be missed by this much is no threat


@inlined
def _within(value: float, most: float) -> float:
    return min(max(value, -most), most)


@inlined
def _offset(road: Array, row: int, x: float, y: float) -> float:
    return float((y - road[row, 1]) * road[row, 2] - (x - road[row, 0]) * road[row, 3])


@inlined
def _past(road: Array, row: int, x: float, y: float) -> float:
    return float((x - road[row, 0]) * road[row, 2] + (y - road[row, 1]) * road[row, 3])


@lean_kernel
def sense_own(
    cars: Array,
    rows: Array,
    road: Array,
    xy: Array,
    velocity: Array,
    angle: Array,
    grip: Array,
    spin: Array,
    surface: Array,
    senses: Array,
) -> None:
    for index in range(len(cars)):
        car, row = cars[index], rows[index]
        cos, sin = math.cos(float(angle[car])), math.sin(float(angle[car]))
        vx, vy, tx, ty = velocity[car, 0], velocity[car, 1], road[row, 2], road[row, 3]
        turned = math.sqrt(
            max(2 - 2 * (cos * tx + sin * ty), 0.0)
        )  # the chord, which grows all the way round
        # Measured against what the tyres can do, so that one network suits many cars.
        senses[index, 0] = _within((vx * cos + vy * sin) / math.sqrt(30 * grip[car]), 2.0)
        senses[index, 1] = _within((vy * cos - vx * sin) / 5, 2.0)
        senses[index, 2] = _within(spin[car] / 2, 2.0)
        senses[index, 3] = _within(_offset(road, row, xy[car, 0], xy[car, 1]) / road[row, 4], 2.0)
        senses[index, 4] = _within(2 * (turned if sin * tx >= cos * ty else -turned), 2.0)
        senses[index, 5] = _within(1 - surface[car], 2.0)


@lean_kernel
def sense_traffic(
    cars: Array,
    rows: Array,
    solid: Array,
    obstacles: Array,
    road: Array,
    ahead: Array,
    behind: Array,
    xy: Array,
    velocity: Array,
    ghost: Array,
    length: Array,
    width: Array,
    radius: Array,
    senses: Array,
) -> None:
    """Things are placed along and across the car's own road, so one round a bend counts as ahead."""
    for index in range(len(cars)):
        car, row = cars[index], rows[index]
        x, y = float(xy[car, 0]), float(xy[car, 1])
        onward = velocity[car, 0] * road[row, 2] + velocity[car, 1] * road[row, 3]
        sideways = velocity[car, 1] * road[row, 2] - velocity[car, 0] * road[row, 3]
        worst = fastest = opening = 0.0
        for thing in range(len(obstacles) + (0 if ghost[car] else len(solid))):
            is_car = thing >= len(obstacles)
            other = solid[thing - len(obstacles)] if is_car else obstacles[thing]
            at_x, at_y = float(xy[other, 0]), float(xy[other, 1])
            if other == car or (at_x - x) * (at_x - x) + (at_y - y) * (at_y - y) > _SIGHT * _SIGHT:
                continue
            there, walked = behind[row], -1
            while walked < _SIGHT and _past(road, there, at_x, at_y) > 0.5:
                there, walked = ahead[there], walked + 1
            distance = walked + _past(road, there, at_x, at_y) - _past(road, row, x, y)
            touching = length[car] / 2 + (length[other] / 2 if is_car else radius[other])
            if distance < -touching or walked == _SIGHT:
                continue
            closing = onward
            if is_car:
                closing -= velocity[other, 0] * road[there, 2] + velocity[other, 1] * road[there, 3]
            closing, gap = max(closing, 0.0), max(distance - touching, 0.0)
            nearness = max(1 - gap / (4 + _WARNING * closing), 0.0)
            soon = min(gap / max(closing, 1.0), 0.3)
            its_offset = _offset(road, there, at_x, at_y)
            aside = _offset(road, row, x, y) + sideways * soon - its_offset
            clear = width[car] / 2 + (width[other] / 2 if is_car else radius[other])
            threat = nearness * min(max((clear + _BERTH - abs(aside)) / _BERTH, 0.0), 1.0)
            side = 1.0 if aside >= 0 else -1.0
            if gap > 0 and abs(aside) < clear and side * its_offset + clear + 0.5 > road[there, 4]:
                side = -1.0 if its_offset > 0 else 1.0  # there is no room on the nearer side
            opening += threat * side
            if distance > touching / 2:
                worst, fastest = max(worst, threat), max(fastest, threat * closing / 15)
        senses[index, _OBSTACLE] = worst
        senses[index, _CLOSING] = min(fastest, 2.0)
        senses[index, _OPENING] = _within(opening, 1.0)
