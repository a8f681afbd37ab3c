"""All that a file may name. It is Python's to say: a file imports nothing."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from rabble import components as built_in
from rabble.engine import App, Component, InvalidValueError, World
from rabble.engine.component import is_tag, stored_name
from rabble.systems.decision import BehaviourTree, StateMachine
from rabble.systems.decision.library import Brains

Brain: TypeAlias = StateMachine | BehaviourTree
Entries: TypeAlias = Iterable[Callable[..., Any]] | Mapping[str, Any]


class Vocabulary:
    """A transient resource."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.components: dict[str, type] = {}  # those of add_vocabulary
        self._settled: dict[str, type] = {}  # those that files have named, which keep their meaning
        self.tuning: dict[str, tuple[type, Any]] = {}  # with the resource as it was, if the game made one
        self.entries: dict[str, tuple[str, Any]] = {}  # the game's own words, each with its role
        self.expected: dict[str, list[type]] = {}
        self.installed: dict[str, Brain] = {}  # the brains that came from files
        self.words: Any = None  # made of the entries when a brain is first read

    def python_brains(self, name: str | None = None) -> list[Brain]:
        library: Brains | None = self._world._resources.get(Brains)
        known: list[Brain] = [*library.machines.values(), *library.trees.values()] if library else []
        return [each for each in known if name in (None, each.name) and each.name not in self.installed]

    def components_named(self, name: str) -> list[type]:
        """More than one means that the name is ambiguous."""
        if name not in self.components and name not in self._settled:
            found = self._visible().get(name, [])
            if len(found) != 1:
                return found
            self._settled[name] = found[0]
        return [self.components.get(name) or self._settled[name]]

    def all_components(self) -> dict[str, type]:
        """By name. Listing them settles nothing, so a class that is defined later can still take a name."""
        visible = {name: kinds[-1] for name, kinds in self._visible().items()}
        return dict(sorted((visible | self._settled | self.components).items()))

    def component_names(self) -> list[str]:
        return list(self.all_components())

    def _visible(self) -> dict[str, list[type]]:
        """Every Component defined so far. A game's own hide the built-in, so that a new one breaks no game.

        The world's hide both, since it can hold no other of their names.
        """
        found: dict[str, list[type]] = {}
        # Of two definitions of one class, as in a notebook, the later holds.
        latest = {(kind.__module__, kind.__qualname__): kind for kind in _subclasses(Component)}
        for kind in latest.values():
            if not kind.__module__.startswith("rabble."):
                found.setdefault(stored_name(kind), []).append(kind)
        for kind in (getattr(built_in, name) for name in built_in.__all__):
            if isinstance(kind, type) and issubclass(kind, Component):
                found.setdefault(stored_name(kind), [kind])
        for kind in self._world._stores:
            is_own = not kind.__module__.startswith("rabble.")
            if is_own and not issubclass(kind, Component):  # a tag or a dataclass, which must be given
                found.pop(stored_name(kind), None)
            elif issubclass(kind, Component) and not kind.__module__.startswith("rabble.systems.rules"):
                found[stored_name(kind)] = [kind]
        for name in ("Archetype", "Behaviour", "Controller", "AnimationLayer"):
            if name in found and found[name][0].__module__.startswith("rabble."):
                del found[name]
        return found


def _subclasses(kind: Any) -> Iterator[type]:
    for child in kind.__subclasses__():
        yield child
        yield from _subclasses(child)


def vocabulary_of(app: App) -> Vocabulary:
    if Vocabulary not in app.world._resources:
        app.add_resource(Vocabulary(app.world), transient=True)
    return app.world.resource(Vocabulary)


def add_vocabulary(
    app: App,
    *,
    components: Iterable[type] = (),
    tuning: Iterable[type] = (),
    conditions: Entries = (),
    effects: Entries = (),
    actions: Entries = (),
    inputs: Entries = (),
    others: Entries = (),
    expects: Mapping[str, Iterable[type]] | None = None,
) -> None:
    """Let the rules name these. Functions come as a list, or as a dict from the names that files use.

    Each is a function of a batch or of one unit, or a factory of them that is annotated as one. `others` are
    the factories of what factories take, such as curves. `expects` names the archetypes that the game's code
    spawns, each with the components that it counts on.
    """
    vocabulary = vocabulary_of(app)
    for kind in _classes("components", components):
        if not (issubclass(kind, Component) or dataclasses.is_dataclass(kind) or is_tag(kind)):
            raise TypeError(f"add_vocabulary: {kind.__name__} is not a Component, a dataclass or a tag")
        if vocabulary.components.setdefault(stored_name(kind), kind) is not kind:
            raise InvalidValueError(f"add_vocabulary: another component is named {stored_name(kind)!r}")
    for kind in _classes("tuning", tuning):
        if not dataclasses.is_dataclass(kind):
            raise TypeError(f"add_vocabulary: tuning takes dataclasses, and {kind.__name__} is not one")
        resource: Any = app.world._resources.get(kind)
        base = None if resource is None else dataclasses.replace(resource)
        if vocabulary.tuning.setdefault(kind.__name__, (kind, base))[0] is not kind:
            raise InvalidValueError(f"add_vocabulary: other tuning is named {kind.__name__!r}")
    for name, kinds in (expects or {}).items():
        vocabulary.expected.setdefault(name, []).extend(_classes(f"what {name!r} must have", kinds))
    roles = {"condition": conditions, "effect": effects, "action": actions, "input": inputs, "other": others}
    for role, given in roles.items():
        for name, entry in _named(role, given):
            if vocabulary.entries.setdefault(name, (role, entry)) != (role, entry):
                raise InvalidValueError(f"add_vocabulary: there is already a word {name!r}")
            vocabulary.words = None
            _check_word(name, role, entry)


def _check_word(name: str, role: str, entry: Any) -> None:
    from rabble.systems.rules.factories import BrainHints, game_word  # only for games that have words

    game_word(name, role, entry, BrainHints())


def _classes(role: str, given: Iterable[type]) -> list[type]:
    kinds = list(given) if isinstance(given, Iterable) else [None]
    if not all(isinstance(kind, type) for kind in kinds):
        raise TypeError(f"add_vocabulary: expected a list of classes as {role}, got {given!r:.60}")
    return kinds


def _named(role: str, given: Entries) -> Iterator[tuple[str, Any]]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"add_vocabulary: expected a list or a dict as {role}s, got {given!r:.60}")
    pairs = given.items() if isinstance(given, Mapping) else ((getattr(f, "__name__", ""), f) for f in given)
    for name, entry in pairs:
        if not isinstance(name, str) or not name.isidentifier():
            raise InvalidValueError(
                f"add_vocabulary: {entry!r:.60} needs a name such as `is_hungry`, not {name!r}. "
                f'Give it one with {role}s={{"NAME": ...}}.'
            )
        yield name, entry
