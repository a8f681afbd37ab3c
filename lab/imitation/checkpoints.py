"""Where a fit has got to, in an .npz file."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rabble.engine import InvalidValueError
from rabble.lab.imitation.cases import Cases
from rabble.lab.imitation.fitting import Numbers
from rabble.systems.neural.archives import check_version, read_bytes, unpack, write_arrays

VERSION = 1


@dataclass
class Standing:
    """`scores` has a row for each round: on the cases learned from, and on those held out."""

    scores: Numbers
    state: Numbers
    best: Numbers


def digest_of(*parts: Cases) -> str:
    digest = hashlib.sha256()
    for array in (each for cases in parts for each in (cases.inputs, cases.outputs)):
        digest.update(repr(array.shape).encode() + array.tobytes())
    return digest.hexdigest()


def write_checkpoint(path: Path, task: dict[str, str], standing: Standing) -> None:
    write_arrays(path, {"version": np.int64(VERSION), "imitation": list(task.values()), **vars(standing)})


def read_checkpoint(path: Path, task: dict[str, str]) -> Standing:
    """`task` is all that the fit depends on. Call it inside `refusing`."""
    arrays = unpack(read_bytes(path))
    if "imitation" not in arrays:
        raise InvalidValueError("It is not a checkpoint of imitate.")
    check_version(arrays, "checkpoint", VERSION)
    for (what, now), then in zip(task.items(), arrays.pop("imitation").tolist(), strict=True):
        if then != now:
            raise InvalidValueError(
                f"It is from a fit with {what}. Delete it, or name another, to start afresh."
            )
    standing = Standing(**{name: array.astype(np.float64) for name, array in arrays.items()})
    finite = all(np.isfinite(each).all() for each in vars(standing).values())
    if not finite or standing.scores.shape[1:] != (2,) or not len(standing.scores):
        raise InvalidValueError("It is damaged: its scores or weights are not those of a fit.")
    return standing
