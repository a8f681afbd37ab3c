"""Reads and writes .npz files: the same bytes for the same arrays, and limits on what is read."""

import io
import math
import os
import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import InvalidValueError, NotFoundError, RabbleError
from rabble.engine.files import FilePath, replacing

Arrays = dict[str, NDArray[Any]]

MAX_BYTES = 2**28  # packed or unpacked
MAX_ARRAYS = 512


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """`np.savez` would stamp the system on each entry, and leave half a file if it were stopped."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, given in arrays.items():
            array, content = np.asarray(given), io.BytesIO()
            little = array.astype(array.dtype.newbyteorder("<"), order="C")
            np.lib.format.write_array(content, little, (1, 0), allow_pickle=False)
            entry = zipfile.ZipInfo(f"{name}.npy")
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, content.getvalue())


def read_bytes(path: FilePath) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise InvalidValueError("Expected a file's path.")
    try:
        source = Path(path)
        if source.exists() and not source.is_file():
            raise InvalidValueError("It is not a file.")
        if source.stat().st_size > MAX_BYTES:
            raise InvalidValueError(f"It is larger than the limit of {MAX_BYTES:,} bytes.")
        return source.read_bytes()
    except OSError as error:
        kind = NotFoundError if isinstance(error, FileNotFoundError) else InvalidValueError
        raise kind(f"{error.strerror or error}.") from error


def unpack(content: bytes) -> Arrays:
    """Only numbers and text are let in, so no file can run code."""
    if not content.startswith(b"PK"):
        raise InvalidValueError(f"It is not an .npz file{_what_it_is(content)}.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_ARRAYS or sum(entry.file_size for entry in entries) > MAX_BYTES:
                raise InvalidValueError(
                    f"It is over the limit of {MAX_ARRAYS} arrays and {MAX_BYTES:,} bytes, unpacked."
                )
            arrays: Arrays = {}
            for entry in entries:
                name = entry.filename.removesuffix(".npy")
                if name == entry.filename:
                    raise InvalidValueError(f"It is not an .npz file: it holds {name!r:.60}.")
                if name in arrays:
                    raise InvalidValueError(f"It has two arrays named {name!r:.60}.")
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InvalidValueError(f"Its array {name!r:.60} is not packed as numpy packs them.")
                with archive.open(entry) as file:
                    arrays[name] = _array(name, file, entry.file_size)
            return arrays
    except RabbleError:
        raise
    except Exception as error:  # zipfile, zlib and numpy's parser of headers each have their own kinds
        raise InvalidValueError(f"It is damaged or cut short ({error!s:.120}).") from error


def _what_it_is(content: bytes) -> str:
    if not content:
        return ": it is empty"
    if content.startswith(b"\x93NUMPY"):
        return ": it is one array, from np.save. Use np.savez"
    if content.startswith(b"\x89RABBLE"):
        return ": it is a save, a replay or a checkpoint of evolution"
    return ": it is a Git LFS pointer" if content.startswith(b"version https://git-lfs") else ""


def _array(name: str, file: IO[bytes], size: int) -> NDArray[Any]:
    first = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
    with warnings.catch_warnings(action="ignore"):
        shape, by_columns, dtype = read_header(file)
    if dtype.kind not in "fiubU":
        raise InvalidValueError(
            f"Its array {name!r:.60} holds {dtype!s:.40}, and only numbers and text are read. "
            "Store each layer as an array of its own."
        )
    if (
        min(shape, default=0) < 0
        or not dtype.itemsize
        or math.prod(shape) * dtype.itemsize != size - file.tell()
    ):
        raise ValueError(f"the array {name!r:.60} is not of the size that it states")
    array = np.frombuffer(file.read(size), dtype)
    if dtype.kind == "U" and (array.view(f"{dtype.str[0]}u4") > 0x10FFFF).any():
        raise ValueError(f"the array {name!r:.60} holds other than text")
    return array.reshape(shape, order="F" if by_columns else "C")


def check_version(arrays: Arrays, what: str, newest: int) -> None:
    version = arrays.pop("version", None)
    if version is None or version.shape or version.dtype.kind not in "iu" or version < 1:
        raise InvalidValueError(f"It is not a Rabble {what}, which has a whole number named 'version'.")
    if version > newest:
        raise InvalidValueError(
            f"It has format version {version}, and this Rabble reads up to {newest}. Upgrade Rabble."
        )
