"""Jobs in processes on this machine."""

import uuid
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from rabble.lab.workers.outcomes import Failure
from rabble.lab.workers.parcels import Parcel
from rabble.lab.workers.processes import Processes
from rabble.lab.workers.serving import Work


class Local:
    def __init__(self, count: int) -> None:
        self.count, self._processes = count, Processes()

    def run(
        self, work: Work, jobs: Sequence[Parcel], timeout: float | None
    ) -> Generator[tuple[int, Parcel | Failure], None, None]:
        run, threads = uuid.uuid4().hex, ThreadPoolExecutor(self.count)
        ended = 0
        try:
            waiting = {
                threads.submit(self._processes.call, run, work, job, timeout): index
                for index, job in enumerate(jobs)
            }
            for future in as_completed(waiting):
                outcome = future.result()
                ended += 1
                yield waiting.pop(future), outcome
        finally:
            if ended < len(jobs):
                self._processes.stop(run)
            threads.shutdown(cancel_futures=True)

    def close(self) -> None:
        self._processes.close()
