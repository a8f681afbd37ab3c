"""Jobs on a Dask cluster. Each Dask thread hands its job to a process of its own, as a local worker does.

So a hang or a crash ends alike in both, and Dask's threads never share esper's one world.
"""

import contextlib
import sys
import threading
import uuid
from collections.abc import Generator, Sequence
from typing import Any

from rabble.lab.extras import require
from rabble.lab.workers.outcomes import Failure, WorkersError
from rabble.lab.workers.parcels import Parcel
from rabble.lab.workers.processes import Processes
from rabble.lab.workers.serving import Work

CONNECT_SECONDS = 10
_FORGET_SECONDS = 600  # after which the processes of a client that vanished are ended

# On a Dask worker. No client gets another's processes, which may hold an older version of its game.
_by_client: dict[str, Processes] = {}
_lock = threading.Lock()


def _call(job: Parcel, *, client: str, run: str, work: list[Work], limit: float | None) -> Parcel | Failure:
    with _lock:
        for other in [name for name, each in _by_client.items() if each.seconds_unused() > _FORGET_SECONDS]:
            _by_client.pop(other).close()
        processes = _by_client.setdefault(client, Processes())
    return processes.call(run, work[0], job, limit)


def _stop(client: str, run: str | None) -> None:
    with _lock:
        if run is None and client in _by_client:
            _by_client.pop(client).close()
        elif run and client in _by_client:
            _by_client[client].stop(run)


class Cluster:
    def __init__(self, address: str) -> None:
        require("distributed", "A cluster")
        from distributed import Client

        self._address, self._name = address, uuid.uuid4().hex
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise WorkersError(f"Cannot reach a Dask scheduler at {address}: {error}") from None

    @property
    def count(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def run(
        self, work: Work, jobs: Sequence[Parcel], timeout: float | None
    ) -> Generator[tuple[int, Parcel | Failure], None, None]:
        from distributed import as_completed

        client, run, waiting = self._client, uuid.uuid4().hex, {}
        try:
            if not client.nthreads():
                print(f"Waiting for a worker to join the scheduler at {self._address}...", file=sys.stderr)
            # A task, not scattered data: so it is sent once, and made again if its worker is lost.
            shared = client.submit(list, [work], pure=False)
            given = {"client": self._name, "run": run, "work": shared, "limit": timeout}
            futures = client.map(_call, jobs, key=f"rabble-{run}", pure=False, **given)
            waiting = {future: index for index, future in enumerate(futures)}
            del futures  # so that the cluster forgets each result once it is here
            for future in as_completed(list(waiting), loop=client.loop):
                yield waiting.pop(future), self._outcome(future)
        except OSError as error:
            raise WorkersError(f"Lost the Dask scheduler at {self._address}: {error}") from None
        finally:
            if waiting:
                with contextlib.suppress(Exception):  # the scheduler may be what went wrong
                    client.cancel(list(waiting))
                self._tell_workers_to_stop(run)

    def _outcome(self, future: Any) -> Parcel | Failure:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            outcome: Parcel | Failure = future.result()
        except KilledWorker:
            return Failure("crash", "Each Dask worker that took it was lost.")
        except CancelledError:
            raise WorkersError(f"Lost the Dask scheduler at {self._address}.") from None
        except (WorkersError, OSError):
            raise
        except Exception as error:
            raise WorkersError(
                f"A Dask worker cannot run Rabble's jobs. Is Rabble installed there? {error!r}"
            ) from None
        return outcome

    def _tell_workers_to_stop(self, run: str | None) -> None:
        if self._client.status == "running":
            with contextlib.suppress(Exception):
                self._client.run(_stop, self._name, run, on_error="ignore", callback_timeout=CONNECT_SECONDS)

    def close(self) -> None:
        self._tell_workers_to_stop(None)
        self._client.close()
