"""A reader and a writer of the file format, made from docs/saves.md alone."""

import hashlib
import json
import math
import struct

import numpy as np
import pytest
import zstandard


class Opened:
    def __init__(self, path):
        self.path, data = path, path.read_bytes()
        magic, self.kind, self.version, text_size, arrays_size = struct.unpack("<8s4sIQQ", data[:32])
        assert magic == b"\x89RABBLE\n"
        assert data[32:64] == hashlib.sha256(data[:32] + data[64:]).digest()
        body = zstandard.decompress(data[64:])
        assert len(body) == text_size + arrays_size
        self.document, self.arrays, offset = json.loads(body[:text_size]), [], text_size
        for dtype, shape in self.document.pop("arrays"):
            self.arrays.append(np.frombuffer(body, dtype, math.prod(shape), offset).reshape(shape).copy())
            offset += self.arrays[-1].nbytes

    @property
    def state(self):
        return self.document["state"]

    def column(self, component, field):
        return self.arrays[self.state["components"][component]["columns"][field]]

    def seal(self, path=None, sizes=None):
        """Write it back, with a checksum that is right."""
        table = [[array.dtype.str, array.shape] for array in self.arrays]
        text = json.dumps({"arrays": table, **self.document}).encode()
        data = b"".join(array.tobytes() for array in self.arrays)
        head = struct.pack(
            "<8s4sIQQ", b"\x89RABBLE\n", self.kind, self.version, *(sizes or (len(text), len(data)))
        )
        packed = zstandard.compress(text + data)
        (path or self.path).write_bytes(head + hashlib.sha256(head + packed).digest() + packed)


@pytest.fixture
def opened():
    return Opened


@pytest.fixture
def path(tmp_path):
    return tmp_path / "игра 1.save"
