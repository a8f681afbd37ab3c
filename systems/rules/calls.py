"""Words in use: `chase`, `chase: 0.5`, `chase: {within: 0.5}`, or a word with its arguments beside it."""

import copy
import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

from rabble.systems.decision import Condition, Do, Sequence
from rabble.systems.rules import operands
from rabble.systems.rules.document import Value
from rabble.systems.rules.scope import Scope, each, near
from rabble.systems.rules.shapes import TEXT, Definitions, Json, Record, Shape
from rabble.systems.rules.vocabulary import Vocabulary
from rabble.systems.standard import all_of, do_all, is_not

CONDITION, EFFECT, ACTION, INPUT = "condition", "effect", "action", "input"
CHOICES = ("decision_trees", "utilities", "fuzzy_rules", "neural_choices")


@dataclass
class Word:
    """`makes` is a role or a class. With `whole`, all that follows the word is its first argument."""

    name: str
    makes: str | type
    note: str
    describe: Callable[[], Record]
    make: Callable[[dict[str, Any], Scope], Any]
    whole: bool = False
    check: Callable[[Value, dict[str, Any], Scope], None] | None = None  # of its place and its arguments

    @functools.cached_property
    def record(self) -> Record:
        return self.describe()

    def use(self, at: Value, written: Value | None, beside: dict[str, Value], scope: Scope) -> Any:
        with scope.making(at):
            given = self._arguments(written, scope) if written else {}
            for name, value in beside.items():
                if name in given:
                    scope.refuse(value.name, f"{self.name} is given its {name!r} twice.")
                given[name] = value, scope
            read = self.record.read_fields(at, given, scope)
            if self.check:
                self.check(at, read, scope)
            return self.make(read, scope)

    def form_of(self, held: Any) -> Literal["by name", "in order", "first"]:
        """Which arguments are given by what follows the word."""
        shapes = self.record.fields
        first = next(iter(shapes), None)
        takes = shapes[first].takes if first else ()
        by_name = isinstance(held, dict) and (
            dict not in takes or first in held or held.keys() <= shapes.keys()
        )
        if by_name and not self.whole:
            return "by name"
        return "in order" if isinstance(held, list) and list not in takes and len(shapes) > 1 else "first"

    def _arguments(self, written: Value, scope: Scope) -> dict[str, tuple[Value, Scope]]:
        (value, scope), shapes = scope.follow(written), self.record.fields
        first, held = next(iter(shapes), None), value.held
        if held is None:
            return {}
        form = self.form_of(held)
        if form == "by name":
            return {name: (each, scope) for name, each in held.items()}
        if first is None:
            scope.expected(value, f"nothing, as {self.name} takes no arguments")
        if form == "in order":
            if len(held) > len(shapes):
                scope.expected(value, f"at most {len(shapes)} arguments ({', '.join(shapes)})")
            return {name: (each, scope) for name, each in zip(shapes, held, strict=False)}
        return {first: (value, scope)}

    def schema(self, definitions: Definitions) -> Json:
        shapes = list(self.record.fields.values())
        forms = [{"type": "null"}, *(shape.schema(definitions) for shape in shapes[:1])]
        if not self.whole:
            forms.append(dataclasses.replace(self.record, required=()).schema(definitions))
        if len(shapes) > 1 and list not in shapes[0].takes:
            items = [shape.schema(definitions) for shape in shapes]
            forms.append({"type": "array", "items": items, "maxItems": len(items)})
        properties = {"name": {"type": "string"}, **self.record.properties(definitions)}
        properties[self.name] = {"description": self.note, "anyOf": forms}
        return {
            "type": "object",
            "properties": properties,
            "required": [self.name],
            "additionalProperties": False,
        }


def words_of(vocabulary: Vocabulary) -> dict[str, Word]:
    if vocabulary.words is None:
        from rabble.systems.rules.words import all_words  # their arguments are calls in turn

        vocabulary.words = all_words(vocabulary.entries)
    words: dict[str, Word] = vocabulary.words
    return words


