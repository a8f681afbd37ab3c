"""The one search behind hearing, alerts and targets: each seeker finds the item with the lowest score.

    score = distance + crowding * claims + muffling * wall cells between - gain * worth

Items are in the k-d tree of `perception/_tree.py`. Each node has a summary of the best case among its items,
so a search passes over friends, the much claimed and the faint without visiting them, at any range.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel

Bools = NDArray[np.bool_]
Doubles = NDArray[np.float64]
Longs = NDArray[np.int64]

START, END, CHILD = range(3)  # of nodes, as in _tree.py
# The columns of an item's `amounts` and `labels`. A node's summaries have the same.
WORTH, REACH = range(2)
ENTITY, FACTION, KIND, CLAIMS, ABOVE = range(5)  # ABOVE is an item's leaf, or a node's parent
# The columns of a seeker's `wishes`. Its `selves` are ENTITY, FACTION, KIND and HELD.
X, Y, RANGE, LIMIT, GAIN, MUFFLING, CROWDING, LOYALTY = range(8)
HELD = 3  # the item that it has claimed
NONE = -1  # no item; any kind; or in a summary, more than one faction or kind
_FRIENDLY = 1  # as in stances.py

# numba compiles a helper again for each literal and each width of integer that it is given.
_int64 = cast(Callable[[object], int], np.int64)


class Tree(NamedTuple):
    points: Doubles  # by item
    amounts: Doubles
    labels: Longs
    order: Longs  # the items, leaf by leaf
    nodes: Longs
    boxes: Doubles
    node_amounts: Doubles
    node_labels: Longs
    stack: Longs
    side_of: Longs
    stances: Longs
    walls: Bools  # empty on the open plane


@lean_kernel
def summarise(tree: Tree) -> None:
    """The boxes are measured again too, as the tree may have been built on places that were moved."""
    nodes, labels, summary = tree.nodes, tree.labels, tree.node_labels
    summary[0, ABOVE] = NONE
    for node in range(len(nodes) - 1, -1, -1):
        child = nodes[node, CHILD]
        amounts, parts = (tree.node_amounts, summary) if child else (tree.amounts, labels)
        start, end = (child, child + 2) if child else (nodes[node, START], nodes[node, END])
        first = start if child else tree.order[start]
        worth, reach = amounts[first, WORTH], amounts[first, REACH]
        faction, kind, claims = parts[first, FACTION], parts[first, KIND], parts[first, CLAIMS]
        left = top = math.inf
        right = bottom = -math.inf
        corners, far = (tree.boxes, 2) if child else (tree.points, 0)
        for at in range(start, end):
            part = at if child else tree.order[at]
            left, top = min(left, corners[part, 0]), min(top, corners[part, 1])
            right, bottom = max(right, corners[part, far]), max(bottom, corners[part, far + 1])
            worth, reach = max(worth, amounts[part, WORTH]), max(reach, amounts[part, REACH])
            faction = faction if parts[part, FACTION] == faction else NONE
            kind = kind if parts[part, KIND] == kind else NONE
            claims = min(claims, parts[part, CLAIMS])
            parts[part, ABOVE] = node
        tree.boxes[node, 0], tree.boxes[node, 1], tree.boxes[node, 2], tree.boxes[node, 3] = (
            left,
            top,
            right,
            bottom,
        )
        tree.node_amounts[node, WORTH], tree.node_amounts[node, REACH] = worth, reach
        summary[node, FACTION], summary[node, KIND], summary[node, CLAIMS] = faction, kind, claims


@lean_kernel
def _add_claims(tree: Tree, item: int, claims: int) -> None:
    labels, summary = tree.labels, tree.node_labels
    labels[item, CLAIMS] += claims
    node, fewest = labels[item, ABOVE], labels[item, CLAIMS]
    for at in range(tree.nodes[node, START], tree.nodes[node, END]):
        fewest = min(fewest, labels[tree.order[at], CLAIMS])
    while node != NONE and summary[node, CLAIMS] != fewest:
        summary[node, CLAIMS] = fewest
        node = summary[node, ABOVE]
        if node != NONE:
            child = tree.nodes[node, CHILD]
            fewest = min(summary[child, CLAIMS], summary[child + 1, CLAIMS])


@lean_kernel
def _walls_between(walls: Bools, ax: float, ay: float, bx: float, by: float, most: float) -> float:
    """Count until there are more than `most`. It is the walk of sight, which heeds neither end's cell."""
    height, width = walls.shape
    if not (0 <= ax < width and 0 <= ay < height and 0 <= bx < width and 0 <= by < height):
        return math.inf
    x, y, end_x, end_y = int(ax), int(ay), int(bx), int(by)
    step_x, step_y = (1 if bx > ax else -1), (1 if by > ay else -1)
    count = 0.0
    while (x != end_x or y != end_y) and count <= most:
        corner_x, corner_y = x + (step_x > 0), y + (step_y > 0)
        lean = abs(ay - corner_y) * abs(bx - corner_x) - abs(ax - corner_x) * abs(by - corner_y)
        across = (x != end_x) & ((y == end_y) | (lean >= 0))
        down = (y != end_y) & ((x == end_x) | (lean <= 0))
        grazed = across and down and (walls[y, x + step_x] or walls[y + step_y, x])
        x += step_x * across
        y += step_y * down
        count += grazed or (walls[y, x] and (x != end_x or y != end_y))
    return count


