"""The kernel that reviews workers: it finds each a place to work, sends it there, and fills and empties it.

A place is found by a search outward from the worker, so it is the nearest by walking, and can be reached.
"""

import math
from typing import Any, NamedTuple

from rabble.components import Doing, Job, SteerMode, Travel
from rabble.engine.kernels import inlined, lean_kernel

Array = Any

NONE, GATHER, BUILD, REPAIR = (int(each) for each in Job)
NOTHING, WALKING, WORKING, RETURNING, WAITING, DEFENDING = (int(each) for each in Doing)
_IDLE, _HOLD = int(SteerMode.IDLE), int(SteerMode.HOLD)
_STOPPED, _MOVING = int(Travel.IDLE), int(Travel.MOVING)
# What a review leaves for Python to do: a bit each.
DELIVERED, EMPTIED, FREED, THWARTED, AT_PLAN, BUILDING, REPAIRING, ALARMED = (1 << bit for bit in range(8))
_A_DEPOSIT, _A_DEPOT, _THE_BOX = 0, 1, 2

FAR_OFF = 24.0  # from further than this it just heads for its work, which lets a group share a route...
NEARING = 14.0  # ...and picks its place at this distance
LOOSELY = 2.0  # the `within` of such a journey
AT_PLACE = 0.3
REACH = 0.9  # between its edge and its work, if it can get no nearer
STRETCH = 1.8  # the same, once it has been held up for `JAMMED` seconds
BAULKED, JAMMED, STUCK = 0.4, 1.5, 3.0
RETRY = 2.0  # seconds between searches for a depot
# In cells of walking: what it minds another worker's place, a change of deposit, and a full deposit.
TAKEN, CHANGE, FULL = 2.5, 4.0, 8.0


class Crew(NamedTuple):
    """Columns of the workers."""

    job: Array
    doing: Array
    target: Array
    plan: Array
    load: Array
    carrying: Array
    progress: Array
    good: Array
    patch: Array
    depot: Array
    sent_to: Array
    post: Array
    held_up: Array
    seeking: Array
    capacity: Array
    rate: Array
    skill: Array
    radius: Array
    mode: Array
    goal: Array
    within: Array
    status: Array
    led: Array
    facing: Array


class Things(NamedTuple):
    """Columns of all that they deal with."""

    ids: Array
    xy: Array
    faction: Array
    is_fixed: Array
    width: Array
    height: Array
    is_deposit: Array
    good: Array
    amount: Array
    ease: Array
    room: Array
    is_depot: Array
    takes: Array
    is_site: Array
    is_mortal: Array
    health: Array
    full_health: Array
    hit_tick: Array


class Land(NamedTuple):
    """`owner` is each cell's place in `rows`, or -1. `marks` is scratch, which is left as zeros."""

    blocked: Array
    owner: Array
    rows: Array
    depots: Array
    plans: Array  # the number and the box of each
    marks: Array  # visited, claimed, and two rows for the queue


class Tally(NamedTuple):
    """By row: how many are sent to a thing and at work on it, their skill, and each worker's news."""

    sent: Array
    busy: Array
    effort: Array
    news: Array
    brought: Array


@inlined
def _box(things: Things, row: int) -> tuple[int, int, int, int]:
    left = math.floor(things.xy[row, 0] - things.width[row] / 2 + 0.5)
    top = math.floor(things.xy[row, 1] - things.height[row] / 2 + 0.5)
    return left, top, left + things.width[row], top + things.height[row]


@inlined
def _offset(x: float, y: float, box: tuple[int, int, int, int]) -> tuple[float, float]:
    """To the nearest point of the box."""
    return min(max(x, box[0]), box[2]) - x, min(max(y, box[1]), box[3]) - y


@inlined
def _cell(land: Land, x: float, y: float) -> int:
    height, width = land.blocked.shape
    return int(min(max(y, 0), height - 1)) * width + int(min(max(x, 0), width - 1))  # type: ignore[no-any-return]


@lean_kernel
def _takes(crew: Crew, things: Things, me: int, row: int) -> bool:
    if row < 0 or not things.is_depot[row] or things.is_site[row] or not things.is_fixed[row]:
        return False
    is_wanted = not things.takes[row] or things.takes[row] == crew.carrying[me]
    return bool(is_wanted and things.faction[row] == things.faction[me])


