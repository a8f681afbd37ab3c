"""What a run gives back."""

from dataclasses import dataclass, field
from typing import Any

from rabble.engine.files import FilePath
from rabble.lab.progress import plot_curves


@dataclass(frozen=True)
class Generation:
    """A point of the curve. `test` is None where there was no test."""

    number: int
    evaluations: int
    best: float
    median: float
    test: float | None = None


@dataclass(frozen=True)
class FailedCase:
    """`kind` is "error", "crash", "hang" or "nan"."""

    generation: int
    seed: int
    kind: str
    message: str
    traceback: str = field(repr=False)
    genome: Any = field(repr=False, compare=False)

    def __str__(self) -> str:
        return f"Generation {self.generation}, seed {self.seed}: {self.kind}: {self.message}"


@dataclass(frozen=True, eq=False)
class Evolved:
    """`best` is the champion, and `score` what it scored on the test cases."""

    best: Any
    score: float
    reached: bool
    evaluations: int
    failure_count: int
    history: tuple[Generation, ...] = field(repr=False)
    failures: tuple[FailedCase, ...] = field(repr=False)
    target: float | None = field(repr=False)

    def plot(self, path: FilePath) -> None:
        """Draw the curve into a .png, .svg or .pdf file."""
        numbers = [each.number for each in self.history]
        tested = [each for each in self.history if each.test is not None]
        curves = {
            "best of the generation": (numbers, [each.best for each in self.history]),
            "median": (numbers, [each.median for each in self.history]),
            "champion, on unseen cases": (
                [each.number for each in tested],
                [each.test for each in tested if each.test is not None],
            ),
        }
        plot_curves(path, curves, x_label="generation", y_label="fitness", target=self.target)
