"""The narrow phase, and the searches that use it. They share a file since the kernels' cache demands it.

A shape is (x, y, half_x, half_y, radius, cos, sin). A normal points from the second shape to the first.
Times are parts of a tick. Every test is exact for a shape that moves in straight lines without turning.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Shape = tuple[float, float, float, float, float, float, float]
Contact = tuple[float, float, float]  # a time or a gap, and a normal
Asker = tuple[int, int, int]  # a mask, a family to pass over, and the kinds to look for as bits
# shapes, tags, links, bounds, what each mask finds, each mask's traits, bends, walls (empty on the plane)
Scene = tuple[Doubles, Ints, Ints, Doubles, Flags, Ints, Doubles, Flags]

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y, HALF_X, HALF_Y, RADIUS, COS, SIN, FROM_X, FROM_Y = range(9)
ENTITY, FAMILY, KIND, MASK, PATH = range(5)
SKIP, ITEM, BITS = range(3)

WALL, NOTHING = -1, -2  # in place of a shape's index
TOUCH = 1e-4  # shapes that are this little into each other only touch
SKIN = 1e-3  # a mover is swept this much smaller, so that it clears seams, and gaps of its own width
SLIDES = 6  # the most turns in one move
EARLY = 1e-6  # the time by which a mover has been put where its own move starts
FAR = 1e6
# As numpy integers, since numba would compile a kernel once more for each plain constant that it is given.
_ROOT: Any = np.int64(0)
_NO_PATH: Any = np.int64(-1)
# Kinds as bits: all; all but triggers; and of those, all but Steering bodies, which push no mover.
_ANY, _SOLID, _HARD = np.array([-1, 0x5555555555555555, 0x1111111111111111])


@lean_kernel
def _shape(shapes: Doubles, i: int, x: float, y: float) -> Shape:
    return x, y, shapes[i, HALF_X], shapes[i, HALF_Y], shapes[i, RADIUS], shapes[i, COS], shapes[i, SIN]


@lean_kernel
def _reach(a: Shape, nx: float, ny: float) -> float:
    return a[2] * abs(nx * a[5] + ny * a[6]) + a[3] * abs(ny * a[5] - nx * a[6]) + a[4]


@lean_kernel
def _axis(a: Shape, b: Shape, k: int) -> tuple[float, float]:
    cos, sin = (b[5], b[6]) if k < 2 else (a[5], a[6])
    return (-sin, cos) if k & 1 else (cos, sin)


@lean_kernel
def _gap(a: Shape, b: Shape) -> Contact:
    """Below 0, how deep they overlap. For two boxes that are apart, it may be less than their distance."""
    sign = 1.0
    if a[2] + a[3] > 0 and b[2] + b[3] == 0:
        a, b, sign = b, a, -1.0
    px, py = a[0] - b[0], a[1] - b[1]
    if a[2] + a[3] == 0:
        u, v = px * b[5] + py * b[6], py * b[5] - px * b[6]
        u, v = u - min(max(u, -b[2]), b[2]), v - min(max(v, -b[3]), b[3])
        distance = math.sqrt(u * u + v * v)
        if distance > 0:
            scale = sign / distance
            return distance - a[4] - b[4], (u * b[5] - v * b[6]) * scale, (u * b[6] + v * b[5]) * scale
    widest, nx, ny = -math.inf, 0.0, 0.0
    for k in range(4 if a[2] + a[3] > 0 else 2):
        ax, ay = _axis(a, b, k)
        along = px * ax + py * ay
        gap = abs(along) - _reach(a, ax, ay) - _reach(b, ax, ay)
        if gap > widest:
            way = -sign if along < 0 else sign
            widest, nx, ny = gap, ax * way, ay * way
    return widest, nx, ny


@lean_kernel
def _sweep(first: Shape, second: Shape, dx: float, dy: float, margin: float) -> Contact:
    """When the first, moving by (dx, dy), comes within `margin` of the second: 0 if it is, inf if never."""
    a, b, sign = first, second, 1.0
    if a[2] + a[3] > 0 and b[2] + b[3] == 0:
        a, b, sign, dx, dy = second, first, -1.0, -dx, -dy
    px, py = a[0] - b[0], a[1] - b[1]
    enter, leave, nx, ny = -math.inf, math.inf, 0.0, 0.0
    for k in range(4 if a[2] + a[3] > 0 else 2):
        ax, ay = _axis(a, b, k)
        reach = max(_reach(a, ax, ay) + _reach(b, ax, ay) + margin, 0.0)
        along, speed = px * ax + py * ay, dx * ax + dy * ay
        if speed == 0:
            if abs(along) > reach:
                return math.inf, 0.0, 0.0
            continue
        way = -1.0 if speed > 0 else 1.0
        if (reach * way - along) / speed > enter:
            enter, nx, ny = (reach * way - along) / speed, ax * way, ay * way
        leave = min(leave, (-reach * way - along) / speed)
    if enter > 1 or leave <= 0 or enter > leave + 1e-12:
        return math.inf, 0.0, 0.0
    rounding, time = a[4] + b[4] + margin, max(enter, 0.0)
    if a[2] + a[3] == 0 and rounding > 0:
        px, py = px + dx * time, py + dy * time
        u, v = px * b[5] + py * b[6], py * b[5] - px * b[6]
        if abs(u) > b[2] and abs(v) > b[3]:  # beside a corner, which the circle rounds off
            u, v = u - math.copysign(b[2], u), v - math.copysign(b[3], v)
            px, py = u * b[5] - v * b[6], u * b[6] + v * b[5]
            outside, closing = u * u + v * v - rounding * rounding, -(px * dx + py * dy)
            if outside > 0:
                room = closing * closing - (dx * dx + dy * dy) * outside
                if closing <= 0 or room < 0:
                    return math.inf, 0.0, 0.0
                more = outside / (closing + math.sqrt(room))
                if time + more > 1:
                    return math.inf, 0.0, 0.0
                scale = sign / rounding
                return time + more, (px + dx * more) * scale, (py + dy * more) * scale
    if enter < 0:
        _, nx, ny = _gap(first, second)
        return 0.0, nx, ny
    return time, nx * sign, ny * sign


@inlined
def _is_wall(walls: Flags, column: int, row: int) -> bool:
    return not (0 <= column < walls.shape[1] and 0 <= row < walls.shape[0]) or bool(walls[row, column])


@lean_kernel
def _cells(low: float, high: float, count: int) -> tuple[int, int]:
    """The range of cells that a stretch touches. One ring of cells stands for all that is outside."""
    return math.floor(max(low - 1e-9, -1.0)), math.floor(min(high + 1e-9, float(count))) + 1


@lean_kernel
def _sweep_walls(walls: Flags, a: Shape, dx: float, dy: float, margin: float) -> Contact:
    """The first wall on the way. With a mover's margin, one that it is in counts only if it goes deeper."""
    best, best_x, best_y = math.inf, 0.0, 0.0
    height, width = walls.shape
    reach_x, reach_y, length = _reach(a, 1.0, 0.0), _reach(a, 0.0, 1.0), math.hypot(dx, dy)
    part, start = min(1.0 / length, 1.0), 0.0
    while height and start < min(best, 1.0):
        x, y = a[0] + dx * start, a[1] + dy * start
        if not (0 <= x <= width and 0 <= y <= height):
            return start, -dx / max(length, 1e-300), -dy / max(length, 1e-300)
        to_x, to_y = x + dx * part, y + dy * part
        left, right = _cells(min(x, to_x) - reach_x, max(x, to_x) + reach_x, width)
        top, bottom = _cells(min(y, to_y) - reach_y, max(y, to_y) + reach_y, height)
        for row in range(top, bottom):
            for column in range(left, right):
                if _is_wall(walls, column, row):
                    time, nx, ny = _sweep(
                        a, (column + 0.5, row + 0.5, 0.5, 0.5, 0.0, 1.0, 0.0), dx, dy, margin
                    )
                    if time < best and not (margin < 0 and nx * dx + ny * dy >= -1e-9 * length):
                        best, best_x, best_y = time, nx, ny
        start += part
    return best, best_x, best_y