@lean_kernel
def _find_place(
    crew: Crew,
    things: Things,
    land: Land,
    tally: Tally,
    me: int,
    wanted: int,
    target: int,
    box: tuple[int, int, int, int],
    roam: float,
) -> tuple[int, int, int, int]:
    """The best cell beside what is wanted or -1, the side that it is on, its row, and the cells searched."""
    height, width = land.blocked.shape
    visited, claimed, queue, depths = land.marks[0], land.marks[1], land.marks[2], land.marks[3]
    from_x, from_y = things.xy[me, 0], things.xy[me, 1]
    queue[0], depths[0] = _cell(land, from_x, from_y), 0
    visited[queue[0]] = 1
    head, tail, best, found, found_side, found_row = 0, 1, math.inf, -1, 0, -1
    while head < tail and 0.85 * depths[head] <= best:
        cell, depth = queue[head], depths[head]
        head += 1
        y, x = divmod(cell, width)
        for side in range(4):
            nx, ny = x + (side == 0) - (side == 1), y + (side == 2) - (side == 3)
            if not (0 <= nx < width and 0 <= ny < height):
                continue
            place = land.owner[ny, nx]
            if place < 0 and not land.blocked[ny, nx] and not visited[ny * width + nx]:
                visited[ny * width + nx] = 1
                queue[tail], depths[tail] = ny * width + nx, depth + 1
                tail += 1
            row, minds = target, 0.0
            if wanted == _THE_BOX:
                if not (box[0] <= nx < box[2] and box[1] <= ny < box[3]):
                    continue
                if box[0] <= x < box[2] and box[1] <= y < box[3]:
                    continue
            elif place < 0:
                continue
            elif wanted == _A_DEPOT:
                row = land.rows[place]
                if not _takes(crew, things, me, row):
                    continue
            else:
                row = land.rows[place]
                if not (things.is_deposit[row] and things.good[row] == crew.good[me] and things.amount[row]):
                    continue
                if row != target:
                    dx, dy = things.xy[row, 0] - crew.patch[me, 0], things.xy[row, 1] - crew.patch[me, 1]
                    away = math.sqrt(dx * dx + dy * dy)
                    if away > roam:
                        continue
                    minds = CHANGE + 1.5 * away if target >= 0 else 0.7 * away
                others = tally.sent[row] - (row == target)
                if 0 < things.room[row] <= others:
                    minds += FULL * min(others / things.room[row], 2.0)
            if land.owner[y, x] >= 0:  # it has been caught under something
                continue
            dx, dy = x + 0.5 - from_x, y + 0.5 - from_y
            score = minds + TAKEN * min(claimed[cell], 4) + 0.5 * (depth + math.sqrt(dx * dx + dy * dy))
            if score < best:
                best, found, found_side, found_row = score, cell, side, row
    for place in range(tail):
        visited[queue[place]] = 0
    return found, found_side, found_row, tail


@lean_kernel
def _send(crew: Crew, things: Things, me: int, x: float, y: float, within: float) -> None:
    crew.goal[me, 0] = crew.sent_to[me, 0] = x
    crew.goal[me, 1] = crew.sent_to[me, 1] = y
    crew.within[me], crew.status[me], crew.led[me] = within, _MOVING, False
    crew.post[me, 0], crew.post[me, 1], crew.held_up[me] = things.xy[me, 0], things.xy[me, 1], 0.0
    crew.doing[me] = RETURNING if crew.job[me] == GATHER and crew.load[me] else WALKING
    if crew.mode[me] == _HOLD:
        crew.mode[me] = _IDLE


@lean_kernel
def _stand(crew: Crew, me: int, doing: int) -> None:
    crew.doing[me], crew.status[me], crew.held_up[me] = doing, _STOPPED, 0.0
    crew.mode[me] = _HOLD if doing == WORKING else _IDLE
    crew.sent_to[me, 0], crew.sent_to[me, 1] = crew.goal[me, 0], crew.goal[me, 1]


