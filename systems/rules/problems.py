"""What is wrong with a set of rules, and where."""

from collections.abc import Iterable
from dataclasses import dataclass

from rabble.engine import InvalidValueError
from rabble.engine.textfiles import place

MOST_PROBLEMS = 200


@dataclass(frozen=True, order=True)
class Problem:
    """Lines and columns count from 1. Line 0 is for a file that cannot be read, which `message` names."""

    file: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        text = f"{place(self.file, self.line, self.column)}: {self.message}" if self.line else self.message
        # It quotes the file, whose words must not steer a terminal.
        return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


class RulesError(InvalidValueError):
    """Rules that were refused, with all their `problems`."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        lines = list(map(str, self.problems[:MOST_PROBLEMS]))
        if len(self.problems) > MOST_PROBLEMS:
            lines.append(f"There are more: these are the first {MOST_PROBLEMS}.")
        head = [f"{len(self.problems)} problems in the rules:"] if len(lines) > 1 else []
        super().__init__("\n  ".join(head + lines))

    def __reduce__(self) -> tuple[type, tuple[list[Problem]]]:
        return type(self), (self.problems,)
