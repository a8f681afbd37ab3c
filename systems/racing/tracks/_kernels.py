"""The loops behind lines, speed profiles and finding cars."""

import math

import numpy as np

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.racing.tracks.curves import Floats, Ints


@lean_kernel
def relax(
    xy: Floats, right: Floats, low: Floats, high: Floats, tension: float, rounds: int, work: Floats
) -> None:
    """Slide the points of a loop sideways until it has the least of (curvature² + tension) along its length.

    That is the shape of a springy strip pulled taut between the bounds. The method is projected gradient
    descent with momentum. `work` has five rows, and the first holds the offsets.
    """
    count = len(xy)
    offset, trial, slope, x, y = work[0], work[1], work[2], work[3], work[4]
    age = 0
    for _ in range(rounds):
        for i in range(count):
            x[i] = xy[i, 0] + right[i, 0] * trial[i]
            y[i] = xy[i, 1] + right[i, 1] * trial[i]
            slope[i] = 0.0
        for i in range(count):
            before, after = i - 1, i + 1 if i + 1 < count else 0
            ax, ay, bx, by = x[i] - x[before], y[i] - y[before], x[after] - x[i], y[after] - y[i]
            a2, b2 = ax * ax + ay * ay, bx * bx + by * by
            a, b = math.sqrt(a2), math.sqrt(b2)
            half_tan = (ax * by - ay * bx) / (a * b + ax * bx + ay * by)
            curvature = 4 * half_tan / (a + b)
            torque = 2 * curvature * (1 + half_tan * half_tan)
            pull = (tension - curvature * curvature) / 2
            in_x, in_y = torque * ay / a2 + pull * ax / a, pull * ay / a - torque * ax / a2
            out_x, out_y = pull * bx / b - torque * by / b2, torque * bx / b2 + pull * by / b
            slope[before] -= in_x * right[before, 0] + in_y * right[before, 1]
            slope[i] += (in_x - out_x) * right[i, 0] + (in_y - out_y) * right[i, 1]
            slope[after] += out_x * right[after, 0] + out_y * right[after, 1]
        age += 1
        momentum, uphill = age / (age + 3), 0.0
        for i in range(count):
            after = i + 1 if i + 1 < count else 0
            ax, ay, bx, by = x[i] - x[i - 1], y[i] - y[i - 1], x[after] - x[i], y[after] - y[i]
            gap2 = min(ax * ax + ay * ay, bx * bx + by * by)
            move = slope[i] * gap2 * math.sqrt(gap2) / 48  # a strip's stiffness goes by the gap cubed
            moved = min(max(trial[i] - move, low[i]), high[i])
            uphill += (trial[i] - moved) * (moved - offset[i])
            trial[i] = min(max(moved + momentum * (moved - offset[i]), low[i]), high[i])
            offset[i] = moved
        if uphill > 0:
            age = 0


@lean_kernel
def limit_speeds(
    speed: Floats, curvature: Floats, step: Floats, surface: Floats, grip: float, push: float, way: int
) -> None:
    """Go once round from the slowest row, and let speed grow only as `push` and the spare grip allow.

    Forwards that is speeding up. Backwards it is braking.
    """
    count = len(speed)
    row = 0
    for other in range(count):
        if speed[other] < speed[row]:
            row = other
    for _ in range(count):
        onward = (row + way + count) % count
        used = speed[row] * speed[row] * abs(curvature[row]) / (grip * surface[row])
        spare = math.sqrt(max(1 - used * used, 0.0)) * min(surface[row], surface[onward])
        reached = speed[row] * speed[row] + 2 * push * spare * step[row if way > 0 else onward]
        speed[onward] = min(speed[onward], math.sqrt(reached))
        row = onward


@inlined
def _distance2(x: float, y: float, xy: Floats, row: int) -> float:
    return float((x - xy[row, 0]) * (x - xy[row, 0]) + (y - xy[row, 1]) * (y - xy[row, 1]))


@inlined
def _past(x: float, y: float, xy: Floats, tangent: Floats, row: int) -> float:
    return float((x - xy[row, 0]) * tangent[row, 0] + (y - xy[row, 1]) * tangent[row, 1])


@lean_kernel
def _follow(
    x: float, y: float, row: int, xy: Floats, tangent: Floats, ahead: Ints, behind: Ints
) -> tuple[int, float, float]:
    """Walk along a route to the step that the point is beside: its row, the share of it, and the offset."""
    for _ in range(len(xy)):
        here = _distance2(x, y, xy, row)
        if _distance2(x, y, xy, ahead[row]) < here:
            row = ahead[row]
        elif _distance2(x, y, xy, behind[row]) < here:
            row = behind[row]
        else:
            break
    if _past(x, y, xy, tangent, row) < 0:
        row = behind[row]
    onward = ahead[row]
    past, short = _past(x, y, xy, tangent, row), -_past(x, y, xy, tangent, onward)
    share = min(max(past / (past + short), 0.0), 1.0) if past + short > 0 else 0.0
    across_x = x - xy[row, 0] - share * (xy[onward, 0] - xy[row, 0])
    across_y = y - xy[row, 1] - share * (xy[onward, 1] - xy[row, 1])
    distance = math.sqrt(across_x * across_x + across_y * across_y)
    return row, share, distance if across_y * tangent[row, 0] >= across_x * tangent[row, 1] else -distance


@lean_kernel
def find(
    points: Floats,
    rows: Ints,
    shares: Floats,
    offsets: Floats,
    xy: Floats,
    tangent: Floats,
    half_width: Floats,
    ahead: Ints,
    behind: Ints,
    fork: Ints,
    twins: Ints,
) -> None:
    """Update `rows`. A point that has left its road between a fork and its join may be on the other one."""
    for point in range(len(points)):
        x, y, row = points[point, 0], points[point, 1], rows[point]
        if not 0 <= row < len(xy):
            row, least = 0, np.inf
            for other in range(len(xy)):
                outside = math.sqrt(_distance2(x, y, xy, other)) / half_width[other]
                if outside < least:
                    row, least = other, outside
        row, share, offset = _follow(x, y, row, xy, tangent, ahead, behind)
        if abs(offset) > half_width[row] and fork[row] >= 0:
            twin, twin_share, twin_offset = _follow(x, y, twins[row, fork[row]], xy, tangent, ahead, behind)
            if abs(twin_offset) <= half_width[twin]:
                row, share, offset = twin, twin_share, twin_offset
        rows[point], shares[point], offsets[point] = row, share, offset
