"""Runs `python ARGUMENTS` in a process of its own, forked from one that has imported the libraries.

They take half of a short run. Rabble itself is still imported by each run. A run whose variables could
change how Python or a library starts gets a new interpreter, as does any where there is no `fork`.
"""

import contextlib
import gc
import importlib
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

TIMEOUT = 900  # the first run compiles every kernel
LIBRARIES = "numpy numba pydantic.main pydantic.type_adapter PIL.Image scipy.sparse ruamel.yaml typer"
READ_AT_THE_START = ("PYTHON", "NUMBA", "OMP", "OPENBLAS", "LC_", "LANG", "XDG")


def usual_variables():
    return {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}


def _for_the_start(variables):
    return {name: value for name, value in variables.items() if name.startswith(READ_AT_THE_START)}


class Python:
    """Two parents take turns, so that a game and its replay differ in hash seed, as they do for a user."""

    def __init__(self):
        self._variables, self._parents = usual_variables(), []

    def __call__(self, *arguments, cwd, env=None):
        """As `subprocess.run`, with the output as text. A variable that is None is taken out."""
        command = [sys.executable, *map(str, arguments)]
        variables = {**usual_variables(), **(env or {})}
        variables = {name: str(value) for name, value in variables.items() if value is not None}
        if sys.platform != "linux" or _for_the_start(variables) != _for_the_start(self._variables):
            options = {"capture_output": True, "text": True, "timeout": TIMEOUT}
            return subprocess.run(command, cwd=cwd, env=variables, **options)
        with tempfile.TemporaryDirectory() as folder:
            outputs = [Path(folder, name) for name in ("out", "err")]
            status = self._ask([command[1:], str(cwd), variables, list(map(str, outputs))])
            return subprocess.CompletedProcess(command, status, *(path.read_text() for path in outputs))

    def _ask(self, request):
        if len(self._parents) < 2:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            parent = subprocess.Popen([sys.executable, __file__], env=self._variables, **pipes)
        else:
            parent = self._parents.pop(0)
        print(json.dumps(request), file=parent.stdin, flush=True)
        status = int(parent.stdout.readline())
        self._parents.append(parent)
        return status

    def close(self):
        for parent in self._parents:
            parent.communicate()


def _import_libraries():
    gc.disable()
    for name in LIBRARIES.split():
        importlib.import_module(name)
    with contextlib.suppress(ImportError, AttributeError):  # numba does this itself, at the first kernel
        importlib.import_module("numba.core.registry").cpu_target.target_context.refresh()
    gc.freeze()
    gc.enable()


def _run(arguments, cwd, variables, outputs):
    signal.alarm(TIMEOUT)
    for descriptor, (path, mode) in enumerate([(os.devnull, "r"), *((path, "w") for path in outputs)]):
        with Path(path).open(mode) as file:
            os.dup2(file.fileno(), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(variables)
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        sys.path.insert(0, cwd)
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        sys.path.insert(0, str(Path(arguments[0]).resolve().parent))
        runpy.run_path(arguments[0], run_name="__main__")


def _serve():
    del sys.path[0]  # this file's folder
    _import_libraries()
    for line in sys.stdin:
        if not (child := os.fork()):
            _run(*json.loads(line))
            break
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
