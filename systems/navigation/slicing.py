"""A search that can be sliced is a generator: it yields the work of each slice, and returns its path."""

from collections.abc import Generator
from typing import TypeVar, cast

T = TypeVar("T")

UNLIMITED = 2**62


def finished(search: Generator[int, None, T]) -> T:
    try:
        while True:
            next(search)
    except StopIteration as stop:
        return cast(T, stop.value)
