"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile `function` with numba on its first call, and keep the result on disk.

    There is no `fastmath`, so results repeat exactly. Division by zero gives inf or NaN as in numpy,
    which lets loops vectorise. Indices are not checked.
    """
    return cast(F, numba.njit(cache=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    """A helper for kernels. Keep it in their file: the disk cache misses edits made in any other."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))
