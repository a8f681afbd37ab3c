"""Reads rules such as "if health is low and not enemy is far then flee with 0.5". Nothing in them is run."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from rabble.engine import InvalidValueError
from rabble.engine.errors import suggest

KEYWORDS = ("if", "then", "is", "not", "and", "or", "with")
DEEPEST = 32
_WORD = re.compile(r"[^\s()]+")
_TOKEN = re.compile(r"[()]|[^\s()]+")


@dataclass(frozen=True)
class Is:
    variable: str
    set: str


@dataclass(frozen=True)
class Not:
    part: "Premise"


@dataclass(frozen=True)
class And:
    parts: tuple["Premise", ...]


@dataclass(frozen=True)
class Or:
    parts: tuple["Premise", ...]


Premise: TypeAlias = Is | Not | And | Or


@dataclass(frozen=True)
class Rule:
    premise: Premise
    option: str
    weight: float


def check_word(place: str, name: object) -> None:
    if not isinstance(name, str) or not _WORD.fullmatch(name) or name.lower() in KEYWORDS:
        raise InvalidValueError(
            f"{place}: rules cannot use the name {name!r:.60}. "
            f"Expected one word, without brackets, and none of: {', '.join(KEYWORDS)}"
        )


class Parser:
    """Reads one rule. `not` binds tightest, then `and`, then `or`."""

    def __init__(self, place: str, text: str, variables: Mapping[str, Collection[str]]) -> None:
        self.place, self.text, self.variables = place, text, variables
        self.tokens = list(_TOKEN.finditer(text))
        self.next = 0

    def rule(self, output: str, options: Collection[str]) -> Rule:
        self._expect("if", "'if'")
        premise = self._either(0)
        self._expect("then", "'and', 'or' or 'then'")
        if self._peek(1).lower() == "is":
            self._name("the output", [output])
            self.next += 1
        option = self._name("a set of the output", options)
        weight = self._weight() if self._take("with") else 1.0
        if self._peek():
            raise self._refusal("the end of the rule")
        return Rule(premise, option, weight)

    def _either(self, depth: int) -> Premise:
        parts = [self._both(depth)]
        while self._take("or"):
            parts.append(self._both(depth))
        return Or(tuple(parts)) if len(parts) > 1 else parts[0]

    def _both(self, depth: int) -> Premise:
        parts = [self._single(depth)]
        while self._take("and"):
            parts.append(self._single(depth))
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def _single(self, depth: int) -> Premise:
        if depth > DEEPEST:
            raise self._refusal(f"at most {DEEPEST} levels of brackets and 'not'")
        if self._take("not"):
            return Not(self._single(depth + 1))
        if self._take("("):
            inner = self._either(depth + 1)
            self._expect(")", "'and', 'or' or ')'")
            return inner
        variable = self._name("a variable", self.variables)
        self._expect("is", "'is'")
        negated = self._take("not")
        term = Is(variable, self._name(f"a set of {variable}", self.variables[variable]))
        return Not(term) if negated else term

    def _weight(self) -> float:
        try:
            weight = float(self._peek())
        except ValueError:
            weight = math.nan
        if not 0 <= weight <= 1:
            raise self._refusal("a weight from 0 to 1")
        self.next += 1
        return weight

    def _name(self, what: str, known: Collection[str]) -> str:
        name = self._peek()
        if name not in known:
            raise self._refusal(what, f". {suggest(name, known)}")
        self.next += 1
        return name

    def _peek(self, ahead: int = 0) -> str:
        return self.tokens[self.next + ahead][0] if self.next + ahead < len(self.tokens) else ""

    def _take(self, keyword: str) -> bool:
        found = self._peek().lower() == keyword
        self.next += found
        return found

    def _expect(self, keyword: str, expected: str) -> None:
        if not self._take(keyword):
            raise self._refusal(expected)

    def _refusal(self, expected: str, hint: str = "") -> InvalidValueError:
        found = "but it ends"
        if self._peek():
            found = f"got {self._peek()!r:.60} at character {self.tokens[self.next].start() + 1}"
        return InvalidValueError(f"{self.place}, {self.text!r:.200}: expected {expected}, {found}{hint}")
