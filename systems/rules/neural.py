"""Reads neural choices. Their weights are no part of the text: see `weights`."""

from typing import Any

from rabble.systems import choices
from rabble.systems.choices.checks import settle
from rabble.systems.neural import NeuralChoice
from rabble.systems.rules.calls import INPUTS, Call
from rabble.systems.rules.document import Value
from rabble.systems.rules.operands import need_field, titled
from rabble.systems.rules.scope import Scope, each
from rabble.systems.rules.shapes import NAME, TEXT, Definitions, Json, ListOf, MapOf, Record, Shape

_SHAPED = Record(
    "A sense",
    {"input": INPUTS, "curve": Call(choices.Curve), "sets": MapOf(Call(choices.FuzzySet)), "scores": NAME},
    notes={
        "curve": "Turns the input into a number from 0 to 1.",
        "sets": "The network is told how far the input is in each of these.",
        "scores": "Fuzzy rules. The network is told the score of each of their options.",
    },
)


class _Sense(Shape):
    takes, what = INPUTS.takes, "a sense"

    def _read(self, value: Value, scope: Scope) -> Any:
        from rabble.systems.rules.choosing import choice_named

        if not isinstance(value.held, dict) or not value.held.keys() & _SHAPED.fields.keys():
            return INPUTS.read(value, scope)
        given = _SHAPED.read(value, scope)
        if given.keys() == {"scores"}:
            rules = choice_named(given["scores"], scope)
            if not isinstance(rules, choices.FuzzyRules):
                scope.refuse(given["scores"], f"`scores` takes fuzzy rules, and {rules.name} is not.")
            return rules
        with scope.making(value.name):
            if given.keys() == {"input", "sets"}:
                return choices.Variable(value.name.held, **given)
            if given.keys() == {"input", "curve"}:
                return choices.Consideration(**given)
        if given.keys() != {"input"}:
            scope.refuse(
                value.name, "A sense is an `input` with a `curve` or with `sets`, or `scores` alone."
            )
        return given["input"]

    def _schema(self, definitions: Definitions) -> Json:
        return {"anyOf": [_SHAPED.schema(definitions), INPUTS.schema(definitions)]}


NEURAL = Record(
    "A neural choice",
    {"network": NAME, "senses": MapOf(_Sense()), "outputs": ListOf(TEXT, or_one=True), "writes": MapOf(NAME)},
    required=["network", "senses", "outputs"],
    notes={
        "network": "An .npz file, from this file's folder, or a name that add_network was given.",
        "writes": "The key or field that `act_on`, or a pilot, puts each of these outputs in.",
    },
)


def neural_choice(name: str, given: dict[str, Any], scope: Scope) -> NeuralChoice:
    at: Value = given["network"]
    if not at.held:
        scope.expected(at, "an .npz file, or the name of a network")
    written: dict[str, Value] = given.get("writes", {})
    fields = each(lambda value: need_field(value.held, value, scope), written.values())
    for field, value in zip(fields, written.values(), strict=True):
        if field.shared:
            scope.refuse(value, "A network writes a unit's own keys and fields, and not its squad's.")
    writes = {output: field.column for output, field in zip(written, fields, strict=True)}
    choice = NeuralChoice(name, at.held, given["senses"], given["outputs"], writes=writes)
    settle(choice, needs=vars(titled(lambda: None, name, [choice, *fields]))["needs"])
    scope.reading.networks.append((at, choice))
    return choice