@lean_kernel
def _set_out(
    crew: Crew,
    things: Things,
    land: Land,
    tally: Tally,
    me: int,
    target: int,
    box: tuple[int, int, int, int],
    roam: float,
) -> int:
    """Send it to a depot with its load, or else to its work. Returns the cells searched."""
    x, y = things.xy[me, 0], things.xy[me, 1]
    wanted = _THE_BOX if crew.job[me] != GATHER else _A_DEPOT if crew.load[me] else _A_DEPOSIT
    to_x, to_y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    if wanted == _A_DEPOSIT:
        to_x, to_y = crew.patch[me, 0], crew.patch[me, 1]
    away = math.inf if wanted == _A_DEPOT else math.hypot(to_x - x, to_y - y)
    for place in range(len(land.depots) if wanted == _A_DEPOT else 0):
        row = land.depots[place]
        distance = math.hypot(things.xy[row, 0] - x, things.xy[row, 1] - y)
        if distance < away and _takes(crew, things, me, row):
            away, to_x, to_y, crew.depot[me] = distance, things.xy[row, 0], things.xy[row, 1], things.ids[row]
    if FAR_OFF < away < math.inf and not crew.seeking[me]:
        crew.seeking[me] = True
        _send(crew, things, me, to_x, to_y, LOOSELY)
        return 0
    cell, side, row, work = -1, 0, -1, 0
    if away < math.inf:
        cell, side, row, work = _find_place(crew, things, land, tally, me, wanted, target, box, roam)
    if cell < 0:
        crew.seeking[me] = True
        _stand(crew, me, WAITING if wanted == _A_DEPOT else NOTHING)
        if wanted != _A_DEPOT:
            tally.news[me] |= THWARTED * (wanted == _THE_BOX or target >= 0) | FREED * (wanted == _THE_BOX)
            crew.job[me] = crew.job[me] if wanted == _THE_BOX else NONE
        return work
    if wanted == _A_DEPOT:
        crew.depot[me] = things.ids[row]
    elif wanted == _A_DEPOSIT and row != target:
        tally.sent[row] += 1
        if target >= 0:
            tally.sent[target] -= 1
        crew.target[me], crew.progress[me] = things.ids[row], 0.0
        crew.patch[me, 0], crew.patch[me, 1] = things.xy[row, 0], things.xy[row, 1]
    land.marks[1, cell] += 1
    cell_y, cell_x = divmod(cell, land.blocked.shape[1])
    lean = max(0.4 - crew.radius[me], 0.0)
    to_x = cell_x + 0.5 + lean * ((side == 0) - (side == 1))
    to_y = cell_y + 0.5 + lean * ((side == 2) - (side == 3))
    _send(crew, things, me, to_x, to_y, 0.1)
    return work


@lean_kernel
def _travel(crew: Crew, things: Things, me: int, gap: float, seconds: float) -> bool:
    """Whether it has got there. If it needs a new place to go to, it is left doing nothing."""
    x, y = things.xy[me, 0], things.xy[me, 1]
    crew.held_up[me] += seconds
    if math.hypot(x - crew.post[me, 0], y - crew.post[me, 1]) > 0.4:
        crew.post[me, 0], crew.post[me, 1], crew.held_up[me] = x, y, 0.0
    left, held_up = math.hypot(x - crew.sent_to[me, 0], y - crew.sent_to[me, 1]), crew.held_up[me]
    stopped = crew.status[me] != _MOVING
    near = AT_PLACE if crew.doing[me] == WALKING else math.inf  # any part of a depot's edge will do
    if gap <= REACH and (stopped or held_up > BAULKED or (left <= near and gap <= AT_PLACE + 0.2)):
        return True
    if gap <= STRETCH and left <= 2 * STRETCH and (stopped or held_up > JAMMED):
        return True
    if stopped or held_up > STUCK or (crew.within[me] >= LOOSELY and left < NEARING):
        crew.doing[me] = NOTHING
    return False


@lean_kernel
def _work(crew: Crew, things: Things, tally: Tally, me: int, target: int, seconds: float) -> None:
    crew.mode[me] = _HOLD
    if crew.job[me] != GATHER:
        tally.news[me] |= AT_PLAN if target < 0 else BUILDING if crew.job[me] == BUILD else REPAIRING
        if target >= 0:
            tally.effort[target] += crew.skill[me]
        return
    crew.progress[me] += seconds * crew.rate[me] * things.ease[target]
    load = min(crew.capacity[me], things.amount[target])
    if crew.progress[me] >= load - 1e-9:
        things.amount[target] -= load
        crew.load[me], crew.carrying[me], crew.progress[me] = load, things.good[target], 0.0
        tally.busy[target] -= 1
        tally.news[me] |= EMPTIED * (things.amount[target] == 0)
        _stand(crew, me, NOTHING)


