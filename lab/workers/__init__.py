"""Runs a function on many jobs, in local processes or on a Dask cluster. A bad job loses no other."""

from rabble.lab.workers.outcomes import Done, Failure, WorkersError
from rabble.lab.workers.workers import Workers

__all__ = ["Done", "Failure", "Workers", "WorkersError"]
