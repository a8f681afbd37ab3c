"""Reads decision trees, utilities, fuzzy rules and neural choices."""

import contextlib
from typing import Any

from rabble.engine import Vec2
from rabble.systems import choices
from rabble.systems.callbacks import Effect, Question
from rabble.systems.decision import Node
from rabble.systems.neural import NeuralChoice
from rabble.systems.rules.calls import CHOICES, CONDITIONS, INPUTS, NODES, Call
from rabble.systems.rules.document import Value
from rabble.systems.rules.hints import DATA
from rabble.systems.rules.neural import NEURAL, neural_choice
from rabble.systems.rules.operands import titled
from rabble.systems.rules.scope import Scope, SpoiltError, each
from rabble.systems.rules.shapes import (
    NAME,
    TEXT,
    Either,
    ListOf,
    MapOf,
    Named,
    Number,
    Record,
    Shape,
    entries,
)

_WEIGHT = Number(low=0, high=1e30)
_SETS = MapOf(Call(choices.FuzzySet))

_BRANCH: Shape = Either(TEXT, Named("question", lambda: _ASK))
_ASK: Record = Record(
    "A question",
    {"if": CONDITIONS, "then": _BRANCH, "else": _BRANCH},
    required=["if", "then", "else"],
    make=lambda given: choices.Ask(given["if"], given["then"], given["else"]),
    notes=dict.fromkeys(("then", "else"), "The name of an option, or the next question."),
)
_CONSIDERATION = Record(
    "A consideration",
    {"input": INPUTS, "curve": Call(choices.Curve), "weight": _WEIGHT},
    required=["input"],
    make=lambda given: choices.Consideration(**given),
)
_OPTION = Record(
    "An option",
    {
        "considerations": ListOf(_CONSIDERATION, or_one=True),
        "weight": _WEIGHT,
        "combine": DATA.shape(choices.Combine),
    },
)
_UTILITY = Record(
    "A utility",
    {"options": MapOf(_OPTION), "inertia": _WEIGHT, "hold": Number(low=0, high=1e6)},
    required=["options"],
    notes={
        "inertia": "By how much another option must beat the present one.",
        "hold": "The seconds for which a pick is kept.",
    },
)
_VARIABLE = Record("A variable", {"input": INPUTS, "sets": _SETS}, required=["input", "sets"])
_FUZZY = Record(
    "A set of fuzzy rules",
    {
        "variables": MapOf(_VARIABLE),
        "output": _SETS,
        "rules": ListOf(NAME),
        "span": DATA.shape(Vec2),
        "default": TEXT,
    },
    required=["variables", "output", "rules"],
)
SHAPES = dict(zip(CHOICES, (_BRANCH, _UTILITY, _FUZZY, NEURAL), strict=True))


def choice_named(name: Value, scope: Scope) -> choices.Choice:
    sections = scope.reading.sections
    section = next((each for each in CHOICES if name.held in sections[each]), None)
    if section is None:
        known = [key for each in CHOICES for key in sections[each]]
        scope.unknown(name, "choice", known)
    source, scope = sections[section][name.held], scope.within(name, name.held, {})
    given = SHAPES[section].read(source, scope)
    with scope.making(source.name):
        if section == "decision_trees":
            return choices.DecisionTree(name.held, given)
        if section == "utilities":
            options = [choices.Option(key, **each) for key, each in given.pop("options").items()]
            return choices.Utility(name.held, options, **given)
        if section == "neural_choices":
            return neural_choice(name.held, given, scope)
        return _fuzzy(name.held, given, scope)


def _fuzzy(name: str, given: dict[str, Any], scope: Scope) -> choices.FuzzyRules:
    rules: list[Value] = given.pop("rules")
    given["variables"] = [choices.Variable(key, **each) for key, each in given["variables"].items()]

    def alone(rule: Value) -> None:
        """So that a fault in a rule is found at its own line."""
        try:
            choices.FuzzyRules(name, rules=[rule.held], **given)
        except Exception as error:
            lead = f"In rule 1 of the fuzzy rules {name!r}"
            if not str(error).startswith(lead):
                raise
            words = str(error).removeprefix(lead).lstrip(",: ")
            scope.refuse(rule, f"In this rule, {words}")

    each(alone, rules)
    return choices.FuzzyRules(name, rules=[rule.held for rule in rules], **given)


def _check_option(choice: choices.Choice, option: Value, scope: Scope) -> str:
    if option.held not in choice.names:
        scope.unknown(option, f"option of {choice.name},", choice.names)
    return str(option.held)


def picks(name: Value, option: Value, scope: Scope) -> Question:
    choice = choice_named(name, scope)
    return choice.picks(_check_option(choice, NAME.read(option, scope), scope))


def crisp_value(name: Value, scope: Scope) -> Any:
    choice = choice_named(name, scope)
    if isinstance(choice, NeuralChoice):
        scope.refuse(name, f"Say which of its outputs, as in `{choice.name}.{choice.names[0]}`.")
    if not isinstance(choice, choices.FuzzyRules):
        scope.refuse(name, f"Only fuzzy rules give a number. Write `{choice.name} == {choice.names[0]}`.")
    function = titled(lambda world, units: choice.value(world, units), choice.name, [choice])
    vars(function)["choice"] = choice
    return function


def _neural(name: Value, scope: Scope) -> NeuralChoice:
    choice = choice_named(name, scope)
    if not isinstance(choice, NeuralChoice):
        scope.refuse(name, f"Expected a neural choice, and {choice.name} is not one.")
    return choice


def neural_output(name: Value, output: Value, scope: Scope) -> Any:
    choice = _neural(name, scope)
    return choice.output(_check_option(choice, output, scope))


def act_on(name: Value, scope: Scope) -> Effect:
    return _neural(name, scope).act


def switch(name: Value, written: Value, scope: Scope) -> Node:
    written, inner = scope.follow(written)
    choice, branches = None, entries(written, inner)
    with contextlib.suppress(SpoiltError):
        choice = choice_named(name, scope)

    def branch(value: Value) -> tuple[str, Node]:
        node = NODES.read(value, inner)
        return _check_option(choice, value.name, scope) if choice else "", node

    nodes = dict(each(branch, branches.values()))
    if choice is None:
        raise SpoiltError
    with scope.making(written.name):
        return choice.switch(nodes)
