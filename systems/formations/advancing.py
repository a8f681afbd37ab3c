"""Each tick, anchors move on as far as their members can follow, and the slots with them."""

import math

from rabble.components.formation import Duty
from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.formations.columns import Doubles, Groups, Longs, Members

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y, COS, SIN, PROGRESS, SQUEEZE, FREE = range(7)
PACE, NEEDS, MUDDLED, LAG, COUNT, STEP, TURN, PART, ASTIR = range(9)

_LED, _ALONE, _SETTLED, _RETURNING = map(int, Duty)

# Distances from a slot, in spacings.
SLACK = 0.1  # a member further behind slows the march...
STRAGGLING = 2.0  # ...a little, and from here more and more...
LEFT_BEHIND = 12.0  # ...until it is this much further than the others
OUT_OF_ORDER = 1.2  # at this, the slots are shared out again
EASING = 0.3  # how much that little is
CRAWL = 0.35  # the part of its speed at which a slot draws away from a straggler
STUCK = 0.9  # the strain at which a member is not waited for
CLOSING_TIME = 0.4  # seconds in which a member means to make up a gap
WAITING_TIME = 4.0  # seconds for which it would wait for its slot to come
GOLDEN = 0.6180339887498949


@inlined
def _length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def _gap(dx: float, dy: float, vx: float, vy: float, spacing: float) -> tuple[float, float]:
    """The way to a moving slot. A member that is a little ahead lets it come, and does not walk back."""
    speed = _length(vx, vy)
    seconds = -(dx * vx + dy * vy) / max(speed * speed, 1e-12)
    if seconds > CLOSING_TIME and (seconds < WAITING_TIME or seconds * speed < spacing):
        return dx + (seconds - CLOSING_TIME) * vx, dy + (seconds - CLOSING_TIME) * vy
    return dx, dy


@lean_kernel
def _on_route(stations: Doubles, first: int, last: int, progress: float) -> tuple[float, ...]:
    """The point, direction and squeeze at some progress."""
    low, high = first, last - 1
    while high - low > 1:
        middle = (low + high) >> 1
        if stations[middle, PROGRESS] <= progress:
            low = middle
        else:
            high = middle
    part = (progress - stations[low, PROGRESS]) / max(
        stations[high, PROGRESS] - stations[low, PROGRESS], 1e-12
    )
    part = min(max(part, 0.0), 1.0)
    rest = 1.0 - part
    return (
        rest * stations[low, X] + part * stations[high, X],
        rest * stations[low, Y] + part * stations[high, Y],
        rest * stations[low, COS] + part * stations[high, COS],
        rest * stations[low, SIN] + part * stations[high, SIN],
        rest * stations[low, SQUEEZE] + part * stations[high, SQUEEZE],
    )


@lean_kernel
def _slot(
    stations: Doubles,
    first: int,
    last: int,
    progress: float,
    twist: float,
    ahead: float,
    right: float,
    spacing: float,
) -> tuple[float, ...]:
    """A slot, the point of the route beside it, and the squeeze there."""
    file = right / spacing * GOLDEN
    if twist != 0:
        cos, sin = math.cos(twist), math.sin(twist)
        ahead, right = ahead * cos - right * sin, ahead * sin + right * cos
    x, y, cos, sin, squeeze = _on_route(stations, first, last, progress + ahead)
    if squeeze < 1:
        # Files that close in fall into the gaps between ranks. Golden steps keep them apart at any width.
        stagger = (file - math.floor(file + 0.5)) * spacing * min(3.0 * (1.0 - squeeze), 1.0)
        x, y, cos, sin, squeeze = _on_route(stations, first, last, progress + ahead + stagger)
    return x - sin * right * squeeze, y + cos * right * squeeze, x, y, squeeze