@lean_kernel
def _deepest_wall(walls: Flags, a: Shape) -> Contact:
    least, best_x, best_y = 0.0, 0.0, 0.0
    height, width = walls.shape
    left, right = _cells(a[0] - _reach(a, 1.0, 0.0), a[0] + _reach(a, 1.0, 0.0), width)
    top, bottom = _cells(a[1] - _reach(a, 0.0, 1.0), a[1] + _reach(a, 0.0, 1.0), height)
    for row in range(top, bottom if height else top):
        for column in range(left, right):
            if _is_wall(walls, column, row):
                gap, nx, ny = _gap(a, (column + 0.5, row + 0.5, 0.5, 0.5, 0.0, 1.0, 0.0))
                if gap < least:
                    least, best_x, best_y = gap, nx, ny
    return least, best_x, best_y


@lean_kernel
def _asker(traits: Ints, tags: Ints, i: int, kinds: int) -> Asker:
    return tags[i, MASK], tags[i, FAMILY], traits[tags[i, MASK], 0] & kinds


@lean_kernel
def _next(scene: Scene, node: int, a: Shape, dx: float, dy: float, asker: Asker) -> tuple[int, int]:
    """From `node` on, the next shape near this one's way that the mask finds, or -1; and where to go on."""
    (_, tags, links, bounds, finds, _, _, _), (mask, family, wanted) = scene, asker
    reach_x, reach_y = _reach(a, 1.0, 0.0) + 1e-9, _reach(a, 0.0, 1.0) + 1e-9
    left, right = a[0] + min(dx, 0.0) - reach_x, a[0] + max(dx, 0.0) + reach_x
    top, bottom = a[1] + min(dy, 0.0) - reach_y, a[1] + max(dy, 0.0) + reach_y
    long = abs(dx) + abs(dy) > 1.0
    while node < len(links):
        at = np.uint64(node)
        x0, y0, x1, y1 = bounds[at, 0], bounds[at, 1], bounds[at, 2], bounds[at, 3]
        near = (x0 <= right) & (x1 >= left) & (y0 <= bottom) & (y1 >= top) & (links[at, BITS] & wanted != 0)
        if long and near:  # a slanted line misses most of what its box holds
            aside = (0.5 * (x0 + x1) - a[0]) * dy - (0.5 * (y0 + y1) - a[1]) * dx
            near = abs(aside) <= (0.5 * (x1 - x0) + reach_x) * abs(dy) + (0.5 * (y1 - y0) + reach_y) * abs(dx)
        if not near:
            node = links[at, SKIP]
            continue
        node, i = node + 1, links[at, ITEM]
        if i >= 0 and finds[mask, tags[i, KIND]] and tags[i, FAMILY] != family:
            return i, node
    return -1, node


