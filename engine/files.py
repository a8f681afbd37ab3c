"""Writes files: checked before a run, and whole or not at all."""

import contextlib
import io
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, TypeAlias

from rabble.engine.errors import InvalidValueError

FilePath: TypeAlias = str | os.PathLike[str]

_rehearsing = False


@contextlib.contextmanager
def rehearsing() -> Iterator[None]:
    """For a game that nobody plays. In here no observer is called, and what is written is dropped."""
    global _rehearsing
    before, _rehearsing = _rehearsing, True
    try:
        yield
    finally:
        _rehearsing = before


def is_rehearsing() -> bool:
    return _rehearsing


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is wholly on disk."""
    if _rehearsing:
        yield io.BytesIO()
        return
    target = path.resolve()
    partial = _partial(target)
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise InvalidValueError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def writable(given: FilePath, what: str, suffixes: Sequence[str] = ()) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InvalidValueError(f"The {what} needs a file's path, not {given!r:.60}.")
    path = Path(given)
    try:
        if path.is_dir():
            problem = "it is a folder"
        elif path.exists() and not path.is_file():
            problem = "it is a device or a pipe, which a file must not replace"
        elif suffixes and path.suffix.lower() not in suffixes:
            problem = f"its name must end in {' or '.join(suffixes)}"
        elif not path.parent.is_dir():
            problem = f"there is no folder {path.parent}"
        else:
            probe = _partial(path.resolve())
            probe.touch()
            probe.unlink()
            return path.absolute()
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", None) or str(error)
    raise InvalidValueError(f"Cannot write the {what} to {path}: {problem}.")


def _partial(target: Path) -> Path:
    return target.with_name(f".rabble-{secrets.token_hex(6)}.part")
