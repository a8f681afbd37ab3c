"""Reads the rules as they are written into items: a unit's brains, its stats, and the game's tuning."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from rabble.components import Archetype, BrainFSM, BTree
from rabble.engine import World
from rabble.systems.editing.items import Item, Parameter, Place, default_text, unwrapped
from rabble.systems.rules.book import Book
from rabble.systems.rules.brains import MACHINE, STATE, TRANSITION
from rabble.systems.rules.calls import CHOICES, CONDITIONS, EFFECTS, INPUTS, NODES, Call, Word
from rabble.systems.rules.choosing import SHAPES
from rabble.systems.rules.document import parse
from rabble.systems.rules.hints import DATA
from rabble.systems.rules.reloading import rules_text
from rabble.systems.rules.scope import SECTIONS
from rabble.systems.rules.shapes import FLAG, TEXT, ListOf, MapOf, Record, Shape

IN_PYTHON = "It is written in Python, so it cannot be restructured here."
_LISTS = {NODES: "sequence", CONDITIONS: "all of", INPUTS: "all of", EFFECTS: "in turn"}


def brain_names(world: World, entity: int) -> list[str]:
    machine, tree = world.try_get(entity, BrainFSM), world.try_get(entity, BTree)
    return [name for name in (machine and machine.machine, tree and tree.tree) if isinstance(name, str)]


def archetype_of(world: World, entity: int) -> str:
    return world.get(entity, Archetype).name if world.has(entity, Archetype) else ""


class Reader:
    """For the rules that are in force or about to be, as one archetype has them."""

    def __init__(self, world: World, archetype: str = "", texts: Mapping[str, str] | None = None) -> None:
        self._book: Book | None = world._resources.get(Book)
        self._archetype = archetype
        self.texts = dict(texts or (rules_text(world) if self._book else {}))
        self.sections: dict[str, dict[str, Place]] = {name: {} for name in SECTIONS}
        self._roots: list[Place] = []
        for name, text in self.texts.items():
            shown = self._book.paths.get(name, name) if self._book else name
            self._roots.append(Place(name, (), parse(shown, text)[0]))
            for title, section in self._roots[-1].inner().items():
                self.sections.get(title, {}).update(section.inner())
        self._inside: list[str] = []
        self._tree_parameters: list[dict[str, Any]] = [{}]
        self._stats = dict(self._stats_in_order())

    def words(self, role: Call) -> dict[str, Word]:
        return role.words(self._book.vocabulary) if self._book else {}

    def items(self, brains: list[str]) -> list[Item]:
        """The brains, the choices that they ask, the stats, and the tuning."""
        found = [self.brain(name) for name in brains]
        named: set[str] = set()
        for top in found:  # it grows by the choices, which may ask others
            texts = (each.text for item in top.walk() for each in item.parameters)
            named_now = {word for text in texts for word in re.findall(r"\w+", text)} - named
            named |= named_now
            found += [
                self.choice(name) for each in CHOICES for name in self.sections[each] if name in named_now
            ]
        if self._stats:
            title = f"Stats of {self._archetype}" if self._archetype else "Stats"
            found.append(Item("group", title, parameters=list(self._stats.values())))
        return found + list(self._tuning())

    def brain(self, name: str) -> Item:
        written = name.partition("/")[0]  # an archetype's copy goes by its original
        if place := self.sections["machines"].get(written):
            return self._machine(written, place)
        if place := self.sections["trees"].get(written):
            item = Item("tree", written, place, "tree")
            self._tree(item, written)
            item.parameters = [
                Parameter(key, at, note="Its default.") for key, at in _declared(place).items()
            ]
            return item
        return Item("python", name, note=IN_PYTHON)

    def choice(self, name: str) -> Item:
        section = next(each for each in CHOICES if name in self.sections[each])
        place = self.sections[section][name]
        title = {"decision_trees": "decision tree", "utilities": "utility"}.get(section, "fuzzy rules")
        item, shape = Item("group", name, place, title), SHAPES[section]
        if isinstance(shape, Record):
            self._record(item, place, shape)
        else:
            item.adopt(self._branch(place))
        return item

    def _stats_in_order(self) -> Iterator[tuple[str, Parameter]]:
        for name, place in self.sections["stats"].items():
            yield name, Parameter(name, place, note="A stat of the whole game.")
        for owner in self._lineage(self._archetype):
            for name, place in self.sections["archetypes"][owner]["stats"].inner().items():
                yield name, Parameter(name, place, note=f"A stat of {owner}, and of all that extend it.")

    def _lineage(self, name: str) -> list[str]:
        if name not in self.sections["archetypes"]:
            return []
        extends = self.sections["archetypes"][name]["extends"]
        parents = [each.held for each in extends.inner().values()] or [extends.held]
        return [*dict.fromkeys(each for parent in parents for each in self._lineage(parent)), name]

    def _tuning(self) -> Iterator[Item]:
        if self._book is None or not self._roots:
            return
        values = self._book.rules(self.texts).tuning
        home = next((each for each in self._roots if each["tuning"].value), self._roots[0])
        for name, (kind, _) in self._book.vocabulary.tuning.items():
            if kind in values or name in self.sections["tuning"]:
                place = self.sections["tuning"].get(name) or home["tuning"][name]
                item = Item("group", name, place, "tuning", (kind.__doc__ or "").partition("\n")[0])
                item.note = "" if item.note.startswith(f"{name}(") else item.note
                self._record(item, place, DATA.record(kind), values.get(kind))
                yield item

    def _parameter(self, name: str, place: Place, shape: Shape | None, **more: Any) -> Parameter:
        found, held = Parameter(name, place, unwrapped(shape), **more), place.held
        stats = re.findall(r"\$(\w+)", held) if isinstance(held, str) and found.is_written else []
        if stats and stats[0] not in self._tree_parameters[-1]:
            found.stat = self._stats.get(stats[0])
        return found

    def _machine(self, name: str, place: Place) -> Item:
        item = Item("machine", name, place, "machine")
        self._record(item, place, MACHINE)
        if isinstance(parent := place["extends"].held, str) and not parent.startswith("$"):
            item.adopt(self.brain(parent), "extends")
        return item

    def _record(self, item: Item, place: Place, record: Record, made: Any = None) -> None:
        """`made` is what the rules have made of it, which knows the defaults."""
        for name, shape in record.fields.items():
            at, inner = place[name], unwrapped(shape)
            if name in ("states", "transitions") and (record is STATE or record is MACHINE):
                self._states_or_transitions(item, at, name)
                continue
            has_item = self._nested(item, name, at, inner, getattr(made, name, None))
            if has_item:
                item.children[-1].is_optional = name not in record.required
            if not has_item or (inner in (CONDITIONS, EFFECTS) and _is_one_line(at)):
                default = default_text(getattr(made, name, False if inner is FLAG else None), shape)
                more = {"note": record.notes.get(name, ""), "can_reset": name not in record.required}
                item.parameters.append(self._parameter(name, at, shape, default=default, **more))

    def _states_or_transitions(self, item: Item, place: Place, name: str) -> None:
        is_one = name == "transitions" and isinstance(place.held, dict)
        for key, at in ({0: place} if is_one else place.inner()).items():
            if name == "states":
                child = Item("state", str(key), at)
            else:
                words = [
                    f"{each} {at[each].text}" for each in ("to", "on", "when", "after", "do") if at[each].text
                ]
                child = Item(
                    "transition", ", ".join(words) or at.text, at, in_list=not is_one, is_optional=True
                )
            if not isinstance(at.held, str):
                self._record(child, at, STATE if name == "states" else TRANSITION)
            item.adopt(child)

    def _nested(self, item: Item, name: str, place: Place, shape: Shape | None, made: Any) -> bool:
        """Make an item of what is more than one value."""
        if isinstance(shape, Call) and shape in _LISTS and place.held is not None:
            item.adopt(self._call(place, shape), name)
            return True
        if isinstance(shape, Record) and isinstance(place.held, dict):
            self._record(item.adopt(Item("group", name, place)), place, shape, made)
            return True
        inner = unwrapped(shape.item) if isinstance(shape, MapOf | ListOf) else None
        is_map = isinstance(shape, MapOf) and isinstance(place.held, dict)
        if not place.held or not (is_map or (isinstance(inner, Record) and isinstance(place.held, list))):
            return False
        group = item.adopt(Item("group", name, place))
        for key, at in place.inner().items():
            own = made.get(key) if isinstance(made, dict) else made[key] if made and not is_map else None
            if not self._nested(group, str(key), at, inner, own):
                group.parameters.append(self._parameter(str(key), at, inner))
        return True

    def _branch(self, place: Place) -> Item:
        if not isinstance(place.held, dict):
            return Item("option", place.text, place, parameters=[self._parameter("option", place, TEXT)])
        item = Item("question", f"if {place['if'].text}", place)
        item.parameters.append(self._parameter("if", place["if"], CONDITIONS))
        for side in ("then", "else"):
            item.adopt(self._branch(place[side]), side)
        return item

    def _tree(self, item: Item, name: str) -> None:
        place = self.sections["trees"][name]
        self._inside.append(name)
        self._tree_parameters.append(_declared(place))
        item.adopt(self._call(place["root"] if place["root"].value else place, NODES))
        self._inside.pop()
        self._tree_parameters.pop()

    def _subtree(self, item: Item, name: str, given: Place | None) -> None:
        """With no place for its arguments, it stands as a bare name."""
        item.kind, item.label = "subtree", f"subtree {name}"
        if name not in self.sections["trees"] or name in self._inside or item.place is None:
            item.adopt(Item("python", name, note=IN_PYTHON))
            return
        for key, default in _declared(self.sections["trees"][name]).items():
            first = None if given else functools.partial(_with_argument, name, key)
            at = given[key] if given else item.place
            more = {"default": default.text, "can_reset": True, "first_written": first}
            item.parameters.append(self._parameter(key, at, None, **more))
        self._tree(item, name)

    def _call(self, place: Place, role: Call) -> Item:
        item, held, words = Item("word", place.text, place, role=role), place.held, self.words(role)
        if isinstance(held, list):
            item.kind, item.label = "list", _LISTS[role]
            self._list(item, place, role)
            return item
        is_tree = role is NODES and isinstance(held, str) and held in self.sections["trees"]
        if is_tree and not (held in self._inside and held in words):
            self._subtree(item, held, None)
            return item
        given = held if isinstance(held, dict) else [held] if isinstance(held, str) else []
        named = [words[name] for name in given if name in words]
        fitting = (each for each in named if {*given} - {each.name, "name"} <= each.record.fields.keys())
        if word := next(fitting, named[0] if named else None):
            self._word(item, place, word)
        if not item.children:
            note = "The whole of it, as YAML."
            item.parameters.append(self._parameter("as written", place, role, note=note))
            item.parameters[-1].stat = None if word else item.parameters[-1].stat
        return item

    def _list(self, item: Item, place: Place, role: Call) -> None:
        item.holds = place, role
        for at in place.inner().values():
            item.adopt(self._call(at, role)).in_list = True

    def _word(self, item: Item, place: Place, word: Word) -> None:
        record, (arguments, home) = word.record, _arguments(place, word)
        item.word, item.note, shown = word.name, word.note, []
        for number, (name, shape) in enumerate(record.fields.items()):
            at, inner = arguments.get(name), unwrapped(shape)
            many = unwrapped(inner.item) if isinstance(inner, ListOf) else None
            if word.name == "subtree" and at and name == "tree":
                self._subtree(item, str(at.held), arguments.get("with") or home["with"])
                return
            if at and isinstance(at.held, list) and isinstance(many, Call) and many in _LISTS:
                self._list(item, at, many)
            elif at and isinstance(inner, Call) and inner in _LISTS:
                item.adopt(self._call(at, inner), name if number else "")
            elif at and word.name == "choose" and name == "branches" and isinstance(at.held, dict):
                for option, branch in at.inner().items():
                    item.adopt(self._call(branch, NODES), option)
            else:
                default = default_text(record.defaults.get(name), shape)
                first = None
                if at is None and isinstance(place.held, str):
                    first = functools.partial(_first_argument, word.name, name, number == 0)
                can_reset = name not in record.required and (at is None or at.path[-1] == name != word.name)
                more = {"default": default, "can_reset": can_reset, "first_written": first}
                item.parameters.append(
                    self._parameter(name, at or (place if first else home[name]), shape, **more)
                )
                shown += [f"{name}={at.text}" if at.path[-1] == name else at.text] if at else []
        item.label = f"{word.name}({', '.join(shown)})" if shown else word.name
        if word.name == "machine" and "of" in arguments:
            item.adopt(self.brain(str(arguments["of"].held)))


def _declared(tree: Place) -> dict[str, Place]:
    return tree["parameters"].inner()


def _with_argument(tree: str, name: str, value: Any) -> Any:
    return {"subtree": tree, "with": {name: value}}


def _first_argument(word: str, name: str, is_first: bool, value: Any) -> Any:
    return {word: value if is_first and not isinstance(value, dict | list) else {name: value}}


def _is_one_line(place: Place) -> bool:
    return all(each.line == place.line and _is_one_line(each) for each in place.inner().values())


def _arguments(place: Place, word: Word) -> tuple[dict[str, Place], Place]:
    """Those that are written, as `Word.use` takes them, and the mapping to which a further one goes."""
    if not isinstance(place.held, dict):
        return {}, place
    beside = {name: at for name, at in place.inner().items() if name != word.name}
    written, shapes = place[word.name], word.record.fields
    if written.held is None:
        return beside, place if beside else written
    match word.form_of(written.held):
        case "by name":
            return written.inner() | beside, written
        case "in order":
            return dict(zip(shapes, written.inner().values(), strict=False)) | beside, place
    return dict(zip(shapes, [written], strict=False)) | beside, place
