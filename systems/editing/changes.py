"""Each edit of the brain editor, as the texts that it leads to. None of these touches the game."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rabble.engine import InvalidValueError, World
from rabble.systems.editing import text as yaml
from rabble.systems.editing.items import Item, Parameter, Place, unwrapped
from rabble.systems.editing.reading import IN_PYTHON, Reader
from rabble.systems.editing.spelling import read_typed, spell
from rabble.systems.editing.syntax import DataPath
from rabble.systems.rules.calls import CONDITIONS, EFFECTS, NODES, Call, Word
from rabble.systems.rules.shapes import Choice, Either, Fixed, Flag, ListOf, MapOf, Number, Record, Shape

PLACEHOLDER = {"wait": 1}
_SAMPLES = {id(NODES): PLACEHOLDER, id(CONDITIONS): "can_see", id(EFFECTS): "stop"}
_OTHER_SIDE = {"then": "else", "else": "then"}
WRAPPERS: dict[str, dict[str, Any]] = {
    **{name: {} for name in ("sequence", "selector", "parallel", "invert", "repeat", "retry")},
    **{name: {"seconds": 3} for name in ("timeout", "cooldown")},
}


@dataclass(frozen=True)
class Change:
    """`focus` is where the item of most interest then stands."""

    title: str
    texts: dict[str, str]
    focus: Place | None = None


class Changes:
    def __init__(self, world: World, reader: Reader) -> None:
        self._world, self._reader = world, reader

    def set(self, parameter: Parameter, typed: str) -> Change:
        place = parameter.place
        if not typed.strip() and parameter.can_reset:
            return self.reset(parameter)
        value = typed if parameter.takes_text and typed[:1] not in "'\"" else _read(typed)
        if parameter.first_written:
            text = yaml.put(self._text(place), place.path, parameter.first_written(value))
        else:
            text = yaml.assign(self._text(place), place.path, value)
        return self._change(f"set {parameter.name}", place, text, None)

    def reset(self, parameter: Parameter) -> Change:
        place, text = parameter.place, self._text(parameter.place)
        text = yaml.remove(text, place.path) if parameter.is_written else text
        return self._change(f"reset {parameter.name}", place, text, None)

    def add(self, item: Item, typed: str, *, inside: bool) -> Change:
        """After a node, or `inside` as its last child. A lone node becomes a list."""
        place, value = _place(item), _read(typed)
        text, path = self._text(place), place.path
        if inside and item.kind == "state":
            if place["tree"].held is not None:
                raise InvalidValueError(f"The state {item.label!r:.60} has a tree. Add to that.")
            text, focus = yaml.put(text, (*path, "tree"), value), (*path, "tree")
        elif inside and item.holds:
            index, path = len(item.holds[0].held), item.holds[0].path
            text, focus = yaml.insert(text, path, index, value), (*path, index)
        elif inside or item.role is None:
            raise InvalidValueError(f"Nothing can be added {'to' if inside else 'after'} {item.label:.60}.")
        elif item.in_list:
            index = int(path[-1]) + 1
            text, focus = yaml.insert(text, path[:-1], index, value), (*path[:-1], index)
        else:
            text, focus = yaml.wrap(text, path, [yaml.KEPT, value]), (*path, 1)
        return self._change(f"add {typed.strip():.30}", place, text, focus)

    def wrap(self, item: Item, word: str) -> Change:
        place = _place(item)
        text = self._text(place)
        if word in ("sequence", "selector", "parallel"):
            text = yaml.wrap(text, place.path, [yaml.KEPT])
        text = yaml.wrap(text, place.path, {word: yaml.KEPT, **WRAPPERS[word]})
        return self._change(f"wrap in {word}", place, text, place.path)

    def ask(self, item: Item, condition: str, option: str) -> Change:
        """Put a question before a branch of a decision tree, which becomes its `else`."""
        place = _place(item)
        wrapper = {"if": _read(condition), "then": option.strip(), "else": yaml.KEPT}
        text = yaml.wrap(self._text(place), place.path, wrapper)
        return self._change("add a question", place, text, place.path)

    def remove(self, item: Item) -> Change:
        """A branch of a decision tree goes with its question, whose other branch takes the place of that."""
        place, parent = _place(item), item.parent
        if not can_remove(item) or parent is None:
            raise InvalidValueError(f"{item.label:.60} cannot be removed, as its parent needs it.")
        if parent.kind == "question":
            text = yaml.lift(self._text(place), place.path[:-1], (_OTHER_SIDE[item.title],))
        else:
            text = yaml.remove(self._text(place), place.path)
        return self._change(f"remove {item.label:.30}", place, text, _place(parent).path)

    def lift(self, item: Item) -> Change:
        """Let a node take the place of its parent."""
        if not can_lift(item) or item.parent is None:
            raise InvalidValueError(f"{item.label:.60} cannot take the place of its parent.")
        place, outer = _place(item), _place(item.parent).path
        text = yaml.lift(self._text(place), outer, place.path[len(outer) :])
        return self._change(f"unwrap {item.label:.30}", place, text, outer)

    def move(self, item: Item, by: int) -> Change:
        """By one place up or down. A question that moves up is asked before its parent."""
        place = _place(item)
        if not can_move(item, by):
            raise InvalidValueError(f"{item.label:.60} cannot move any further.")
        text, path = self._text(place), place.path
        if item.in_list:
            focus = (*path[:-1], int(path[-1]) + by)
            text = yaml.move(text, path, int(path[-1]) + by)
        else:
            lower = item if by < 0 else _next_question(item) or item
            below = _place(lower).path
            for key in ("if", _OTHER_SIDE[lower.title]):
                text = yaml.swap(text, (*below[:-1], key), (*below, key))
            focus = below[:-1] if by < 0 else below
        return self._change(f"move {item.label:.30}", place, text, focus)

    def swap_branches(self, item: Item) -> Change:
        place = _place(item)
        text = yaml.rename(self._text(place), place.path, _OTHER_SIDE)
        text = yaml.move(text, (*place.path, "then"), list(place.held).index("then"))
        return self._change("swap then and else", place, text, place.path)

    def _text(self, place: Place) -> str:
        return self._reader.texts[place.file]

    def _change(self, title: str, place: Place, text: str, focus: DataPath | None) -> Change:
        texts = {place.file: text}
        if place.path[0] == "decision_trees":
            texts = self._with_branches(str(place.path[1]), self._reader.texts | texts)
        return Change(title, texts, None if focus is None else Place(place.file, focus))

    def _with_branches(self, name: str, texts: dict[str, str]) -> dict[str, str]:
        """Each `choose` by a decision tree must have a branch for each of its options, and no other."""
        reader = Reader(self._world, texts=texts)
        leaves = (each for each in reader.choice(name).walk() if each.kind == "option")
        options = list(
            dict.fromkeys(_place(each).held for each in leaves if isinstance(_place(each).held, str))
        )
        if any(each.startswith("$") for each in options):
            return texts
        for place in _branches_by(reader, name):
            text = texts[place.file]
            new = [each for each in options if each not in place.held]
            gone = [each for each in place.held if each not in options]
            if len(new) == len(gone) == 1:
                text = yaml.rename(text, place.path, {gone.pop(): new.pop()})
            for option in new:
                text = yaml.put(text, (*place.path, option), PLACEHOLDER)
            for option in gone:
                text = yaml.remove(text, (*place.path, option))
            texts[place.file] = text
        return texts


def _branches_by(reader: Reader, choice: str) -> Iterator[Place]:
    seen = set()
    for name in [*reader.sections["trees"], *reader.sections["machines"]]:
        for item in reader.brain(name).walk():
            if item.word == "choose" and item.children and item.parameters[0].place.held == choice:
                branches = _place(item)
                for key in _place(item.children[0]).path[len(branches.path) : -1]:
                    branches = branches[key]
                if id(branches.held) not in seen:  # a subtree or an alias leads there again
                    seen.add(id(branches.held))
                    yield branches


def _place(item: Item) -> Place:
    if item.place is None:
        raise InvalidValueError(IN_PYTHON)
    return item.place


def _read(typed: str) -> Any:
    if (value := read_typed(typed)) is None and not typed.strip():
        raise InvalidValueError("Expected a value, got nothing.")
    return value


def _next_question(item: Item) -> Item | None:
    return next((each for each in item.children[::-1] if each.kind == "question"), None)


def can_remove(item: Item) -> bool:
    in_question = item.parent is not None and item.parent.kind == "question"
    return in_question or item.in_list or (item.is_optional and item.kind != "group")


def can_lift(item: Item) -> bool:
    parent = item.parent
    return bool(parent and item.role and parent.role is item.role and parent.kind != "subtree")


def can_move(item: Item, by: int) -> bool:
    if item.kind == "question" and item.parent:
        return item.parent.kind == "question" if by < 0 else _next_question(item) is not None
    if not item.in_list or item.parent is None:
        return False
    siblings = [each for each in item.parent.children if each.in_list]
    return 0 <= siblings.index(item) + by < len(siblings)


def role_inside(item: Item) -> Call | None:
    """Which words can be added as its children."""
    if item.kind == "state" and item.place and item.place["tree"].held is None:
        return NODES
    return item.holds[1] if item.holds else None


def template(word: Word) -> str:
    """A first draft of a word in use, with a value for each argument that it needs."""
    record = word.record
    needed = {name: _sample(record.fields[name], name) for name in record.required}
    first = next(iter(record.fields), None)
    if not needed:
        return word.name
    if first in needed and (word.whole or not isinstance(needed[first], dict)):
        return spell({word.name: needed.pop(first), **needed}, as_item=True)
    return spell({word.name: needed}, as_item=True)


def _sample(given: Shape, name: str) -> Any:
    match shape := unwrapped(given):
        case Number():
            return min(max(90 if shape.angle else 1, shape.low), shape.high)
        case Flag():
            return True
        case Choice():
            return next((each for each in shape.options if each != "none"), "none")
        case Fixed():
            return [_sample(each, name) for each in shape.parts]
        case ListOf():
            return [_sample(shape.item, name)]
        case Either():
            return _sample(shape.options[0], name)
        case MapOf():
            return {"KEY": _sample(shape.item, name)}
        case Record():
            return {key: _sample(shape.fields[key], key) for key in shape.required}
    return _SAMPLES.get(id(shape), name.upper())
