"""The one way that hot loops are compiled. numba is imported only when a kernel is defined."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile `function` with numba on its first call, and keep the result on disk.

    There is no `fastmath`, so results repeat exactly. Division by zero gives inf or NaN as in numpy,
    which lets loops vectorise. Indices are not checked.
    """
    return _compiled(function, _nrt=True)  # said outright, or it would take after a lean caller


def lean_kernel(function: F) -> F:
    """A kernel that makes no arrays, and calls only lean kernels and inlined helpers.

    It counts no references, so it compiles a third faster and costs less to call.
    """
    return _compiled(function, _nrt=False, no_cfunc_wrapper=True)


def unlocked_kernel(function: F) -> F:
    """A lean kernel that lets go of the interpreter's lock, for a thread of its own."""
    return _compiled(function, _nrt=False, no_cfunc_wrapper=True, nogil=True)


def inlined(function: F) -> F:
    """A helper for kernels. Keep it in their file: the disk cache misses edits made in any other."""
    import numba

    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def _compiled(function: F, **options: bool) -> F:
    import numba

    try:
        return cast(F, numba.njit(cache=True, error_model="numpy", **options)(function))
    except RuntimeError:  # typed at a prompt, or with no folder that can take the cache
        return cast(F, numba.njit(error_model="numpy", **options)(function))
