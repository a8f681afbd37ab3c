"""The one interface to this process, local processes and a cluster."""

import contextlib
import math
import numbers
import os
import weakref
from collections.abc import Callable, Generator, Iterable
from typing import Any, Self, TypeVar

from rabble.engine import InvalidValueError
from rabble.lab.workers.cluster import Cluster
from rabble.lab.workers.local import Local
from rabble.lab.workers.outcomes import Done, Failure, WorkersError, failure_of
from rabble.lab.workers.parcels import pack, refuse_while_loading_script, unpack
from rabble.lab.workers.serving import Work

Job = TypeVar("Job")
Value = TypeVar("Value")

MOST_PROCESSES = 1024


class Workers:
    """`count` local processes, by default one for each core; with 0, this process. Or a Dask `scheduler`'s.

    Processes start with the first jobs, and are kept until `close`.
    """

    def __init__(self, count: int | None = None, *, scheduler: str | None = None) -> None:
        refuse_while_loading_script()
        if count is not None and not (isinstance(count, numbers.Integral) and 0 <= count <= MOST_PROCESSES):
            raise InvalidValueError(
                f"Workers: expected a count from 0 to {MOST_PROCESSES}, got {count!r:.60}."
            )
        if scheduler is not None and not (isinstance(scheduler, str) and scheduler.strip()):
            raise InvalidValueError(f"Workers: expected a scheduler's address, got {scheduler!r:.60}.")
        if scheduler and count is not None:
            raise InvalidValueError("Give a count of local workers or a scheduler, not both.")
        self._place: Local | Cluster | None = None
        if scheduler:
            self._place = Cluster(scheduler)
        elif count != 0:
            self._place = Local(int(count or _cores()))
        self._close = weakref.finalize(self, self._place.close if self._place else lambda: None)

    @property
    def count(self) -> int:
        """How many jobs run at once."""
        return self._place.count if self._place else 1

    def run(
        self, function: Callable[[Job], object], jobs: Iterable[Job], *, timeout: float | None = None
    ) -> Generator[Done, None, None]:
        """Yield each `function(job)` as it ends. One that runs for over `timeout` seconds is stopped.

        Importing and compiling do not count towards that. In this process, nothing stops a job.
        """
        if not self._close.alive:
            raise WorkersError("These workers are closed.")
        if not callable(function):
            raise InvalidValueError(f"Workers: expected a function, got {function!r:.60}.")
        if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
            raise InvalidValueError(f"Workers: expected a timeout of over 0 seconds, got {timeout!r:.60}.")
        if self._place is None:
            return (_run_here(function, index, job) for index, job in enumerate(list(jobs)))
        return self._run_elsewhere(function, list(jobs), None if timeout == math.inf else timeout)

    def _run_elsewhere(
        self, function: Callable[[Any], object], jobs: list[Any], timeout: float | None
    ) -> Generator[Done, None, None]:
        assert self._place
        parcels = [pack(job, f"Job {index}") for index, job in enumerate(jobs)]
        with contextlib.closing(self._place.run(Work.of(function), parcels, timeout)) as outcomes:
            for index, outcome in outcomes:
                yield (
                    Done(index, None, outcome)
                    if isinstance(outcome, Failure)
                    else Done(index, unpack(outcome))
                )

    def map(
        self, function: Callable[[Job], Value], jobs: Iterable[Job], *, timeout: float | None = None
    ) -> list[Value]:
        """The values, in the order of the jobs. The first failure stops the rest, and raises."""
        jobs, values = list(jobs), {}
        with contextlib.closing(self.run(function, jobs, timeout=timeout)) as ending:
            for done in ending:
                if done.failure:
                    said = f"Job {done.index}, {jobs[done.index]!r:.60}, failed. {done.failure.message}"
                    raise WorkersError(f"{said}\n{done.failure.traceback}".rstrip())
                values[done.index] = done.value
        return [values[index] for index in range(len(jobs))]

    def close(self) -> None:
        """End the processes, or leave the cluster, which goes on running."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _run_here(function: Callable[[Any], object], index: int, job: object) -> Done:
    try:
        return Done(index, function(job))
    except (Exception, SystemExit) as error:
        cause: BaseException | None = error
        while cause := cause and cause.__context__:
            if isinstance(cause, KeyboardInterrupt):  # inside a kernel, Ctrl-C surfaces as another error
                raise cause from None
        return Done(index, None, failure_of(error))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