@lean_kernel
def _review_one(
    crew: Crew, things: Things, land: Land, tally: Tally, me: int, target: int, depot: int, seconds: float
) -> tuple[int, int, int, int]:
    """Returns the box of its work. It is left doing nothing if it is to set out."""
    job, box = crew.job[me], (0, 0, 0, 0)
    if target >= 0:
        box = _box(things, target)
    elif job != GATHER:
        for place in range(len(land.plans)):
            if land.plans[place, 0] == crew.plan[me]:
                box = land.plans[place, 1], land.plans[place, 2], land.plans[place, 3], land.plans[place, 4]
        if box[2] == box[0]:
            tally.news[me] |= FREED
            return box
    laden = job == GATHER and crew.load[me] > 0
    if laden and crew.doing[me] == WAITING:
        crew.held_up[me] += seconds
        crew.doing[me] = WAITING if crew.held_up[me] < RETRY else NOTHING
        return box
    if laden and not _takes(crew, things, me, depot):
        crew.doing[me] = NOTHING
    if not laden and job == GATHER and target < 0:
        if crew.doing[me] == WALKING and crew.within[me] >= LOOSELY:  # it can't know from there
            _travel(crew, things, me, math.inf, seconds)
        else:
            crew.doing[me] = NOTHING
        return box
    if crew.doing[me] == NOTHING:
        return box
    dx, dy = _offset(things.xy[me, 0], things.xy[me, 1], _box(things, depot) if laden else box)
    gap = math.hypot(dx, dy) - crew.radius[me]
    if crew.doing[me] == WORKING:
        if gap > STRETCH + 0.5:
            _stand(crew, me, NOTHING)
        else:
            _work(crew, things, tally, me, target, seconds)
        return box
    if crew.doing[me] != WAITING and not _travel(crew, things, me, gap, seconds):
        return box
    crew.seeking[me] = False
    if laden:
        tally.news[me] |= DELIVERED
        tally.brought[me], crew.load[me], crew.doing[me] = crew.load[me], 0, NOTHING
    elif job == GATHER and 0 < things.room[target] <= tally.busy[target]:
        if crew.doing[me] != WAITING:
            _stand(crew, me, WAITING)
    elif crew.doing[me] == WAITING and gap > REACH:
        crew.doing[me] = NOTHING
    else:
        _stand(crew, me, WORKING)
        if target >= 0:
            tally.busy[target] += 1
        if dx or dy:
            crew.facing[me] = math.atan2(dy, dx)
    return box


@lean_kernel
def review(
    rows: Array,
    targets: Array,
    depots: Array,
    crew: Crew,
    things: Things,
    land: Land,
    tally: Tally,
    seconds: float,
    since: int,
    roam: float,
    budget: int,
) -> int:
    """Returns all the bits of news. Those that `budget` leaves without a search get it another time."""
    claimed, news = land.marks[1], 0
    for place in range(len(rows)):
        me, target, job = rows[place], targets[place], crew.job[rows[place]]
        if crew.doing[me] != NOTHING:
            is_mine = crew.goal[me, 0] == crew.sent_to[me, 0] and crew.goal[me, 1] == crew.sent_to[me, 1]
            if not is_mine or (job == NONE and crew.doing[me] != DEFENDING):
                tally.news[me] |= ALARMED * (crew.doing[me] == DEFENDING)
                job = crew.job[me] = NONE
                if is_mine:
                    _stand(crew, me, NOTHING)
                elif crew.doing[me] != DEFENDING:
                    crew.doing[me] = NOTHING
                    crew.mode[me] = _IDLE if crew.status[me] == _MOVING else crew.mode[me]
        if crew.doing[me] == DEFENDING or (things.is_mortal[me] and things.hit_tick[me] >= since):
            tally.news[me] |= ALARMED
        if target >= 0 and job != NONE and things.is_fixed[target]:
            if job == GATHER:
                is_due = things.is_deposit[target] and things.amount[target] > 0
            elif job == BUILD:
                is_due = things.is_site[target]
            else:
                is_due = things.is_mortal[target] and things.health[target] < things.full_health[target]
            targets[place] = target = target if is_due else -1
        else:
            targets[place] = target = -1
        if target >= 0:
            tally.sent[target] += 1
            tally.busy[target] += crew.doing[me] == WORKING
        if crew.doing[me] == WORKING:
            claimed[_cell(land, things.xy[me, 0], things.xy[me, 1])] += 1
        elif crew.doing[me] in (WALKING, RETURNING):
            claimed[_cell(land, crew.sent_to[me, 0], crew.sent_to[me, 1])] += 1
    for turn in range(len(rows)):
        place = (turn + 7919 * max(since, 0)) % len(rows)  # nobody is always first at a deposit, or last
        me, target = rows[place], targets[place]
        if crew.job[me] != NONE and crew.doing[me] != DEFENDING:
            if target >= 0 and crew.job[me] == GATHER and not things.amount[target]:
                target = -1
            box = _review_one(crew, things, land, tally, me, target, depots[place], seconds)
            if crew.doing[me] == NOTHING and not tally.news[me] & FREED and budget > 0:
                budget -= _set_out(crew, things, land, tally, me, target, box, roam)
        news |= tally.news[me]
    for cell in range(len(claimed)):
        claimed[cell] = 0
    return news
