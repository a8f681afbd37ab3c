"""Writes picture files: checked before the run, and whole or not at all."""

from __future__ import annotations

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

from rabble.engine.errors import InvalidValueError

if TYPE_CHECKING:
    from PIL.Image import Image

FilePath: TypeAlias = str | os.PathLike[str]

_STILL_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".bmp": "BMP"}


def screenshot_path(path: FilePath) -> Path:
    return _writable(path, "screenshot", list(_STILL_FORMATS))


def recording_path(path: FilePath) -> Path:
    return _writable(path, "recording", [".gif"])


def save_screenshot(image: Image, path: Path) -> None:
    with replacing(path) as file:
        image.save(file, _STILL_FORMATS[path.suffix.lower()], quality=92)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    target = path.resolve()
    partial = _partial(target)
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(target)
    except OSError as error:
        raise InvalidValueError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        partial.unlink(missing_ok=True)


def _partial(target: Path) -> Path:
    return target.with_name(f".rabble-{secrets.token_hex(6)}.part")


def _writable(given: FilePath, what: str, suffixes: list[str]) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InvalidValueError(f"The {what} needs a file's path, not {given!r:.60}.")
    path = Path(given)
    try:
        if path.is_dir():
            problem = "it is a folder"
        elif path.suffix.lower() not in suffixes:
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
