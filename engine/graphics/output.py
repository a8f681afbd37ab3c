"""The picture files that can be written."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from rabble.engine.files import FilePath, replacing, writable

if TYPE_CHECKING:
    from PIL.Image import Image

_STILL_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".bmp": "BMP"}


def screenshot_path(path: FilePath) -> Path:
    return writable(path, "screenshot", list(_STILL_FORMATS))


def recording_path(path: FilePath) -> Path:
    return writable(path, "recording", [".gif"])


def save_screenshot(image: Image, path: Path) -> None:
    with replacing(path) as file:
        image.save(file, _STILL_FORMATS[path.suffix.lower()], quality=92)
