import os
import subprocess
import sys

import pytest

TIMEOUT = 900  # the first run compiles every kernel


class Rabble:
    """The command, as a user runs it: a process of its own, in an empty folder."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, env=None, **streams):
        variables = {**os.environ, "RABBLE_DATA_DIR": str(self.folder / "data"), **(env or {})}
        for unusual in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
            variables.pop(unusual, None)
        return subprocess.Popen(
            [sys.executable, "-m", "rabble.cli", *map(str, arguments)],
            cwd=self.folder,
            env={name: value for name, value in variables.items() if value is not None},
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        )

    def __call__(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(timeout=TIMEOUT)
            finally:
                process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def battle(self, *flags, **options):
        return self("demo", "rts", "--units", 40, *flags, **options)


@pytest.fixture
def rabble(tmp_path):
    return Rabble(tmp_path)
