"""Reading text files as people save them."""

import codecs
import os
import re
from pathlib import Path

from rabble.engine.errors import InvalidValueError, NotFoundError, suggest

# UTF-32 first: its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_LINE_END = re.compile(r"\r+\n|\r")


def read_text(path: str | os.PathLike[str], *, max_bytes: int) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file, with no byte order mark and every line ended by LF."""
    file = Path(path)
    try:
        with file.open("rb") as stream:
            data = stream.read(max_bytes + 1)
    except FileNotFoundError:
        raise NotFoundError(f"{file}: there is no such file.{near_match(file)}") from None
    except OSError as error:
        reason = "it is a folder" if file.is_dir() else error.strerror
        raise InvalidValueError(f"{file}: can't be read: {reason}.") from None
    if len(data) > max_bytes:
        raise InvalidValueError(f"{file}: the file is larger than the limit of {max_bytes:,} bytes.")

    encoding, data = _split_encoding(data)
    try:
        text = _LINE_END.sub("\n", data.decode(encoding))
    except UnicodeDecodeError as error:
        before = _LINE_END.sub("\n", data[: error.start].decode(encoding))
        raise InvalidValueError(
            f"{_place_after(file, before)}: this is not {encoding.upper()} text. Save the file as UTF-8."
        ) from None
    if (zero := text.find("\0")) >= 0:
        raise InvalidValueError(f"{_place_after(file, text[:zero])}: a zero byte; this is not a text file.")
    return text.lstrip("\ufeff").removesuffix("\x1a")  # a doubled mark; the end-of-file byte of DOS tools


def split_lines(text: str) -> list[str]:
    """The lines of a `read_text`, less trailing spaces and trailing blank lines. Line n is item n - 1."""
    text = text.rstrip()
    return [line.rstrip() for line in text.split("\n")] if text else []


def place(path: str | os.PathLike[str], line: int, column: int | None = None) -> str:
    """How an error names a place in a file. Lines and columns count from 1."""
    return f"{os.fspath(path)}, line {line}" + ("" if column is None else f", column {column}")


def _split_encoding(data: bytes) -> tuple[str, bytes]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding, data[len(mark) :]
    # Unmarked UTF-16 shows itself by the zero half of its first character.
    if len(data) >= 2 and len(data) % 2 == 0 and (data[0] == 0) != (data[1] == 0):
        return ("utf-16-be" if data[0] == 0 else "utf-16-le"), data
    return "utf-8", data


def _place_after(file: Path, before: str) -> str:
    return place(file, before.count("\n") + 1, len(before) - before.rfind("\n"))


def near_match(file: Path) -> str:
    """The sentence that follows "no such file", if its folder has one of a similar name."""
    try:
        hint = suggest(file.name, (entry.name for entry in file.parent.iterdir()))
    except OSError:
        return ""
    return f" {hint}" if hint.startswith("Did you mean") else ""