@lean_kernel
def advance(
    groups: Groups,
    group_rows: Longs,
    units: Members,
    rows: Longs,
    group_of: Longs,
    speeds: Doubles,
    stations: Doubles,
    dt: float,
    motions: Doubles,
    sums: Doubles,
) -> None:
    """Move each anchor as far as lets every member keep up, and the slots with it.

    `motions` gets each slot's velocity and the route's point beside it. `sums` starts as zeros.
    """
    for i in range(len(rows)):
        row, g = rows[i], group_of[i]
        if units.pace[row] != units.set_pace[row]:
            units.own_pace[row] = units.set_pace[row] = units.pace[row]
        away = _length(units.slot[row, 0] - units.xy[row, 0], units.slot[row, 1] - units.xy[row, 1])
        if units.duty[row] == _RETURNING and away > 0.6 * groups.spacing[group_rows[g]]:
            sums[g, MUDDLED] = 1
        if speeds[i] > 0 and units.own_pace[row] > 0 and units.duty[row] < _SETTLED:
            own = units.max_speed[row] * units.own_pace[row]
            sums[g, PACE] = min(sums[g, PACE], own) if sums[g, COUNT] else own
            sums[g, NEEDS] = max(sums[g, NEEDS], away / own)
            sums[g, LAG] += min(away, STRAGGLING * groups.spacing[group_rows[g]])
            sums[g, COUNT] += 1
            if away > OUT_OF_ORDER * groups.spacing[group_rows[g]]:
                sums[g, MUDDLED] = 1
    for g in range(len(group_rows)):
        at = group_rows[g]
        if groups.marching[at] and sums[g, COUNT]:
            stride, spacing = sums[g, PACE] * dt, groups.spacing[at]
            sums[g, LAG] /= sums[g, COUNT]
            wanted = groups.last_twist[at] if groups.progress[at] >= groups.wheel_from[at] else 0.0
            sums[g, STEP] = min(stride, max(groups.finish[at] - groups.progress[at], 0.0))
            most = stride / groups.extent[at] * 2
            sums[g, TURN] = min(max(wanted - groups.twist[at], -most), most)
            sums[g, PART] = min(max(1.25 - 0.7 * sums[g, LAG] / spacing, CRAWL), 1.0)
    # A trial stride shows how fast each slot would move: faster on the outside of a wheel, and in a choke.
    for trial in range(2):
        for i in range(len(rows)):
            row, g = rows[i], group_of[i]
            at = group_rows[g]
            if not groups.marching[at]:
                continue
            first, last, spacing = groups.first[at], groups.last[at], groups.spacing[at]
            progress, twist = groups.progress[at], groups.twist[at]
            ahead, right = units.offset[row, 0], units.offset[row, 1]
            if trial == 0:
                x, y, motions[i, 2], motions[i, 3], squeeze = _slot(
                    stations, first, last, progress, twist, ahead, right, spacing
                )
                units.slot[row, 0], units.slot[row, 1] = x, y
                progress, twist = progress + 0.1 * sums[g, STEP], twist + 0.1 * sums[g, TURN]
                to_x, to_y, route_x, route_y, _ = _slot(
                    stations, first, last, progress, twist, ahead, right, spacing
                )
                motions[i, 0], motions[i, 1] = 10 * (to_x - x) / dt, 10 * (to_y - y) / dt
                speed, able = _length(motions[i, 0], motions[i, 1]), speeds[i] * units.own_pace[row]
                # It may cut the corners of a funnel, so there only its way along the route counts.
                if squeeze < 0.9:
                    speed = min(speed, 10 * _length(route_x - motions[i, 2], route_y - motions[i, 3]) / dt)
                dx, dy = _gap(
                    x - units.xy[row, 0], y - units.xy[row, 1], motions[i, 0], motions[i, 1], spacing
                )
                behind = _length(dx, dy)
                if able > 0 and speed > 0 and behind < sums[g, LAG] + LEFT_BEHIND * spacing:
                    if units.strain[row] < STUCK:
                        lag = max(behind / spacing - SLACK, 0.0)
                        able *= max(1.0 - min(lag, EASING) - max(lag - STRAGGLING, 0.0) / 4, CRAWL)
                    sums[g, PART] = min(sums[g, PART], max(able / speed, 0.002))
            else:
                motions[i, 0] *= sums[g, PART]
                motions[i, 1] *= sums[g, PART]
    for g in range(len(group_rows)):
        at = group_rows[g]
        if groups.marching[at] and sums[g, COUNT]:
            groups.progress[at] += sums[g, PART] * sums[g, STEP]
            groups.twist[at] += sums[g, PART] * sums[g, TURN]
            x, y, cos, sin, _ = _on_route(stations, groups.first[at], groups.last[at], groups.progress[at])
            groups.anchor[at, 0], groups.anchor[at, 1] = x, y
            groups.heading[at] = math.atan2(sin, cos) + groups.twist[at]
            left = groups.finish[at] - groups.progress[at]
            if left + abs(groups.last_twist[at] - groups.twist[at]) * groups.extent[at] < 0.05:
                groups.marching[at], groups.heading[at] = False, groups.facing[at]
