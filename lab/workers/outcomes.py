"""How a job ends."""

import traceback
from dataclasses import dataclass
from typing import Any, Literal

from rabble.engine import RabbleError


class WorkersError(RabbleError):
    """The workers cannot go on, or a job of `map` failed."""


@dataclass(frozen=True)
class Failure:
    """An "error" is an exception, a "crash" the end of the job's process, and a "hang" a job that overran."""

    kind: Literal["error", "crash", "hang"]
    message: str
    traceback: str = ""


@dataclass(frozen=True)
class Done:
    """`index` is the job's place among those given. `value` is None if it failed."""

    index: int
    value: Any = None
    failure: Failure | None = None


def failure_of(error: BaseException) -> Failure:
    """For an error that was caught one call above the job's function."""
    inner = error.__traceback__ and error.__traceback__.tb_next
    message = " ".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())])
    return Failure("error", message, "".join(traceback.format_exception(type(error), error, inner)))
