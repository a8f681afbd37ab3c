"""Decodes the tile numbers of a layer, or of one chunk of it."""

import base64
import re
import zlib

import numpy as np
import zstandard
from numpy.typing import NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.textfiles import place
from rabble.engine.tiled.nodes import Node, as_number
from rabble.engine.tiled.xml_files import TEXT_LINE

Gids = NDArray[np.uint32]
MAX_GID = 2**32 - 1
HORIZONTAL, VERTICAL, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
ID_BITS = (1 << 28) - 1  # the bit above these turns hexagons, and may be left set in any map

_PLAIN_CSV = re.compile(r"(?:\s*+[0-9]{1,10}+\s*+,)*+\s*+[0-9]{1,10}+", re.ASCII)


def decode(layer: Node, holder: Node, width: int, height: int) -> Gids:
    """The tiles in `holder`, which is `layer` or a chunk of it, as [y, x]."""
    encoding = layer.choice("encoding", ("", "csv", "base64"), "")
    compression = layer.choice("compression", ("", "gzip", "zlib", "zstd"), "")
    data, count = holder.value("data"), width * height
    if isinstance(data, list):
        gids = _from_list(holder, data, width)
    elif encoding == "base64":
        gids = _from_base64(holder, holder.text("data"), compression, count)
    else:
        gids = _from_csv(holder, holder.text("data"))
    if len(gids) != count:
        raise holder.error(f"the data has {len(gids):,} tiles, but {width} x {height} needs {count:,}.")
    return gids.reshape(height, width)


def _is_gid(item: object) -> bool:
    number = as_number(item)
    return number is not None and 0 <= number <= MAX_GID and number.is_integer()


def _from_list(holder: Node, items: list[object], width: int) -> Gids:
    if set(map(type, items)) <= {int}:
        numbers = np.array(items)
        if not len(items) or 0 <= numbers.min() <= numbers.max() <= MAX_GID:
            return numbers.astype(np.uint32)
    for index, item in enumerate(items):
        if not _is_gid(item):
            raise holder.error(f"{item!r:.40}, at ({index % width}, {index // width}), is not a tile number.")
    return np.array([as_number(item) for item in items]).astype(np.uint32)


def _from_csv(holder: Node, text: str) -> Gids:
    text = text.rstrip().removesuffix(",")
    if not text:
        return np.empty(0, np.uint32)
    if _PLAIN_CSV.fullmatch(text) and (numbers := np.fromstring(text, np.int64, sep=",")).max() <= MAX_GID:
        return numbers.astype(np.uint32)
    items, start = text.split(","), 0
    for item in items:
        if not _is_gid(item):
            where = holder.place
            if TEXT_LINE in holder.fields:
                lines = text.count("\n", 0, start + len(item) - len(item.lstrip()))
                where = place(holder.file, holder.fields[TEXT_LINE] + lines)
            raise InvalidValueError(
                f"{where}: expected a tile number and a comma, found {item.strip()!r:.40}."
            )
        start += len(item) + 1
    return np.array([float(item) for item in items]).astype(np.uint32)


def from_base64(holder: Node, text: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError as error:
        raise holder.error(f"the data is not valid base64: {error}.") from None


def _from_base64(holder: Node, text: str, compression: str, count: int) -> Gids:
    data, size, complete = from_base64(holder, text), 4 * count, True
    # One byte more than is needed shows an excess, and the rest is never unpacked.
    try:
        if compression == "zstd":
            data = zstandard.ZstdDecompressor().stream_reader(data).read(size + 1)
        elif compression:
            unpacker = zlib.decompressobj(32 + zlib.MAX_WBITS)  # either header
            data = unpacker.decompress(data, size + 1)
            complete = unpacker.eof
    except (zlib.error, zstandard.ZstdError) as error:
        raise holder.error(f"the data is not valid {compression}: {error}.") from None
    if len(data) > size:
        raise holder.error(f"the data has more than the {count:,} tiles that its width and height need.")
    if len(data) % 4 or not complete:
        raise holder.error("the data is cut short.")
    return np.frombuffer(data, "<u4").astype(np.uint32)
