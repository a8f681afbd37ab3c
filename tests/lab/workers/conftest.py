"""A real Dask scheduler and two workers, each a process of its own, on loopback."""

import contextlib
import json
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest


@contextlib.contextmanager
def started(program, *arguments, log):
    command = [sys.executable, "-m", f"distributed.cli.{program}", "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0", *map(str, arguments)]
    with (
        log.open("ab") as output,
        subprocess.Popen(command, stdout=output, stderr=output, cwd=log.parent) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    log, notice = folder / "log", folder / "scheduler.json"
    with contextlib.ExitStack() as running:
        scheduler = running.enter_context(
            started("dask_scheduler", "--port", 0, "--scheduler-file", notice, log=log)
        )
        settings = ["--scheduler-file", notice, "--nthreads", 1, "--no-nanny", "--local-directory", folder]
        workers = [running.enter_context(started("dask_worker", *settings, log=log)) for _ in range(2)]
        deadline = time.monotonic() + 120
        while log.read_text().count("Registered to") < 2:
            assert time.monotonic() < deadline and scheduler.poll() is None, log.read_text()
            time.sleep(0.05)
        yield SimpleNamespace(
            address=json.loads(notice.read_text())["address"], scheduler=scheduler, workers=workers
        )
