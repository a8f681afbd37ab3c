"""Takes units through a tree, each as far as the next function that it needs.

Nodes are numbered depth first. Python calls the first function that units wait for, with all those units,
and the walk goes on with their answers. So a leaf runs once a think, and other nodes cost nearly nothing.

A node's cell is 0 when it is idle, and 1 plus the tick on which it began while it runs. Under a parallel
node, a child that has finished holds -1 minus its status. The last cell is 1 plus the tick of the
unit's last think, or 0 once it is halted.
"""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.sharing import shared_range

FAILURE, SUCCESS, RUNNING = 0, 1, 2

# The fields of a node. FIRST and SECOND are counts, or times in microseconds; SPARE is a cell of its own.
KIND, PARENT, END, FIRST, SECOND, SPARE, FLAGS = range(7)
# For a trace, `nodes` is wider: `nodes[0, LOG]` is a place, and each further column gets one unit's answers.
LOG = 7
LEAF, SWITCH, WAIT, RECEIVED, IN_TURN, PARALLEL, INVERTER, AGAIN, TIMEOUT, COOLDOWN = range(10)
STARTS, HALTS, REACTIVE, RANDOM = 1, 2, 4, 8

# The rows of `work`. The first two are given; PICKED and ANSWER concern the units of one call.
LINE, SEED, PICKED, ANSWER, OUTCOME, _NODE, _PHASE, _VIA, _WAITS, _LAST_THINK, _PICK = range(11)
WORK_ROWS = 11
_ENTER, _ANSWERED, _RETURN, _CLOSE, _MAKE_WAY, _TURN = range(6)

# A call is numbered so that halts go first, and then the leaves in order. See `calls_of`.
BEGIN, DONE = -1, 1 << 40
EACH = -1  # in place of one answer for all


def calls_of(node: int, count: int) -> tuple[int, int, int]:
    """The numbers of a node's halt, start and run, in a tree of `count` nodes."""
    return node, count + 2 * node, count + 2 * node + 1


@inlined
def _ticks(microseconds: int, rate: float) -> int:
    return int(microseconds * rate / 1e6 + 0.5)


@lean_kernel
def _mix(seed: int, node: int) -> int:
    """31 well-stirred bits."""
    bits = (np.uint64(seed) << np.uint64(24)) + np.uint64(node)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(33)))


@lean_kernel
def _shuffled_after(nodes: NDArray[np.int64], node: int, seed: int, after: int) -> int:
    """The child that follows `after` in this seed's order, or the end. `node` stands before the first."""
    floor = -1 if after == node else (_mix(seed, after) << 24) + after
    best, least = nodes[node, END], 1 << 62
    child = node + 1
    while child < nodes[node, END]:
        rank = (_mix(seed, child) << 24) + child
        if floor < rank < least:
            best, least = child, rank
        child = nodes[child, END]
    return int(best)