@lean_kernel
def _suits(
    side_of: Longs, stances: Longs, wanted: int, mine: int, my_kind: int, faction: int, kind: int
) -> bool:
    if my_kind != NONE and kind != NONE and kind != my_kind:
        return False
    if faction == NONE:
        return True
    side = side_of[mine]
    stance = _FRIENDLY if faction == mine and side == len(stances) - 1 else stances[side, side_of[faction]]
    return bool(stance & wanted)


@lean_kernel
def _gap(boxes: Doubles, node: int, x: float, y: float) -> float:
    dx = max(max(boxes[node, 0] - x, x - boxes[node, 2]), 0.0)
    dy = max(max(boxes[node, 1] - y, y - boxes[node, 3]), 0.0)
    return math.sqrt(dx * dx + dy * dy)


@lean_kernel
def _distance(points: Doubles, item: int, x: float, y: float) -> float:
    dx, dy = points[item, 0] - x, points[item, 1] - y
    return math.sqrt(dx * dx + dy * dy)


@lean_kernel
def _best(tree: Tree, wishes: Doubles, selves: Longs, seeker: int, wanted: int) -> tuple[int, float]:
    """The item and its score. A tie goes to the one held, and then to the first."""
    points, amounts, labels, order, nodes, boxes, node_amounts, summary, stack, side_of, stances, walls = tree
    x, y, sight = wishes[seeker, X], wishes[seeker, Y], wishes[seeker, RANGE]
    gain, crowding = wishes[seeker, GAIN], wishes[seeker, CROWDING]
    muffling = wishes[seeker, MUFFLING] if walls.size else 0.0
    me, mine, kind = selves[seeker, ENTITY], selves[seeker, FACTION], selves[seeker, KIND]
    held, loyalty = selves[seeker, HELD], wishes[seeker, LOYALTY]
    found, best, beaten_by = _int64(NONE), wishes[seeker, LIMIT], len(points)
    if held != NONE and _suits(
        side_of, stances, wanted, mine, kind, labels[held, FACTION], labels[held, KIND]
    ):
        distance = _distance(points, held, x, y)
        hidden = muffling > 0 and _walls_between(walls, x, y, points[held, 0], points[held, 1], 0.0) > 0
        if distance <= sight + loyalty and labels[held, ENTITY] != me and not hidden:
            found, beaten_by = held, 0
            best = distance + crowding * (labels[held, CLAIMS] - 1) - gain * amounts[held, WORTH] - loyalty
    stack[0], depth = 0, 1
    while depth:
        depth -= 1
        node = stack[depth]
        gap = _gap(boxes, node, x, y)
        if gap > min(sight, node_amounts[node, REACH]):
            continue
        if gap + crowding * summary[node, CLAIMS] - gain * node_amounts[node, WORTH] > best:
            continue
        if not _suits(side_of, stances, wanted, mine, kind, summary[node, FACTION], summary[node, KIND]):
            continue
        child = nodes[node, CHILD]
        if child:
            first = _gap(boxes, child, x, y) + crowding * summary[child, CLAIMS]
            second = _gap(boxes, child + 1, x, y) + crowding * summary[child + 1, CLAIMS]
            swap = second - gain * node_amounts[child + 1, WORTH] < first - gain * node_amounts[child, WORTH]
            stack[depth], stack[depth + 1] = child + 1 - swap, child + swap
            depth += 2
            continue
        for at in range(nodes[node, START], nodes[node, END]):
            item = order[at]
            distance = _distance(points, item, x, y)
            score = distance + crowding * labels[item, CLAIMS] - gain * amounts[item, WORTH]
            far = (score > best) | (distance > min(sight, amounts[item, REACH]))
            if far | (item == held) | (labels[item, ENTITY] == me):
                continue
            if not _suits(side_of, stances, wanted, mine, kind, labels[item, FACTION], labels[item, KIND]):
                continue
            if muffling > 0:
                most = (best - score) / muffling + 1 if muffling < math.inf else 0.0
                count = _walls_between(walls, x, y, points[item, 0], points[item, 1], most)
                if count:
                    score += muffling * count
            if score < best or (score == best and item < beaten_by and score < math.inf):
                found, best, beaten_by = item, score, item
    return found, best


