"""Kernels that find each unit's next step between states, and sort units by state.

States are numbered depth first across all machines. `numbers[machine_of_code[machine], state]` is a state's
number, UNKNOWN, or BLANK for the empty name. In both tables the last place stands for every higher code.
"""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel

UNKNOWN, BLANK = -2, -1

# The fields of a state in `spots`.
# FIRST_ROOT is looked up by a machine's number.
CODE, PARENT, END, FIRST_ROOT, HAS_ENTER, PREPARES, QUIET_EXIT, HISTORY = FIELDS = range(8)

# The steps that need Python, in the order taken. Exits go from the inside out, and entries the other way.
# For ENTERED, only the state's function is left to call.
REFUSE, STOP, EXIT, RESUME, ENTER, ENTERED, SETTLED = range(7)
_SPAN, _RUN = 1 << 32, 64


@lean_kernel
def next_step(
    rows: NDArray[np.int64],
    machine: NDArray[np.int32],
    state: NDArray[np.int32],
    entered_machine: NDArray[np.int32],
    entered: NDArray[np.int32],
    since: NDArray[np.int64],
    machine_of_code: NDArray[np.int64],
    numbers: NDArray[np.int64],
    spots: NDArray[np.int64],
    is_flat: bool,
    tick: int,
    work: NDArray[np.int64],
    pending: int,
) -> tuple[int, int, int, int]:
    """Take the steps that call no function. Returns the first other step, its state, and two counts.

    They are of the places in `work[0]`, which need that step, and in `work[1]`, which need any. The next call
    looks only at the `pending` ones, or with -1 at all.
    """
    last_machine, last_state = len(machine_of_code) - 1, numbers.shape[1] - 1
    if pending < 0:
        pending = 0
        for start in range(0, len(rows), _RUN):
            end = min(start + _RUN, len(rows))
            # Rows ascend. Where they have no gaps, a look at a whole run of them is SIMD.
            if is_flat and rows[end - 1] - rows[start] == end - 1 - start:
                unlike, at = np.int32(0), np.uint64(rows[start])
                for own in range(at, at + np.uint64(end - start)):
                    unlike |= (state[own] ^ entered[own]) | (machine[own] ^ entered_machine[own])
                    unlike |= np.int32(state[own] == 0)
                if not unlike:
                    continue
            for place in range(start, end):
                row = np.uint64(rows[place])  # unsigned indices need no test for counting from the end
                work[1, np.uint64(pending)] = place
                changed = (state[row] != entered[row]) | (machine[row] != entered_machine[row])
                pending += changed | (state[row] == 0) | (not is_flat)
    first, count, left = SETTLED * _SPAN, 0, 0
    for each in range(pending):
        place = work[1, each]
        row = np.uint64(rows[np.uint64(place)])
        owner = machine_of_code[min(machine[row], last_machine)]
        step = SETTLED * _SPAN
        if owner == len(numbers) - 1:
            step = REFUSE * _SPAN
        elif machine[row] != entered_machine[row] or entered[row] == 0:
            # A state that was meant for the machine before is not carried over.
            named = min(state[row], last_state)
            if entered_machine[row] != 0 and numbers[owner, named] == UNKNOWN:
                for other in range(len(numbers)):
                    if numbers[other, named] >= 0:
                        state[row] = 0
            if entered[row] != 0:
                if state[row] == entered[row]:
                    state[row] = 0
                step = STOP * _SPAN
        while step == SETTLED * _SPAN:
            old = numbers[owner, min(entered[row], last_state)]
            new = numbers[owner, min(state[row], last_state)]
            if old == UNKNOWN or new == UNKNOWN:
                step = REFUSE * _SPAN
            elif new == BLANK:
                state[row] = spots[spots[owner, FIRST_ROOT], CODE]
            elif spots[new, END] > new + 1:
                if spots[new, HISTORY]:
                    step = RESUME * _SPAN + new
                else:
                    state[row] = spots[new + 1, CODE]
            elif new == old:
                break
            elif old != BLANK and not old <= new < spots[old, END]:
                if spots[old, QUIET_EXIT]:
                    entered[row] = 0 if spots[old, PARENT] == BLANK else spots[spots[old, PARENT], CODE]
                else:
                    step = EXIT * _SPAN + len(spots) - old
            else:
                while spots[new, PARENT] != old:
                    new = spots[new, PARENT]
                if spots[new, HAS_ENTER] or spots[new, PREPARES]:
                    step = ENTER * _SPAN + new
                else:
                    entered[row], entered_machine[row], since[row] = spots[new, CODE], machine[row], tick
        if step < first:
            first, count = step, 0
        work[0, count], work[1, left] = place, place
        count += step == first
        left += step != SETTLED * _SPAN
    kind, number = first // _SPAN, first % _SPAN
    if kind == ENTER and not spots[number, PREPARES]:
        kind = ENTERED
        for each in range(count):
            row = rows[work[0, each]]
            entered[row], entered_machine[row], since[row] = spots[number, CODE], machine[row], tick
    return kind, len(spots) - number if kind == EXIT else number, count, left


@lean_kernel
def divert(
    holds: NDArray[np.bool_],
    ids: NDArray[np.int64],
    rows: NDArray[np.int64],
    state: NDArray[np.int32],
    code: int,
    rest: NDArray[np.int64],
) -> int:
    """Name a state for the units where `holds`. Returns how many others have their id and row in `rest`."""
    count = 0
    for place in range(len(rows)):
        row, at = np.uint64(rows[place]), np.uint64(count)
        state[row] += (code - state[row]) * holds[place]
        rest[0, at], rest[1, at] = ids[place], rows[place]
        count += not holds[place]
    return count


@lean_kernel
def name_state(holds: NDArray[np.bool_], rows: NDArray[np.int64], state: NDArray[np.int32], code: int) -> int:
    """Name a state for the units where `holds`. Returns how many they are."""
    count = 0
    for place in range(len(rows)):
        row = np.uint64(rows[place])
        state[row] += (code - state[row]) * holds[place]
        count += holds[place]
    return count


@lean_kernel
def sort_by_state(
    ids: NDArray[np.int64],
    world_rows: NDArray[np.int64],
    rows: NDArray[np.int64],
    machine: NDArray[np.int32],
    state: NDArray[np.int32],
    machine_of_code: NDArray[np.int64],
    numbers: NDArray[np.int64],
    work: NDArray[np.int64],
    ends: NDArray[np.int64],
) -> int:
    """A counting sort of ids and `world_rows` into `work`. Returns the place of an unknown name, or -1."""
    for place in range(len(rows)):
        row = np.uint64(rows[place])
        owner = machine_of_code[np.uint64(min(machine[row], len(machine_of_code) - 1))]
        number = numbers[np.uint64(owner), np.uint64(min(state[row], numbers.shape[1] - 1))]
        if number == UNKNOWN:
            return place
        work[2, place] = number
        if number != BLANK:
            ends[np.uint64(number + 1)] += 1
    for number in range(1, len(ends)):
        ends[number] += ends[number - 1]
    for place in range(len(rows)):
        if work[2, place] != BLANK:
            group = np.uint64(work[2, place])
            at = np.uint64(ends[group])
            work[0, at], work[1, at] = ids[place], world_rows[place]
            ends[group] += 1
    return -1