@lean_kernel
def walk(
    nodes: NDArray[np.int64],
    cells: NDArray[np.int32],
    work: NDArray[np.int64],
    served: int,
    answer_of_all: int,
    tick: int,
    rate: float,
) -> tuple[int, int]:
    """Go on from the call `served`. Returns the next call, and how many places in `work[PICKED]` need it."""
    count, live = len(nodes), cells.shape[1] - 1
    logged = nodes.shape[1] - LOG - 1
    for place in shared_range(work.shape[1], 1, 64):
        line, waits = work[LINE, place], work[_WAITS, place]
        if served != BEGIN and waits != served and cells[np.uint64(line), np.uint64(live)] != 0:
            continue
        node, phase = work[_NODE, place], work[_PHASE, place]
        status, via = work[OUTCOME, place], work[_VIA, place]
        if served == BEGIN:
            work[_LAST_THINK, place], cells[line, live] = cells[line, live], tick + 1
            node, phase, status, via, waits = 0, _ENTER, RUNNING, 0, BEGIN
        elif waits == served:
            waits = BEGIN
            if phase == _ANSWERED:
                status = work[ANSWER, work[_PICK, place]] if answer_of_all == EACH else answer_of_all
        if cells[line, live] == 0:
            waits, status = DONE, RUNNING
        while waits == BEGIN:
            kind, flags, spare = nodes[node, KIND], nodes[node, FLAGS], nodes[node, SPARE]
            end, began = nodes[node, END], cells[line, node]
            if phase == _ENTER:
                if kind <= SWITCH:
                    if flags & STARTS and began <= 0:
                        phase, via = _MAKE_WAY, node
                    else:
                        phase, waits = _ANSWERED, count + 2 * node + 1
                    continue
                fresh = began <= 0
                if fresh:
                    began = cells[line, node] = tick + 1
                    if flags & RANDOM:
                        cells[line, spare] = _mix(work[SEED, place], node)
                    elif kind == AGAIN:
                        cells[line, spare] = 0
                child = node + 1
                if kind == WAIT:
                    span = nodes[node, FIRST]
                    if flags & RANDOM:
                        span += int((nodes[node, SECOND] - span) * (cells[line, spare] / 2.0**31))
                    status = SUCCESS if tick + 1 - began >= _ticks(span, rate) else RUNNING
                    child = end
                elif kind == RECEIVED:
                    came, cells[line, spare] = cells[line, spare], 0
                    oldest = min(tick + 1 - _ticks(nodes[node, FIRST], rate), work[_LAST_THINK, place] + 1)
                    is_news = came > 0 and came >= oldest
                    status = SUCCESS if is_news else FAILURE
                elif kind == COOLDOWN:
                    ended = cells[line, spare]
                    if fresh and ended > 0 and tick + 1 - ended < _ticks(nodes[node, FIRST], rate):
                        status, child = FAILURE, end
                elif kind == PARALLEL:
                    if not flags & REACTIVE:
                        while child < end and cells[line, child] < 0:
                            child = nodes[child, END]
                        status = FAILURE  # only an edit of the tree leaves no child to run
                elif kind == IN_TURN:
                    if fresh or flags & REACTIVE:
                        child = end
                    while child < end and cells[line, child] <= 0:
                        child = nodes[child, END]
                    if child == end:
                        child = (
                            _shuffled_after(nodes, node, cells[line, spare], node)
                            if flags & RANDOM
                            else node + 1
                        )
                if child < end:
                    node = child
                else:
                    phase = _CLOSE
            elif phase == _ANSWERED:
                if began <= 0 and (kind == SWITCH or status == RUNNING):
                    cells[line, node] = tick + 1
                phase = _CLOSE
                if kind == SWITCH:
                    phase, via = _TURN, node + 1
                    for _ in range(status):
                        via = nodes[via, END]
            elif phase == _RETURN:  # `via` has answered `status`
                phase, child = _CLOSE, end
                if kind == IN_TURN:
                    if status == nodes[node, FIRST]:
                        child = nodes[via, END]
                        if flags & RANDOM:
                            child = _shuffled_after(nodes, node, cells[line, spare], via)
                elif kind == PARALLEL:
                    if status != RUNNING:
                        cells[line, via] = -1 - status
                    child = nodes[via, END]
                    while child < end and cells[line, child] < 0 and not flags & REACTIVE:
                        child = nodes[child, END]
                    if child == end:
                        successes, failures, running, other = 0, 0, 0, node + 1
                        while other < end:
                            successes += cells[line, other] == -1 - SUCCESS
                            failures += cells[line, other] == -1 - FAILURE
                            running += cells[line, other] > 0
                            other = nodes[other, END]
                        status = RUNNING if running else FAILURE
                        if failures >= nodes[node, SECOND]:
                            status = FAILURE
                        elif successes >= nodes[node, FIRST]:
                            status = SUCCESS
                elif kind == INVERTER:
                    status = status if status == RUNNING else 1 - status
                elif kind == AGAIN:
                    if status == nodes[node, FIRST]:
                        if nodes[node, SECOND]:
                            cells[line, spare] += 1
                        if not nodes[node, SECOND] or cells[line, spare] < nodes[node, SECOND]:
                            status = RUNNING
                elif kind == TIMEOUT:
                    if status == RUNNING and tick + 1 - began >= _ticks(nodes[node, FIRST], rate):
                        status = FAILURE
                elif kind == COOLDOWN and status == SUCCESS:
                    cells[line, spare] = tick + 1
                if child < end:
                    node, phase = child, _ENTER
            else:
                # All under `scope` is halted, but for the branch `via`. This is run again after each halt.
                scope = nodes[via, PARENT] if phase == _MAKE_WAY else node
                ends = phase == _CLOSE and status != RUNNING
                if scope >= 0 and (ends or nodes[scope, KIND] != PARALLEL):
                    other = scope + 1
                    while other < nodes[scope, END]:
                        if other == via and not ends:
                            other = nodes[via, END]
                        elif cells[line, other] > 0 and nodes[other, FLAGS] & HALTS:
                            waits = other
                            break
                        else:
                            cells[line, other] = 0
                            other += 1
                if waits != BEGIN:
                    break
                if phase == _TURN:
                    node, phase = via, _ENTER
                elif phase == _MAKE_WAY:
                    via = scope
                    if scope < 0:
                        phase, status, waits = _CLOSE, RUNNING, count + 2 * node
                else:
                    if ends:
                        cells[line, node] = 0
                    if logged > 0 and 0 <= place - nodes[0, LOG] < logged:
                        nodes[node, LOG + 1 + place - nodes[0, LOG]] = status
                    node, phase, via = nodes[node, PARENT], _RETURN, node
                    if node < 0:
                        waits = DONE
        work[_NODE, place], work[_PHASE, place], work[_WAITS, place] = node, phase, waits
        work[OUTCOME, place], work[_VIA, place] = status, via
    first, picked = DONE, 0
    for place in range(work.shape[1]):
        first = min(first, work[_WAITS, place])
    for place in range(work.shape[1] if first != DONE else 0):
        if work[_WAITS, place] == first:
            work[PICKED, picked], work[_PICK, place] = place, picked
            picked += 1
            # Marked only now, so that whenever a function runs, the cells say what is owed a halt.
            if first < count:
                cells[work[LINE, place], first] = 0
            elif (first - count) % 2 == 0:
                cells[work[LINE, place], (first - count) // 2] = tick + 1
    return first, picked


@lean_kernel
def report(
    lasting: NDArray[np.int64],
    cells: NDArray[np.int32],
    work: NDArray[np.int64],
    rows: NDArray[np.int64],
    status: NDArray[np.int32],
    running: NDArray[np.int32],
    since: NDArray[np.int64],
) -> None:
    """Fill in `BTree`. `lasting` has the node and the name's code of each leaf that can run."""
    for place in range(len(rows)):
        line, row = work[LINE, place], rows[place]
        if cells[line, cells.shape[1] - 1] == 0:
            continue
        status[row], running[row] = work[OUTCOME, place], 0
        for leaf in range(len(lasting)):
            if cells[line, lasting[leaf, 0]] > 0:
                running[row], since[row] = lasting[leaf, 1], cells[line, lasting[leaf, 0]] - 1
                break
