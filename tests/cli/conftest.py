import subprocess
import sys

import pytest

from tests.forking import TIMEOUT, usual_variables


class Rabble:
    """The command, as a user runs it: a process of its own, in an empty folder."""

    def __init__(self, folder, python):
        self.folder, self._python = folder, python

    def _variables(self, env):
        return {"RABBLE_DATA_DIR": str(self.folder / "data"), **(env or {})}

    def start(self, *arguments, env=None, **streams):
        variables = {**usual_variables(), **self._variables(env)}
        return subprocess.Popen(
            [sys.executable, "-m", "rabble.cli", *map(str, arguments)],
            cwd=self.folder,
            env={name: value for name, value in variables.items() if value is not None},
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        )

    def __call__(self, *arguments, env=None, **streams):
        if not streams:
            return self._python("-m", "rabble.cli", *arguments, cwd=self.folder, env=self._variables(env))
        with self.start(*arguments, env=env, **streams) as process:
            try:
                out, err = process.communicate(timeout=TIMEOUT)
            finally:
                process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def battle(self, *flags, **options):
        return self("demo", "rts", "--units", 40, *flags, **options)


@pytest.fixture
def rabble(tmp_path, python):
    return Rabble(tmp_path, python)