@lean_kernel
def find_best(
    tree: Tree, wishes: Doubles, selves: Longs, seekers: Longs, wanted: int, found: Longs, scores: Doubles
) -> None:
    for at in range(len(seekers)):
        found[at], scores[at] = _best(tree, wishes, selves, seekers[at], wanted)


@lean_kernel
def _claim(tree: Tree, selves: Longs, seeker: int, item: int) -> None:
    if selves[seeker, HELD] != NONE:
        _add_claims(tree, selves[seeker, HELD], _int64(-1))
    if item != NONE:
        _add_claims(tree, item, _int64(1))
    selves[seeker, HELD] = item


@lean_kernel
def claim_uncontested(tree: Tree, selves: Longs, seekers: Longs, items: Longs, touched: Bools) -> int:
    """Grant each wish whose grounds no earlier one has changed. Moves the other seekers to the front."""
    count = 0
    for at in range(len(seekers)):
        seeker, item = seekers[at], items[at]
        held = selves[seeker, HELD]
        if item != NONE and (touched[item] or (held != NONE and touched[held])):
            seekers[count] = seeker
            count += 1
        else:
            _claim(tree, selves, seeker, item)
            touched[item] = touched[held] = True  # NONE is a spare place at the end
    return count


@lean_kernel
def claim_in_turn(tree: Tree, wishes: Doubles, selves: Longs, seekers: Longs, wanted: int) -> None:
    for seeker in seekers:
        _claim(tree, selves, seeker, _best(tree, wishes, selves, seeker, wanted)[0])


@lean_kernel
def count_near(tree: Tree, wishes: Doubles, selves: Longs, wanted: int, most: int, counts: Longs) -> None:
    """How many items each seeker has in range, itself apart, up to `most`."""
    points, _, labels, order, nodes, boxes, _, summary, stack, side_of, stances, _ = tree
    anything = _int64(NONE)
    for seeker in range(len(wishes)):
        x, y, sight, mine = (
            wishes[seeker, X],
            wishes[seeker, Y],
            wishes[seeker, RANGE],
            selves[seeker, FACTION],
        )
        stack[0], depth, count = 0, 1, 0
        while depth and count < most:
            depth -= 1
            node = stack[depth]
            if _gap(boxes, node, x, y) > sight:
                continue
            if not _suits(side_of, stances, wanted, mine, anything, summary[node, FACTION], anything):
                continue
            child = nodes[node, CHILD]
            if child:
                stack[depth], stack[depth + 1] = child, child + 1
                depth += 2
                continue
            for at in range(nodes[node, START], nodes[node, END]):
                item = order[at]
                if _distance(points, item, x, y) <= sight and labels[item, ENTITY] != selves[seeker, ENTITY]:
                    count += _suits(side_of, stances, wanted, mine, anything, labels[item, FACTION], anything)
        counts[seeker] = min(count, most)