@lean_kernel
def _leg(
    shapes: Doubles, tags: Ints, bends: Doubles, i: int, time: float
) -> tuple[Shape, float, float, float]:
    """A shape as it is at a time, its velocity then, and until when it keeps that."""
    t0, x0, y0, t1, x1, y1 = 0.0, shapes[i, FROM_X], shapes[i, FROM_Y], 1.0, shapes[i, X], shapes[i, Y]
    path = tags[i, PATH]
    for bend in range(bends.shape[1] if path >= 0 else 0):
        if bends[path, bend, 0] <= time:
            t0, x0, y0 = bends[path, bend, 0], bends[path, bend, 1], bends[path, bend, 2]
        elif bends[path, bend, 0] < t1:
            t1, x1, y1 = bends[path, bend, 0], bends[path, bend, 1], bends[path, bend, 2]
    vx, vy = (x1 - x0) / (t1 - t0), (y1 - y0) / (t1 - t0)
    return _shape(shapes, i, x0 + vx * (time - t0), y0 + vy * (time - t0)), vx, vy, t1


@lean_kernel
def _meet(scene: Scene, probes: Doubles, probe_tags: Ints, i: int, j: int, margin: float) -> Contact:
    """When a probe and a shape of the scene first meet, each on its own way through the tick."""
    shapes, tags, _, _, _, _, bends, _ = scene
    start = 0.0
    while start < 1:
        a, ax, ay, a_until = _leg(probes, probe_tags, bends, i, start)
        b, bx, by, b_until = _leg(shapes, tags, bends, j, start)
        span = min(a_until, b_until) - start
        time, nx, ny = _sweep(a, b, (ax - bx) * span, (ay - by) * span, margin)
        if time <= 1:
            return start + time * span, nx, ny
        start = min(a_until, b_until)
    return math.inf, 0.0, 0.0


