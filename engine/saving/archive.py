"""The container of saves, replays and checkpoints: a JSON document and its arrays, under a checksum."""

import contextlib
import hashlib
import json
import math
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from rabble.engine.errors import InvalidValueError, NotFoundError, RabbleError
from rabble.engine.files import FilePath, replacing
from rabble.engine.kinds import Array

T = TypeVar("T")

SAVE, REPLAY, CHECKPOINT = "save", "replay", "checkpoint"
VERSION = 1
MAX_BYTES = 2**31  # packed or unpacked
MAX_DOCUMENT_BYTES = 2**28

_MAGIC = b"\x89RABBLE\n"
_KINDS = {SAVE: b"SAVE", REPLAY: b"PLAY", CHECKPOINT: b"EVOL"}
_HEAD = struct.Struct("<8s4sIQQ")  # magic, kind, version, the unpacked sizes of the document and the arrays
_DIGEST_BYTES = 32
_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f[248]|c8|c16|U\d{1,7})")


class DamagedError(InvalidValueError):
    """The checksum is right, but the content is not what Rabble writes."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"It is damaged: {problem}.")


def plain_dtype(text: str) -> np.dtype[Any]:
    if not _DTYPE.fullmatch(text):
        raise DamagedError(f"{text!r:.40} is not a type of array")
    return np.dtype(text)


def expect(value: Any, kind: type[T], what: str) -> T:
    if type(value) is not kind:
        raise DamagedError(f"expected {what} to be of type {kind.__name__}, got {value!r:.40}")
    return value


def expect_whole(value: Any, what: str, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise DamagedError(f"expected {what} to be a whole number from {low} to {high}, got {value!r:.40}")
    return value


@contextlib.contextmanager
def refusing(what: str, path: FilePath) -> Iterator[None]:
    """Name the file in any refusal. A document of the wrong shape is refused, wherever that shows."""
    try:
        yield
    except RabbleError as error:
        error.args = (f"Cannot load the {what} {path}. {error}",)
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        problem = DamagedError(
            f"its content is not that of a {what} ({type(error).__name__}: {error!s:.120})"
        )
        raise InvalidValueError(f"Cannot load the {what} {path}. {problem}") from error


def write(path: Path, what: str, document: dict[str, Any], arrays: list[Array]) -> None:
    import zstandard

    table = [[array.dtype.str, list(array.shape)] for array in arrays]
    text = json.dumps({**document, "arrays": table}, separators=(",", ":")).encode()
    body = b"".join([text, *(array.tobytes() for array in arrays)])
    if len(text) > MAX_DOCUMENT_BYTES or len(body) > MAX_BYTES:
        raise InvalidValueError(f"Cannot write {path}: at {len(body):,} bytes, it could not be loaded again.")
    head = _HEAD.pack(_MAGIC, _KINDS[what], VERSION, len(text), len(body) - len(text))
    packed = zstandard.compress(body, 3)
    with replacing(path) as file:
        file.write(head + _digest(head, packed))
        file.write(packed)


def read(path: FilePath, what: str) -> tuple[dict[str, Any], list[Array]]:
    """The document and its arrays, which are read-only. Call it inside `refusing`."""
    head, digest, packed = _read_parts(path, what)
    _, _, version, text_size, arrays_size = _HEAD.unpack(head)
    intact = digest == _digest(head, packed)
    if version > VERSION:
        raise InvalidValueError(
            f"It has format version {version}, and this Rabble reads up to {VERSION}. "
            + ("Upgrade Rabble." if intact else "It is from a newer Rabble, or it is damaged.")
        )
    if not intact or version < 1:
        raise DamagedError("its checksum is wrong, so it was cut short or changed after it was written")
    if text_size > MAX_DOCUMENT_BYTES or text_size + arrays_size > MAX_BYTES:
        raise InvalidValueError(f"It unpacks to {text_size + arrays_size:,} bytes, which is over the limit.")
    body = _unpack(packed, text_size + arrays_size)
    document = expect(json.loads(body[:text_size]), dict, "the document")
    return document, _arrays(document["arrays"], memoryview(body)[text_size:])


def _digest(head: bytes, packed: bytes) -> bytes:
    digest = hashlib.sha256(head)
    digest.update(packed)
    return digest.digest()


def _read_parts(path: FilePath, what: str) -> tuple[bytes, bytes, bytes]:
    if not isinstance(path, str | os.PathLike):
        raise InvalidValueError("Expected a file's path.")
    try:
        source = Path(path)
        if source.exists() and not source.is_file():
            raise InvalidValueError("It is not a file.")
        with source.open("rb") as file:
            head, digest = file.read(_HEAD.size), file.read(_DIGEST_BYTES)
            if not head or not _MAGIC.startswith(head[: len(_MAGIC)]):
                raise InvalidValueError(f"It is not a Rabble {what}{'' if head else ': it is empty'}.")
            if len(digest) < _DIGEST_BYTES:
                raise DamagedError("it was cut short")
            for other, tag in _KINDS.items():
                if other != what and head[8:12] == tag:
                    raise InvalidValueError(f"It is a {other}, not a {what}.")
            if head[8:12] != _KINDS[what]:
                raise InvalidValueError(f"It is not a Rabble {what}, or it is damaged.")
            if source.stat().st_size > MAX_BYTES:
                raise InvalidValueError(f"It is larger than the limit of {MAX_BYTES:,} bytes.")
            return head, digest, file.read()
    except OSError as error:
        kind = NotFoundError if isinstance(error, FileNotFoundError) else InvalidValueError
        raise kind(f"{error.strerror or error}.") from error


def _unpack(packed: bytes, size: int) -> bytes:
    import zstandard

    chunks, filled = [], 0
    try:
        with zstandard.ZstdDecompressor().stream_reader(packed) as reader:
            while filled <= size and (chunk := reader.read(1 << 22)):
                chunks.append(chunk)
                filled += len(chunk)
    except zstandard.ZstdError as error:
        raise DamagedError(f"it cannot be unpacked ({error})") from None
    if filled != size:
        raise DamagedError("it does not unpack to the size that it states")
    return b"".join(chunks)


def _arrays(table: list[Any], data: memoryview) -> list[Array]:
    arrays, offset = [], 0
    for dtype, shape in expect(table, list, "the table of arrays"):
        kind = plain_dtype(dtype)
        count = math.prod(expect_whole(length, "an array's length", 0, MAX_BYTES) for length in shape)
        if offset + count * kind.itemsize > len(data):
            raise DamagedError("an array reaches past its end")
        array = np.frombuffer(data, kind, count, offset).reshape(shape)
        if kind.kind == "b" and (array.view(np.uint8) > 1).any():
            raise DamagedError("an array of bools holds other values")
        if kind.kind == "U" and (array.reshape(-1).view(f"{kind.byteorder}u4") > 0x10FFFF).any():
            raise DamagedError("an array of text holds other values")
        arrays.append(array)
        offset += array.nbytes
    return arrays
