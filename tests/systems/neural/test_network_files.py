import hashlib
import io
import zipfile

import numpy as np
import pytest

from rabble.engine import InvalidValueError, NotFoundError
from rabble.systems.neural import Network, archives, load_network

NETWORK = Network.random([3, 4, 2], 1, output="softmax", output_names=["fight", "flüchten"])
BY_HAND = {"version": 1, "activation": "relu", "output": "linear", "weights_0": [[1], [2]], "biases_0": [3]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "brain.npz"


def test_numpy_reads_what_is_saved_and_the_bytes_are_always_the_same(path):
    NETWORK.save(path)
    assert load_network(path) == NETWORK and load_network(path).output_names == ("fight", "flüchten")
    with np.load(path, allow_pickle=False) as arrays:
        assert (arrays["version"], arrays["activation"], arrays["output"]) == (1, "tanh", "softmax")
        assert np.array_equal(arrays["weights_1"], NETWORK.weights[1])
    assert hashlib.sha256(path.read_bytes()).hexdigest()[:16] == "10b1bb3606cf0abe"


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_what_numpy_writes_is_read_in_any_order_and_type(path, write):
    weights = np.asfortranarray(np.arange(6).reshape(3, 2), ">f8")
    write(path, **BY_HAND | {"weights_0": weights, "biases_0": np.float16([1, 2]), "input_names": []})
    assert load_network(path)([1, 10, 100]).tolist() == [421, 533]


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("version 2, and this Rabble reads up to 1", {"version": 2}),
        ("not a Rabble network", {"version": None}),
        ("not a Rabble network", {"version": "1"}),
        ("no array named 'biases_0'", {"biases_0": None}),
        ("If it is a checkpoint", {"weights_0": None, "version": None}),
        ("transpose the weights", {"weights_0": np.ones((2, 3)), "biases_0": [0, 0]}),
        ("no array named 'weights_1'", {"weights_2": [[1]], "biases_2": [1]}),
        ("no array named 'activation'", {"activation": None}),
        ("Did you mean 'input_names'", {"inputs_names": ["a", "b"]}),
        ("only numbers and text", {"weights_0": np.array([print], object)}),
        ("'output' to be text", {"output": 3}),
        ("array of numbers", {"biases_0": ["3"]}),
        (r"layer 0: biases\[0\] is nan", {"biases_0": [np.nan]}),
        ("2 different input_names", {"input_names": ["a"]}),
    ],
)
def test_a_wrong_file_is_refused_with_its_name(path, words, change):
    np.savez(path, **{name: each for name, each in (BY_HAND | change).items() if each is not None})
    with pytest.raises(InvalidValueError, match=f"brain.npz.*{words}"):
        load_network(path)


def test_other_files_are_named_for_what_they_are(path):
    with pytest.raises(NotFoundError, match=r"brain\.npz"):
        load_network(path)
    with pytest.raises(InvalidValueError, match="not a file"):
        load_network(path.parent)
    for content, words in (
        (b"", "empty"),
        (b"\x93NUMPY", "np.savez"),
        (b"version https://git-lfs", "LFS"),
        (b"\x89RABBLE\nEVOL", "checkpoint of evolution"),
    ):
        path.write_bytes(content)
        with pytest.raises(InvalidValueError, match=words):
            load_network(path)
    with pytest.raises(InvalidValueError, match=r"must end in \.npz"):
        NETWORK.save(path.with_suffix(".txt"))


def test_a_spoilt_file_is_refused_or_gives_the_same_network(path):
    NETWORK.save(path)
    whole, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for place in rng.integers(len(whole), size=50).tolist():
        for content in (whole[:place], whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]):
            path.write_bytes(content)
            try:
                assert load_network(path) == NETWORK
            except InvalidValueError:
                refused += 1
    assert refused > 75


def test_sizes_are_checked_before_memory_is_taken(path, monkeypatch):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (10**12,)})
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("weights_0.npy", header.getvalue())
    with pytest.raises(InvalidValueError, match="not of the size that it states"):
        load_network(path)
    monkeypatch.setattr(archives, "MAX_BYTES", 10_000)
    for write, words in ((np.savez, "larger than the limit"), (np.savez_compressed, "bytes, unpacked")):
        write(path, **BY_HAND | {"weights_0": np.zeros((5000, 1))})
        with pytest.raises(InvalidValueError, match=words):
            load_network(path)
