"""Pairs of inputs and outputs: checked, split, and held against a network."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import InvalidValueError
from rabble.engine.errors import suggest
from rabble.systems.neural import Network
from rabble.systems.neural.shapes import check_finite, numeric

_STRETCHES = 50


@dataclass(frozen=True)
class Cases:
    """`outputs` has a row of amounts for each case, or else the name of an option."""

    inputs: NDArray[np.float64]
    outputs: NDArray[Any]

    @property
    def are_picks(self) -> bool:
        return self.outputs.ndim == 1

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: Any) -> "Cases":
        return Cases(self.inputs[rows], self.outputs[rows])


def checked_cases(place: str, inputs: ArrayLike, outputs: ArrayLike) -> Cases:
    given = _table(place, "inputs", inputs)
    picks = _picks(outputs)
    wanted: NDArray[Any] = _table(place, "outputs", outputs) if picks is None else picks
    if len(given) != len(wanted):
        raise InvalidValueError(
            f"{place}: there are {len(given)} rows of inputs and {len(wanted)} of outputs"
        )
    return Cases(given, wanted)


def _table(place: str, what: str, given: ArrayLike) -> NDArray[np.float64]:
    array = numeric(place, what, given)
    if array.ndim not in (1, 2) or not array.size:
        raise InvalidValueError(
            f"{place}: expected a row of {what} for each case, got an array of shape {array.shape}"
        )
    check_finite(place, what, array)
    return np.ascontiguousarray(array.reshape(len(array), -1), np.float64)


def _picks(outputs: Any) -> NDArray[np.str_] | None:
    try:
        array = np.asarray(outputs)
    except ValueError:
        return None
    if (
        array.ndim == 1
        and array.dtype.kind in "UOT"
        and all(isinstance(each, str) for each in array.tolist())
    ):
        return np.array(array.tolist(), np.str_)
    return None


def split(cases: Cases, held_out: Any, seed: int) -> tuple[Cases, Cases]:
    """Whole stretches are held out, since the case from the next tick is no unseen case."""
    if isinstance(held_out, tuple | list) and len(held_out) == 2:
        unseen = checked_cases("imitate, in held_out", *held_out)
        if (unseen.inputs.shape[1:], unseen.outputs.shape[1:]) != (
            cases.inputs.shape[1:],
            cases.outputs.shape[1:],
        ):
            raise InvalidValueError("imitate: the held-out cases have other inputs or outputs than the rest")
        return cases, unseen
    if not isinstance(held_out, numbers.Real) or not 0 < float(held_out) < 1:
        raise InvalidValueError(
            f"imitate: expected a share between 0 and 1, or (inputs, outputs), as held_out, "
            f"got {held_out!r:.60}"
        )
    if len(cases) < 2:
        raise InvalidValueError("imitate: one case is too few to learn from and to test on")
    count = min(_STRETCHES, len(cases))
    chosen = np.random.default_rng(seed).permutation(count)[
        : min(max(round(count * float(held_out)), 1), count - 1)
    ]
    held = np.isin(np.arange(len(cases)) * count // len(cases), chosen)
    return cases[~held], cases[held]


def check_options(place: str, picks: NDArray[np.str_], options: tuple[str, ...]) -> None:
    for pick in np.unique(picks).tolist():
        if pick not in options:
            raise InvalidValueError(f"{place}: no output is named {pick!r:.60}. {suggest(pick, options)}")


def score(network: Network, inputs: ArrayLike, outputs: ArrayLike) -> float:
    """1 is perfect. For picks, the share that it gets right. For amounts, R², averaged over the outputs."""
    if not isinstance(network, Network):
        raise TypeError(f"score: expected a Network, got {network!r:.60}")
    cases = checked_cases("score", inputs, outputs)
    if cases.are_picks:
        check_options("score", cases.outputs, network.output_names)
    elif cases.outputs.shape[1] != network.sizes[-1]:
        raise InvalidValueError(
            f"score: the network has {network.sizes[-1]} outputs, and each case {cases.outputs.shape[1]}"
        )
    return score_on(network, cases)


def score_on(network: Network, cases: Cases) -> float:
    given = network(cases.inputs)
    if cases.are_picks:
        return float(np.mean(np.array(network.output_names)[given.argmax(axis=1)] == cases.outputs))
    errors, steady = ((given - cases.outputs) ** 2).mean(axis=0), np.ptp(cases.outputs, axis=0) == 0
    # An output that never varies has no variance to explain, so its error counts against its size.
    spread = np.where(steady, np.maximum(cases.outputs[0] ** 2, 1), cases.outputs.var(axis=0))
    return float(np.mean(1 - errors / spread))
