"""A network's file: plain arrays, which numpy alone can read and write."""

from typing import Any

import numpy as np

from rabble.engine import InvalidValueError
from rabble.engine.errors import suggest
from rabble.engine.files import FilePath, writable
from rabble.engine.saving.archive import refusing
from rabble.systems.neural.archives import Arrays, check_version, read_bytes, unpack, write_arrays
from rabble.systems.neural.network import Network
from rabble.systems.neural.shapes import MAX_WIDTH

VERSION = 1
_TEXTS = {"activation": 0, "output": 0, "input_names": 1, "output_names": 1}  # and their dimensions


def save_network(network: Network, path: FilePath) -> None:
    arrays: dict[str, Any] = {"version": np.int64(VERSION)}
    arrays |= {field: text for field in _TEXTS if (text := getattr(network, field))}
    for layer, (weights, biases) in enumerate(zip(network.weights, network.biases, strict=True)):
        arrays |= {f"weights_{layer}": weights, f"biases_{layer}": biases}
    write_arrays(writable(path, "network", [".npz"]), arrays)


def load_network(path: FilePath) -> Network:
    """Read what `Network.save` wrote, or `np.savez` with the same names."""
    with refusing("network", path):
        return network_in(read_bytes(path))


def network_in(content: bytes) -> Network:
    arrays = unpack(content)
    if not any(name.startswith("weights_") for name in arrays):
        raise InvalidValueError(
            "It has no array named 'weights_0'. If it is a checkpoint, finish its training to get a network."
        )
    check_version(arrays, "network", VERSION)
    layers = range(max(1, sum(name.startswith("weights_") for name in arrays)))
    numbers = [f"{part}_{layer}" for layer in layers for part in ("weights", "biases")]
    for name in [*numbers, "activation", "output"]:
        if name not in arrays:
            raise InvalidValueError(f"It has no array named {name!r}.")
    for name in sorted(arrays.keys() - {*numbers, *_TEXTS}):
        raise InvalidValueError(f"A network has no array {name!r:.60}. {suggest(name, [*numbers, *_TEXTS])}")
    parts = [arrays[name] for name in numbers]
    return Network(
        parts[::2], parts[1::2], **{name: _text(arrays, name) for name in _TEXTS if name in arrays}
    )


def _text(arrays: Arrays, name: str) -> Any:
    array = arrays[name]
    if array.ndim != _TEXTS[name] or array.size > MAX_WIDTH or (array.size and array.dtype.kind != "U"):
        raise InvalidValueError(f"Expected {name!r} to be {'a list of names' if _TEXTS[name] else 'text'}.")
    return array.tolist()
