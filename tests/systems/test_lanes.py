import importlib
import pkgutil

import numpy as np
import pytest
from numba import njit
from numba.core.dispatcher import Dispatcher
from numba.core.errors import TypingError

import rabble.systems
from rabble.systems.lanes import LANES, from_lanes, on_stack, to_lanes


@njit(boundscheck=True)
def there_and_back(table, field, picks, seen, copy):
    block = on_stack(300, np.float32)
    to_lanes(table, field, picks, 3, block, 20)
    for place in range(len(seen)):
        seen[place] = block[20 + place]
    from_lanes(copy, field, picks, 3, block, 20)


def test_rows_go_into_lanes_and_back_as_numpy_would_move_them():
    rng = np.random.default_rng(0)
    table, picks = rng.random((100, 7), np.float32), rng.integers(0, 100, 3 + LANES).astype(np.uint32)
    seen, copy, expected = np.empty(4 * LANES, np.float32), np.zeros_like(table), np.zeros_like(table)
    there_and_back(table, 2, picks, seen, copy)
    expected[picks[3:], 2:6] = table[picks[3:], 2:6]
    assert (seen.reshape(4, LANES) == table[picks[3:], 2:6].T).all()
    assert (copy == expected).all()

    for field, some in ((4, picks), (2, picks + 50), (2, picks[:-1])):
        with pytest.raises(IndexError):
            there_and_back(table, field, some, seen, copy)
    with pytest.raises(TypingError):
        there_and_back(table.astype(np.float64), 2, picks, seen, copy)


def test_a_lean_kernel_calls_none_that_makes_arrays():
    """It would never free one that it was given."""
    lean, wrong = 0, []
    for found in pkgutil.walk_packages(rabble.systems.__path__, "rabble.systems."):
        names = vars(importlib.import_module(found.name))
        counts = {
            name: each.targetoptions.get("_nrt")
            for name, each in names.items()
            if isinstance(each, Dispatcher) and each.py_func.__module__ == found.name
        }
        for name in (name for name, counted in counts.items() if counted is False):
            lean += 1
            wrong += [(name, used) for used in names[name].py_func.__code__.co_names if counts.get(used)]
    assert lean > 50 and not wrong
