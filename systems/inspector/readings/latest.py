"""Readings that are taken once for each moment of the game, however many frames and views show them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TypeVar

from rabble.engine.graphics import Playback
from rabble.systems.inspector.inspection import Inspection

T = TypeVar("T")

_QUICK = 0.003  # seconds: a reading that takes longer may lag behind a running game...
_REST, _LONGEST_REST = 8, 0.5  # ...by this many times as long, up to this


@dataclass
class _Reading:
    arguments: tuple[Hashable, ...]
    moment: tuple[int, ...]
    value: Any
    good_until: float


class _Readings(dict[Callable[..., Any], _Reading]):
    pass


def latest(inspection: Inspection, read: Callable[..., T], *arguments: Hashable) -> T:
    """`read(world, *arguments)`. The entities that it names may have gone since."""
    world, readings, started = inspection.world, inspection.keep(_Readings), perf_counter()
    kept, moment = readings.get(read), (world.tick, world._epoch, world._link.counter.next_id)
    may_lag = not world.resource(Playback).paused
    is_recent = kept and (kept.moment == moment or (may_lag and started < kept.good_until))
    if not (kept and is_recent and kept.arguments == arguments):
        value, now = read(world, *arguments), perf_counter()
        is_slow = kept is not None and now - started > _QUICK  # the first also loads kernels
        rest = min(_REST * (now - started), _LONGEST_REST) if is_slow else 0
        kept = readings[read] = _Reading(arguments, moment, value, now + rest)
    found: T = kept.value
    return found
