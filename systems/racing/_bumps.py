"""Cars against each other and against obstacles. A car's shape is a capsule."""

import math

from rabble.engine.kernels import lean_kernel
from rabble.systems.racing.columns import Array, Bodies

_BOUNCE = 0.25
_INERTIA = 0.3  # over mass and length squared; well above a real car's, so that a nudge is no spin
_MOST_SPIN = 9.0


@lean_kernel
def _touch(bodies: Bodies, ids: Array, one: int, other: int, radius: float) -> bool:
    """`other` is a car, or with a `radius` an obstacle."""
    is_car = radius == 0
    dx = float(bodies.xy[other, 0]) - float(bodies.xy[one, 0])
    dy = float(bodies.xy[other, 1]) - float(bodies.xy[one, 1])
    ax, ay = math.cos(float(bodies.angle[one])), math.sin(float(bodies.angle[one]))
    own_half = max(0.0, bodies.length[one] - bodies.width[one]) / 2
    bx = by = other_half = other_vx = other_vy = other_spin = other_give = other_turn = 0.0
    if is_car:
        bx, by = math.cos(float(bodies.angle[other])), math.sin(float(bodies.angle[other]))
        other_half, radius = max(0.0, bodies.length[other] - bodies.width[other]) / 2, bodies.width[other] / 2
        other_vx, other_vy, other_spin = (
            bodies.velocity[other, 0],
            bodies.velocity[other, 1],
            bodies.spin[other],
        )
        other_give = 1 / bodies.mass[other]
        other_turn = other_give / (_INERTIA * bodies.length[other] ** 2)

    # The nearest points of the two spines; where they are parallel, the middle of what overlaps.
    aligned, on_own, on_other = ax * bx + ay * by, dx * ax + dy * ay, dx * bx + dy * by
    crossing = 1 - aligned * aligned
    s = (on_own - aligned * on_other) / crossing if crossing > 0.02 else on_own / 2
    s = min(max(s, -own_half), own_half)
    t = min(max(s * aligned - on_other, -other_half), other_half)
    s = min(max(t * aligned + on_own, -own_half), own_half)
    nx, ny = dx + t * bx - s * ax, dy + t * by - s * ay
    apart = math.sqrt(nx * nx + ny * ny)
    depth = bodies.width[one] / 2 + radius - apart
    if depth <= 0:
        return False
    if apart > 1e-6:
        nx, ny = nx / apart, ny / apart
    else:
        side = 1.0 if dy * ax - dx * ay >= 0 else -1.0
        nx, ny = -ay * side, ax * side

    give = 1 / bodies.mass[one]
    turn = give / (_INERTIA * bodies.length[one] ** 2)
    arm, other_arm = s * (ax * ny - ay * nx), t * (bx * ny - by * nx)
    closing = (bodies.velocity[one, 0] - other_vx) * nx + (bodies.velocity[one, 1] - other_vy) * ny
    closing = max(0.0, closing + bodies.spin[one] * arm - other_spin * other_arm)
    impulse = (1 + _BOUNCE) * closing / (give + other_give + turn * arm**2 + other_turn * other_arm**2)
    parting = depth / (give + other_give)
    x = bodies.xy[one, 0] + s * ax + nx * bodies.width[one] / 2
    y = bodies.xy[one, 1] + s * ay + ny * bodies.width[one] / 2
    for each in range(2 if is_car else 1):
        row, by_row, moved, turned = (
            (other, one, other_give, other_turn * other_arm) if each else (one, other, -give, -turn * arm)
        )
        bodies.xy[row, 0] += nx * parting * moved
        bodies.xy[row, 1] += ny * parting * moved
        bodies.velocity[row, 0] += nx * impulse * moved
        bodies.velocity[row, 1] += ny * impulse * moved
        bodies.spin[row] = min(max(bodies.spin[row] + impulse * turned, -_MOST_SPIN), _MOST_SPIN)
        if closing > bodies.impact[row]:
            bodies.impact[row], bodies.struck[row] = closing, ids[by_row]
            bodies.contact[row, 0], bodies.contact[row, 1] = x, y
    return True


@lean_kernel
def bump(rows: Array, obstacles: Array, radii: Array, bodies: Bodies, ids: Array, scratch: Array) -> None:
    """`scratch` has five numbers for each car: a hash table of cells, and the links of its chains."""
    count, cell, solid = len(rows), 0.0, 0
    for row in rows:
        if not bodies.ghost[row]:
            cell, solid = max(cell, bodies.length[row], bodies.width[row]), solid + 1
    if solid > 1:
        slots = 1
        while slots < 2 * solid:
            slots *= 2
        for slot in range(slots):
            scratch[count + slot] = -1
        for index in range(count):
            row = rows[index]
            if bodies.ghost[row]:
                continue
            i, j = math.floor(bodies.xy[row, 0] / cell), math.floor(bodies.xy[row, 1] / cell)
            for near in range(9):
                earlier = scratch[count + (((i + near % 3 - 1) * 7919 + j + near // 3 - 1) & (slots - 1))]
                while earlier >= 0:
                    other = rows[earlier]
                    dx, dy = bodies.xy[other, 0] - bodies.xy[row, 0], bodies.xy[other, 1] - bodies.xy[row, 1]
                    if dx * dx + dy * dy < cell * cell:
                        _touch(bodies, ids, row, other, 0.0)
                    earlier = scratch[earlier]
            slot = count + ((i * 7919 + j) & (slots - 1))
            scratch[index], scratch[slot] = scratch[slot], index
    for other in obstacles:
        x, y, radius = bodies.xy[other, 0], bodies.xy[other, 1], radii[other]
        for row in rows:
            reach = radius + max(bodies.length[row], bodies.width[row]) / 2
            if abs(bodies.xy[row, 0] - x) < reach and abs(bodies.xy[row, 1] - y) < reach and row != other:
                _touch(bodies, ids, row, other, radius)
