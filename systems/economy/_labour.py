"""The kernel that reviews workers: it finds each a place to work, sends it there, and fills and empties it.

A place is found by a search outward from the worker, so it is the nearest by walking, and can be reached.
Workers and things are the records of `records.py`, in which a point is a complex number.
"""

import math
from typing import Any, TypeAlias

from rabble.components import Doing, Job, SteerMode, Travel
from rabble.engine.kernels import lean_kernel

Array: TypeAlias = Any
Record: TypeAlias = Any

NONE, GATHER, BUILD, REPAIR = (int(each) for each in Job)
NOTHING, WALKING, WORKING, RETURNING, WAITING, DEFENDING = (int(each) for each in Doing)
_IDLE, _HOLD = int(SteerMode.IDLE), int(SteerMode.HOLD)
_STOPPED, _MOVING = int(Travel.IDLE), int(Travel.MOVING)
# What a review leaves for Python to do: a bit each.
DELIVERED, EMPTIED, FREED, THWARTED, AT_PLAN, BUILT, REPAIRING, ALARMED = (1 << bit for bit in range(8))
FIRST_HEALTH = 0.1  # the share that a site starts with
PLANS = 2**60  # a planned site is a thing too, whose id is its number and this

FAR_OFF = 24.0  # from further than this it just heads for its work, which lets a group share a route...
NEARING = 14.0  # ...and picks its place at this distance
LOOSELY = 2.0  # the `within` of such a journey
AT_PLACE = 0.3
REACH = 0.9  # between its edge and its work, if it can get no nearer
STRETCH = 1.8  # the same, once it has been held up for `JAMMED` seconds
BAULKED, SHUT_IN, JAMMED, STUCK = 0.4, 0.5, 1.5, 3.0  # seconds without headway
MOST_TRIES = 8  # then a builder gives up a trip. A gatherer, who holds no price, is more patient
RETRY = 2.0  # seconds between searches for a depot
# In cells of walking: what it minds another worker's place, a change of deposit, and a full deposit.
TAKEN, CHANGE, FULL = 2.5, 4.0, 8.0


@lean_kernel
def _length(step: complex) -> float:
    return math.sqrt(step.real * step.real + step.imag * step.imag)


@lean_kernel
def _cell(owner: Array, point: complex) -> int:
    height, width = owner.shape
    cell: int = int(min(max(point.imag, 0), height - 1)) * width + int(min(max(point.real, 0), width - 1))
    return cell


@lean_kernel
def _find(things: Array, entity: int) -> int:
    """Its place among the things, which are in order of id, or -1."""
    low, high = 0, len(things)
    while low < high:
        middle = (low + high) // 2
        if things[middle].id == entity:
            return middle
        low, high = (middle + 1, high) if things[middle].id < entity else (low, middle)
    return -1


@lean_kernel
def _takes(depot: Record, me: Record) -> bool:
    is_wanted = (depot.takes == 0) | (depot.takes == me.carrying)
    return bool(is_wanted & depot.is_depot & (depot.faction == me.faction) & (not depot.is_site))


@lean_kernel
def _reluctance(me: Record, thing: Record, is_mine: bool, roam: float) -> float:
    """How much further it would walk to do without this depot or deposit: inf for one of no use."""
    if me.laden:
        return 0.0 if _takes(thing, me) else math.inf
    if not (thing.is_deposit & (thing.good == me.good) & (thing.amount > 0)):
        return math.inf
    away = _length(thing.xy - me.patch)
    if (away > roam) & (not is_mine):
        return math.inf
    minds = 0.0 if is_mine else CHANGE + 1.5 * away if me.work >= 0 else 0.7 * away
    others = thing.sent - is_mine
    return minds + (FULL * min(others / thing.room, 2.0) if 0 < thing.room <= others else 0.0)


@lean_kernel
def _find_place(me: Record, things: Array, walls: Array, owner: Array, marks: Array, roam: float) -> int:
    """Leaves the best cell and what it is beside in `me.spot` and `me.found`. Returns the cells searched."""
    height, width = owner.shape
    marks[0].queued, marks[0].depth = _cell(owner, me.xy), 0
    marks[marks[0].queued].visited = True
    head, tail, best, least = 0, 1, math.inf, 0.0
    if (me.job == GATHER) & (not me.laden):  # what every choice costs is no reason to search on
        least = _reluctance(me, things[me.work], me.work >= 0, roam)
        for place in range(len(things) * (least > 0)):
            least = min(least, _reluctance(me, things[place], place == me.work, roam))
    while head < tail and least + 0.85 * marks[head].depth < best:
        cell, depth = marks[head].queued, marks[head].depth
        head += 1
        y, x = cell // width, cell % width
        for side in range(4):
            dx, dy = (side == 0) - (side == 1), (side == 2) - (side == 3)
            nx, ny = x + dx, y + dy
            if (nx < 0) | (nx >= width) | (ny < 0) | (ny >= height):
                continue
            place, minds = owner[ny, nx], 0.0
            if (place < 0) & (not walls[ny, nx]) & (not marks[ny * width + nx].visited):
                marks[ny * width + nx].visited = True
                marks[tail].queued, marks[tail].depth = ny * width + nx, depth + 1
                tail += 1
            if me.job != GATHER:  # a planned site owns no cells
                place, it = me.work, things[me.work]
                is_under = (it.left <= x) & (x < it.right) & (it.top <= y) & (y < it.bottom)
                if is_under | (nx < it.left) | (nx >= it.right) | (ny < it.top) | (ny >= it.bottom):
                    continue
            elif (place < 0) | (owner[y, x] >= 0):
                continue
            else:
                minds = _reluctance(me, things[place], place == me.work, roam)
            centre = complex(x + 0.5, y + 0.5)
            score = minds + TAKEN * min(marks[cell].claims, 4) + 0.5 * (depth + _length(centre - me.xy))
            if score < best:
                best, me.found, me.spot = score, place, centre + complex(dx, dy) * max(0.4 - me.radius, 0.0)
    for place in range(tail):
        marks[marks[place].queued].visited = False
    return tail


