"""Choices in words: the winner, the runner-up, and what they were scored from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rabble.systems.choices import Ask, Choice, DecisionTree, Utility
from rabble.systems.choices.fuzzy import Crisp
from rabble.systems.explain.notebook import Notebook
from rabble.systems.explain.records import DecisionKind, Reason, Scores
from rabble.systems.standard.details import number, value_of, versus

if TYPE_CHECKING:
    from rabble.systems.explain.questions import Asked


@dataclass(frozen=True)
class Chosen:
    name: str
    pick: str  # "" for the crisp value of fuzzy rules, and for the outputs of a network
    summary: str

    def reason(self) -> Reason:
        return Reason("choice", self.name, f"{self.name} picked {self.pick}", None, self.summary)


def note_choice(
    book: Notebook, choice: Choice, index: int, scores: Sequence[float] | None, inputs: Sequence["Asked"]
) -> Chosen:
    pick, tick = choice.names[index], book.world.tick
    old: tuple[Scores, Chosen] | None = book.pages.get(("choice", choice.name))
    if isinstance(choice, Utility) and scores is None:  # it is scored once a tick
        return old[1] if old and old[0].tick == tick else Chosen(choice.name, pick, "")
    table = dict(zip(choice.names, scores or [float(each == pick) for each in choice.names], strict=True))
    values = {each.input: each.value for each in inputs}
    if isinstance(choice, DecisionTree):
        reasons = _answers(choice, inputs)
        summary = " and ".join(each.text for each in reasons)
    else:
        summary = _standing(choice, pick, table)
        reasons = [Reason("scores", choice.name, summary, None, _inputs_in_words(values))]
    chosen, before = Chosen(choice.name, pick, summary), old[0].pick if old else ""
    book.pages["choice", choice.name] = Scores(tick, pick, table, values), chosen
    if before != pick:
        what = f"{choice.name}: {before} -> {pick}" if before else f"{choice.name}: picked {pick}"
        book.decide(
            DecisionKind.CHOICE, what, *reasons, before=before, after=pick, brain=choice.name, scores=table
        )
    return chosen


def note_value(
    book: Notebook, crisp: Crisp, value: float, scores: Sequence[float] | None, inputs: Sequence["Asked"]
) -> Chosen:
    choice, values = crisp.choice, {each.input: each.value for each in inputs}
    table = dict(zip(choice.names, scores or (), strict=False))
    given = {f"{choice.name}.{each}": table[each] for each in crisp.outputs} or {choice.name: value}
    said = " and ".join(f"{name} is {number(each, 3)}" for name, each in given.items())
    chosen = Chosen(choice.name, "", f"{said}, as {_inputs_in_words(values)}")
    old = book.pages.get(("choice", choice.name))
    book.pages["choice", choice.name] = (
        Scores(book.world.tick, old[0].pick if old else "", table, values),
        chosen,
    )
    return chosen


def _inputs_in_words(values: dict[str, float]) -> str:
    return ", ".join(f"{name} is {value_of(None, value)}" for name, value in values.items())


def _standing(choice: Choice, pick: str, table: dict[str, float]) -> str:
    own = table[pick]
    rival = max((name for name in table if name != pick), key=table.__getitem__, default=None)
    if rival is None:
        return f"{pick} scored {number(own, 2)}"
    if not own and not table[rival]:
        return "no option scored above 0"
    places = next((each for each in range(2, 7) if number(own, each) != number(table[rival], each)), 2)
    first, second = f"{pick} scored {number(own, places)}", f"{rival} at {number(table[rival], places)}"
    if own >= table[rival]:
        return f"{first}, {'ahead of' if own > table[rival] else 'level with'} {second}"
    by_inertia = isinstance(choice, Utility) and own + choice.inertia >= table[rival]
    return f"{first}, and is kept by its {'inertia' if by_inertia else 'hold'} against {second}"


def _answers(tree: DecisionTree, inputs: Sequence["Asked"]) -> list[Reason]:
    """The questions on its way down, from the values that they read."""
    branch, reasons = tree.root, []
    for asked in inputs:
        assert isinstance(branch, Ask)
        limits = [each for each in (branch.above, branch.below) if each is not None]
        if not limits:
            holds = bool(asked.value)
            reasons += asked.reasons()
        else:
            holds = (branch.above is None or asked.value > branch.above) and (
                branch.below is None or asked.value < branch.below
            )
            text = f"{asked.input} is {' and '.join(versus(asked.value, each) for each in limits)}"
            reasons.append(Reason("condition", asked.input, text, holds))
        branch = branch.yes if holds else branch.no
    return reasons