@lean_kernel
def cast(scene: Scene, probes: Doubles, probe_tags: Ints, order: Ints, contacts: Doubles, met: Ints) -> None:
    """What each probe meets first, and the contact. A tie goes to a wall, and then to the lowest id."""
    traits, walls = scene[5], scene[7]
    for place in range(len(order)):
        i = order[place]
        a, mask = _shape(probes, i, probes[i, FROM_X], probes[i, FROM_Y]), probe_tags[i, MASK]
        dx, dy = probes[i, X] - a[0], probes[i, Y] - a[1]
        best, best_x, best_y = math.inf, 0.0, 0.0
        if traits[mask, 1]:
            best, best_x, best_y = _sweep_walls(walls, a, dx, dy, 0.0)
        first, node = WALL if best <= 1 else NOTHING, _ROOT
        while True:
            j, node = _next(
                scene, node, a, dx * min(best, 1.0), dy * min(best, 1.0), _asker(traits, probe_tags, i, _ANY)
            )
            if j < 0:
                break
            time, nx, ny = _meet(scene, probes, probe_tags, i, j, 0.0)
            if time < best or (time == best and j < first):
                best, best_x, best_y, first = time, nx, ny, j
        contacts[i, 0], contacts[i, 1], contacts[i, 2], met[i] = min(best, 1.0), best_x, best_y, first


@lean_kernel
def pair_up(scene: Scene, probes: Doubles, probe_tags: Ints, chosen: Ints, found: Ints) -> int:
    """List the shapes that the chosen probes overlap, or passed in the tick. Returns how many, room or not.

    Each is `(probe * shapes + shape) * 2`, plus one if they overlap now.
    """
    shapes, tags, _, _, _, _, bends, _ = scene
    count = 0
    for place in range(len(chosen)):
        i = chosen[place]
        a, node = _shape(probes, i, probes[i, X], probes[i, Y]), _ROOT
        dx, dy, path, stray = probes[i, FROM_X] - a[0], probes[i, FROM_Y] - a[1], probe_tags[i, PATH], 0.0
        for bend in range(bends.shape[1] if path >= 0 else 0):
            if bends[path, bend, 0] < 1:
                stray = max(stray, math.hypot(bends[path, bend, 1] - a[0], bends[path, bend, 2] - a[1]))
        around = (a[0], a[1], a[2], a[3], a[4] + stray, a[5], a[6])
        while True:
            j, node = _next(scene, node, around, dx, dy, _asker(scene[5], probe_tags, i, _ANY))
            if j < 0:
                break
            now = _gap(a, _shape(shapes, j, shapes[j, X], shapes[j, Y]))[0] < -TOUCH
            if not now:
                still = shapes[j, X] == shapes[j, FROM_X] and shapes[j, Y] == shapes[j, FROM_Y]
                if still and dx == 0 and dy == 0 and path < 0 and tags[j, PATH] < 0:
                    continue
                # The margin is for a mover that slides along a trigger's edge.
                if _meet(scene, probes, probe_tags, i, j, -2 * SKIN)[0] > 1:
                    continue
            if count < len(found):
                found[count] = (i * len(shapes) + j) * 2 + now
            count += 1
    return count


@lean_kernel
def in_walls(walls: Flags, probes: Doubles, found: Flags) -> None:
    for i in range(len(probes)):
        x, y = probes[i, X], probes[i, Y]
        inside = _is_wall(walls, math.floor(x), math.floor(y))
        found[i] = inside or _deepest_wall(walls, _shape(probes, i, x, y))[0] < -TOUCH