@lean_kernel
def _stand(me: Record) -> None:
    me.doing, me.status, me.mode, me.held_up, me.sent_to = NOTHING, _STOPPED, _IDLE, 0.0, me.goal


@lean_kernel
def _set_out(
    me: Record, things: Array, depots: Array, walls: Array, owner: Array, marks: Array, roam: float
) -> int:
    """Send it to a depot with its load, or else to its work. Returns the cells searched."""
    me.spot = me.patch if me.job == GATHER else things[me.work].xy
    away = math.inf if me.laden else _length(me.spot - me.xy)
    for place in range(len(depots) * me.laden):
        depot = things[depots[place]]
        if _takes(depot, me) & (_length(depot.xy - me.xy) < away):
            away, me.spot, me.depot = _length(depot.xy - me.xy), depot.xy, depot.id
    me.tries += 1
    me.found, searched, within = -1, 0, LOOSELY
    if not (FAR_OFF < away < math.inf and me.tries == 1):
        if away < math.inf and me.tries <= MOST_TRIES * (5 if me.job == GATHER else 1):
            searched, within = _find_place(me, things, walls, owner, marks, roam), 0.1
        if me.found < 0:
            _stand(me)
            if me.laden:
                me.doing, me.tries = WAITING, 1
            else:
                me.news |= THWARTED * (me.work >= 0) | FREED * (me.job != GATHER)
                me.job = NONE if me.job == GATHER else me.job
            return searched
        marks[_cell(owner, me.spot)].claims += 1
        found = things[me.found]
        if me.laden:
            me.depot = found.id
        elif me.found != me.work:
            found.sent += 1
            things[me.work].sent -= me.work >= 0
            me.target, me.patch, me.progress = found.id, found.xy, 0.0
    me.goal = me.sent_to = me.spot
    me.within, me.status, me.led, me.post, me.held_up = within, _MOVING, False, me.xy, 0.0
    me.doing = RETURNING if me.laden else WALKING
    me.mode = _IDLE if me.mode == _HOLD else me.mode
    return searched


@lean_kernel
def _travel(me: Record, gap: float, seconds: float) -> bool:
    """Whether it has got there. If it needs a new place to go to, it is left doing nothing."""
    me.held_up += seconds
    if _length(me.xy - me.post) > 0.4:
        me.post, me.held_up = me.xy, 0.0
    left, stopped = _length(me.xy - me.sent_to), me.status != _MOVING
    in_place = (me.laden | (left <= AT_PLACE)) & (gap <= AT_PLACE + 0.2)  # any part of a depot's edge will do
    in_reach = (gap <= REACH) & (stopped | (me.held_up > BAULKED))
    if in_place | in_reach | ((gap <= STRETCH) & (left <= 2 * STRETCH) & (stopped | (me.held_up > JAMMED))):
        return True
    if stopped | (me.held_up > STUCK) | ((me.within >= LOOSELY) & (left < NEARING)):
        me.doing = NOTHING
    return False


@lean_kernel
def _work(me: Record, thing: Record, seconds: float) -> None:
    if me.job != GATHER:
        me.news |= AT_PLAN * (thing.id > PLANS) | REPAIRING * (me.job == REPAIR)
        thing.hands += 1
        thing.effort += me.skill
        return
    me.progress += seconds * me.rate * thing.ease
    load = min(me.capacity, thing.amount)
    if me.progress >= load - 1e-9:
        thing.amount -= load
        thing.busy -= 1
        me.load, me.carrying, me.progress, me.laden = load, thing.good, 0.0, True
        me.news |= EMPTIED * (thing.amount == 0)
        _stand(me)


