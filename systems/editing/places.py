"""From the keys of `rabble.systems.explain` to the items that say where each part is written."""

from collections.abc import Iterator

from rabble.systems.editing.items import Item
from rabble.systems.explain import Outline, Part
from rabble.systems.rules.calls import NODES


def items_by_key(outline: Outline, brain: Item) -> dict[str, Item]:
    """The nodes inside a word, such as the steps of `search`, all lead to that word."""
    if brain.kind == "python":
        return {}
    return dict(_machine(outline, brain) if outline.kind == "machine" else _tree(outline, brain.children[0]))


def _machine(outline: Outline, machine: Item) -> Iterator[tuple[str, Item]]:
    written = list(_states(machine))
    for part in outline.parts:
        versions = [each for each in written if each.label == part.name]
        trees = [child for each in versions for child in each.children if child.title == "tree"]
        yield from ((part.key, each) for each in versions[:1])
        if part.inner and trees:
            yield from _tree(part.inner, trees[0])


def _states(item: Item) -> Iterator[Item]:
    """Its own before those of the machine that it extends."""
    for child in item.children:
        if child.kind == "state":
            yield child
        if child.kind in ("state", "machine"):
            yield from _states(child)


def _tree(outline: Outline, root: Item) -> Iterator[tuple[str, Item]]:
    found: dict[str, Item] = {}
    in_a_word: set[str] = set()
    for part in outline.parts:
        item = root if part.parent is None else found[part.parent]
        if part.parent is not None:
            child = None if part.parent in in_a_word else _child(item, part)
            in_a_word |= set() if child else {part.key}
            item = child or item
        while item.kind == "list" and len(item.children) == 1:  # a list of one is that one
            item = item.children[0]
        found[part.key] = item
        if part.inner and item.word == "machine":
            yield from items_by_key(part.inner, item.children[0]).items()
    yield from found.items()


def _child(item: Item, part: Part) -> Item | None:
    nodes = [each for each in item.children if each.role is NODES]
    if part.branch:
        return next((each for each in nodes if each.title == part.branch), None)
    return nodes[part.path[-1]] if part.path[-1] < len(nodes) else None