@lean_kernel
def _slide(scene: Scene, i: int, wish_x: float, wish_y: float, path: int) -> int:
    """Move a shape as far along a wish as it can go. Returns what was last in its way."""
    shapes, tags, _, _, _, _, bends, walls = scene
    x, y, dx, dy = shapes[i, X], shapes[i, Y], wish_x, wish_y
    size = max(shapes[i, RADIUS] + min(shapes[i, HALF_X], shapes[i, HALF_Y]), TOUCH)
    skin = min(max(SKIN, 3e-7 * max(abs(x), abs(y))), 0.5 * size)  # far out, float32 is coarser than SKIN
    left, last_x, last_y, obstacle = 1.0, 0.0, 0.0, NOTHING
    for turn in range(SLIDES):
        a, length = _shape(shapes, i, x, y), math.hypot(dx, dy)
        if length < 1e-9:
            break
        best, nx, ny = _sweep_walls(walls, a, dx, dy, -skin)
        first, node = WALL, _ROOT
        while True:
            j, node = _next(
                scene, node, a, dx * min(best, 1.0), dy * min(best, 1.0), _asker(scene[5], tags, i, _SOLID)
            )
            if j < 0:
                break
            time, mx, my = _sweep(a, _shape(shapes, j, shapes[j, X], shapes[j, Y]), dx, dy, -skin)
            if mx * dx + my * dy < -1e-9 * length and (time < best or (time == best and j < first)):
                best, nx, ny, first = time, mx, my, j
        if best > 1:
            x, y = x + dx, y + dy
            break
        # Back along its own way, which is known to be free, to where the whole shape touches.
        time = max(best + skin / min(nx * dx + ny * dy, -1e-300), 0.0)
        x, y, left, obstacle = x + dx * time, y + dy * time, left * (1 - time), first
        if path >= 0:
            bends[path, turn + 1, 0] = max(1 - left, EARLY)
            bends[path, turn + 1, 1], bends[path, turn + 1, 2] = x, y
        into = wish_x * nx + wish_y * ny
        dx, dy = (wish_x - into * nx) * left, (wish_y - into * ny) * left
        if into >= 0 or (time == 0 and dx * last_x + dy * last_y < -1e-9 * length):  # it is in a corner
            break
        last_x, last_y = nx, ny
    shapes[i, X], shapes[i, Y] = min(max(x, -FAR), FAR), min(max(y, -FAR), FAR)
    return obstacle


@lean_kernel
def _come_out(scene: Scene, i: int) -> None:
    """Slide out of the walls and the hard bodies that a shape is in, the deepest first."""
    shapes, tags, walls = scene[0], scene[1], scene[7]
    for _ in range(SLIDES):
        a, node, first = _shape(shapes, i, shapes[i, X], shapes[i, Y]), _ROOT, WALL
        least, nx, ny = _deepest_wall(walls, a)
        while True:
            j, node = _next(scene, node, a, 0.0, 0.0, _asker(scene[5], tags, i, _HARD))
            if j < 0:
                break
            gap, mx, my = _gap(a, _shape(shapes, j, shapes[j, X], shapes[j, Y]))
            if gap < least or (gap == least and j < first):
                least, nx, ny, first = gap, mx, my, j
        if least > -0.25 * TOUCH:
            break
        _slide(scene, i, -least * nx, -least * ny, _NO_PATH)


@lean_kernel
def move(scene: Scene, movers: Ints, wishes: Doubles, moves: Doubles, obstacles: Ints) -> None:
    """Move each in turn, and note its way in `bends`: rows of (time, x, y), unused where the time is 1."""
    shapes, bends = scene[0], scene[6]
    for path in range(len(movers)):
        i = movers[path]
        _come_out(scene, i)
        x, y = shapes[i, X], shapes[i, Y]
        bends[path, 0, 0], bends[path, 0, 1], bends[path, 0, 2] = EARLY, x, y
        obstacles[path] = _slide(scene, i, wishes[path, 0], wishes[path, 1], path)
        _come_out(scene, i)
        moves[path, 0], moves[path, 1] = shapes[i, X] - x, shapes[i, Y] - y