class Call(Shape):
    """One of the words that make `wanted`."""

    takes: tuple[type, ...] = (str, dict)

    def __init__(self, wanted: str | type, also: tuple[str, ...] = ()) -> None:
        self._wanted, self._roles = wanted, (wanted, *also)
        self._noun = _noun(wanted)
        self.what = _a(self._noun)

    def words(self, vocabulary: Vocabulary) -> dict[str, Word]:
        return {name: word for name, word in words_of(vocabulary).items() if self._admits(word.makes)}

    def _admits(self, makes: str | type) -> bool:
        if isinstance(makes, type) and isinstance(self._wanted, type):
            return issubclass(makes, self._wanted)
        return makes in self._roles

    def _read(self, value: Value, scope: Scope) -> Any:
        return self._made(value, scope)[1]

    def _joined(self, join: Callable[[list[Any]], Any], value: Value, scope: Scope) -> Any:
        if not value.held:
            scope.expected(value, f"one or more {self._noun}s")
        parts = each(lambda item: self.read(item, scope), value.held)
        with scope.making(value):
            return join(parts) if len(parts) > 1 else parts[0]

    def _made(self, value: Value, scope: Scope) -> tuple[str | type, Any]:
        words = self.words(scope.reading.vocabulary)
        if isinstance(value.held, str) and (value.held not in words or self._is_hidden(value.held, scope)):
            return self._other(value, scope)
        if isinstance(value.held, str):
            return words[value.held].makes, words[value.held].use(value, None, {}, scope)
        if not isinstance(value.held, dict) or not value.held:
            scope.expected(value, self.what)
        given: dict[str, Value] = value.held
        named = [words[name] for name in given if name in words]
        if not named:
            strange = [name for name in given if name != "name"] or ["name"]
            likely = (name for name in strange if near(name, words).startswith("Did"))
            self._unknown(given[next(likely, strange[0])].name, scope, bare=False)
        fitting = (word for word in named if given.keys() - {word.name, "name"} <= word.record.fields.keys())
        word = next(fitting, named[0])
        beside = {name: each for name, each in given.items() if name != word.name}
        for other in named:
            if other is not word and other.name not in word.record.fields:
                message = f"{word.name} and {other.name} stand together. Give each its own dash, in a list."
                scope.refuse(given[other.name].name, message)
        if self._wanted == ACTION and "name" not in word.record.fields:
            beside.pop("name", None)
        return word.makes, word.use(given[word.name].name, given[word.name], beside, scope)

    def _is_hidden(self, name: str, scope: Scope) -> bool:
        """A key or fuzzy rules that fit here hide a built-in word, so that a new word breaks no file."""
        reading = scope.reading
        if name in reading.vocabulary.entries or not {CONDITION, INPUT} & set(self._roles):
            return False
        held = getattr(reading.keys.get(name), "type", "number" * (name in reading.sections["fuzzy_rules"]))
        return held == "flag" or (self._wanted == INPUT and held in ("number", "whole", "angle"))

    def _other(self, value: Value, scope: Scope) -> tuple[str | type, Any]:
        """A bare name that is not one of its words."""
        self._unknown(value, scope, bare=True)

    def _unknown(self, name: Value, scope: Scope, bare: bool) -> NoReturn:
        vocabulary, sections = scope.reading.vocabulary, scope.reading.sections
        if word := words_of(vocabulary).get(name.held):
            hint = (
                " A state runs one as its `tree`." if word.makes == ACTION and self._wanted == EFFECT else ""
            )
            scope.refuse(name, f"Expected {self.what}, but {word.name} is {_a(_noun(word.makes))}.{hint}")
        if self._wanted == ACTION and name.held in sections["trees"]:
            scope.refuse(name, f"To give a tree arguments, write `subtree: {name.held}` and `with:`.")
        if bare and self._wanted == INPUT and (hint := operands.field_hint(name.held, scope)):
            scope.refuse(name, f"Unknown input {name.shown()}. {hint}")
        known = list(self.words(vocabulary))
        if bare and {CONDITION, INPUT} & set(self._roles):
            known += operands.field_names(name.held, scope)
        if bare and self._wanted == ACTION:
            known += sections["trees"]
        scope.unknown(name, self._noun, known)

    def schema(self, definitions: Definitions) -> Json:
        return definitions.named(self._noun, lambda: Shape.schema(self, definitions))

    def _schema(self, definitions: Definitions) -> Json:
        words = self.words(definitions.vocabulary)
        bare = {name: word.note for name, word in words.items() if not word.record.required}
        forms: list[Json] = [{"const": name, "description": note} for name, note in bare.items()]
        for name, word in words.items():
            forms.append(definitions.named(f"word{name}", functools.partial(word.schema, definitions)))
        if {CONDITION, INPUT} & set(self._roles):
            # A comparison, a key or a tree: only the file itself knows which there are.
            forms.append({"type": "string"})
        if list in self.takes:
            forms.append({"type": "array", "items": self.schema(definitions), "minItems": 1})
        return {"anyOf": forms or [False]}


def _noun(makes: str | type) -> str:
    return makes if isinstance(makes, str) else makes.__name__


def _a(noun: str) -> str:
    return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"


