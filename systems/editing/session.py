"""The brain editor's state, without its widgets."""

from collections.abc import Callable

from rabble.engine import App
from rabble.systems.editing.changes import Change, Changes
from rabble.systems.editing.editor import RulesEditor
from rabble.systems.editing.items import Item, Place
from rabble.systems.editing.places import items_by_key
from rabble.systems.editing.reading import Reader, archetype_of, brain_names
from rabble.systems.explain import outlines
from rabble.systems.rules.book import Book, RulesText
from rabble.systems.rules.reloading import rules_text

_HEADINGS = ("tree", "group")


class Session:
    """`follow` keeps `items` those of one entity, or with `NO_ENTITY` those of the whole game."""

    def __init__(self, app: App) -> None:
        self._app = app
        self.editor = RulesEditor.of(app) if Book in app.world._resources else None
        self.reader = Reader(app.world)
        self.items: list[Item] = []
        self.by_key: dict[str, Item] = {}
        """Where each state and node of the entity's outlines is written."""
        self.selected: Item | None = None
        self.is_revealing = False  # the selection has moved, and may be out of sight
        self._focus: Place | None = None
        self._entity = 0
        self._read_for: tuple[object, ...] = ()

    def follow(self, entity: int) -> None:
        world, self._entity = self._app.world, entity
        texts = rules_text(world) if self.editor else {}
        is_in_force = not self.editor or texts == world.resource(RulesText).texts
        brains, archetype = (brain_names(world, entity), archetype_of(world, entity)) if entity else ([], "")
        if self._read_for == (wanted := (texts, is_in_force, brains, archetype, not entity)):
            return
        self._read_for, self.reader = wanted, Reader(world, archetype)
        sections = self.reader.sections
        self.items = self.reader.items(brains if entity else [*sections["machines"], *sections["trees"]])
        pairs = zip(outlines(world, entity), self.items, strict=False) if entity and is_in_force else ()
        self.by_key = {key: item for pair in pairs for key, item in items_by_key(*pair).items()}
        self._select_again()

    def _select_again(self) -> None:
        """A heading, such as a tree's, stands at the same place as its root."""
        old, focus, self._focus = self.selected, self._focus, None
        place = focus or (old.place if old else None)
        found = [each for top in self.items for each in top.walk() if place and each.place == place]
        found += [each for each in self.items if old and not place and each.label == old.label]
        was_heading = not focus and old is not None and old.kind in _HEADINGS
        found.sort(key=lambda each: (each.kind in _HEADINGS) != was_heading)
        with_values = (each for each in self.items if each.parameters or each.children)
        self.selected = next(iter(found), None) or next(with_values, None)
        self.is_revealing = focus is not None

    def make(self, change: Callable[[Changes], Change]) -> None:
        """Raises `RulesError`, or another `RabbleError`, and then nothing has changed."""
        made = change(Changes(self._app.world, self.reader))
        if self.editor and self.editor.apply(made.title, made.texts):
            self._focus = made.focus
            self.follow(self._entity)
