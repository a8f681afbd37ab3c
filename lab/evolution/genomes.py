"""The kinds of genome, and how each is first made, crossed and mutated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from rabble.engine import InvalidValueError
from rabble.engine.kinds import Array
from rabble.lab.evolution.settings import Settings

_BLEND = 0.3  # how far past its parents a child's gene may lie; from 0.37 on, crossover alone would diverge
_STEP_DECADES = (-1.5, 0.3)  # each child has a step size of its own, so no schedule is needed


class Bounds:
    """Genes that lie from `low` to `high`. `whole` marks the whole numbers, and `start` is a first guess."""

    def __init__(
        self, low: ArrayLike, high: ArrayLike, *, whole: ArrayLike = False, start: ArrayLike | None = None
    ) -> None:
        if np.asarray(whole).dtype != bool:  # a list of indices would pass for marks
            raise InvalidValueError(
                f"Bounds: whole must be True or False, for all or each, not {whole!r:.60}."
            )
        given = {"low": low, "high": high, "whole": whole, "start": low if start is None else start}
        arrays = {name: _numbers(f"Bounds: {name}", value) for name, value in given.items()}
        try:
            self.low, self.high, marks, first = map(np.array, np.broadcast_arrays(*arrays.values()))
        except ValueError:
            sizes = ", ".join(f"{name} has {len(array)}" for name, array in arrays.items() if len(array) > 1)
            raise InvalidValueError(f"Bounds: expected as many of each, but {sizes}.") from None
        self.whole: Array = marks != 0
        self.start = None if start is None else first
        for gene, limits in enumerate(zip(self.low, self.high, self.whole, first, strict=True)):
            check_gene(f"Bounds: gene {gene}", *limits)


def check_gene(name: str, low: float, high: float, whole: bool, start: float) -> None:
    if low > high:
        raise InvalidValueError(f"{name}: its low bound, {low:g}, is above its high bound, {high:g}.")
    if not low <= start <= high:
        raise InvalidValueError(f"{name}: its start, {start:g}, is not from {low:g} to {high:g}.")
    if whole and (broken := [value for value in (low, high, start) if value % 1]):
        raise InvalidValueError(f"{name} is whole, so its bounds and its start must be: got {broken[0]:g}.")


@dataclass(frozen=True)
class Breeder:
    """Genomes of your own: texts, or arrays of one shape. Each function draws only from the `rng` given."""

    first: Callable[[Generator], Any]
    mutate: Callable[[Any, Generator], Any]
    cross: Callable[[Any, Any, Generator], Any] | None = None


class Species(Protocol):
    """A population is one array, with a genome at each index."""

    def identity(self) -> dict[str, Array]:
        """What a checkpoint must agree with, by the name that a refusal gives it."""

    def first(self, count: int, rng: Generator) -> Array: ...

    def random(self, count: int, rng: Generator) -> Array: ...

    def children(self, mothers: Array, fathers: Array, crossed: Array, rng: Generator) -> Array: ...


def species_of(start: Any, settings: Settings) -> Species:
    if isinstance(start, Breeder):
        return _Custom(start)
    if isinstance(start, Bounds):
        return Vectors(start.start, start, settings)
    if hasattr(start, "parameters"):
        raise InvalidValueError("To evolve a network, start from network.parameters.")
    return Vectors(_numbers("The start", start), None, settings)


class Vectors:
    def __init__(self, start: Array | None, bounds: Bounds | None, settings: Settings) -> None:
        self._start, self._bounds = start, bounds
        spans = bounds.high - bounds.low if bounds else np.ones_like(start)
        self._steps = settings.mutation * spans
        self._rate = settings.mutation_rate
        if self._rate is None:
            self._rate = max(1 / len(spans), 0.1)

    def identity(self) -> dict[str, Array]:
        bounds = self._bounds
        return {
            "start": np.empty(0) if self._start is None else self._start,
            "bounds": np.stack([bounds.low, bounds.high, bounds.whole]) if bounds else np.empty(0),
        }

    def first(self, count: int, rng: Generator) -> Array:
        genomes = self.random(count, rng)
        if self._start is not None:
            genomes[0] = self._start
        return genomes

    def random(self, count: int, rng: Generator) -> Array:
        if bounds := self._bounds:
            margin = 0.5 * bounds.whole  # or the two ends would come half as often
            return self._legal(rng.uniform(bounds.low - margin, bounds.high + margin, (count, len(margin))))
        return np.asarray(self._start + self._random_steps(count, rng))

    def children(self, mothers: Array, fathers: Array, crossed: Array, rng: Generator) -> Array:
        shares = rng.uniform(-_BLEND, 1 + _BLEND, mothers.shape) * crossed[:, None]
        genomes = mothers + shares * (fathers - mothers)
        steps = self._random_steps(len(genomes), rng)
        if self._bounds:  # a smaller step would be rounded away
            steps = np.where(self._bounds.whole, np.sign(steps) * np.maximum(abs(steps), 1), steps)
        return self._legal(genomes + steps * (rng.random(genomes.shape) < self._rate))

    def _random_steps(self, count: int, rng: Generator) -> Array:
        sizes = (10 ** rng.uniform(*_STEP_DECADES, (count, 1))).round(5)  # its last bit varies by processor
        return np.asarray(rng.standard_normal((count, len(self._steps))) * sizes * self._steps)

    def _legal(self, genomes: Array) -> Array:
        if bounds := self._bounds:
            return np.clip(np.where(bounds.whole, genomes.round(), genomes), bounds.low, bounds.high)
        return genomes


class _Custom:
    def __init__(self, breeder: Breeder) -> None:
        self._breeder = breeder

    def identity(self) -> dict[str, Array]:
        return {"breeder": self.first(2, np.random.default_rng(0))}

    def first(self, count: int, rng: Generator) -> Array:
        return _population([self._breeder.first(rng) for _ in range(count)], "first")

    random = first

    def children(self, mothers: Array, fathers: Array, crossed: Array, rng: Generator) -> Array:
        cross, made = self._breeder.cross, []
        for mother, father, is_crossed in zip(mothers, fathers, crossed, strict=True):
            child = own_copy(mother)
            if cross and is_crossed:
                child = cross(child, own_copy(father), rng)
                _population([mother, child], "cross")
            made.append(self._breeder.mutate(child, rng))
        return _population([mothers[0], *made], "mutate")[1:]


def own_copy(genome: Any) -> Any:
    return str(genome) if isinstance(genome, str) else np.array(genome)


def _population(genomes: list[Any], maker: str) -> Array:
    arrays = [np.asarray(genome) for genome in genomes]
    for genome, array in zip(genomes, arrays, strict=True):
        if array.dtype.kind not in "biufU":
            problem = f"a text, or an array of numbers or of texts, not {genome!r:.60}"
        elif array.shape != arrays[0].shape:
            problem = f"genomes of one shape, not {arrays[0].shape} and {array.shape}"
        elif (array.dtype.kind == "U") != (arrays[0].dtype.kind == "U"):
            problem = "either texts or numbers, not both"
        else:
            continue
        raise InvalidValueError(f"The breeder's {maker} must return {problem}.")
    return np.stack(arrays)


def _numbers(name: str, given: Any) -> Array:
    try:
        array = np.array(given, float, ndmin=1)
    except (TypeError, ValueError):
        raise InvalidValueError(f"{name} must be a vector of numbers, not {given!r:.60}.") from None
    if array.ndim != 1 or not array.size:
        raise InvalidValueError(f"{name} must be a flat vector of numbers, not of the shape {array.shape}.")
    if not np.isfinite(array).all():
        gene = int(np.isfinite(array).argmin())
        raise InvalidValueError(f"{name} must be finite, but gene {gene} is {array[gene]}.")
    return array