class _Conditions(Call):
    """A list holds if all of it does."""

    takes = (str, dict, list)

    def _read(self, value: Value, scope: Scope) -> Any:
        if isinstance(value.held, list):
            return self._joined(all_of, value, scope)
        return super()._read(value, scope)

    def _other(self, value: Value, scope: Scope) -> tuple[str | type, Any]:
        text: str = value.held.strip()
        if text.startswith("not "):
            return CONDITION, is_not(CONDITIONS.read(value.holding(text[4:].strip()), scope))
        if match := operands.COMPARISON.fullmatch(text):
            left, sign, right = (part.strip() for part in match.groups())
            return CONDITION, _compare(left, sign, right, value, scope)
        if field := operands.find_field(text, value, scope):
            if field.sort != "true or false":
                scope.refuse(value, f"{text} holds {field.sort}, so compare it with something.")
            return CONDITION, operands.titled(_compare(text, "==", "true", value, scope), text, [field])
        if " and " in text or " or " in text:
            scope.refuse(value, _JOINING)
        return super()._other(value, scope)


_JOINING = "To join conditions, write a list, which holds if all of it does, or `any_of: [...]`."


def _compare(left: str, sign: str, right: str, at: Value, scope: Scope) -> Any:
    if sign == "=":
        scope.refuse(at, "To compare, write ==. To assign, write `set: {key: value}`.")
    if right[:1] not in "'\"" and (" and " in right or " or " in right):
        scope.refuse(at, _JOINING)
    if not left or not right:
        scope.refuse(at, f"{sign} needs something on each side, as in `Health.current < 30`.")
    named, inner = scope.follow(at.holding(left))
    if not isinstance(named.held, str):
        scope.refuse(at, "The left of a comparison is a key or a field. Put the constant on the right.")
    value = operands.right_side(right, at)
    if _is_choice(named.held, scope) and sign in ("==", "!="):
        from rabble.systems.rules.choosing import picks

        found = picks(named, value, scope)
        return found if sign == "==" else is_not(found)
    first = _operand(named.held, at, inner) or INPUTS.read(at.holding(named.held), inner)
    other, sort = None, getattr(first, "sort", "a number")
    if isinstance(text := scope.follow(value)[0].held, str) and right[0] not in "'\"":
        other = _operand(text, at, scope)
        if other is None and sort in ("a number", "a point"):
            other = INPUTS.read(at.holding(text), scope)
        elif isinstance(first, operands.Field) and first.column.kind.coded:
            other = other if getattr(other, "sort", None) == sort else None  # text may be a key's name too
    return operands.comparison(first, sign, value, scope, other)


def _is_choice(name: str, scope: Scope) -> bool:
    return any(name in scope.reading.sections[section] for section in CHOICES)


def _operand(text: str, at: Value, scope: Scope) -> Any:
    if field := operands.find_field(text, at, scope):
        return field
    if _is_choice(text, scope):
        from rabble.systems.rules.choosing import crisp_value

        return crisp_value(at.holding(text), scope)
    owner, _, output = text.partition(".")
    if owner in scope.reading.sections["neural_choices"]:
        from rabble.systems.rules.choosing import neural_output

        return neural_output(at.holding(owner), at.holding(output), scope)
    word = words_of(scope.reading.vocabulary).get(text)
    return word.use(at, None, {}, scope) if word and word.makes == INPUT else None


class _Inputs(_Conditions):
    """A number for each unit. A condition counts as 1 or 0."""

    def _other(self, value: Value, scope: Scope) -> tuple[str | type, Any]:
        found = _operand(value.held, value, scope)
        if isinstance(found, operands.Field):
            if found.sort not in ("a number", "true or false"):
                scope.refuse(value, f"{found.text} holds {found.sort}, and an input is a number.")
            found = operands.as_input(found)
        return (INPUT, found) if found else super()._other(value, scope)


class _Effects(Call):
    takes = (str, dict, list)

    def _read(self, value: Value, scope: Scope) -> Any:
        if isinstance(value.held, list):
            return self._joined(do_all, value, scope)
        return super()._read(value, scope)


class _Nodes(_Conditions):
    """A list is a sequence. A condition and an effect are nodes too."""

    def _read(self, value: Value, scope: Scope) -> Any:
        if isinstance(value.held, list):
            return self._joined(lambda nodes: Sequence(*nodes), value, scope)
        is_tree = isinstance(value.held, str) and value.held in scope.reading.sections["trees"]
        # Inside a tree, its name is that of the word, if there is one.
        if is_tree and not (
            value.held in scope.inside and value.held in self.words(scope.reading.vocabulary)
        ):
            from rabble.systems.rules.brains import subtree

            return subtree(value, {}, scope)
        makes, made = self._made(value, scope)
        with scope.making(value):
            node = Condition(made) if makes == CONDITION else Do(made) if makes == EFFECT else made
        if isinstance(value.held, dict) and "name" in value.held:
            node = copy.copy(node)
            node.name = TEXT.read(value.held["name"], scope)
        return node


CONDITIONS = _Conditions(CONDITION)
INPUTS = _Inputs(INPUT, also=(CONDITION,))
EFFECTS = _Effects(EFFECT)
NODES = _Nodes(ACTION, also=(CONDITION, EFFECT))