@lean_kernel
def _carry_on(me: Record, thing: Record, in_the_way: bool, seconds: float) -> None:
    """With its depot, if it is laden, or else with its work."""
    x, y = me.xy.real, me.xy.imag
    step = complex(min(max(x, thing.left), thing.right) - x, min(max(y, thing.top), thing.bottom) - y)
    gap = _length(step) - me.radius
    if me.doing == WORKING:
        if gap > STRETCH + 0.5:
            _stand(me)
        else:
            me.mode = _IDLE if in_the_way else _HOLD
            me.angle = math.atan2(step.imag, step.real)
            _work(me, thing, seconds)
    elif me.doing == WAITING or _travel(me, gap, seconds):
        me.tries = 0
        if me.laden:
            me.news |= DELIVERED
            me.brought, me.load, me.laden, me.doing = me.load, 0, False, NOTHING
        elif (me.job == GATHER) & (thing.room > 0) & (thing.room <= thing.busy):
            _stand(me)
            me.doing = WAITING
        elif (me.doing == WAITING) & (gap > REACH):
            me.doing = NOTHING
        else:
            _stand(me)
            thing.busy += 1
            me.doing, me.mode, me.angle = WORKING, _HOLD, math.atan2(step.imag, step.real)


@lean_kernel
def _take_stock(me: Record, things: Array, since: int) -> None:
    """Find out whether it still has its job, and whether its work is still there."""
    is_fighting, is_mine = me.doing == DEFENDING, me.goal == me.sent_to
    if (me.doing != NOTHING) & (not is_mine):
        me.job = NONE
        me.mode = _IDLE if (me.mode == _HOLD) & (me.status == _MOVING) else me.mode
        me.doing = DEFENDING if is_fighting else NOTHING
    elif (me.doing != NOTHING) & (me.job == NONE) & (not is_fighting):
        _stand(me)
    me.news = ALARMED * (is_fighting | (me.is_mortal & (me.hit_tick >= since)))
    me.laden = (me.job == GATHER) & (me.load > 0)
    me.work = _find(things, PLANS + me.plan if me.plan else me.target) if me.job != NONE else -1
    if me.work >= 0:
        it = things[me.work]
        is_due = (me.job == GATHER) & it.is_deposit | (me.job == BUILD) & (it.is_site | (it.id > PLANS))
        if is_due | (me.job == REPAIR) & it.is_mortal & (it.health < it.full_health):
            it.sent += 1
            it.busy += me.doing == WORKING
        else:
            me.work = -1


@lean_kernel
def _raise(thing: Record, seconds: float, teamwork: float) -> int:
    """Turns the skill of those at work on it into seconds of one worker's work, and adds those to a site."""
    thing.effort *= seconds * (1 + teamwork * (thing.hands - 1)) / thing.hands
    if not thing.is_site:
        return 0
    gained = min(thing.effort / max(thing.time, 1e-9), 1 - thing.progress)
    thing.progress = 1.0 if thing.progress + gained >= 1 - 1e-11 else thing.progress + gained
    if thing.is_mortal & (thing.full_health < math.inf):
        # A hair more than is due, so that rounding leaves no unhurt building short of whole.
        added = gained * (1 - FIRST_HEALTH) * (1 + 1e-9) * thing.full_health
        thing.health = min(thing.health + added, thing.full_health)
    return int(BUILT * (thing.progress == 1))


@lean_kernel
def review(
    workers: Array,
    things: Array,
    depots: Array,
    walls: Array,
    owner: Array,
    marks: Array,
    seconds: float,
    since: int,
    roam: float,
    teamwork: float,
    budget: int,
) -> int:
    """Returns all the bits of news. Those that `budget` leaves without a search get it another time.

    `owner` has each cell's place among the things, or -1. The last thing is a blank.
    """
    for place in range(len(workers)):
        me = workers[place]
        _take_stock(me, things, since)
        is_bound = (me.doing == WORKING) | (me.doing == WALKING) | (me.doing == RETURNING)
        marks[_cell(owner, me.xy if me.doing == WORKING else me.sent_to)].claims += is_bound
        if is_bound & (me.held_up > (SHUT_IN if me.laden else JAMMED)):  # those at work round it make way
            for near in range(9):
                marks[_cell(owner, me.xy + complex(near % 3 - 1, near // 3 - 1))].jammed = True
    news = 0
    for turn in range(len(workers)):
        me = workers[(turn + 7919 * max(since, 0)) % len(workers)]  # nobody is always first, or last
        if (me.job != NONE) & (me.doing != DEFENDING):
            if (me.job == GATHER) & (things[me.work].amount == 0):
                me.work = -1
            place = _find(things, me.depot) if me.laden else me.work
            if (me.job != GATHER) & (place < 0):
                me.news |= FREED
            elif me.laden & (me.doing == WAITING):
                me.held_up += seconds
                me.doing = WAITING if me.held_up < RETRY else NOTHING
            elif me.doing != NOTHING:
                if _takes(things[place], me) if me.laden else place >= 0:
                    _carry_on(me, things[place], marks[_cell(owner, me.xy)].jammed, seconds)
                elif (me.doing == WALKING) & (me.within >= LOOSELY):  # from there it can't know
                    _travel(me, math.inf, seconds)
                else:
                    me.doing = NOTHING
            if (me.doing == NOTHING) & (me.news & FREED == 0) & (budget > 0):
                budget -= _set_out(me, things, depots, walls, owner, marks, roam)
        news |= me.news
    for place in range(len(things)):
        if things[place].hands:
            news |= _raise(things[place], seconds, teamwork)
    for cell in range(len(marks)):
        marks[cell].claims, marks[cell].jammed = 0, False
    return news
