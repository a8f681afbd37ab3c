"""Writes an edited text back, in the encoding and with the line ends that its file has."""

import difflib
import itertools
import os
import re
import sys
import sysconfig
from pathlib import Path

from rabble.engine import RabbleError
from rabble.engine.files import replacing
from rabble.engine.textfiles import _split_encoding, read_text
from rabble.systems.rules.document import MAX_BYTES

_LINE_END = re.compile(r"(\r*\n|\r)")


def encode_like(data: bytes, text: str) -> bytes:
    """`text`, which has LF line ends, as an edit of the file that holds `data`."""
    encoding, body = _split_encoding(data)
    raw = body.decode(encoding)
    unmarked = raw.lstrip("\ufeff")
    bare = unmarked.removesuffix("\x1a")
    pieces = _LINE_END.split(bare)
    old, ends, new = pieces[::2], pieces[1::2], text.split("\n")
    ends.append(ends[-1] if ends else "\n")
    new_ends = [
        ends[min(first + step, max(last - 1, first), len(ends) - 1)]
        for _, first, last, start, end in difflib.SequenceMatcher(
            None, old, new, autojunk=False
        ).get_opcodes()
        for step in range(end - start)
    ]
    lines = "".join(line + end for line, end in zip(new, [*new_ends[:-1], ""], strict=True))
    whole = raw[: len(raw) - len(unmarked)] + lines + unmarked[len(bare) :]
    return data[: len(data) - len(body)] + whole.encode(encoding)


def text_on_disk(path: Path) -> str | None:
    try:
        return read_text(path, max_bytes=MAX_BYTES) if path.is_file() else None
    except (RabbleError, OSError):
        return None


def demo_of(path: Path) -> str:
    """The name of the demo that came with this file, if any."""
    for folder in getattr(sys.modules.get("rabble.demos"), "__path__", ()):
        if path.resolve().is_relative_to(top := Path(folder).resolve()):
            return path.resolve().relative_to(top).parts[0]
    return ""


def why_not_writable(path: Path) -> str:
    if demo_of(path):
        return "belongs to the demo"
    if path.resolve().is_relative_to(Path(sysconfig.get_path("purelib")).resolve()):
        return "belongs to an installed package"
    # Replacing a file asks only for its folder's leave, and root has that anyway.
    if not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222:
        return "is read-only"
    return ""


def write(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def free_name(folder: Path, original: Path) -> Path:
    """For a copy, which never takes the place of another file."""
    stem = f"{demo_of(original) or original.stem}-edited"
    names = (f"{stem}{f'-{number}' * (number > 1)}.yaml" for number in itertools.count(1))
    return next(folder / name for name in names if not os.path.lexists(folder / name))
