"""Where a command's messages, results and files go."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any, TextIO

from rabble.cli.exits import discard_output, printable


def say(message: str) -> None:
    """Tell the user something that is not the result."""
    print(message, file=sys.stderr, flush=True)


def open_missing_streams() -> None:
    """A process may start with a stream closed, and the next file opened would then get its output."""
    for name in ("stdin", "stdout", "stderr"):  # in this order, each gets its usual descriptor
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("r+", encoding="utf-8"))  # noqa: SIM115


def reserve_stdout() -> TextIO:
    """Take standard output for the caller alone.

    For the rest of the process all other output goes to standard error: that of Python, of C libraries,
    of child processes and of exit handlers.
    """
    sys.stdout.flush()
    reserved = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return reserved


def print_result(text: str, stream: TextIO) -> None:
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        discard_output(stream.fileno())
        raise
    except OSError as error:
        from rabble.engine.errors import RabbleError

        discard_output(stream.fileno())
        raise RabbleError(f"Cannot write the result to standard output: {error.strerror}.") from error


def as_json(result: dict[str, Any]) -> str:
    return json.dumps(result, default=_plain)


def _plain(value: Any) -> Any:
    """A scene's arguments may be anything that state can hold."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def summary(result: dict[str, Any]) -> str:
    """The result as a table for people."""

    def text(value: object) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{key} {text(part)}" for key, part in value.items()) or "none"
        if isinstance(value, list):
            return " and ".join(map(text, value)) or "none"
        return "none" if value is None else printable(str(value))

    width = max(map(len, result))
    return "\n".join(f"{key.replace('_', ' '):<{width}}  {text(value)}" for key, value in result.items())


def unused_name(stem: str, suffix: str) -> Path:
    """A place for a file that the user did not name: `stem.suffix`, or if that is taken `stem-2.suffix`...

    It is in the working directory, or in a new temporary folder if that cannot be written to.
    """
    try:
        tempfile.TemporaryFile(dir=".").close()
    except OSError:
        return Path(tempfile.mkdtemp(prefix="rabble-")) / (stem + suffix)
    path, number = Path(stem + suffix), 1
    while os.path.lexists(path):
        number += 1
        path = Path(f"{stem}-{number}{suffix}")
    return path


def as_table(rows: list[list[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
